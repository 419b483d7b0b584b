//! Building and searching obvhs's trees. A slot is a position in a tree's own order of objects.
//!
//! obvhs uses another version of glam, so vectors cross over as arrays.

// The `traverse!` macro expects this name in scope.
use glam_obvhs::UVec2;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::cwbvh::CwBvh;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::ray::Ray;
use obvhs::traverse;

use crate::bench::Pair;
use crate::workloads::{self, Shape, T_MAX};

pub const SEARCH_DISTANCE: PlocSearchDistance = PlocSearchDistance::Minimum;
pub const SORT_PRECISION: SortPrecision = SortPrecision::U64;

pub fn to_aabb(aabb: &workloads::Aabb) -> Aabb {
    Aabb::new(aabb.min.to_array().into(), aabb.max.to_array().into())
}

pub fn to_ray(ray: &workloads::Ray) -> Ray {
    let (origin, direction) = (ray.origin.to_array(), ray.direction.to_array());
    Ray::new(origin.into(), direction.into(), 0.0, T_MAX)
}

pub fn all_bounds<S: Shape>(shapes: &[S]) -> Vec<Aabb> {
    shapes.iter().map(|shape| to_aabb(&shape.bounds())).collect()
}

pub fn in_tree_order<S: Copy>(shapes: &[S], indices: &[u32]) -> Vec<S> {
    indices.iter().map(|&index| shapes[index as usize]).collect()
}

/// Rebuilds `tree` with one object per leaf, reusing its allocations.
pub fn build_ploc(builder: &mut PlocBuilder, tree: &mut Bvh2, bounds: &[Aabb]) {
    let indices = (0..bounds.len() as u32).collect();
    builder.build_with_bvh(tree, SEARCH_DISTANCE, bounds, indices, SORT_PRECISION, 0);
}

/// Visits the index of each object that overlaps `query`. The tree has one object per leaf.
pub fn search_binary(tree: &Bvh2, query: Aabb, mut visit: impl FnMut(u32)) {
    tree.aabb_traverse(query, |tree, leaf| {
        visit(tree.primitive_indices[tree.nodes[leaf as usize].first_index as usize]);
        true
    });
}

/// Visits the slot of each of the `ordered` boxes that overlaps `query`.
pub fn search_wide(
    tree: &CwBvh,
    ordered: &[workloads::Aabb],
    query: &workloads::Aabb,
    mut visit: impl FnMut(usize),
) {
    let bounds = to_aabb(query);
    let mut state = tree.new_traversal([0.0; 3].into());
    let mut node;
    traverse!(tree, node, state, node.intersect_aabb(&bounds, state.oct_inv4), {
        let slot = state.primitive_id as usize;
        if ordered[slot].overlaps(query) {
            visit(slot);
        }
    });
}

/// Searches once per leaf. Taking the leaves in node order keeps the searches in cache.
pub fn find_pairs(tree: &Bvh2, pairs: &mut Vec<Pair>) {
    for leaf in tree.nodes.iter().filter(|node| node.is_leaf()) {
        let index = tree.primitive_indices[leaf.first_index as usize];
        search_binary(tree, *leaf.aabb(), |other| {
            if index < other {
                pairs.push([index, other]);
            }
        });
    }
}
