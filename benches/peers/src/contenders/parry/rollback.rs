//! parry's tree, updated each tick and cloned.

use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::{build, to_aabb, to_ray};
use crate::bench::{Check, Rollback, TICKS};
use crate::workloads::{Aabb, Ray, T_MAX};

pub struct Ring {
    tree: Bvh,
    saved: Vec<Bvh>,
}

impl Ring {
    pub fn new(boxes: &[Aabb]) -> Self {
        let tree = build(BvhBuildStrategy::Binned, boxes);
        Self { saved: vec![tree.clone(); TICKS], tree }
    }
}

impl Rollback for Ring {
    fn set(&mut self, moves: &[(u32, Aabb)]) {
        // For so few, mending each one's path is quicker than a refit.
        moves.iter().for_each(|(id, aabb)| self.tree.insert(to_aabb(aabb), *id));
    }

    fn save(&mut self, slot: usize) {
        self.saved[slot].clone_from(&self.tree);
    }

    fn restore(&mut self, slot: usize) {
        self.tree.clone_from(&self.saved[slot]);
    }

    fn cast(&mut self, rays: &[Ray]) -> Check {
        Check::of_closest_hits(rays.iter().map(|ray| {
            let ray = to_ray(ray);
            let leaf = |id, _| Some(self.tree.leaf_node(id)?.cast_ray(&ray, T_MAX));
            self.tree.cast_ray(&ray, T_MAX, leaf).map_or(T_MAX, |(_, distance)| distance)
        }))
    }
}
