//! Reading and changing objects where they lie. The commit then mends the tree around them.

use super::{Place, Slot, Tree};
use crate::scene::Properties;
use crate::shape::float::identical;
use crate::shape::{Aabb, Shape};
use crate::simd::prefetch;

/// All that is known of an object.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub id: u32,
    pub shape: Shape,
    pub properties: Properties,
}

impl Tree {
    #[inline(always)]
    pub fn slot_of(&self, id: u32) -> Option<Slot> {
        self.slots.get(id).map(Slot)
    }

    #[inline(always)]
    pub fn shape(&self, slot: Slot) -> Shape {
        self.extras.shape(slot).unwrap_or_else(|| Shape::Aabb(self.aabb(slot)))
    }

    pub fn object(&self, slot: Slot) -> Object {
        Object {
            id: self.item(slot),
            shape: self.shape(slot),
            properties: self.extras.properties(slot),
        }
    }

    /// Where the objects are, on the shelves too.
    pub fn object_slots(&self) -> impl Iterator<Item = Slot> + Clone {
        let leaves = (0..self.nodes.len() as u32).filter(|&node| self.height(node) == 0);
        leaves.flat_map(|leaf| self.entries(leaf))
    }

    pub fn invalid_slots(&self) -> impl Iterator<Item = Slot> {
        self.invalid.iter().flat_map(|&leaf| self.entries(leaf))
    }

    /// Whether the object at `slot` is valid.
    #[inline(always)]
    pub fn is_valid(&self, slot: Slot) -> bool {
        self.link(slot.node()).place != Place::Invalid
    }

    /// Starts loading what reshaping the object at `slot` touches, but for its shape.
    #[inline(always)]
    pub fn prefetch_object(&self, slot: Slot) {
        prefetch(&self.node(slot.node()).bounds);
        prefetch(self.link(slot.node()));
        self.extras.prefetch_marks(slot.node());
    }

    /// Starts loading what a test of the objects in `leaf` reads, unless they are boxes. Of those a
    /// plane reads only half the fields.
    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: u32) {
        let marks = self.extras.marks(leaf);
        if marks.spheres != 0 {
            prefetch(self.extras.spheres(&marks));
        }
        if marks.obbs != 0 {
            prefetch(&self.node(leaf).bounds);
        }
    }

    /// Makes room for a scene of at least `objects`.
    pub fn reserve(&mut self, objects: usize) {
        if objects > self.slots.len() {
            self.reserve_nodes(super::build::nodes_for(objects));
        }
    }

    /// Puts an object on the shelf that suits it.
    #[inline(always)]
    pub fn shelve(&mut self, object: &Object) {
        let leaf =
            self.shelf_leaf(if object.shape.is_valid() { Place::Pending } else { Place::Invalid });
        self.append_object(leaf, object);
    }

    #[inline(always)]
    pub(super) fn append_object(&mut self, leaf: u32, object: &Object) {
        let slot = self.append(leaf, object.id, &object.shape.leaf_box());
        self.extras.set_shape(slot, &object.shape);
        self.extras.set_properties(slot, &object.properties);
    }

    /// `aabb` is the shape's leaf box. Returns whether the shape differs from the old one.
    #[inline(always)]
    pub fn reshape(&mut self, slot: Slot, shape: &Shape, aabb: &Aabb) -> bool {
        if aabb.is_valid() != self.is_valid(slot) {
            self.change_shelves(slot, shape);
            return true;
        }
        let moved = !identical(aabb, &self.aabb(slot));
        if moved {
            self.set_aabb(slot, aabb);
            self.mark_dirty(slot.node());
        }
        self.extras.set_shape(slot, shape) | moved
    }

    #[cold]
    pub(super) fn change_shelves(&mut self, slot: Slot, shape: &Shape) {
        self.shelve(&Object { shape: *shape, ..self.object(slot) });
        self.vacate(slot);
    }

    /// Returns whether they differ from the old ones.
    pub fn set_properties(&mut self, slot: Slot, properties: &Properties) -> bool {
        let changed = self.extras.properties(slot).to_bits() != properties.to_bits();
        if changed {
            self.extras.set_properties(slot, properties);
            self.mark_dirty(slot.node());
        }
        changed
    }

    /// Returns whether there was such an object.
    pub fn remove(&mut self, id: u32) -> bool {
        self.slots.remove(id).map(|slot| self.vacate(Slot(slot))).is_some()
    }
}
