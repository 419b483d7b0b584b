//! The `cull` and `flat` groups: one query against every object, listing the indices that pass.

use std::hint::black_box;

use super::{Bench, Check, Group};
use crate::workloads::{Frustum, Kind, Ray};

/// The slots that a lent buffer has beyond one per object, so that whole vectors can be stored.
pub const SPARE_SLOTS: usize = 64;

const FLAT_RAYS: usize = 256;

impl Bench<'_> {
    /// Times `list`, which returns the objects in a frustum from a buffer in `state`.
    pub fn cull<S>(
        &self,
        kind: Kind,
        contender: &str,
        state: &mut S,
        list: impl for<'s> FnMut(&'s mut S, &Frustum) -> &'s [u32],
    ) {
        if self.wants(Group::Cull) && self.scene.has(kind) {
            let workload = format!("cull-{kind}");
            self.lists(&workload, contender, &self.scene.frusta, state, list);
        }
    }

    /// [`Self::cull`] for a `fill` that writes to the front of a buffer and returns the length.
    pub fn cull_into(
        &self,
        kind: Kind,
        contender: &str,
        mut fill: impl FnMut(&Frustum, &mut [u32]) -> usize,
    ) {
        self.cull(kind, contender, &mut self.index_buffer(), |out, frustum| {
            let len = fill(frustum, out);
            &out[..len]
        });
    }

    /// [`Self::cull`] for the scene's [tumbled](crate::workloads::Scene::tumbled) boxes.
    pub fn cull_oriented<S>(
        &self,
        contender: &str,
        state: &mut S,
        list: impl for<'s> FnMut(&'s mut S, &Frustum) -> &'s [u32],
    ) {
        if self.wants(Group::Cull) && self.scene.has(Kind::Box) {
            self.lists("cull-obb", contender, &self.scene.frusta, state, list);
        }
    }

    /// Times `list`, which returns every box that a ray hits from a buffer in `state`.
    pub fn flat<S>(
        &self,
        contender: &str,
        state: &mut S,
        list: impl for<'s> FnMut(&'s mut S, &Ray) -> &'s [u32],
    ) {
        if self.wants(Group::Flat) {
            let rays = &self.scene.random_rays[..FLAT_RAYS];
            self.lists("flat-ray", contender, rays, state, list);
        }
    }

    /// [`Self::flat`] for a `fill` that writes to the front of a buffer and returns the length.
    pub fn flat_into(&self, contender: &str, mut fill: impl FnMut(&Ray, &mut [u32]) -> usize) {
        self.flat(contender, &mut self.index_buffer(), |out, ray| {
            let len = fill(ray, out);
            &out[..len]
        });
    }

    fn index_buffer(&self) -> Vec<u32> {
        vec![0; self.scene.len() + SPARE_SLOTS]
    }

    fn lists<Q, S>(
        &self,
        workload: &str,
        contender: &str,
        queries: &[Q],
        state: &mut S,
        mut list: impl for<'s> FnMut(&'s mut S, &Q) -> &'s [u32],
    ) {
        // A checksum would be a large part of a fast cull, so only the untimed run pays for it.
        let mut is_first_run = true;
        self.measure(workload, contender, queries.len(), self.scene.len(), || {
            let mut check = Check::default();
            for query in queries {
                let indices = black_box(list(state, black_box(query)));
                if is_first_run {
                    check.add_indices(indices.iter().map(|&index| index as usize));
                }
            }
            is_first_run = false;
            check
        });
    }
}
