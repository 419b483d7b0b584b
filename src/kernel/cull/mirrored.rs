//! The six planes of a symmetric camera, for the price of three.
//!
//! Of two planes `a` and `b`, a point is nearer to one by `(a + b) / 2 - |(a - b) / 2|`. Where they
//! mirror each other about the line of sight, the first term follows from the point's depth, and so
//! does its distance from the far plane. That leaves 11 multiplications of 18. Rounding a
//! perspective matrix usually tilts its far plane, which then takes its own three.

use core::sync::atomic::{Ordering, compiler_fence};

use glam::DVec3;

use super::tile::{Then, read_point};
use super::{Row, SCALE, SLACK};
use crate::counts::count;
use crate::kernel::TILE;
use crate::kernel::tile::Column;
use crate::shape::WidePlane;
use crate::shape::float::{ROUNDING, magnitude};
use crate::simd::{Register, Simd};

/// How far a normal may be from its ideal. That costs 16 roundings of the slack, and the arithmetic
/// here 30.
const TOLERANCE: f64 = 16.0 * ROUNDING as f64;

#[derive(Clone, Copy)]
pub(super) struct Mirrored {
    /// The fifth plane, which is a matrix's near one.
    depth: Row,
    /// The depth of the sixth plane, or infinity if that is not covered.
    end: f32,
    sides: [Sides; 2],
    /// The planes that are covered, as bits.
    pub planes: u32,
    /// To be added to the slack. Unlike a plane's own offset, these offsets can cancel each other.
    pub doubt: f32,
}

/// Two planes that mirror each other.
#[derive(Clone, Copy)]
struct Sides {
    across: Row,
    /// The distance from the middle to either plane is `depth * slope + base`.
    slope: f32,
    base: f32,
}

impl Sides {
    fn new([a, b]: [&WidePlane; 2], depth: &WidePlane) -> Option<Self> {
        let (normal, distance) = ((a.normal + b.normal) / 2.0, (a.distance + b.distance) / 2.0);
        let slope = normal.dot(depth.normal);
        is_negligible(normal - depth.normal * slope).then(|| Self {
            across: Row::new(a.normal - normal, a.distance - distance),
            slope: slope as f32,
            base: ((slope * depth.distance - distance) * f64::from(SCALE)) as f32,
        })
    }
}

fn is_negligible(error: DVec3) -> bool {
    magnitude(error) < TOLERANCE
}

impl Mirrored {
    /// `None` unless the first four planes are two mirrored pairs, with the fifth across their
    /// axis.
    pub fn new(planes: &[WidePlane]) -> Option<Self> {
        let [left, right, bottom, top, near, rest @ ..] = planes else { return None };
        let sides = [Sides::new([left, right], near)?, Sides::new([bottom, top], near)?];
        let depth = Row::new(near.normal, near.distance);
        let offsets = sides.iter().map(|sides| sides.across.offset.abs() + sides.base.abs());
        let offsets = offsets.sum::<f32>() + depth.offset.abs();
        let far = rest.first().filter(|far| is_negligible(far.normal + near.normal));
        let end = |far: &WidePlane| (-(near.distance + far.distance) * f64::from(SCALE)) as f32;
        (offsets < 1e30).then(|| Self {
            depth,
            end: far.map_or(f32::INFINITY, end),
            sides,
            planes: if far.is_some() { 0b11_1111 } else { 0b1_1111 },
            doubt: offsets * (SLACK / SCALE),
        })
    }

    /// Hands on the least of each point's distances from the covered planes, and those `before`.
    ///
    /// Each step is a chain of dependent operations, so it is taken for four registers at once. The
    /// fences keep the compiler from merging the steps, which would spill.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        points: [&[f32; TILE]; 3],
        before: Option<&Column>,
        then: &mut impl Then<S>,
    ) {
        count!(mirrored += TILE);
        let len = Register::<S>::LEN;
        for first in (0..TILE).step_by(4 * len) {
            let [mut depths, mut least] = [[Register::all(simd, 0.0); 4]; 2];
            for (i, depth) in depths.iter_mut().enumerate() {
                *depth = self.depth.distance(read_point(simd, points, first + i * len));
            }
            for (place, Sides { across, slope, base }) in self.sides.iter().enumerate() {
                compiler_fence(Ordering::SeqCst);
                for i in 0..4 {
                    let aside = across.distance(read_point(simd, points, first + i * len));
                    let distance = depths[i].mul_add(*slope, *base) - aside.abs();
                    least[i] = if place == 0 { distance } else { least[i].min(distance) };
                }
            }
            compiler_fence(Ordering::SeqCst);
            if let Some(before) = before {
                for (i, least) in least.iter_mut().enumerate() {
                    *least = least.min(Register::read(simd, &before.0, first + i * len));
                }
            }
            for (i, depth) in depths.into_iter().enumerate() {
                then.take(
                    simd,
                    first + i * len,
                    depth.min(depth.filled(self.end) - depth).min(least[i]),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::directx;
    use glam::{Mat4, Quat, vec3};

    use super::*;
    use crate::{DepthRange, Frustum};

    /// The planes that are covered, for each of many poses of a camera.
    fn covered(projection: Mat4) -> impl Iterator<Item = u32> {
        (0..200).map(move |pose| {
            let turn = Quat::from_scaled_axis(vec3(0.37, 0.91, -0.23) * pose as f32 + 1.0);
            let view = Mat4::from_rotation_translation(turn, vec3(3.0, -70.0, 500.0));
            let frustum =
                Frustum::from_view_projection((projection * view).as_ref(), DepthRange::ZeroToOne);
            Mirrored::new(frustum.unwrap().wide_planes()).map_or(0, |mirrored| mirrored.planes)
        })
    }

    #[test]
    fn ordinary_cameras_are_mirrored_and_lopsided_ones_are_not() {
        let flat = directx::orthographic(-9.0, 5.0, -3.0, 4.0, 1.0, 80.0);
        assert!(covered(flat).all(|planes| planes == 0b11_1111));
        // Rounding tilts a distant far plane too much.
        let deep = directx::perspective(1.0, 16.0 / 9.0, 0.1, 1000.0);
        assert!(covered(deep).all(|planes| planes & 0b1_1111 == 0b1_1111));
        let endless = directx::perspective_infinite_reverse(1.4, 16.0 / 9.0, 0.1);
        assert!(covered(endless).all(|planes| planes == 0b1_1111));

        let jittered = Mat4::from_translation(vec3(1e-3, 0.0, 0.0)) * deep;
        assert!(covered(jittered).all(|planes| planes == 0));
    }
}
