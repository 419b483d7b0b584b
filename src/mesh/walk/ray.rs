//! A ray, brought to where a mesh has its vertices.

use glam::{DAffine3, DVec3, Mat3A, Vec3A};

use super::sheaf::Wants;
use super::tube::Tube;
use super::{Batch, Lone, Probe, Visit, interleaved, packet, walk};
use crate::mesh::node::{Boxes, Leaf, Link};
use crate::mesh::tree::Tree;
use crate::mesh::{Geometry, Surface};
use crate::shape::float::{ROUNDING, SLACK, magnitude, min, narrow, three, wide};
use crate::shape::{Face, Ray};
use crate::simd::{Octet, OctetMask, Simd, SimdLevel, dispatch};

/// Outweighs the roundings of two times together.
pub(super) const STRETCH: f32 = 1.0 + 16.0 * ROUNDING;

/// The most that a transform may stretch one way more than another, for a ray to be taken through
/// it.
const SKEW: f64 = 1e6;

/// The faces of a box that are met first, and last, by the signs of a direction.
const FACES: [[[Face; 3]; 2]; 8] = {
    let (low, high) = ([Face::MinX, Face::MinY, Face::MinZ], [Face::MaxX, Face::MaxY, Face::MaxZ]);
    let (mut faces, mut index) = ([[low, high]; 8], 0);
    while index < 24 {
        let (signs, k) = (index / 3, index % 3);
        if signs >> k & 1 == 1 {
            (faces[signs][0][k], faces[signs][1][k]) = (high[k], low[k]);
        }
        index += 1;
    }
    faces
};

#[derive(Clone, Copy, Default)]
pub(in crate::mesh) struct RayProbe {
    tube: Tube,
    /// The leading and the trailing side of a small box around the origin.
    front: [f32; 3],
    back: [f32; 3],
    inverse: [f32; 3],
    near: [Face; 3],
    far: [Face; 3],
    /// A time of the probe is `(t - start) * rate`.
    start: f64,
    rate: f64,
}

impl RayProbe {
    /// Within these magnitudes no product overflows, and none that matters underflows.
    pub const RANGE: [f32; 2] = [1e-12, 1e12];

    /// Visits every triangle that a valid ray may meet by `most`. Returns `false` at once if the
    /// numbers are too extreme, or the mesh is flattened.
    #[inline(always)]
    pub fn cast(surface: &Surface, ray: &Ray, most: f32, visit: Visit) -> bool {
        let geometry = surface.geometry;
        let local = match surface.transform {
            None => Self::is_plain(geometry, ray).then_some((*ray, geometry.ground.slack)),
            Some(transform) => Self::turned(surface, transform, ray),
        };
        let Some((Ray { origin, direction, .. }, slack)) = local else {
            let probe = Self::brought_in(surface, wide(ray.origin), wide(ray.direction));
            return probe.inspect(|probe| probe.walk(surface, most, visit)).is_some();
        };
        // Half the rays that enter the bounds of a turned mesh miss its own.
        let (from, inverse) = (Vec3A::from(origin), Vec3A::from(direction).recip());
        let pad =
            from.abs() * (8.0 * ROUNDING) + (2.0 * slack + 2.0 * ROUNDING * geometry.ground.reach);
        let low = (Vec3A::from(geometry.bounds.min) - from - pad) * inverse;
        let high = (Vec3A::from(geometry.bounds.max) - from + pad) * inverse;
        let (entry, exit) = (low.min(high).max_element(), low.max(high).min_element());
        if entry.max(0.0) <= (exit * STRETCH).min(stretched(most))
            || (low.is_nan_mask() | high.is_nan_mask()).any()
        {
            Self::of_local(&origin, &direction, slack, [0.0, 1.0]).walk(surface, most, visit);
        }
        true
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

    /// For a ray that [is plain](Self::is_plain), where there is no transform. It may say which
    /// triangles are hit for certain.
    #[inline(always)]
    pub fn plain(geometry: &Geometry, ray: &Ray, wants_proof: bool) -> Self {
        let mut probe =
            Self::of_local(&ray.origin, &ray.direction, geometry.ground.slack, [0.0, 1.0]);
        probe.tube.wants_proof = wants_proof;
        probe
    }

    /// The ray where the mesh has its vertices, and how far off that is. It works in `f32`, for a
    /// ray that starts near the mesh and a transform that scales about evenly.
    #[inline(always)]
    fn turned(surface: &Surface, transform: &[f32; 12], ray: &Ray) -> Option<(Ray, f32)> {
        let column = |first: usize| Vec3A::from_slice(&transform[first..]);
        let ([x, y, z], shift, ground) =
            (three(|k| column(3 * k)), column(9), &surface.geometry.ground);
        let rows = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let (volume, back) = (rows.x_axis.dot(x), rows.transpose());
        let (scale, longest) = (volume.recip(), x.dot(x).max(y.dot(y)).max(z.dot(z)));
        // The square of how much more it stretches one way than another, at most.
        let skew = longest * scale * (longest * scale) * longest;
        let local = |vector: Vec3A| {
            (back.x_axis * vector.x + back.y_axis * vector.y + back.z_axis * vector.z) * scale
        };
        let (origin, direction) =
            (local(Vec3A::from(ray.origin) - shift).into(), local(ray.direction.into()).into());
        let terms = Vec3A::from(origin).abs().max_element() + ground.reach;
        let far = shift.abs().max_element() * (longest * scale.abs());
        let slack = 128.0 * ROUNDING * skew * terms + 1024.0 * SLACK as f32 * far;
        let is_plain = Self::is_plain(surface.geometry, &Ray { origin, direction, t_max: 0.0 });
        (is_plain
            & (skew < 16.0)
            & (1e-12..1e12).contains(&longest)
            & (surface.skirt() == 0.0)
            & (slack < ground.range))
            .then_some((Ray { origin, direction, ..*ray }, slack))
    }

    #[inline(never)]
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
        is_sound.then(|| Self::of_local(&narrow(from), &narrow(way), slack as f32, clock))
    }

