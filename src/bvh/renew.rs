//! Building worn parts of the tree anew.
//!
//! Insertions, splits and removals leave nodes that are half empty and that overlap. Shuffling
//! whole nodes about does not undo that, but dividing the objects themselves from the top down
//! does. So the tree is renewed by *districts*: subtrees of a few thousand objects at most. A worn
//! one is pooled with a neighbour, which straightens the border between them and lets districts
//! merge. The few nodes above the districts are only regrouped.
//!
//! Each object that comes or goes earns a little credit, and renewing spends it. So the work
//! follows what changed, and a backlog is spread over many commits.

use super::build::{Rest, Scratch};
use super::item::{Item, size, size_around, within_horizon};
use super::partition::arrange;
use super::{Bvh, Cargo, Place, Slot};
use crate::kernel::EMPTY_BOUNDS;
use crate::shape::Aabb;
use crate::shape::float::{max, min};
use crate::simd::LANES;
use crate::threads::Threads;

/// The height of a district's top node.
pub(super) const DISTRICT: usize = 2;

/// The most objects in two districts.
pub(super) const MOST_POOLED: usize = 2 * LANES.pow(DISTRICT as u32 + 1);

/// The most objects under a renewed node of each height. It leaves lanes free for the splits that
/// are to come.
const ROOM: [usize; DISTRICT + 2] = [LANES, 200, 2600, MOST_POOLED];

fn room(height: usize) -> usize {
    ROOM[height]
}

/// A district is worn once this many objects have come or gone for each of its children.
const DISTRICT_WEAR: usize = 120;

/// The wear of splitting one of a district's children.
const SPLIT_WEAR: u16 = 500;

/// A higher node is worn once its children have gained and lost this many entries each.
const UPPER_WEAR: usize = 4;

/// The objects that may be renewed for each unit of wear: about twice as many as fall due.
const CREDIT: isize = 3;

impl<C: Cargo> Bvh<C> {
    /// Notes that `node` has gained or lost an entry.
    #[inline]
    pub(super) fn note_turnover(&mut self, node: u32) {
        let above = |node| self.parent(node).map_or(node, Slot::node);
        match self.height(node) {
            0 => {
                // Leaves that are running empty bring the renewal forward.
                let amount = if self.len(node) < LANES / 2 { 3 } else { 1 };
                let district = (0..DISTRICT).fold(node, |node, _| above(node));
                self.credit = self.credit.saturating_add(CREDIT * amount as isize);
                self.wear(district, amount, DISTRICT_WEAR);
            }
            1..=DISTRICT => {}
            _ if above(node) == node => {}
            _ => self.wear(above(node), 1, UPPER_WEAR),
        }
    }

    /// Notes that `half` has come of a split. Halves that are not leaves overlap until their
    /// objects have been divided too.
    pub(super) fn note_split(&mut self, half: u32) {
        match self.height(half) {
            1 => {
                // Splits come in bursts, so all of a commit's together pay for one renewal at most.
                self.credit = self.credit.max(1);
                self.wear(self.link(half).parent.node(), SPLIT_WEAR, DISTRICT_WEAR);
            }
            DISTRICT => self.mark_worn(half),
            _ => {}
        }
    }

    #[inline]
    fn wear(&mut self, node: u32, amount: u16, limit_a_child: usize) {
        let link = self.link_mut(node);
        link.wear = link.wear.saturating_add(amount);
        if usize::from(link.wear) >= limit_a_child * self.len(node) {
            self.mark_worn(node);
        }
    }

    fn mark_worn(&mut self, node: u32) {
        if !core::mem::replace(&mut self.link_mut(node).worn, true) {
            self.worn.push_back(node);
        }
    }

    /// Spends the credit on worn nodes. Returns `false`, having lost no object, if the tree would
    /// grow too tall.
    pub(super) fn renew_worn(&mut self) -> bool {
        while self.credit > 0
            && let Some(node) = self.worn.pop_front()
        {
            // A node may have been freed, and even reused, since it was listed.
            if !core::mem::take(&mut self.link_mut(node).worn) {
                continue;
            }
            self.link_mut(node).wear = 0;
            if self.height(node) > DISTRICT {
                self.regroup(node);
            } else if self.root == Some(node) {
                self.renew_root(node);
            } else if self.height(node) == DISTRICT {
                for district in self.renew_district(node).into_iter().flatten() {
                    if !self.insert_subtree(district) {
                        return false;
                    }
                }
            }
            self.refit(false);
        }
        // Debt is carried over. Savings are not, or they could all be spent in one commit.
        self.credit = self.credit.min(0);
        true
    }

    /// Renews a tree that is no taller than a district.
    fn renew_root(&mut self, root: u32) {
        let (mut scratch, home) = self.pool([Some(root), None]);
        let height = ROOM.partition_point(|&room| room < scratch.items.len());
        arrange(&mut scratch.items, &mut scratch.starts, height, room, Threads::One);
        let Scratch { items, starts, rest, .. } = &scratch;
        self.root = Some(self.assemble(Run { items, starts }, height, rest, &home).0);
        self.scratch = scratch;
    }

