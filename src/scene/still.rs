//! The objects that stand still, or move only now and then.

use alloc::vec::Vec;

use super::{Objects, Properties, Tree};
use crate::bvh::{Scratch, Slot};
use crate::shape::Shape;
use crate::threads::Threads;

/// A tree with its own map of ids. It refers to nothing else, so scenes can share one.
#[derive(Clone, Default)]
pub(super) struct Still {
    pub tree: Tree,
    /// By the low bits of an id: the commit of its last move, above whether that followed soon on
    /// another. Ids may collide and the count wraps, which can only set an object moving early.
    stamps: Vec<u8>,
}

/// Moves follow soon on each other if they are at most this many commits apart.
const SOON: u8 = 8;

impl Still {
    #[inline(always)]
    pub fn add(&mut self, id: u32, shape: &Shape, properties: &Properties) {
        let slot = self.tree.add(id, &shape.leaf_box());
        self.tree.cargo.shapes.set(slot, shape);
        self.tree.cargo.traits.set(slot, properties);
    }

    /// Moves the object where it lies, in the commit `now`. Returns whether it is restless: this is
    /// its third move in quick succession.
    #[inline(always)]
    pub fn reshape(&mut self, id: u32, slot: Slot, shape: &Shape, now: u32) -> bool {
        self.tree.cargo.shapes.set(slot, shape);
        self.tree.move_object(slot, &shape.leaf_box());
        if self.stamps.len() < self.tree.object_count() {
            self.stamps = alloc::vec![0; self.tree.object_count().next_power_of_two()];
        }
        let index = id as usize & (self.stamps.len() - 1);
        let (stamp, now) = (&mut self.stamps[index], (now << 1) as u8);
        let (gap, was_soon) = (now.wrapping_sub(*stamp & !1) >> 1, *stamp & 1 == 1);
        if gap > 0 {
            *stamp = now | u8::from(gap <= SOON);
        }
        was_soon & (gap <= SOON)
    }

    pub fn set_properties(&mut self, slot: Slot, properties: &Properties) {
        self.tree.cargo.traits.set(slot, properties);
        self.tree.touch(slot);
    }

    pub fn remove(&mut self, id: u32, slot: Slot) {
        self.tree.cargo.slots.remove(id);
        self.tree.remove(slot);
    }

    pub fn commit(&mut self, scratch: &mut Scratch<Objects>, threads: Threads) {
        self.tree.commit(scratch, threads);
        if self.stamps.len() > 4 * self.tree.object_count().max(1024) {
            self.stamps = Vec::new();
        }
    }

    /// Removes every object and keeps the memory.
    pub fn clear(&mut self) {
        self.tree.cargo.slots.clear();
        self.tree.clear();
        self.stamps.fill(0);
    }

    /// Makes the tree as small as it can be, and forgets who has moved.
    pub fn compact(&mut self) {
        self.tree.compact();
        self.stamps = Vec::new();
    }

    /// Frees spare memory, and changes nothing else.
    pub fn release(&mut self) {
        self.tree.release();
        self.tree.cargo.shrink_to_fit();
    }
}
