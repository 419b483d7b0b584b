//! Axis-aligned rectangles.

use bytemuck::{Pod, Zeroable};

use super::float::{flatten, lift};
use super::{Aabb, Shape};
use crate::error::Error;

/// A solid axis-aligned rectangle. It lifts to a flat [`Aabb`] at `z = 0`, whose rules it follows,
/// so it goes wherever one does. A 2D point converts into it: `Rect::from(point)`.
///
/// ```
/// use cullet::Rect;
///
/// let field = Rect::new([0.0, 0.0], [10.0, 5.0]);
/// assert!(field.contains([4.0, 3.0]) && !field.contains([12.0, 3.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Rect {
    /// The lowest corner.
    pub min: [f32; 2],
    /// The highest corner.
    pub max: [f32; 2],
}

impl Rect {
    /// The rectangle that holds nothing. Growing it gives the other operand.
    pub const EMPTY: Self = Self { min: [f32::INFINITY; 2], max: [f32::NEG_INFINITY; 2] };

    /// The rectangle from `min` to `max`, unchecked: an invalid one matches nothing.
    pub fn new(min: impl Into<[f32; 2]>, max: impl Into<[f32; 2]>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The rectangle from `min` to `max`.
    ///
    /// # Errors
    ///
    /// As for [`Aabb::try_new`].
    pub fn try_new(min: impl Into<[f32; 2]>, max: impl Into<[f32; 2]>) -> Result<Self, Error> {
        Aabb::try_new(lift(min), lift(max)).map(Self::flattened)
    }

    /// See [`Aabb::from_center_half_size`].
    pub fn from_center_half_size(
        center: impl Into<[f32; 2]>,
        half_size: impl Into<[f32; 2]>,
    ) -> Self {
        Self::flattened(Aabb::from_center_half_size(lift(center), lift(half_size)))
    }

    /// See [`Aabb::from_points`].
    pub fn from_points(points: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Option<Self> {
        Aabb::from_points(points.into_iter().map(lift)).map(Self::flattened)
    }

    /// See [`Aabb::is_valid`].
    pub fn is_valid(&self) -> bool {
        Aabb::from(*self).is_valid()
    }

    /// See [`Aabb::center`].
    pub fn center(&self) -> [f32; 2] {
        flatten(Aabb::from(*self).center())
    }

    /// See [`Aabb::size`].
    pub fn size(&self) -> [f32; 2] {
        flatten(Aabb::from(*self).size())
    }

    /// The smallest rectangle around this one and a point or a rectangle. An invalid operand adds
    /// nothing.
    #[must_use]
    pub fn grown_to(&self, other: impl Into<Rect>) -> Self {
        Self::flattened(Aabb::from(*self).grown_to(other.into()))
    }

    /// Whether `point` lies in the rectangle or on it.
    pub fn contains(&self, point: impl Into<[f32; 2]>) -> bool {
        self.overlaps(lift(point))
    }

    /// Whether the rectangle shares a point with `other`.
    pub fn overlaps(&self, other: impl Into<Shape>) -> bool {
        Aabb::from(*self).overlaps(other)
    }

    /// See [`Aabb::closest_point`].
    pub fn closest_point(&self, point: impl Into<[f32; 2]>) -> Option<[f32; 2]> {
        Aabb::from(*self).closest_point(lift(point)).map(flatten)
    }

    /// See [`Aabb::transformed`]. The columns are x, y and translation.
    #[must_use]
    pub fn transformed(&self, transform: &[f32; 6]) -> Self {
        Self::flattened(Aabb::from(*self).transformed(&lift_transform(transform)))
    }

    pub(super) fn flattened(aabb: Aabb) -> Self {
        Self::new(flatten(aabb.min), flatten(aabb.max))
    }
}

/// The 3D transform that acts on x and y as `transform` does, and flattens z.
pub(super) fn lift_transform(&[a, b, c, d, x, y]: &[f32; 6]) -> [f32; 12] {
    [a, b, 0.0, c, d, 0.0, 0.0, 0.0, 0.0, x, y, 0.0]
}

/// A point is a rectangle of no size.
impl<P: Into<[f32; 2]>> From<P> for Rect {
    fn from(point: P) -> Self {
        let point = point.into();
        Self::new(point, point)
    }
}

impl From<Rect> for Aabb {
    #[inline]
    fn from(rect: Rect) -> Self {
        Self::new(lift(rect.min), lift(rect.max))
    }
}

impl From<Rect> for Shape {
    #[inline]
    fn from(rect: Rect) -> Self {
        Self::Aabb(rect.into())
    }
}
