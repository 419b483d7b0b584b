//! Adding, moving and removing objects. The commit then mends the tree around them.

use super::{Bvh, Cargo, Place, Slot};
use crate::shape::Aabb;

impl<C: Cargo> Bvh<C> {
    /// Where the objects are, in side leaves too.
    pub fn object_slots(&self) -> impl Iterator<Item = Slot> + Clone {
        self.slots_in(0..self.node_count())
    }

    /// Every node's number is below this.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Where the objects are that lie in some `nodes`.
    pub fn slots_in(&self, nodes: core::ops::Range<usize>) -> impl Iterator<Item = Slot> + Clone {
        let slots = |node| (0..self.objects_in(node)).map(move |lane| Slot::new(node, lane));
        nodes.map(|node| node as u32).flat_map(slots)
    }

    /// For each node, the items of the objects in it.
    pub fn items(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.nodes.len() as u32).map(|node| &self.node(node).items[..self.objects_in(node)])
    }

    /// How many objects lie in the low lanes of `node`, which need not be a leaf.
    #[inline(always)]
    pub fn objects_in(&self, node: u32) -> usize {
        if self.height(node) == 0 { self.len(node) } else { 0 }
    }

    pub fn invalid_slots(&self) -> impl Iterator<Item = Slot> {
        self.invalid.iter().flat_map(|&leaf| self.entries(leaf))
    }

    /// Whether the object at `slot` was filed as valid.
    #[inline(always)]
    pub(super) fn is_valid(&self, slot: Slot) -> bool {
        self.link(slot.node()).place != Place::Invalid
    }

    /// Makes room for at least so many `objects` in all.
    pub fn reserve(&mut self, objects: usize) {
        if objects > self.objects {
            self.reserve_nodes(super::build::nodes_for(objects));
        }
    }

    /// Before an object is added: makes ample room if there is none, up to that for `objects`.
    #[inline(always)]
    pub fn foresee(&mut self, objects: usize) {
        if self.nodes.len() == self.nodes.capacity() {
            // Side leaves are fuller than a tree's, so a step of over half might be the last.
            let far = 16 * self.objects;
            self.reserve(if 2 * far < objects { far } else { objects });
        }
    }

    /// Returns the new object's slot, for the caller to store its cargo in.
    #[inline(always)]
    pub fn add(&mut self, item: u32, aabb: &Aabb) -> Slot {
        self.objects += 1;
        self.append_aside(item, aabb)
    }

    /// Puts an object in the side leaf that suits it.
    #[inline(always)]
    pub(super) fn append_aside(&mut self, item: u32, aabb: &Aabb) -> Slot {
        let leaf = self.side_leaf(if aabb.is_valid() { Place::Pending } else { Place::Invalid });
        self.append(leaf, item, aabb)
    }

    /// Gives the object at `slot` a new box. If that makes it valid or invalid, it changes slots.
    #[inline(always)]
    pub fn move_object(&mut self, slot: Slot, aabb: &Aabb) {
        if aabb.is_valid() == self.is_valid(slot) {
            self.set_aabb(slot, aabb);
            self.mark_dirty(slot.node());
        } else {
            self.refile(slot, aabb);
        }
    }

    #[cold]
    fn refile(&mut self, slot: Slot, aabb: &Aabb) {
        let aside = self.append_aside(self.item(slot), aabb);
        self.cargo.copy(slot, aside);
        self.vacate(slot);
    }

    /// Notes that the cargo at `slot` must be summed up again.
    pub fn touch(&mut self, slot: Slot) {
        self.mark_dirty(slot.node());
    }

    /// Removes all objects of a leaf, which wears nothing. Returns `false`, and leaves them, if it
    /// is a side leaf.
    pub fn empty_leaf(&mut self, leaf: u32) -> bool {
        let is_in_tree = matches!(self.link(leaf).place, Place::Child | Place::Loose);
        if is_in_tree {
            self.objects -= self.len(leaf);
            self.link_mut(leaf).lanes = 0;
            self.cargo.vacate(leaf, 0);
            self.mark_dirty(leaf);
        }
        is_in_tree
    }

    pub fn remove(&mut self, slot: Slot) {
        self.objects -= 1;
        self.vacate(slot);
    }
}
