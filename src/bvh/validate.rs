//! The tree's invariants, checked from scratch.

use super::{Bvh, Cargo, LEVELS, Place, Slot};
use crate::shape::Aabb;
use crate::simd::LANES;

impl<C: Cargo> Bvh<C> {
    /// Panics unless this is a sound, committed tree. `check` is shown every entry, with its
    /// height.
    pub fn validate(&self, check: &dyn Fn(Slot, usize)) {
        assert!(self.pending.is_empty() && self.grafts.is_empty());
        assert!(self.dirty.iter().all(Vec::is_empty));
        let (mut nodes, mut objects) = (self.free.len() + self.invalid.len(), 0);
        for &node in &self.free {
            assert!(self.link(node).place == Place::Free);
            assert!((0..LANES).all(|lane| self.aabb(Slot::new(node, lane)) == Aabb::EMPTY));
        }
        let mut worn = (0..self.nodes.len() as u32).filter(|&node| self.link(node).worn);
        assert!(worn.all(|node| self.worn.contains(&node)));
        for slot in self.invalid_slots() {
            assert!(!self.aabb(slot).is_valid() && !self.is_valid(slot));
            check(slot, 0);
            objects += 1;
        }
        if let Some((root, height)) = self.root() {
            assert!(height < LEVELS && self.link(root).place == Place::Loose);
            assert!(height == 0 || self.len(root) > 1);
            self.validate_node(root, &mut nodes, &mut objects, check);
        }
        assert_eq!((nodes, objects), (self.nodes.len(), self.objects), "nodes and objects");
    }

    /// Returns the node's box.
    fn validate_node(
        &self,
        node: u32,
        nodes: &mut usize,
        objects: &mut usize,
        check: &dyn Fn(Slot, usize),
    ) -> Aabb {
        *nodes += 1;
        let (len, height) = (self.len(node), self.height(node));
        assert!(len > 0 && self.lanes(node) == (1 << len) - 1 && !self.link(node).dirty);
        assert!((len..LANES).all(|lane| self.aabb(Slot::new(node, lane)) == Aabb::EMPTY));
        self.entries(node).fold(Aabb::EMPTY, |all, slot| {
            let item = self.item(slot);
            assert!(self.aabb(slot).is_valid() && self.link(node).least <= self.least_item(slot));
            check(slot, height);
            if height == 0 {
                *objects += 1;
            } else {
                assert_eq!((self.parent(item), self.height(item) + 1), (Some(slot), height));
                assert_eq!(self.aabb(slot), self.validate_node(item, nodes, objects, check));
            }
            all.union(&self.aabb(slot))
        })
    }

    /// The nodes in use, and those that there is memory for.
    pub fn node_counts(&self) -> [usize; 2] {
        [self.nodes.len() - self.free.len(), self.nodes.capacity()]
    }
}
