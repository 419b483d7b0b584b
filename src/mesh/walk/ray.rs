//! A ray against eight boxes or triangles, where the mesh has them.

use core::hint::select_unpredictable;

use glam::{DAffine3, DVec3, Vec3A};

use super::{Batch, Lone, Probe, Visit, interleaved, packet, walk};
use crate::mesh::node::{Axis, Leaf, Link, Node};
use crate::mesh::tree::Tree;
use crate::mesh::{Geometry, Surface};
use crate::shape::float::{ROUNDING, SLACK, magnitude, three, wide};
use crate::shape::{Face, Ray};
use crate::simd::{Octet, OctetMask, Simd, SimdLevel, dispatch};

/// Outweighs the roundings of two times together.
pub(super) const STRETCH: f32 = 1.0 + 16.0 * ROUNDING;

/// The most that a transform may stretch one way more than another, for a ray to be taken through it.
const SKEW: f64 = 1e6;

/// A thin tube around a ray, which holds whatever the scalar test accepts.
#[derive(Clone, Copy, Default)]
pub(in crate::mesh) struct RayProbe {
    origin: [f32; 3],
    /// The leading and the trailing side of a small box around the origin.
    front: [f32; 3],
    back: [f32; 3],
    inverse: [f32; 3],
    near: [Face; 3],
    far: [Face; 3],
    /// The axis along which it goes fastest comes last.
    axes: [Axis; 3],
    /// How far it goes back along the other two for each unit along that.
    slopes: [f32; 2],
    /// The inverse along the last.
    pace: f32,
    /// The tube's radius.
    pad: f32,
    /// A time of the probe is `(t - start) * rate`.
    start: f64,
    rate: f64,
}

impl RayProbe {
    /// Within these magnitudes no product overflows, and none that matters underflows.
    pub const RANGE: [f32; 2] = [1e-12, 1e12];

    /// For a valid ray. `None` if the numbers are too extreme, or the mesh is flattened.
    #[inline(always)]
    pub fn new(surface: &Surface, ray: &Ray) -> Option<Self> {
        match surface.transform.is_none() && Self::is_plain(surface.geometry, ray) {
            true => Some(Self::plain(surface.geometry, ray)),
            false => Self::brought_in(surface, wide(ray.origin), wide(ray.direction)),
        }
    }

    /// Whether a ray is valid, starts near the mesh and has an ordinary speed.
    #[inline(always)]
    pub fn is_plain(geometry: &Geometry, ray: &Ray) -> bool {
        let (speeds, [least, most]) = (
            Vec3A::from(ray.direction).abs(),
            [Vec3A::splat(Self::RANGE[0]), Vec3A::splat(Self::RANGE[1])],
        );
        (geometry.ground.is_near(ray.origin.into()) & speeds.cmplt(most)).all()
            & speeds.cmpge(least).any()
            & (ray.t_max >= 0.0)
    }

    /// For a ray that [is plain](Self::is_plain), where there is no transform.
    #[inline(always)]
    pub fn plain(geometry: &Geometry, ray: &Ray) -> Self {
        Self::of_local(ray.origin.into(), ray.direction.into(), geometry.ground.slack, [0.0, 1.0])
    }

    #[inline]
    fn brought_in(surface: &Surface, mut from: DVec3, mut way: DVec3) -> Option<Self> {
        let ground = Some(&surface.geometry.ground).filter(|it| it.range >= 0.0)?;
        let mut slack = 64.0 * SLACK * (magnitude(from) + f64::from(ground.reach));
        if let Some(DAffine3 { matrix3: forth, translation }) = surface.placement() {
            let (x, y, z) = (forth.x_axis, forth.y_axis, forth.z_axis);
            let rows = [y.cross(z), z.cross(x), x.cross(y)];
            let scale = rows[0].dot(x).recip();
            let grows = magnitude(x.abs() + y.abs() + z.abs());
            let shrinks = magnitude(rows[0].abs() + rows[1].abs() + rows[2].abs()) * scale.abs();
            if !(0.0..SKEW).contains(&(grows * shrinks)) {
                return None;
            }
            let terms = magnitude(from) + magnitude(translation) + grows * f64::from(ground.reach);
            slack = shrinks * (64.0 * SLACK * terms + surface.skirt());
            let back = |vector: DVec3| DVec3::from(three(|k| rows[k].dot(vector))) * scale;
            (from, way) = (back(from - translation), back(way));
        }
        let (rate, mut clock) = (way.abs().max_element(), [0.0, 1.0]);
        if !(ground.is_near(from.as_vec3a()).all()
            && (Self::RANGE[0]..Self::RANGE[1]).contains(&(rate as f32)))
        {
            let bounds = &surface.geometry.bounds;
            way *= rate.recip();
            // No part of the mesh comes before the nearest corner of its bounds.
            let ahead = ((wide(bounds.min) - from) * way).min((wide(bounds.max) - from) * way);
            let skipped = ((ahead.element_sum() - 4.0 * slack) / way.length_squared()).max(0.0);
            (from, clock) = (from + way * skipped, [skipped / rate, rate]);
        }
        let is_sound = rate > 0.0 && slack + magnitude(from) < Self::RANGE[1].into();
        is_sound.then(|| Self::of_local(from.as_vec3a(), way.as_vec3a(), slack as f32, clock))
    }

