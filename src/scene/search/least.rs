//! The searches for the least values: one for any query, and a lean one for rays and batches.
//!
//! Each tree is searched in turn, starting from the hits in those before.

use alloc::borrow::Cow;
use core::hint::select_unpredictable;
use core::ops::Range;

use bytemuck::Zeroable;

use super::blockers::Blockers;
use super::meshes::{self, OnMesh};
use super::packet;
use crate::bvh::Slot;
use crate::bvh::walk::interleaved::{self, Batch};
use crate::bvh::walk::ordered::{self, Search, Trail};
use crate::kernel::{Blocks, Measure, Nearest};
use crate::output::{Hit, Lists};
use crate::query::{AnyMeasure, Best, Collector, Options, Shapes, with_measure};
use crate::scene::kinds::Leaf;
use crate::scene::{Objects, Scene, Tree};
use crate::shape::float::min;
use crate::shape::{Motion, Ray, Shape};
use crate::simd::{Floats, LANES, Mask, Simd, dispatch, set_bits};

/// After this many hits that tie with the worst, a search takes itself to be in a pile.
const PILE: u8 = 8;

/// Tests the lanes of `node` that are in use and on the wanted layers. In a `pile` it also drops
/// those that can at best tie with that hit, and would lose by their ids.
#[cfg_attr(not(unoptimised), inline(always))]
fn test<S: Simd>(
    simd: S,
    (tree, node): (&Tree, u32),
    measure: &impl Measure,
    limit: f32,
    layers: Option<u64>,
    pile: Option<Hit>,
) -> (Floats<S>, Mask<S>) {
    #[cold]
    fn losers(
        tree: &Tree,
        node: u32,
        measure: &impl Measure,
        floors: [f32; LANES],
        lanes: u32,
        worst: Hit,
    ) -> u32 {
        let loses = |&lane: &usize| {
            let slot = Slot::new(node, lane);
            tree.least_item(slot) >= worst.id
                && measure.least_value(floors[lane], &tree.aabb(slot)) >= worst.t
        };
        set_bits(lanes).filter(loses).fold(0, |all, lane| all | 1 << lane)
    }
    let bounds = tree.node(node).bounds.as_slice();
    let (floors, mut lanes) = measure.block_floors(simd, bounds, 0, limit);
    if measure.may_pass_empty_box() {
        lanes = lanes & bounds.load(simd, 0, 0).le(bounds.load(simd, 3, 0));
    }
    if layers.is_some() {
        lanes = lanes & Mask::from_bits(simd, tree.cargo.traits.on_layers(simd, node, layers));
    }
    if let Some(worst) = pile {
        let bits = lanes.bits();
        lanes = Mask::from_bits(
            simd,
            bits ^ losers(tree, node, measure, floors.to_array(), bits, worst),
        );
    }
    (floors, lanes)
}

/// The value of an object whose box passed with `floor`. That of a mesh is left to `on_mesh`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn value(
    (tree, object): (&Tree, Slot),
    measure: &impl Measure,
    floor: f32,
    on_mesh: impl FnOnce(&Shape) -> Option<f32>,
) -> Option<f32> {
    match &tree.cargo.shapes.get(object) {
        Some(Cow::Borrowed(shape @ Shape::Mesh(_))) => on_mesh(shape),
        Some(shape) => measure.value_after(floor, shape),
        // With `or_else`, the compiler leaves this out of line.
        None => match measure.exact(floor) {
            None => measure.value_after(floor, &Shape::Aabb(tree.aabb(object))),
            exact => exact,
        },
    }
}

/// Offers `collector` every object whose value may be within its limit.
pub(in crate::scene) fn measure(scene: &Scene, measure: AnyMeasure, collector: &mut Collector) {
    for tree in scene.trees() {
        if !collector.is_done() {
            with_measure!(measure => dispatch!(collector.options.level, simd => {
                ordered::walk(simd, tree, &mut { Trail::NEW }, &mut Single { scene, measure, collector, ties: 0 })
            }));
        }
    }
}

/// Any query, with any goal.
struct Single<'a, 'b, M> {
    scene: &'a Scene,
    measure: &'a M,
    collector: &'a mut Collector<'b>,
    ties: u8,
}

impl<S: Simd, M: Measure + OnMesh> Search<S, Objects> for Single<'_, '_, M> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test(&self, simd: S, tree: &Tree, node: u32) -> (Floats<S>, Mask<S>) {
        let Self { measure, collector, ties, .. } = self;
        let (limit, pile) =
            (measure.floor_limit(collector.limit()), (*ties >= PILE).then(|| collector.worst()));
        test(simd, (tree, node), *measure, limit, collector.options.layers, pile)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn limit(&self) -> f32 {
        self.measure.floor_limit(self.collector.limit())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn visit(&mut self, _: S, tree: &Tree, object: Slot, floor: f32) -> bool {
        let is_costly = tree.cargo.shapes.kinds(object.node()).costly() >> object.lane() & 1 == 1;
        if is_costly && !self.collector.options.accepts(tree.item(object)) {
            return false;
        }
        let on_mesh = |shape: &Shape| {
            meshes::offer(self.scene, (tree.item(object), shape), self.measure, self.collector);
            None
        };
        if let Some(t) = value((tree, object), self.measure, floor, on_mesh) {
            self.ties = self.ties.saturating_add(u8::from(t == self.collector.worst().t));
            self.collector.offer(tree.item(object), t, || tree.shape(object));
        }
        self.collector.is_done()
    }
}

/// What the queries of a batch have in common.
pub(in crate::scene) struct Wanted<'a> {
    pub scene: &'a Scene,
    pub options: &'a Options<'a>,
    /// From one to the search's room.
    pub count: usize,
    /// Whether any hit will do.
    pub any: bool,
}

