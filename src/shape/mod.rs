//! Value types, and the scalar tests that define every answer.
//!
//! The tests work in `f64`, where no product of `f32` values overflows and rounding is far below
//! the input's own. The slab test and transformed bounds are the exceptions: kernels return their
//! bits directly, so they are defined in `f32`. `docs/contract.md` derives the bounds.

mod aabb;
mod axis;
mod body;
mod capsule;
mod carry;
mod cast;
mod circle;
mod convex;
mod cylinder;
mod dimensions;
mod distance;
mod facet;
mod features;
mod frame;
mod frustum;
mod hull;
mod impact;
mod lens;
mod line;
mod obb;
mod occluder;
mod overlap;
mod places;
mod plane;
mod projection;
mod ray;
mod rect;
mod rounded;
mod separation;
mod slabs;
mod sliding;
mod sphere;
mod sweep;
mod touch;
mod transform;
mod triangle;
mod within;

pub(crate) mod float;
pub(crate) mod manifold;
pub(crate) mod saved;

pub use aabb::Aabb;
pub use capsule::Capsule;
pub use cast::Cast;
pub use circle::Circle;
pub use cylinder::Cylinder;
pub use dimensions::{IntoPoint, IntoShape};
pub use distance::Closest;
pub use facet::OnTriangle;
pub use frustum::{Containment, Frustum};
pub use hull::{Hull, PlacedHull};
pub use impact::{Impact, Velocity};
pub use line::Line;
pub use manifold::{Contact, Manifold};
pub use obb::Obb;
pub use occluder::Occluder;
pub use plane::{Plane, Side};
pub use projection::DepthRange;
pub use ray::Ray;
pub use rect::Rect;
pub use sphere::Sphere;
pub use sweep::Sweep;
pub use triangle::Triangle;

pub(crate) use body::{Body, Round};
pub(crate) use carry::carried;
pub(crate) use cast::{Casts, Motion};
pub(crate) use convex::{Candidate, Convex, Group, MOST_LANES, Patch, Real, Task, Triple};
pub(crate) use facet::{Facet, Meeting};
pub(crate) use frustum::WidePlane;
pub(crate) use lens::Lens;
pub(crate) use occluder::{Solid, edges};
pub(crate) use slabs::{Face, STRETCH, Slabs};
pub(crate) use sliding::delayed;
pub(crate) use transform::{BOUNDS_FLOOR, BOUNDS_SLACK, IDENTITY};

use crate::mesh::{Geometry, HeightField, Mesh, PlacedMesh};

/// Any solid or mesh: what a scene holds, and what an overlap query asks about.
///
/// Every one converts into it, and so does a point, as a box of no size. Calls that take
/// `impl Into<Shape>` accept them all as they are, and a reference to a `Shape` too. A clone
/// allocates nothing: it shares a hull or a mesh with its original.
///
/// ```
/// use cullet::{Aabb, Shape, Sphere};
///
/// let ball = Shape::from(Sphere::new([0.0; 3], 5.0));
/// assert!(ball.overlaps(Aabb::new([3.0, 4.0, 0.0], [9.0; 3])));
/// assert_eq!(ball.distance([0.0, 0.0, 7.0]), Some(2.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Shape {
    /// A sphere.
    Sphere(Sphere),
    /// An axis-aligned box.
    Aabb(Aabb),
    /// An oriented box.
    Obb(Obb),
    /// A capsule or a segment.
    Capsule(Capsule),
    /// A triangle.
    Triangle(Triangle),
    /// A convex hull.
    Hull(PlacedHull),
    /// A cylinder.
    Cylinder(Cylinder),
    /// A mesh or a height field. It is a surface, and what lies within it does not touch it.
    Mesh(PlacedMesh),
}

