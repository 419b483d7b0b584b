//! Large boxes that have stopped a batch's rays before.
//!
//! When any hit will do, a wall or a floor stops most rays, and one test of the last few saves the
//! walk (Haines and Greenberg, "The Light Buffer", 1986).

use crate::bvh::{Slot, size};
use crate::kernel::sure_hits;
use crate::scene::Tree;
use crate::shape::{Aabb, Ray};
use crate::simd::{LANES, Simd, SimdLevel};

/// A box is kept if it has this share of the scene's surface.
const LARGE: f32 = 1.0 / 256.0;

pub(super) struct Blockers {
    boxes: [Aabb; LANES],
    /// How many have been kept. The latest sixteen are left.
    count: usize,
    least_size: f32,
}

impl Blockers {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new<S: Simd>(simd: S, tree: &Tree) -> Self {
        let scene = tree.root().map_or(0.0, |(root, _)| size(&tree.enclose(simd, root)));
        Self { boxes: [Aabb::EMPTY; _], count: 0, least_size: scene * LARGE }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn offer(&mut self, tree: &Tree, object: Slot) {
        let aabb = tree.aabb(object);
        if size(&aabb) >= self.least_size {
            self.boxes[self.count % LANES] = aabb;
            self.count += 1;
        }
    }

    /// Some of the first 16 `rays` whose slab tests pass one of them, as bits.
    #[inline(always)]
    pub fn stop(&self, level: SimdLevel, rays: &[Ray]) -> u32 {
        match rays.first_chunk() {
            Some(rays) if self.count > 0 => {
                sure_hits(level, rays, &self.boxes[..self.count.min(LANES)])
            }
            _ => 0,
        }
    }
}
