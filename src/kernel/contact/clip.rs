//! One box's face, clipped to another's and cut down to four points.
//!
//! The clipped polygon is never built. Its corners are among twelve candidates: where each edge enters
//! the reference face and leaves it, and that face's own corners (as in Nordby's bepuphysics2).

use super::solid::{Solid, edge_label, greatest};
use super::touches::Point;
use super::vector::{Vector, sign};
use crate::shape::Triple;
use crate::shape::manifold::{BIAS, MOST_SHORT, SHUN};
use crate::simd::{Register, RegisterMask, Simd};

/// In the frame of the reference face. Its height is infinite if it is no corner.
#[derive(Clone, Copy)]
struct Candidate<S: Simd> {
    u: Register<S>,
    v: Register<S>,
    height: Register<S>,
    id: Register<S>,
}

impl<S: Simd> Candidate<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(Triple([u, v, height]): Vector<S>, counts: RegisterMask<S>, id: Register<S>) -> Self {
        Self { u, v, height: counts.select(height, f32::INFINITY), id }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn pick(&self, mask: RegisterMask<S>, other: &Self) -> Self {
        Self {
            u: mask.select(self.u, other.u),
            v: mask.select(self.v, other.v),
            height: mask.select(self.height, other.height),
            id: mask.select(self.id, other.id),
        }
    }

    /// Twice the area of the triangle from this to `b` and `c`, which is positive if that goes
    /// anticlockwise.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn area(&self, b: &Self, c: &Self) -> Register<S> {
        (b.u - self.u) * (c.v - self.v) - (b.v - self.v) * (c.u - self.u)
    }
}

/// The ends of a face's two axes at each corner, in order.
const CORNERS: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

/// The number of a corner of the face at that `end` of a box's last axis.
#[cfg_attr(not(unoptimised), inline(always))]
fn number<S: Simd>(solid: &Solid<S>, [u, v]: [f32; 2], end: Register<S>) -> Register<S> {
    let [x, y, z] = solid.bits.0;
    x * u.max(0.0) + y * v.max(0.0) + z * end.max(0.0)
}

/// Clips `other` to the face of `reference` that looks at it along the last axis. Returns that
/// face's normal, the points, and how many count with the least gap. An id is each box's label
/// times its `weight`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn faces<S: Simd>(
    reference: &Solid<S>,
    other: &Solid<S>,
    weights: [Register<S>; 2],
    [slop, growth]: [Register<S>; 2],
    margin: f32,
) -> (Vector<S>, [Point<S>; 4], [Register<S>; 2]) {
    let top = sign((other.center - reference.center).dot(reference.axes[2]));
    let axes = [reference.axes[0], reference.axes[1], reference.axes[2] * top];
    let base = reference.center + axes[2] * reference.half.0[2];
    let other = other.ending_with(greatest(&axes[2].along(&other.axes).abs().0)[1]);
    let bottom = -sign(other.axes[2].dot(axes[2]));
    let center = (other.center - base + other.axes[2] * (other.half.0[2] * bottom)).along(&axes);
    let spans = [
        (other.axes[0] * other.half.0[0]).along(&axes),
        (other.axes[1] * other.half.0[1]).along(&axes),
    ];
    // The face is grown, so that corners on its rim stay what they are.
    let rim = [reference.half.0[0] + growth, reference.half.0[1] + growth];
    let (one, bits) = (slop.filled(1.0), reference.bits.0);

    let mut candidates = [Candidate { u: one, v: one, height: one, id: one }; 12];
    let per_area = one / (spans[0].0[0] * spans[1].0[1] - spans[0].0[1] * spans[1].0[0]);
    for (index, [x, y]) in CORNERS.into_iter().enumerate() {
        let (start, [next_x, next_y]) =
            (center + spans[0] * (one * x) + spans[1] * (one * y), CORNERS[(index + 1) % 4]);
        let edge = spans[index % 2] * (one * (next_x - x + next_y - y));
        let (mut enters, mut leaves, mut sides) = ([one; 2], [one; 2], [[one; 2]; 2]);
        for k in 0..2 {
            let (rate, is_rising) = (one / edge.0[k], edge.0[k].unsigned());
            let far = is_rising.select(rim[k], -rim[k]);
            (enters[k], leaves[k]) = ((-far - start.0[k]) * rate, (far - start.0[k]) * rate);
            let low = number(reference, [-1.0; 2], top);
            let [low, high] =
                [edge_label(low, bits[1 - k]), edge_label(low + bits[k], bits[1 - k])];
            sides[k] = [is_rising.select(low, high), is_rising.select(high, low)];
        }
        // An edge along a side has a NaN for it, which is dropped.
        let (enter, leave) = (enters[0].max(enters[1].max(0.0)), leaves[0].min(leaves[1].min(1.0)));
        let own = edge_label(
            number(&other, [x.min(next_x), y.min(next_y)], bottom),
            other.bits.0[index % 2],
        ) * weights[1];
        let entered = enters[0].eq(enter).select(sides[0][0], sides[1][0]) * weights[0] + own;
        let left = leaves[0].eq(leave).select(sides[0][1], sides[1][1]) * weights[0] + own;
        let (corner, crosses) =
            ((number(&other, [x, y], bottom) + 1.0) * weights[1], enter.le(leave));
        candidates[2 * index] =
            Candidate::new(start + edge * enter, crosses, enter.gt(0.0).select(entered, corner));
        candidates[2 * index + 1] =
            Candidate::new(start + edge * leave, crosses & leave.lt(1.0), left);

        let [u, v] = [rim[0] * x - center.0[0], rim[1] * y - center.0[1]];
        let s = (u * spans[1].0[1] - v * spans[1].0[0]) * per_area;
        let t = (v * spans[0].0[0] - u * spans[0].0[1]) * per_area;
        let at =
            Triple([rim[0] * x, rim[1] * y, center.0[2] + spans[0].0[2] * s + spans[1].0[2] * t]);
        let id = (number(reference, [x, y], top) + 1.0) * weights[0];
        candidates[8 + index] = Candidate::new(at, s.abs().lt(1.0) & t.abs().lt(1.0), id);
    }

    let mut least = candidates[0].height;
    for candidate in &candidates {
        least = candidate.height.min(least);
    }
    let (mut chosen, count) = widest(&candidates, least, slop, margin);
    admit_deepest(&candidates, least, slop, &mut chosen);
    let mut points = [Point { at: base, gap: one, id: one }; 4];
    for (point, Candidate { u, v, height, id }) in points.iter_mut().zip(chosen) {
        let [x, y, _] = reference.half.0;
        let local = Triple([u.max(-x).min(x), v.max(-y).min(y), height * 0.5]);
        *point = Point { at: base + local.through(&axes), gap: height, id };
    }
    (axes[2], points, [count, least])
}

