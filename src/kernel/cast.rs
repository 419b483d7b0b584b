//! Rays and sweeps.

use super::{Blocks, Bounds, DOUBT, Measure, dot, magnitude, offset};
use crate::shape::float::{narrow, wide};
use crate::shape::{Face, Motion, Ray, STRETCH, Shape, Slabs};
use crate::simd::{Floats, LANES, Mask, Simd};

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

impl Measure for Motion {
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
        let velocity = wide(self.path.direction);
        let [x, y, z] = narrow(velocity.normalize_or_zero());
        let unit = [Floats::splat(simd, x), Floats::splat(simd, y), Floats::splat(simd, z)];
        let way = (f64::from(limit) * velocity.length()) as f32;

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

    #[inline]
    fn value(&self, shape: &Shape) -> Option<f32> {
        self.hit(shape)
    }

    #[inline]
    fn value_after(&self, floor: f32, shape: &Shape) -> Option<f32> {
        if floor <= self.slabs.last { self.hit_after(floor, shape) } else { self.hit(shape) }
    }
}

/// Sixteen rays, one to a lane, prepared with the operations of `Slabs::new`.
pub(crate) struct RayLanes<S: Simd> {
    origin: [Floats<S>; 3],
    to_entry: [Floats<S>; 3],
    to_exit: [Floats<S>; 3],
    pub last: Floats<S>,
    pub limit: Floats<S>,
}

impl<S: Simd> RayLanes<S> {
    /// The rays and their hull: a slab test that passes every box that one of them passes, and no
    /// later. `None` unless they are all valid, of ordinary magnitude, and head into one octant.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(simd: S, rays: &[Ray; LANES]) -> Option<(Self, Slabs)> {
        let mut columns = [[0.0; LANES]; 7];
        for (lane, ray) in rays.iter().enumerate() {
            for (column, value) in columns.iter_mut().zip(bytemuck::cast::<Ray, [f32; 7]>(*ray)) {
                column[lane] = value;
            }
        }
        let t_max = Floats::load(simd, &columns[6]) + 0.0;
        let mut lanes = Self {
            origin: [t_max; 3],
            to_entry: [t_max; 3],
            to_exit: [t_max; 3],
            last: t_max.min(f32::MAX),
            limit: t_max * STRETCH,
        };
        let mut hull = Slabs {
            last: lanes.last.greatest(),
            limit: lanes.limit.greatest(),
            ..Slabs::default()
        };
        let (mut ordinary, mut moves, mut one_octant) = (t_max.ge(0.0), t_max.lt(0.0), true);
        for k in 0..3 {
            let (origin, speed) =
                (Floats::load(simd, &columns[k]), Floats::load(simd, &columns[k + 3]));
            let (signs, brisk) = (speed.signs(), speed.abs().gt(1e-30));
            one_octant &= (signs == 0) | (signs == 0xffff);
            ordinary =
                ordinary & origin.abs().lt(1e15) & speed.abs().lt(1e15) & (brisk | speed.eq(0.0));
            moves = moves | brisk;
            let inverse = Floats::splat(simd, 1.0) / speed;
            (lanes.origin[k], lanes.to_entry[k], lanes.to_exit[k]) =
                (origin, inverse, inverse * STRETCH);

            // The hull trails a little, lest one ray's exit underflow to zero and its own not.
            let sign = if signs == 0 { 1.0 } else { -1.0 };
            let (ahead, slowness) = (origin * sign, inverse.abs());
            (hull.near[k], hull.far[k]) = (Face::new(k, signs != 0), Face::new(k, signs == 0));
            (hull.front[k], hull.back[k]) =
                (sign * ahead.greatest(), sign * (ahead.least() - 1e-20));
            (hull.to_entry[k], hull.to_exit[k]) =
                (sign * slowness.least(), sign * slowness.greatest() * STRETCH);
        }
        (one_octant && (ordinary & moves).bits() == 0xffff).then_some((lanes, hull))
    }

    /// Each ray's entry time into one box, and the rays that enter it by their `limits`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn test(
        &self,
        hull: &Slabs,
        boxes: &Bounds,
        lane: usize,
        limits: Floats<S>,
    ) -> (Floats<S>, Mask<S>) {
        let (mut entry, mut exit) = (limits.filled(0.0), limits);
        for k in 0..3 {
            let (near, far) = (hull.near[k] as usize, hull.far[k] as usize);
            let (near, far) =
                (limits.filled(boxes[near].0[lane]), limits.filled(boxes[far].0[lane]));
            entry = ((near - self.origin[k]) * self.to_entry[k]).max(entry);
            exit = ((far - self.origin[k]) * self.to_exit[k]).min(exit);
        }
        (entry, entry.le(exit))
    }
}
