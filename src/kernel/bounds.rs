//! World bounds of a block.

use super::{Blocks, DOUBT, UNDERFLOW, magnitude};
use crate::shape::{Aabb, BOUNDS_FLOOR, BOUNDS_SLACK, Kind};
use crate::simd::{Floats, Simd};

/// A box around each object. For an oriented box it has the bits of `Obb::bounds`; for a sphere or
/// a capsule it holds their own bounds.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn bounds<S: Simd>(
    simd: S,
    kind: Kind,
    objects: impl Blocks,
    block: usize,
) -> [Floats<S>; 6] {
    match kind {
        Kind::Aabb => objects.fields(simd, block),
        Kind::Sphere => {
            let sphere: [_; 4] = objects.fields(simd, block);
            let mut world = [sphere[3]; 6];
            for k in 0..3 {
                let reach = sphere[3] + ((sphere[k].abs() + sphere[3]) * DOUBT + UNDERFLOW);
                (world[k], world[k + 3]) = (sphere[k] - reach, sphere[k] + reach);
            }
            world
        }
        Kind::Obb => transformed(simd, objects, block),
        Kind::Capsule => super::capsules::bounds(&objects.fields(simd, block)),
    }
}

/// The operations of `shape::transform::bounds`, in its order.
#[cfg_attr(not(unoptimised), inline(always))]
fn transformed<S: Simd>(simd: S, objects: impl Blocks, block: usize) -> [Floats<S>; 6] {
    let local: [_; 6] = objects.fields(simd, block);
    let mut world = local;
    for i in 0..3 {
        let shift = objects.load(simd, 15 + i, block);
        let (mut low, mut high) = (shift, shift);
        let (mut low_size, mut high_size) = (shift.abs(), shift.abs());
        for j in 0..3 {
            let scale = objects.load(simd, 6 + 3 * j + i, block);
            let counts = !scale.eq(0.0);
            let a = counts.select(scale * local[j], 0.0);
            let b = counts.select(scale * local[j + 3], 0.0);
            let (least, most) = (a.min(b), a.max(b));
            (low, low_size) = (low + least, low_size + least.abs());
            (high, high_size) = (high + most, high_size + most.abs());
        }
        world[i] = (low - (low_size * BOUNDS_SLACK + BOUNDS_FLOOR)).max(f32::NEG_INFINITY);
        world[i + 3] = (high + (high_size * BOUNDS_SLACK + BOUNDS_FLOOR)).min(f32::INFINITY);
    }
    world
}

/// For boxes that are the bounds of spheres, spheres that hold those. An infinite box gives
/// infinity or NaN.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn spheres_in<S: Simd>(boxes: &[Floats<S>; 6]) -> [Floats<S>; 4] {
    let [x, y, z] =
        [(boxes[0] + boxes[3]) * 0.5, (boxes[1] + boxes[4]) * 0.5, (boxes[2] + boxes[5]) * 0.5];
    let radius = (boxes[3] - boxes[0]) * 0.5;
    [x, y, z, (magnitude([x, y, z]) + radius).mul_add(DOUBT, radius + UNDERFLOW)]
}

/// The box around 16 boxes without NaN. It holds no `-0.0`, whose place varies by level.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn enclose<S: Simd>(boxes: &[Floats<S>; 6]) -> Aabb {
    let mut all = Aabb::EMPTY;
    for k in 0..3 {
        (all.min[k], all.max[k]) = (boxes[k].least() + 0.0, boxes[k + 3].greatest() + 0.0);
    }
    all
}