impl Wanted<'_> {
    /// The value of the mesh under an id whose bounds passed with `floor`, unless that is over
    /// `most`.
    #[inline(never)]
    pub(super) fn value_on(
        &self,
        mesh: (u32, &Shape),
        measure: &impl OnMesh,
        floor: f32,
        most: f32,
    ) -> Option<f32> {
        self.options.accepts(mesh.0).then(|| measure.least(self, mesh, floor, most))?
    }
}

/// A query without hooks that keeps its least hits, out of room for `N`.
#[derive(Clone, Copy)]
struct Least<'a, M, const N: usize> {
    measure: M,
    best: Best<N>,
    /// The greatest value that is wanted at all, and the greatest floor that is wanted now.
    most: f32,
    limit: f32,
    /// Its place in its batch.
    index: u32,
    /// Whether a test has lanes to mask out. It is one branch in place of several.
    masks: bool,
    ties: u8,
    wanted: &'a Wanted<'a>,
}

impl<'a, M: Measure, const N: usize> Least<'a, M, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(measure: M, most: f32, index: usize, wanted: &'a Wanted) -> Self {
        let masks = measure.may_pass_empty_box() || wanted.options.layers.is_some();
        let (limit, best) = (measure.floor_limit(most), Best::new(wanted.count));
        Self { measure, best, most, limit, index: index as u32, masks, ties: 0, wanted }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn offer(&mut self, hit: Hit) {
        self.best.offer(hit, hit.t <= self.most);
        let worst = self.best.worst().t;
        let tighter = self.measure.floor_limit(worst);
        self.limit = select_unpredictable(worst.is_nan(), self.limit, tighter);
    }
}

impl<S: Simd, M: Measure + OnMesh, const N: usize> Search<S, Objects> for Least<'_, M, N> {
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
        let pile = (self.ties >= PILE).then(|| self.best.worst());
        test(simd, (tree, node), &self.measure, self.limit, self.wanted.options.layers, pile)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn limit(&self) -> f32 {
        self.limit
    }

    /// A search for neighbours wants most of the spheres whose bounds pass.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn has_clear_misses(tree: &Tree) -> bool {
        N == 1 && tree.cargo.shapes.has_round()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn clear_misses(&self, simd: S, tree: &Tree, leaf: u32) -> Mask<S> {
        Leaf::new(tree, leaf).clear_misses(simd, &self.measure, self.limit)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn visit(&mut self, _: S, tree: &Tree, object: Slot, floor: f32) -> bool {
        let id = tree.item(object);
        let on_mesh = |shape: &Shape| {
            self.wanted.value_on(
                (id, shape),
                &self.measure,
                floor,
                min(self.best.worst().t, self.most),
            )
        };
        let Some(t) = value((tree, object), &self.measure, floor, on_mesh) else { return false };
        if !self.wanted.options.accepts(id) {
            return false;
        }
        self.ties = self.ties.saturating_add(u8::from(t == self.best.worst().t));
        self.masks |= self.ties >= PILE;
        self.offer(Hit { id, t });
        self.wanted.any
    }
}

/// The first hit of one ray.
#[inline]
pub(in crate::scene) fn cast_ray(ray: &Ray, wanted: &Wanted) -> Option<Hit> {
    dispatch!(wanted.options.level, simd => {
        let mut search = Least::<_, 1>::new(Motion::of_ray(ray)?, ray.t_max, 0, wanted);
        let mut trail = Trail::NEW;
        for tree in wanted.scene.trees() {
            ordered::walk(simd, tree, &mut trail, &mut search);
            if wanted.any && search.best.hits().next().is_some() {
                break;
            }
        }
        search.best.hits().next()
    })
}

/// The first hit of each ray.
pub(in crate::scene) fn cast_rays(rays: &[Ray], wanted: &Wanted, out: &mut [Option<Hit>]) {
    const RUN: usize = 64 * LANES;
    let level = wanted.options.level;
    for (rays, out) in rays.chunks(RUN).zip(out.chunks_mut(RUN)) {
        out.fill(None);
        for tree in wanted.scene.trees() {
            let packed = dispatch!(level, simd => packet::cast_runs(simd, tree, rays, wanted, out));
            let runs = !packed & u64::MAX >> (64 - rays.len().div_ceil(LANES));
            dispatch!(level, simd => {
                let blockers = Blockers::new(simd, tree);
                interleaved::run(simd, tree, &mut FirstHits { rays, runs, first: 0, lanes: 0, wanted, out, blockers });
            });
        }
    }
}

