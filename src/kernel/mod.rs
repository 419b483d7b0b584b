//! One prepared query against one block.
//!
//! Kernels work in `f32`, fused where the processor can, and know how far off they may be. They
//! settle the lanes that are clear of that doubt, and leave the rare rest to the scalar test in
//! `shape`. So every level gives the reference's answer, and no inner loop pays for edge cases.
//!
//! A kernel's result for an invalid object is arbitrary. Callers that may hold one apply [`valid`].

mod block;
mod bounds;
mod capsules;
mod cast;
mod contact;
mod cores;
mod coverage;
mod cull;
mod footprint;
mod nearest;
mod oriented;
mod overlap;
mod packet;
mod pairs;
mod slants;
mod tile;

pub(crate) use block::{Blocks, Bounds, EMPTY_BOUNDS, lane_aabb, set_lane_aabb, transpose, valid};
pub(crate) use bounds::{bounds, enclose, spheres_in};
pub(crate) use cast::slab_test;
pub(crate) use contact::{Class, Collider};
pub(crate) use cores::{closest, impacts};
pub(crate) use coverage::{Coverage, Edge, HEIGHT, Patch, WIDTH};
pub(crate) use cull::{Balls, Cull, Planes};
pub(crate) use footprint::Projector;
pub(crate) use nearest::Nearest;
pub(crate) use overlap::{Ball, Overlap, apart, beyond, inside};
pub(crate) use packet::{RayLanes, ray_columns, sure_hits};
pub(crate) use pairs::{obbs_apart, touching};
pub(crate) use slants::passed_by;
pub(crate) use tile::{TILE, Tile, TileBits, TileRoom};

use bytemuck::Zeroable;

use crate::counts::count;
use crate::shape::{Aabb, Kind, Shape};
use crate::simd::{Floats, Ints, LANES, Mask, Simd, Width};

/// A query that each object either matches or does not.
pub(crate) trait Region: Sync {
    /// Whether it is what a view sees through, so that a view's other rules may apply.
    const IS_CULL: bool = false;

    /// What is known before any bounds have been tested.
    fn scope(&self) -> Scope {
        Scope::UNKNOWN
    }

    /// Tests the bounds of 16 groups of objects. A NaN box is touched and not held.
    fn split<S: Simd>(&self, simd: S, groups: &Bounds, scope: Scope) -> Split;

    /// [`split`](Self::split), for the bounds of oriented boxes.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn classify<S: Simd>(&self, simd: S, bounds: &Bounds, scope: Scope) -> Classified {
        self.split(simd, bounds, scope).into()
    }

    /// Tests objects that lie in a group of that `scope`.
    fn test<S: Simd, B: Blocks>(&self, simd: S, kind: Kind, objects: B, scope: Scope) -> Verdict;

    /// Leaves the matches in a whole tile in the room. Returns `false` if the tile is left to
    /// [`test`](Self::test): the kernel has no faster way, or some object is in doubt.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn test_tile<S: Simd>(&self, _: S, _: Kind, _: Tile, _: Scope, _: &mut TileRoom) -> bool {
        false
    }

    /// The reference's answer.
    fn decide(&self, shape: &Shape) -> bool;
}

/// What the bounds of a group have settled for everything in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    /// The frustum planes that the group may cross, as bits.
    pub planes: u32,
    /// A slack that is enough for every object. Infinite or NaN if none is known.
    pub slack: f32,
}

impl Scope {
    pub const UNKNOWN: Self = Self { planes: 0, slack: f32::INFINITY };
}

/// How 16 groups lie relative to a region, as bits.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Split {
    /// Groups that may hold a match.
    pub touched: u32,
    /// Groups in which every object matches.
    pub held: u32,
    planes: [u32; LANES],
    slack: [f32; LANES],
}

impl Split {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(touched: u32, held: u32) -> Self {
        Self {
            touched,
            held,
            planes: [Scope::UNKNOWN.planes; LANES],
            slack: [Scope::UNKNOWN.slack; LANES],
        }
    }

    /// One group, which is touched.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn single(scope: Scope) -> Self {
        Self { touched: 1, held: 0, planes: [scope.planes; LANES], slack: [scope.slack; LANES] }
    }

    /// The groups that cross at most one plane, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn simple<S: Simd>(&self, simd: S) -> u32 {
        let planes = Ints::load(simd, &self.planes);
        (planes & (planes - 1)).eq(0).bits()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn scope(&self, lane: usize) -> Scope {
        Scope { planes: self.planes[lane % LANES], slack: self.slack[lane % LANES] }
    }
}

/// What their bounds say of 16 oriented boxes, as bits.
#[derive(Clone, Copy)]
pub(crate) struct Classified {
    /// Those that may match, and those that do.
    pub touched: u32,
    pub held: u32,
    /// Those that match provided that they [hold their own origin](crate::Obb::holds_origin).
    pub centred: u32,
}