/// A shape as the tables of pairs see it: one with formulas of its own, any other that is convex,
/// or a mesh.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    Sphere(&'a Sphere),
    Aabb(&'a Aabb),
    Obb(&'a Obb),
    Convex(&'a dyn Convex),
    Mesh(&'a PlacedMesh),
}

impl Form<'_> {
    #[inline(always)]
    fn bounds(self) -> Aabb {
        match self {
            Self::Sphere(sphere) => sphere.bounds(),
            Self::Aabb(aabb) if aabb.is_valid() => *aabb,
            Self::Aabb(_) => Aabb::EMPTY,
            Self::Obb(obb) => obb.bounds(),
            Self::Convex(convex) => convex.bounds(),
            Self::Mesh(placed) => placed.bounds(),
        }
    }
}

/// Which shape the fields of a block are those of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Sphere,
    Aabb,
    Obb,
    Capsule,
}

impl Shape {
    /// Stands where there is no object. It matches nothing.
    pub(crate) const NONE: Self = Self::Aabb(Aabb::EMPTY);

    #[inline(always)]
    pub(crate) fn form(&self) -> Form<'_> {
        match self {
            Self::Sphere(sphere) => Form::Sphere(sphere),
            Self::Aabb(aabb) => Form::Aabb(aabb),
            Self::Obb(obb) => Form::Obb(obb),
            Self::Capsule(capsule) => Form::Convex(capsule),
            Self::Triangle(triangle) => Form::Convex(triangle),
            Self::Hull(hull) => Form::Convex(hull),
            Self::Cylinder(cylinder) => Form::Convex(cylinder),
            Self::Mesh(placed) => Form::Mesh(placed),
        }
    }

    #[inline(always)]
    pub(crate) fn is_mesh(&self) -> bool {
        matches!(self, Self::Mesh(_))
    }

    /// The bits of its numbers, of which no two convex kinds have as many, and a hash of the
    /// geometry that it shares.
    #[inline(always)]
    pub(crate) fn bits(&self) -> (&[u32], u64) {
        fn words(numbers: &impl bytemuck::Pod) -> &[u32] {
            bytemuck::cast_slice(core::slice::from_ref(numbers))
        }
        match self {
            Self::Sphere(sphere) => (words(sphere), 0),
            Self::Aabb(aabb) => (words(aabb), 0),
            Self::Obb(obb) => (words(obb), 0),
            Self::Capsule(capsule) => (words(capsule), 0),
            Self::Triangle(triangle) => (words(triangle), 0),
            Self::Hull(placed) => (words(placed.transform()), placed.digest()),
            Self::Cylinder(cylinder) => (words(cylinder), 0),
            Self::Mesh(placed) => (words(placed.transform()), placed.digest()),
        }
    }

    /// The geometry that it holds by reference.
    #[inline(always)]
    fn shared(&self) -> (Option<&Hull>, Option<&Geometry>) {
        match self {
            Self::Hull(placed) => (Some(placed.hull()), None),
            Self::Mesh(placed) => (None, Some(placed.geometry())),
            Self::Sphere(_) | Self::Aabb(_) | Self::Obb(_) => (None, None),
            Self::Capsule(_) | Self::Triangle(_) | Self::Cylinder(_) => (None, None),
        }
    }

    /// Whether the two are of one kind and have the same bits.
    #[inline(always)]
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        let ((a, _), (b, _)) = (self.bits(), other.bits());
        // Equal digests do not prove that what they share is equal.
        core::mem::discriminant(self) == core::mem::discriminant(other)
            && a.iter().zip(b).all(|(a, b)| a == b)
            && self.shared() == other.shared()
    }

    /// The two in an order that does not depend on how they were given, which makes a test's
    /// rounding symmetric, and whether that swapped them.
    #[inline]
    fn in_order<'a>(&'a self, other: &'a Self) -> ([&'a Self; 2], bool) {
        let (a, b) = (self.bits(), other.bits());
        if (a.0.len(), a) <= (b.0.len(), b) {
            ([self, other], false)
        } else {
            ([other, self], true)
        }
    }

    /// The shape, moved by `offset`. Its coordinates are rounded to the nearest `f32`.
    ///
    /// ```
    /// use cullet::{Shape, Sphere};
    ///
    /// let ball = Shape::from(Sphere::new([1.0, 0.0, 0.0], 2.0));
    /// assert_eq!(ball.translated([0.0, 5.0, 0.0]), Sphere::new([1.0, 5.0, 0.0], 2.0).into());
    /// ```
    #[inline]
    #[must_use]
    pub fn translated(&self, offset: impl Into<[f32; 3]>) -> Self {
        let offset = offset.into();
        self.moved(|_, point| (0..3).for_each(|k| point[k] += offset[k]))
    }

    /// Whether the shape can match anything. One with a NaN, a negative radius or `min > max`
    /// cannot.
    #[inline]
    pub fn is_valid(&self) -> bool {
        match self.form() {
            Form::Sphere(sphere) => sphere.is_valid(),
            Form::Aabb(aabb) => aabb.is_valid(),
            Form::Obb(obb) => obb.is_valid(),
            Form::Convex(convex) => convex.is_valid(),
            Form::Mesh(placed) => placed.is_valid(),
        }
    }

    /// A box that holds the shape, or [`Aabb::EMPTY`] if the shape is invalid.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.form().bounds()
    }

    /// What a block of boxes holds for the shape: its bounds, but a box as it is, even if invalid.
    #[inline(always)]
    pub(crate) fn leaf_box(&self) -> Aabb {
        match self.form() {
            Form::Aabb(aabb) => *aabb,
            Form::Sphere(sphere) => sphere.bounds(),
            Form::Obb(obb) => transform::bounds(&obb.local, &obb.transform),
            Form::Convex(convex) => convex.bounds(),
            Form::Mesh(placed) => placed.bounds(),
        }
    }

    /// An oriented box that holds a valid shape, if it may fill next to nothing of its bounds.
    #[inline]
    pub(crate) fn slanted_box(&self) -> Option<Obb> {
        match self.form() {
            Form::Sphere(_) | Form::Aabb(_) | Form::Mesh(_) => None,
            Form::Obb(obb) => Some(*obb),
            Form::Convex(convex) => convex.core().slanted_box(&convex.bounds()),
        }
    }

    /// Whether the two shapes share a point. Touching counts; an invalid shape overlaps nothing.
    #[inline]
    pub fn overlaps(&self, other: impl Into<Shape>) -> bool {
        self.meets(&other.into())
    }
}

macro_rules! shape_from {
    ($($Variant:ident($Type:ty)),*) => {$(
        impl From<$Type> for Shape {
            #[inline]
            fn from(shape: $Type) -> Self {
                Self::$Variant(shape.into())
            }
        }

        impl From<$Type> for Occluder {
            #[inline]
            fn from(shape: $Type) -> Self {
                Shape::from(shape).into()
            }
        }
    )*};
}
shape_from!(
    Sphere(Sphere),
    Aabb(Aabb),
    Obb(Obb),
    Capsule(Capsule),
    Triangle(Triangle),
    Hull(PlacedHull),
    Hull(&Hull),
    Cylinder(Cylinder),
    Mesh(PlacedMesh),
    Mesh(&Mesh),
    Mesh(&HeightField)
);

impl From<&Shape> for Shape {
    #[inline]
    fn from(shape: &Shape) -> Self {
        shape.clone()
    }
}

impl<P: Into<[f32; 3]>> From<P> for Shape {
    #[inline]
    fn from(point: P) -> Self {
        let point = point.into();
        Self::Aabb(Aabb::new(point, point))
    }
}
