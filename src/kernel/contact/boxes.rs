//! Boxes against each other on their 15 separating axes, and against spheres.

use super::class::Side;
use super::clip::faces;
use super::rounds::Apart;
use super::solid::{Solid, Stored, edge_label, greatest};
use super::touches::{FIRST, Outcome, Point, Touches};
use super::vector::{Vector, sign};
use crate::kernel::DOUBT;
use crate::shape::manifold::{ALIGNED, BIAS, SLOP};
use crate::simd::{Register, RegisterMask, Simd};

/// A centre that is inside the box is left to the core.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn sphere_and_box<S: Simd>(
    simd: S,
    [a, b]: [&Side; 2],
    first: usize,
    margin: f32,
    out: &mut Touches,
) -> Outcome {
    let (center, radius) = (Vector::read(simd, a, 0, first), Register::read(simd, &a[3].0, first));
    let (solid, zero) = (Stored::read(simd, b, first), Register::all(simd, 0.0));
    let shift = center - solid.origin;
    let (mut offset, mut leans) = (shift.along(&solid.axes), zero);
    for k in 0..3 {
        offset.0[k] = offset.0[k] - offset.0[k].max(solid.low.0[k]).min(solid.high.0[k]);
        leans = offset.0[k].eq(0.0).select(leans, leans + 1.0);
    }
    // Over a face the normal is that face's, however small the offset.
    let (size, is_valid) = (shift.magnitude(), solid.is_square & radius.ge(0.0));
    let sizes =
        [size * 4.0 + center.magnitude() * 1e-5, leans.gt(1.0).select(size, size * (1.0 / 256.0))];
    let Apart { normal, gap, outcome } =
        Apart::new(offset.through(&solid.axes), radius, sizes, is_valid, margin);
    let point = Point { at: center - normal * (radius + gap * 0.5), gap, id: zero };
    out.write(first, normal, &[point], zero + 1.0, margin);
    outcome
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn boxes<S: Simd>(
    simd: S,
    [a, b]: [&Side; 2],
    first: usize,
    margin: f32,
    out: &mut Touches,
) -> Outcome {
    // Both are taken relative to the centre of the smaller one.
    let (a, b) = (Stored::read(simd, a, first), Stored::read(simd, b, first));
    let (is_first, offset) = ((a.size * BIAS).lt(b.size), a.origin - b.origin);
    let (middle, small) = (a.middle().pick(is_first, b.middle()), is_first.select(a.size, b.size));
    let (origin, is_square) = (a.origin.pick(is_first, b.origin), a.is_square & b.is_square);
    let shifts = [middle.pick(is_first, middle - offset), (middle + offset).pick(is_first, middle)];
    let (a, b) = (a.near(shifts[0], small), b.near(shifts[1], small));
    let (size, slop) = ((a.half + b.half).sum() * 2.0, small * (SLOP / 4.0));
    let terms = size + shifts[0].magnitude() + shifts[1].magnitude();
    let slack = terms * (4.0 * DOUBT) + origin.magnitude() * 1e-11 + 1e-17;
    // Two flat boxes may be those of a 2D world, which part within their plane.
    let is_flat = thinnest(&a).eq(0.0) & thinnest(&b).eq(0.0);
    let regular = is_square & terms.lt(1e15) & slop.gt(1e-15);

    let Gaps {
        first: [first_gap, first_axis],
        second: [second_gap, second_axis],
        edges: [edge_gap, edge_pair],
    } = Gaps::new(&a, &b, size * DOUBT);
    let gap = first_gap.max(second_gap).max(edge_gap);
    let missed = regular & (gap - slack).gt(margin);
    let mut outcome = Outcome { missed: missed.bits(), solved: 0, sure: 0 };
    if !(regular & !missed).any() {
        return outcome;
    }

    // A face of the larger box is preferred, then one of the smaller, and only then two edges.
    let is_second = second_gap.gt(first_gap + is_first.select(-slop, slop));
    let reference = b.pick(is_second, &a).ending_with(is_second.select(second_axis, first_axis));
    let weights =
        [is_second.select(gap.filled(1.0), FIRST), is_second.select(gap.filled(FIRST), 1.0)];
    let (outwards, mut points, [mut count, mut least]) =
        faces(&reference, &a.pick(is_second, &b), weights, [slop, origin.rim(slop)], margin);
    let mut normal = outwards * is_second.select(gap.filled(1.0), -1.0);

    // Where corners are nearest to each other, no axis gives the distance and no point has it.
    let mut fits = (least - gap).abs().le(slop * 3.0 + gap.abs() * SLOP + size * DOUBT);
    let by_edges = edge_gap.gt(is_second.select(second_gap, first_gap) + slop);
    if (by_edges & !missed).any() {
        let row = edge_pair.gt(2.0).select(edge_pair.gt(5.0).select(gap.filled(2.0), 1.0), 0.0);
        let (across, point, is_within) =
            edges(&a.ending_with(row), &b.ending_with(edge_pair - row * 3.0), slop);
        // Edges that cross where two faces nearly agree keep the other points of those faces.
        let is_alone = by_edges & !(fits & across.dot(normal).gt(1.0 - ALIGNED * ALIGNED / 2.0));
        (normal, points[0]) = (across.pick(by_edges, normal), point.pick(is_alone, points[0]));
        count = is_alone.select(count.filled(1.0), count);
        least = is_alone.select(point.gap, least);
        fits = is_alone & is_within & (point.gap - gap).abs().le(slop * 3.0) | !is_alone & fits;
    }
    outcome.solved = (regular & fits & !is_flat).bits();
    // An axis of nearly parallel edges is known only so well.
    outcome.sure = (least + size * (2.0 * SLOP) + slack).lt(margin).bits();
    for point in &mut points {
        point.at = origin + (middle + point.at);
    }
    out.write(first, normal, &points, count, margin);
    outcome
}

#[cfg_attr(not(unoptimised), inline(always))]
fn thinnest<S: Simd>(solid: &Solid<S>) -> Register<S> {
    solid.half.0[0].min(solid.half.0[1]).min(solid.half.0[2])
}

/// The widest gap along each box's own axes and along those of two edges, each with its index.
struct Gaps<S: Simd> {
    first: [Register<S>; 2],
    second: [Register<S>; 2],
    /// The index is three times the first box's edge, plus the second's.
    edges: [Register<S>; 2],
}

impl<S: Simd> Gaps<S> {
    /// `doubt` is taken off an edges' gap before that is scaled, so parallel ones never win by rounding.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(a: &Solid<S>, b: &Solid<S>, doubt: Register<S>) -> Self {
        let world = a.center - b.center;
        let (shift, shift_in_b) = (world.along(&a.axes), world.along(&b.axes));
        // `turn[j]` is the axis `j` of `b` in the frame of `a`.
        let turn = [b.axes[0].along(&a.axes), b.axes[1].along(&a.axes), b.axes[2].along(&a.axes)];
        let spread = [turn[0].abs(), turn[1].abs(), turn[2].abs()];
        let mut edges = [doubt; 9];
        for i in 0..3 {
            let (p, q) = ((i + 1) % 3, (i + 2) % 3);
            for j in 0..3 {
                let (r, s, edge) = ((j + 1) % 3, (j + 2) % 3, turn[j].0);
                let apart = (shift.0[q] * edge[p] - shift.0[p] * edge[q]).abs();
                let reach_a = a.half.0[p] * spread[j].0[q] + a.half.0[q] * spread[j].0[p];
                let reach_b = b.half.0[r] * spread[s].0[i] + b.half.0[s] * spread[r].0[i];
                let length = (edge[p] * edge[p] + edge[q] * edge[q]).sqrt();
                edges[3 * i + j] = (apart - reach_a - reach_b - doubt) / length;
            }
        }
        Self {
            first: greatest(&(shift.abs() - a.half - b.half.through(&spread)).0),
            second: greatest(&(shift_in_b.abs() - b.half - a.half.along(&spread)).0),
            edges: greatest(&edges),
        }
    }
}

