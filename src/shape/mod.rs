//! Value types, and the scalar tests that define every answer.
//!
//! The tests work in `f64`, where no product of `f32` values overflows and rounding is far below
//! the input's own. The slab test and transformed bounds are the exceptions: kernels return their
//! bits directly, so they are defined in `f32`. `docs/contract.md` derives the bounds.

mod aabb;
mod axis;
mod carry;
mod cast;
mod circle;
mod dimensions;
mod distance;
mod features;
mod frame;
mod frustum;
mod lens;
mod line;
mod obb;
mod occluder;
mod overlap;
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
mod within;

pub(crate) mod float;

pub use aabb::Aabb;
pub use cast::Cast;
pub use circle::Circle;
pub use dimensions::{IntoPoint, IntoShape};
pub use frustum::{Containment, Frustum};
pub use line::Line;
pub use obb::Obb;
pub use occluder::Occluder;
pub use plane::{Plane, Side};
pub use projection::DepthRange;
pub use ray::Ray;
pub use rect::Rect;
pub use sphere::Sphere;
pub use sweep::Sweep;

pub(crate) use carry::{flat_axes, frame};
pub(crate) use cast::{Casts, Motion};
pub(crate) use frustum::WidePlane;
pub(crate) use lens::Lens;
pub(crate) use occluder::{Solid, edges};
pub(crate) use slabs::{Face, STRETCH, Slabs};
pub(crate) use transform::{BOUNDS_FLOOR, BOUNDS_SLACK};

/// Any solid: what a scene holds, and what an overlap query asks about.
///
/// Every solid converts into it, and so does a point, as a box of no size. Calls that take
/// `impl Into<Shape>` accept them all as they are.
///
/// ```
/// use cullet::{Aabb, Shape, Sphere};
///
/// let ball = Shape::from(Sphere::new([0.0; 3], 5.0));
/// assert!(ball.overlaps(Aabb::new([3.0, 4.0, 0.0], [9.0; 3])));
/// assert_eq!(ball.distance([0.0, 0.0, 7.0]), Some(2.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A sphere.
    Sphere(Sphere),
    /// An axis-aligned box.
    Aabb(Aabb),
    /// An oriented box.
    Obb(Obb),
}

/// Which variant of [`Shape`] a block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Sphere,
    Aabb,
    Obb,
}

impl Kind {
    /// In the order of their numbers.
    pub(crate) const ALL: [Self; 3] = [Self::Sphere, Self::Aabb, Self::Obb];
}

impl Shape {
    #[inline(always)]
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Sphere(_) => Kind::Sphere,
            Self::Aabb(_) => Kind::Aabb,
            Self::Obb(_) => Kind::Obb,
        }
    }

    /// The bits of its numbers. No two kinds have as many.
    #[inline(always)]
    pub(crate) fn words(&self) -> &[u32] {
        match self {
            Self::Sphere(sphere) => bytemuck::cast_ref::<_, [_; 4]>(sphere),
            Self::Aabb(aabb) => bytemuck::cast_ref::<_, [_; 6]>(aabb),
            Self::Obb(obb) => bytemuck::cast_ref::<_, [_; 18]>(obb),
        }
    }

    /// Whether the two are of one kind and have the same bits.
    #[inline(always)]
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        let (a, b) = (self.words(), other.words());
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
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
        let (mut shape, offset) = (*self, offset.into());
        let shift = |point: &mut [f32]| point.iter_mut().zip(offset).for_each(|(v, by)| *v += by);
        match &mut shape {
            Self::Sphere(sphere) => shift(&mut sphere.center),
            Self::Aabb(aabb) => {
                [&mut aabb.min, &mut aabb.max].into_iter().for_each(|end| shift(end))
            }
            Self::Obb(obb) => shift(&mut obb.transform[9..]),
        }
        shape
    }

    /// Whether the shape can match anything. One with a NaN, a negative radius or `min > max`
    /// cannot.
    #[inline]
    pub fn is_valid(&self) -> bool {
        match self {
            Self::Sphere(sphere) => sphere.is_valid(),
            Self::Aabb(aabb) => aabb.is_valid(),
            Self::Obb(obb) => obb.is_valid(),
        }
    }

    /// A box that holds the shape, or [`Aabb::EMPTY`] if the shape is invalid.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Sphere(sphere) => sphere.bounds(),
            Self::Aabb(aabb) if aabb.is_valid() => *aabb,
            Self::Aabb(_) => Aabb::EMPTY,
            Self::Obb(obb) => obb.bounds(),
        }
    }

    /// What a block of boxes holds for the shape: its bounds, but a box as it is, even if invalid.
    #[inline(always)]
    pub(crate) fn leaf_box(&self) -> Aabb {
        match self {
            Self::Aabb(aabb) => *aabb,
            Self::Sphere(sphere) => sphere.bounds(),
            Self::Obb(obb) => transform::bounds(&obb.local, &obb.transform),
        }
    }

    /// Whether the two shapes share a point. Touching counts; an invalid shape overlaps nothing.
    #[inline]
    pub fn overlaps(&self, other: impl Into<Shape>) -> bool {
        overlap::overlaps(self, &other.into())
    }

    /// The distance from `point` to the nearest point of the solid, so zero inside it.
    ///
    /// It is rounded so that a sphere of that radius around `point` overlaps the shape. `None` if
    /// the shape is invalid or the point is not finite.
    #[inline]
    pub fn distance(&self, point: impl Into<[f32; 3]>) -> Option<f32> {
        let point = point.into();
        let valid = self.is_valid() && point.iter().all(|v| v.is_finite());
        valid.then(|| self.valid_distance(point))
    }

    /// [`distance`](Self::distance), for a valid shape and a finite point.
    #[inline(always)]
    pub(crate) fn valid_distance(&self, point: [f32; 3]) -> f32 {
        match self {
            Self::Aabb(aabb) => distance::to_aabb(aabb, point),
            Self::Sphere(sphere) => distance::to_sphere(sphere, point),
            Self::Obb(obb) => distance::to_obb(obb, point),
        }
    }
}

impl From<Sphere> for Shape {
    #[inline]
    fn from(sphere: Sphere) -> Self {
        Self::Sphere(sphere)
    }
}

impl From<Aabb> for Shape {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        Self::Aabb(aabb)
    }
}

impl From<Obb> for Shape {
    #[inline]
    fn from(obb: Obb) -> Self {
        Self::Obb(obb)
    }
}

impl<P: Into<[f32; 3]>> From<P> for Shape {
    #[inline]
    fn from(point: P) -> Self {
        let point = point.into();
        Self::Aabb(Aabb::new(point, point))
    }
}
