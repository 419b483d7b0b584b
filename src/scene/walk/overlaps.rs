//! A batch of overlap queries, sixteen at a time.

use core::ops::ControlFlow;

use super::boxes::Frontier;
use super::leaf::{Leaf, accepted, emit_ids, settle, test_leaf};
use crate::kernel::{Overlap, Scope};
use crate::output::Lists;
use crate::query::Options;
use crate::scene::tree::Tree;
use crate::shape::Aabb;
use crate::simd::{LANES, Simd};

/// Appends a list for each of up to 16 queries.
#[inline(always)]
pub(in crate::scene) fn list<S: Simd>(
    simd: S,
    tree: &Tree,
    frontier: &mut Frontier,
    queries: &[Option<Overlap>],
    options: &Options,
    out: &mut Lists<u32>,
) {
    let (mut boxes, mut ends) = ([Aabb::EMPTY; LANES], [0; LANES]);
    for (aabb, query) in boxes.iter_mut().zip(queries) {
        *aabb = query.as_ref().map_or(Aabb::EMPTY, Overlap::bounds);
    }
    let mut end = out.items.len();
    let items = &mut out.items;
    let _ = frontier.probe(
        simd,
        tree,
        &boxes[..queries.len()],
        #[inline(always)]
        |_, node| tree.extras.on_layers(simd, node, options.layers),
        #[inline(always)]
        |index, leaf, mut lanes| {
            let query = queries[index].as_ref().expect("an invalid query meets nothing");
            let marks = tree.extras.marks(leaf);
            if query.as_aabb().is_none() || marks.spheres | marks.obbs != 0 {
                let tested =
                    test_leaf(simd, tree, query, Leaf { node: leaf, marks }, lanes, Scope::UNKNOWN);
                lanes = settle(tree, query, leaf, tested);
            }
            emit_ids(simd, tree, leaf, accepted(tree, leaf, lanes, &options.filters), items);
            ends[index % LANES] = items.len();
            ControlFlow::Continue(())
        },
    );
    for &reached in &ends[..queries.len()] {
        end = end.max(reached);
        out.end_list_at(end);
    }
}
