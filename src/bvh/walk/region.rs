//! The walk of queries that say yes or no: depth first, by lanes.
//!
//! A subtree that lies wholly inside is listed without a test. That never changes the order, so it
//! does not matter that levels may disagree on whether one is inside.

use crate::bvh::{Bvh, Cargo, LEVELS};
use crate::kernel::{Scope, Split};
use crate::simd::{LANES, Simd, set_bits};
use crate::threads::Part;

/// What a query does at the nodes that it reaches, which come in the order of the tree.
pub(crate) trait Visitor<S: Simd> {
    /// Which children of an inner node to enter. `scope` is `None` in a subtree that is held.
    fn split(&self, simd: S, node: u32, scope: Option<Scope>) -> Split;

    /// Takes the `leaves` of one parent, of which `split` says how they lie.
    fn take_leaves(&mut self, simd: S, leaves: &[u32; LANES], split: &Split);

    /// Takes a parent of leaves that is held, if it can without a look inside.
    fn takes_whole(&mut self, parent: u32) -> bool;

    /// Is called after every step. With `last`, nothing more will come.
    fn catch_up(&mut self, simd: S, last: bool);
}

/// Walks one part of `tree`, starting from what `scope` says of all of it.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn walk<S: Simd>(
    simd: S,
    tree: &Bvh<impl Cargo>,
    scope: Scope,
    part: Part,
    visitor: &mut impl Visitor<S>,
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

    let (mut path, alone) = ([(root, Split::new(0, 0)); LEVELS], Split::single(scope));
    let (mut level, mut node, mut scope, mut allowed) = (top, root, Some(scope), shared(0, LANES));
    loop {
        if level == 0 {
            visitor.take_leaves(simd, &[root; LANES], &alone);
        } else if !(level == 1 && scope.is_none() && visitor.takes_whole(node)) {
            let mut split = visitor.split(simd, node, scope);
            split.touched &= allowed & tree.lanes(node);
            if level == 1 {
                visitor.take_leaves(simd, &tree.node(node).items, &split);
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
        visitor.catch_up(simd, level > top);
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
