//! Judging a step by rays and overlaps alone.

use cullet::{Capsule, Queries, Query, Ray};
use glam::Vec3;

pub const HEIGHT: f32 = 1.8;
pub const RADIUS: f32 = 0.4;

/// A character with its `feet` there, and thinner by `less`.
pub fn body(feet: Vec3, less: f32) -> Capsule {
    Capsule::new(feet + Vec3::Y * RADIUS, feet + Vec3::Y * (HEIGHT - RADIUS), RADIUS - less)
}

/// What is wrong with a step between two places of the feet, if anything.
///
/// A step is shorter than the body is wide. So if the body is clear at both ends, the straight way
/// of its middle is clear too, however it slid, unless it went through something.
pub fn fault(world: Query, [from, to]: [Vec3; 2], skin: f32) -> Option<String> {
    let middle = Vec3::Y * (HEIGHT / 2.0);
    if let Some(hit) = world.cast(&Ray::from_points(from + middle, to + middle)) {
        Some(format!("went from {from} to {to} through object {}", hit.id))
    } else if world.overlap_any(body(to, skin)) {
        Some(format!("went from {from} to {to}, and lies deeper in a surface than its skin"))
    } else {
        None
    }
}
