//! Moving a whole tree, and taking in a copy of another.

use glam::Vec3A;

use super::{Bvh, Cargo, Node, Place, shifted};
use crate::shape::Aabb;
use crate::simd::LANES;

/// Moves the objects in some lanes of a leaf, given with its number, and returns their new box.
pub(crate) type MoveLeaf<'a, C> = &'a mut dyn FnMut(&mut C, (u32, &mut Node), u32) -> Aabb;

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
    /// the commit [hangs](super::crown) into this tree.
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
        self.cargo.filled(copy, &other.node(node).items[..other.len(node)]);
        if !other.cargo.is_bare() {
            for (to, from) in self.entries(copy).zip(other.entries(node)) {
                self.cargo.import(&other.cargo, from, to);
            }
        }
        self.homes[copy as usize] = other.homes[node as usize];
        (copy, self.shift_leaf(copy, offset, move_leaf))
    }
}