    #[inline(always)]
    fn of_local(
        origin: &[f32; 3],
        direction: &[f32; 3],
        slack: f32,
        [start, rate]: [f64; 2],
    ) -> Self {
        let (from, way) = (Vec3A::from(*origin), Vec3A::from(*direction));
        let step = (from.abs() * (4.0 * ROUNDING) + slack).copysign(way);
        let [near, far] = FACES[way.is_negative_bitmask() as usize % 8];
        let (front, back, inverse) =
            ((from + step).into(), (from - step).into(), way.recip().into());
        Self {
            tube: Tube::new(origin, direction, slack),
            front,
            back,
            inverse,
            near,
            far,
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
    pub fn walk_packets(
        surface: &Surface,
        rays: &[Ray],
        any: bool,
        batch: &mut dyn Batch<Self>,
    ) -> u64 {
        let rays = (rays, Wants { any, all: surface.rules.is_open() });
        dispatch!(surface.level, simd => packet::cast_runs(simd, surface.geometry, rays, batch))
    }
}

/// The greatest floor under which a time of `t` or less can lie. It is finite, so that no empty box
/// passes.
#[inline(always)]
pub(super) fn stretched(t: f32) -> f32 {
    min(t * STRETCH + f32::MIN_POSITIVE, f32::MAX / 2.0)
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
        if (self.start == 0.0) & (self.rate == 1.0) {
            return stretched(t);
        }
        // A time that underflowed is short by up to the least `f32`.
        let t = f64::from(t) * f64::from(STRETCH) + 1.5e-45;
        stretched(((t - self.start) * self.rate) as f32)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn boxes<S: Simd>(&self, simd: S, bounds: &Boxes, limit: f32) -> (Octet<S>, OctetMask<S>) {
        let (mut entry, mut exit) = (Octet::every(simd, 0.0), Octet::every(simd, limit));
        for k in 0..3 {
            let near = Octet::of(simd, &bounds[self.near[k] as usize]);
            let far = Octet::of(simd, &bounds[self.far[k] as usize]);
            // Zero times infinity is NaN, which `max` and `min` pass over.
            entry = ((near - self.front[k]) * self.inverse[k]).max(entry);
            exit = ((far - self.back[k]) * self.inverse[k]).min(exit);
        }
        (entry, entry.le(exit * STRETCH))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf, limit: f32) -> (Octet<S>, u32) {
        self.tube.triangles(simd, leaf, limit)
    }
}
