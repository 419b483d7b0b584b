//! One core that moves in a straight line against another (van den Bergen, "Ray Casting against
//! General Convex Objects with Application to Continuous Collision Detection", 2004).
//!
//! Whenever the search for the distance finds an axis with a gap, the mover goes on until that gap is
//! closed. It can touch nothing sooner, so the time is never too late.

use glam::DVec3;

use super::pair::Source;
use super::search::STEPS;
use super::simplex::Simplex;
use super::{Approach, Pair};
use crate::shape::Shape;
use crate::shape::float::{SLACK, magnitude, sqrt};

/// The first contact of a sweep.
#[derive(Clone, Copy)]
pub(in crate::shape) struct Arrival<'a> {
    pub t: f64,
    /// The shapes at that time.
    pub pair: Pair<'a>,
    /// How they touch, unless they started out that way.
    approach: Option<Approach>,
}

impl Arrival<'_> {
    /// Where they touch, or the shortest way out if they started out overlapping.
    pub fn approach(&self, velocity: DVec3) -> Approach {
        self.approach.unwrap_or_else(|| self.pair.approach((-velocity).normalize_or(DVec3::Y)))
    }
}

impl<'a> Pair<'a> {
    /// When `mover`, which moves by `velocity`, first touches `fixed`, up to `t_max`.
    ///
    /// Of a box that is much larger than the other shape, only the part along a stretch of the path is
    /// taken. Each stretch is 64 times as long as the one before.
    pub fn sweep(
        [mover, fixed]: [&'a Shape; 2],
        velocity: DVec3,
        t_max: f64,
    ) -> Option<Arrival<'a>> {
        let sources = [mover, fixed].map(Source::new);
        let (pair, is_cut) = Self::moving(sources, |_, _| (DVec3::ZERO, 0.0));
        if !is_cut || velocity == DVec3::ZERO {
            return pair.advance(velocity, t_max);
        }
        let (speed, [a, b]) = (velocity.length(), pair.cores);
        let mut last = (a.size() + b.size()) / speed;
        loop {
            // No `f32` shape is farther away than this.
            let until = if last * speed < 1e80 { last.min(t_max) } else { 1e80 / speed };
            let roams = |_, sign: f64| (velocity * (sign * until / 2.0), speed * until / 2.0);
            let (pair, is_cut) = Self::moving(sources, roams);
            let arrival = pair.advance(velocity, if is_cut { until.min(t_max) } else { t_max });
            if arrival.is_some() || !is_cut || until >= t_max || until < last {
                return arrival;
            }
            last = 64.0 * last.max(1e-30 / speed);
        }
    }

    fn advance(&self, velocity: DVec3, t_max: f64) -> Option<Arrival<'a>> {
        let (start, [a, b]) = (self.cores[0].center - self.cores[1].center, &self.cores);
        let span = magnitude(start) + magnitude(a.spread() + b.spread()) + self.radius + self.slack;
        // By then the mover has passed. It keeps every time finite.
        let t_max = t_max.min(2.0 * span / velocity.length());
        let (mut t, mut normal) = (0.0, None);
        let (mut simplex, mut direction) = (Simplex::EMPTY, start.normalize_or(DVec3::Y));
        let mut upper = f64::INFINITY;
        for _ in 0..2 * STEPS {
            let vertex = self.support(-direction);
            let rounding = SLACK * magnitude(velocity) * t;
            let (slack, tolerance) = (self.slack + rounding, self.tolerance + rounding / 8.0);
            let gap = direction.dot(vertex.point + velocity * t) - self.radius;
            if gap > slack {
                let closing = -direction.dot(velocity);
                if closing <= 0.0 || gap - slack > closing * (t_max - t) {
                    return None;
                }
                (t, normal) = ((t + gap / closing).min(t_max), Some(direction));
                simplex.retarget(&vertex);
            } else if upper - self.radius - gap <= tolerance {
                break;
            }
            if !simplex.add(vertex, -velocity * t) {
                break;
            }
            upper = sqrt(simplex.distance_squared);
            if upper - self.radius <= slack + tolerance {
                break;
            }
            direction = simplex.offset / upper;
        }
        let approach = normal.map(|normal| {
            // A radius keeps the cores apart, and their offset is the newer direction.
            let is_apart = upper > 1024.0 * (self.tolerance + SLACK * magnitude(velocity) * t);
            let normal = if is_apart { simplex.offset.normalize_or(normal) } else { normal };
            Approach { normal, gap: 0.0, point: simplex.second(-velocity * t) + normal * b.radius }
        });
        Some(Arrival { t, pair: self.shifted(velocity * t), approach })
    }

    /// When the line through `point` along `velocity`, which is not zero, enters `shape` and leaves it.
    pub fn span([point, shape]: [&'a Shape; 2], velocity: DVec3) -> Option<[f64; 2]> {
        let pair = Self::new(point, shape);
        let middle =
            (pair.cores[1].center - pair.cores[0].center).dot(velocity) / velocity.length_squared();
        let half = 2.0 * (pair.cores[1].size() + pair.radius + pair.slack) / velocity.length();
        let end = |sign: f64| {
            let start = middle - sign * half;
            Some(
                start
                    + sign
                        * pair.shifted(velocity * start).advance(velocity * sign, f64::INFINITY)?.t,
            )
        };
        Some([end(1.0)?, end(-1.0)?])
    }

    /// How long the first shape goes on at `velocity` until it is `depth` deep in the second, and the
    /// way out by then. `None` if it never is, or gets there no more steeply than `glancing`.
    ///
    /// It is taken to have come from far behind, so that thin shapes cannot come out on the other side.
    /// The depth is then the least of some linear functions of time, and each step follows one of them.
    pub fn sink(
        &self,
        mut approach: Approach,
        velocity: DVec3,
        depth: f64,
        glancing: f64,
    ) -> Option<(f64, DVec3)> {
        let back = -velocity.normalize_or_zero();
        let length = 4.0 * (self.cores[0].size().min(self.cores[1].size()) + depth);
        let drawn = Self { trail: Some(back * length), ..*self };
        let mut t = 0.0;
        for step in 0..16 {
            let closing = -approach.normal.dot(velocity);
            if closing <= glancing * velocity.length() {
                return None;
            }
            let left = depth + approach.gap;
            if left <= depth / 16.0 && (step > 0 || depth > 0.0) {
                break;
            }
            t += left.max(0.0) / closing;
            approach = drawn.shifted(velocity * t).approach(back);
        }
        Some((t, approach.normal))
    }
}
