//! A broad phase with the call sequence and thresholds of Avian 0.8's collider tree.
//!
//! The tree's upkeep runs inline, on the clock.

use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::PlocBuilder;
use obvhs::ploc::rebuild::compute_rebuild_path_flags;

use super::trees::{
    SEARCH_DISTANCE, SORT_PRECISION, build_ploc, find_pairs, search_binary, to_aabb,
};
use crate::bench::Pair;
use crate::contenders::pair_cache::PairCache;
use crate::workloads;

pub struct BroadPhase {
    tree: Bvh2,
    builder: PlocBuilder,
    optimizer: ReinsertionOptimizer,
    /// Marks the nodes that a partial rebuild replaces.
    rebuild_flags: Vec<bool>,
    margin: f32,
    fattened: Vec<Aabb>,
    cache: PairCache,
}

impl BroadPhase {
    pub fn new(boxes: &[workloads::Aabb], margin: f32) -> Self {
        let fattened: Vec<_> = boxes.iter().map(|aabb| fatten(aabb, margin)).collect();
        let (mut builder, mut tree) = (PlocBuilder::new(), Bvh2::default());
        build_ploc(&mut builder, &mut tree, &fattened);
        tree.init_primitives_to_nodes_if_uninit();
        tree.init_parents_if_uninit();

        let mut pairs = Vec::new();
        find_pairs(&tree, &mut pairs);
        Self {
            tree,
            builder,
            optimizer: ReinsertionOptimizer::default(),
            rebuild_flags: Vec::new(),
            margin,
            fattened,
            cache: PairCache::new(boxes.len(), pairs),
        }
    }

    pub fn step(&mut self, boxes: &[workloads::Aabb], moved: &[u32]) -> &[Pair] {
        let has_escaped = |&index: &u32| {
            let (fat, exact) = (self.fattened[index as usize], to_aabb(&boxes[index as usize]));
            (exact.min.cmplt(fat.min) | exact.max.cmpgt(fat.max)).any()
        };
        let changed: Vec<u32> = moved.iter().copied().filter(has_escaped).collect();
        let leaf_of = |&index: &u32| self.tree.primitives_to_nodes[index as usize];
        let leaves: Vec<u32> = changed.iter().map(leaf_of).collect();

        self.resize_leaves(boxes, &changed, &leaves);
        self.update_cache(&changed);
        self.optimize(&leaves);
        self.cache.exact_pairs(boxes)
    }

    fn resize_leaves(&mut self, boxes: &[workloads::Aabb], changed: &[u32], leaves: &[u32]) {
        let threshold = if self.tree.children_are_ordered_after_parents { 0.06 } else { 0.3 };
        let refit_all = self.share_of(leaves) >= threshold;
        for (&index, &leaf) in changed.iter().zip(leaves) {
            let fat = fatten(&boxes[index as usize], self.margin);
            self.fattened[index as usize] = fat;
            if refit_all {
                self.tree.nodes[leaf as usize].set_aabb(fat);
            } else {
                self.tree.resize_node(leaf as usize, fat);
            }
        }
        if refit_all {
            self.tree.refit_all();
        }
    }

    fn update_cache(&mut self, changed: &[u32]) {
        self.cache.invalidate(changed);
        for &index in changed {
            search_binary(&self.tree, self.fattened[index as usize], |other| {
                // A pair of changed objects is found from both sides.
                if index < other || !self.cache.has_changed(other) {
                    self.cache.insert([index, other]);
                }
            });
        }
    }

    /// The more leaves have changed, the more of the tree is rebuilt.
    fn optimize(&mut self, leaves: &[u32]) {
        let share = self.share_of(leaves);
        let (tree, builder) = (&mut self.tree, &mut self.builder);
        if share >= 0.45 {
            builder.full_rebuild(tree, SEARCH_DISTANCE, SORT_PRECISION, 0);
        } else if share >= 0.15 {
            tree.init_parents_if_uninit();
            compute_rebuild_path_flags(tree, leaves, &mut self.rebuild_flags);
            let is_flagged = |node: usize| self.rebuild_flags[node];
            builder.partial_rebuild(tree, is_flagged, SEARCH_DISTANCE, SORT_PRECISION, 0);
        } else if share > 0.0 {
            self.optimizer.run_with_candidates(tree, leaves, 1);
        }
    }

    fn share_of(&self, leaves: &[u32]) -> f32 {
        leaves.len() as f32 / self.fattened.len() as f32
    }
}

fn fatten(aabb: &workloads::Aabb, margin: f32) -> Aabb {
    to_aabb(&workloads::Aabb { min: aabb.min - margin, max: aabb.max + margin })
}
