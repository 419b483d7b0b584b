//! The walk of queries that say yes or no: depth first, by lanes.
//!
//! A subtree that lies wholly inside is listed without a test. That never changes the order, so it
//! does not matter that levels may disagree on whether one is inside.

use super::count_visit;
use crate::kernel::{Region, Scope, Split};
use crate::output::Ids;
use crate::query::Options;
use crate::query::threads::Part;
use crate::scene::tree::{LEVELS, Slot, Tree};
use crate::shape::{Kind, Shape};
use crate::simd::{Ints, LANES, Simd, compress, prefetch, set_bits};

/// The lanes of a leaf that may match, as bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tested {
    pub lanes: u32,
    /// The oriented boxes among them whose bounds cross the surface of a first region, and of a
    /// second.
    pub crossing: [u32; 2],
}

/// What a query does at the nodes that it reaches. `scope` is `None` in a subtree that is held.
pub(crate) trait Sieve {
    fn scope(&self) -> Scope;

    /// Which children of an inner node to enter.
    fn split<S: Simd>(&self, simd: S, tree: &Tree, node: u32, scope: Option<Scope>) -> Split;

    /// Which objects of a leaf may match.
    fn leaf<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32, scope: Option<Scope>) -> Tested;

    /// Which of those do, as bits. Other leaves are tested in between, while their shapes load.
    fn settle(&self, tree: &Tree, leaf: u32, scope: Scope, tested: Tested) -> u32;

    /// Whether every object in a subtree that is held matches.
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
    if top == 0 {
        let tested = sieve.leaf(simd, tree, root, Some(sieve.scope()));
        return emit_ids(simd, tree, root, sieve.settle(tree, root, sieve.scope(), tested), out);
    }
    // Of the children of a node that spans `16 * width` grandchildren from `first`, those in the share.
    let shared = |first: usize, width: usize| {
        let below = |end: usize| (1u32 << end.min(LANES)) - 1;
        below(share.end.saturating_sub(first).div_ceil(width))
            & !below(share.start.saturating_sub(first) / width)
    };

    let takes_all = sieve.takes_all(tree);
    let mut path = [(root, Split::new(0, 0)); LEVELS];
    let (mut level, mut node, mut scope, mut allowed) =
        (top, root, Some(sieve.scope()), shared(0, LANES));
    loop {
        let mut split = sieve.split(simd, tree, node, scope);
        split.touched &= allowed;
        match (level, scope) {
            (1, None) if takes_all => whole_leaves(tree, node, out),
            (1, _) => leaves(simd, tree, sieve, node, &split, out),
            _ => path[level] = (node, split),
        }
        while level <= top && path[level].1.touched == 0 {
            level += 1;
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
        tree.prefetch(tree.node(*parent).items[split.touched.trailing_zeros() as usize % LANES]);
    }
}

/// Visits the leaves under `twig`. Held and tested leaves get loops of their own, because a branch
/// between them could not be predicted.
#[cfg_attr(not(unoptimised), inline(always))]
fn leaves<S: Simd>(
    simd: S,
    tree: &Tree,
    sieve: &impl Sieve,
    twig: u32,
    split: &Split,
    out: &mut Ids,
) {
    let (leaves, mut tested) = (&tree.node(twig).items, [Tested::default(); LANES]);
    let (crossing, held) = (split.touched & !split.held, split.touched & split.held);
    if tree.extras.has_shapes() {
        set_bits(crossing).for_each(|lane| tree.extras.prefetch_spheres(leaves[lane % LANES]));
    }
    for lane in set_bits(crossing).map(|lane| lane % LANES) {
        tested[lane] = sieve.leaf(simd, tree, leaves[lane], Some(split.scope(lane)));
    }
    for lane in set_bits(held).map(|lane| lane % LANES) {
        tested[lane] = sieve.leaf(simd, tree, leaves[lane], None);
    }
    let (room, mut count) = (out.spare::<{ LANES * LANES }>(), 0);
    for lane in set_bits(split.touched).map(|lane| lane % LANES) {
        let matches = sieve.settle(tree, leaves[lane], split.scope(lane), tested[lane]);
        let ids = Ints::load(simd, &tree.node(leaves[lane]).items);
        count +=
            compress(simd, ids, matches, room[count..].first_chunk_mut().expect("16 leaves fit"));
    }
    out.advance(count);
}

/// Appends every id under `twig`. A leaf's are packed at its front, so each leaf is one copy.
#[cfg_attr(not(unoptimised), inline(always))]
fn whole_leaves(tree: &Tree, twig: u32, out: &mut Ids) {
    let (room, mut count) = (out.spare::<{ LANES * LANES }>(), 0);
    for &leaf in &tree.node(twig).items[..tree.lanes(twig).count_ones() as usize] {
        room[count..count + LANES].copy_from_slice(&tree.node(leaf).items);
        count += tree.lanes(leaf).count_ones() as usize;
    }
    out.advance(count);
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

/// The objects among the `lanes` of `leaf` that may match, and the oriented boxes among those that
/// are left to [`missed`].
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn test_leaf<S: Simd>(
    simd: S,
    tree: &Tree,
    region: &impl Region,
    leaf: u32,
    lanes: u32,
    scope: Scope,
) -> (u32, u32) {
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
    if obbs == 0 {
        return (matches as u32, 0);
    }
    let (split, shapes) =
        (region.split(simd, &tree.node(leaf).bounds, scope), tree.extras.obbs(&marks));
    let crossing = obbs & split.touched & !split.held;
    set_bits(crossing).for_each(|lane| prefetch(&shapes[lane % LANES]));
    (matches as u32 | obbs & split.touched, crossing)
}

/// The oriented boxes in the `crossing` lanes of `leaf` that do not match.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn missed(
    tree: &Tree,
    region: &impl Region,
    leaf: u32,
    crossing: u32,
    scope: Scope,
) -> u32 {
    if crossing == 0 {
        return 0;
    }
    let shapes = tree.extras.obbs(&tree.extras.marks(leaf));
    let misses = |lane: usize| !region.decide_in(&Shape::Obb(shapes[lane % LANES]), scope);
    set_bits(crossing).fold(0, |missed, lane| missed | u32::from(misses(lane)) << lane)
}

/// Those `lanes` of `leaf` whose ids the predicate accepts.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn accepted(tree: &Tree, leaf: u32, mut lanes: u32, options: &Options) -> u32 {
    if let Some(accepts) = options.predicate {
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
    fn leaf<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32, scope: Option<Scope>) -> Tested {
        let lanes = tree.lanes(leaf) & tree.extras.on_layers(simd, leaf, self.options.layers);
        let (lanes, crossing) = match scope {
            Some(scope) => test_leaf(simd, tree, self.region, leaf, lanes, scope),
            None => (lanes, 0),
        };
        Tested { lanes, crossing: [crossing, 0] }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn settle(&self, tree: &Tree, leaf: u32, scope: Scope, tested: Tested) -> u32 {
        let lanes = tested.lanes & !missed(tree, self.region, leaf, tested.crossing[0], scope);
        accepted(tree, leaf, lanes, self.options)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_all(&self, _: &Tree) -> bool {
        self.options.layers.is_none() && self.options.predicate.is_none()
    }
}