/// Some rays, each for its first hit.
struct FirstHits<'a> {
    rays: &'a [Ray],
    /// The runs of 16 that are left, and the rays that are left of the one from `first` on, as
    /// bits.
    runs: u64,
    first: usize,
    lanes: u32,
    wanted: &'a Wanted<'a>,
    out: &'a mut [Option<Hit>],
    /// Stays empty unless any box will do.
    blockers: Blockers,
}

impl FirstHits<'_> {
    /// Opens the next run that has a ray which no blocker stops.
    #[inline(never)]
    fn open_run(&mut self) -> Option<()> {
        while self.lanes == 0 {
            self.first = set_bits(self.runs).next()? * LANES;
            self.runs &= self.runs - 1;
            let rays = &self.rays[self.first..];
            let stopped = self.blockers.stop(self.wanted.options.level, rays);
            set_bits(stopped).for_each(|lane| self.out[self.first + lane] = Some(Hit::zeroed()));
            self.lanes = ((1 << rays.len().min(LANES)) - 1) ^ stopped;
        }
        Some(())
    }
}

impl<'a, S: Simd> Batch<S, Objects> for FirstHits<'a> {
    type Search = Least<'a, Motion<'a>, 1>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn next(&mut self) -> Option<Self::Search> {
        loop {
            if self.lanes == 0 {
                self.open_run()?;
            }
            let index = self.first + self.lanes.trailing_zeros() as usize;
            self.lanes &= self.lanes - 1;
            let (ray, earlier) = (&self.rays[index], self.out[index]);
            match Motion::of_ray(ray) {
                Some(_) if self.wanted.any && earlier.is_some() => {}
                Some(motion) => {
                    let mut search = Least::new(motion, ray.t_max, index, self.wanted);
                    earlier.into_iter().for_each(|hit| search.offer(hit));
                    return Some(search);
                }
                None => {}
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
        let plain = self.wanted.any
            && self.wanted.options.filters.is_empty()
            && !tree.cargo.shapes.has_exact();
        plain && !self.rays.iter().any(may_run_beside)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn note_blocker(&mut self, tree: &Tree, object: Slot) {
        self.blockers.offer(tree, object);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish(&mut self, search: &Self::Search, cut_short: bool) {
        // Of a search for any hit, only whether there is one is read.
        let hit = select_unpredictable(cut_short, Hit::zeroed(), search.best.worst());
        self.out[search.index as usize] = (!hit.t.is_nan()).then_some(hit);
    }
}

/// The most neighbours that a search of a batch has room for.
pub(in crate::scene) const MOST_NEIGHBOURS: usize = 16;

/// Appends a list of neighbours for each of `points(range)`, which are all points.
pub(in crate::scene) fn neighbours(
    (points, range): (Shapes, Range<usize>),
    within: f32,
    wanted: &Wanted,
    out: &mut Lists<Hit>,
) {
    const RUN: usize = 1024;
    for start in range.clone().step_by(RUN) {
        let (len, mut counts) = (RUN.min(range.end - start), [0; RUN]);
        for tree in wanted.scene.trees() {
            let points = (0..len).filter_map(|index| {
                Some((index, Nearest::of_point(points(start + index).as_point()?)?))
            });
            let room = out.items.spare_slice(len * wanted.count);
            let mut batch = Neighbours { points, within, wanted, out: room, counts: &mut counts };
            dispatch!(wanted.options.level, simd => interleaved::run(simd, tree, &mut batch));
        }
        // Close the gaps left by points with too few neighbours.
        let mut gap = 0;
        for found in counts[..len].iter().map(|&found| usize::from(found)) {
            if gap > 0 && found > 0 {
                out.items.spare_slice(0).copy_within(gap..gap + found, 0);
            }
            out.items.advance(found);
            out.end_list();
            gap += wanted.count - found;
        }
    }
}

/// The neighbours of each point. Those of point `i` lie in `out` from `i * wanted.count` on, and
/// their number in `counts[i]`.
struct Neighbours<'a, I> {
    points: I,
    within: f32,
    wanted: &'a Wanted<'a>,
    out: &'a mut [Hit],
    counts: &'a mut [u8],
}

impl<'a, S: Simd, I: Iterator<Item = (usize, Nearest<'a>)>> Batch<S, Objects>
    for Neighbours<'a, I>
{
    type Search = Least<'a, Nearest<'a>, MOST_NEIGHBOURS>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn next(&mut self) -> Option<Self::Search> {
        let (index, point) = self.points.next()?;
        let mut search = Least::new(point, self.within, index, self.wanted);
        let earlier = &self.out[index * self.wanted.count..][..self.counts[index].into()];
        earlier.iter().for_each(|&hit| search.offer(hit));
        Some(search)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish(&mut self, search: &Self::Search, _: bool) {
        let index = search.index as usize;
        let slots = self.out[index * self.wanted.count..].iter_mut();
        self.counts[index] =
            slots.zip(search.best.hits()).map(|(slot, hit)| *slot = hit).count() as u8;
    }
}
