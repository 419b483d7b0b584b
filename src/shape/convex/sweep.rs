//! Sweeps of any two shapes: along huge boxes, right through a shape, and into it.

use glam::DVec3;

use super::pair::stays;
use super::{Approach, Face, Flight, Landing, Pair, Task};
use crate::shape::{Form, Shape};

/// The first contact of a sweep.
#[derive(Clone, Copy)]
pub(in crate::shape) struct Arrival<'a> {
    pub t: f64,
    /// The last stretch of the way.
    flight: Flight<'a>,
    landing: Landing,
}

impl<'a> Arrival<'a> {
    /// The shapes at that time.
    pub fn pair(&self) -> Pair<'a> {
        self.flight.pair.shifted(self.flight.velocity * self.landing.t.unwrap_or(0.0))
    }

    /// Where they touch, or the shortest way out if they started out overlapping.
    pub fn approach(&self) -> Approach {
        self.flight.approach(&self.landing, self.landing.t.unwrap_or(0.0))
    }
}

impl<'a> Flight<'a> {
    /// `None` if one shape is a box that dwarfs the other, which takes [several](Pair::sweep).
    #[inline(always)]
    pub(in crate::shape) fn whole(
        shapes: [&'a Shape; 2],
        velocity: DVec3,
        t_max: f64,
    ) -> Option<Self> {
        let (pair, is_cut) = Pair::resting(shapes);
        (!is_cut).then_some(Self { pair, velocity, t_max })
    }

    /// The point in the world and the normal of a `landing` at `t`.
    #[inline]
    pub(in crate::shape) fn touch(&self, landing: &Landing, t: f64) -> [DVec3; 2] {
        let approach = self.approach(landing, t);
        [self.pair.point_of(&approach), approach.normal]
    }
}

impl<'a> Pair<'a> {
    /// When the first shape, which moves by `velocity`, first touches the second, up to `t_max`.
    ///
    /// Of a box that is much larger than the other shape, only the part along a stretch of the path
    /// is taken. Each stretch is 64 times as long as the one before.
    pub fn sweep(shapes: [Form<'a>; 2], velocity: DVec3, t_max: f64) -> Option<Arrival<'a>> {
        let (pair, is_cut) = Self::moving(shapes, &stays);
        if !is_cut || velocity == DVec3::ZERO {
            return pair.advance(velocity, t_max);
        }
        let speed = velocity.length();
        // Sixth powers of a longer way would overflow.
        let (t_max, mut from) = (t_max.min(1e45 / speed), 0.0);
        let mut until = (pair.spread + 1e-30) / speed;
        loop {
            let half = (until.min(t_max) - from) / 2.0;
            let roams = |_, sign: f64| (velocity * (sign * (from + half)), speed * half);
            let (pair, is_cut) = Self::moving(shapes, &roams);
            let last = if is_cut { until.min(t_max) } else { t_max };
            match pair.shifted(velocity * from).advance(velocity, last - from) {
                Some(arrival) => return Some(Arrival { t: from + arrival.t, ..arrival }),
                None if last < t_max => (from, until) = (until, 64.0 * until),
                None => return None,
            }
        }
    }

    /// Calls `work` with the cores of two shapes that touch at `t`, when the first moves by
    /// `velocity`.
    pub fn with_arrival<T>(
        shapes: [Form<'a>; 2],
        velocity: DVec3,
        t: f64,
        work: impl FnOnce(&Pair, Approach) -> T,
    ) -> T {
        match Self::sweep(shapes, velocity, t * 1.001).filter(|it| (it.t > 0.0) == (t > 0.0)) {
            Some(arrival) => work(&arrival.pair(), arrival.approach()),
            // Another formula has found a graze that the cores do not.
            None => {
                let pair = Self::at(shapes, velocity * t);
                work(&pair, pair.approach(-velocity))
            }
        }
    }

    #[inline]
    fn advance(self, velocity: DVec3, t_max: f64) -> Option<Arrival<'a>> {
        let flight = Flight { pair: self, velocity, t_max };
        let landing = flight.run();
        Some(Arrival { t: landing.t?, flight, landing })
    }

    /// When the line through `point` along `velocity`, which is not zero, enters `shape` and leaves
    /// it.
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

    /// How long the first shape goes on at `velocity` until it is `depth` deep in the second, and
    /// the way out by then. `None` if it never is, or gets there no more steeply than `glancing`.
    ///
    /// It is taken to have come from far behind, so that thin shapes cannot come out on the other
    /// side. The depth is then the least of some linear functions of time, and each step follows
    /// one of them.
    pub fn sink(
        &self,
        mut approach: Approach,
        velocity: DVec3,
        depth: f64,
        glancing: f64,
    ) -> Option<(f64, DVec3)> {
        let (back, speed) = (-velocity.normalize_or_zero(), velocity.length());
        let size = self.cores[0].size().min(self.cores[1].size());
        let mut t = 0.0;
        for step in 0..16 {
            let (closing, left) = (-approach.normal.dot(velocity), depth + approach.gap);
            if closing <= glancing * speed {
                return None;
            }
            t += left.max(0.0) / closing;
            if left <= depth / 16.0 && (step > 0 || depth > 0.0) {
                break;
            }
            let trail = Some(back * (4.0 * (size + depth * speed / closing)));
            approach = Self { trail, ..*self }.shifted(velocity * t).approach(back);
        }
        Some((t, self.shifted(velocity * t).squared_up(approach.normal, velocity, 3.0 * depth)))
    }

    /// The normal of a face of the second shape near `normal`, if the first is moving into that and
    /// is no more than `depth` past it. A corner that sinks into a seam then still meets the floor.
    fn squared_up(&self, normal: DVec3, velocity: DVec3, depth: f64) -> DVec3 {
        let mut rest = normal;
        for _ in 0..3 {
            let mut face = Face::EMPTY;
            self.cores[1].face(rest, &mut face);
            let square = face.normal() * face.normal().dot(rest).signum();
            let overlap = square.dot(-self.support(-square).point) + self.radius;
            if square.dot(velocity) < -1e-6 * velocity.length() && overlap <= depth {
                return square;
            }
            let Some(other) = (rest - square * square.dot(rest)).try_normalize() else { break };
            rest = other;
        }
        normal
    }
}
