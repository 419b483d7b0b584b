//! Building the whole tree, from the top down.

use alloc::vec::Vec;

use super::partition::{HORIZON, Item, arrange};
use super::{Bvh, Cargo, Place, Slot};
use crate::shape::Aabb;
use crate::simd::{LANES, SimdLevel, dispatch, prefetch};
use crate::threads::Threads;

/// A builder's working memory. A scene that is built once lets it go; one that is built again
/// keeps it, so that refilling allocates nothing.
pub(crate) struct Scratch<C: Cargo> {
    pub(super) items: Vec<Item>,
    /// For each item, how many levels of nodes start there.
    pub(super) starts: Vec<u8>,
    /// The objects that an item alone does not describe. Their sources index this.
    pub(super) objects: Vec<Object<C>>,
    /// The most objects in any build so far.
    peak: usize,
}

/// An item, its exact box, and its load.
pub(super) type Object<C> = (u32, Aabb, <C as Cargo>::Load);

impl<C: Cargo> Default for Scratch<C> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: Vec::new(), objects: Vec::new(), peak: 0 }
    }
}

impl<C: Cargo> Scratch<C> {
    /// Empties it, and makes room for `count` objects.
    pub fn reset(&mut self, count: usize, plain: bool) {
        self.items.clear();
        self.starts.clear();
        self.objects.clear();
        self.items.reserve_exact(count);
        self.starts.reserve_exact(count);
        self.objects.reserve_exact(if plain { 0 } else { count });
    }

    /// Puts the items in the order of a whole tree, and returns its height.
    fn arrange(&mut self, threads: Threads) -> usize {
        let Self { items, starts, .. } = self;
        // The root alone may be full: that saves a level.
        let fits = |height: usize| {
            items.len() <= height.checked_sub(1).map_or(1, room).saturating_mul(LANES)
        };
        let height = (0..).find(|&height| fits(height)).expect("room grows without bound");
        starts.resize(items.len(), 0);
        if !items.is_empty() {
            arrange(items, starts, height, room, threads);
        }
        height
    }
}

/// The source of an item that describes its object in full.
const PLAIN: u32 = u32::MAX;

/// The most objects under a node of this height. Each level is left an eighth short of full.
fn room(height: usize) -> usize {
    (0..height).fold(LANES, |room, _| room.saturating_mul(LANES * 7 / 8))
}

/// The nodes to reserve for a build, with some left for the edits that follow.
pub(super) fn nodes_for(objects: usize) -> usize {
    objects / 10 + 4
}

impl<C: Cargo> Bvh<C> {
    /// Builds the tree anew from every object, wherever it is.
    pub(super) fn rebuild(&mut self, threads: Threads) {
        let mut scratch = core::mem::take(&mut self.scratch);
        self.gather(&mut scratch);
        // The nodes stay until the caller's scheduler has done its part, in case that panics.
        self.is_rebuilding = true;
        let height = scratch.arrange(threads);
        self.is_rebuilding = false;
        self.clear_nodes();
        self.reserve_nodes(nodes_for(self.objects));
        self.build(&mut scratch, height);
        for object in scratch.objects.iter().filter(|object| !object.1.is_valid()) {
            self.set_aside(object.0, &object.1, &object.2);
        }
        // A scene that is still growing is not being refilled.
        let peak = scratch.peak.max(self.objects);
        let keep = peak <= scratch.peak.saturating_mul(9) / 8;
        self.scratch = Scratch { peak, ..if keep { scratch } else { Scratch::default() } };
        self.credit = 0;
    }

    fn gather(&self, scratch: &mut Scratch<C>) {
        scratch.reset(self.objects, self.cargo.is_bare());
        self.object_slots().for_each(|slot| self.gather_object(slot, scratch));
    }

    /// Notes all that is needed to put the object at `slot` back.
    #[inline(always)]
    pub(super) fn gather_object(
        &self,
        slot: Slot,
        Scratch { items, objects, .. }: &mut Scratch<C>,
    ) {
        let aabb = self.aabb(slot);
        let mut item = Item::new(&aabb, self.item(slot), PLAIN);
        let inside =
            |corner: [f32; 3]| corner.iter().fold(true, |all, v| all & (v.abs() < HORIZON));
        if !(self.cargo.is_bare() & inside(aabb.min) & inside(aabb.max) & self.is_valid(slot)) {
            item.source = objects.len() as u32;
            objects.push((item.id, aabb, self.cargo.load(slot)));
        }
        if self.is_valid(slot) {
            items.push(item);
        }
    }

    /// Puts back an object that was gathered.
    #[inline(always)]
    pub(super) fn append_item(&mut self, leaf: u32, item: &Item, objects: &[Object<C>]) {
        match objects.get(item.source as usize) {
            Some((id, aabb, load)) => {
                let slot = self.append(leaf, *id, aabb);
                self.cargo.store(slot, load);
            }
            None => _ = self.append(leaf, item.id, &item.aabb),
        }
    }

    /// Builds from the arranged scratch items, in a tree that has no nodes.
    fn build(&mut self, Scratch { items, starts, objects, .. }: &mut Scratch<C>, height: usize) {
        if items.is_empty() {
            return;
        }
        // Nodes are made level by level, so siblings are neighbours in memory. `starts` is packed
        // down on the way, to have one mark for each node of the level just made.
        let mut node = 0;
        for (index, item) in items.iter().enumerate() {
            if starts[index] > 0 {
                node = self.new_node(0, Place::Loose);
                starts[node as usize] = starts[index];
            }
            if let Some(ahead) =
                items.get(index + LANES).and_then(|item| objects.get(item.source as usize))
            {
                prefetch(ahead);
            }
            self.append_item(node, item, objects);
        }
        let mut level = 0..node + 1;
        for height in 1..=height {
            dispatch!(SimdLevel::best(), simd => for child in level.clone() {
                let mark = starts[(child - level.start) as usize];
                if usize::from(mark) > height {
                    node = self.new_node(height, Place::Loose);
                    starts[(node - level.end) as usize] = mark;
                }
                let aabb = self.enclose(simd, child);
                self.adopt(node, child, &aabb);
            });
            level = level.end..node + 1;
        }
        self.root = Some(node);
    }

    /// Makes `child`, whose box is `aabb`, an entry of `parent`, which has room.
    pub(super) fn adopt(&mut self, parent: u32, child: u32, aabb: &Aabb) {
        let slot = self.append(parent, child, aabb);
        self.homes[child as usize] = *aabb;
        self.summarise(child, slot);
    }

    /// Brings the cargo of `slot` up to date with its `child`. Returns whether it changed.
    #[inline]
    pub(super) fn summarise(&mut self, child: u32, slot: Slot) -> bool {
        let lanes = self.lanes(child);
        self.cargo.summarise(
            (child, &self.nodes[child as usize]),
            self.height(child) == 0,
            lanes,
            slot,
        )
    }
}