    /// Takes a district and a neighbour out of the tree, and returns the loose ones made of them.
    fn renew_district(&mut self, district: u32) -> [Option<u32>; LANES] {
        let (mut scratch, home) = self.pool([Some(district), self.neighbour(district)]);
        arrange(&mut scratch.items, &mut scratch.starts, DISTRICT + 1, room, Threads::One);
        let Scratch { items, starts, rest, .. } = &scratch;
        let mut districts = [None; LANES];
        for (district, run) in districts.iter_mut().zip(Run { items, starts }.nodes(DISTRICT)) {
            *district = Some(self.assemble(run, DISTRICT, rest, &home).0);
        }
        self.scratch = scratch;
        districts
    }

    /// The sibling with which a district is best pooled.
    fn neighbour(&self, district: u32) -> Option<u32> {
        let own = self.parent(district)?;
        let fit = |other: &Slot| affinity(&self.aabb(own), &self.aabb(*other));
        let siblings = self.entries(own.node()).filter(|&other| other != own);
        siblings.max_by(|a, b| fit(a).total_cmp(&fit(b))).map(|slot| self.item(slot))
    }

    /// Frees `subtrees`, and returns their objects and the box around their leaves' homes.
    fn pool(&mut self, subtrees: [Option<u32>; 2]) -> (Scratch<C>, Aabb) {
        let (mut scratch, mut home) = (core::mem::take(&mut self.scratch), Aabb::EMPTY);
        scratch.reset(&self.cargo, 0);
        for subtree in subtrees.into_iter().flatten() {
            if let Some(slot) = self.parent(subtree) {
                self.vacate(slot);
            }
            self.dismantle(subtree, &mut scratch, &mut home);
        }
        scratch.starts.resize(scratch.items.len(), 0);
        self.credit -= scratch.items.len() as isize;
        (scratch, home)
    }

    /// Frees nodes in the reverse of the order that [`assemble`](Self::assemble) takes them in, so
    /// that neighbours in memory stay neighbours in the tree.
    fn dismantle(&mut self, node: u32, scratch: &mut Scratch<C>, home: &mut Aabb) {
        if self.height(node) == 0 {
            *home = home.union(&self.homes[node as usize]);
            self.gather_leaf(node, scratch);
        } else {
            for slot in self.entries(node).rev() {
                self.dismantle(self.item(slot), scratch, home);
            }
        }
        self.free_node(node);
    }

    /// Makes a loose subtree, and returns it with its box.
    fn assemble(&mut self, run: Run, height: usize, rest: &Rest<C>, home: &Aabb) -> (u32, Aabb) {
        let node = self.new_node(height, Place::Loose);
        match height.checked_sub(1) {
            None => self.fill_leaf(node, run.items, rest),
            Some(below) => run.nodes(below).for_each(|run| {
                let (child, aabb) = self.assemble(run, below, rest, home);
                self.adopt(node, child, &aabb);
                self.keep_home_within(child, home);
            }),
        }
        (node, self.box_of(node))
    }

    /// Divides the grandchildren of `node` anew, if that makes its children fewer or smaller.
    #[inline(never)]
    fn regroup(&mut self, node: u32) {
        let (mut items, mut starts) = ([Item::default(); LANES * LANES], [0; LANES * LANES]);
        let (children, child_count) = (self.node(node).items, self.len(node));
        let mut count = 0;
        for slot in children[..child_count].iter().flat_map(|&child| self.entries(child)) {
            items[count] = Item::new(&self.aabb(slot), slot.0, slot.0);
            count += 1;
        }
        self.credit -= count as isize;
        let (items, starts) = (&mut items[..count], &mut starts[..count]);
        arrange(items, starts, 1, room, Threads::One);
        let groups = || Run { items, starts }.nodes(0).map(|run| run.items);

        let old_size: f32 = self.entries(node).map(|slot| size(&self.aabb(slot))).sum();
        if groups().map(size_around).sum::<f32>() >= old_size
            && groups().count() * 3 >= child_count * 2
        {
            return;
        }
        self.nodes[node as usize].bounds = EMPTY_BOUNDS;
        self.link_mut(node).lanes = 0;
        self.cargo.vacate(node, 0);
        groups().for_each(|group| _ = self.adopt_group(node, group));
        children[..child_count].iter().for_each(|&child| self.free_node(child));
        self.note_turnover(node);
    }
}

/// How well two boxes suit being divided anew: how little their union adds to them, plus the share
/// of the smaller that they have in common.
fn affinity(a: &Aabb, b: &Aabb) -> f32 {
    let (a, b) = (within_horizon(a), within_horizon(b));
    let ratio = |part: f32, whole: f32| if whole > 0.0 { part / whole } else { 1.0 };
    let common = |k: usize| match min(a.max[k], b.max[k]) - max(a.min[k], b.min[k]) {
        length @ 0.0.. => ratio(length, min(a.size()[k], b.size()[k])),
        _ => 0.0,
    };
    ratio(size(&a) + size(&b), size(&a.union(&b))) + common(0) * common(1) * common(2)
}

/// Items that have been [`arrange`]d.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub items: &'a [Item],
    pub starts: &'a [u8],
}

impl Run<'_> {
    /// The parts that are nodes of `height`.
    pub fn nodes(self, height: usize) -> impl Iterator<Item = Self> {
        let parts = self.starts.chunk_by(move |_, &next| usize::from(next) <= height);
        parts.scan(self.items, |rest, starts| {
            Some(Self { items: rest.split_off(..starts.len())?, starts })
        })
    }
}
