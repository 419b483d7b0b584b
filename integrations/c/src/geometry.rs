//! The handle of hulls, meshes and height fields, and what can be asked of one.

use cullet::{Error, HeightField, Hull, Mesh, Queries, Query, Shape};

use crate::field::CulletField;
use crate::handle::{self, Handle};
use crate::output::{CulletPoints, Output, Slots};
use crate::pointer::{exclusive, shared};
use crate::scene::CulletScene;
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, Result, boundary, refuse};

/// The convex solid around some points.
pub const CULLET_GEOMETRY_HULL: u32 = 1;
/// A surface of triangles, which has no thickness.
pub const CULLET_GEOMETRY_MESH: u32 = 2;
/// A surface whose triangles follow from a grid of heights.
pub const CULLET_GEOMETRY_HEIGHT_FIELD: u32 = 3;

/// A hull, a mesh or a height field. Build it once, and place it any number of times with
/// `CULLET_AFFINE_GEOMETRIES` or its like. What is placed shares the data, and keeps it as it was
/// when the handle is changed or freed. To show a change, set the objects again.
#[derive(Default)]
pub struct CulletGeometry(pub(crate) Handle<Option<Geometry>>);

#[derive(Clone)]
pub(crate) enum Geometry {
    Hull(Hull),
    Mesh(Mesh),
    Field(HeightField),
}

impl CulletGeometry {
    pub(crate) fn get(&self) -> Result<&Geometry> {
        let Some(geometry) = self.0.get()? else {
            refuse!(CULLET_ERROR_INVALID, "the geometry has not been built")
        };
        Ok(geometry)
    }
}

impl Geometry {
    pub(crate) fn placed(&self, transform: &[f32; 12]) -> Shape {
        match self {
            Self::Hull(hull) => hull.placed(transform).into(),
            Self::Mesh(mesh) => mesh.placed(transform).into(),
            Self::Field(field) => field.placed(transform).into(),
        }
    }

    pub(crate) fn query(&self) -> Result<Query<'_>> {
        match self {
            Self::Hull(_) => refuse!(CULLET_ERROR_INVALID, "a hull has no triangles to search"),
            Self::Mesh(mesh) => Ok(mesh.query()),
            Self::Field(field) => Ok(field.query()),
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Hull(hull) => hull.to_bytes(),
            Self::Mesh(mesh) => mesh.to_bytes(),
            Self::Field(field) => field.to_bytes(),
        }
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let attempts: [&dyn Fn() -> std::result::Result<Self, Error>; 3] = [
            &|| Hull::from_bytes(bytes).map(Self::Hull),
            &|| Mesh::from_bytes(bytes).map(Self::Mesh),
            &|| HeightField::from_bytes(bytes).map(Self::Field),
        ];
        let mut results = attempts.into_iter().map(|attempt| attempt());
        let result = results.find(|result| !matches!(result, Err(Error::NotSaved(_))));
        Ok(result.unwrap_or(Err(Error::NotSaved("hull, mesh or height field")))?)
    }
}

/// What a geometry is.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct CulletGeometryInfo {
    /// One of `CULLET_GEOMETRY_*`.
    pub kind: u32,
    /// The number of triangles, with those of a height field's holes. Zero for a hull.
    pub triangles: u32,
    /// A height field's columns and rows of samples.
    pub samples: [u32; 2],
    /// The distance between those columns, and between the rows.
    pub spacing: [f32; 2],
    /// The min and the max of a box that holds it.
    pub bounds: [f32; 6],
}

/// A geometry that is yet to be built or loaded. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_geometry_new() -> *mut CulletGeometry {
    handle::new()
}

/// Frees a geometry. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_geometry_free(geometry: *mut CulletGeometry) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(geometry) }
}

/// Makes `geometry` share the hull, the mesh or the height field of the object `id`, such as one in
/// a scene that was loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_geometry_from_object(
    geometry: *mut CulletGeometry,
    scene: *const CulletScene,
    id: u32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let found = match shared("scene", scene)?.0.get()?.get(id) {
            Some(Shape::Hull(it)) => Some(Geometry::Hull(it.hull().clone())),
            Some(Shape::Mesh(it)) => {
                it.mesh().map(Geometry::Mesh).or_else(|| it.height_field().map(Geometry::Field))
            }
            _ => refuse!(CULLET_ERROR_INVALID, "no object {id} has a geometry"),
        };
        exclusive("geometry", geometry)?.0.set(found)
    })
}

/// Describes a geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_geometry_info(
    geometry: *const CulletGeometry,
    info: *mut CulletGeometryInfo,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let mut it = CulletGeometryInfo::default();
        it.bounds = bytemuck::cast(match shared("geometry", geometry)?.get()? {
            Geometry::Hull(hull) => {
                it.kind = CULLET_GEOMETRY_HULL;
                Shape::from(hull).bounds()
            }
            Geometry::Mesh(mesh) => {
                (it.kind, it.triangles) = (CULLET_GEOMETRY_MESH, mesh.len() as u32);
                mesh.bounds()
            }
            Geometry::Field(field) => {
                (it.kind, it.spacing) = (CULLET_GEOMETRY_HEIGHT_FIELD, field.spacing());
                it.samples = field.size().map(|side| side as u32);
                it.triangles = 2 * (it.samples[0] - 1) * (it.samples[1] - 1);
                field.bounds()
            }
        });
        Slots::put("info", info, it)
    })
}

/// Copies the corners of a hull. For the triangles of other geometries, use `cullet_get`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_hull_vertices(
    geometry: *const CulletGeometry,
    points: *mut CulletPoints,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let Geometry::Hull(hull) = shared("geometry", geometry)?.get()? else {
            refuse!(CULLET_ERROR_INVALID, "the geometry is not a hull")
        };
        Output::points(points)?.write(hull.vertices())
    })
}

/// Measures from each of `count` finite points (`float[3]`) to the one shape in `mesh`, which must
/// be a closed mesh. `distances` gets `count` floats, which are negative inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_signed_distance(
    mesh: *const CulletShapes,
    points: CulletField,
    count: usize,
    distances: *mut f32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let Shape::Mesh(mesh) = Shapes::open(mesh, 1)?.get(0) else {
            refuse!(CULLET_ERROR_INVALID, "the shape is not a mesh")
        };
        let points = points.open::<[f32; 3]>("points", count)?;
        if let Some(index) = points.iter().position(|at| !at.iter().all(|it| it.is_finite())) {
            refuse!(CULLET_ERROR_INVALID, "point {index} is not finite");
        }
        // Any other error is the mesh's, and so comes before anything is written.
        Slots::open("distances", distances, count)?
            .try_fill(points.iter().map(|point| Ok(mesh.signed_distance(point)?)))
    })
}
