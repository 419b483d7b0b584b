//! Setting objects a little late, so that their memory has time to arrive.

use super::Edit;
use crate::scene::Properties;
use crate::scene::tree::{Object, Slot};
use crate::shape::{Aabb, Shape};

/// How many objects wait. Halfway through, their leaves have said where their shapes lie.
const LEN: usize = 16;

#[derive(Clone, Copy)]
struct Waiting {
    shape: Shape,
    leaf_box: Aabb,
    id: u32,
    /// Only a hint: objects may be moved about meanwhile.
    slot: Slot,
}

/// Objects that are about to be set. Dropping it sets them, so a panic in an iterator loses none.
pub(super) struct Queue<'a, 'b> {
    edit: &'a mut Edit<'b>,
    ring: [Waiting; LEN],
    pushed: usize,
}

impl<'a, 'b> Queue<'a, 'b> {
    #[inline]
    pub fn new(edit: &'a mut Edit<'b>) -> Self {
        let none =
            Waiting { shape: Aabb::EMPTY.into(), leaf_box: Aabb::EMPTY, id: 0, slot: Slot(0) };
        Self { edit, ring: [none; LEN], pushed: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, id: u32, shape: Shape) {
        let tree = &self.edit.scene.tree;
        let Some(slot) = tree.slot_of(id) else {
            // Waiting objects exist already, so a new one may pass them.
            return self.edit.add(&Object { id, shape, properties: Properties::new() });
        };
        tree.prefetch_object(slot);
        tree.extras.prefetch_shape(self.ring[(self.pushed + LEN / 2) % LEN].slot);
        if self.pushed >= LEN {
            self.set(self.pushed % LEN);
        }
        self.ring[self.pushed % LEN] = Waiting { shape, leaf_box: shape.leaf_box(), id, slot };
        self.pushed += 1;
    }

    #[inline(always)]
    fn set(&mut self, place: usize) {
        let Waiting { shape, leaf_box, id, .. } = &self.ring[place];
        let slot = self.edit.scene.tree.slot_of(*id).expect("nothing is removed meanwhile");
        self.edit.reshape(*id, slot, shape, leaf_box);
    }
}

impl Drop for Queue<'_, '_> {
    fn drop(&mut self) {
        (self.pushed.saturating_sub(LEN)..self.pushed).for_each(|index| self.set(index % LEN));
    }
}
