//! The `rays` group: closest and any hits, for incoherent and for camera rays.

use super::{Bench, Check, Group};
use crate::workloads::{Kind, Ray};

/// What is asked of each ray.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RayQuery {
    /// Tallied by [`Check::of_closest_hits`].
    Closest,
    /// Tallied by [`Check::of_any_hits`].
    Any,
}

/// The rays of one row.
#[derive(Clone, Copy)]
pub struct RayBatch<'a> {
    pub rays: &'a [Ray],
    pub query: RayQuery,
    /// Whether these are the camera's rays.
    pub coherent: bool,
}

impl Bench<'_> {
    /// Times `cast`, which answers a whole batch and tallies it as its [`RayQuery`] says.
    pub fn ray_batches(
        &self,
        kind: Kind,
        contender: &str,
        mut cast: impl FnMut(RayBatch) -> Check,
    ) {
        let group = if kind == Kind::Mesh { Group::Meshes } else { Group::Rays };
        if !self.wants(group) || !self.scene.has(kind) {
            return;
        }
        let sets =
            [("random", &self.scene.random_rays, false), ("camera", &self.scene.camera_rays, true)];
        for (set, rays, coherent) in sets {
            for (mode, query) in [("closest", RayQuery::Closest), ("any", RayQuery::Any)] {
                let batch = RayBatch { rays, query, coherent };
                let workload = format!("ray-{kind}-{set}-{mode}");
                self.measure(&workload, contender, 1, rays.len(), || cast(batch));
            }
        }
    }

    /// Times `cast`, which finds the closest hit of each random ray in a call of its own.
    pub fn single_rays(&self, kind: Kind, contender: &str, cast: impl FnMut(RayBatch) -> Check) {
        if self.wants(Group::Rays) && self.scene.has(kind) {
            let workload = format!("ray-{kind}-single-closest");
            self.closest_rays(&workload, contender, &self.scene.random_rays, cast);
        }
    }

    /// Times `cast` on the closest hits of incoherent `rays`.
    pub(super) fn closest_rays(
        &self,
        workload: &str,
        contender: &str,
        rays: &[Ray],
        mut cast: impl FnMut(RayBatch) -> Check,
    ) {
        let batch = RayBatch { rays, query: RayQuery::Closest, coherent: false };
        self.measure(workload, contender, 1, rays.len(), || cast(batch));
    }

    /// The ray with which every timed build and refit ends, so that work that is put off counts.
    pub fn one_ray(&self) -> RayBatch<'_> {
        RayBatch { rays: &self.scene.random_rays[..1], query: RayQuery::Closest, coherent: false }
    }

    /// [`Self::ray_batches`] and [`Self::single_rays`], one ray at a time. `closest` returns
    /// `T_MAX` or more for a miss.
    pub fn rays(
        &self,
        kind: Kind,
        contender: &str,
        mut closest: impl FnMut(&Ray) -> f32,
        mut any: impl FnMut(&Ray) -> bool,
    ) {
        self.ray_batches(kind, contender, |batch| match batch.query {
            RayQuery::Closest => Check::of_closest_hits(batch.rays.iter().map(&mut closest)),
            RayQuery::Any => Check::of_any_hits(batch.rays.iter().map(&mut any)),
        });
        self.single_rays(kind, contender, |batch| {
            Check::of_closest_hits(batch.rays.iter().map(&mut closest))
        });
    }
}
