//! A tree of objects: boxes and ids, and what a plain box does not need beside them.

use alloc::borrow::Cow;

use super::kinds::Shapes;
use super::remainders::{ANCHOR, Remainders};
use super::stash::Loads;
use super::traits::Traits;
use super::{IdMap, Properties};
use crate::bvh::{Bvh, Cargo, Node, Slot};
use crate::shape::Shape;

pub(crate) type Tree = Bvh<Objects>;

/// All that is known of an object.
#[derive(Clone)]
pub(crate) struct Object {
    pub id: u32,
    pub shape: Shape,
    pub properties: Properties,
}

/// Each table stays empty until an object needs it.
#[derive(Clone, Default)]
pub(crate) struct Objects {
    /// Where each object is. A [packed](super::Packed) tree does not know.
    pub slots: IdMap,
    pub shapes: Shapes,
    pub traits: Traits,
    pub remainders: Remainders,
}

impl Objects {
    pub fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.shapes.shrink_to_fit();
        self.traits.shrink_to_fit();
        self.remainders.shrink_to_fit();
    }

    /// Stores an object that is exactly as given.
    #[inline(always)]
    pub fn put(&mut self, slot: Slot, shape: &Shape, properties: &Properties) {
        self.shapes.set(slot, shape);
        self.traits.set(slot, properties);
        self.remainders.forget(slot, 0..ANCHOR + 1);
    }

    /// The shape at `slot`, with any box in place of a box.
    #[inline(always)]
    pub(super) fn shape_or_box(&self, slot: Slot) -> Shape {
        self.shapes.get(slot).map_or(Shape::NONE, Cow::into_owned)
    }
}

impl Cargo for Objects {
    type Stash = Loads;

    #[inline(always)]
    fn is_bare(&self) -> bool {
        !(self.shapes.has_exact() | self.traits.has_any() | self.remainders.has_any())
    }

    #[inline(always)]
    fn placed(&mut self, id: u32, slot: Slot) {
        self.slots.set(id, slot.0);
    }

    #[inline(always)]
    fn filled(&mut self, leaf: u32, ids: &[u32]) {
        self.slots.set_each(ids, |lane| Slot::new(leaf, lane).0);
    }

    #[inline(always)]
    fn prefetch(&self, slot: Slot) {
        self.shapes.prefetch(slot);
    }

    fn import(&mut self, other: &Self, from: Slot, to: Slot) {
        self.shapes.set(to, &other.shape_or_box(from));
        self.traits.set(to, &other.traits.get(from));
        self.remainders.set(to, &other.remainders.get(from));
    }

    #[inline(always)]
    fn copy(&mut self, from: Slot, to: Slot) {
        if self.shapes.has_exact() {
            self.shapes.set(to, &self.shape_or_box(from));
        }
        if self.traits.has_any() {
            self.traits.store(to, &self.traits.get(from));
        }
        if self.remainders.has_any() {
            self.remainders.set(to, &self.remainders.get(from));
        }
    }

    #[inline(always)]
    fn summarise(
        &mut self,
        (child, node): (u32, &Node),
        is_leaf: bool,
        lanes: u32,
        slot: Slot,
    ) -> bool {
        self.traits.has_any() && {
            let summary = self.traits.summary((child, is_leaf), &node.bounds, lanes);
            let changed = summary != self.traits.get(slot);
            self.traits.store(slot, &summary);
            changed
        }
    }

    #[inline(always)]
    fn vacate(&mut self, node: u32, first: usize) {
        self.shapes.vacate(node, first);
    }

    fn release(&mut self, node: u32) {
        self.shapes.release(node);
        self.traits.release(node);
        self.remainders.release(node);
    }

    fn restart(&mut self) {
        self.slots.settle();
        self.shapes.clear();
        self.traits.clear();
        self.remainders.clear();
    }
}

impl Tree {
    #[inline(always)]
    pub fn slot_of(&self, id: u32) -> Option<Slot> {
        self.cargo.slots.get(id).map(Slot)
    }

    #[inline(always)]
    pub fn shape(&self, slot: Slot) -> Cow<'_, Shape> {
        self.cargo.shapes.get(slot).unwrap_or_else(|| Cow::Owned(Shape::Aabb(self.aabb(slot))))
    }

    pub fn object(&self, slot: Slot) -> Object {
        let properties = self.cargo.traits.get(slot);
        Object { id: self.item(slot), shape: self.shape(slot).into_owned(), properties }
    }
}