impl From<Split> for Classified {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn from(Split { touched, held, .. }: Split) -> Self {
        Self { touched, held, centred: 0 }
    }
}

/// A kernel's answer for up to four blocks, as bits. Lanes in neither set are misses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    pub hit: u64,
    pub unsure: u64,
}

impl Verdict {
    /// Adds a block's lanes. Those that are neither `hit` nor `missed` are unsure.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add(&mut self, block: usize, hit: u32, missed: u32) {
        self.hit |= u64::from(hit) << (LANES * block);
        self.unsure |= u64::from(!(hit | missed) as u16) << (LANES * block);
    }

    /// The answer to matching both queries.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn and(self, other: Self) -> Self {
        let hit = self.hit & other.hit;
        Self { hit, unsure: (self.hit | self.unsure) & (other.hit | other.unsure) & !hit }
    }

    /// The hits among `lanes`, with `decide` settling the unsure ones.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn settle(self, lanes: u64, decide: impl Fn(usize) -> bool) -> u64 {
        #[cold]
        #[inline(never)]
        fn decided(unsure: u64, decide: impl Fn(usize) -> bool) -> u64 {
            count!(unsure += unsure.count_ones());
            crate::simd::set_bits(unsure).fold(0, |hit, lane| hit | u64::from(decide(lane)) << lane)
        }
        match self.unsure & lanes {
            0 => self.hit & lanes,
            unsure => self.hit & lanes | decided(unsure, decide),
        }
    }
}

/// A query that gives each object a value, such as a time of impact, and wants the least ones.
pub(crate) trait Measure: Sync {
    /// The greatest floor under which a value of `value` or less can lie. The tests take that as
    /// their `limit`.
    fn floor_limit(&self, value: f32) -> f32;

    /// For each box, a floor under the value of anything in it, on the scale of
    /// [`floor_limit`](Self::floor_limit), and the boxes whose floor is within
    /// `limit`. A NaN box passes. No floor is NaN or has a sign.
    fn floors<S: Simd>(&self, simd: S, boxes: &[Floats<S>; 6], limit: f32) -> (Floats<S>, Mask<S>);

    /// [`floors`](Self::floors), for boxes in memory.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn block_floors<S: Simd>(
        &self,
        simd: S,
        boxes: impl Blocks,
        block: usize,
        limit: f32,
    ) -> (Floats<S>, Mask<S>) {
        self.floors(simd, &boxes.fields(simd, block), limit)
    }

    /// Whether the empty box, which pads a node, needs masking out.
    fn may_pass_empty_box(&self) -> bool;

    /// The spheres that may be within `limit`.
    fn spheres<S: Simd>(&self, simd: S, spheres: &[Floats<S>; 4], limit: f32) -> Mask<S>;

    /// The value of a valid box that passed with this floor, if the floor alone tells it.
    fn exact(&self, floor: f32) -> Option<f32>;

    /// The least value that anything can have in a valid box that passed with `floor`.
    fn least_value(&self, floor: f32, aabb: &Aabb) -> f32;

    /// The reference's answer.
    fn value(&self, shape: &Shape) -> Option<f32>;

    /// [`value`](Self::value), for a valid shape whose bounds passed with `floor`.
    fn value_after(&self, floor: f32, shape: &Shape) -> Option<f32>;
}

/// `a · b`, for tests with slack.
#[cfg_attr(not(unoptimised), inline(always))]
fn dot<S: Simd, W: Width<S>>(a: [Floats<S, W>; 3], b: [Floats<S, W>; 3]) -> Floats<S, W> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

/// The sum of the components' magnitudes.
#[cfg_attr(not(unoptimised), inline(always))]
fn magnitude<S: Simd, W: Width<S>>(v: [Floats<S, W>; 3]) -> Floats<S, W> {
    v[0].abs() + v[1].abs() + v[2].abs()
}

/// `a - b`.
#[cfg_attr(not(unoptimised), inline(always))]
fn offset<S: Simd>(a: &[Floats<S>], b: [f32; 3]) -> [Floats<S>; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// The squared distance from `point` to each box. An axis with a NaN adds nothing.
#[cfg_attr(not(unoptimised), inline(always))]
fn distance_squared<S: Simd>(boxes: &[Floats<S>; 6], point: [f32; 3]) -> Floats<S> {
    let low = offset(&boxes[..3], point);
    let mut gap = low;
    for k in 0..3 {
        gap[k] = low[k].max(low[k].filled(point[k]) - boxes[k + 3]).max(0.0);
    }
    dot(gap, gap)
}

/// The relative doubt of a short `f32` formula without cancellation: 2⁻²⁰, or 16 roundings.
const DOUBT: f32 = 1.0 / (1 << 20) as f32;

/// Covers whatever underflows in a sum of a few products.
const UNDERFLOW: f32 = 1e-36;
