//! Where to cut some boxes in two, by the binned surface area heuristic (Wald, "On fast Construction
//! of SAH-based Bounding Volume Hierarchies", 2007).

use glam::{Mat4, Vec4, Vec4Swizzles};

use super::item::{HORIZON, Item, size_of_sides};
use super::partition::Budget;
use crate::simd::{EIGHT, LANES, Octet, Simd, set_bits};

/// A plane is chosen on a sample of one box in so many, and of at least and at most so many in all.
const STEP: usize = 15;
const SAMPLE: [usize; 2] = [64, 2048];

/// So few boxes get eight bins, and more get sixteen.
const FEW: usize = 24;

/// An axis is tried if the centres span this share of what they do on the widest.
const WIDE: f32 = 0.9;

/// Where the boxes' sizes differ by this many times that, anything may win, and all are tried.
const VARIED: f32 = 1.0;

/// Adding this leaves a float's integer part, rounded, in its low bits.
const ROUND: f32 = 1.5 * (1 << 23) as f32;

/// The least x, y and z of some boxes, and from the fifth lane on their greatest, negated. So a
/// union is one minimum. The other lanes mean nothing.
type Corners = [f32; EIGHT];

const NOTHING: Corners = [8.0 * HORIZON; EIGHT];

/// The boxes on one axis, by their keys.
#[repr(C, align(32))]
struct Bins {
    corners: [Corners; LANES],
    counts: [u32; LANES],
}

/// The keys of an item's centre in the first three lanes, and its sides in those of another.
#[inline(always)]
fn center_and_sides(item: &Item) -> [Vec4; 2] {
    let floats: &[f32; 6] = bytemuck::cast_ref(&item.aabb);
    let (low, high) = (Vec4::from_slice(floats), Vec4::from_slice(&floats[2..]).yzww());
    [low + high, high - low]
}

/// The axis, and the [key](Item::key) below which items go left.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn best_plane<S: Simd>(simd: S, items: &[Item], budget: Budget) -> (usize, f32) {
    // An odd step is less likely to fall in with the rows of a grid.
    let step = STEP.clamp(items.len() / SAMPLE[1], items.len() / SAMPLE[0]) | 1;
    let (mut least, mut most, mut sampled) = ([Vec4::INFINITY; 2], [Vec4::NEG_INFINITY; 2], 0);
    while let Some(item) = items.get(sampled * step) {
        let [center, sides] = center_and_sides(item);
        (least, most) = (
            [least[0].min(center), least[1].min(sides)],
            [most[0].max(center), most[1].max(sides)],
        );
        sampled += 1;
    }
    let [least, most] =
        [least, most].map(|[center, sides]| center.with_w(sides.x + sides.y + sides.z));
    let (spans, count) = (most - least, if items.len() > FEW { LANES } else { EIGHT });
    let scales = Vec4::splat(count as f32 - 0.01) / spans.max(Vec4::splat(1e-30));
    let widest = spans.x.max(spans.y).max(spans.z);
    let least_span = if spans.w > VARIED * widest { 0.0 } else { WIDE * widest };

    let weight = items.len() as f32 / sampled as f32;
    let mut best = (u32::MAX, 0, 0.0);
    for axis in set_bits(spans.cmpgt(Vec4::splat(least_span)).bitmask()) {
        let (from, scale) = (least[axis % 4], scales[axis % 4]);
        let bins = &mut Bins { corners: [NOTHING; _], counts: [0; _] };
        let bin = |key: f32| ((key - from) * scale - 0.499 + ROUND).to_bits();
        let mut index = 0;
        if axis < 3 {
            while let Some(item) = items.get(index) {
                bins.add(simd, bin(item.key(axis)), item);
                index += step;
            }
        } else {
            while let Some(item) = items.get(index) {
                bins.add(simd, bin(item.key(3)), item);
                index += step;
            }
        }
        let (rank, cut) = bins.best_cut(simd, count, (items.len() as f32, weight), budget);
        if rank < best.0 {
            best = (rank, axis, from + cut as f32 / scale);
        }
    }
    (best.1, best.2)
}

impl Bins {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn add<S: Simd>(&mut self, simd: S, bin: u32, item: &Item) {
        let (bin, floats) = (bin as usize % LANES, bytemuck::cast_ref::<_, [f32; EIGHT]>(item));
        let halves = [Vec4::from_slice(floats), -Vec4::from_slice(&floats[3..])];
        let own = Octet::of(simd, &bytemuck::cast([halves[0].to_array(), halves[1].to_array()]));
        self.corners[bin] = own.min(Octet::of(simd, &self.corners[bin])).values();
        self.counts[bin] += 1;
    }

    /// The sides of the box around each first few of some `bins`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        bins: impl Iterator<Item = usize>,
        out: &mut [Vec4; LANES + 1],
    ) {
        let mut all = Octet::of(simd, &NOTHING);
        for bin in bins.map(|bin| bin % LANES) {
            all = all.min(Octet::of(simd, &self.corners[bin]));
            let corners = all.values();
            out[bin] = 0.0 - (Vec4::from_slice(&corners) + Vec4::from_slice(&corners[4..]));
        }
    }

    /// The best of the cuts after each of `count` bins: its rank, and how many bins go left. A box
    /// in them stands for `weight` of the `items`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn best_cut<S: Simd>(
        &self,
        simd: S,
        count: usize,
        (items, weight): (f32, f32),
        budget: Budget,
    ) -> (u32, usize) {
        let [lefts, rights] = &mut [[Vec4::splat(HORIZON); LANES + 1]; 2];
        self.sweep(simd, 0..count, lefts);
        self.sweep(simd, (1..count).rev(), rights);
        let (mut seen, mut best, per_group) = (0, u32::MAX, 1.0 / budget.room as f32);
        // A side costs its size once, and again for each group that it will become.
        let groups = |items: Vec4| (items * per_group + 0.4999 + ROUND - ROUND).max(Vec4::ONE);
        for first in (0..count / 4).map(|quad| 4 * quad % LANES) {
            let mut next = |bin: usize| {
                seen += self.counts[first + bin];
                seen as f32
            };
            let left = Vec4::new(next(0), next(1), next(2), next(3)) * weight;
            let (a, b) = (groups(left), groups(items - left));
            let costs =
                sizes(&lefts[first..]) * (a + 1.0) + sizes(&rights[first + 1..]) * (b + 1.0);
            // A sign bit ranks those last that break the budget.
            let costs =
                Vec4::select((a + b).cmpgt(Vec4::splat(budget.groups as f32)), -costs, costs);
            for (cut, cost) in (first + 1..count).zip(costs.to_array()) {
                best = best.min(cost.to_bits() & !15 | cut as u32);
            }
        }
        (best & !15, best as usize % LANES)
    }
}

/// The sizes of the first four boxes with these `sides`.
#[inline(always)]
fn sizes(sides: &[Vec4]) -> Vec4 {
    let sides = Mat4::from_cols(sides[0], sides[1], sides[2], sides[3]).transpose();
    size_of_sides([sides.x_axis, sides.y_axis, sides.z_axis], Vec4::min)
}
