//! Rays and sweeps.

use super::{Blocks, DOUBT, Measure, dot, magnitude, offset};
use crate::counts::count;
use crate::shape::float::{narrow, wide};
use crate::shape::{Aabb, Motion, Shape, Slabs};
use crate::simd::{Floats, Mask, Simd};

/// The entry times into boxes, given by the faces that are met first and last on each axis, and
/// the boxes entered by `limit`. These are the operations of `Slabs::entry`, in its order, but an
/// infinite entry time may still be a miss.
#[cfg_attr(not(unoptimised), inline(always))]
fn through_faces<S: Simd>(
    simd: S,
    slabs: &Slabs,
    faces: &[[Floats<S>; 2]; 3],
    limit: f32,
) -> (Floats<S>, Mask<S>) {
    count!(lanes += crate::simd::LANES);
    let (mut entry, mut exit) = (Floats::splat(simd, 0.0), Floats::splat(simd, limit));
    for (k, &[near, far]) in faces.iter().enumerate() {
        entry = ((near - slabs.front[k]) * slabs.to_entry[k]).max(entry);
        exit = ((far - slabs.back[k]) * slabs.to_exit[k]).min(exit);
    }
    (entry, entry.le(exit))
}

/// The slab test on boxes in memory, where choosing a face costs only an address.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn slab_test<S: Simd>(
    simd: S,
    slabs: &Slabs,
    boxes: impl Blocks,
    block: usize,
    limit: f32,
) -> (Floats<S>, Mask<S>) {
    let mut faces = [[Floats::splat(simd, 0.0); 2]; 3];
    for (k, faces) in faces.iter_mut().enumerate() {
        let (near, far) = (slabs.near[k] as usize, slabs.far[k] as usize);
        *faces = [boxes.load(simd, near, block), boxes.load(simd, far, block)];
    }
    through_faces(simd, slabs, &faces, limit)
}

impl Measure for Motion<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn floor_limit(&self, t: f32) -> f32 {
        self.slabs.limit_for(t)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn floors<S: Simd>(&self, simd: S, boxes: &[Floats<S>; 6], limit: f32) -> (Floats<S>, Mask<S>) {
        let mut faces = [[boxes[0]; 2]; 3];
        for k in 0..3 {
            let (low, high) = (boxes[k], boxes[k + 3]);
            faces[k] = if self.slabs.near[k] as usize == k { [low, high] } else { [high, low] };
        }
        through_faces(simd, &self.slabs, &faces, limit)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn block_floors<S: Simd>(
        &self,
        simd: S,
        boxes: impl Blocks,
        block: usize,
        limit: f32,
    ) -> (Floats<S>, Mask<S>) {
        slab_test(simd, &self.slabs, boxes, block, limit)
    }

    /// Only a mover that is infinite backwards can fail to leave it.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn may_pass_empty_box(&self) -> bool {
        self.slabs.back[0].is_infinite()
    }

    /// Drops the spheres that are clearly off the path, behind its start or beyond the limit.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn spheres<S: Simd>(&self, simd: S, spheres: &[Floats<S>; 4], limit: f32) -> Mask<S> {
        count!(lanes += crate::simd::LANES);
        let velocity = wide(self.path.direction);
        let [x, y, z] = narrow(velocity.normalize_or_zero());
        let unit = [Floats::splat(simd, x), Floats::splat(simd, y), Floats::splat(simd, z)];
        // A time that underflowed is short by up to the least `f32`.
        let way = ((f64::from(limit) + 1.5e-45) * velocity.length()) as f32;

        let mut aside = offset(spheres, self.path.origin);
        let radius = spheres[3] + self.reach();
        // Doubling overflows, and so keeps the lane, before a dot product can. The addend's square
        // covers whatever underflows.
        let size = magnitude(aside) + radius;
        let reach = (size + size).mul_add(DOUBT, radius + 1e-18);
        let along = dot(aside, unit).max(0.0).min(way);
        for k in 0..3 {
            aside[k] = unit[k].mul_add(-along, aside[k]);
        }
        !dot(aside, aside).gt(reach * reach)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn exact(&self, floor: f32) -> Option<f32> {
        (self.slabs_decide() && floor <= self.slabs.last).then_some(floor)
    }

    fn least_value(&self, floor: f32, _: &Aabb) -> f32 {
        floor.min(self.slabs.last)
    }

    #[inline]
    fn value(&self, shape: &Shape) -> Option<f32> {
        count!(scalar += 1);
        self.hit(shape)
    }

    #[inline]
    fn value_after(&self, floor: f32, shape: &Shape) -> Option<f32> {
        count!(scalar += 1);
        if floor <= self.slabs.last { self.hit_after(floor, shape) } else { self.hit(shape) }
    }
}
