//! One core that moves in a straight line against another (van den Bergen, "Ray Casting against
//! General Convex Objects with Application to Continuous Collision Detection", 2004).
//!
//! Whenever the search for the distance finds an axis with a gap, the mover goes on until that gap
//! is closed. It can touch nothing sooner, so the time is never too late.

use glam::DVec3;

use super::closing::Closing;
use super::difference::Difference;
use super::real::{Real, Triple};
use super::search::{STEPS, Task, padded};
use super::{Approach, Pair};
use crate::shape::float::{SLACK, magnitude, min};

/// The first shape moves by `velocity`, up to `t_max`.
#[derive(Clone, Copy)]
pub(crate) struct Flight<'a> {
    pub(super) pair: Pair<'a>,
    pub(super) velocity: DVec3,
    pub(super) t_max: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Landing {
    /// `None` for a miss.
    pub(in crate::shape) t: Option<f64>,
    /// The nearest point of the second core, and the way from there to the first.
    second: DVec3,
    offset: DVec3,
    distance: f64,
    /// That along which the last gap was closed.
    axis: DVec3,
}

impl Flight<'_> {
    /// `t_max`, or by when the mover has passed if that is sooner. It keeps every time finite.
    #[inline]
    fn last(&self) -> f64 {
        let [a, b] = &self.pair.cores;
        let span =
            magnitude(a.center - b.center) + self.pair.spread + self.pair.radius + self.pair.slack;
        min(4.0 * span / magnitude(self.velocity), self.t_max)
    }

    /// Where they touch at `t`, or the shortest way out if they started out overlapping.
    pub(super) fn approach(&self, landing: &Landing, t: f64) -> Approach {
        let Self { pair, velocity, .. } = self;
        if t == 0.0 {
            return pair.approach((-velocity).normalize_or(DVec3::Y));
        }
        // A radius keeps the cores apart, and their offset is the newer direction.
        let is_apart =
            landing.distance > 1024.0 * (pair.tolerance + SLACK * magnitude(*velocity) * t);
        let normal =
            if is_apart { landing.offset.normalize_or(landing.axis) } else { landing.axis };
        Approach { normal, gap: 0.0, point: landing.second + normal * pair.cores[1].radius }
    }
}

impl Task for Flight<'_> {
    type Found = Landing;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn run_lanes<F: Real>(like: F, tasks: &[&Self], out: &mut [Landing]) {
        let tasks = padded::<F, _>(tasks);
        let pairs = core::array::from_fn(|lane| &tasks[lane].pair);
        let (difference, mut closing) = (Difference::new(like, &pairs), Closing::new(like));
        let (velocity, last) = (
            Triple::gather(like, |lane| tasks[lane].velocity),
            like.gather(|lane| tasks[lane].last()),
        );
        let (radius, rounding) = (
            like.gather(|lane| pairs[lane].radius),
            like.gather(|lane| SLACK * magnitude(tasks[lane].velocity)),
        );
        let (slack, tolerance) =
            (like.gather(|lane| pairs[lane].slack), like.gather(|lane| pairs[lane].tolerance));
        let (mut direction, zero, one) = (difference.start(), like.filled(0.0), like.filled(1.0));
        let (mut t, mut axis, mut upper) = (zero, direction, like.filled(f64::INFINITY));
        let (mut lanes, mut missed) = (zero.lt(one), one.lt(zero));
        for _ in 0..2 * STEPS {
            let vertex = difference.lowest(direction, lanes);
            let (slack, tolerance) =
                (slack + rounding * t, tolerance + rounding * t * like.filled(0.125));
            let (gap, speed) =
                (direction.dot(vertex.point + velocity * t) - radius, -direction.dot(velocity));
            let moves = lanes & slack.lt(gap);
            missed = missed | moves & (speed.le(zero) | (speed * (last - t)).lt(gap - slack));
            lanes = lanes & !missed & (moves | tolerance.lt(upper - radius - gap));
            if !F::any(lanes) {
                break;
            }
            // At a glancing angle the rounding of the gap could carry it past a corner.
            let is_glancing = speed.lt(rounding * like.filled(1.0 / 32.0 / SLACK));
            let next = t + (gap - slack * like.filled(0.25)).pick(is_glancing, gap) / speed;
            (t, axis) = (
                next.pick(next.lt(last), last).pick(moves & lanes, t),
                direction.pick(moves, axis),
            );
            lanes = closing.add(vertex, velocity * -t, lanes, moves);
            upper = closing.distance_squared.sqrt();
            lanes = lanes & (slack + tolerance).lt(upper - radius);
            if !F::any(lanes) {
                break;
            }
            direction = (closing.offset * (one / upper)).pick(lanes, direction);
        }
        let second = closing.second();
        for (lane, out) in out.iter_mut().enumerate() {
            (out.second, out.offset) = (second.lane(lane), closing.offset.lane(lane));
            (out.distance, out.axis) = (upper.lane(lane), axis.lane(lane));
            out.t = (F::bits(missed) >> lane & 1 == 0).then_some(t.lane(lane));
        }
    }
}
