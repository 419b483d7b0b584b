//! Building the whole tree, from the top down.

use alloc::vec::Vec;

use super::item::{HORIZON, Item};
use super::partition::arrange;
use super::{Bvh, Cargo, Place, Slot, Stash};
use crate::kernel::{lane_aabb, set_lane_aabb};
use crate::shape::Aabb;
use crate::simd::{LANES, SimdLevel, dispatch};
use crate::threads::Threads;

/// A builder's working memory. A scene that is built once lets it go; one that is built again
/// keeps it, so that refilling allocates nothing.
pub(crate) struct Scratch<C: Cargo> {
    pub(super) items: Vec<Item>,
    /// For each item, how many levels of nodes start there.
    pub(super) starts: Vec<u8>,
    pub(super) rest: Rest<C>,
    /// The most objects in any build so far.
    peak: usize,
}

/// What the items leave out. An item's source is the number of its load, or [`ODD`] and a place in
/// `odd`.
pub(super) struct Rest<C: Cargo> {
    pub loads: C::Stash,
    /// The objects that are invalid or reach past the horizon, with their true boxes.
    odd: Vec<Item>,
    /// How many objects have been gathered.
    count: u32,
}

const ODD: u32 = 1 << 31;

impl<C: Cargo> Default for Scratch<C> {
    fn default() -> Self {
        let rest = Rest { loads: C::Stash::default(), odd: Vec::new(), count: 0 };
        Self { items: Vec::new(), starts: Vec::new(), rest, peak: 0 }
    }
}

impl<C: Cargo> Scratch<C> {
    /// Whether it once built for far more than so many `objects`.
    pub fn has_shrunk_to(&self, objects: usize) -> bool {
        self.peak > 4 * objects + 1024
    }

    /// Empties it, and makes room for `count` objects with such a `cargo`.
    pub fn reset(&mut self, cargo: &C, count: usize) {
        self.items.clear();
        self.starts.clear();
        self.rest.odd.clear();
        self.rest.count = 0;
        self.items.reserve_exact(count);
        self.starts.reserve_exact(count);
        self.rest.odd.reserve_exact(count.min(LANES));
        self.rest.loads.reset(cargo, count);
    }

    /// Puts the items in the order of a whole tree, and returns its height.
    pub(super) fn arrange(&mut self, threads: Threads) -> usize {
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
        for object in scratch.rest.odd.iter().filter(|object| !object.aabb.is_valid()) {
            let slot = self.append_aside(object.id, &object.aabb);
            scratch.rest.loads.restore(object.source as usize, &mut self.cargo, slot);
        }
        // A scene that is still growing is not being refilled.
        let peak = scratch.peak.max(self.objects);
        let keep = peak <= scratch.peak.saturating_mul(9) / 8;
        self.scratch = Scratch { peak, ..if keep { scratch } else { Scratch::default() } };
        self.credit = 0;
    }

    fn gather(&self, scratch: &mut Scratch<C>) {
        scratch.reset(&self.cargo, self.objects);
        (0..self.nodes.len() as u32).for_each(|node| self.gather_leaf(node, scratch));
    }

    /// Notes all that is needed to put back the objects in a node, if it has any.
    pub(super) fn gather_leaf(&self, leaf: u32, Scratch { items, rest, .. }: &mut Scratch<C>) {
        let (node, is_valid) = (self.node(leaf), self.is_valid(Slot::new(leaf, 0)));
        let count = self.objects_in(leaf);
        let inside =
            |corner: [f32; 3]| corner.iter().fold(true, |all, v| all & (v.abs() < HORIZON));
        for (lane, &id) in node.items[..count].iter().enumerate() {
            let aabb = lane_aabb(&node.bounds, lane);
            let mut item = Item::new(&aabb, id, rest.count + lane as u32);
            if !(is_valid & inside(aabb.min) & inside(aabb.max)) {
                rest.odd.push(Item { aabb, ..item });
                item.source = ODD | (rest.odd.len() - 1) as u32;
            }
            if is_valid {
                items.push(item);
            }
        }
        rest.count += count as u32;
        if !self.cargo.is_bare() {
            (0..count).for_each(|lane| rest.loads.push(&self.cargo, Slot::new(leaf, lane)));
        }
    }

    /// Puts objects that were gathered into an empty leaf.
    pub(super) fn fill_leaf(&mut self, leaf: u32, items: &[Item], rest: &Rest<C>) {
        let (node, mut least) = (&mut self.nodes[leaf as usize], u32::MAX);
        for (lane, (id, item)) in node.items.iter_mut().zip(items).enumerate() {
            let item = rest.odd.get((item.source ^ ODD) as usize).unwrap_or(item);
            set_lane_aabb(&mut node.bounds, lane, &item.aabb);
            rest.loads.restore(item.source as usize, &mut self.cargo, Slot::new(leaf, lane));
            (*id, least) = (item.id, least.min(item.id));
        }
        self.cargo.filled(leaf, &node.items[..items.len()]);
        let link = self.link_mut(leaf);
        (link.lanes, link.least) = (u16::MAX >> (LANES - items.len()), least);
    }

    /// Builds from the arranged scratch items, in a tree that has no nodes.
    fn build(&mut self, Scratch { items, starts, rest, .. }: &mut Scratch<C>, height: usize) {
        if items.is_empty() {
            return;
        }
        // Nodes are made level by level, so siblings are neighbours in memory. `starts` is packed
        // down on the way, to have one mark for each node of the level just made.
        let (mut node, mut start) = (0, 0);
        while start < items.len() {
            let end = (start + 1..items.len()).find(|&end| starts[end] > 0).unwrap_or(items.len());
            node = self.new_node(0, Place::Loose);
            starts[node as usize] = starts[start];
            items[end..].iter().take(LANES).for_each(|it| rest.loads.prefetch(it.source as usize));
            self.fill_leaf(node, &items[start..end], rest);
            start = end;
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