    #[inline(always)]
    fn of_local(from: Vec3A, way: Vec3A, slack: f32, [start, rate]: [f64; 2]) -> Self {
        let pads = from.abs() * (4.0 * ROUNDING) + slack;
        let (inverse, speeds, step) = (way.recip().to_array(), way.abs(), pads.copysign(way));
        let fastest = select_unpredictable(speeds.y > speeds.x, 1, 0);
        let axes = select_unpredictable(speeds.z > speeds.x.max(speeds.y), 2, fastest);
        let (axes, way) = ([[1, 2, 0], [2, 0, 1], [0, 1, 2]][axes], way.to_array());
        let pace = inverse[axes[2]];
        Self {
            pace,
            origin: three(|k| from.to_array()[axes[k]]),
            front: (from + step).into(),
            back: (from - step).into(),
            inverse,
            near: three(|k| Face::new(k, way[k].is_sign_negative())),
            far: three(|k| Face::new(k, way[k].is_sign_positive())),
            axes: three(|k| [Axis::X, Axis::Y, Axis::Z][axes[k]]),
            slopes: [-way[axes[0]] * pace, -way[axes[1]] * pace],
            pad: 2.0 * pads.max_element(),
            start,
            rate,
        }
    }

    /// Visits every triangle that each ray of a `batch` may meet.
    #[inline(never)]
    pub fn walk_all(surface: &Surface, batch: &mut dyn Batch<Self>) {
        dispatch!(surface.level, simd => interleaved::run(simd, surface.geometry.tree(), batch));
    }

    /// The same for those runs of 16 `rays` that go the same way, which it returns as bits.
    #[inline(never)]
    pub fn walk_packets(surface: &Surface, rays: &[Ray], batch: &mut dyn Batch<Self>) -> u64 {
        dispatch!(surface.level, simd => packet::cast_runs(simd, surface.geometry, rays, batch))
    }
}

impl interleaved::Walker for RayProbe {}

impl Lone for RayProbe {
    #[inline(never)]
    fn walk_under(
        &self,
        level: SimdLevel,
        top: (Tree, Link),
        limit: &mut f32,
        visit: Visit,
    ) -> bool {
        dispatch!(level, simd => walk(simd, top, self, limit, visit))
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
    fn boxes<S: Simd>(&self, simd: S, node: &Node, limit: f32) -> (Octet<S>, OctetMask<S>) {
        let (mut entry, mut exit) = (Octet::every(simd, 0.0), Octet::every(simd, limit));
        for k in 0..3 {
            let near = Octet::of(simd, &node.bounds[self.near[k] as usize]);
            let far = Octet::of(simd, &node.bounds[self.far[k] as usize]);
            // Zero times infinity is NaN, which `max` and `min` pass over.
            entry = ((near - self.front[k]) * self.inverse[k]).max(entry);
            exit = ((far - self.back[k]) * self.inverse[k]).min(exit);
        }
        (entry, entry.le(exit * STRETCH))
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
            x[corner] = z[corner]
                .mul_add(self.slopes[0], leaf.row(simd, corner, self.axes[0]) - self.origin[0]);
            y[corner] = z[corner]
                .mul_add(self.slopes[1], leaf.row(simd, corner, self.axes[1]) - self.origin[1]);
            across = across.max_magnitude(x[corner].abs().max_magnitude(y[corner].abs()));
            along = along.max_magnitude(z[corner].abs());
        }
        let weights = [
            x[1].mul_add(y[2], -(y[1] * x[2])),
            x[2].mul_add(y[0], -(y[2] * x[0])),
            x[0].mul_add(y[1], -(y[0] * x[1])),
        ];
        // How far a sheared coordinate may be off, and so a weight.
        let blur = (across + along).mul_add(8.0 * ROUNDING, self.pad);
        let doubt = (across + blur).mul_add(blur * 4.0, f32::MIN_POSITIVE);
        let least = weights[0].min(weights[1]).min(weights[2]);
        let most = weights[0].max(weights[1]).max(weights[2]);
        let lanes = most.min(-least).le(doubt).bits();
        let (sum, rises) = (weights[0] + weights[1] + weights[2], [z[1] - z[0], z[2] - z[0]]);
        let (share, inverse) = (zero.filled(1.0) / sum, self.pace);
        let t = (weights[1] * share)
            .mul_add(rises[0], (weights[2] * share).mul_add(rises[1], z[0]))
            * inverse;
        // If the weights say little, it can be anywhere on the triangle.
        let vagueness = doubt * share.abs();
        let spread =
            vagueness.mul_add((rises[0].abs() + rises[1].abs()) * 8.0, blur) * inverse.abs();
        let is_known = vagueness.lt(1.0 / 16.0);
        let floors = is_known.select((t - spread).max(0.0), 0.0);
        (floors, lanes & (floors.le(limit) & !(is_known & (t + spread).lt(0.0))).bits())
    }
}
