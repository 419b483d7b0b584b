//! Overlap with any shape.

use super::oriented::{Oriented, obb_pairs};
use super::slants::Slants;
use super::{Blocks, Bounds, DOUBT, Region, Scope, Split, UNDERFLOW, Verdict};
use super::{bounds, capsules, distance_squared, dot, magnitude, offset};
use crate::counts::count;
use crate::shape::{Aabb, Form, Kind, Obb, Shape, Sphere};
use crate::simd::{Floats, Mask, Simd};

/// A valid shape prepared for the kernel.
pub struct Overlap {
    shape: Shape,
    bounds: Aabb,
    /// Of the shape if it is an oriented box, and otherwise of one around it.
    slants: Option<Slants>,
    /// Whether an object in doubt matches untested.
    is_rough: bool,
}

impl Overlap {
    /// `None` if the shape is invalid.
    #[inline]
    pub(crate) fn new(shape: Shape) -> Option<Self> {
        let bounds = shape.bounds();
        let slants = shape.slanted_box().as_ref().and_then(Slants::new);
        bounds.is_valid().then_some(Self { shape, bounds, slants, is_rough: false })
    }

    /// Matches whatever is within `distance` of `shape`, and some more.
    pub(crate) fn around(shape: &Shape, distance: f32) -> Option<Self> {
        Some(Self { is_rough: true, ..Self::new(shape.surroundings(distance))? })
    }

