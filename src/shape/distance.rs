//! The distance from a finite point to a valid solid.

use super::float::{SLACK, round_up, wide};
use super::frame::Frame;
use super::{Aabb, Obb, Sphere};

/// Lowering by part of the overlap test's slack keeps an exact distance exact when it is rounded
/// up.
const LOWER: f64 = 1.0 - SLACK / 4.0;

#[inline(always)]
pub(super) fn to_aabb(aabb: &Aabb, point: [f32; 3]) -> f32 {
    at_least(0.0, aabb, point)
}

pub(super) fn to_sphere(sphere: &Sphere, point: [f32; 3]) -> f32 {
    let gap = wide(point).distance(wide(sphere.center)) * LOWER - f64::from(sphere.radius);
    at_least(gap, &sphere.bounds(), point)
}

pub(super) fn to_obb(obb: &Obb, point: [f32; 3]) -> f32 {
    at_least(Frame::of_obb(obb).nearest(wide(point)).offset.length() * LOWER, &obb.bounds(), point)
}

/// The greater of `gap` and the distance to `bounds`. No shape is nearer than its bounds, which is
/// what lets a tree prune.
#[inline(always)]
fn at_least(gap: f64, bounds: &Aabb, point: [f32; 3]) -> f32 {
    let to_bounds = bounds.offset_of(wide(point)).length();
    let distance = round_up(if gap > to_bounds * LOWER { gap } else { to_bounds * LOWER });
    if f64::from(distance) < to_bounds * (1.0 + SLACK) {
        reaching(*bounds, point, distance)
    } else {
        distance
    }
}

/// The overlap test compares bounds exactly, so it sees a shortfall that `f64` cannot.
#[cold]
fn reaching(bounds: Aabb, point: [f32; 3], distance: f32) -> f32 {
    if Sphere::new(point, distance).bounds().meets(&bounds) { distance } else { distance.next_up() }
}
