//! The ordered searches: one for any single query, and lean ones for batches.

use bytemuck::Zeroable;

use super::blockers::Blockers;
use super::interleaved::Batch;
use super::ordered::Search;
use crate::kernel::{Blocks, Measure, Nearest, spheres_in};
use crate::output::Hit;
use crate::query::{Collector, Options};
use crate::scene::tree::{Slot, Tree};
use crate::shape::{Motion, Ray, Shape};
use crate::simd::{Floats, Mask, Simd};

/// Tests the lanes of `node` that are in use and on the wanted layers.
#[cfg_attr(not(unoptimised), inline(always))]
fn test<S: Simd>(
    simd: S,
    tree: &Tree,
    node: u32,
    measure: &impl Measure,
    limit: f32,
    layers: Option<u64>,
) -> (Floats<S>, Mask<S>) {
    let bounds = tree.node(node).bounds.as_slice();
    let (floors, mut lanes) = measure.block_floors(simd, bounds, 0, limit);
    if measure.may_pass_empty_box() {
        lanes = lanes & bounds.load(simd, 0, 0).le(bounds.load(simd, 3, 0));
    }
    if layers.is_some() {
        lanes = lanes & Mask::from_bits(simd, tree.extras.on_layers(simd, node, layers));
    }
    (floors, lanes)
}

/// The value of an object whose box passed with `floor`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn value(tree: &Tree, object: Slot, measure: &impl Measure, floor: f32) -> Option<f32> {
    match tree.extras.shape(object) {
        Some(shape) => measure.value_after(floor, &shape),
        None => measure
            .exact(floor)
            .or_else(|| measure.value_after(floor, &Shape::Aabb(tree.aabb(object)))),
    }
}

/// Any query, with any goal.
pub(in crate::scene) struct Single<'a, 'b, M> {
    pub measure: &'a M,
    pub collector: &'a mut Collector<'b>,
}

impl<S: Simd, M: Measure> Search<S> for Single<'_, '_, M> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test(&self, simd: S, tree: &Tree, node: u32) -> (Floats<S>, Mask<S>) {
        let limit = self.measure.floor_limit(self.collector.limit());
        test(simd, tree, node, self.measure, limit, self.collector.options.layers)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn limit(&self) -> f32 {
        self.measure.floor_limit(self.collector.limit())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn visit(&mut self, _: S, tree: &Tree, object: Slot, floor: f32) -> bool {
        if let Some(t) = value(tree, object, self.measure, floor) {
            self.collector.offer(tree.item(object), t, || tree.shape(object));
        }
        self.collector.is_done()
    }
}

/// A query of a batch that keeps its `count` least hits, out of room for `N`.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Least<'a, M, const N: usize> {
    measure: M,
    /// Ascending [ranks](Hit::rank). Those not found yet are [`NOTHING`].
    ranks: [u64; N],
    /// The greatest value that is wanted at all, and the greatest floor that is wanted now.
    most: f32,
    limit: f32,
    index: usize,
    /// Whether a test has lanes to mask out. It is one branch in place of several.
    masks: bool,
    wanted: &'a Wanted<'a>,
}

/// What the queries of a batch have in common.
pub(in crate::scene) struct Wanted<'a> {
    pub options: &'a Options<'a>,
    /// From one to the search's room.
    pub count: usize,
    /// Whether any hit will do.
    pub any: bool,
}

const NOTHING: u64 = u64::MAX;

