//! Telling the inside of a sharp ridge from the back of a surface.
//!
//! A shape whose rim has cut into a spike meets the far slope from within. The triangles alone
//! cannot tell that from the back of a thin wall. But the way there from the shape's centre leads
//! through the near slope.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Surface;
use crate::shape::float::{narrow, wide};
use crate::shape::{Body, Facet, Patch, Ray};

impl Surface<'_> {
    /// Drops the patches on its back that lie behind its front, which the body touches too.
    pub(super) fn drop_inner<const N: usize>(&self, body: &Body, patches: &mut ArrayVec<Patch, N>) {
        let is_front = |it: &Patch| self.front(&self.facet(it.triangle)).dot(it.normal) >= 0.0;
        if !patches.iter().all(is_front) && patches.iter().any(is_front) {
            // Nothing hides the nearest point from a body that is clear.
            let clear = 0.0..=patches.iter().fold(f64::INFINITY, |least, it| least.min(it.gap));
            patches.retain(|it| is_front(it) || clear.contains(&it.gap) || !self.hides(it, body));
        }
    }

    fn hides(&self, patch: &Patch, body: &Body) -> bool {
        // On a triangle's rim there is no telling its sides, so each point is moved in a little.
        let facet = self.facet(patch.triangle);
        let (back, [a, b, c]) = (-self.front(&facet).normalize_or_zero(), facet.corners);
        patch.feet().all(|foot| {
            let inwards = ((a + b + c) / 3.0 - foot).clamp_length_max(body.size() / 32.0);
            self.is_between(body.center, (foot + inwards, back), &facet)
        })
    }

    /// Whether the way from `eye` to one side of a triangle, at a point there and with that unit
    /// normal, goes through the surface an odd number of times, and once through a slope of the
    /// same ridge. The wall beside a floor is none.
    fn is_between(&self, eye: DVec3, (point, normal): (DVec3, DVec3), facet: &Facet) -> bool {
        let origin = narrow(eye);
        let ray = Ray::new(origin, narrow(point - wide(origin))).with_t_max(1.0 - 1e-5);
        if !ray.is_valid() {
            return false;
        }
        let (way, mut times, mut is_ridge) =
            (wide(ray.direction), ArrayVec::<f64, 16>::new(), false);
        self.ray_walk(&ray, ray.t_max, &mut |local| {
            let other = self.place(local);
            if let Some(crossing) = other.pierce(origin, way, ray.t_max.into())
                && other.index != facet.index
                && self.admits(&other, -way, None)
            {
                let shared = other.corners.iter().filter(|it| facet.corners.contains(it)).count();
                let cosine = other.normal_towards(eye).dot(normal);
                is_ridge |= cosine > 0.1 || shared > 0 && cosine.abs() > 0.01;
                // Triangles that share an edge are crossed together.
                if times.iter().all(|t| (t - crossing.t).abs() > 1e-9) {
                    _ = times.try_push(crossing.t);
                }
            }
            ray.t_max
        });
        let crossings = times.len() + usize::from(way.dot(normal) > 0.0);
        is_ridge && !times.is_full() && crossings % 2 == 1
    }
}