/// Where the nearest edges along the last axes of two boxes cross: the normal, the point, and whether
/// that lies on both.
#[cfg_attr(not(unoptimised), inline(always))]
fn edges<S: Simd>(
    a: &Solid<S>,
    b: &Solid<S>,
    slop: Register<S>,
) -> (Vector<S>, Point<S>, RegisterMask<S>) {
    let (u, v) = (a.axes[2], b.axes[2]);
    let across = u.cross(v);
    let scale = slop.filled(1.0) / across.dot(across);
    let normal = across * (scale.sqrt() * sign(across.dot(a.center - b.center)));
    let (mut middles, mut labels) = ([a.center, b.center], [slop; 2]);
    for (side, (solid, towards)) in [(a, -1.0), (b, 1.0)].into_iter().enumerate() {
        let mut number = slop.filled(0.0);
        for k in 0..2 {
            let end = sign(solid.axes[k].dot(normal)) * towards;
            middles[side] = middles[side] + solid.axes[k] * (solid.half.0[k] * end);
            number = end.gt(0.0).select(number + solid.bits.0[k], number);
        }
        labels[side] = edge_label(number, solid.bits.0[2]);
    }
    let offset = middles[0] - middles[1];
    let (s, t) = (v.cross(offset).dot(across) * scale, u.cross(offset).dot(across) * scale);
    let gap = offset.dot(normal);
    let point = Point {
        at: middles[1] + v * t + normal * (gap * 0.5),
        gap,
        id: labels[0] * FIRST + labels[1],
    };
    (normal, point, s.abs().le(a.half.0[2] + slop) & t.abs().le(b.half.0[2] + slop))
}
