//! Sixteen rays against one box at a time.

use glam::{Mat4, Vec4};

use super::Bounds;
use crate::shape::{Aabb, Face, Ray, STRETCH, Slabs};
use crate::simd::{Floats, LANES, Mask, Register, Simd, SimdLevel, Width, dispatch};

/// The x, y and z of the origins and the directions of some rays, and their ends.
#[inline(always)]
pub(crate) fn ray_columns(rays: &[Ray; LANES]) -> [[f32; LANES]; 7] {
    let mut columns = [[0.0; LANES]; 7];
    for first in (0..LANES / 4).map(|quad| 4 * quad) {
        for field in [0, 3] {
            let four = |ray: usize| {
                Vec4::from_slice(&bytemuck::cast_ref::<Ray, [f32; 7]>(&rays[first + ray])[field..])
            };
            let rows = Mat4::from_cols(four(0), four(1), four(2), four(3)).transpose();
            (0..4).for_each(|k| rows.col(k).write_to_slice(&mut columns[field + k][first..]));
        }
    }
    columns
}

/// On one axis, where `Slabs::new` has no special case.
#[cfg_attr(not(unoptimised), inline(always))]
fn is_ordinary<S: Simd, W: Width<S>>(origin: Floats<S, W>, speed: Floats<S, W>) -> Mask<S, W> {
    origin.abs().lt(1e15) & speed.abs().lt(1e15) & (speed.abs().gt(1e-30) | speed.eq(0.0))
}

/// Some of `rays` that are valid and pass the slab test of one of the `boxes`, as bits. Its entries
/// are that test's, and its exits no later.
#[inline(never)]
pub(crate) fn sure_hits(level: SimdLevel, rays: &[Ray; LANES], boxes: &[Aabb]) -> u32 {
    dispatch!(level, simd => sure_hits_with(simd, rays, boxes))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn sure_hits_with<S: Simd>(simd: S, rays: &[Ray; LANES], boxes: &[Aabb]) -> u32 {
    let (columns, mut hits) = (ray_columns(rays), 0);
    for first in (0..LANES).step_by(Register::<S>::LEN) {
        let t_max = Register::read(simd, &columns[6], first);
        let (mut origin, mut inverse, mut ordinary) = ([t_max; 3], [t_max; 3], t_max.ge(0.0));
        for k in 0..3 {
            let speed = Register::read(simd, &columns[k + 3], first);
            (origin[k], inverse[k]) =
                (Register::read(simd, &columns[k], first), speed.filled(1.0) / speed);
            ordinary = ordinary & is_ordinary(origin[k], speed);
        }
        let mut is_hit = t_max.lt(t_max);
        for aabb in boxes {
            let (mut entry, mut exit) = (t_max.filled(0.0), t_max);
            for k in 0..3 {
                // Either is NaN only for a ray that slides along a face.
                let low = (t_max.filled(aabb.min[k]) - origin[k]) * inverse[k];
                let high = (t_max.filled(aabb.max[k]) - origin[k]) * inverse[k];
                (entry, exit) = (low.min(high).max(entry), low.max(high).min(exit));
            }
            is_hit = is_hit | entry.lt(exit);
        }
        hits |= (is_hit & ordinary).bits() << first;
    }
    hits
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
        let columns = ray_columns(rays);
        let t_max = Floats::load(simd, &columns[6]) + 0.0;
        let mut lanes = Self {
            origin: [t_max; 3],
            to_entry: [t_max; 3],
            to_exit: [t_max; 3],
            last: t_max.min(f32::MAX),
            limit: t_max * STRETCH,
        };
        let mut hull = Slabs { limit: lanes.limit.greatest(), ..Slabs::default() };
        let (mut ordinary, mut moves, mut one_octant) = (t_max.ge(0.0), t_max.lt(0.0), true);
        for k in 0..3 {
            let (origin, speed) =
                (Floats::load(simd, &columns[k]), Floats::load(simd, &columns[k + 3]));
            let signs = speed.signs();
            one_octant &= (signs == 0) | (signs == 0xffff);
            ordinary = ordinary & is_ordinary(origin, speed);
            moves = moves | !speed.eq(0.0);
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
