//! Sixteen rays that go the same way, as one search.
//!
//! The packet's *hull* is a slab test that passes whatever any of its rays passes. It tests a
//! node's 16 lanes at once; the rays then test each lane that it picks, 16 rays at once (Wald,
//! Boulos and Shirley, "Ray Tracing Deformable Scenes using Dynamic Bounding Volume Hierarchies",
//! 2007). Each ray does the arithmetic that it would do alone, so the results are the same.

use super::least::{Wanted, value};
use crate::bvh::Slot;
use crate::bvh::walk::count_visit;
use crate::bvh::walk::ordered::{self, Search, Trail};
use crate::counts::count;
use crate::kernel::{RayLanes, slab_test};
use crate::output::Hit;
use crate::scene::{Objects, Tree};
use crate::shape::{Motion, Ray, Shape, Slabs};
use crate::simd::{Floats, Ints, LANES, Mask, Simd, set_bits};

/// The limit of a ray that is finished.
const FINISHED: f32 = -1.0;

struct Packet<'a, S: Simd> {
    rays: &'a [Ray; LANES],
    lanes: RayLanes<S>,
    hull: Slabs,
    wanted: &'a Wanted<'a>,
    /// Each ray's hit. Until it has one, its `t` is infinite.
    ts: [f32; LANES],
    ids: [u32; LANES],
    /// The greatest entry time that each ray still wants, and the greatest of those.
    limits: [f32; LANES],
    limit: f32,
    /// Falls with every test of a box, and rises with every ray that enters one.
    credit: i32,
}

/// A packet gives up once it has tested this many more boxes than its rays have entered: with less
/// than a ray to a box, single rays are faster.
const CREDIT: i32 = 128;

/// Casts each run of 16 rays as a packet where that pays, and returns those runs as bits.
#[inline(always)]
pub(super) fn cast_runs<S: Simd>(
    simd: S,
    tree: &Tree,
    rays: &[Ray],
    wanted: &Wanted,
    out: &mut [Option<Hit>],
) -> u64 {
    let (mut trail, mut packed, mut failures) = (Trail::NEW, 0, 0);
    for (index, (rays, out)) in rays.as_chunks().0.iter().zip(out.as_chunks_mut().0).enumerate() {
        if cast(simd, tree, &mut trail, rays, wanted, out) {
            packed |= 1 << index;
        } else {
            failures += 1;
        }
        if failures > 4 + index / 2 {
            break;
        }
    }
    packed
}

/// Casts `rays` together, for better hits than those in `out`. Returns `false` with `out` untouched
/// if that does not pay.
#[cfg_attr(not(unoptimised), inline(always))]
fn cast<S: Simd>(
    simd: S,
    tree: &Tree,
    trail: &mut Trail,
    rays: &[Ray; LANES],
    wanted: &Wanted,
    out: &mut [Option<Hit>; LANES],
) -> bool {
    let Some((lanes, hull)) = RayLanes::new(simd, rays) else { return false };
    let limits = lanes.limit.to_array();
    let mut packet = Packet {
        rays,
        lanes,
        hull,
        wanted,
        ts: [f32::INFINITY; LANES],
        ids: [0; LANES],
        limits,
        limit: hull.limit,
        credit: CREDIT,
    };
    if out.iter().any(Option::is_some) {
        let lasts = packet.lanes.last.to_array();
        (0..LANES).for_each(|ray| {
            out[ray].into_iter().for_each(|hit| packet.offer(ray, hit, lasts[ray]))
        });
        packet.limit = Floats::load(simd, &packet.limits).greatest();
    }
    ordered::walk(simd, tree, trail, &mut packet);
    if packet.credit < 0 {
        return false;
    }
    count!(packed += LANES);
    for ((out, t), id) in out.iter_mut().zip(packet.ts).zip(packet.ids) {
        *out = (t < f32::INFINITY).then_some(Hit { id, t });
    }
    true
}