impl<'a, M: Measure, const N: usize> Least<'a, M, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(measure: M, limit: f32, index: usize, wanted: &'a Wanted) -> Self {
        let masks = measure.may_pass_empty_box() || wanted.options.layers.is_some();
        Self {
            most: limit,
            limit: measure.floor_limit(limit),
            masks,
            measure,
            ranks: [NOTHING; N],
            index,
            wanted,
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn hits(&self) -> impl Iterator<Item = Hit> {
        let ranks = self.ranks[..self.wanted.count.min(N)].iter();
        ranks.take_while(|&&rank| rank != NOTHING).map(|&rank| Hit::from_rank(rank))
    }
}

impl<S: Simd, M: Measure, const N: usize> Search<S> for Least<'_, M, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test(&self, simd: S, tree: &Tree, node: u32) -> (Floats<S>, Mask<S>) {
        if !self.masks {
            return self.measure.block_floors(
                simd,
                tree.node(node).bounds.as_slice(),
                0,
                self.limit,
            );
        }
        test(simd, tree, node, &self.measure, self.limit, self.wanted.options.layers)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn limit(&self) -> f32 {
        self.limit
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn visit(&mut self, _: S, tree: &Tree, object: Slot, floor: f32) -> bool {
        let id = tree.item(object);
        let Some(t) = value(tree, object, &self.measure, floor) else { return false };
        if !self.wanted.options.accepts(id) {
            return false;
        }
        // An insertion without branches: each place keeps the lesser and passes on the greater.
        let mut rank =
            core::hint::select_unpredictable(t <= self.most, Hit { id, t }.rank(), NOTHING);
        let mut last = NOTHING;
        for kept in &mut self.ranks[..if N == 1 { 1 } else { self.wanted.count.min(N) }] {
            (*kept, rank) = (rank.min(*kept), rank.max(*kept));
            last = *kept;
        }
        let tighter = self.measure.floor_limit(Hit::from_rank(last).t);
        self.limit = core::hint::select_unpredictable(last == NOTHING, self.limit, tighter);
        self.wanted.any
    }
}

/// The rays at `indices`, each for its first hit.
pub(in crate::scene) struct FirstHits<'a, I> {
    pub rays: &'a [Ray],
    pub indices: I,
    pub wanted: &'a Wanted<'a>,
    pub out: &'a mut [Option<Hit>],
    /// Stays empty unless any box will do.
    pub blockers: Blockers,
}

impl<'a, S: Simd, I: Iterator<Item = usize>> Batch<S> for FirstHits<'a, I> {
    type Search = Least<'a, Motion, 1>;

    const DROPS_SPHERES: bool = true;

    /// Half the rays that enter a sphere's bounds miss the sphere.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn clear_misses(simd: S, tree: &Tree, search: &Self::Search, leaf: u32) -> Mask<S> {
        let spheres = spheres_in(&tree.node(leaf).bounds.as_slice().fields(simd, 0));
        !search.measure.spheres(simd, &spheres, search.limit)
            & Mask::from_bits(simd, tree.extras.marks(leaf).spheres.into())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn next(&mut self, simd: S) -> Option<Self::Search> {
        loop {
            let index = self.indices.next()?;
            match Motion::of_ray(&self.rays[index]) {
                Some(motion) if self.blockers.stop(simd, &motion) => {
                    self.out[index] = Some(Hit::zeroed())
                }
                Some(motion) => {
                    return Some(Least::new(motion, motion.path.t_max, index, self.wanted));
                }
                None => self.out[index] = None,
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn any_box_will_do(&self, tree: &Tree) -> bool {
        // The kernel can pass a box that it enters at infinity, where the ray in fact runs beside
        // it. That takes an axis without motion, and a ray without end.
        let may_run_beside = |ray: &Ray| {
            (ray.t_max > 1e38)
                & ray.direction.iter().fold(false, |any, &speed| any | (speed == 0.0))
        };
        let plain =
            self.wanted.any && self.wanted.options.filters.is_empty() && !tree.extras.has_shapes();
        plain && !self.rays.iter().any(may_run_beside)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn note_blocker(&mut self, tree: &Tree, object: Slot) {
        self.blockers.offer(tree, object);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish(&mut self, search: &Self::Search, cut_short: bool) {
        // Of a search for any hit, only whether there is one is read.
        self.out[search.index] = search.hits().next().or(cut_short.then(Hit::zeroed));
    }
}

/// The most neighbours that a search of a batch has room for.
pub(in crate::scene) const MOST_NEIGHBOURS: usize = 16;

/// The neighbours of each point. Those of point `i` go to `out` from `i * wanted.count` on, and
/// their number to `counts[i]`, which starts at zero.
pub(in crate::scene) struct Neighbours<'a, I> {
    pub points: I,
    pub within: f32,
    pub wanted: &'a Wanted<'a>,
    pub out: &'a mut [Hit],
    pub counts: &'a mut [u8],
}

impl<'a, S: Simd, I: Iterator<Item = (usize, Nearest)>> Batch<S> for Neighbours<'a, I> {
    type Search = Least<'a, Nearest, MOST_NEIGHBOURS>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn next(&mut self, _: S) -> Option<Self::Search> {
        let (index, point) = self.points.next()?;
        Some(Least::new(point, self.within, index, self.wanted))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish(&mut self, search: &Self::Search, _: bool) {
        for (slot, hit) in
            self.out[search.index * self.wanted.count..].iter_mut().zip(search.hits())
        {
            *slot = hit;
            self.counts[search.index] += 1;
        }
    }
}
