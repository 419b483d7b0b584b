//! Rays and sweeps.

use super::{Blocks, DOUBT, Measure, dot, magnitude, offset};
use crate::shape::float::{narrow, wide};
use crate::shape::{Motion, Shape, Slabs};
use crate::simd::{Floats, Simd};

/// The entry times into boxes, given by the faces that are met first and last on each axis, and
/// the boxes entered by `limit`. These are the operations of `Slabs::entry`, in its order, but an
/// infinite entry time may still be a miss.
#[inline(always)]
pub(crate) fn slab_test<S: Simd>(
    simd: S,
    slabs: &Slabs,
    faces: [[Floats<S>; 2]; 3],
    limit: f32,
) -> (Floats<S>, u32) {
    let (mut entry, mut exit) = (Floats::splat(simd, 0.0), Floats::splat(simd, limit));
    for (k, [near, far]) in faces.into_iter().enumerate() {
        entry = ((near - slabs.front[k]) * slabs.to_entry[k]).max(entry);
        exit = ((far - slabs.back[k]) * slabs.to_exit[k]).min(exit);
    }
    (entry, entry.le(exit).bits())
}

impl Measure for Motion {
    #[inline(always)]
    fn floors<S: Simd>(&self, simd: S, boxes: &[Floats<S>; 6], limit: f32) -> (Floats<S>, u32) {
        let mut faces = [[boxes[0]; 2]; 3];
        for k in 0..3 {
            let (low, high) = (boxes[k], boxes[k + 3]);
            faces[k] = if self.slabs.backward[k] { [high, low] } else { [low, high] };
        }
        slab_test(simd, &self.slabs, faces, self.slabs.limit_for(limit))
    }

    /// Chooses each face by its address.
    #[inline(always)]
    fn block_floors<S: Simd>(
        &self,
        simd: S,
        boxes: impl Blocks,
        block: usize,
        limit: f32,
    ) -> (Floats<S>, u32) {
        let mut faces = [[Floats::splat(simd, 0.0); 2]; 3];
        for (k, faces) in faces.iter_mut().enumerate() {
            let turn = 3 * usize::from(self.slabs.backward[k]);
            *faces = [boxes.load(simd, k + turn, block), boxes.load(simd, k + 3 - turn, block)];
        }
        slab_test(simd, &self.slabs, faces, self.slabs.limit_for(limit))
    }

    /// Drops the spheres that are clearly off the path, behind its start or beyond the limit.
    #[inline(always)]
    fn spheres<S: Simd>(&self, simd: S, spheres: &[Floats<S>; 4], limit: f32) -> u32 {
        let velocity = wide(self.path.direction);
        let [x, y, z] = narrow(velocity.normalize_or_zero());
        let unit = [Floats::splat(simd, x), Floats::splat(simd, y), Floats::splat(simd, z)];
        let way = (f64::from(self.slabs.limit_for(limit)) * velocity.length()) as f32;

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
        !dot(aside, aside).gt(reach * reach).bits() & 0xffff
    }

    #[inline(always)]
    fn exact(&self, floor: f32) -> Option<f32> {
        (self.slabs_decide() && floor <= self.slabs.last).then_some(floor)
    }

    #[inline]
    fn value(&self, shape: &Shape) -> Option<f32> {
        self.hit(shape)
    }
}
