//! Sixteen rays against one triangle at a time.

use super::frame::{cross, dot};
use super::ray::{self, RayProbe, STRETCH};
use super::tube::Tube;
use super::{Batch, DONE, visit_lanes};
use crate::counts::count;
use crate::mesh::node::{Axis, Leaf, Local};
use crate::output::Hit;
use crate::shape::float::{ROUNDING, min, three};
use crate::shape::{Real, Triple};
use crate::simd::{Doubles, EIGHT, Floats, Ints, LANES, Mask, Octet, Simd, set_bits};

/// The x, y and z of the rays' origins and directions, and their ends.
pub(super) type Columns = [[f32; LANES]; 7];

/// The rays of a packet, and their hits so far.
pub(super) struct Sheaf<'a, S: Simd> {
    columns: &'a Columns,
    /// Twice the magnitude of each direction.
    speeds: Floats<S>,
    /// How far the origins are from the first, and a length whose rounding outweighs the slack of
    /// the scalar test.
    spread: f32,
    slack: f32,
    /// The greatest entry time that each ray still wants, or [`DONE`].
    pub limits: [f32; LANES],
    /// Until a ray has a hit, its `t` is infinite.
    ts: [f32; LANES],
    triangles: [u32; LANES],
}

/// What a batch wants of its rays.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct Wants {
    pub any: bool,
    /// Whether every triangle counts. If not, the batch is shown each that may be hit.
    pub all: bool,
}

/// So few rays go into a leaf one by one.
const FEW: u32 = 4;

/// The error of a determinant, relative to the product of its three magnitudes.
const DOUBT: f32 = 16.0 * ROUNDING;

#[cfg_attr(not(unoptimised), inline(always))]
fn stretched<S: Simd>(ts: Floats<S>) -> Floats<S> {
    (ts * STRETCH + f32::MIN_POSITIVE).min(f32::MAX / 2.0)
}

