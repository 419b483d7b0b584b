//! Oriented boxes against each other on the 15 separating axes, and against a sphere.

use super::{Blocks, DOUBT, dot, magnitude, offset};
use crate::counts::count;
use crate::shape::{Obb, Sphere};
use crate::simd::{Floats, Mask, Simd};

type Vector<S> = [Floats<S>; 3];

/// The doubt of a gap, relative to the boxes' sizes and their distance. It covers the roundings,
/// the shear that [`Oriented::regular`] lets through, and the reference's own slack.
pub(super) const GAP_DOUBT: f32 = 16.0 * DOUBT;

/// Oriented boxes as centre, unit axes and half size.
pub(super) struct Oriented<S: Simd> {
    center: Vector<S>,
    axes: [Vector<S>; 3],
    half: Vector<S>,
    /// How far the box may be from the true one.
    slack: Floats<S>,
    /// Valid boxes whose axes are at right angles and of a safe length. The others stay unsure.
    regular: Mask<S>,
}

impl<S: Simd> Oriented<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn load(simd: S, objects: impl Blocks, block: usize) -> Self {
        Self::new(simd, objects.fields(simd, block))
    }

    /// One box in every lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn splat(simd: S, obb: &Obb) -> Self {
        let mut fields = [Floats::splat(simd, 0.0); 18];
        for (field, &value) in fields.iter_mut().zip(bytemuck::cast_ref::<_, [f32; 18]>(obb)) {
            *field = Floats::splat(simd, value);
        }
        Self::new(simd, fields)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(simd: S, fields: [Floats<S>; 18]) -> Self {
        let mut center = [fields[15], fields[16], fields[17]];
        let (mut axes, mut half, mut terms) = ([center; 3], center, magnitude(center));
        let mut regular = terms.lt(1e15);
        for j in 0..3 {
            let column = [fields[6 + 3 * j], fields[7 + 3 * j], fields[8 + 3 * j]];
            let scale = dot(column, column).sqrt();
            let inverse = Floats::splat(simd, 1.0) / scale;
            let middle = (fields[j] + fields[j + 3]) * 0.5;
            for k in 0..3 {
                center[k] = column[k].mul_add(middle, center[k]);
                axes[j][k] = column[k] * inverse;
            }
            half[j] = (fields[j + 3] - fields[j]) * 0.5 * scale;
            terms = middle.abs().mul_add(scale, terms);
            regular = regular & scale.gt(1e-15) & scale.lt(1e15) & fields[j].le(fields[j + 3]);
        }
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            regular = regular & dot(axes[i], axes[j]).abs().lt(DOUBT);
        }
        let size = half[0] + half[1] + half[2];
        Self {
            center,
            axes,
            half,
            // Nothing above 1e15 overflows, and the addend covers whatever underflows.
            slack: size.mul_add(GAP_DOUBT, terms.mul_add(DOUBT, 1e-17)),
            regular: regular & (size + terms).lt(1e15),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn to_local(&self, v: Vector<S>) -> Vector<S> {
        [dot(self.axes[0], v), dot(self.axes[1], v), dot(self.axes[2], v)]
    }

    /// The boxes that clearly overlap `ball`, and those that clearly do not.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn against_ball(&self, ball: &Sphere) -> [u32; 2] {
        let shift = offset(&self.center, ball.center);
        let mut gap = self.to_local(shift);
        for (gap, half) in gap.iter_mut().zip(self.half) {
            *gap = (gap.abs() - half).max(0.0);
        }
        let (gap, distance) = (dot(gap, gap).sqrt(), magnitude(shift));
        let slack = distance.mul_add(GAP_DOUBT, self.slack);
        let regular = self.regular & distance.lt(1e15);
        [
            (regular & (gap + slack).lt(ball.radius)).bits(),
            (regular & (gap - slack).gt(ball.radius)).bits(),
        ]
    }
}

/// Tests each box of `a` against the box in the same lane of `b`, as in Gottschalk, Lin and
/// Manocha, "OBBTree" (1996). Only boxes that are more than `distance` apart are misses.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn obb_pairs<S: Simd>(a: &Oriented<S>, b: &Oriented<S>, distance: f32) -> [u32; 2] {
    count!(lanes += crate::simd::LANES);
    let world = [b.center[0] - a.center[0], b.center[1] - a.center[1], b.center[2] - a.center[2]];
    let (shift, shift_in_b) = (a.to_local(world), b.to_local(world));
    // `edges[j]` is the axis `j` of `b` in the frame of `a`.
    let edges = [a.to_local(b.axes[0]), a.to_local(b.axes[1]), a.to_local(b.axes[2])];
    let mut spread = edges;
    for value in spread.as_flattened_mut() {
        *value = value.abs();
    }

    let mut widest = a.slack.filled(f32::NEG_INFINITY);
    for i in 0..3 {
        let across = [spread[0][i], spread[1][i], spread[2][i]];
        widest = widest.max(shift[i].abs() - a.half[i] - dot(across, b.half));
        widest = widest.max(shift_in_b[i].abs() - b.half[i] - dot(spread[i], a.half));
    }
    let slack = magnitude(world).mul_add(GAP_DOUBT, a.slack + b.slack);
    let regular = a.regular & b.regular;
    let enough = slack + distance * (1.0 + GAP_DOUBT);
    if !(regular & !widest.gt(enough)).any() {
        return [0, regular.bits()];
    }

    for i in 0..3 {
        let (p, q) = ((i + 1) % 3, (i + 2) % 3);
        for j in 0..3 {
            let (r, s) = ((j + 1) % 3, (j + 2) % 3);
            let apart = (shift[q] * edges[j][p] - shift[p] * edges[j][q]).abs();
            let reach_a = a.half[p].mul_add(spread[j][q], a.half[q] * spread[j][p]);
            let reach_b = b.half[r].mul_add(spread[s][i], b.half[s] * spread[r][i]);
            // The axis of two parallel edges cuts off less than the slack. Its gap is always near
            // zero, and would leave every pair of upright boxes unsure.
            let slanted = (spread[j][p] + spread[j][q]).gt(DOUBT);
            widest = widest.max(slanted.select(apart - reach_a - reach_b, f32::NEG_INFINITY));
        }
    }

    [(regular & widest.lt(-slack)).bits(), (regular & widest.gt(enough)).bits()]
}
