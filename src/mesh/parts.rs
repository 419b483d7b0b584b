//! A mesh's tree, for a walk that goes its own way.

use super::PlacedMesh;
use super::node::Link;
use crate::shape::Aabb;
use crate::simd::set_bits;

/// Some triangles that lie together. They and their boxes are given before the mesh's transform.
#[derive(Clone, Copy)]
pub(crate) struct Part(Link);

impl Part {
    /// Whether it holds triangles, and not smaller parts.
    pub fn is_leaf(self) -> bool {
        self.0.is_leaf()
    }
}

impl PlacedMesh {
    pub(crate) fn whole(&self) -> Part {
        Part(self.geometry.tree().root())
    }

    /// Visits the smaller parts of one that is no leaf, with their boxes. There are up to eight.
    pub(crate) fn each_part(&self, part: Part, mut visit: impl FnMut(Part, &Aabb)) {
        let node = self.geometry.tree().owned_node(part.0);
        node.children().for_each(|(link, aabb)| visit(Part(link), &aabb));
    }

    /// Visits the corners of each triangle in a leaf.
    pub(crate) fn each_triangle(&self, part: Part, mut visit: impl FnMut([[f32; 3]; 3])) {
        let room = &mut None;
        let leaf = self.geometry.tree().any_leaf(part.0, room);
        set_bits(leaf.lanes).for_each(|lane| visit(leaf.triangle(lane).corners.map(Into::into)));
    }
}
