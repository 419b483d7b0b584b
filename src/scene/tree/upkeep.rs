//! The commit: bringing boxes up to date, and keeping the tree good while its objects move.
//!
//! Two repairs do that, each small, and each paid for by the changes that call for it:
//!
//! - A node that has swollen *evicts* the entries that pushed it out, and they are inserted afresh.
//!   That deals with drift and teleports, for objects and for whole subtrees.
//! - A node whose children have gained and lost many entries is *regrouped*: its grandchildren, 256
//!   at most, are divided anew. That undoes what insertions, splits and removals leave behind.
//!
//! Both compare a node with its own past, so no constant here has a unit of length.

use super::partition::{Budget, Item, divide, size, size_around};
use super::{LEVELS, Place, Slot, Tree};
use crate::kernel::{self, Blocks};
use crate::output::List;
use crate::query::threads::{for_each_part, part_count};
use crate::shape::Aabb;
use crate::simd::{LANES, Simd, SimdLevel, dispatch, set_bits};

/// A node evicts once its size is this many times its least.
const STRAIN: f32 = 1.3;

/// A node is regrouped once its children have gained and lost this many entries each.
const WEAR: usize = 6;

/// A commit regroups one node, and one more for this many entries that it added or removed. That
/// is twice the rate at which nodes wear, so a backlog clears, but never all in one frame.
const TURNOVER_A_REGROUP: usize = 32;

impl Tree {
    /// Puts the pending objects into the tree, and makes every box right.
    pub fn commit(&mut self, parallel: bool) {
        if !dispatch!(SimdLevel::best(), simd => self.mend(simd, parallel)) {
            self.rebuild(parallel);
        }
    }

    /// Returns `false` if building anew is better: when much is new, or the tree is unfit to mend.
    #[inline(always)]
    fn mend<S: Simd>(&mut self, simd: S, parallel: bool) -> bool {
        self.refit(true, parallel);
        let Some(root) = self.root else { return self.pending.is_empty() };
        let pending = self.pending.len().saturating_sub(1) * LANES;
        if self.lanes(root) == 0 || pending > self.slots.len() / 3 {
            return false;
        }
        // The tallest come last, and go back first.
        while let Some(orphan) = self.orphans.pop() {
            if !self.insert_orphan(simd, orphan) {
                return false;
            }
        }
        while let Some(&leaf) = self.pending.last() {
            if !self.insert_pending(simd, leaf) {
                return false;
            }
        }
        self.refit(false, false);
        self.regroup_worn();
        self.refit(false, false);
        self.shorten();
        true
    }

    /// The box around a node's entries.
    #[inline(always)]
    pub(super) fn enclose<S: Simd>(&self, simd: S, node: u32) -> Aabb {
        self.node(node).enclose(simd)
    }

    /// Passes the boxes of dirty nodes up, level by level, as far as they make a difference.
    fn refit(&mut self, evict: bool, parallel: bool) {
        const NANOSECONDS_A_NODE: usize = 20;
        const AHEAD: usize = 6;
        for height in 0..LEVELS {
            if self.dirty[height].is_empty() {
                continue;
            }
            let dirty = core::mem::take(&mut self.dirty[height]);
            let mut boxes = core::mem::take(&mut self.boxes);
            boxes.clear();
            let parts = part_count(parallel, dirty.len() * NANOSECONDS_A_NODE);
            if parts > 1 {
                self.enclose_each(&dirty, parts, &mut boxes);
            }
            dispatch!(SimdLevel::best(), simd => for (index, &node) in dirty.iter().enumerate() {
                if let Some(&ahead) = dirty.get(index + AHEAD) {
                    self.prefetch(ahead);
                }
                // A node may have been freed, and even reused, since it was listed.
                if self.link(node).dirty && self.height(node) == height {
                    let aabb = match boxes.get(index) {
                        Some(aabb) => *aabb,
                        None => self.enclose(simd, node),
                    };
                    self.refit_node(simd, node, aabb, evict);
                    self.link_mut(node).dirty = false;
                }
            });
            (self.dirty[height], self.boxes) = (dirty, boxes);
            self.dirty[height].clear();
        }
    }

    fn enclose_each(&self, nodes: &[u32], parts: usize, out: &mut List<Aabb>) {
        let size = nodes.len().div_ceil(parts);
        let boxes = &mut out.spare_slice(nodes.len())[..nodes.len()];
        for_each_part(boxes.chunks_mut(size).zip(nodes.chunks(size)), |_, (boxes, nodes)| {
            dispatch!(SimdLevel::best(), simd => for (aabb, &node) in boxes.iter_mut().zip(nodes) {
                *aabb = self.enclose(simd, node);
            });
        });
        out.advance(nodes.len());
    }

