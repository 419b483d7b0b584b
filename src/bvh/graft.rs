//! Moving a whole tree, and taking in a copy of another.

use glam::Vec3A;

use super::partition::size;
use super::{Bvh, Cargo, LEVELS, Node, Place, shifted};
use crate::shape::Aabb;
use crate::simd::LANES;

/// Moves the objects in some lanes of a leaf, given with its number, and returns their new box.
pub(crate) type MoveLeaf<'a, C> = &'a mut dyn FnMut(&mut C, (u32, &mut Node), u32) -> Aabb;

/// A graft with fewer entries would waste a node, and they are put in one by one.
const LEAST_ENTRIES: usize = 4;

/// So are those of a graft that lies where this many nodes like it do already. Trees that were
/// divided by something else than place would otherwise all be searched by every query.
const CROWD: usize = 3;

impl<C: Cargo> Bvh<C> {
    /// Has the objects in a committed tree moved by `offset`, and brings its boxes along.
    pub fn shift(&mut self, offset: [f32; 3], move_leaf: MoveLeaf<C>) {
        if let Some(root) = self.root {
            self.shift_subtree(root, offset.into(), move_leaf);
        }
    }

    fn shift_subtree(&mut self, node: u32, offset: Vec3A, move_leaf: MoveLeaf<C>) -> Aabb {
        if self.height(node) == 0 {
            return self.shift_leaf(node, offset, move_leaf);
        }
        self.entries(node).fold(Aabb::EMPTY, |all, slot| {
            let child = self.item(slot);
            self.prefetch(self.node(node).items[(slot.lane() + 2) % LANES]);
            let aabb = self.shift_subtree(child, offset, move_leaf);
            self.set_aabb(slot, &aabb);
            self.summarise(child, slot);
            all.union(&aabb)
        })
    }

    #[inline]
    fn shift_leaf(&mut self, leaf: u32, offset: Vec3A, move_leaf: MoveLeaf<C>) -> Aabb {
        let (lanes, home) = (self.lanes(leaf), &mut self.homes[leaf as usize]);
        *home = shifted(home, offset);
        move_leaf(&mut self.cargo, (leaf, &mut self.nodes[leaf as usize]), lanes)
    }

    /// Adds the valid objects of a committed tree, moved by `offset`. They keep their nodes, which
    /// the commit hangs into this tree.
    pub fn graft(&mut self, other: &Self, offset: [f32; 3], move_leaf: MoveLeaf<C>) {
        let Some(root) = other.root else { return };
        let more = (other.nodes.len() - other.free.len()).saturating_sub(self.free.len());
        if self.nodes.len() + more > self.nodes.capacity() {
            self.reserve_nodes(self.nodes.len() + more + self.nodes.len() / 16 + 8);
        }
        let (graft, _) = self.copy_subtree((other, root), offset.into(), move_leaf);
        self.grafts.push(graft);
    }

    fn copy_subtree(
        &mut self,
        (other, node): (&Self, u32),
        offset: Vec3A,
        move_leaf: MoveLeaf<C>,
    ) -> (u32, Aabb) {
        let copy = self.new_node(other.height(node), Place::Loose);
        if other.height(node) > 0 {
            let all = other.entries(node).fold(Aabb::EMPTY, |all, slot| {
                let (child, aabb) = self.copy_subtree((other, other.item(slot)), offset, move_leaf);
                self.adopt(copy, child, &aabb);
                all.union(&aabb)
            });
            return (copy, all);
        }
        let (link, source) = (self.link_mut(copy), other.link(node));
        (link.lanes, link.least) = (source.lanes, source.least);
        self.nodes[copy as usize] = *other.node(node);
        self.objects += other.len(node);
        for (to, from) in self.entries(copy).zip(other.entries(node)) {
            self.cargo.placed(other.item(from), to);
            if !other.cargo.is_bare() {
                self.cargo.store(to, &other.cargo.load(from));
            }
        }
        self.homes[copy as usize] = other.homes[node as usize];
        (copy, self.shift_leaf(copy, offset, move_leaf))
    }

    /// Hangs the grafts into the tree, or makes their objects pending. Returns `false`, having lost
    /// nothing, if the tree is too tall for that.
    pub(super) fn insert_grafts(&mut self) -> bool {
        while let Some(mut graft) = self.grafts.pop() {
            let Some((mut root, _)) = self.root().filter(|_| self.len(graft) > 0) else {
                match self.len(graft) {
                    0 => self.free_node(graft),
                    _ => self.root = Some(graft),
                }
                continue;
            };
            if self.height(graft) > self.height(root) {
                (root, graft, self.root) = (graft, root, Some(graft));
            }
            let (height, aabb) = (self.height(graft), self.box_of(graft));
            if self.len(graft) < LEAST_ENTRIES || self.crowd(root, height, &aabb) >= CROWD {
                self.dissolve(graft);
                continue;
            } else if height + 1 == LEVELS {
                return false;
            } else if height == self.height(root) {
                let above = self.new_node(height + 1, Place::Loose);
                self.adopt(above, root, &self.box_of(root));
                self.root = Some(above);
            }
            if !self.insert_subtree(graft) {
                return false;
            }
            self.refit(false);
        }
        true
    }

    /// How many nodes of `height` below `node` cover the middle of `aabb`, and are not much smaller.
    fn crowd(&self, node: u32, height: usize, aabb: &Aabb) -> usize {
        let middle = Aabb::new(aabb.center(), aabb.center());
        let is_like = |other: Aabb| other.holds(&middle) && 4.0 * size(&other) >= size(aabb);
        let like = self.entries(node).filter(|&slot| is_like(self.aabb(slot)));
        match self.height(node).checked_sub(height + 1) {
            None => 0,
            Some(0) => like.count(),
            Some(_) => like.map(|slot| self.crowd(self.item(slot), height, aabb)).sum(),
        }
    }

    /// Makes grafts of a loose node's children, or its objects pending.
    fn dissolve(&mut self, node: u32) {
        for slot in self.entries(node) {
            if self.height(node) == 0 {
                let side_leaf = self.side_leaf(Place::Pending);
                self.append_copy(side_leaf, slot);
            } else {
                self.link_mut(self.item(slot)).place = Place::Loose;
                self.grafts.push(self.item(slot));
            }
        }
        self.free_node(node);
    }
}
