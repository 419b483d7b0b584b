//! The terms of the bounds in `docs/contract.md`.

use cullet::{Aabb, Obb, Shape};
use glam::{DVec3, Vec3};

use crate::common::EVERYWHERE;

/// One rounding of `f32`, 2⁻²⁴.
pub const U: f64 = 1.0 / (1u64 << 24) as f64;

/// The slack of an `f64` test, 2⁻⁴⁴.
pub const E: f64 = 1.0 / (1u64 << 44) as f64;

pub fn wide(vector: impl Into<Vec3>) -> DVec3 {
    vector.into().as_dvec3()
}

/// The contract's `S`: how far an oriented box reaches along its edges from its translation.
fn span(obb: &Obb) -> f64 {
    let edge = |k: usize| {
        let end = obb.local.min[k].abs().max(obb.local.max[k].abs());
        wide(Vec3::from_slice(&obb.transform[3 * k..])).length() * f64::from(end)
    };
    (0..3).map(edge).sum()
}

/// The contract's `S` and `M` of `shape`, where it meets something that lies in `near`.
fn reach(shape: &Shape, near: &Aabb) -> [f64; 2] {
    let farthest = |aabb: &Aabb, from: DVec3| {
        (wide(aabb.min) - from).abs().max((wide(aabb.max) - from).abs()).length()
    };
    match shape {
        Shape::Sphere(sphere) => [0.0, wide(sphere.center).length() + f64::from(sphere.radius)],
        Shape::Aabb(aabb) => [0.0, farthest(aabb, DVec3::ZERO)],
        Shape::Obb(obb) => {
            let translation = wide(Vec3::from_slice(&obb.transform[9..]));
            let local = if is_square(obb) { 3.0 * farthest(near, translation) } else { f64::MAX };
            [span(obb).min(local), translation.length() + span(obb).min(local)]
        }
        _ => unreachable!("a new kind of shape"),
    }
}

/// The contract's `M`: how far a shape reaches from the origin.
pub fn magnitude(shape: &Shape) -> f64 {
    reach(shape, &EVERYWHERE)[1]
}

/// Zero for a box.
pub fn radius(shape: &Shape) -> f64 {
    if let Shape::Sphere(sphere) = shape { sphere.radius.into() } else { 0.0 }
}

/// What culling may add to a shape.
pub fn cull_slack(shape: &Shape) -> f64 {
    4.0 * E * magnitude(shape) + if let Shape::Obb(obb) = shape { 2.0 * U * span(obb) } else { 0.0 }
}

/// The contract's `σ`: what any other test may add to `shape`, where it meets something that lies
/// in `near`.
pub fn slack(shape: &Shape, near: &Aabb) -> f64 {
    let [span, magnitude] = reach(shape, near);
    32.0 * E * magnitude + 10.0 * U * span
}

/// The `σ` of both shapes.
pub fn both_slacks(a: &Shape, b: &Shape) -> f64 {
    slack(a, &b.bounds()) + slack(b, &a.bounds())
}

/// The widest gap at which two shapes may be said to overlap.
pub fn overlap_slack(a: &Shape, b: &Shape) -> f64 {
    match (a, b) {
        (Shape::Obb(_), _) | (_, Shape::Obb(_)) => both_slacks(a, b),
        _ => E * (radius(a) + radius(b)),
    }
}

/// Whether a box's edges are at right angles to within a few roundings.
fn is_square(obb: &Obb) -> bool {
    let axis = |k: usize| wide(Vec3::from_slice(&obb.transform[3 * k..])).normalize();
    (0..3).all(|k| axis(k).dot(axis((k + 1) % 3)).abs() <= 16.0 * U)
}
