//! Reading and changing objects where they lie. The commit then mends the tree around them.

use super::{Place, Slot, Tree};
use crate::kernel::{Bounds, EMPTY_BOUNDS, differing, set_lane_aabb, valid};
use crate::scene::Properties;
use crate::scene::changes::Changes;
use crate::shape::{Aabb, Kind, Shape};
use crate::simd::{LANES, SimdLevel, dispatch, set_bits};

/// All that is known of an object.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub id: u32,
    pub shape: Shape,
    pub properties: Properties,
}

/// Whether two boxes have the same bits.
#[inline(always)]
fn identical(a: &Aabb, b: &Aabb) -> bool {
    bytemuck::cast::<Aabb, [u64; 3]>(*a) == bytemuck::cast::<Aabb, [u64; 3]>(*b)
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

    /// Returns whether the shape differs from the old one.
    #[inline(always)]
    pub fn reshape(&mut self, slot: Slot, shape: &Shape) -> bool {
        let aabb = shape.leaf_box();
        if aabb.is_valid() != self.is_valid(slot) {
            self.change_shelves(slot, shape);
            return true;
        }
        let moved = !identical(&aabb, &self.aabb(slot));
        if moved {
            self.set_aabb(slot, &aabb);
            self.mark_dirty(slot.node());
        }
        self.extras.set_shape(slot, shape) | moved
    }

    #[cold]
    fn change_shelves(&mut self, slot: Slot, shape: &Shape) {
        self.shelve(&Object { shape: *shape, ..self.object(slot) });
        self.vacate(slot);
    }

    /// [`reshape`](Self::reshape)s every object once, and records those that changed.
    #[inline]
    pub fn reshape_all(&mut self, mut shape_of: impl FnMut(u32) -> Shape, changes: &mut Changes) {
        // An object that changes shelves would be met twice, and would push others about. So such
        // objects stay in their lanes for now, and `Sorting` moves them even if `shape_of` panics.
        struct Sorting<'a>(&'a mut Tree, bool);
        impl Drop for Sorting<'_> {
            fn drop(&mut self) {
                if self.1 {
                    self.0.sort_out();
                }
            }
        }
        let Sorting(tree, misplaced) = &mut Sorting(self, false);
        let mut shapes = [Shape::Aabb(Aabb::EMPTY); LANES];
        for leaf in 0..tree.nodes.len() as u32 {
            if tree.height(leaf) != 0 {
                continue;
            }
            let (ids, mut bounds, mut not_boxes) = (tree.node(leaf).items, EMPTY_BOUNDS, 0);
            tree.prefetch(leaf + 2);
            // This loop does little else, so that the caller's cache misses overlap.
            for (lane, &id) in ids.iter().enumerate().take(tree.len(leaf)) {
                let shape = shape_of(id);
                set_lane_aabb(&mut bounds, lane, &shape.leaf_box());
                if !matches!(shape, Shape::Aabb(_)) {
                    (shapes[lane], not_boxes) = (shape, not_boxes | 1 << lane);
                }
            }
            changes.record_lanes(
                &ids,
                tree.reshape_leaf(leaf, &bounds, &shapes, not_boxes, misplaced),
            );
        }
    }

    /// Gives a leaf new `bounds`, and `shapes` in the lanes of `not_boxes`. Returns the lanes that
    /// changed, and sets `misplaced` if one now belongs on another shelf.
    fn reshape_leaf(
        &mut self,
        leaf: u32,
        bounds: &Bounds,
        shapes: &[Shape; LANES],
        not_boxes: u32,
        misplaced: &mut bool,
    ) -> u32 {
        let (marks, mut changed) = (self.extras.marks(leaf), 0);
        for lane in set_bits(not_boxes | u32::from(marks.spheres | marks.obbs) & self.lanes(leaf)) {
            let shape =
                if not_boxes >> lane & 1 == 1 { &shapes[lane] } else { &Shape::Aabb(Aabb::EMPTY) };
            changed |= u32::from(self.extras.set_shape(Slot::new(leaf, lane), shape)) << lane;
        }
        let old = &mut self.nodes[leaf as usize].bounds;
        let (moved, valid) = dispatch!(SimdLevel::best(), simd => {
            let moved = differing(simd, old, bounds);
            *old = *bounds;
            (moved, valid(simd, Kind::Aabb, bounds.as_slice(), 0))
        });
        *misplaced |=
            valid != if self.link(leaf).place == Place::Invalid { 0 } else { self.lanes(leaf) };
        if moved != 0 {
            self.mark_dirty(leaf);
        }
        changed | moved
    }

    /// Moves objects that have become invalid to their shelf, and mended ones off it.
    #[cold]
    fn sort_out(&mut self) {
        for leaf in 0..self.nodes.len() as u32 {
            let mut lane = 0;
            while self.height(leaf) == 0 && lane < self.len(leaf) {
                let slot = Slot::new(leaf, lane);
                if self.aabb(slot).is_valid() == self.is_valid(slot) {
                    lane += 1;
                } else {
                    self.change_shelves(slot, &self.shape(slot));
                }
            }
        }
    }

    /// Returns whether they differ from the old ones.
    pub fn set_properties(&mut self, slot: Slot, properties: &Properties) -> bool {
        let changed = self.extras.properties(slot) != *properties;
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
