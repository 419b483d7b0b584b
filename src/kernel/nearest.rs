//! Distances from a point.

use super::{DOUBT, Measure, UNDERFLOW, distance_squared, dot, offset};
use crate::counts::count;
use crate::shape::{Aabb, Shape};
use crate::simd::{Floats, Mask, Simd};

/// A finite point.
#[derive(Clone, Copy, Debug)]
pub struct Nearest(pub(crate) [f32; 3]);

impl Nearest {
    /// `None` if the point is not finite.
    #[inline]
    pub(crate) fn new(point: [f32; 3]) -> Option<Self> {
        point.iter().all(|v| v.is_finite()).then_some(Self(point))
    }
}

/// Floors are squares, which spares every test a root.
impl Measure for Nearest {
    /// Above the square of any distance up to `value`, however that rounds, overflows or
    /// underflows.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn floor_limit(&self, value: f32) -> f32 {
        value * (value * (1.0 + 2.0 * DOUBT)) + UNDERFLOW
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn floors<S: Simd>(&self, _: S, boxes: &[Floats<S>; 6], limit: f32) -> (Floats<S>, Mask<S>) {
        count!(lanes += crate::simd::LANES);
        let floors = distance_squared(boxes, self.0);
        (floors, floors.le(limit))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn spheres<S: Simd>(&self, simd: S, spheres: &[Floats<S>; 4], limit: f32) -> Mask<S> {
        count!(lanes += crate::simd::LANES);
        let (offset, reach) =
            (offset(spheres, self.0), spheres[3] + Floats::splat(simd, limit).sqrt());
        dot(offset, offset).le(reach * reach * (1.0 + 2.0 * DOUBT))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn exact(&self, _: f32) -> Option<f32> {
        None
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn may_pass_empty_box(&self) -> bool {
        true
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn value_after(&self, _: f32, shape: &Shape) -> Option<f32> {
        count!(scalar += 1);
        Some(shape.valid_distance(self.0))
    }

    fn least_value(&self, _: f32, aabb: &Aabb) -> f32 {
        Shape::Aabb(*aabb).valid_distance(self.0)
    }

    #[inline]
    fn value(&self, shape: &Shape) -> Option<f32> {
        count!(scalar += 1);
        shape.is_valid().then(|| shape.valid_distance(self.0))
    }
}