    /// Whether it may fill next to nothing of its bounds.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn is_slanted(&self) -> bool {
        self.slants.is_some()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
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

/// The boxes that are clearly farther than `reach` from `point`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn beyond<S: Simd>(
    boxes: &[Floats<S>; 6],
    point: [f32; 3],
    reach: Floats<S>,
) -> Mask<S> {
    distance_squared(boxes, point).gt((reach * reach).mul_add(1.0 + 4.0 * DOUBT, UNDERFLOW))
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

#[cfg_attr(not(unoptimised), inline(always))]
fn ball_against_spheres<S: Simd>(ball: &Sphere, spheres: &[Floats<S>; 4]) -> [u32; 2] {
    let offset = offset(spheres, ball.center);
    compare(dot(offset, offset), spheres[3] + ball.radius)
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

/// [`Slants::against`]. It is large, and most queries have no use for it.
#[inline(never)]
fn against_slants<S: Simd>(simd: S, slants: &Slants, boxes: &[Floats<S>; 6]) -> [u32; 3] {
    simd.vectorize(
        #[inline(always)]
        || slants.against(simd, boxes),
    )
}

/// [`obb_pairs`] with `obb` in every lane. It is as large.
#[inline(never)]
fn against_obb<S: Simd>(simd: S, obb: &Obb, boxes: &Oriented<S>) -> [u32; 2] {
    simd.vectorize(
        #[inline(always)]
        || obb_pairs(&Oriented::splat(simd, obb), boxes, 0.0),
    )
}

impl Overlap {
    /// A box around the query can show only what misses.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn within_slants<S: Simd>(&self, simd: S, slants: &Slants, boxes: &[Floats<S>; 6]) -> [u32; 3] {
        let [hit, missed, held] = against_slants(simd, slants, boxes);
        if matches!(self.shape, Shape::Obb(_)) { [hit, missed, held] } else { [0, missed, 0] }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn capsules<S: Simd>(&self, simd: S, objects: &[Floats<S>; 7]) -> [u32; 2] {
        match &self.shape {
            Shape::Sphere(ball) => capsules::against_ball(objects, ball),
            _ => {
                let bounds = capsules::bounds(objects);
                let [_, missed, held] = self.boxes(simd, &bounds);
                match self.as_aabb() {
                    Some(aabb) => [inside(&bounds, aabb).bits(), missed],
                    None => [held, missed],
                }
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn spheres<S: Simd>(&self, simd: S, spheres: [Floats<S>; 4]) -> [u32; 2] {
        if let Shape::Sphere(ball) = &self.shape {
            return ball_against_spheres(ball, &spheres);
        }
        let (mut gap, high) =
            (offset(&spheres, self.bounds.min), offset(&spheres, self.bounds.max));
        for k in 0..3 {
            gap[k] = (-gap[k]).max(high[k]).max(0.0);
        }
        let [within, beyond] = compare(dot(gap, gap), spheres[3]);
        match &self.slants {
            Some(slants) if beyond != 0xffff => {
                let ([x, y, z, radius], grown) = (
                    spheres,
                    (magnitude([spheres[0], spheres[1], spheres[2]]) + spheres[3]) * DOUBT,
                );
                let reach = radius + grown;
                let bounds = [x - reach, y - reach, z - reach, x + reach, y + reach, z + reach];
                let has_center = self.within_slants(simd, slants, &[x, y, z, x, y, z])[2];
                [has_center, beyond | against_slants(simd, slants, &bounds)[1]]
            }
            _ => [if self.as_aabb().is_some() { within } else { 0 }, beyond],
        }
    }

    /// The boxes that clearly overlap it, those that clearly do not, and some that it holds.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn boxes<S: Simd>(&self, simd: S, boxes: &[Floats<S>; 6]) -> [u32; 3] {
        match self.shape.form() {
            Form::Sphere(ball) => {
                let [hit, missed] = ball_against_boxes(simd, ball, boxes);
                [hit, missed, 0]
            }
            Form::Aabb(aabb) => {
                let apart = apart(boxes, aabb).bits();
                [apart ^ 0xffff, apart, 0]
            }
            Form::Obb(_) | Form::Convex(_) | Form::Mesh(_) => {
                match (apart(boxes, &self.bounds).bits(), &self.slants) {
                    (apart @ ..0xffff, Some(slants)) => {
                        let [hit, missed, held] = self.within_slants(simd, slants, &{ *boxes });
                        [hit, missed | apart, held]
                    }
                    (apart, _) => [0, apart, 0],
                }
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn obbs<S: Simd>(&self, simd: S, objects: impl Blocks, block: usize) -> [u32; 2] {
        let [_, missed, held] = self.boxes(simd, &bounds(simd, Kind::Obb, objects, block));
        if missed | held == 0xffff {
            return [held, missed];
        }
        let boxes = Oriented::load(simd, objects, block);
        let [hit, apart] = match self.shape.form() {
            Form::Sphere(ball) => boxes.against_ball(ball),
            Form::Convex(_) | Form::Mesh(_) => [0, 0],
            Form::Aabb(aabb) => against_obb(simd, &(*aabb).into(), &{ boxes }),
            Form::Obb(obb) => against_obb(simd, obb, &{ boxes }),
        };
        [hit | held, apart | missed]
    }
}

impl Region for Overlap {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, groups: &Bounds, _: Scope) -> Split {
        count!(lanes += crate::simd::LANES);
        let boxes = groups.as_slice().fields(simd, 0);
        let [_, missed, held] = self.boxes(simd, &boxes);
        let held = match self.shape.form() {
            Form::Sphere(ball) => ball_holds(simd, ball, &boxes),
            Form::Aabb(aabb) => inside(&boxes, aabb).bits(),
            Form::Obb(_) | Form::Convex(_) | Form::Mesh(_) => held,
        };
        Split::new(missed ^ 0xffff, held)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd, B: Blocks>(&self, simd: S, kind: Kind, objects: B, _: Scope) -> Verdict {
        count!(lanes += B::COUNT * crate::simd::LANES);
        let mut verdict = Verdict::default();
        for block in 0..B::COUNT {
            let [hit, missed] = match kind {
                Kind::Sphere => self.spheres(simd, objects.fields(simd, block)),
                Kind::Aabb => {
                    let [hit, missed, _] = self.boxes(simd, &objects.fields(simd, block));
                    [hit, missed]
                }
                Kind::Obb => self.obbs(simd, objects, block),
                Kind::Capsule => self.capsules(simd, &objects.fields(simd, block)),
            };
            verdict.add(block, hit, missed);
        }
        verdict
    }

    fn decide(&self, shape: &Shape) -> bool {
        count!(scalar += 1);
        self.is_rough || self.shape.meets(shape)
    }
}

/// A valid sphere as a region. It compiles to a fraction of what an [`Overlap`] does.
pub(crate) struct Ball(pub Sphere);

impl Region for Ball {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, groups: &Bounds, _: Scope) -> Split {
        count!(lanes += crate::simd::LANES);
        let boxes = groups.as_slice().fields(simd, 0);
        let [_, missed] = ball_against_boxes(simd, &self.0, &boxes);
        Split::new(missed ^ 0xffff, ball_holds(simd, &self.0, &boxes))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd, B: Blocks>(&self, simd: S, kind: Kind, objects: B, _: Scope) -> Verdict {
        count!(lanes += B::COUNT * crate::simd::LANES);
        let (Self(ball), mut verdict) = (self, Verdict::default());
        for block in 0..B::COUNT {
            let [hit, missed] = match kind {
                Kind::Sphere => ball_against_spheres(ball, &objects.fields(simd, block)),
                Kind::Aabb => ball_against_boxes(simd, ball, &objects.fields(simd, block)),
                Kind::Obb => Oriented::load(simd, objects, block).against_ball(ball),
                Kind::Capsule => capsules::against_ball(&objects.fields(simd, block), ball),
            };
            verdict.add(block, hit, missed);
        }
        verdict
    }

    fn decide(&self, shape: &Shape) -> bool {
        count!(scalar += 1);
        Shape::Sphere(self.0).meets(shape)
    }
}
