//! A tree of boxes, each with a `u32` item. It knows no shapes.
//!
//! It is an R-tree with 16 entries to a node and every leaf at the same depth. A leaf's entries are
//! objects, and an inner node's are its children; both are one block of boxes. Entries are packed
//! into the low lanes, and the other lanes hold the empty box.
//!
//! Objects that are not in the tree wait in *side leaves*, which have no parent: new and evicted
//! ones until the commit, and those with an invalid box until they are given a valid one.
//!
//! This file has the plain data, and the steps from which every change to it is made.

mod build;
mod cargo;
mod crown;
mod curve;
mod graft;
mod halving;
mod hilbert;
mod insert;
mod item;
mod memory;
mod objects;
mod pack;
mod partition;
mod planes;
mod renew;
mod saved;
mod upkeep;
#[cfg(test)]
mod validate;

pub(crate) mod walk;

pub(crate) use build::Scratch;
pub(crate) use cargo::{Cargo, Stash};
pub(crate) use curve::{Curve, Group};
pub(crate) use halving::Halving;
pub(crate) use item::{Item, size};
pub(crate) use pack::{Boxes, Packing, shifted};
pub(crate) use partition::{Budget, bisect};
pub(crate) use saved::FillLeaf;
pub(crate) use upkeep::leash;

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use crate::kernel::{self, Blocks, Bounds, EMPTY_BOUNDS, lane_aabb, set_lane_aabb};
use crate::shape::Aabb;
use crate::simd::{LANES, Simd, prefetch};
use crate::table::Table;

/// The most levels, which bounds every traversal's stack. A full scene needs seven when it is
/// fresh, and a tree that would outgrow this is rebuilt.
pub(crate) const LEVELS: usize = 10;

/// A node holds its entries' boxes; its own box is in its parent.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Node {
    pub bounds: Bounds,
    /// The objects' items in a leaf, and node numbers above.
    pub items: [u32; LANES],
}

impl Node {
    /// The box around the entries.
    #[inline(always)]
    fn enclose<S: Simd>(&self, simd: S) -> Aabb {
        kernel::enclose(&self.bounds.as_slice().fields(simd, 0))
    }
}

const EMPTY_NODE: Node = Node { bounds: EMPTY_BOUNDS, items: [0; LANES] };

/// One lane of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub u32);

impl Slot {
    #[inline(always)]
    pub fn new(node: u32, lane: usize) -> Self {
        Self(node * LANES as u32 + lane as u32)
    }

    #[inline(always)]
    pub fn node(self) -> u32 {
        self.0 / LANES as u32
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    /// In the tree, below the root. [`Link::parent`] says where.
    Child,
    /// The root, or a node that is about to be given a parent.
    Loose,
    Pending,
    Invalid,
    Free,
}

/// What a node needs beside its entries. It is apart from them to keep nodes whole cache lines.
#[derive(Clone, Copy)]
struct Link {
    parent: Slot,
    /// No item below it is less than this. It lets a search skip those that would lose a tie.
    least: u32,
    /// The lanes in use, as bits.
    lanes: u16,
    /// How much has come and gone below it since it was last renewed.
    wear: u16,
    /// Zero for a leaf.
    height: u8,
    place: Place,
    /// Whether it waits in [`Bvh::dirty`].
    dirty: bool,
    /// Whether it waits in [`Bvh::worn`].
    worn: bool,
}

impl Link {
    fn new(height: usize, place: Place) -> Self {
        Self {
            parent: Slot(0),
            least: u32::MAX,
            lanes: 0,
            wear: 0,
            height: height as u8,
            place,
            dirty: false,
            worn: false,
        }
    }
}

/// The tree, with whatever else `C` keeps for its entries.
#[derive(Default)]
pub(crate) struct Bvh<C: Cargo> {
    nodes: Table<Node>,
    links: Table<Link>,
    /// For each leaf, the box in which its objects were put. One that strays from it is evicted.
    homes: Table<Aabb>,
    pub cargo: C,
    /// The number of objects, invalid ones included.
    objects: usize,
    root: Option<u32>,
    free: Vec<u32>,
    /// The side leaves. In each list all but the last are full.
    pending: Vec<u32>,
    invalid: Vec<u32>,
    /// The loose subtrees that have been copied from other trees since the last commit.
    grafts: Vec<u32>,
    /// By height, the nodes whose box in their parent is out of date.
    dirty: [Vec<u32>; LEVELS],
    /// Nodes that are due to be renewed.
    worn: VecDeque<u32>,
    /// How many objects this commit may yet renew. It is negative while a debt is paid off.
    credit: isize,
    /// Still set after a commit only if that panicked.
    is_rebuilding: bool,
    scratch: Scratch<C>,
}

impl<C: Cargo> Bvh<C> {
    /// The number of objects, invalid ones included.
    #[inline(always)]
    pub fn object_count(&self) -> usize {
        self.objects
    }

