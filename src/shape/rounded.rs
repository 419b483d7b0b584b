//! When a moving point first comes within a radius of a point or an axis-aligned box.

use glam::DVec3;

use super::Aabb;
use super::float::{SLACK, magnitude, sqrt, wide};

/// The first `t` in `from..=to` at which `offset + t * velocity` is no longer than `radius`,
/// give or take `slack(t)`.
///
/// The distance of closest approach is measured as a vector (Haines et al., "Precision
/// Improvements for Ray/Sphere Intersection", Ray Tracing Gems, 2019). The usual discriminant
/// loses a small, distant sphere.
#[inline]
pub(super) fn enter_ball(
    offset: DVec3,
    velocity: DVec3,
    radius: f64,
    slack: impl Fn(f64) -> f64,
    [from, to]: [f64; 2],
) -> Option<f64> {
    let distance_squared = |t: f64| (offset + velocity * t).length_squared();
    let is_within = |t: f64| {
        let reach = radius + slack(t) + SLACK * (magnitude(offset) + radius);
        distance_squared(t) <= reach * reach
    };
    if is_within(from) {
        return Some(from);
    }
    let per_speed_squared = velocity.length_squared().recip();
    // NaN if the point does not move.
    let nearest = -offset.dot(velocity) * per_speed_squared;
    let last = if nearest < to { nearest } else { to };
    (nearest > from && is_within(last)).then(|| {
        let depth = (radius * radius - distance_squared(nearest)).max(0.0);
        (nearest - sqrt(depth * per_speed_squared)).clamp(from, last)
    })
}

/// The first `t` up to `t_max` at which `start + t * velocity` is within `radius` of the box.
///
/// Between the times at which the point crosses a face's plane, the same faces are nearest, and
/// the problem is that of a ball in the axes on which the point is outside. That gives flat faces,
/// round edges and round corners from one formula.
pub(super) fn enter_box(
    aabb: &Aabb,
    start: DVec3,
    velocity: DVec3,
    radius: f64,
    t_max: f64,
) -> Option<f64> {
    let (min, max) = (wide(aabb.min), wide(aabb.max));
    let mut from = 0.0;
    loop {
        let (mut offset, mut closing, mut to) = (DVec3::ZERO, DVec3::ZERO, t_max);
        for k in 0..3 {
            let (low, high) = (min[k], max[k]);
            if velocity[k] == 0.0 {
                offset[k] = start[k] - start[k].clamp(low, high);
                continue;
            }
            let (near, far) = if velocity[k] > 0.0 { (low, high) } else { (high, low) };
            let [enter, exit] = [near, far].map(|face| (face - start[k]) / velocity[k]);
            if from < enter {
                (offset[k], closing[k], to) = (start[k] - near, velocity[k], to.min(enter));
            } else if from < exit {
                to = to.min(exit);
            } else {
                (offset[k], closing[k]) = (start[k] - far, velocity[k]);
            }
        }
        // The times of the crossings err in proportion to the way travelled.
        let slack = SLACK * (magnitude(start) + from * magnitude(velocity));
        let contact = enter_ball(offset, closing, radius, |_| slack, [from, to]);
        if contact.is_some() || to >= t_max {
            return contact;
        }
        from = to;
    }
}
