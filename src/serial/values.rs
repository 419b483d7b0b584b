//! Each value type goes to serde as a stand-in of the same name, and comes back through its
//! constructor if that checks anything.

use alloc::vec::Vec;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::field::{Field, Number};
use crate::shape::Solid;
use crate::shape::float::narrow;
use crate::{Error, HeightField, Hull, Mesh};

/// Implements serde's traits for the crate's `$Type`, by way of the one in scope.
macro_rules! through {
    ($Type:ident, |$value:ident| $to:expr, |$form:ident| $from:expr) => {
        impl Serialize for crate::$Type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                $to.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for crate::$Type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let $form = $Type::deserialize(deserializer)?;
                Result::<Self, Error>::map_err($from, D::Error::custom)
            }
        }
    };
}

macro_rules! by_fields {
    ($($Type:ident { $($field:ident: $Field:ty),* $(,)? })*) => {$(
        const _: () = {
            #[derive(Serialize, Deserialize)]
            struct $Type {
                $($field: <$Field as Field>::Form),*
            }
            through!(
                $Type,
                |it| $Type { $($field: it.$field.form()),* },
                |form| Ok(Self { $($field: Field::of(form.$field)),* })
            );
        };
    )*};
}

type Vector = [f32; 3];

by_fields! {
    Sphere { center: Vector, radius: f32 }
    Aabb { min: Vector, max: Vector }
    Obb { local: crate::Aabb, transform: [f32; 12] }
    Capsule { a: Vector, b: Vector, radius: f32 }
    Triangle { corners: [Vector; 3] }
    Cylinder { center: Vector, axis: Vector, half_height: f32, radius: f32 }
    Plane { normal: Vector, distance: f32 }
    Ray { origin: Vector, direction: Vector, t_max: f32 }
    Circle { center: [f32; 2], radius: f32 }
    Rect { min: [f32; 2], max: [f32; 2] }
    Line { normal: [f32; 2], distance: f32 }
    Velocity { linear: Vector, angular: Vector, pivot: Vector }
    Hit { id: u32, t: f32 }
    OnTriangle { index: u32, weights: Vector, is_front: bool }
    SurfaceHit {
        id: u32,
        t: f32,
        point: Vector,
        normal: Vector,
        triangle: Option<crate::OnTriangle>,
    }
    Impact { t: f32, point: Vector, normal: Vector, triangle: Option<crate::OnTriangle> }
    Closest { distance: f32, points: [Vector; 2] }
    Contact { point: Vector, depth: f32, id: u32 }
    Touch { id: u32, point: Vector, normal: Vector, triangle: Option<u32> }
    Properties {
        layers: u64,
        is_static: bool,
        hidden: bool,
        never_culled: bool,
        range: [f32; 2],
        anchor: Option<Vector>,
        levels: crate::Levels,
        occludes: bool,
        casts_shadow: bool,
    }
}

#[derive(Serialize, Deserialize)]
enum Levels {
    ByDistance(Vec<Number>),
    BySize(Vec<Number>),
}

through!(
    Levels,
    |it| match it.is_by_size() {
        true => Levels::BySize(it.ends().map(Number).collect()),
        false => Levels::ByDistance(it.ends().map(Number).collect()),
    },
    |form| match form {
        Levels::ByDistance(ends) => Self::by_distance(&Vec::from_iter(ends.iter().map(|it| it.0))),
        Levels::BySize(ends) => Self::by_size(&Vec::from_iter(ends.iter().map(|it| it.0))),
    }
);

#[derive(Serialize, Deserialize)]
struct PlacedHull {
    hull: Hull,
    transform: [Number; 12],
}

through!(
    PlacedHull,
    |it| PlacedHull { hull: it.hull().clone(), transform: it.transform().form() },
    |form| Ok(form.hull.placed(&Field::of(form.transform)))
);

#[derive(Serialize, Deserialize)]
enum PlacedMesh {
    Mesh { mesh: Mesh, transform: [Number; 12] },
    HeightField { field: HeightField, transform: [Number; 12] },
}

through!(
    PlacedMesh,
    |it| match (it.mesh(), it.height_field(), it.transform().form()) {
        (Some(mesh), _, transform) => PlacedMesh::Mesh { mesh, transform },
        (None, field, transform) => {
            PlacedMesh::HeightField { field: field.expect("it is no mesh"), transform }
        }
    },
    |form| Ok(match form {
        PlacedMesh::Mesh { mesh, transform } => mesh.placed(&Field::of(transform)),
        PlacedMesh::HeightField { field, transform } => field.placed(&Field::of(transform)),
    })
);

#[derive(Serialize, Deserialize)]
enum Occluder {
    Shape(crate::Shape),
    Polygon(Vec<Vector>),
}

through!(
    Occluder,
    |it| match &it.0 {
        Solid::Shape(shape) => Occluder::Shape(shape.clone()),
        Solid::Polygon(polygon) => {
            Occluder::Polygon(polygon.corners.iter().map(|&corner| narrow(corner)).collect())
        }
    },
    |form| match form {
        Occluder::Shape(shape) => Ok(shape.into()),
        Occluder::Polygon(corners) => Self::polygon(corners),
    }
);

#[derive(Serialize, Deserialize)]
struct Sweep {
    shape: crate::Shape,
    delta: [Number; 3],
    t_max: Number,
    slides: bool,
}

through!(
    Sweep,
    |it| Sweep {
        shape: it.shape().clone(),
        delta: it.path().direction.form(),
        t_max: it.path().t_max.form(),
        slides: it.slides
    },
    |form| Ok(Self::new(form.shape, Vector::of(form.delta)).with_t_max(form.t_max.0))
        .map(|sweep| if form.slides { sweep.sliding() } else { sweep })
);

#[derive(Serialize, Deserialize)]
struct Manifold {
    ids: [u32; 2],
    normal: [Number; 3],
    triangle: Option<u32>,
    points: Vec<crate::Contact>,
}

through!(
    Manifold,
    |it| Manifold {
        ids: it.ids,
        normal: it.normal.form(),
        triangle: it.triangle(),
        points: it.points().into()
    },
    |form| {
        let mut manifold = Self { ids: form.ids, ..Self::new(Field::of(form.normal)) };
        manifold.triangle = form.triangle.map_or(0, |index| index.saturating_add(1));
        let limit = manifold.contacts.len();
        form.points.iter().take(limit).for_each(|&point| manifold.push(point));
        Some(manifold)
            .filter(|_| form.points.len() <= limit)
            .ok_or(Error::TooMany { what: "points", limit })
    }
);
