//! The terms of the bounds in `docs/contract.md`.

use cullet::{Obb, Shape};
use glam::{DVec3, Vec3};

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

/// The contract's `M`: how far a shape reaches from the origin.
pub fn magnitude(shape: &Shape) -> f64 {
    match shape {
        Shape::Sphere(sphere) => wide(sphere.center).length() + f64::from(sphere.radius),
        Shape::Aabb(aabb) => wide(aabb.min).abs().max(wide(aabb.max).abs()).length(),
        Shape::Obb(obb) => wide(Vec3::from_slice(&obb.transform[9..])).length() + span(obb),
        _ => unreachable!("a new kind of shape"),
    }
}

/// Zero for a box.
pub fn radius(shape: &Shape) -> f64 {
    if let Shape::Sphere(sphere) = shape { sphere.radius.into() } else { 0.0 }
}

/// What culling may add to a shape.
pub fn cull_slack(shape: &Shape) -> f64 {
    4.0 * E * magnitude(shape) + if let Shape::Obb(obb) = shape { 2.0 * U * span(obb) } else { 0.0 }
}

/// What any other test may add to a shape with right angles.
pub fn slack(shape: &Shape) -> f64 {
    let oriented = if let Shape::Obb(obb) = shape { 10.0 * U * span(obb) } else { 0.0 };
    32.0 * E * magnitude(shape) + oriented
}

/// The widest gap at which two shapes may be said to overlap.
pub fn overlap_slack(a: &Shape, b: &Shape) -> f64 {
    match (a, b) {
        (Shape::Obb(_), _) | (_, Shape::Obb(_)) => slack(a) + slack(b),
        _ => E * (radius(a) + radius(b)),
    }
}

/// Whether a shape's edges are at right angles to within four roundings.
pub fn is_square(shape: &Shape) -> bool {
    let Shape::Obb(obb) = shape else { return true };
    let axis = |k: usize| wide(Vec3::from_slice(&obb.transform[3 * k..])).normalize_or_zero();
    (0..3).all(|k| axis(k).dot(axis((k + 1) % 3)).abs() <= 4.0 * U)
}
