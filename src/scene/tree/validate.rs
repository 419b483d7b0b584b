//! The tree's invariants, checked from scratch.

use super::{LEVELS, Place, Slot, Tree};
use crate::shape::Aabb;
use crate::simd::LANES;

impl Tree {
    /// Panics unless this is a sound, committed tree.
    pub fn validate(&self) {
        assert!(self.pending.is_empty());
        assert!(self.dirty.iter().all(Vec::is_empty));
        let (mut nodes, mut objects) = (self.free.len() + self.invalid.len(), 0);
        for &node in &self.free {
            assert!(self.link(node).place == Place::Free);
            assert!((0..LANES).all(|lane| self.aabb(Slot::new(node, lane)) == Aabb::EMPTY));
        }
        let mut worn = (0..self.nodes.len() as u32).filter(|&node| self.link(node).worn);
        assert!(worn.all(|node| self.worn.contains(&node)));
        for slot in self.invalid_slots() {
            assert!(!self.shape(slot).is_valid() && !self.is_valid(slot));
            assert_eq!(self.slot_of(self.item(slot)), Some(slot));
            objects += 1;
        }
        if let Some((root, height)) = self.root() {
            assert!(height < LEVELS && self.link(root).place == Place::Loose);
            assert!(height == 0 || self.len(root) > 1);
            self.validate_node(root, &mut nodes, &mut objects);
        }
        assert_eq!((nodes, objects), (self.nodes.len(), self.slots.len()), "nodes and objects");
    }

    /// Returns the node's box.
    fn validate_node(&self, node: u32, nodes: &mut usize, objects: &mut usize) -> Aabb {
        *nodes += 1;
        let len = self.len(node);
        assert!(len > 0 && self.lanes(node) == (1 << len) - 1 && !self.link(node).dirty);
        assert!((len..LANES).all(|lane| self.aabb(Slot::new(node, lane)) == Aabb::EMPTY));
        self.entries(node).fold(Aabb::EMPTY, |all, slot| {
            let item = self.item(slot);
            if self.height(node) == 0 {
                assert_eq!(self.slot_of(item), Some(slot));
                assert!(self.shape(slot).is_valid());
                assert_eq!(self.aabb(slot), self.shape(slot).bounds());
                *objects += 1;
            } else {
                assert_eq!(
                    (self.parent(item), self.height(item) + 1),
                    (Some(slot), self.height(node))
                );
                assert_eq!(self.aabb(slot), self.validate_node(item, nodes, objects));
                assert_eq!(
                    self.extras.properties(slot),
                    self.extras.summary(item, self.lanes(item))
                );
            }
            all.union(&self.aabb(slot))
        })
    }

    /// The nodes in use, and those that there is memory for.
    pub fn node_counts(&self) -> [usize; 2] {
        [self.nodes.len() - self.free.len(), self.nodes.capacity()]
    }
}
