//! Building the whole tree, from the top down.

use alloc::vec::Vec;

use super::item::{HORIZON, Item};
use super::partition::arrange;
use super::{Bvh, Cargo, Place, Slot};
use crate::kernel::{lane_aabb, set_lane_aabb};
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
    /// Whether it once built for far more than so many `objects`.
    pub fn has_shrunk_to(&self, objects: usize) -> bool {
        self.peak > 4 * objects + 1024
    }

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
        let invalid = scratch.objects.iter().filter(|object| !object.1.is_valid());
        for object in invalid.take(self.objects - scratch.items.len()) {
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
        (0..self.nodes.len() as u32).for_each(|node| self.gather_leaf(node, scratch));
    }

    /// Notes all that is needed to put back the objects in a node, if it has any.
    pub(super) fn gather_leaf(&self, leaf: u32, Scratch { items, objects, .. }: &mut Scratch<C>) {
        let (node, is_valid) = (self.node(leaf), self.is_valid(Slot::new(leaf, 0)));
        let is_plain = self.cargo.is_bare() & is_valid;
        let inside =
            |corner: [f32; 3]| corner.iter().fold(true, |all, v| all & (v.abs() < HORIZON));
        for (lane, &id) in node.items[..self.objects_in(leaf)].iter().enumerate() {
            let aabb = lane_aabb(&node.bounds, lane);
            let mut item = Item::new(&aabb, id, PLAIN);
            if !(is_plain & inside(aabb.min) & inside(aabb.max)) {
                item.source = objects.len() as u32;
                objects.push((id, aabb, self.cargo.load(Slot::new(leaf, lane))));
            }
            if is_valid {
                items.push(item);
            }
        }
    }

    /// Puts objects that were gathered into an empty leaf.
    pub(super) fn fill_leaf(&mut self, leaf: u32, items: &[Item], objects: &[Object<C>]) {
        let (node, mut least) = (&mut self.nodes[leaf as usize], u32::MAX);
        for (lane, (id, item)) in node.items.iter_mut().zip(items).enumerate() {
            let object = objects.get(item.source as usize);
            set_lane_aabb(&mut node.bounds, lane, object.map_or(&item.aabb, |object| &object.1));
            object.inspect(|object| self.cargo.store(Slot::new(leaf, lane), &object.2));
            (*id, least) = (item.id, least.min(item.id));
        }
        self.cargo.filled(leaf, &node.items[..items.len()]);
        let link = self.link_mut(leaf);
        (link.lanes, link.least) = (u16::MAX >> (LANES - items.len()), least);
    }

    /// Builds from the arranged scratch items, in a tree that has no nodes.
    fn build(&mut self, Scratch { items, starts, objects, .. }: &mut Scratch<C>, height: usize) {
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
            for ahead in items[end..].iter().take(if objects.is_empty() { 0 } else { LANES }) {
                objects.get(ahead.source as usize).inspect(|ahead| prefetch(*ahead));
            }
            self.fill_leaf(node, &items[start..end], objects);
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
