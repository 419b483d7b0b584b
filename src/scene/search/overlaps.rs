//! Overlap queries that go level by level: a batch, sixteen at a time, and one that stops early.

use core::ops::{ControlFlow, Range};

use super::accepted;
use crate::bvh::Slot;
use crate::bvh::walk::frontier::Frontier;
use crate::kernel::{Overlap, Region, Scope};
use crate::output::{Ids, Lists};
use crate::query::{Options, Shapes};
use crate::scene::kinds::Leaf;
use crate::scene::{Scene, Tree};
use crate::shape::Aabb;
use crate::simd::{Ints, LANES, Simd, compress, dispatch, set_bits};

/// Where each query's ids end in a list.
type Ends = [usize; LANES];

/// Appends a list for each of `shapes(range)`.
pub(in crate::scene) fn overlap_each(
    scene: &Scene,
    shapes: Shapes,
    range: Range<usize>,
    options: &Options,
    out: &mut Lists<u32>,
) {
    let (mut frontier, mut queries) = (Frontier::new(), [const { None }; LANES]);
    for first in range.clone().step_by(LANES) {
        let queries = &mut queries[..LANES.min(range.end - first)];
        for (query, index) in queries.iter_mut().zip(first..) {
            *query = Overlap::new(shapes(index));
        }
        let start = out.items.len();
        let mut ends = [start; LANES];
        for tree in scene.trees() {
            let items = &mut out.items;
            let more = dispatch!(options.level, simd => list(simd, tree, &mut frontier, queries, options, items));
            interleave(items, start, &mut ends, &more);
        }
        ends[..queries.len()].iter().for_each(|&end| out.end_list_at(end));
    }
}

/// Whether anything in `tree` overlaps `shape`.
pub(in crate::scene) fn overlap_any(tree: &Tree, shape: &Overlap, options: &Options) -> bool {
    let admits = |_, node| {
        dispatch!(options.level, simd => {
            let lanes = tree.cargo.traits.on_layers(simd, node, options.layers);
            if shape.is_slanted() { lanes & touched(tree, node, shape, options) } else { lanes }
        })
    };
    let found = |_, node, lanes| {
        let leaf = Leaf::new(tree, node);
        let tested =
            dispatch!(options.level, simd => leaf.test(simd, shape, lanes, Scope::UNKNOWN));
        let is_match = |lane| {
            let slot = Slot::new(node, lane);
            (tested.crossing >> lane & 1 == 0 || shape.decide(&tree.shape(slot)))
                && options.accepts(tree.item(slot))
        };
        if set_bits(tested.lanes).any(is_match) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    dispatch!(options.level, simd => Frontier::new().probe(simd, tree, &[shape.bounds()], admits, found)).is_break()
}

/// Appends the matches of up to 16 queries.
#[inline(always)]
fn list<S: Simd>(
    simd: S,
    tree: &Tree,
    frontier: &mut Frontier,
    queries: &[Option<Overlap>],
    options: &Options,
    out: &mut Ids,
) -> Ends {
    let (mut boxes, mut ends, mut slanted) = ([Aabb::EMPTY; LANES], [out.len(); LANES], false);
    for (aabb, query) in boxes.iter_mut().zip(queries) {
        *aabb = query.as_ref().map_or(Aabb::EMPTY, Overlap::bounds);
        slanted |= query.as_ref().is_some_and(Overlap::is_slanted);
    }
    let query = |index: usize| queries[index].as_ref().expect("an invalid query meets nothing");
    let _ = frontier.probe(
        simd,
        tree,
        &boxes[..queries.len()],
        #[inline(always)]
        |index, node| {
            let lanes = tree.cargo.traits.on_layers(simd, node, options.layers);
            if slanted { lanes & touched(tree, node, query(index), options) } else { lanes }
        },
        #[inline(always)]
        |index, node, mut lanes| {
            let (query, leaf) = (query(index), Leaf::new(tree, node));
            if query.as_aabb().is_none() || leaf.kinds.exact() != 0 {
                lanes = leaf.settle(query, leaf.test(simd, query, lanes, Scope::UNKNOWN));
            }
            let lanes = accepted(tree, node, lanes, &options.filters);
            let count =
                compress(simd, Ints::load(simd, &tree.node(node).items), lanes, out.spare());
            out.advance(count);
            ends[index % LANES] = out.len();
            ControlFlow::Continue(())
        },
    );
    (1..LANES).for_each(|index| ends[index] = ends[index].max(ends[index - 1]));
    ends
}

/// The lanes of `node` that a query itself touches, where its bounds touch many more.
#[inline(never)]
fn touched(tree: &Tree, node: u32, query: &Overlap, options: &Options) -> u32 {
    dispatch!(options.level, simd => query.split(simd, &tree.node(node).bounds, Scope::UNKNOWN).touched)
}

/// Moves each query's ids from a second run of lists, which end at `more`, behind its ids in the
/// first run, which begins at `start`.
fn interleave(ids: &mut Ids, start: usize, ends: &mut Ends, more: &Ends) {
    let (middle, end) = (ends[LANES - 1], more[LANES - 1]);
    if middle == start {
        *ends = *more;
    } else if middle < end {
        // The second run goes behind both, and then the lists are put together from the back.
        let len = end - middle;
        ids.spare_slice(len);
        ids.advance(len);
        ids.copy_within(middle..end, end);
        for index in (0..LANES).rev() {
            let before =
                |ends: &Ends, first| index.checked_sub(1).map_or(first, |index| ends[index]);
            let (old, new) = (before(ends, start)..ends[index], before(more, middle)..more[index]);
            let shift = new.start - middle;
            ends[index] = old.end + shift + new.len();
            new.zip(old.end + shift..).for_each(|(from, to)| ids[to] = ids[from + len]);
            old.rev().for_each(|from| ids[from + shift] = ids[from]);
        }
        ids.truncate(end);
    }
}