/// The best candidate so far. A later one must be clearly better, so that ties fall the same way in
/// every frame.
struct Best<S: Simd> {
    candidate: Candidate<S>,
    bar: Register<S>,
}

impl<S: Simd> Best<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn offer(&mut self, candidate: &Candidate<S>, score: Register<S>) {
        let wins = score.gt(self.bar);
        (self.candidate, self.bar) =
            (candidate.pick(wins, &self.candidate), wins.select(score * BIAS, self.bar));
    }
}

/// Up to four candidates within `margin` that span much area. Among those that overlap, whose
/// depths change with every load, only their places count.
#[cfg_attr(not(unoptimised), inline(always))]
fn widest<S: Simd>(
    candidates: &[Candidate<S>; 12],
    least: Register<S>,
    slop: Register<S>,
    margin: f32,
) -> ([Candidate<S>; 4], Register<S>) {
    let deep = (least.max(0.0) + slop).min(least.max(margin));
    let (mut a, mut weights) = (candidates[0], [slop; 12]);
    for (weight, Candidate { height, .. }) in weights.iter_mut().zip(candidates) {
        *weight = height.le(margin).select(slop / (slop + (*height - deep).max(0.0) * SHUN), 0.0);
    }
    for candidate in candidates.iter().rev() {
        a = candidate.pick(candidate.height.le(deep), &a);
    }

    let near = slop * slop * 4.0;
    let mut second = Best { candidate: a, bar: near };
    for (it, weight) in candidates.iter().zip(weights) {
        second.offer(it, ((it.u - a.u) * (it.u - a.u) + (it.v - a.v) * (it.v - a.v)) * weight);
    }
    let b = second.candidate;
    let thin = ((b.u - a.u) * (b.u - a.u) + (b.v - a.v) * (b.v - a.v)).sqrt() * slop * 2.0;
    let mut third = Best { candidate: a, bar: thin };
    for (it, weight) in candidates.iter().zip(weights) {
        third.offer(it, a.area(&b, it).abs() * weight);
    }
    let c = third.candidate;
    let is_anticlockwise = a.area(&b, &c).gt(0.0);
    let (p, q) = (b.pick(is_anticlockwise, &c), c.pick(is_anticlockwise, &b));
    let mut fourth = Best { candidate: a, bar: thin };
    for (it, weight) in candidates.iter().zip(weights) {
        fourth.offer(it, -a.area(&p, it).min(p.area(&q, it)).min(q.area(&a, it)) * weight);
    }
    let count = third.bar.gt(thin).select(fourth.bar.gt(thin).select(slop.filled(4.0), 3.0), 2.0);
    ([a, b, c, fourth.candidate], second.bar.gt(near).select(count, 1.0))
}

/// If all of the `chosen` fall too far short of the `least` height, a deepest candidate takes the
/// place of the nearest.
#[cfg_attr(not(unoptimised), inline(always))]
fn admit_deepest<S: Simd>(
    candidates: &[Candidate<S>; 12],
    least: Register<S>,
    slop: Register<S>,
    chosen: &mut [Candidate<S>; 4],
) {
    let lowest = chosen[0].height.min(chosen[1].height).min(chosen[2].height.min(chosen[3].height));
    let mut is_lacking = lowest.gt(least + (least * -0.5).max(slop).min(slop * MOST_SHORT));
    if !is_lacking.any() {
        return;
    }
    let (mut deepest, mut distances) = (candidates[0], [slop; 4]);
    for candidate in candidates.iter().rev() {
        deepest = candidate.pick(candidate.height.le(least + slop * 0.25), &deepest);
    }
    for (distance, it) in distances.iter_mut().zip(&*chosen) {
        let (u, v) = (it.u - deepest.u, it.v - deepest.v);
        *distance = u * u + v * v;
    }
    let nearest = distances[0].min(distances[1]).min(distances[2].min(distances[3]));
    for (it, distance) in chosen.iter_mut().zip(distances) {
        let gives_way = is_lacking & distance.eq(nearest);
        (*it, is_lacking) = (deepest.pick(gives_way, it), is_lacking & !gives_way);
    }
}
