//! The objects that stand still, or move only now and then.

use super::remainders::ANCHOR;
use super::{IdMap, Objects, Properties, Tree};
use crate::bvh::{FillLeaf, Scratch, Slot};
use crate::error::Error;
use crate::saved::{Reader, Writer, check};
use crate::shape::Shape;
use crate::table::Table;
use crate::threads::Threads;

/// A tree with its own map of ids. It refers to nothing else, so scenes can share one.
#[derive(Clone, Default)]
pub(super) struct Still {
    pub tree: Tree,
    /// By the low bits of an id: the commit of its last move, above whether that followed soon on
    /// another. Ids may collide and the count wraps, which can only set an object moving early.
    stamps: Table<u8>,
}

/// Moves follow soon on each other if they are at most this many commits apart.
const SOON: u8 = 8;

impl Still {
    #[inline(always)]
    pub fn add(&mut self, id: u32, shape: &Shape, properties: &Properties) {
        let slot = self.tree.add(id, &shape.leaf_box());
        self.tree.cargo.put(slot, shape, properties);
    }

    /// Moves the object where it lies, in the commit `now`. Returns whether it is restless: this is
    /// its third move in quick succession.
    #[inline(always)]
    pub fn reshape(&mut self, id: u32, slot: Slot, shape: &Shape, now: u32) -> bool {
        self.tree.cargo.shapes.set(slot, shape);
        self.tree.cargo.remainders.forget(slot, 0..ANCHOR);
        self.tree.move_object(slot, &shape.leaf_box());
        if self.stamps.len() < self.tree.object_count() {
            self.stamps.clear();
            self.stamps.grow(self.tree.object_count().next_power_of_two(), 0);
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
        if self.tree.cargo.traits.get(slot).anchor != properties.anchor {
            self.tree.cargo.remainders.forget(slot, ANCHOR..ANCHOR + 1);
        }
        self.tree.cargo.traits.set(slot, properties);
        self.tree.touch(slot);
    }

    pub fn remove(&mut self, id: u32, slot: Slot) {
        self.tree.cargo.slots.remove(id);
        self.tree.remove(slot);
    }

    /// Removes those of `ids` that are here. It is quickest if they come leaf by leaf.
    pub fn remove_each(&mut self, ids: &[u32]) {
        let mut rest = ids;
        while let Some((&first, others)) = rest.split_first() {
            let Some(slot) = self.tree.slot_of(first) else {
                rest = others;
                continue;
            };
            let mut leaf = self.tree.node(slot.node()).items;
            let whole = &mut leaf[..self.tree.objects_in(slot.node())];
            if rest.starts_with(whole) && self.tree.empty_leaf(slot.node()) {
                self.tree.cargo.slots.remove_each(whole, |_| true);
                rest = &rest[whole.len()..];
            } else {
                self.remove(first, slot);
                rest = others;
            }
        }
    }

    pub fn commit(&mut self, scratch: &mut Scratch<Objects>, threads: Threads) {
        self.tree.commit(scratch, threads);
        if self.stamps.len() > 4 * self.tree.object_count().max(1024) {
            self.stamps = Table::default();
        }
    }

    /// Removes every object and keeps the memory.
    pub fn clear(&mut self) {
        self.tree.cargo.slots.clear();
        self.tree.clear();
        self.stamps.clear();
    }

    /// Makes the tree as small as it can be, and forgets who has moved.
    pub fn compact(&mut self) {
        self.tree.compact();
        self.stamps = Table::default();
    }

    pub fn write(&self, writer: &mut Writer) {
        self.tree.write(writer);
        writer.list(self.stamps.iter().copied());
    }

    /// Reads at `most` so many objects, whose ids may repeat.
    pub fn read(index: &mut Reader, most: usize, fill: FillLeaf<Objects>) -> Result<Self, Error> {
        let (mut tree, stamps) = (Tree::read(index, most, fill)?, index.list::<u8>()?);
        check(stamps.len().count_ones() <= 1, "the scene's record of moves has a wrong length")?;
        let mut slots = IdMap::default();
        slots.expect_among(tree.items(), tree.object_count());
        for (node, ids) in (0..).zip(tree.items()) {
            slots.set_each(ids, |lane| Slot::new(node, lane).0);
        }
        tree.cargo.slots = slots;
        Ok(Self { tree, stamps: stamps.as_slice().into() })
    }

    /// Frees spare memory, and changes nothing else.
    pub fn release(&mut self) {
        self.tree.release();
        self.tree.cargo.shrink_to_fit();
    }
}
