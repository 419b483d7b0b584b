//! The commit: bringing boxes up to date, and keeping the tree good while its objects move.
//!
//! Two repairs do that, each small, and each paid for by the changes that call for it:
//!
//! - A leaf *evicts* the objects that have strayed from its home, the box in which they were put,
//!   and they are inserted afresh. That deals with drift and teleports. Jitter costs nothing.
//! - Parts of the tree where much has come and gone are [renewed](super::renew).
//!
//! Every length here is a share of some node's own, so no constant has a unit.

use alloc::vec::Vec;

use glam::Vec3A;

use super::partition::within_horizon;
use super::renew::MOST_POOLED;
use super::{LEVELS, Place, Slot, Tree};
use crate::kernel::{self, Blocks};
use crate::output::List;
use crate::query::threads::{for_each_part, part_count};
use crate::shape::Aabb;
use crate::simd::{LANES, Simd, SimdLevel, dispatch, prefetch};

/// An object may leave its leaf's home by this share of the leaf's mean side.
const LEASH: f32 = 0.15;

/// Inserting an object, with the renewal that it brings on, costs about as much as building this
/// many.
const INSERTION_COST: usize = 5;

impl Tree {
    /// Puts the pending objects into the tree, and makes every box right.
    pub fn commit(&mut self, parallel: bool) {
        let is_due = !(self.pending.is_empty() && self.dirty[0].is_empty());
        let mut mend = || dispatch!(SimdLevel::best(), simd => self.mend(simd, parallel));
        if is_due && !mend() || self.is_hollow() {
            self.rebuild(parallel);
        }
    }

    /// Returns `false` if building anew is better: when much is new, or the tree is unfit to mend.
    #[inline(always)]
    fn mend<S: Simd>(&mut self, simd: S, parallel: bool) -> bool {
        self.refit(true, parallel);
        if let Some(root) = self.root.filter(|&root| self.lanes(root) == 0) {
            self.free_node(root);
            self.root = None;
        }
        // A few objects are inserted into any tree. With none they are built, unless that would
        // mean going through a crowd of invalid ones.
        let pending = self.pending.len().saturating_sub(self.root.is_some().into()) * LANES;
        if self.slots.len() == 0 || pending * INSERTION_COST > self.slots.len() {
            return false;
        }
        match self.root {
            Some(_) => self.reserve_for_upkeep(),
            None if self.pending.is_empty() => {}
            None => self.root = Some(self.new_node(0, Place::Loose)),
        }
        while let Some(&leaf) = self.pending.last() {
            if !self.insert_pending(simd, leaf) {
                return false;
            }
        }
        self.refit(false, false);
        if !self.renew_worn(simd) {
            return false;
        }
        self.shorten();
        true
    }

    /// Repairs come many frames apart. The first change takes their memory, so that a scene that
    /// seems warm is warm.
    fn reserve_for_upkeep(&mut self) {
        let pooled = self.slots.len().min(MOST_POOLED).next_power_of_two();
        self.scratch.reset(pooled, self.extras.is_plain());
        let nodes = self.nodes.capacity();
        if self.free.capacity() < nodes {
            self.free.reserve_exact(nodes - self.free.len());
            self.pending.reserve(nodes / 4);
            self.worn.reserve(nodes / 32 + 1);
            for (height, dirty) in self.dirty.iter_mut().enumerate() {
                dirty.reserve_exact((nodes >> (2 * height)) + LANES);
            }
        }
    }

    /// The box around a node's entries.
    #[inline(always)]
    pub fn enclose<S: Simd>(&self, simd: S, node: u32) -> Aabb {
        self.node(node).enclose(simd)
    }

    /// Passes the boxes of dirty nodes up, level by level, as far as they make a difference.
    pub(super) fn refit(&mut self, evict: bool, parallel: bool) {
        const NANOSECONDS_A_NODE: usize = 20;
        const AHEAD: usize = 6;
        for height in 0..LEVELS {
            if self.dirty[height].is_empty() {
                continue;
            }
            let dirty = self.take_dirty(height);
            let mut boxes = core::mem::take(&mut self.boxes);
            boxes.reset();
            let parts = part_count(parallel, dirty.len() * NANOSECONDS_A_NODE);
            if parts > 1 {
                self.enclose_each(&dirty, parts, &mut boxes);
            }
            dispatch!(SimdLevel::best(), simd => for (index, &node) in dirty.iter().enumerate() {
                if let Some(&ahead) = dirty.get(index + AHEAD) {
                    self.prefetch(ahead);
                    prefetch(self.link(ahead));
                    prefetch(&self.homes[ahead as usize]);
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

    /// The dirty nodes of a level. Many leaves are put in the order of memory, where siblings are
    /// mostly neighbours and share their parent's cache lines.
    fn take_dirty(&mut self, height: usize) -> Vec<u32> {
        let mut dirty = core::mem::take(&mut self.dirty[height]);
        if height == 0 && dirty.len() > self.links.len() / 8 && !dirty.is_sorted() {
            let mut count = 0;
            dirty.push(0);
            for (node, link) in (0..).zip(&self.links) {
                dirty[count] = node;
                count += usize::from(link.dirty & (link.height == 0));
            }
            dirty.truncate(count);
        }
        dirty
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
        if evict && self.height(node) == 0 {
            let strays = self.strays(simd, node, &old, &aabb);
            if strays != 0 {
                self.evict(node, strays);
                aabb = self.enclose(simd, node);
            }
        }
        if self.lanes(node) == 0 {
            self.vacate(slot);
            return self.free_node(node);
        }
        self.set_aabb(slot, &aabb);
        if self.summarise(node, slot) | (aabb != old) {
            self.mark_dirty(slot.node());
        }
    }

    /// The objects that are too far from the home of `leaf`, whose box was `old` and is `new`, as
    /// bits.
    #[inline(always)]
    fn strays<S: Simd>(&self, simd: S, leaf: u32, old: &Aabb, new: &Aabb) -> u32 {
        let [x, y, z] = within_horizon(old).size();
        let (leash, home) = ((x + y + z) * (LEASH / 3.0), &self.homes[leaf as usize]);
        let (low, high) = (Vec3A::from(home.min) - leash, Vec3A::from(home.max) + leash);
        if (low.cmple(new.min.into()) & high.cmpge(new.max.into())).all() {
            return 0;
        }
        let boxes = self.node(leaf).bounds.as_slice().fields(simd, 0);
        self.lanes(leaf) & !kernel::inside(&boxes, &Aabb::new(low, high)).bits()
    }

    fn evict(&mut self, leaf: u32, lanes: u32) {
        // From the top down, so that filling a gap moves no entry that is yet to go.
        for lane in (0..LANES).rev().filter(|lane| lanes >> lane & 1 == 1) {
            let slot = Slot::new(leaf, lane);
            let shelf = self.shelf_leaf(Place::Pending);
            self.append_copy(shelf, slot);
            self.vacate(slot);
        }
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