impl<S: Simd> Packet<'_, S> {
    /// Takes in a hit of one ray, whose `last` time is that.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn offer(&mut self, ray: usize, Hit { id, t }: Hit, last: f32) {
        if (t, id) < (self.ts[ray], self.ids[ray]) {
            (self.ts[ray], self.ids[ray]) = (t, id);
        }
        if self.wanted.any || self.ts[ray] < last {
            self.limits[ray] = if self.wanted.any { FINISHED } else { self.ts[ray] };
        }
    }

    /// When each ray enters the box at `slot`, and the rays that do so in time.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn enter(&mut self, simd: S, tree: &Tree, slot: Slot) -> (Floats<S>, u32) {
        let limits = Floats::load(simd, &self.limits);
        let (entries, rays) =
            self.lanes.test(&self.hull, &tree.node(slot.node()).bounds, slot.lane(), limits);
        let rays = rays.bits();
        self.credit += rays.count_ones() as i32 - 1;

        (entries, rays)
    }
}

impl<S: Simd> Search<S, Objects> for Packet<'_, S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test(&self, simd: S, tree: &Tree, node: u32) -> (Floats<S>, Mask<S>) {
        let (floors, lanes) =
            slab_test(simd, &self.hull, tree.node(node).bounds.as_slice(), 0, self.limit);
        match self.wanted.options.layers {
            None => (floors, lanes),
            layers => (
                floors,
                lanes & Mask::from_bits(simd, tree.cargo.traits.on_layers(simd, node, layers)),
            ),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn limit(&self) -> f32 {
        self.limit
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn is_over(&self) -> bool {
        (self.credit < 0) | (self.limit < 0.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn enters(&mut self, simd: S, tree: &Tree, child: Slot) -> bool {
        self.enter(simd, tree, child).1 != 0
    }

    /// Boxes need no second test, so they go in any order and without a branch.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_leaf(&mut self, simd: S, tree: &Tree, leaf: u32) -> bool {
        if tree.cargo.shapes.kinds(leaf).exact() != 0 || !self.wanted.options.filters.is_empty() {
            return false;
        }
        count_visit();
        let (node, lanes) = (tree.node(leaf), self.test(simd, tree, leaf).1.bits());
        let (mut ts, mut ids) = (Floats::load(simd, &self.ts), Ints::load(simd, &self.ids));
        let (limits, mut late) = (Floats::load(simd, &self.limits), Mask::from_bits(simd, 0));
        for lane in set_bits(lanes).map(|lane| lane % LANES) {
            let (entries, rays) = self.lanes.test(&self.hull, &node.bounds, lane, limits);
            late = late | rays & entries.ge(self.lanes.last);
            let id = Ints::splat(simd, node.items[lane]);
            let better = rays & (entries.lt(ts) | entries.eq(ts) & id.lt(ids));
            (ts, ids) = (better.select(entries, ts), better.select_ints(id, ids));
            self.credit += rays.bits().count_ones() as i32 - 1;
        }
        // A hit at the very end of a ray needs the scalar test, so the rays go singly.
        if late.any() {
            self.credit = -1;
        }
        let limits = match self.wanted.any {
            true => ts.lt(f32::INFINITY).select(ts.filled(FINISHED), limits),
            false => ts.lt(self.lanes.last).select(ts, limits),
        };
        (self.ts, self.ids, self.limits) = (ts.to_array(), ids.to_array(), limits.to_array());
        self.limit = limits.greatest();
        true
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn visit(&mut self, simd: S, tree: &Tree, object: Slot, _: f32) -> bool {
        let ((entries, rays), id) = (self.enter(simd, tree, object), tree.item(object));
        if rays == 0 || !self.wanted.options.accepts(id) {
            return false;
        }
        let is_box = tree.cargo.shapes.kinds(object.node()).exact() >> object.lane() & 1 == 0;
        let (entries, lasts) = (entries.to_array(), self.lanes.last.to_array());
        for ray in set_bits(rays).map(|ray| ray % LANES) {
            let mut t = entries[ray];
            if !(is_box && t < lasts[ray]) {
                let motion = Motion::of_ray(&self.rays[ray]).expect("a packet's rays are valid");
                let most = self.ts[ray].min(motion.path.t_max);
                let on_mesh = |shape: &Shape| self.wanted.value_on((id, shape), &motion, t, most);
                let Some(exact) = value((tree, object), &motion, t, on_mesh) else { continue };
                t = exact;
            }
            self.offer(ray, Hit { id, t }, lasts[ray]);
        }
        self.limit = Floats::load(simd, &self.limits).greatest();
        self.limit < 0.0
    }
}
