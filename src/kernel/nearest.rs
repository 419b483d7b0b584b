//! Distances from a point or a shape.

use alloc::borrow::Cow;

use super::{DOUBT, Measure, UNDERFLOW, dot};
use crate::counts::count;
use crate::shape::{Aabb, Shape};
use crate::simd::{Floats, Mask, Simd};

/// A valid shape. The kernels measure from its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<'a> {
    bounds: Aabb,
    /// `None` if it is a point.
    shape: Option<&'a Shape>,
}

impl<'a> Nearest<'a> {
    /// `None` if the shape is invalid.
    #[inline]
    pub(crate) fn new(shape: &'a Shape) -> Option<Self> {
        let (bounds, shape) = (shape.bounds(), Some(shape).filter(|it| it.as_point().is_none()));
        bounds.is_valid().then_some(Self { bounds, shape })
    }

    /// `None` if the point is not finite.
    #[inline]
    pub(crate) fn of_point(point: [f32; 3]) -> Option<Self> {
        let bounds = Aabb::new(point, point);
        bounds.is_valid().then_some(Self { bounds, shape: None })
    }

    #[inline]
    pub(crate) fn shape(&self) -> Cow<'a, Shape> {
        self.shape.map_or(Cow::Owned(self.bounds.into()), Cow::Borrowed)
    }

    /// The point, if that is all it is.
    #[inline]
    pub(crate) fn point(&self) -> Option<[f32; 3]> {
        self.shape.is_none().then_some(self.bounds.min)
    }

    /// The squared distance of its bounds from each box. An axis with a NaN adds nothing.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn gaps_squared<S: Simd>(&self, low: &[Floats<S>], high: &[Floats<S>]) -> Floats<S> {
        let mut gap = [low[0]; 3];
        for k in 0..3 {
            let below = low[k].filled(self.bounds.min[k]) - high[k];
            gap[k] = (low[k] - self.bounds.max[k]).max(below).max(0.0);
        }
        dot(gap, gap)
    }
}

/// Floors are squares, which spares every test a root.
impl Measure for Nearest<'_> {
    /// Above the square of any distance up to `value`, however that rounds, overflows or
    /// underflows.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn floor_limit(&self, value: f32) -> f32 {
        value * (value * (1.0 + 2.0 * DOUBT)) + UNDERFLOW
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn floors<S: Simd>(&self, _: S, boxes: &[Floats<S>; 6], limit: f32) -> (Floats<S>, Mask<S>) {
        count!(lanes += crate::simd::LANES);
        let floors = self.gaps_squared(&boxes[..3], &boxes[3..]);
        (floors, floors.le(limit))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn spheres<S: Simd>(&self, simd: S, spheres: &[Floats<S>; 4], limit: f32) -> Mask<S> {
        count!(lanes += crate::simd::LANES);
        let reach = spheres[3] + Floats::splat(simd, limit).sqrt();
        self.gaps_squared(spheres, spheres).le(reach * reach * (1.0 + 2.0 * DOUBT))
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
        Some(match self.shape {
            None => shape.distance_from(self.bounds.min),
            Some(own) => own.valid_distance(shape),
        })
    }

    fn least_value(&self, _: f32, aabb: &Aabb) -> f32 {
        match self.shape {
            None => Shape::Aabb(*aabb).distance_from(self.bounds.min),
            Some(_) => self.bounds.distance_at_least(0.0, aabb),
        }
    }

    #[inline]
    fn value(&self, shape: &Shape) -> Option<f32> {
        shape.is_valid().then(|| self.value_after(0.0, shape))?
    }
}
