//! Distances from a point.

use super::{DOUBT, Measure, distance_squared, dot, offset};
use crate::shape::Shape;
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

/// A distance that is no more than the true one, whatever overflowed or underflowed.
#[cfg_attr(not(unoptimised), inline(always))]
fn lowered<S: Simd>(distance_squared: Floats<S>) -> Floats<S> {
    distance_squared.min(f32::MAX).sqrt() * (1.0 - DOUBT) - 1e-20
}

impl Measure for Nearest {
    /// Drops the sign of a zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn floor_limit(&self, value: f32) -> f32 {
        value.abs()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn floors<S: Simd>(&self, _: S, boxes: &[Floats<S>; 6], limit: f32) -> (Floats<S>, Mask<S>) {
        let floors = lowered(distance_squared(boxes, self.0)).max(0.0);
        (floors, floors.le(limit))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn spheres<S: Simd>(&self, _: S, spheres: &[Floats<S>; 4], limit: f32) -> Mask<S> {
        let offset = offset(spheres, self.0);
        lowered(dot(offset, offset)).le(spheres[3] + limit)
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
        Some(shape.valid_distance(self.0))
    }

    #[inline]
    fn value(&self, shape: &Shape) -> Option<f32> {
        shape.is_valid().then(|| shape.valid_distance(self.0))
    }
}
