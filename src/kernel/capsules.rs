//! Capsules, whose fields are one end, the other, and the radius.

use super::{DOUBT, UNDERFLOW, dot, magnitude, offset};
use crate::shape::Sphere;
use crate::simd::{Floats, Simd};

/// Boxes that hold their `Capsule::bounds`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn bounds<S: Simd>(capsules: &[Floats<S>; 7]) -> [Floats<S>; 6] {
    let (radius, mut world) = (capsules[6], [capsules[0]; 6]);
    for k in 0..3 {
        let (a, b) = (capsules[k], capsules[k + 3]);
        let reach = radius + ((a.abs().max(b.abs()) + radius) * DOUBT + UNDERFLOW);
        (world[k], world[k + 3]) = (a.min(b) - reach, a.max(b) + reach);
    }
    world
}

/// Those that clearly overlap `ball`, and those that clearly do not.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn against_ball<S: Simd>(capsules: &[Floats<S>; 7], ball: &Sphere) -> [u32; 2] {
    let mut aside = offset(capsules, ball.center);
    let axis = [capsules[3] - capsules[0], capsules[4] - capsules[1], capsules[5] - capsules[2]];
    let (radius, far) =
        (capsules[6] + ball.radius, magnitude([capsules[0], capsules[1], capsules[2]]));
    let size = magnitude(aside) + magnitude(axis) + radius;
    // An axis of no length gives NaN, and then zero.
    let along = (-dot(aside, axis) / dot(axis, axis)).max(0.0).min(1.0);
    for k in 0..3 {
        aside[k] = axis[k].mul_add(along, aside[k]);
    }
    // The addends cover the reference's own slack, and whatever underflows.
    let (gap, slack) =
        (dot(aside, aside).sqrt() - radius, size.mul_add(DOUBT, far.mul_add(1e-11, 1e-17)));
    let regular = size.lt(1e15);
    [(regular & gap.lt(-slack)).bits(), (regular & gap.gt(slack)).bits()]
}