    #[inline(always)]
    fn refit_node<S: Simd>(&mut self, simd: S, node: u32, mut aabb: Aabb, evict: bool) {
        let Some(slot) = self.parent(node) else { return };
        let old = self.aabb(slot);
        if evict && self.lanes(node) > 1 && size(&aabb) > STRAIN * self.link(node).rest {
            let boxes = self.node(node).bounds.as_slice().fields(simd, 0);
            self.evict(node, self.lanes(node) & !kernel::inside(&boxes, &old).bits());
            aabb = self.enclose(simd, node);
        }
        if self.lanes(node) == 0 {
            self.vacate(slot);
            return self.free_node(node);
        }
        let link = self.link_mut(node);
        // A lone entry can be in no better company by leaving; its parent is the one to judge.
        link.rest = if link.lanes == 1 { size(&aabb) } else { link.rest.min(size(&aabb)) };
        self.set_aabb(slot, &aabb);
        if self.summarise(node, slot) | (aabb != old) {
            self.mark_dirty(slot.node());
        }
    }

    fn evict(&mut self, node: u32, lanes: u32) {
        // From the top down, so that filling a gap moves no entry that is yet to go.
        for lane in set_bits(lanes.reverse_bits()).map(|bit| 31 - bit) {
            let slot = Slot::new(node, lane);
            if self.height(node) == 0 {
                let shelf = self.shelf_leaf(Place::Pending);
                self.append_copy(shelf, slot);
            } else {
                self.orphans.push(self.item(slot));
                self.link_mut(self.item(slot)).place = Place::Loose;
            }
            self.vacate(slot);
        }
    }

    /// Notes that `node` gained or lost `entries`.
    #[inline]
    pub(super) fn wear_parent(&mut self, node: u32, entries: u16) {
        self.turnover += usize::from(entries);
        let Some(parent) = self.parent(node).map(Slot::node) else { return };
        let due = WEAR * self.len(parent);
        let link = self.link_mut(parent);
        link.wear = link.wear.saturating_add(entries);
        if usize::from(link.wear) >= due && !core::mem::replace(&mut link.worn, true) {
            self.worn.push_back(parent);
        }
    }

    fn regroup_worn(&mut self) {
        let mut allowance = core::mem::take(&mut self.turnover).div_ceil(TURNOVER_A_REGROUP);
        while allowance > 0
            && let Some(node) = self.worn.pop_front()
        {
            if self.link(node).worn {
                let link = self.link_mut(node);
                (link.worn, link.wear) = (false, 0);
                self.regroup(node);
                allowance -= 1;
            }
        }
        self.turnover = 0;
    }

    /// Divides the grandchildren of `node` anew, if that makes its children fewer or smaller.
    fn regroup(&mut self, node: u32) {
        let (mut items, mut starts) = ([Item::default(); LANES * LANES], [0; LANES * LANES]);
        let (children, child_count) = (self.node(node).items, self.len(node));
        let mut count = 0;
        for slot in children[..child_count].iter().flat_map(|&child| self.entries(child)) {
            items[count] = Item::new(&self.aabb(slot), 0, slot.0);
            count += 1;
        }
        let (items, starts) = (&mut items[..count], &mut starts[..count]);
        divide(items, starts, Budget::for_items(count, LANES), false, &|_, starts| starts[0] = 1);
        let groups = || {
            let lengths = starts.chunk_by(|_, &next| next == 0).map(<[u8]>::len);
            lengths.scan(&*items, |rest, len| rest.split_off(..len))
        };

        let old_size: f32 = self.entries(node).map(|slot| size(&self.aabb(slot))).sum();
        if groups().map(size_around).sum::<f32>() >= old_size
            && groups().count() * 3 >= child_count * 2
        {
            return;
        }
        self.nodes[node as usize].bounds = kernel::EMPTY_BOUNDS;
        self.link_mut(node).lanes = 0;
        groups().for_each(|group| _ = self.adopt_group(node, group));
        children[..child_count].iter().for_each(|&child| self.free_node(child));
        self.wear_parent(node, 4);
    }

    /// Drops roots that have one child.
    fn shorten(&mut self) {
        while let Some((root, 1..)) = self.root()
            && self.lanes(root) == 1
        {
            let child = self.node(root).items[0];
            self.link_mut(child).place = Place::Loose;
            self.free_node(root);
            self.root = Some(child);
        }
    }
}
