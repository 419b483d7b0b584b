//! Overlap with a box, a sphere or an oriented box.

use super::oriented::Oriented;
use super::{Blocks, Bounds, DOUBT, Region, Scope, Split, UNDERFLOW, Verdict};
use super::{bounds, distance_squared, dot, offset};
use crate::counts::count;
use crate::shape::{Aabb, Kind, Shape, Sphere};
use crate::simd::{Floats, Mask, Simd};

/// A valid shape prepared for the kernel.
pub struct Overlap {
    shape: Shape,
    bounds: Aabb,
}

impl Overlap {
    /// `None` if the shape is invalid.
    #[inline]
    pub(crate) fn new(shape: Shape) -> Option<Self> {
        let bounds = shape.bounds();
        bounds.is_valid().then_some(Self { shape, bounds })
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The query, if it is a plain box.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn as_aabb(&self) -> Option<&Aabb> {
        matches!(self.shape, Shape::Aabb(_)).then_some(&self.bounds)
    }
}

/// The boxes that are apart from `aabb`, exactly.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn apart<S: Simd>(boxes: &[Floats<S>; 6], aabb: &Aabb) -> Mask<S> {
    let mut apart = boxes[0].gt(aabb.max[0]) | boxes[3].lt(aabb.min[0]);
    for k in 1..3 {
        apart = apart | boxes[k].gt(aabb.max[k]) | boxes[k + 3].lt(aabb.min[k]);
    }
    apart
}

/// The boxes that lie in `aabb`, exactly.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn inside<S: Simd>(boxes: &[Floats<S>; 6], aabb: &Aabb) -> Mask<S> {
    let mut inside = boxes[0].ge(aabb.min[0]) & boxes[3].le(aabb.max[0]);
    for k in 1..3 {
        inside = inside & boxes[k].ge(aabb.min[k]) & boxes[k + 3].le(aabb.max[k]);
    }
    inside
}

/// The lanes in which a distance is clearly within `radius`, and those in which it is clearly not.
/// A square that overflowed is neither, against a radius that large.
#[cfg_attr(not(unoptimised), inline(always))]
fn compare<S: Simd>(distance_squared: Floats<S>, radius: Floats<S>) -> [u32; 2] {
    let limit = radius * radius;
    let within = distance_squared.mul_add(1.0 + DOUBT, UNDERFLOW).lt(limit.min(f32::MAX));
    let beyond = distance_squared.gt(limit.mul_add(1.0 + DOUBT, UNDERFLOW));
    [within.bits(), beyond.bits()]
}

#[cfg_attr(not(unoptimised), inline(always))]
fn ball_against_boxes<S: Simd>(simd: S, ball: &Sphere, boxes: &[Floats<S>; 6]) -> [u32; 2] {
    compare(distance_squared(boxes, ball.center), Floats::splat(simd, ball.radius))
}

/// The boxes that lie clearly inside `ball`.
#[cfg_attr(not(unoptimised), inline(always))]
fn ball_holds<S: Simd>(simd: S, ball: &Sphere, boxes: &[Floats<S>; 6]) -> u32 {
    let (mut far, high) = (offset(&boxes[..3], ball.center), offset(&boxes[3..], ball.center));
    for k in 0..3 {
        far[k] = (-far[k]).max(high[k]);
    }
    compare(dot(far, far), Floats::splat(simd, ball.radius))[0]
}

impl Overlap {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn spheres<S: Simd>(&self, spheres: [Floats<S>; 4]) -> [u32; 2] {
        if let Shape::Sphere(ball) = &self.shape {
            let offset = offset(&spheres, ball.center);
            return compare(dot(offset, offset), spheres[3] + ball.radius);
        }
        let (mut gap, high) =
            (offset(&spheres, self.bounds.min), offset(&spheres, self.bounds.max));
        for k in 0..3 {
            gap[k] = (-gap[k]).max(high[k]).max(0.0);
        }
        let [within, beyond] = compare(dot(gap, gap), spheres[3]);
        [if self.as_aabb().is_some() { within } else { 0 }, beyond]
    }

    /// Against boxes, or against the bounds of oriented ones.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn boxes<S: Simd>(&self, simd: S, boxes: &[Floats<S>; 6]) -> [u32; 2] {
        if let Shape::Sphere(ball) = &self.shape {
            return ball_against_boxes(simd, ball, boxes);
        }
        let apart = apart(boxes, &self.bounds).bits();
        [if self.as_aabb().is_some() { !apart & 0xffff } else { 0 }, apart]
    }
}

impl Region for Overlap {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, groups: &Bounds, _: Scope) -> Split {
        count!(lanes += crate::simd::LANES);
        let boxes = groups.as_slice().fields(simd, 0);
        let held = match &self.shape {
            Shape::Sphere(ball) => ball_holds(simd, ball, &boxes),
            Shape::Aabb(aabb) => inside(&boxes, aabb).bits(),
            Shape::Obb(_) => 0,
        };
        Split::new(!self.boxes(simd, &boxes)[1] & 0xffff, held)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd, B: Blocks>(&self, simd: S, kind: Kind, objects: B, _: Scope) -> Verdict {
        count!(lanes += B::COUNT * crate::simd::LANES);
        let mut verdict = Verdict::default();
        for block in 0..B::COUNT {
            let [hit, missed] = match (kind, &self.shape) {
                (Kind::Sphere, _) => self.spheres(objects.fields(simd, block)),
                (Kind::Aabb, _) => self.boxes(simd, &objects.fields(simd, block)),
                (Kind::Obb, shape) => {
                    let missed = self.boxes(simd, &bounds(simd, kind, objects, block))[1];
                    match shape {
                        Shape::Sphere(ball) if missed != 0xffff => {
                            let [hit, beyond] =
                                Oriented::load(simd, objects, block).against_ball(ball);
                            [hit, missed | beyond]
                        }
                        _ => [0, missed],
                    }
                }
            };
            verdict.add(block, hit, missed);
        }
        verdict
    }

    fn decide(&self, shape: &Shape) -> bool {
        count!(scalar += 1);
        self.shape.overlaps(*shape)
    }
}
