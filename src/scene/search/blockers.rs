//! Large boxes that have stopped a batch's rays before.
//!
//! When any hit will do, a wall or a floor stops most rays, and one test of the last few saves the
//! walk (Haines and Greenberg, "The Light Buffer", 1986).

use crate::bvh::{Slot, size};
use crate::kernel::{Bounds, EMPTY_BOUNDS, set_lane_aabb, slab_test};
use crate::scene::Tree;
use crate::shape::Motion;
use crate::simd::Simd;

/// A box is kept if it has this share of the scene's surface.
const LARGE: f32 = 1.0 / 256.0;

pub(super) struct Blockers {
    boxes: Bounds,
    /// How many have been kept. The latest sixteen are left.
    count: usize,
    least_size: f32,
}

impl Blockers {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new<S: Simd>(simd: S, tree: &Tree) -> Self {
        let scene = tree.root().map_or(0.0, |(root, _)| size(&tree.enclose(simd, root)));
        Self { boxes: EMPTY_BOUNDS, count: 0, least_size: scene * LARGE }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn offer(&mut self, tree: &Tree, object: Slot) {
        let aabb = tree.aabb(object);
        if size(&aabb) >= self.least_size {
            set_lane_aabb(&mut self.boxes, self.count, &aabb);
            self.count += 1;
        }
    }

    /// Whether the slab test of a `ray` passes one of them.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn stop<S: Simd>(&self, simd: S, ray: &Motion) -> bool {
        self.count > 0
            && slab_test(simd, &ray.slabs, self.boxes.as_slice(), 0, ray.slabs.limit).1.any()
    }
}
