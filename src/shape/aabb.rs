//! Axis-aligned boxes.

use core::array::from_fn;

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::float::{difference_down, max, min, sum_up, three, wide};
use super::{Shape, transform};
use crate::Error;

/// A solid axis-aligned box. It may be flat, a point, or infinite on any side.
///
/// ```
/// use cullet::Aabb;
///
/// let room = Aabb::new([0.0; 3], [10.0, 5.0, 8.0]);
/// assert!(room.contains([7.0, 3.0, 8.0]));
/// assert!(!room.contains([7.0, 3.0, 9.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

impl Aabb {
    /// The box that holds nothing. It is invalid, and growing it gives the other operand.
    pub const EMPTY: Self = Self { min: [f32::INFINITY; 3], max: [f32::NEG_INFINITY; 3] };

    /// The box from `min` to `max`, unchecked: an invalid one is harmless and matches nothing.
    #[inline]
    pub fn new(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The box from `min` to `max`.
    ///
    /// # Errors
    ///
    /// If the box would not be [valid](Self::is_valid).
    pub fn try_new(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Result<Self, Error> {
        let aabb = Self::new(min, max);
        if aabb.is_valid() {
            Ok(aabb)
        } else if (0..3).any(|k| aabb.min[k] > aabb.max[k]) {
            Err(Error::Inverted)
        } else {
            Err(Error::NotFinite("corner"))
        }
    }

    /// The box that reaches `half_size` from `center`, rounded outwards. [`EMPTY`](Self::EMPTY)
    /// if the centre is not finite, or a half size is negative or NaN.
    #[inline]
    pub fn from_center_half_size(
        center: impl Into<[f32; 3]>,
        half_size: impl Into<[f32; 3]>,
    ) -> Self {
        let (center, half) = (center.into(), half_size.into());
        if !(0..3).all(|k| center[k].is_finite() && half[k] >= 0.0) {
            return Self::EMPTY;
        }
        Self {
            min: three(|k| difference_down(center[k], half[k])),
            max: three(|k| sum_up(center[k], half[k])),
        }
    }

    /// The smallest box around `points`, such as two opposite corners in any order. `None` if
    /// there are none, or one is not finite.
    pub fn from_points(points: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> Option<Self> {
        let grow = |aabb: Self, point: [f32; 3]| {
            let point = Self::new(point, point);
            point.is_valid().then(|| aabb.union(&point))
        };
        let aabb = points.into_iter().map(Into::into).try_fold(Self::EMPTY, grow);
        aabb.filter(Self::is_valid)
    }

    /// Whether the box holds a point: no NaN, and `min <= max` without both at one infinity.
    #[inline]
    pub fn is_valid(&self) -> bool {
        let size = self.size();
        (size[0] >= 0.0) & (size[1] >= 0.0) & (size[2] >= 0.0)
    }

    /// The middle. Along an axis that is infinite at both ends it is zero, and along one that is
    /// infinite at one end it is infinite. For an invalid box it means nothing.
    #[inline]
    pub fn center(&self) -> [f32; 3] {
        from_fn(|k| match (self.min[k], self.max[k]) {
            (low, high) if low == -high => 0.0,
            (low, high) => low.midpoint(high),
        })
    }

    /// The lengths of the sides. For an invalid box some are negative or NaN.
    #[inline]
    pub fn size(&self) -> [f32; 3] {
        from_fn(|k| self.max[k] - self.min[k])
    }

    /// The smallest box around this one and a point, a box, or the bounds of another shape. An
    /// invalid operand adds nothing.
    #[inline]
    #[must_use]
    pub fn grown_to(&self, other: impl Into<Shape>) -> Self {
        Shape::Aabb(*self).bounds().union(&other.into().bounds())
    }

    /// Whether `point` lies in the box or on it.
    #[inline]
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> bool {
        self.overlaps(point.into())
    }

    /// Whether the box shares a point with `other`. Against a box this is exact.
    #[inline]
    pub fn overlaps(&self, other: impl Into<Shape>) -> bool {
        Shape::Aabb(*self).overlaps(other)
    }

    /// The point of the box that is nearest to `point`, which is `point` itself inside. `None` if
    /// the box is invalid or the point is not finite.
    pub fn closest_point(&self, point: impl Into<[f32; 3]>) -> Option<[f32; 3]> {
        let point = point.into();
        (self.is_valid() && point.iter().all(|v| v.is_finite()))
            .then(|| from_fn(|k| point[k].clamp(self.min[k], self.max[k])))
    }

    /// A box that holds this one after an affine transform, given as the columns x, y, z and
    /// translation. Long and infinite boxes keep their finite ends.
    ///
    /// [`EMPTY`](Self::EMPTY) if the box is invalid or the transform is not finite.
    #[inline]
    #[must_use]
    pub fn transformed(&self, transform: &[f32; 12]) -> Self {
        transform::bounds(self, transform)
    }

    /// The smallest box around both. A NaN in `self` stays.
    #[inline(always)]
    pub(crate) fn union(&self, other: &Self) -> Self {
        Self {
            min: from_fn(|k| min(other.min[k], self.min[k])),
            max: from_fn(|k| max(other.max[k], self.max[k])),
        }
    }

    /// Whether `other` lies in this box.
    #[inline(always)]
    pub(crate) fn holds(&self, other: &Self) -> bool {
        (0..3).fold(true, |all, k| {
            all & (self.min[k] <= other.min[k]) & (other.max[k] <= self.max[k])
        })
    }

    /// Whether two valid boxes overlap.
    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let on = |k: usize| (self.min[k] <= other.max[k]) & (other.min[k] <= self.max[k]);
        on(0) & on(1) & on(2)
    }

    /// From the nearest point of a valid box to `point`.
    #[inline(always)]
    pub(super) fn offset_of(&self, point: DVec3) -> DVec3 {
        point - point.max(wide(self.min)).min(wide(self.max))
    }
}
