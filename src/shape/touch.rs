//! Which way a shape faces where a ray or a sweep touches it.

use glam::DVec3;

use super::cast::{Motion, Mover};
use super::convex::{Approach, Pair};
use super::features::Nearest;
use super::float::{narrow, narrow_finite, wide};
use super::frame::Frame;
use super::separation::{PAIRS, Separation};
use super::sliding::GLANCING;
use super::{Aabb, Form, Impact, Shape};
use crate::mesh::MeshCast;

/// A contact's direction.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// Of unit length, from the shape towards the mover.
    pub normal: DVec3,
    /// If a sliding mover has met an edge or a corner, the time that it takes to go deeper than
    /// rounding explains. A face that it meets by then is the same contact, better described.
    pub grace: Option<f64>,
}

impl From<DVec3> for Touch {
    fn from(normal: DVec3) -> Self {
        Self { normal, grace: None }
    }
}

impl Motion<'_> {
    /// The point and the normal of a hit on `shape` that was reported at `t`.
    pub(crate) fn impact(&self, shape: &Shape, t: f32) -> Impact {
        let entry = || self.slabs.entry(&shape.bounds()).unwrap_or(0.0);
        if self.involves_mesh(shape) {
            let impact = MeshCast::with(self, shape, entry(), |cast| cast.impact(t));
            return impact.expect("it was reported");
        }
        let exact = self.exact_time(shape, t);
        let center = wide(self.path.origin) + wide(self.path.direction) * exact;
        let touched = || self.touch(shape, exact).normal;
        let (point, normal) = match self.mover {
            Mover::Ball { radius } if radius == 0.0 || exact > 0.0 => {
                let normal = touched();
                (center - normal * f64::from(radius), normal)
            }
            Mover::Ball { .. } | Mover::Box(_) | Mover::Other(_) => {
                let (point, normal) =
                    self.with_arrival(shape, exact, |pair, it| (pair.point_of(&it), it.normal));
                (point, if self.slides || self.has_formula(shape) { touched() } else { normal })
            }
        };
        Impact { t, point: narrow_finite(point), normal: narrow(normal), triangle: None }
    }

    /// Calls `work` with the cores of the mover and of `shape`, which touch at `t`.
    pub(super) fn with_arrival<T>(
        &self,
        shape: &Shape,
        t: f64,
        work: impl FnOnce(&Pair, Approach) -> T,
    ) -> T {
        Pair::with_arrival([self.shape().form(), shape.form()], wide(self.path.direction), t, work)
    }

    /// The contact at `t`. Where nothing says which way it faces, as between two points, it opposes
    /// the motion.
    pub(super) fn touch(&self, shape: &Shape, t: f64) -> Touch {
        if !self.has_formula(shape) {
            let sunk = self.slides.then(|| self.sunk(shape, t)).flatten();
            return sunk.unwrap_or_else(|| self.with_arrival(shape, t, |_, it| it.normal).into());
        }
        let (start, velocity) = (wide(self.path.origin), wide(self.path.direction));
        let play = self.slides.then(|| self.play(shape, t));
        let ball = |start: [f32; 3], velocity: DVec3, radius: f32, shape: &Shape| {
            let (center, frame) = (wide(start) + velocity * t, Frame::of(shape)?);
            let nearest = match shape {
                Shape::Aabb(aabb) => nearest_of(aabb, center),
                _ => frame.nearest(center),
            };
            let Some(normal) = nearest.offset.try_normalize().filter(|_| radius > 0.0) else {
                let point = Frame::of_point(start);
                return Separation::new(&point, &frame, velocity).touch(t, play);
            };
            let grace = |play: DVec3| 2.0 * play.dot(normal.abs()) / -normal.dot(velocity);
            Some(Touch { normal, grace: play.filter(|_| nearest.is_on_edge).map(grace) })
        };
        let touch = match (self.mover, shape.form()) {
            (Mover::Ball { radius }, Form::Sphere(sphere)) if radius + sphere.radius > 0.0 => {
                // From the very centre, every way out is as short as the one ahead.
                let offset = start - wide(sphere.center) + velocity * t;
                let ahead = velocity.try_normalize().filter(|_| t == 0.0);
                offset.try_normalize().or(ahead).map(Touch::from)
            }
            (Mover::Ball { radius }, _) => ball(self.path.origin, velocity, radius, shape),
            (Mover::Box(_) | Mover::Other(_), Form::Sphere(sphere)) => {
                ball(sphere.center, -velocity, sphere.radius, &self.shape())
                    .map(|touch| Touch::from(-touch.normal))
            }
            (Mover::Box(_) | Mover::Other(_), _) => {
                let frames = self.mover.frame().zip(Frame::of(shape));
                frames.and_then(|(mover, fixed)| {
                    Separation::new(&mover, &fixed, velocity).touch(t, play)
                })
            }
        };
        touch.unwrap_or_else(|| (-velocity).normalize_or(DVec3::Y).into())
    }
}

