//! The walk of queries that say yes or no: depth first, by lanes.
//!
//! A subtree that lies wholly inside is listed without a test. That never changes the order, so it
//! does not matter that levels may disagree on whether one is inside.

use super::count_visit;
use super::leaves::Leaves;
use crate::kernel::{Region, Scope, Split, Verdict};
use crate::output::Ids;
use crate::query::threads::Part;
use crate::query::{Options, Predicate};
use crate::scene::tree::{LEVELS, Slot, Tree};
use crate::shape::{Kind, Shape};
use crate::simd::{Ints, LANES, Lanes, Simd, compress, set_bits};

/// The lanes of a leaf that may match, as bits.
#[derive(Clone, Copy)]
pub(crate) struct Tested {
    pub lanes: u32,
    /// The oriented boxes among them whose bounds cross the surface.
    pub crossing: u32,
}

/// What a query does at the nodes that it reaches.
pub(crate) trait Sieve {
    fn scope(&self) -> Scope;

    /// Which children of an inner node to enter. `scope` is `None` in a subtree that is held.
    fn split<S: Simd>(&self, simd: S, tree: &Tree, node: u32, scope: Option<Scope>) -> Split;

    /// The objects of a leaf that pass the filters, as bits.
    fn admitted<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32) -> u32;

    /// Which of those `lanes` may match, in a leaf that is not held.
    fn test<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32, lanes: u32, scope: Scope) -> Tested;

    /// Tests oriented boxes that are [crossing](Tested::crossing).
    fn test_obbs<S: Simd>(&self, simd: S, obbs: &[Lanes; 18], scope: Scope) -> Verdict;

    /// The reference's answer for one of those.
    fn decide(&self, shape: &Shape) -> bool;

    /// The caller's last word on a match.
    fn predicate(&self) -> Option<Predicate<'_>>;

    /// Whether there are no filters, so that every object in a subtree that is held matches.
    fn takes_all(&self, tree: &Tree) -> bool;
}

/// Appends the ids of the matches in one part.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn walk<S: Simd>(simd: S, tree: &Tree, sieve: &impl Sieve, part: Part, out: &mut Ids) {
    let Some((root, top)) = tree.root() else { return };
    // Parts are shares of the root's grandchildren. A tree too low for that goes to the first.
    let share = if top > 2 { part.of(LANES * LANES) } else { 0..LANES * LANES };
    if top <= 2 && part.index > 0 {
        return;
    }
    // Of the children of a node that spans `16 * width` grandchildren from `first`, those in the share.
    let shared = |first: usize, width: usize| {
        let below = |end: usize| (1u32 << end.min(LANES)) - 1;
        below(share.end.saturating_sub(first).div_ceil(width))
            & !below(share.start.saturating_sub(first) / width)
    };

    let (mut leaves, mut path) = (Leaves::new(), [(root, Split::new(0, 0)); LEVELS]);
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

/// The objects among the `lanes` of `leaf` that may match.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn test_leaf<S: Simd>(
    simd: S,
    tree: &Tree,
    region: &impl Region,
    leaf: u32,
    lanes: u32,
    scope: Scope,
) -> Tested {
    count_visit();
    let marks = tree.extras.marks(leaf);
    let (spheres, obbs) = (lanes & u32::from(marks.spheres), lanes & u32::from(marks.obbs));
    let boxes = lanes & !(spheres | obbs);
    let decide = |lane| region.decide(&tree.shape(Slot::new(leaf, lane)));
    let mut matches = 0;
    if boxes != 0 {
        matches |= region
            .test(simd, Kind::Aabb, tree.node(leaf).bounds.as_slice(), scope)
            .settle(boxes.into(), decide);
    }
    if spheres != 0 {
        matches |= region
            .test(simd, Kind::Sphere, tree.extras.spheres(&marks).as_slice(), scope)
            .settle(spheres.into(), decide);
    }
    let mut tested = Tested { lanes: matches as u32, crossing: 0 };
    if obbs != 0 {
        let [touched, held] = region.classify(simd, &tree.node(leaf).bounds, scope);
        (tested.lanes, tested.crossing) = (tested.lanes | obbs & touched, obbs & touched & !held);
    }
    tested
}

/// The objects that match, for a query that meets too few oriented boxes to pack them.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn settle(tree: &Tree, region: &impl Region, leaf: u32, tested: Tested) -> u32 {
    let misses = |lane| !region.decide(&tree.shape(Slot::new(leaf, lane)));
    set_bits(tested.crossing)
        .fold(tested.lanes, |lanes, lane| lanes ^ u32::from(misses(lane)) << lane)
}

/// Those `lanes` of `leaf` whose ids the predicate accepts.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn accepted(
    tree: &Tree,
    leaf: u32,
    mut lanes: u32,
    predicate: Option<Predicate>,
) -> u32 {
    if let Some(accepts) = predicate {
        for lane in set_bits(lanes) {
            lanes ^= u32::from(!accepts(tree.item(Slot::new(leaf, lane)))) << lane;
        }
    }
    lanes
}

/// Appends the ids in those `lanes` of `leaf`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn emit_ids<S: Simd>(simd: S, tree: &Tree, leaf: u32, lanes: u32, out: &mut Ids) {
    let count = compress(simd, Ints::load(simd, &tree.node(leaf).items), lanes, out.spare());
    out.advance(count);
}

/// Lists the matches of a region.
pub(crate) struct Select<'a, R> {
    pub region: &'a R,
    pub options: &'a Options<'a>,
}

impl<R: Region> Sieve for Select<'_, R> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn scope(&self) -> Scope {
        self.region.scope()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, tree: &Tree, node: u32, scope: Option<Scope>) -> Split {
        let mut split = split_node(simd, tree, self.region, node, scope);
        split.touched &= tree.lanes(node) & tree.extras.on_layers(simd, node, self.options.layers);
        split
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn admitted<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32) -> u32 {
        tree.lanes(leaf) & tree.extras.on_layers(simd, leaf, self.options.layers)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32, lanes: u32, scope: Scope) -> Tested {
        test_leaf(simd, tree, self.region, leaf, lanes, scope)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test_obbs<S: Simd>(&self, simd: S, obbs: &[Lanes; 18], scope: Scope) -> Verdict {
        self.region.test(simd, Kind::Obb, obbs.as_slice(), scope)
    }

    fn decide(&self, shape: &Shape) -> bool {
        self.region.decide(shape)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn predicate(&self) -> Option<Predicate<'_>> {
        self.options.predicate
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_all(&self, _: &Tree) -> bool {
        self.options.layers.is_none() && self.options.predicate.is_none()
    }
}
