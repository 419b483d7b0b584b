//! The first contact of two cores that move and turn at steady rates.
//!
//! Each step takes the axis between the shapes, and their gap along it a while later. Between the
//! two times no point can stray from a straight line by more than its turning allows, so the gap
//! stays above a parabola. The shapes go on to where that reaches zero, and so the time is never
//! too late.

use glam::{DMat3, DQuat, DVec3};

use super::Pair;
use super::search::{Bracket, Task};
use crate::shape::float::{SLACK, magnitude, narrow, narrow_finite, sqrt, wide};
use crate::shape::{Form, Impact, Velocity};

/// Shapes that turn have met once they are this near, relative to how far they reach from their
/// pivots: 2⁻²⁰.
const NEAR: f64 = 1.0 / (1 << 20) as f64;

/// The most steps. Even at the least gap, one is good for a 400th of a radian.
const STEPS: usize = 8192;

/// How a shape moves, relative to a pair's origin.
struct Course {
    linear: DVec3,
    angular: DVec3,
    pivot: DVec3,
}

/// The turn that an `angular` velocity has made by `t`.
pub(in crate::shape) fn rotation(angular: DVec3, t: f64) -> DMat3 {
    let (sin, cos) = libm::sincos(angular.length() * t / 2.0);
    DMat3::from_quat(DQuat::from_vec4((angular.normalize_or_zero() * sin).extend(cos)))
}

impl Pair<'_> {
    /// The first contact for `t` from 0 to 1, where the velocities are finite and one of them
    /// turns.
    #[inline(never)]
    pub fn turning_impact(shapes: [Form; 2], velocities: &[Velocity; 2]) -> Option<Impact> {
        let relative = wide(velocities[0].linear) - wide(velocities[1].linear);
        let roams = |center: DVec3, _| {
            let swing = |it: &Velocity| {
                (center.distance(wide(it.pivot)) + relative.length())
                    * wide(it.angular).length().min(2.0)
            };
            (DVec3::ZERO, relative.length() + 3.0 * (swing(&velocities[0]) + swing(&velocities[1])))
        };
        let mut start = Pair::moving(shapes, &roams).0;
        let courses = velocities.map(|it| Course {
            linear: wide(it.linear),
            angular: wide(it.angular),
            pivot: if it.angular == [0.0; 3] { DVec3::ZERO } else { wide(it.pivot) - start.origin },
        });
        // How far each reaches from the line that it turns about.
        let arms = [0, 1].map(|side| {
            let (core, Course { angular, pivot, .. }) = (&start.cores[side], &courses[side]);
            let (axis, axes) = (angular.normalize_or_zero(), core.axes);
            let parts = [core.center - *pivot, axes.x_axis, axes.y_axis, axes.z_axis];
            parts.iter().map(|part| part.cross(axis).length()).sum::<f64>()
        });
        let moved: f64 = courses.iter().map(|it| magnitude(it.linear) + magnitude(it.pivot)).sum();
        start.loosen(SLACK * moved);
        let at = |t: f64| {
            let mut pair = start;
            for (core, course) in pair.cores.iter_mut().zip(&courses) {
                let rotation = rotation(course.angular, t);
                core.center =
                    course.pivot + course.linear * t + rotation * (core.center - course.pivot);
                core.axes = rotation * core.axes;
            }
            pair
        };
        let swept = |side: usize| arms[side] * courses[side].angular.length().min(1.0);
        let near = NEAR * (swept(0) + swept(1)) + 2.0 * start.slack;

        let mut t = 0.0;
        for _ in 0..STEPS {
            let Bracket { lower, axis, .. } = at(t).for_distance().run();
            let gap = lower - start.radius - start.slack;
            if gap <= near || gap.is_nan() {
                break;
            }
            // No point is accelerated along the axis by more than this.
            let bend = |side: usize| {
                courses[side].angular.length()
                    * courses[side].angular.cross(axis).length()
                    * arms[side]
            };
            let bend = bend(0) + bend(1);
            let stretch = sqrt(7.0 * gap / bend).min(1.0 - t);
            let later = axis.dot(at(t + stretch).support(-axis).point) - start.radius - start.slack;
            // The least `x` at which `gap - slope x + bend x² / 2` is zero.
            let slope = (gap - later) / stretch + bend * stretch / 2.0;
            let root = 2.0 * gap / (slope + sqrt(slope * slope - 2.0 * bend * gap));
            if root > 0.0 && root <= stretch {
                t += root;
            } else if stretch == 1.0 - t {
                return None;
            } else {
                t += stretch;
            }
        }
        let pair = at(t);
        let approach = pair.approach((-relative).normalize_or(DVec3::Y));
        Some(Impact::by(t, narrow_finite(pair.point_of(&approach)), narrow(approach.normal)))
    }
}
