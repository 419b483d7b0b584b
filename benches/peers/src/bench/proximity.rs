//! The `overlap` and `knn` groups: what lies in a small box, and what lies nearest its centre.

use glam::Vec3A;

use super::{Bench, Check, Group};
use crate::workloads::Aabb;

impl Bench<'_> {
    /// Times `search`, which lists the boxes that overlap each query and tallies them with
    /// [`Check::add_indices`].
    pub fn overlap_batch(&self, contender: &str, mut search: impl FnMut(&[Aabb]) -> Check) {
        if self.wants(Group::Overlap) {
            let queries = &self.scene.query_boxes;
            self.measure("overlap", contender, 1, queries.len(), || search(queries));
        }
    }

    /// [`Self::overlap_batch`], one query at a time. `search` pushes onto an empty list.
    pub fn overlap(&self, contender: &str, mut search: impl FnMut(&Aabb, &mut Vec<usize>)) {
        let mut found = Vec::new();
        self.overlap_batch(contender, |queries| {
            let mut check = Check::default();
            for query in queries {
                found.clear();
                search(query, &mut found);
                check.add_indices(found.iter().copied());
            }
            check
        });
    }

    /// Times `search`, which finds the `k` points nearest each query and tallies them with
    /// [`Check::of_neighbours`].
    pub fn knn_batch(&self, k: usize, contender: &str, mut search: impl FnMut(&[Vec3A]) -> Check) {
        if self.wants(Group::Knn) {
            let queries: Vec<_> = self.scene.query_boxes.iter().map(Aabb::center).collect();
            let workload = format!("knn{k}");
            self.measure(&workload, contender, 1, queries.len(), || search(&queries));
        }
    }

    /// [`Self::knn_batch`], one query at a time. `search` returns the `k`-th squared distance.
    pub fn knn(&self, k: usize, contender: &str, mut search: impl FnMut(Vec3A) -> f32) {
        self.knn_batch(k, contender, |queries| {
            Check::of_neighbours(k, queries.iter().map(|&query| search(query)))
        });
    }
}
