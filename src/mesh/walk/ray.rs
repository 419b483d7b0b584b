//! A ray against eight boxes or triangles, where the mesh has them.

use core::hint::select_unpredictable;

use glam::{DVec3, Vec3A};

use super::{Probe, Stack, Visit, walk};
use crate::mesh::Surface;
use crate::mesh::node::{Leaf, Node};
use crate::shape::Face;
use crate::shape::float::{ROUNDING, SLACK, magnitude, wide};
use crate::simd::{Octet, Simd, dispatch};

/// Outweighs the roundings of two times together.
const STRETCH: f32 = 1.0 + 16.0 * ROUNDING;

/// Within these magnitudes no product overflows, and none that matters underflows.
const RANGE: [f32; 2] = [1e-12, 1e12];

/// A ray that starts this many times a mesh's size away is first brought up to it.
const FAR: f32 = 64.0;

/// The most that a transform may stretch one way more than another, for a ray to be taken through it.
const SKEW: f64 = 1e6;

/// A thin tube around a ray, which holds whatever the scalar test accepts.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct RayProbe {
    origin: [f32; 3],
    /// The leading and the trailing side of a small box around the origin.
    front: [f32; 3],
    back: [f32; 3],
    inverse: [f32; 3],
    near: [Face; 3],
    far: [Face; 3],
    /// The axis along which it goes fastest comes last.
    axes: [usize; 3],
    /// How far it goes along the other two for each unit along that.
    slopes: [f32; 2],
    /// The tube's radius.
    pad: f32,
    /// A time of the probe is `(t - start) * rate`.
    start: f64,
    rate: f64,
}

impl RayProbe {
    /// `None` if the numbers are too extreme, or the mesh is flattened.
    #[inline(always)]
    pub fn new(surface: &Surface, origin: [f32; 3], direction: [f32; 3]) -> Option<Self> {
        let bounds = &surface.geometry.bounds;
        let (low, high) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        let (from, way) = (Vec3A::from(origin), Vec3A::from(direction));
        let (reach, speed) = (low.abs().max(high.abs()).max_element(), way.abs().max_element());
        if !(RANGE[0]..RANGE[1]).contains(&reach) {
            return None;
        }
        let is_near = (from - low).abs().max_element() <= FAR * (high - low).max_element();
        if surface.transform.is_none() && is_near && (RANGE[0]..RANGE[1]).contains(&speed) {
            let slack = 64.0 * SLACK as f32 * (1.0 + FAR) * reach;
            return Some(Self::of_local(from, way, slack, [0.0, 1.0]));
        }
        Self::brought_in(surface, wide(origin), wide(direction), reach.into())
    }

    #[inline(never)]
    fn brought_in(surface: &Surface, mut from: DVec3, mut way: DVec3, reach: f64) -> Option<Self> {
        let mut slack = 64.0 * SLACK * (magnitude(from) + reach);
        if let Some(placement) = surface.placement() {
            let (forth, back) = (placement.matrix3, placement.matrix3.inverse());
            let [grows, shrinks] = [forth, back].map(|it| magnitude(it.abs() * DVec3::ONE));
            if !(0.0..SKEW).contains(&(grows * shrinks)) {
                return None;
            }
            let terms = magnitude(from) + magnitude(placement.translation) + grows * reach;
            slack = shrinks * (64.0 * SLACK * terms + surface.skirt());
            (from, way) = (back * (from - placement.translation), back * way);
        }
        let (low, high) = (wide(surface.geometry.bounds.min), wide(surface.geometry.bounds.max));
        let rate = way.abs().max_element();
        way *= rate.recip();
        // No part of the mesh comes before the nearest corner of its bounds.
        let ahead = ((low - from) * way).min((high - from) * way).element_sum() - 4.0 * slack;
        let skipped = (ahead / way.length_squared()).max(0.0);
        from += way * skipped;
        let is_sound = rate > 0.0 && slack + magnitude(from) < RANGE[1].into();
        is_sound.then(|| {
            Self::of_local(from.as_vec3a(), way.as_vec3a(), slack as f32, [skipped / rate, rate])
        })
    }