fn nearest_of(aabb: &Aabb, point: DVec3) -> Nearest {
    let offset = aabb.offset_of(point);
    let leans = offset.abs().cmpgt(DVec3::splat(1e-6 * offset.length()));
    Nearest { offset, slack: 0.0, is_on_edge: leans.bitmask().count_ones() > 1 }
}

/// The mover is clear of the fixed box once it has moved by `depth` along `normal`.
#[derive(Clone, Copy, Default)]
struct WayOut {
    normal: DVec3,
    depth: f64,
    /// How much deeper than the shortest way this one may be, and still count as a tie.
    tolerance: f64,
    /// How fast the mover goes this way.
    climb: f64,
    /// Whether it leads through a face of the fixed box.
    is_face: bool,
}

impl Separation<'_> {
    /// The outward normal of the fixed box where the mover touches it at `t`, or the shortest way
    /// out if they overlap. `None` if there is no way out.
    ///
    /// At an edge several normals fit. A box that arrives there gets the one that faces it. One
    /// that starts there, or slides with some `play` in each coordinate, gets the one that its
    /// motion goes least against. If even that one stops a sliding box, it gets a face's: on a
    /// seam, that is the surface which the tiles make together.
    fn touch(&self, t: f64, play: Option<DVec3>) -> Option<Touch> {
        let glancing = GLANCING * self.velocity.length();
        let (mut ways, mut count) = ([WayOut::default(); 2 * PAIRS.len()], 0);
        for window in self.windows(0.0).filter(|window| !window.axis.is_noise()) {
            let length = window.axis.normal.length();
            // Flat shapes that keep to one plane, as in 2D, have their normal in that plane.
            if window.is_flat && window.gaps[0].rate.abs() <= glancing * length {
                continue;
            }
            let unit = window.axis.normal / length;
            let play = play.map_or(0.0, |play| play.dot(unit.abs()));
            for (gap, normal) in window.gaps.into_iter().zip([unit, -unit]).rev() {
                ways[count] = WayOut {
                    normal,
                    depth: -(gap.width + gap.rate * t) / length,
                    tolerance: (gap.slack + gap.doubt * t) / length + play,
                    climb: gap.rate / length,
                    is_face: window.is_face,
                };
                count += usize::from(gap.width.is_finite());
            }
        }
        let least = ways[..count].iter().fold(f64::INFINITY, |least, way| least.min(way.depth));
        let ties = ways[..count].iter().filter(|way| way.depth <= least.max(0.0) + way.tolerance);
        // A shape that started well behind a face does not come in through it.
        let is_possible = |way: &WayOut| way.climb <= glancing || way.climb * t <= way.tolerance;
        let sign = if t == 0.0 || play.is_some() { 1.0 } else { -1.0 };
        let order = |a: &&WayOut, b: &&WayOut| {
            (is_possible(a).cmp(&is_possible(b)))
                .then((sign * a.climb + 0.0).total_cmp(&(sign * b.climb + 0.0)))
        };
        let best = ties.clone().max_by(order)?;
        if play.is_none() || best.climb >= -glancing {
            return Some(best.normal.into());
        }
        let faces = ties.filter(|way| way.is_face && is_possible(way));
        let grace = |way: &WayOut| (2.0 * way.tolerance - way.depth) / -way.climb;
        Some(Touch {
            normal: faces.clone().max_by(order).unwrap_or(best).normal,
            grace: (faces.clone().count() > 1).then(|| faces.map(grace).fold(0.0, f64::max)),
        })
    }
}
