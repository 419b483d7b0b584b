//! Whether two solids share a point.

use super::float::{SLACK, wide};
use super::frame::Frame;
use super::separation::{boxes_within, obbs_within};
use super::{Aabb, Obb, Shape, Sphere};

/// The test for every pair of kinds. It is symmetric.
///
/// A shape is only hit where its bounds are hit too. That loses no true hit, and it means that a
/// tree, which sees only bounds, can never prune what this accepts through its slack.
#[inline]
pub(super) fn overlaps(a: &Shape, b: &Shape) -> bool {
    use Shape as S;
    if !(a.is_valid() & b.is_valid()) {
        return false;
    }
    match (a, b) {
        (S::Aabb(a), S::Aabb(b)) => a.meets(b),
        (S::Sphere(a), S::Sphere(b)) => spheres(a, b),
        (S::Sphere(a), S::Aabb(b)) | (S::Aabb(b), S::Sphere(a)) => sphere_aabb(a, b),
        (S::Sphere(a), S::Obb(b)) | (S::Obb(b), S::Sphere(a)) => sphere_obb(a, b),
        (S::Aabb(a), S::Obb(b)) | (S::Obb(b), S::Aabb(a)) => {
            a.meets(&b.bounds()) && boxes_within(&Frame::of_aabb(a), &Frame::of_obb(b), 0.0)
        }
        (S::Obb(a), S::Obb(b)) => a.bounds().meets(&b.bounds()) && obbs_within(a, b, 0.0),
    }
}

/// Whether `distance_squared` is within `radius`. Only where that is too close to call does
/// `bounds_meet` have a say, because a true hit passes it anyway.
#[inline]
fn within(distance_squared: f64, radius: f64, bounds_meet: impl FnOnce() -> bool) -> bool {
    let limit = radius * radius;
    distance_squared <= limit * (1.0 + SLACK)
        && (distance_squared <= limit * (1.0 - SLACK) || bounds_meet())
}

#[inline]
fn spheres(a: &Sphere, b: &Sphere) -> bool {
    let distance_squared = wide(a.center).distance_squared(wide(b.center));
    let radius = f64::from(a.radius) + f64::from(b.radius);
    within(distance_squared, radius, || sphere_aabb(a, &b.bounds()) && sphere_aabb(b, &a.bounds()))
}

#[inline]
fn sphere_aabb(sphere: &Sphere, aabb: &Aabb) -> bool {
    let distance_squared = aabb.offset_of(wide(sphere.center)).length_squared();
    within(distance_squared, sphere.radius.into(), || sphere.bounds().meets(aabb))
}

fn sphere_obb(sphere: &Sphere, obb: &Obb) -> bool {
    sphere_aabb(sphere, &obb.bounds())
        && Frame::of_obb(obb).nearest(wide(sphere.center)).is_within(sphere.radius.into())
}
