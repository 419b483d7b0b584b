//! Putting one object, or one subtree, into the tree.

use super::item::{HORIZON, Item, size, size_of_sides, within_horizon};
use super::partition::{Budget, bisect};
use super::{Bvh, Cargo, LEVELS, Place, Slot};
use crate::kernel::Blocks;
use crate::shape::Aabb;
use crate::simd::{Floats, Keys, LANES, Mask, Simd, SimdLevel, dispatch};

/// How many nodes a search for a better place may test beyond the first path down.
const DETOURS: usize = 16;

/// Among boxes that need not grow, this share of their size makes the smallest win. Higher up it
/// counts for an eighth of that.
const SNUGNESS: f32 = 1.0 / 64.0;

/// Growth is measured from a box less this share of each side, at both ends. Where two boxes
/// overlap, the one that holds an object more deeply then wins, and so their overlap shrinks.
/// Without it nothing would push back the border that drifting objects have moved.
const RIM: f32 = 0.05;

/// Splitting a full node adds about this share of its size.
const SPLIT_COST: f32 = 0.25;

impl<C: Cargo> Bvh<C> {
    /// Moves the last pending object into the tree. Returns `false`, having lost nothing, if the
    /// tree is too tall for that.
    #[inline(always)]
    pub(super) fn insert_pending<S: Simd>(&mut self, simd: S, side_leaf: u32) -> bool {
        let from = Slot::new(side_leaf, self.len(side_leaf) - 1);
        let aabb = self.aabb(from);
        let Some(leaf) = self.make_room(simd, &aabb, 0) else { return false };
        self.append_copy(leaf, from);
        self.homes[leaf as usize] = self.homes[leaf as usize].union(&aabb);
        self.vacate(from);
        self.grow_path(leaf, &aabb);
        true
    }

    /// Puts a loose subtree into the tree. Returns `false` if the tree is too tall for that.
    pub(super) fn insert_subtree(&mut self, subtree: u32) -> bool {
        let (aabb, height) = (self.box_of(subtree), self.height(subtree) + 1);
        let parent = dispatch!(SimdLevel::best(), simd => self.make_room(simd, &aabb, height));
        let Some(parent) = parent else { return false };
        self.adopt(parent, subtree, &aabb);
        self.grow_path(parent, &aabb);
        true
    }

    /// The node of `height` that suits `aabb` best, split first if it is full.
    #[inline(always)]
    fn make_room<S: Simd>(&mut self, simd: S, aabb: &Aabb, height: usize) -> Option<u32> {
        let node = self.choose(simd, aabb, height);
        if self.len(node) < LANES {
            return Some(node);
        }
        let growth = |old: &Aabb| size(&old.union(aabb)) - size(old) * (1.0 - SNUGNESS);
        let [(first, a), (second, b)] = self.split(node)?;
        Some(if growth(&a) <= growth(&b) { first } else { second })
    }

    /// Finds the node whose ancestors and itself grow least in all, by branch and bound (Bittner,
    /// Hapala and Havran, "Fast Insertion-Based Optimization of Bounding Volume Hierarchies",
    /// 2013).
    #[inline(always)]
    fn choose<S: Simd>(&self, simd: S, aabb: &Aabb, height: usize) -> u32 {
        let (root, top) = self.root().expect("an empty tree is built, not inserted into");
        if top == height {
            return root;
        }
        let aabb = within_horizon(aabb);
        let (mut path, mut keys) = ([root; LEVELS], Keys::<LEVELS>::NONE);
        let (mut level, mut cost, mut tests) = (top, 0.0, top - height + DETOURS);
        let mut best = (f32::INFINITY, root);
        loop {
            let node = path[level];
            let [before, after] = self.sizes(simd, node, &aabb);
            let snugness = if level == height + 1 { SNUGNESS } else { SNUGNESS / 8.0 };
            let costs = ((after - before).max(0.0) + before * snugness + cost).min(f32::MAX);
            keys.fill(simd, level, costs, Mask::from_bits(simd, self.lanes(node)));
            tests -= 1;
            loop {
                match Some(keys.take_least(simd, level)).filter(|&(_, floor)| floor < best.0) {
                    Some((lane, floor)) if level == height + 1 => {
                        let slot = Slot::new(path[level], lane);
                        let full = self.len(self.item(slot)) == LANES;
                        let cost =
                            if full { floor + SPLIT_COST * size(&self.aabb(slot)) } else { floor };
                        if cost < best.0 {
                            best = (cost, self.item(slot));
                        }
                    }
                    Some((lane, floor)) if tests > 0 => {
                        path[level - 1] = self.node(path[level]).items[lane];
                        (level, cost) = (level - 1, floor);
                        break;
                    }
                    _ if level == top => return best.1,
                    _ => level += 1,
                }
            }
        }
    }

