//! The walk of queries that say yes or no: depth first, by lanes.
//!
//! A subtree that lies wholly inside is listed without a test. That never changes the order, so it
//! does not matter that levels may disagree on whether one is inside.

use super::count_visit;
use super::leaf::{Leaf, Tested};
use super::reached::Reached;
use crate::kernel::{Region, Scope, Split, Verdict};
use crate::output::Ids;
use crate::query::IdFilters;
use crate::query::threads::Part;
use crate::scene::tree::{LEVELS, Tree};
use crate::shape::Shape;
use crate::simd::{LANES, Lanes, Simd, set_bits};

/// What a query does at the nodes that it reaches.
pub(crate) trait Sieve {
    fn scope(&self) -> Scope;

    /// Which children of an inner node to enter. `scope` is `None` in a subtree that is held.
    fn split<S: Simd>(&self, simd: S, tree: &Tree, node: u32, scope: Option<Scope>) -> Split;

    /// The objects of a leaf that pass the filters, as bits.
    fn admitted<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32) -> u32;

    /// Which of those `lanes` may match, in a leaf that is not held.
    fn test<S: Simd>(&self, simd: S, tree: &Tree, leaf: Leaf, lanes: u32, scope: Scope) -> Tested;

    /// Tests oriented boxes that are [crossing](Tested::crossing).
    fn test_obbs<S: Simd>(&self, simd: S, obbs: &[Lanes; 18], scope: Scope) -> Verdict;

    /// The reference's answer for one of those.
    fn decide(&self, shape: &Shape) -> bool;

    /// The caller's last word on a match.
    fn filters(&self) -> &IdFilters<'_>;

    /// Whether there are no filters, so that every object in a subtree that is held matches.
    fn takes_all(&self, tree: &Tree) -> bool;
}

/// Appends the ids of the matches in one part, taking the leaves of `N` parents at once.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn walk<S: Simd, const N: usize>(
    simd: S,
    tree: &Tree,
    sieve: &impl Sieve,
    part: Part,
    out: &mut Ids,
) {
    let Some((root, top)) = tree.root() else { return };
    // Parts are shares of the root's grandchildren, counted under the children that it has, which
    // may be only two. A tree too low for that goes to the first.
    let grandchildren = tree.lanes(root).count_ones() as usize * LANES;
    let share = if top > 2 { part.of(grandchildren) } else { 0..LANES * LANES };
    if top <= 2 && part.index > 0 {
        return;
    }
    // Of a node's children, each `width` grandchildren wide from `first` on, those in the share.
    let shared = |first: usize, width: usize| {
        let below = |end: usize| (1u32 << end.min(LANES)) - 1;
        below(share.end.saturating_sub(first).div_ceil(width))
            & !below(share.start.saturating_sub(first) / width)
    };

    let (mut leaves, mut path) = (Reached::<N>::new(), [(root, Split::new(0, 0)); LEVELS]);
    let (mut level, mut node, mut scope, mut allowed) =
        (top, root, Some(sieve.scope()), shared(0, LANES));
    loop {
        if level == 0 {
            leaves.push(simd, &[root; LANES], &Split::single(sieve.scope()));
        } else if level == 1 && scope.is_none() && sieve.takes_all(tree) {
            leaves.push_whole(node);
        } else {
            let mut split = sieve.split(simd, tree, node, scope);
            split.touched &= allowed;
            if level == 1 {
                leaves.push(simd, &tree.node(node).items, &split);
            } else {
                let children = &tree.node(node).items;
                set_bits(split.touched & !split.held)
                    .for_each(|lane| tree.prefetch(children[lane % LANES]));
                path[level] = (node, split);
            }
        }
        while level <= top && path[level].1.touched == 0 {
            level += 1;
        }
        if level > top || leaves.is_full() {
            leaves.list(simd, tree, sieve, out);
        }
        if level > top {
            return;
        }
        let (parent, split) = &mut path[level];
        let lane = split.touched.trailing_zeros() as usize % LANES;
        split.touched &= split.touched - 1;
        node = tree.node(*parent).items[lane];
        scope = (split.held >> lane & 1 == 0).then(|| split.scope(lane));
        allowed = if level == top { shared(lane * LANES, 1) } else { u32::MAX };
        level -= 1;
    }
}

/// Tests the children of `node`, or holds them all if there is no `scope`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn split_node<S: Simd>(
    simd: S,
    tree: &Tree,
    region: &impl Region,
    node: u32,
    scope: Option<Scope>,
) -> Split {
    count_visit();
    match scope {
        Some(scope) => region.split(simd, &tree.node(node).bounds, scope),
        None => Split::new(u32::MAX, u32::MAX),
    }
}
