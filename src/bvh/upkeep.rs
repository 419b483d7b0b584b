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

use glam::{Vec3A, Vec3Swizzles};

use super::item::within_horizon;
use super::renew::MOST_POOLED;
use super::{Bvh, Cargo, LEVELS, Place, Scratch, Slot, Stash};
use crate::kernel::{self, Blocks};
use crate::shape::Aabb;
use crate::simd::{LANES, Simd, SimdLevel, dispatch, prefetch};
use crate::threads::Threads;

/// How far an object may go from the `home` of a leaf that has this `size`.
///
/// On each axis that is a `share` of the side, plus the shorter of the other two. So it adds about as
/// much to the surface of a flat leaf, or of a tall one, as to that of a cube.
#[inline(always)]
pub(crate) fn leash(home: &Aabb, size: &Aabb, share: f32) -> Aabb {
    let sides = Vec3A::from(within_horizon(size).size());
    let reach = (sides + sides.yzx().min(sides.zxy())) * share;
    Aabb::new(Vec3A::from(home.min) - reach, Vec3A::from(home.max) + reach)
}

/// The share of the [`leash`] of a leaf's objects.
const LEASH: f32 = 0.08;

/// Inserting an object, with the renewal that it brings on, costs about as much as building this
/// many.
const INSERTION_COST: usize = 5;

impl<C: Cargo> Bvh<C> {
    /// Puts the pending objects into the tree, and makes every box right. The working memory is the
    /// caller's, so that a tree that is shared holds none.
    pub fn commit(&mut self, scratch: &mut Scratch<C>, threads: Threads) {
        core::mem::swap(&mut self.scratch, scratch);
        let is_due = [&self.pending, &self.dirty[0], &self.grafts].iter().any(|it| !it.is_empty());
        if self.is_rebuilding
            || is_due && !dispatch!(SimdLevel::best(), simd => self.mend(simd))
            || self.is_hollow()
        {
            self.rebuild(threads);
        }
        *scratch = core::mem::take(&mut self.scratch);
        // A load may keep geometry alive.
        scratch.rest.loads.reset(&self.cargo, 0);
    }

    /// Returns `false` if building anew is better: when much is new, or the tree is unfit to mend.
    #[inline(always)]
    fn mend<S: Simd>(&mut self, simd: S) -> bool {
        self.refit(true);
        if let Some(root) = self.root.filter(|&root| self.lanes(root) == 0) {
            self.free_node(root);
            self.root = None;
        }
        if !(self.grafts.is_empty() || self.insert_grafts()) {
            return false;
        }
        // A few objects are inserted into any tree. With none they are built, unless that would
        // mean going through a crowd of invalid ones.
        let pending = self.pending.len().saturating_sub(self.root.is_some().into()) * LANES;
        if self.objects == 0 || pending * INSERTION_COST > self.objects {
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
        self.refit(false);
        if !self.renew_worn() {
            return false;
        }
        self.shorten();
        true
    }

    /// Repairs come many frames apart. The first change takes their memory, so that a scene that
    /// seems warm is warm. A tree that has clones allocates in any case.
    fn reserve_for_upkeep(&mut self) {
        let pooled = self.objects.min(MOST_POOLED).next_power_of_two();
        self.scratch.reset(&self.cargo, pooled);
        let nodes = self.nodes.capacity();
        if self.free.capacity() < nodes && self.nodes.is_own_and_whole() {
            self.free.reserve_exact(nodes - self.free.len());
            self.pending.reserve(nodes / 4);
            self.worn.reserve(nodes / 32 + 1);
            for (height, dirty) in self.dirty.iter_mut().enumerate() {
                dirty.reserve_exact((nodes >> (2 * height)) + LANES);
            }
        }
    }

    /// Passes the boxes of dirty nodes up, level by level, as far as they make a difference.
    pub(super) fn refit(&mut self, evict: bool) {
        const AHEAD: usize = 6;
        for height in 0..LEVELS {
            if self.dirty[height].is_empty() {
                continue;
            }
            let dirty = self.take_dirty(height);
            dispatch!(SimdLevel::best(), simd => for (index, &node) in dirty.iter().enumerate() {
                if let Some(&ahead) = dirty.get(index + AHEAD) {
                    self.prefetch(ahead);
                    prefetch(self.link(ahead));
                    prefetch(&self.homes[ahead as usize]);
                }
                // A node may have been freed, and even reused, since it was listed.
                if self.link(node).dirty && self.height(node) == height {
                    self.refit_node(simd, node, evict);
                    self.link_mut(node).dirty = false;
                }
            });
            self.dirty[height] = dirty;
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
            for (node, link) in (0..).zip(self.links.iter()) {
                dirty[count] = node;
                count += usize::from(link.dirty & (link.height == 0));
            }
            dirty.truncate(count);
        }
        dirty
    }

    #[inline(always)]
    fn refit_node<S: Simd>(&mut self, simd: S, node: u32, evict: bool) {
        let Some(slot) = self.parent(node) else { return };
        let (old, mut aabb) = (self.aabb(slot), self.enclose(simd, node));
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
        let leash = leash(&self.homes[leaf as usize], old, LEASH);
        if leash.holds(new) {
            return 0;
        }
        let boxes = self.node(leaf).bounds.as_slice().fields(simd, 0);
        self.lanes(leaf) & !kernel::inside(&boxes, &leash).bits()
    }

    fn evict(&mut self, leaf: u32, lanes: u32) {
        // From the top down, so that filling a gap moves no entry that is yet to go.
        for lane in (0..LANES).rev().filter(|lane| lanes >> lane & 1 == 1) {
            let slot = Slot::new(leaf, lane);
            self.make_pending(slot);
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
