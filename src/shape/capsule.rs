//! Capsules and segments.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::convex::{Convex, Core, Face, Facing, Unit, side};
use super::float::{SLACK, lift, magnitude, wide};
use super::rounded::enter_ball;
use super::{Aabb, Sphere};
use crate::error::{self, Error};

/// A solid capsule: the points within a radius of a segment. With a radius of zero it is that
/// segment, and with equal ends a sphere.
///
/// ```
/// use cullet::{Capsule, Ray};
///
/// let player = Capsule::new([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.5);
/// assert_eq!(Ray::new([-3.0, 1.0, 0.0], [1.0, 0.0, 0.0]).hit(player), Some(2.5));
/// assert_eq!(Ray::new([0.0, 3.0, 0.0], [0.0, -1.0, 0.0]).hit(player), Some(1.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Capsule {
    /// The centre of one round end.
    pub a: [f32; 3],
    /// The centre of the other.
    pub b: [f32; 3],
    /// The radius.
    pub radius: f32,
}

impl Capsule {
    /// A capsule, unchecked: an invalid one is harmless and matches nothing.
    #[inline]
    pub fn new(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { a: a.into(), b: b.into(), radius }
    }

    /// A capsule.
    ///
    /// # Errors
    ///
    /// If an end or the radius is not finite, or the radius is negative.
    #[inline]
    pub fn try_new(
        a: impl Into<[f32; 3]>,
        b: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<Self, Error> {
        let capsule = Self::new(a, b, radius);
        error::finite("end", [capsule.a, capsule.b].as_flattened())?;
        error::finite_length("radius", radius)?;
        Ok(capsule)
    }

    /// A capsule whose ends lie in the plane `z = 0`. Unchecked, like [`new`](Self::new).
    pub fn new_2d(a: impl Into<[f32; 2]>, b: impl Into<[f32; 2]>, radius: f32) -> Self {
        Self::new(lift(a), lift(b), radius)
    }

    /// Whether its numbers are finite, and the radius is at least zero.
    #[inline]
    pub fn is_valid(&self) -> bool {
        Self::try_new(self.a, self.b, self.radius).is_ok()
    }

    /// The smallest box that holds it, or [`Aabb::EMPTY`] if it is invalid.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let end = |center| Sphere::new(center, self.radius).bounds();
        if self.is_valid() { end(self.a).union(&end(self.b)) } else { Aabb::EMPTY }
    }

    /// The first `t` up to `t_max` at which `start + t * velocity` is within `radius` of a valid
    /// capsule: at its side, or at one of its ends.
    pub(super) fn enter(
        &self,
        start: DVec3,
        velocity: DVec3,
        radius: f64,
        t_max: f64,
    ) -> Option<f64> {
        let (offset, axis) = (start - wide(self.a), wide(self.b) - wide(self.a));
        let radius = radius + f64::from(self.radius);
        let slack =
            |t: f64| SLACK * (magnitude(offset) + magnitude(axis) + t * magnitude(velocity));
        let end = |offset, last| enter_ball(offset, velocity, radius, slack, [0.0, last]);
        let first = end(offset, t_max);
        let first = end(offset - axis, first.unwrap_or(t_max)).or(first);
        let Some(unit) = axis.try_normalize() else { return first };
        let (height, climb, length) = (offset.dot(unit), velocity.dot(unit), axis.length());
        let [from, to] = match [-height / climb, (length - height) / climb] {
            _ if climb == 0.0 && (0.0..=length).contains(&height) => [0.0, t_max],
            _ if climb == 0.0 => return first,
            [a, b] => [a.min(b).max(0.0), a.max(b)],
        };
        let times = [from, to.min(first.unwrap_or(t_max))];
        let side =
            || enter_ball(offset - unit * height, velocity - unit * climb, radius, slack, times);
        (times[0] <= times[1]).then(side).flatten().or(first)
    }
}

impl Convex for Capsule {
    fn is_valid(&self) -> bool {
        self.is_valid()
    }

    fn bounds(&self) -> Aabb {
        self.bounds()
    }

    fn core(&self) -> Core<'_> {
        let (a, b) = (wide(self.a), wide(self.b));
        let segment = Core::new(&Segment, (a + b) / 2.0, [(b - a) / 2.0, DVec3::ZERO, DVec3::ZERO]);
        Core { radius: self.radius.into(), ..segment }
    }
}

struct Segment;

impl Unit for Segment {
    fn support(&self, x: f64, _: f64, _: f64) -> DVec3 {
        DVec3::new(side(x), 0.0, 0.0)
    }

    fn face(&self, _: &Facing, face: &mut Face) {
        face.push(-DVec3::X, 0);
        face.push(DVec3::X, 1);
    }
}
