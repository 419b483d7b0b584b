//! A convex shape that moves against a triangle.

use glam::DVec3;

use super::{Facet, Meeting};
use crate::shape::convex::Pair;
use crate::shape::float::{SLACK, magnitude, min};
use crate::shape::sliding::{GLANCING, PLAY};
use crate::shape::{Body, Impact, Velocity};

/// A graze halves its gap with each step, or better.
const STEPS: usize = 64;

impl Facet {
    /// When `body` first touches it, up to `t_max`.
    ///
    /// A round one goes on as far as an axis proves clear, again and again: first the normal, and
    /// then the shortest way between the two.
    pub fn arrival(&self, body: &Body, velocity: DVec3, t_max: f64) -> Option<f64> {
        let Some([a, b]) = body.axis else {
            return Some(Pair::sweep([body.form, self.form()], velocity, t_max)?.t);
        };
        let (own, slack, mut t) = (self.shifted(-a), self.slack(body), 0.0);
        let mut axis = own.normal_towards(DVec3::ZERO);
        for step in 0..STEPS {
            let (start, slack) = (velocity * t, slack + SLACK * magnitude(velocity) * t);
            if step > 0 {
                axis = own.near_axis([start, start + (b - a)]).offset.normalize_or_zero();
            }
            let gap = min(axis.dot(b - a), 0.0) - own.reach(start, axis) - body.radius;
            let speed = -axis.dot(velocity);
            if gap <= slack && step == 0 {
                continue;
            } else if gap <= slack {
                break;
            } else if speed <= 0.0 || speed * (t_max - t) < gap - slack {
                return None;
            }
            // At a glancing angle the rounding of the gap could carry it past a corner.
            let is_glancing = speed < magnitude(velocity) / 32.0;
            let time = if is_glancing { gap - slack / 4.0 } else { gap } / speed;
            t = min(t + time, t_max);
            // So short a step leaves a gap of its square over the diameter, at most.
            if step > 0 && time * time * velocity.length_squared() < slack * body.radius {
                break;
            }
        }
        Some(t)
    }

    /// How a `body` that [arrives](Self::arrival) at `t` touches it.
    pub fn meeting_at(&self, body: &Body, velocity: DVec3, t: f64) -> Meeting {
        let shift = velocity * t;
        match self.shifted(-shift).round_meeting(body) {
            Some(meeting) => Meeting { point: meeting.point + shift, ..meeting },
            None => Pair::with_arrival([body.form, self.form()], velocity, t, |pair, approach| {
                self.meeting_of(pair, &approach)
            }),
        }
    }

    /// How far rounding may have displaced a sliding `body` against it by `t`.
    fn play(&self, body: &Body, velocity: DVec3, t: f64) -> f64 {
        let size = if body.size().is_finite() { body.size() } else { 0.0 };
        PLAY * ((body.center.abs() + velocity.abs() * t).length() + 2.0 * size)
    }

    /// Whether a sliding `body` is clear of its plane but for rounding, and does not move towards
    /// it.
    pub fn is_glided(&self, body: &Body, velocity: DVec3) -> bool {
        let normal = self.normal_towards(body.center);
        let depth = body.reach(-normal) + normal.dot(self.corners[0]);
        normal != DVec3::ZERO
            && !Self::is_entered(normal, velocity)
            && depth <= self.play(body, velocity, 0.0)
    }

    /// [`sink`](Self::sink), for a `body` that moves into its plane and is thin enough to fit a
    /// seam. By its play alone that would pass between two triangles.
    pub fn stab(&self, body: &Body, velocity: DVec3, t: f64) -> Option<(f64, DVec3)> {
        let (normal, play) = (self.normal_towards(body.center), self.play(body, velocity, t));
        let is_thin = |side: DVec3| {
            let across = normal.cross(side).normalize_or_zero();
            body.reach(across) + body.reach(-across) <= 4.0 * play
        };
        (body.radius <= 2.0 * play
            && Self::is_entered(normal, velocity)
            && self.sides().into_iter().any(is_thin))
        .then(|| (play / -normal.dot(velocity), normal))
    }

    /// Whether a sliding shape moves into a surface with that `normal`.
    pub fn is_entered(normal: DVec3, velocity: DVec3) -> bool {
        -normal.dot(velocity) > GLANCING * velocity.length()
    }

    /// How long after its `meeting` at `t` a sliding `body` has gone deeper than its play, and the
    /// normal by then. `None` if it never does.
    pub fn sink(
        &self,
        body: &Body,
        velocity: DVec3,
        t: f64,
        meeting: &Meeting,
    ) -> Option<(f64, DVec3)> {
        let (play, normal) = (self.play(body, velocity, t), meeting.normal);
        if !Self::is_entered(normal, velocity) {
            return None;
        } else if meeting.is_round && meeting.is_face {
            return Some(((play + meeting.gap).max(0.0) / -normal.dot(velocity), normal));
        }
        Pair::with_arrival([body.form, self.form()], velocity, t, |pair, approach| {
            pair.sink(approach, velocity, play, GLANCING)
        })
    }

    /// The first contact of `body` with it, where one of the two turns.
    pub fn turning_impact(&self, body: &Body, velocities: &[Velocity; 2]) -> Option<Impact> {
        Pair::turning_impact([body.form, self.form()], velocities)
    }
}