    #[inline(always)]
    fn of_local(from: Vec3A, way: Vec3A, slack: f32, [start, rate]: [f64; 2]) -> Self {
        let pads = from.abs() * (4.0 * ROUNDING) + slack;
        let (inverse, speeds, step) = (way.recip().to_array(), way.abs(), pads.copysign(way));
        let fastest = select_unpredictable(speeds.y > speeds.x, 1, 0);
        let axes = select_unpredictable(speeds.z > speeds.x.max(speeds.y), 2, fastest);
        let (axes, way) = ([[1, 2, 0], [2, 0, 1], [0, 1, 2]][axes], way.to_array());
        Self {
            origin: axes.map(|k| from.to_array()[k]),
            front: (from + step).into(),
            back: (from - step).into(),
            inverse,
            near: [0, 1, 2].map(|k| Face::new(k, way[k].is_sign_negative())),
            far: [0, 1, 2].map(|k| Face::new(k, way[k].is_sign_positive())),
            axes,
            slopes: [0, 1].map(|k| way[axes[k]] * inverse[axes[2]]),
            pad: 2.0 * pads.max_element(),
            start,
            rate,
        }
    }

    /// Visits every triangle that may be met by `t_max`.
    #[inline(never)]
    pub fn walk(&self, surface: &Surface, stack: &mut Stack, t_max: f32, visit: Visit) {
        dispatch!(surface.level, simd => walk(simd, surface.geometry, self, stack, t_max, visit));
    }
}

impl Probe for RayProbe {
    #[inline(always)]
    fn floor_limit(&self, t: f32) -> f32 {
        // A time that underflowed is short by up to the least `f32`.
        let t = f64::from(t) * f64::from(STRETCH) + 1.5e-45;
        (((t - self.start) * self.rate) as f32 + f32::MIN_POSITIVE).min(f32::MAX / 2.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn boxes<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> (Octet<S>, u32) {
        let (mut entry, mut exit) = (Octet::every(simd, 0.0), Octet::every(simd, limit));
        for k in 0..3 {
            let near = Octet::of(simd, &node.bounds[self.near[k] as usize]);
            let far = Octet::of(simd, &node.bounds[self.far[k] as usize]);
            // Zero times infinity is NaN, which `max` and `min` pass over.
            entry = ((near - self.front[k]) * self.inverse[k]).max(entry);
            exit = ((far - self.back[k]) * self.inverse[k]).min(exit);
        }
        (entry, entry.le(exit * STRETCH).bits())
    }

    /// The corners are sheared so that the ray is an axis, and its side of each edge is a determinant
    /// (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
    #[cfg_attr(not(unoptimised), inline(always))]
    fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf, limit: f32) -> (Octet<S>, u32) {
        let zero = Octet::every(simd, 0.0);
        let (mut x, mut y, mut z, mut across, mut along) =
            ([zero; 3], [zero; 3], [zero; 3], zero, zero);
        for corner in 0..3 {
            z[corner] = leaf.row(simd, corner, self.axes[2]) - self.origin[2];
            x[corner] =
                leaf.row(simd, corner, self.axes[0]) - self.origin[0] - z[corner] * self.slopes[0];
            y[corner] =
                leaf.row(simd, corner, self.axes[1]) - self.origin[1] - z[corner] * self.slopes[1];
            across = across.max_magnitude(x[corner].abs().max_magnitude(y[corner].abs()));
            along = along.max_magnitude(z[corner].abs());
        }
        let weights =
            [x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0], x[0] * y[1] - y[0] * x[1]];
        // How far a sheared coordinate may be off, and so a weight.
        let blur = (across + along) * (8.0 * ROUNDING) + self.pad;
        let doubt = (across + blur) * blur * 4.0 + f32::MIN_POSITIVE;
        let least = weights[0].min(weights[1]).min(weights[2]);
        let most = weights[0].max(weights[1]).max(weights[2]);
        let lanes = most.min(-least).le(doubt).bits();
        if lanes & leaf.lanes == 0 {
            return (zero, 0);
        }
        let (sum, rises) = (weights[0] + weights[1] + weights[2], [z[1] - z[0], z[2] - z[0]]);
        let (share, inverse) = (zero.filled(1.0) / sum, self.inverse[self.axes[2] % 3]);
        let t = (z[0] + (weights[1] * share * rises[0] + weights[2] * share * rises[1])) * inverse;
        // If the weights say little, it can be anywhere on the triangle.
        let vagueness = doubt * share.abs();
        let spread = (vagueness * (rises[0].abs() + rises[1].abs()) * 8.0 + blur) * inverse.abs();
        let is_known = vagueness.lt(1.0 / 16.0);
        let floors = is_known.select((t - spread).max(0.0), 0.0);
        (floors, lanes & (floors.le(limit) & !(is_known & (t + spread).lt(0.0))).bits())
    }
}
