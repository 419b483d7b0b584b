//! Sixteen rays that go the same way, as one walk.
//!
//! A test that passes whatever any of them passes picks a node's boxes, eight at once. The rays
//! then test each box that it has picked, sixteen at once, and so they do a leaf's triangles.

use super::interleaved::Batch;
use super::ray::{RayProbe, STRETCH};
use super::sheaf::{Columns, Sheaf, Wants};
use crate::counts::count;
use crate::kernel::ray_columns;
use crate::mesh::geometry::Geometry;
use crate::mesh::node::{Link, Node};
use crate::shape::float::ROUNDING;
use crate::shape::{Face, Ray};
use crate::simd::{Floats, LANES, Octet, OctetMask, Pile, Simd};

/// A packet gives up once it has tested this many more boxes than its rays have entered.
const CREDIT: i32 = 32;

/// The fields of a [`RayProbe`] that boxes need.
struct Packet<S: Simd> {
    front: [Floats<S>; 3],
    back: [Floats<S>; 3],
    inverse: [Floats<S>; 3],
    near: [Face; 3],
    far: [Face; 3],
    /// On each axis the foremost front with the least inverse, and the hindmost back with the
    /// greatest.
    hull: [[f32; 4]; 3],
}

impl<S: Simd> Packet<S> {
    /// `None` unless they are all valid, need no bringing in, and head into one octant.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(simd: S, geometry: &Geometry, columns: &Columns) -> Option<Self> {
        let (t_max, ground) = (Floats::load(simd, &columns[6]), &geometry.ground);
        let mut packet = Self {
            front: [t_max; 3],
            back: [t_max; 3],
            inverse: [t_max; 3],
            near: Default::default(),
            far: Default::default(),
            hull: [[0.0; 4]; 3],
        };
        let (mut is_plain, mut moves) = (t_max.ge(0.0), t_max.lt(0.0));
        for k in 0..3 {
            let (from, way) =
                (Floats::load(simd, &columns[k]), Floats::load(simd, &columns[k + 3]));
            let signs = way.signs();
            if signs != 0 && signs != 0xffff {
                return None;
            }
            is_plain = is_plain
                & (from - ground.corner[k]).abs().le(ground.range)
                & way.abs().lt(RayProbe::RANGE[1]);
            moves = moves | way.abs().ge(RayProbe::RANGE[0]);
            let (sign, pad) =
                (if signs == 0 { 1.0 } else { -1.0 }, from.abs() * (4.0 * ROUNDING) + ground.slack);
            let (front, back, inverse) =
                (from * sign + pad, from * sign - pad, way.filled(1.0) / way.abs());
            (packet.front[k], packet.back[k], packet.inverse[k]) =
                (front * sign, back * sign, inverse * sign);
            (packet.near[k], packet.far[k]) = (Face::new(k, signs != 0), Face::new(k, signs == 0));
            packet.hull[k] = [
                front.greatest() * sign,
                inverse.least() * sign,
                back.least() * sign,
                inverse.greatest() * sign,
            ];
        }
        ((is_plain & moves).bits() == 0xffff).then_some(packet)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn boxes(&self, simd: S, node: &Node, limit: f32) -> (Octet<S>, OctetMask<S>) {
        let (mut entry, mut exit) = (Octet::every(simd, 0.0), Octet::every(simd, limit));
        for (k, [front, least, back, most]) in self.hull.into_iter().enumerate() {
            entry =
                ((Octet::of(simd, &node.bounds[self.near[k] as usize]) - front) * least).max(entry);
            exit = ((Octet::of(simd, &node.bounds[self.far[k] as usize]) - back) * most).min(exit);
        }
        (entry, entry.le(exit * STRETCH))
    }

    /// The rays that enter one box by their `limits`, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn entering(&self, node: &Node, lane: usize, limits: Floats<S>) -> u32 {
        let (mut entry, mut exit) = (limits.filled(0.0), limits);
        for k in 0..3 {
            let near = limits.filled(node.bounds[self.near[k] as usize][lane]);
            let far = limits.filled(node.bounds[self.far[k] as usize][lane]);
            entry = ((near - self.front[k]) * self.inverse[k]).max(entry);
            exit = ((far - self.back[k]) * self.inverse[k]).min(exit);
        }
        entry.le(exit * STRETCH).bits()
    }
}

/// Casts each run of 16 of up to 1,024 `rays` as a packet where that pays, and returns those runs
/// as bits. It starts no ray of the `batch`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn cast_runs<S: Simd>(
    simd: S,
    geometry: &Geometry,
    (rays, wants): (&[Ray], Wants),
    batch: &mut dyn Batch<RayProbe>,
) -> u64 {
    let (pile, room) = (&mut { Pile::EMPTY }, &mut None);
    let (tree, mut packed, mut failures) = (geometry.tree(), 0, 0);
    for (run, rays) in rays.as_chunks().0.iter().enumerate() {
        if failures > 4 + run / 2 {
            break;
        }
        let columns = &ray_columns(rays);
        let Some(packet) = Packet::new(simd, geometry, columns) else {
            failures += 1;
            continue;
        };
        let mut sheaf = Sheaf::new(simd, columns, geometry.ground.slack);
        let (mut limit, mut credit) = (Floats::load(simd, &sheaf.limits).greatest(), CREDIT);
        let mut next = Some(tree.root());
        pile.clear();
        while credit >= 0 && limit >= 0.0 {
            if let Some(link) = next.take() {
                let (floors, lanes) = packet.boxes(simd, tree.node(simd, link, room), limit);
                pile.push(simd, floors, lanes, link.0);
                credit = if pile.is_full() { -1 } else { credit };
            }
            if pile.is_empty() || credit < 0 {
                break;
            }
            let (true, owner, lane) = pile.pop(simd, limit) else { continue };
            let node = tree.node(simd, Link(owner), room);
            let (link, entering) =
                (node.links[lane], packet.entering(node, lane, Floats::load(simd, &sheaf.limits)));
            credit += entering.count_ones() as i32 - 1;
            if entering == 0 || !link.is_leaf() {
                next = (entering != 0).then_some(link);
                continue;
            }
            sheaf.enter(
                simd,
                (&tree.leaf(simd, link, room), entering),
                (batch, run * LANES),
                wants,
            );
            limit = Floats::load(simd, &sheaf.limits).greatest();
        }
        batch.take_hits(run * LANES, &sheaf.hits());
        count!(packed += if credit < 0 { 0 } else { LANES });
        (packed, failures) =
            (packed | u64::from(credit >= 0) << run, failures + usize::from(credit < 0));
    }
    packed
}