impl<'a, S: Simd> Sheaf<'a, S> {
    /// For rays that are [plain](RayProbe::is_plain), on a mesh with that `slack`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(simd: S, columns: &'a Columns, slack: f32) -> Self {
        let [mut speeds, mut aside] = [Floats::splat(simd, 0.0); 2];
        for k in 0..3 {
            aside = aside + (Floats::load(simd, &columns[k]) - columns[k][0]).abs();
            speeds = speeds + Floats::load(simd, &columns[k + 3]).abs();
        }
        Self {
            columns,
            speeds: speeds + speeds,
            spread: aside.greatest() + slack / DOUBT,
            slack,
            limits: stretched(Floats::load(simd, &columns[6])).to_array(),
            ts: [f32::INFINITY; LANES],
            triangles: [0; LANES],
        }
    }

    /// Tests some `rays`, as bits, against a leaf. The first ray has that index in the `batch`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn enter(
        &mut self,
        simd: S,
        (leaf, rays): (&Leaf, u32),
        (batch, first): (&mut dyn Batch<RayProbe>, usize),
        wants: Wants,
    ) {
        count!(leaves += 1);
        let mut singles = rays;
        if wants.all && rays.count_ones() > FEW {
            let (near, lanes) = self.near(simd, leaf, rays);
            singles = 0;
            for lane in set_bits(lanes).map(|lane| lane % EIGHT) {
                singles |= self.pierce(simd, &leaf.triangle(lane), near[lane], wants.any);
            }
        }
        for ray in set_bits(singles).map(|ray| ray % LANES) {
            let field = |first: usize| three(|k| self.columns[first + k][ray]);
            let (tube, limit) =
                (Tube::new(&field(0), &field(3), self.slack), &mut self.limits[ray]);
            let ((floors, lanes), before) = (tube.triangles(simd, leaf, *limit), *limit);
            // The batch does not know of the hits that are kept here.
            let tighter = |most| min(ray::stretched(most), before);
            let visit = |triangle: &Local| batch.visit(first + ray, triangle);
            if !visit_lanes(leaf, (&floors.values(), lanes), tighter, limit, visit) {
                *limit = DONE;
            }
        }
    }

    /// For each triangle, those of the `rays` whose lines may meet it, and then the triangles that
    /// have some. It takes the determinants of the scalar test in `f32`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn near(&self, simd: S, leaf: &Leaf, rays: u32) -> ([u32; EIGHT], u32) {
        let zero = Octet::every(simd, 0.0);
        let (mut rows, mut size, mut away) = ([[zero; 3]; 3], zero, zero.filled(self.spread));
        for (k, axis) in [Axis::X, Axis::Y, Axis::Z].into_iter().enumerate() {
            let a = leaf.row(simd, 0, axis);
            let (b, c) = (leaf.row(simd, 1, axis) - a, leaf.row(simd, 2, axis) - a);
            (rows[0][k], rows[1][k], rows[2][k]) = (a, b, c);
            (size, away) = (size + b.abs() + c.abs(), away + (a - self.columns[k][0]).abs());
        }
        let (area, mut fields) = (cross(&rows[1], &rows[2]), [[[0.0; EIGHT]; 3]; 4]);
        for k in 0..3 {
            for (field, row) in fields.iter_mut().zip([&rows[0], &rows[1], &rows[2], &area]) {
                field[k] = row[k].values();
            }
        }
        let blurs = ((away + size) * size).values();
        let (mut near, mut lanes) = ([0; EIGHT], 0);
        for lane in set_bits(leaf.lanes).map(|lane| lane % EIGHT) {
            let mut vectors = [[self.speeds; 3]; 4];
            let mut way = vectors[0];
            for k in 0..3 {
                for (vector, field) in vectors.iter_mut().zip(&fields) {
                    vector[k] = Floats::splat(simd, field[k][lane]);
                }
                vectors[0][k] = vectors[0][k] - Floats::load(simd, &self.columns[k]);
                way[k] = Floats::load(simd, &self.columns[k + 3]);
            }
            let [start, b, c, area] = &vectors;
            let turn = cross(&way, start);
            let (second, third) = (-dot(c, &turn), dot(b, &turn));
            let first = dot(area, &way) - second - third;
            let outside = first.max(second).max(third).min(-first.min(second).min(third));
            // The product overflows before a determinant can. The addend covers what underflows.
            let doubt = (self.speeds * blurs[lane]).mul_add(DOUBT / 2.0, 1e-24);
            near[lane] = rays & !outside.gt(doubt).bits();
            lanes |= u32::from(near[lane] != 0) << lane;
        }
        (near, lanes)
    }

    /// Runs the scalar test on some `rays` side by side, and returns those that it leaves open.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn pierce(&mut self, simd: S, triangle: &Local, rays: u32, any: bool) -> u32 {
        count!(scalar += 1);
        let (facet, like, width) = (triangle.facet(), Doubles::zero(simd), Doubles::<S>::LANES);
        let (mut ts, mut hits, mut grazes) = ([0.0; LANES], 0, 0);
        for first in (0..LANES / width).map(|register| register * width) {
            if rays >> first & ((1 << width) - 1) == 0 {
                continue;
            }
            let mut fields = [like; 7];
            for (field, column) in fields.iter_mut().zip(self.columns) {
                *field = Doubles::widened(simd, &column[first..]);
            }
            let [x, y, z, u, v, w, t_max] = fields;
            if let Some(found) = facet.pierce_lanes(Triple([x, y, z]), Triple([u, v, w]), t_max) {
                found.t.narrow_into(&mut ts[first..]);
                hits |= Doubles::<S>::bits(found.hits) << first;
                grazes |= Doubles::<S>::bits(found.grazes) << first;
            }
        }
        let last = (Floats::load(simd, &self.columns[6]) + 0.0).min(f32::MAX);
        let (ts, hits) =
            (Floats::load(simd, &ts).max(0.0).min(last), Mask::from_bits(simd, hits & rays));
        let (old, limits) = (Floats::load(simd, &self.ts), Floats::load(simd, &self.limits));
        let (index, indices) =
            (Ints::splat(simd, triangle.index), Ints::load(simd, &self.triangles));
        let is_better = hits & (ts.lt(old) | ts.eq(old) & index.lt(indices));
        self.ts = is_better.select(ts, old).to_array();
        self.triangles = is_better.select_ints(index, indices).to_array();
        let tighter = if any { ts.filled(DONE) } else { stretched(ts).min(limits) };
        self.limits = hits.select(tighter, limits).to_array();
        grazes & rays
    }

    /// The hits that the batch has not been shown.
    #[inline(always)]
    pub fn hits(&self) -> [Hit; LANES] {
        let mut hits = [Hit { id: 0, t: 0.0 }; LANES];
        for (ray, hit) in hits.iter_mut().enumerate() {
            *hit = Hit { id: self.triangles[ray], t: self.ts[ray] };
        }
        hits
    }
}