    /// The root and its height. `None` if no object is valid.
    #[inline(always)]
    pub fn root(&self) -> Option<(u32, usize)> {
        self.root.map(|root| (root, self.height(root)))
    }

    #[inline(always)]
    pub fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    /// Starts loading a node, if there is one of that number.
    #[inline(always)]
    pub fn prefetch(&self, node: u32) {
        if let Some(node) = self.nodes.get(node as usize) {
            prefetch(node);
        }
    }

    /// The lanes in use, as bits.
    #[inline(always)]
    pub fn lanes(&self, node: u32) -> u32 {
        self.link(node).lanes.into()
    }

    #[inline(always)]
    pub fn item(&self, slot: Slot) -> u32 {
        self.node(slot.node()).items[slot.lane()]
    }

    #[inline(always)]
    pub fn aabb(&self, slot: Slot) -> Aabb {
        lane_aabb(&self.node(slot.node()).bounds, slot.lane())
    }

    /// No item in or below the entry at `slot` is less than this.
    #[inline(always)]
    pub fn least_item(&self, slot: Slot) -> u32 {
        if self.height(slot.node()) == 0 {
            self.item(slot)
        } else {
            self.link(self.item(slot)).least
        }
    }

    /// The box around a node's entries.
    #[inline(always)]
    pub fn enclose<S: Simd>(&self, simd: S, node: u32) -> Aabb {
        self.node(node).enclose(simd)
    }

    /// The box around all valid objects.
    pub fn bounds(&self) -> Aabb {
        self.root.map_or(Aabb::EMPTY, |root| self.box_of(root))
    }

    /// [`enclose`](Self::enclose), outside a kernel.
    fn box_of(&self, node: u32) -> Aabb {
        self.entries(node).fold(Aabb::EMPTY, |all, slot| all.union(&self.aabb(slot)))
    }

    #[inline(always)]
    fn link(&self, node: u32) -> &Link {
        &self.links[node as usize]
    }

    #[inline(always)]
    fn link_mut(&mut self, node: u32) -> &mut Link {
        &mut self.links[node as usize]
    }

    #[inline(always)]
    fn len(&self, node: u32) -> usize {
        self.lanes(node).trailing_ones() as usize
    }

    #[inline(always)]
    pub fn height(&self, node: u32) -> usize {
        self.link(node).height.into()
    }

    #[inline(always)]
    fn parent(&self, node: u32) -> Option<Slot> {
        let link = self.link(node);
        (link.place == Place::Child).then_some(link.parent)
    }

    #[inline(always)]
    pub fn entries(&self, node: u32) -> impl DoubleEndedIterator<Item = Slot> + Clone + use<C> {
        (0..self.len(node)).map(move |lane| Slot::new(node, lane))
    }

    #[inline(always)]
    fn set_aabb(&mut self, slot: Slot, aabb: &Aabb) {
        set_lane_aabb(&mut self.nodes[slot.node() as usize].bounds, slot.lane(), aabb);
    }

    fn new_node(&mut self, height: usize, place: Place) -> u32 {
        let link = Link::new(height, place);
        if let Some(node) = self.free.pop() {
            (*self.link_mut(node), self.homes[node as usize]) = (link, Aabb::EMPTY);
            return node;
        }
        if self.nodes.len() == self.nodes.capacity() {
            // Many new objects lead to a build, which needs half as many nodes again.
            let more = (self.nodes.len() / 16).max(self.pending.len() / 2);
            self.reserve_nodes(self.nodes.len() + more + 8);
        }
        self.nodes.push(EMPTY_NODE);
        self.links.push(link);
        self.homes.push(Aabb::EMPTY);
        self.nodes.len() as u32 - 1
    }

    /// Makes room for `total` nodes and no more: doubling would pass 64 bytes a box.
    fn reserve_nodes(&mut self, total: usize) {
        self.nodes.reserve(total);
        self.links.reserve(total);
        self.homes.reserve(total);
    }

