//! Whether two solids are within a distance of each other.

use glam::DVec3;

use super::convex::Pair;
use super::float::{SLACK, enclosing, magnitude, wide};
use super::frame::Frame;
use super::separation::boxes_within;
use super::{Aabb, Form, Obb, Shape};
use crate::mesh::MeshPair;

impl Shape {
    /// Whether the two shapes are no more than `distance` apart. At zero this is
    /// [`overlaps`](Self::overlaps). It is `false` for an invalid shape, and for a distance that is
    /// negative or not finite.
    ///
    /// ```
    /// use cullet::{Aabb, Shape};
    ///
    /// let cube = Shape::from(Aabb::new([0.0; 3], [1.0; 3]));
    /// assert!(cube.is_within([4.0, 5.0, 1.0], 5.0) && !cube.is_within([4.0, 5.0, 1.0], 4.9));
    /// ```
    #[inline]
    pub fn is_within(&self, other: impl Into<Shape>, distance: f32) -> bool {
        self.is_near(&other.into(), distance)
    }

    /// [`is_within`](Self::is_within).
    #[inline]
    pub(crate) fn is_near(&self, other: &Self, distance: f32) -> bool {
        if distance == 0.0 { self.meets(other) } else { within(self, other, distance) }
    }

    /// A simple shape that overlaps whatever is within `distance` of this one. It is invalid if
    /// this one is.
    pub(crate) fn surroundings(&self, distance: f32) -> Self {
        let bounds = self.bounds();
        let finite = |v: DVec3| magnitude(DVec3::select(v.is_finite_mask(), v, DVec3::ZERO));
        let (low, high) = (wide(bounds.min), wide(bounds.max));
        // The rest is more than the slack of any test.
        let reach = f64::from(distance) * (1.0 + 1e-5)
            + 1e-5 * finite(high - low)
            + 1e-9 * finite(low)
            + 1e-37;
        let slanted =
            self.slanted_box().and_then(|obb| Some((obb, obb.placement()?.matrix3.inverse())));
        match slanted.filter(|(obb, _)| obb.flat_axes() == [false; 3]) {
            _ if !bounds.is_valid() => Self::NONE,
            Some((obb, back)) => {
                let more = DVec3::from([0, 1, 2].map(|k| back.row(k).length())) * reach;
                let local = enclosing(wide(obb.local.min) - more, wide(obb.local.max) + more);
                Obb { local, ..obb }.into()
            }
            None => enclosing(low - reach, high + reach).into(),
        }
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
    use Form as F;
    let (a_box, b_box) = (a.bounds(), b.bounds());
    let valid = a_box.is_valid() && b_box.is_valid() && distance > 0.0 && distance.is_finite();
    if !(valid && a_box.reach(distance).meets(&b_box) && b_box.reach(distance).meets(&a_box)) {
        return false;
    }
    let meshes = || MeshPair::new([a, b]).is_some_and(|pair| pair.is_within(distance));
    let distance = f64::from(distance);
    let close = |gap: DVec3, reach: f64| gap.length_squared() <= reach * reach * (1.0 + SLACK);
    let cores = |[a, b]: [&Shape; 2]| Pair::new(a, b).is_within(distance);
    match (a.form(), b.form()) {
        (F::Aabb(a), F::Aabb(b)) => close(a.gaps(b), distance),
        (F::Sphere(a), F::Sphere(b)) => close(
            wide(a.center) - wide(b.center),
            f64::from(a.radius) + f64::from(b.radius) + distance,
        ),
        (F::Sphere(a), F::Aabb(b)) | (F::Aabb(b), F::Sphere(a)) => {
            close(b.offset_of(wide(a.center)), f64::from(a.radius) + distance)
        }
        (F::Sphere(a), F::Obb(b)) | (F::Obb(b), F::Sphere(a)) => {
            Frame::of_obb(b).nearest(wide(a.center)).is_within(f64::from(a.radius) + distance)
        }
        (F::Obb(_) | F::Aabb(_), F::Obb(_)) | (F::Obb(_), F::Aabb(_)) => {
            let (shapes, _) = a.in_order(b);
            // The separating axes have the doubt of a rounded rotation, and need no end to a box.
            boxes_within(shapes, distance)
                && (Frame::of_endless(shapes).is_some()
                    || cores(shapes)
                    || boxes_within(shapes, 0.0))
        }
        (F::Mesh(_), _) | (_, F::Mesh(_)) => meshes(),
        (F::Convex(_), _) | (_, F::Convex(_)) => cores(a.in_order(b).0),
    }
}