    /// The sizes of a node's entries without their rims, as they are and grown around `aabb`.
    #[inline(always)]
    fn sizes<S: Simd>(&self, simd: S, node: u32, aabb: &Aabb) -> [Floats<S>; 2] {
        let boxes: [_; 6] = self.node(node).bounds.as_slice().fields(simd, 0);
        let (mut before, mut after) = ([boxes[0]; 3], [boxes[0]; 3]);
        for k in 0..3 {
            let (low, high) =
                (boxes[k].max(-HORIZON).min(HORIZON), boxes[k + 3].max(-HORIZON).min(HORIZON));
            let rim = (high - low) * RIM;
            let (low, high) = (low + rim, high - rim);
            (before[k], after[k]) = (high - low, high.max(aabb.max[k]) - low.min(aabb.min[k]));
        }
        [size_of_sides(before, Floats::min), size_of_sides(after, Floats::min)]
    }

    /// Grows the boxes from `node`, which has just taken in `aabb`, up to the root.
    fn grow_path(&mut self, mut node: u32, aabb: &Aabb) {
        self.note_turnover(node);
        if !self.cargo.is_bare() {
            self.mark_dirty(node);
        }
        while let Some(slot) = self.parent(node) {
            let old = self.aabb(slot);
            let grown = old.union(aabb);
            if !self.note_least(slot.node(), self.link(node).least) & (grown == old) {
                break;
            }
            self.set_aabb(slot, &grown);
            node = slot.node();
        }
    }

    /// Replaces a full node by two, and returns them with their boxes. `None` if the tree would
    /// grow too tall.
    fn split(&mut self, node: u32) -> Option<[(u32, Aabb); 2]> {
        let height = self.height(node);
        match self.parent(node) {
            Some(slot) if self.len(slot.node()) == LANES => _ = self.split(slot.node())?,
            Some(_) => {}
            None if height + 1 == LEVELS => return None,
            None => {
                let root = self.new_node(height + 1, Place::Loose);
                // The entry is replaced below, so its box does not matter.
                self.append(root, node, &Aabb::EMPTY);
                self.root = Some(root);
            }
        }
        let mut items = [Item::default(); LANES];
        for (item, slot) in items.iter_mut().zip(self.entries(node)) {
            *item = Item::new(&self.aabb(slot), slot.0, slot.0);
        }
        let cut = bisect(&mut items, Budget { groups: 2, room: LANES * 5 / 8 });
        let slot = self.parent(node).expect("the node has just been given one");
        self.vacate(slot);
        let home = self.homes[node as usize];
        let halves =
            [&items[..cut], &items[cut..]].map(|items| self.adopt_group(slot.node(), items));
        self.free_node(node);
        halves.iter().for_each(|half| self.keep_home_within(half.0, &home));
        self.note_split(halves[0].0);
        Some(halves)
    }

    /// Cuts a new leaf's home down to that of the leaves it came from, so that an object cannot
    /// creep away by being moved from leaf to leaf.
    pub(super) fn keep_home_within(&mut self, leaf: u32, old: &Aabb) {
        let home = &mut self.homes[leaf as usize];
        for k in 0..3 {
            (home.min[k], home.max[k]) = (home.min[k].max(old.min[k]), home.max[k].min(old.max[k]));
        }
    }

    /// Gives `parent` a new child with copies of the entries that `items` name, and returns it
    /// with its box.
    pub(super) fn adopt_group(&mut self, parent: u32, items: &[Item]) -> (u32, Aabb) {
        let child = self.new_node(self.height(parent) - 1, Place::Loose);
        let mut aabb = Aabb::EMPTY;
        for item in items {
            aabb = aabb.union(&self.aabb(Slot(item.source)));
            self.append_copy(child, Slot(item.source));
        }
        self.adopt(parent, child, &aabb);
        // It may have taken over an entry whose summary had yet to be passed up.
        self.mark_dirty(parent);
        (child, aabb)
    }
}
