//! Whether two solids are within a distance of each other.

use glam::DVec3;

use super::float::{SLACK, wide};
use super::frame::Frame;
use super::separation::{boxes_within, obbs_within};
use super::{Aabb, Shape};

impl Shape {
    /// Whether the two shapes are no more than `distance` apart. At zero this is
    /// [`overlaps`](Self::overlaps). It is `false` for an invalid shape, and for a distance that is
    /// negative or not finite.
    ///
    /// Between an oriented box and another box, the gap is the widest on their 15 separating axes
    /// and the axes of the world. Corner to corner that is less than the true distance, so they may
    /// count as near when they are somewhat farther apart.
    ///
    /// ```
    /// use cullet::{Aabb, Shape};
    ///
    /// let cube = Shape::from(Aabb::new([0.0; 3], [1.0; 3]));
    /// assert!(cube.is_within([4.0, 5.0, 1.0], 5.0) && !cube.is_within([4.0, 5.0, 1.0], 4.9));
    /// ```
    #[inline]
    pub fn is_within(&self, other: impl Into<Shape>, distance: f32) -> bool {
        if distance == 0.0 { self.overlaps(other) } else { within(self, &other.into(), distance) }
    }
}

impl Aabb {
    /// A box that meets the bounds of everything within `distance` of this one. Rounding is
    /// monotone, so it needs no slack.
    #[inline(always)]
    pub(crate) fn reach(&self, distance: f32) -> Self {
        Self::new(self.min.map(|v| v - distance), self.max.map(|v| v + distance))
    }
}

/// Symmetric. It includes a tree's test of the bounds, from either side.
fn within(a: &Shape, b: &Shape, distance: f32) -> bool {
    use Shape as S;
    let (a_box, b_box) = (a.bounds(), b.bounds());
    let valid = a_box.is_valid() && b_box.is_valid() && distance > 0.0 && distance.is_finite();
    if !(valid && a_box.reach(distance).meets(&b_box) && b_box.reach(distance).meets(&a_box)) {
        return false;
    }
    let distance = f64::from(distance);
    let close = |gap: DVec3, reach: f64| gap.length_squared() <= reach * reach * (1.0 + SLACK);
    match (a, b) {
        (S::Aabb(a), S::Aabb(b)) => close(
            (wide(a.min) - wide(b.max)).max(wide(b.min) - wide(a.max)).max(DVec3::ZERO),
            distance,
        ),
        (S::Sphere(a), S::Sphere(b)) => close(
            wide(a.center) - wide(b.center),
            f64::from(a.radius) + f64::from(b.radius) + distance,
        ),
        (S::Sphere(a), S::Aabb(b)) | (S::Aabb(b), S::Sphere(a)) => {
            close(b.offset_of(wide(a.center)), f64::from(a.radius) + distance)
        }
        (S::Sphere(a), S::Obb(b)) | (S::Obb(b), S::Sphere(a)) => {
            Frame::of_obb(b).nearest(wide(a.center)).is_within(f64::from(a.radius) + distance)
        }
        (S::Aabb(a), S::Obb(b)) | (S::Obb(b), S::Aabb(a)) => {
            boxes_within(&Frame::of_aabb(a), &Frame::of_obb(b), distance)
        }
        (S::Obb(a), S::Obb(b)) => obbs_within(a, b, distance),
    }
}
