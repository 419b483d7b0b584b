//! Which way a shape faces where a ray or a sweep touches it.

use glam::DVec3;

use super::cast::{Motion, Mover};
use super::features::Nearest;
use super::float::wide;
use super::frame::Frame;
use super::separation::Separation;
use super::sliding::GLANCING;
use super::{Aabb, Shape};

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

impl Motion {
    /// The contact at `t`. Where nothing says which way it faces, as between two points, it opposes
    /// the motion.
    pub(super) fn touch(&self, shape: &Shape, t: f64) -> Touch {
        let (start, velocity) = (wide(self.path.origin), wide(self.path.direction));
        let play = self.slides.then(|| self.play(shape, t));
        let ball = |start: [f32; 3], velocity: DVec3, radius: f32, shape: &Shape| {
            let center = wide(start) + velocity * t;
            let (frame, nearest) = match shape {
                Shape::Aabb(aabb) => (Frame::of_aabb(aabb), nearest_of(aabb, center)),
                Shape::Obb(obb) => {
                    let frame = Frame::of_obb(obb);
                    (frame, frame.nearest(center))
                }
                Shape::Sphere(_) => unreachable!("two spheres have their own case"),
            };
            let Some(normal) = nearest.offset.try_normalize().filter(|_| radius > 0.0) else {
                let point = Frame::of_point(start);
                return Separation::new(&point, &frame, velocity).touch(t, play);
            };
            let grace = |play: DVec3| 2.0 * play.dot(normal.abs()) / -normal.dot(velocity);
            Some(Touch { normal, grace: play.filter(|_| nearest.is_on_edge).map(grace) })
        };
        let boxes = |mover: &Aabb, fixed: Frame| {
            Separation::new(&Frame::of_aabb(mover), &fixed, velocity).touch(t, play)
        };
        let touch = match (&self.mover, shape) {
            (Mover::Ball { radius }, Shape::Sphere(sphere)) if radius + sphere.radius > 0.0 => {
                // From the very centre, every way out is as short as the one ahead.
                let offset = start - wide(sphere.center) + velocity * t;
                let ahead = velocity.try_normalize().filter(|_| t == 0.0);
                offset.try_normalize().or(ahead).map(Touch::from)
            }
            (Mover::Ball { .. }, Shape::Sphere(_)) => None,
            (Mover::Ball { radius }, Shape::Aabb(_) | Shape::Obb(_)) => {
                ball(self.path.origin, velocity, *radius, shape)
            }
            (Mover::Box(mover), Shape::Sphere(sphere)) => {
                ball(sphere.center, -velocity, sphere.radius, &Shape::Aabb(*mover))
                    .map(|touch| Touch::from(-touch.normal))
            }
            (Mover::Box(mover), Shape::Aabb(aabb)) => boxes(mover, Frame::of_aabb(aabb)),
            (Mover::Box(mover), Shape::Obb(obb)) => boxes(mover, Frame::of_obb(obb)),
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
        // A mover is axis-aligned, so there are at most 15 axes.
        let (mut ways, mut count) = ([WayOut::default(); 30], 0);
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
