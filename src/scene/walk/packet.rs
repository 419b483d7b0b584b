//! Sixteen rays that go the same way, as one search.
//!
//! The packet's *hull* is a slab test that passes whatever any of its rays passes. It tests a
//! node's 16 lanes at once; the rays then test each lane that it picks, 16 rays at once (Wald,
//! Boulos and Shirley, "Ray Tracing Deformable Scenes using Dynamic Bounding Volume Hierarchies",
//! 2007). Each ray does the arithmetic that it would do alone, so the results are the same.

use super::ordered::{self, Search, Trail};
use super::searches::{Wanted, value};
use crate::kernel::{RayLanes, slab_test};
use crate::output::Hit;
use crate::scene::tree::{Slot, Tree};
use crate::shape::{Motion, Ray, Slabs};
use crate::simd::{Floats, LANES, Mask, Simd, set_bits};

/// The limit of a ray that is finished.
const FINISHED: f32 = -1.0;

struct Packet<'a, S: Simd> {
    rays: &'a [Ray; LANES],
    lanes: RayLanes<S>,
    hull: Slabs,
    wanted: &'a Wanted<'a>,
    /// The [rank](Hit::rank) of each ray's hit.
    ranks: [u64; LANES],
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
pub(in crate::scene) fn cast_runs<S: Simd>(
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

/// Casts `rays` together, and returns `false` with `out` untouched if that does not pay.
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
        ranks: [u64::MAX; LANES],
        limits,
        limit: hull.limit,
        credit: CREDIT,
    };
    ordered::walk(simd, tree, trail, &mut packet);
    if packet.credit < 0 {
        return false;
    }
    for (out, rank) in out.iter_mut().zip(packet.ranks) {
        *out = (rank != u64::MAX).then(|| Hit::from_rank(rank));
    }
    true
}

impl<S: Simd> Packet<'_, S> {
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

impl<S: Simd> Search<S> for Packet<'_, S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test(&self, simd: S, tree: &Tree, node: u32) -> (Floats<S>, Mask<S>) {
        let (floors, lanes) =
            slab_test(simd, &self.hull, tree.node(node).bounds.as_slice(), 0, self.limit);
        match self.wanted.options.layers {
            None => (floors, lanes),
            layers => {
                (floors, lanes & Mask::from_bits(simd, tree.extras.on_layers(simd, node, layers)))
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn limit(&self) -> f32 {
        self.limit
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn is_over(&self) -> bool {
        self.credit < 0
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn enters(&mut self, simd: S, tree: &Tree, child: Slot) -> bool {
        self.enter(simd, tree, child).1 != 0
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn visit(&mut self, simd: S, tree: &Tree, object: Slot, _: f32) -> bool {
        let ((entries, rays), id) = (self.enter(simd, tree, object), tree.item(object));
        if rays == 0 || !self.wanted.options.accepts(id) {
            return false;
        }
        let marks = tree.extras.marks(object.node());
        let is_box = (marks.spheres | marks.obbs) >> object.lane() & 1 == 0;
        let (entries, lasts) = (entries.to_array(), self.lanes.last.to_array());
        for ray in set_bits(rays).map(|ray| ray % LANES) {
            let mut t = entries[ray];
            if !(is_box && t < lasts[ray]) {
                let motion = Motion::of_ray(&self.rays[ray]).expect("a packet's rays are valid");
                let Some(exact) = value(tree, object, &motion, t) else { continue };
                t = exact;
            }
            self.ranks[ray] = self.ranks[ray].min(Hit { id, t }.rank());
            let best = Hit::from_rank(self.ranks[ray]).t;
            if self.wanted.any || best < lasts[ray] {
                self.limits[ray] = if self.wanted.any { FINISHED } else { best };
            }
        }
        self.limit = Floats::load(simd, &self.limits).greatest();
        self.limit < 0.0
    }
}
