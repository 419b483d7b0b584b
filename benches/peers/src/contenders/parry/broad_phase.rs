//! A broad phase with the call sequence and thresholds of Rapier 0.36's `BroadPhaseBvh::update`.

use parry3d::bounding_volume::BoundingVolume;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};

use super::to_aabb;
use crate::bench::Pair;
use crate::contenders::pair_cache::PairCache;
use crate::workloads::Aabb;

pub struct BroadPhase {
    tree: Bvh,
    workspace: BvhWorkspace,
    margin: f32,
    /// The objects that left their fattened boxes in this frame.
    changed: Vec<u32>,
    changed_last_frame: Vec<u32>,
    cache: PairCache,
    /// The output when there is no margin, which leaves the cache unused.
    uncached_pairs: Vec<Pair>,
}

impl BroadPhase {
    pub fn new(boxes: &[Aabb], margin: f32) -> Self {
        let leaves = boxes.iter().map(|aabb| to_aabb(aabb).loosened(margin));
        let mut tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate());
        let mut workspace = BvhWorkspace::default();
        // The second refit clears the change flags.
        tree.refit(&mut workspace);
        tree.refit(&mut workspace);

        let mut pairs = Vec::new();
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| pairs.push([a, b]));
        Self {
            tree,
            workspace,
            margin,
            changed: Vec::new(),
            changed_last_frame: Vec::new(),
            cache: PairCache::new(boxes.len(), pairs),
            uncached_pairs: Vec::new(),
        }
    }

    pub fn step(&mut self, boxes: &[Aabb], moved: &[u32]) -> &[Pair] {
        self.update_tree(boxes, moved);
        let (tree, workspace) = (&self.tree, &mut self.workspace);

        // Change detection needs a positive margin.
        if self.margin == 0.0 {
            let pairs = &mut self.uncached_pairs;
            pairs.clear();
            tree.traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| pairs.push([a, b]));
            return pairs;
        }

        let cache = &mut self.cache;
        cache.invalidate(&self.changed);
        tree.traverse_bvtt_single_tree::<true>(workspace, &mut |a, b| {
            if cache.has_changed(a) | cache.has_changed(b) {
                cache.insert([a, b]);
            }
        });
        cache.exact_pairs(boxes)
    }

    fn update_tree(&mut self, boxes: &[Aabb], moved: &[u32]) {
        let is_few = |count: usize| count * 16 < boxes.len();
        let tree = &mut self.tree;
        if !is_few(self.changed.len()) {
            tree.optimize_incremental(&mut self.workspace);
        }

        std::mem::swap(&mut self.changed_last_frame, &mut self.changed);
        self.changed.clear();
        for &index in moved {
            let aabb = to_aabb(&boxes[index as usize]);
            let status = if is_few(moved.len()) {
                tree.reinsert_or_update_if_present(aabb, index, self.margin)
            } else {
                tree.update_partially_if_present(aabb, index, self.margin)
            };
            if status != Some(BvhLeafUpdateStatus::Unchanged) {
                self.changed.push(index);
            }
        }

        if is_few(self.changed.len() + self.changed_last_frame.len()) {
            tree.refit_partial(&self.changed_last_frame, &self.changed);
        } else {
            tree.refit(&mut self.workspace);
        }
    }
}
