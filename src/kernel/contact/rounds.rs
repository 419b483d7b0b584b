//! Spheres and capsules against each other.

use super::class::Side;
use super::touches::{FIRST, Outcome, Point, Touches};
use super::vector::Vector;
use crate::kernel::DOUBT;
use crate::shape::manifold::{ALIGNED, SLOP};
use crate::simd::{Register, RegisterMask, Simd};

/// The way from the second core to the first.
pub(super) struct Apart<S: Simd> {
    pub normal: Vector<S>,
    /// Between the surfaces.
    pub gap: Register<S>,
    pub outcome: Outcome,
}

impl<S: Simd> Apart<S> {
    /// `offset` lies between the cores. It was summed from terms of that `size`, and for its rounding
    /// all that counts is the size of those that `cancel`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(
        offset: Vector<S>,
        radius: Register<S>,
        [size, cancel]: [Register<S>; 2],
        is_valid: RegisterMask<S>,
        margin: f32,
    ) -> Self {
        let distance = offset.dot(offset).sqrt();
        let (gap, slack) = (distance - radius, (size + radius) * DOUBT + 1e-17);
        // Nothing overflows or underflows in this range, and NaN is outside it.
        let regular = is_valid & (size + radius).lt(1e15);
        let has_normal = distance.gt(cancel * (1.0 / 1024.0) + 1e-15);
        let outcome = Outcome {
            missed: (regular & (gap - slack).gt(margin)).bits(),
            solved: (regular & has_normal).bits(),
            sure: (gap + slack).lt(margin).bits(),
        };
        Self { normal: offset * (distance.filled(1.0) / distance), gap, outcome }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn spheres<S: Simd>(
    simd: S,
    [a, b]: [&Side; 2],
    first: usize,
    margin: f32,
    out: &mut Touches,
) -> Outcome {
    let (center, zero) = (Vector::read(simd, b, 0, first), Register::all(simd, 0.0));
    let (offset, radii) = (
        Vector::read(simd, a, 0, first) - center,
        [Register::read(simd, &a[3].0, first), Register::read(simd, &b[3].0, first)],
    );
    let is_valid = radii[0].ge(0.0) & radii[1].ge(0.0);
    let Apart { normal, gap, outcome } =
        Apart::new(offset, radii[0] + radii[1], [offset.magnitude(), zero], is_valid, margin);
    let point = Point { at: center + normal * (radii[1] + gap * 0.5), gap, id: zero };
    out.write(first, normal, &[point], zero + 1.0, margin);
    outcome
}

/// Zero for NaN.
#[cfg_attr(not(unoptimised), inline(always))]
fn unit<S: Simd>(value: Register<S>) -> Register<S> {
    value.max(0.0).min(1.0)
}

/// Two capsules that lie side by side touch at both ends of what they have in common.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn capsules<S: Simd>(
    simd: S,
    [a, b]: [&Side; 2],
    first: usize,
    margin: f32,
    out: &mut Touches,
) -> Outcome {
    let (origin, own) = (Vector::read(simd, b, 0, first), Vector::read(simd, a, 0, first));
    let (start, zero) = (own - origin, Register::all(simd, 0.0));
    let (u, v) = (Vector::read(simd, a, 3, first) - own, Vector::read(simd, b, 3, first) - origin);
    let radii = [Register::read(simd, &a[6].0, first), Register::read(simd, &b[6].0, first)];
    let (uu, uv, vv, su, sv) = (u.dot(u), u.dot(v), v.dot(v), start.dot(u), start.dot(v));

    // The nearest points are `start + s u` and `t v`. Cross products lose less than the usual
    // determinant where the axes are nearly parallel. Scaling one keeps fourth powers in range.
    let (size, radius) = (start.magnitude() + u.magnitude() + v.magnitude(), radii[0] + radii[1]);
    let small = v * (size.filled(1.0) / size);
    let across = u.cross(small);
    let s = unit(small.cross(start).dot(across) / across.dot(across));
    let t = unit((sv + s * uv) / vv);
    let s = unit((t * uv - su) / uu);
    // What rounding has left along an axis would tilt the normal of a long capsule.
    let mut offset = start + u * s - v * t;
    for (axis, length, at) in [(u, uu, s), (v, vv, t)] {
        offset = offset - axis * (at.gt(0.0) & at.lt(1.0)).select(offset.dot(axis) / length, 0.0);
    }
    // The scalar test's slack grows with the distance from the origin.
    let terms = size + origin.magnitude() * 1e-5;
    let Apart { normal, gap, outcome } =
        Apart::new(offset, radius, [terms, size], radii[0].ge(0.0) & radii[1].ge(0.0), margin);
    let mut points = [Point { at: v * t, gap, id: zero }; 2];
    let mut count = zero + 1.0;

    let is_parallel = ((uv / uu) * (uv / vv)).gt(0.98) & gap.le(margin);
    if is_parallel.any() {
        let slop = ((uu.sqrt() * 0.5 + radii[0]).min(vv.sqrt() * 0.5 + radii[1])) * SLOP;
        // The second's ends are kept while they are within the slop of the first's.
        let (play, mut ends) = (origin.rim(slop) / uu.sqrt(), points);
        for (index, end) in ends.iter_mut().enumerate() {
            let s = (uv * index as f32 - su) / uu;
            let is_cut = s.lt(-play) | s.gt(play + 1.0);
            let t = is_cut.select((su + unit(s) * uu) / uv, index as f32);
            let offset = start + u * unit(s) - v * t;
            let height = offset.dot(normal);
            let is_aligned = (offset.dot(offset) * (1.0 - ALIGNED * ALIGNED)).le(height * height);
            let counts =
                is_parallel & is_aligned & t.ge(0.0) & t.le(1.0) & (height - radius).le(margin);
            *end = Point {
                at: v * t,
                gap: counts.select((height - radius).max(gap), f32::INFINITY),
                id: is_cut.select((unit(s) + 1.0) * FIRST, index as f32 + 1.0),
            };
        }
        let swap = ends[1].gap.lt(ends[0].gap - slop);
        let (deep, other) = (ends[1].pick(swap, ends[0]), ends[0].pick(swap, ends[1]));
        let stands_in = deep.gap.le(gap + slop * 2.0);
        points = [deep.pick(stands_in, points[0]), other.pick(stands_in, deep)];
        let between = points[1].at - points[0].at;
        let is_second =
            points[1].gap.lt(f32::INFINITY) & between.dot(between).gt(slop * slop * 4.0);
        count = is_second.select(count + 1.0, count);
    }
    for point in &mut points {
        point.at = origin + (point.at + normal * (radii[1] + point.gap * 0.5));
    }
    out.write(first, normal, &points, count, margin);
    outcome
}
