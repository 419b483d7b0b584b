//! Hanging grafts into the tree, by building its *crown* anew: the few nodes above the districts.
//!
//! A graft's districts stay as they are. Of a small graft the leaves are inserted one by one. What
//! would slow queries down is *dissolved*, and its objects are inserted like any others.

use alloc::vec::Vec;

use glam::Vec3A;

use super::item::{Item, size, within_horizon};
use super::renew::{DISTRICT, Run};
use super::{Bvh, Cargo, LEVELS, Place};
use crate::shape::Aabb;
use crate::simd::LANES;
use crate::threads::Threads;

/// A graft that is one district with fewer children would cost a query a step for next to nothing.
const LEAST_CHILDREN: usize = 3;

/// How many of a district's leaves are looked at, to tell whether it is mingled with others.
const SAMPLE: usize = 8;

/// It is if the middles of this many other leaves lie in those.
const MINGLED: usize = 12;

/// A leaf that is at most this many times the size of its objects could not be much smaller.
const SNUG: f32 = 8.0;

impl<C: Cargo> Bvh<C> {
    /// Hangs the grafts into the tree, or makes their objects pending. Returns `false`, having lost
    /// nothing, if the tree would grow too tall.
    pub(super) fn insert_grafts(&mut self) -> bool {
        let (mut districts, mut leaves) = (Vec::new(), Vec::new());
        while let Some(graft) = self.grafts.pop() {
            let least = if self.height(graft) > DISTRICT { 1 } else { LEAST_CHILDREN };
            self.take_apart(graft, least, [&mut districts, &mut leaves]);
        }
        // Whether they are mingled with each other shows only once they are in the tree.
        self.dissolve_mingled(&mut districts);
        let fits = districts.is_empty()
            || self.renew_crown(districts.clone(), &mut leaves)
                && (!self.dissolve_mingled(&mut districts)
                    || self.renew_crown(Vec::new(), &mut leaves));
        fits && leaves.into_iter().all(|leaf| self.insert_leaf(leaf))
    }

    /// Also takes them off the list. Returns whether there were any.
    fn dissolve_mingled(&mut self, districts: &mut Vec<u32>) -> bool {
        let mingled: Vec<_> = districts.extract_if(.., |it| self.is_mingled(*it)).collect();
        for &district in &mingled {
            self.parent(district).inspect(|&slot| self.vacate(slot));
            self.dissolve(district);
        }
        !mingled.is_empty()
    }

    /// Lists a subtree's districts that have at `least` so many children, and its other leaves. It
    /// frees the nodes above those.
    fn take_apart(&mut self, node: u32, least: usize, [districts, leaves]: [&mut Vec<u32>; 2]) {
        self.link_mut(node).place = Place::Loose;
        match self.height(node) {
            0 => leaves.push(node),
            DISTRICT if self.len(node) >= least => districts.push(node),
            _ => {
                for slot in self.entries(node) {
                    self.take_apart(self.item(slot), least, [districts, leaves]);
                }
                self.free_node(node);
            }
        }
    }

    /// Puts a loose leaf into the tree, where it wears its district as its objects would have. It
    /// is dissolved if that is better. Returns `false` if the tree is too tall.
    fn insert_leaf(&mut self, leaf: u32) -> bool {
        let has_room = self.root().is_some_and(|(_, height)| height > 0);
        if !has_room || self.len(leaf) < LANES / 2 || self.strangers(leaf, leaf) * SAMPLE >= MINGLED
        {
            self.dissolve(leaf);
        } else if self.insert_subtree(leaf) {
            (0..self.len(leaf)).for_each(|_| self.note_turnover(leaf));
        } else {
            return false;
        }
        true
    }

    /// Frees a subtree, and makes its objects pending.
    fn dissolve(&mut self, node: u32) {
        for slot in self.entries(node) {
            if self.height(node) == 0 {
                self.make_pending(slot);
            } else {
                self.dissolve(self.item(slot));
            }
        }
        self.free_node(node);
    }

    /// Builds the crown over the tree's districts and some loose ones, unless it would be too tall.
    /// A tree that is lower than a district is added to `leaves`.
    fn renew_crown(&mut self, mut districts: Vec<u32>, leaves: &mut Vec<u32>) -> bool {
        self.root.take().inspect(|&root| self.take_apart(root, 1, [&mut districts, leaves]));
        if districts.len() <= 1 {
            self.root = districts.pop();
            return true;
        }
        let mut scratch = core::mem::take(&mut self.scratch);
        scratch.reset(&self.cargo, 0);
        scratch.items.extend(districts.iter().map(|&it| Item::new(&self.box_of(it), it, it)));
        let height = scratch.arrange(Threads::One);
        let fits = DISTRICT + 1 + height < LEVELS;
        let run = Run { items: &scratch.items, starts: &scratch.starts };
        self.root = fits.then(|| self.assemble_crown(run, height));
        self.scratch = scratch;
        fits
    }

    /// Makes a loose node whose lowest nodes, so many levels below it, have districts as entries.
    fn assemble_crown(&mut self, run: Run, levels: usize) -> u32 {
        let node = self.new_node(DISTRICT + 1 + levels, Place::Loose);
        let adopt = |tree: &mut Self, child| tree.adopt(node, child, &tree.box_of(child));
        match levels.checked_sub(1) {
            None => run.items.iter().for_each(|item| adopt(self, item.id)),
            Some(below) => run.nodes(below).for_each(|run| {
                let child = self.assemble_crown(run, below);
                adopt(self, child);
            }),
        }
        node
    }

    /// Whether a district's objects lie among those of others, as when chunks were divided by kind
    /// or into thin slices. Its leaves are then far larger than they need be.
    fn is_mingled(&self, district: u32) -> bool {
        let pick = |node, index| self.node(node).items[index * self.len(node) / SAMPLE];
        let sample = (0..SAMPLE).map(|index| pick(pick(district, index), index));
        sample.map(|leaf| self.strangers(leaf, district)).sum::<usize>() >= MINGLED
    }

    /// How many leaves, other than those below `skipped`, make `leaf` larger than it need be.
    fn strangers(&self, leaf: u32, skipped: u32) -> usize {
        let aabb = within_horizon(&self.box_of(leaf));
        let objects = self.entries(leaf).map(|slot| size(&within_horizon(&self.aabb(slot))));
        let is_snug = size(&aabb) * self.len(leaf) as f32 <= SNUG * objects.sum::<f32>();
        let Some(root) = self.root.filter(|&root| !is_snug && self.height(root) > 0) else {
            return 0;
        };
        // A thin leaf is in the way of those beside it, too.
        let sides @ [x, y, z] = aabb.size();
        let middle = x.min(y).max(x.max(y).min(z));
        let half = Vec3A::from(sides).max(Vec3A::splat(middle / 3.0)) / 2.0;
        self.leaves_in(root, skipped, &Aabb::from_center_half_size(aabb.center(), half))
    }

    /// How many leaves below `node`, but not below `skipped`, have their middles in `region`. It
    /// stops counting at [`MINGLED`].
    fn leaves_in(&self, node: u32, skipped: u32, region: &Aabb) -> usize {
        let mut count = 0;
        for slot in self.entries(node).filter(|_| node != skipped) {
            let aabb = self.aabb(slot);
            count += match self.height(node) {
                _ if count >= MINGLED || !aabb.meets(region) => 0,
                1 => region.holds(&Aabb::new(aabb.center(), aabb.center())).into(),
                _ => self.leaves_in(self.item(slot), skipped, region),
            };
        }
        count
    }
}