    fn free_node(&mut self, node: u32) {
        self.cargo.release(node);
        self.nodes[node as usize].bounds = EMPTY_BOUNDS;
        let link = self.link_mut(node);
        (link.place, link.lanes, link.dirty, link.worn) = (Place::Free, 0, false, false);
        self.free.push(node);
    }

    /// Fills the next lane of a node that has one, and tells the object or child where it now is.
    /// The slot's cargo is left to the caller.
    #[inline(always)]
    fn append(&mut self, node: u32, item: u32, aabb: &Aabb) -> Slot {
        let link = self.link_mut(node);
        let slot = Slot::new(node, link.lanes.trailing_ones() as usize);
        link.lanes = link.lanes << 1 | 1;
        self.set_entry(slot, item, aabb);
        slot
    }

    #[inline(always)]
    fn set_entry(&mut self, slot: Slot, item: u32, aabb: &Aabb) {
        let node = &mut self.nodes[slot.node() as usize];
        node.items[slot.lane()] = item;
        set_lane_aabb(&mut node.bounds, slot.lane(), aabb);
        let least = if self.height(slot.node()) == 0 {
            self.cargo.placed(item, slot);
            item
        } else {
            let child = self.link_mut(item);
            (child.place, child.parent) = (Place::Child, slot);
            child.least
        };
        self.note_least(slot.node(), least);
    }

    /// Returns whether that is news.
    #[inline(always)]
    fn note_least(&mut self, node: u32, item: u32) -> bool {
        let is_news = item < self.link(node).least;
        if is_news {
            self.link_mut(node).least = item;
        }
        is_news
    }

    /// Appends a copy of the entry at `from` to a node of the same height.
    #[inline(always)]
    fn append_copy(&mut self, node: u32, from: Slot) {
        let to = self.append(node, self.item(from), &self.aabb(from));
        self.cargo.copy(from, to);
    }

    /// Has a copy of the object at `slot` wait for the commit.
    #[inline(always)]
    fn make_pending(&mut self, slot: Slot) {
        let side_leaf = self.side_leaf(Place::Pending);
        self.append_copy(side_leaf, slot);
    }

    /// Takes out the entry at `slot`, which has been copied elsewhere or is no longer wanted. The
    /// last entry of its node, or of its list of side leaves, takes its place.
    fn vacate(&mut self, slot: Slot) {
        let place = self.link(slot.node()).place;
        let donor = self.side(place).map_or(slot.node(), |side| side[side.len() - 1]);
        let last = Slot::new(donor, self.len(donor) - 1);
        if last != slot {
            self.set_entry(slot, self.item(last), &self.aabb(last));
            self.cargo.copy(last, slot);
        }
        self.set_aabb(last, &Aabb::EMPTY);
        self.link_mut(donor).lanes >>= 1;
        self.cargo.vacate(donor, last.lane());
        let emptied = self.lanes(donor) == 0;
        match self.side(place) {
            Some(side) if emptied => {
                side.pop();
                self.free_node(donor);
            }
            Some(_) => {}
            None => {
                self.mark_dirty(donor);
                self.note_turnover(donor);
            }
        }
    }

    #[inline(always)]
    fn side(&mut self, place: Place) -> Option<&mut Vec<u32>> {
        match place {
            Place::Pending => Some(&mut self.pending),
            Place::Invalid => Some(&mut self.invalid),
            _ => None,
        }
    }

    /// A side leaf with room, for `place`.
    #[inline(always)]
    fn side_leaf(&mut self, place: Place) -> u32 {
        match self.side(place).and_then(|side| side.last().copied()) {
            Some(leaf) if self.len(leaf) < LANES => leaf,
            _ => {
                let leaf = self.new_node(0, place);
                self.side(place).expect("the place has side leaves").push(leaf);
                leaf
            }
        }
    }

    #[inline(always)]
    fn mark_dirty(&mut self, node: u32) {
        let link = &mut self.links[node as usize];
        if !link.dirty && matches!(link.place, Place::Child | Place::Loose) {
            link.dirty = true;
            self.dirty[usize::from(link.height)].push(node);
        }
    }

    /// Removes every node and keeps the memory.
    fn clear_nodes(&mut self) {
        self.nodes.clear();
        self.links.clear();
        self.homes.clear();
        self.cargo.restart();
        self.worn.clear();
        self.root = None;
        let lists = [&mut self.free, &mut self.pending, &mut self.invalid, &mut self.grafts];
        lists.into_iter().chain(&mut self.dirty).for_each(Vec::clear);
    }

    pub fn clear(&mut self) {
        self.clear_nodes();
        (self.objects, self.credit) = (0, 0);
    }
}
