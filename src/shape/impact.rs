//! When two moving shapes first touch.

use glam::DVec3;

use super::convex::{Flight, Landing, Pair, Task, rotation};
use super::float::{enclosing, narrow, narrow_finite, wide};
use super::frame::Frame;
use super::separation::Separation;
use super::{Aabb, OnTriangle, Shape};
use crate::error;
use crate::mesh::MeshPair;

/// The first contact of something that moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// When it happens. Zero if the two start out touching.
    pub t: f32,
    /// Where, on the surface of the shape that is met. A ray that starts inside gives its origin.
    pub point: [f32; 3],
    /// Of unit length, out of the shape that is met. If the two start out overlapping, it is the
    /// shortest way out.
    pub normal: [f32; 3],
    /// Where on a mesh, if one of the two is one.
    pub triangle: Option<OnTriangle>,
}

impl Impact {
    /// [`Shape::impact`].
    #[inline(never)]
    pub(crate) fn new(shapes: [&Shape; 2], velocities: &[Velocity; 2]) -> Option<Self> {
        if !are_valid(shapes, velocities) {
            return None;
        } else if let Some(pair) = MeshPair::new(shapes) {
            return pair.impact(velocities);
        } else if is_turning(velocities) {
            return Pair::turning_impact(shapes.map(Shape::form), velocities);
        }
        let velocity = wide(velocities[0].linear) - wide(velocities[1].linear);
        let (t, pair, approach) = match Frame::of_endless(shapes) {
            Some([a, b]) => {
                let t = Separation::new(&a, &b, velocity).first_contact(0.0, 1.0)?.min(1.0);
                let pair = Pair::at(shapes.map(Shape::form), velocity * t);
                (t, pair, pair.approach(-velocity))
            }
            None => {
                let arrival = Pair::sweep(shapes.map(Shape::form), velocity, 1.0)?;
                (arrival.t, arrival.pair(), arrival.approach())
            }
        };
        Some(Self::carried(t, [pair.point_of(&approach), approach.normal], &velocities[1]))
    }

    /// The one flight that decides it for shapes that are no meshes, if there is such.
    #[inline(always)]
    pub(crate) fn flight<'a>(
        shapes: [&'a Shape; 2],
        velocities: &[Velocity; 2],
    ) -> Option<Flight<'a>> {
        if !are_valid(shapes, velocities) || is_turning(velocities) {
            return None;
        }
        Flight::whole(shapes, wide(velocities[0].linear) - wide(velocities[1].linear), 1.0)
    }

    #[inline(always)]
    pub(crate) fn of_flight(
        flight: &Flight,
        landing: &Landing,
        velocities: &[Velocity; 2],
    ) -> Option<Self> {
        landing.t.map(|t| Self::carried(t, flight.touch(landing, t), &velocities[1]))
    }

    /// For a point that was found as if the shape that is met stood still.
    #[inline]
    pub(crate) fn carried(t: f64, [point, normal]: [DVec3; 2], velocity: &Velocity) -> Self {
        Self::by(t, narrow_finite(point + wide(velocity.linear) * t), narrow(normal))
    }

    /// At the last `f32` time that is not after `t`.
    pub(super) fn by(t: f64, point: [f32; 3], normal: [f32; 3]) -> Self {
        let near = t as f32 + 0.0;
        // A time that only rounding in `f64` keeps from an exact one stays exact.
        let is_late = f64::from(near) > t * (1.0 + 4.0 * f64::EPSILON);
        Self { t: if is_late { near.next_down() } else { near }, point, normal, triangle: None }
    }

    /// Where the second of two valid shapes that are no meshes is nearest to the first, at that
    /// `distance`.
    pub(crate) fn nearest([from, shape]: [&Shape; 2], distance: f32) -> Self {
        let pair = Pair::new(from, shape);
        let search = pair.for_distance();
        let point = search.points(&search.run())[1];
        Self { t: distance, point, normal: narrow(pair.approach(DVec3::Y).normal), triangle: None }
    }

    /// As the other of the two shapes has it, where that sees this one moved by `shift`.
    pub(crate) fn reversed(self, shift: DVec3) -> Self {
        Self {
            point: narrow_finite(wide(self.point) + shift),
            normal: self.normal.map(|v| 0.0 - v),
            ..self
        }
    }
}

#[inline(always)]
fn are_valid([a, b]: [&Shape; 2], velocities: &[Velocity; 2]) -> bool {
    a.is_valid() && b.is_valid() && velocities[0].is_valid() && velocities[1].is_valid()
}

#[inline(always)]
fn is_turning(velocities: &[Velocity; 2]) -> bool {
    velocities.iter().any(Velocity::turns)
}

/// How a shape moves while `t` goes from 0 to 1, for [`Shape::impact`]. So its rates are those of
/// one step: multiply rates in seconds by the step's length.
///
/// The default is at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// How far the pivot moves.
    pub linear: [f32; 3],
    /// The axis that the shape turns about, anticlockwise, times the angle in radians.
    pub angular: [f32; 3],
    /// A point of that axis at `t = 0`, such as the centre of mass.
    pub pivot: [f32; 3],
}

impl Velocity {
    /// In a straight line, without turning.
    pub fn new(linear: impl Into<[f32; 3]>) -> Self {
        Self { linear: linear.into(), ..Self::default() }
    }

    /// The same, while turning about `pivot`.
    #[must_use]
    pub fn with_spin(self, angular: impl Into<[f32; 3]>, pivot: impl Into<[f32; 3]>) -> Self {
        Self { angular: angular.into(), pivot: pivot.into(), ..self }
    }

    #[inline(always)]
    pub(crate) fn turns(&self) -> bool {
        self.angular != [0.0; 3]
    }

    /// Where a point and a direction that move with it were at the start, from where they are at
    /// `t`.
    pub(crate) fn undone(&self, t: f64, [point, direction]: [DVec3; 2]) -> [DVec3; 2] {
        let (back, pivot) = (rotation(wide(self.angular), -t), wide(self.pivot));
        [pivot + back * (point - pivot - wide(self.linear) * t), back * direction]
    }

    /// Whether its numbers are finite.
    pub fn is_valid(&self) -> bool {
        error::finite("velocity", [self.linear, self.angular, self.pivot].as_flattened()).is_ok()
    }

    /// A box that holds `shape` all along its way, or [`Aabb::EMPTY`] if either is invalid. Only
    /// shapes whose boxes overlap can touch, so it finds the pairs for [`Shape::impact`].
    pub fn bounds(&self, shape: impl Into<Shape>) -> Aabb {
        let bounds = shape.into().bounds();
        if !(self.is_valid() && bounds.is_valid()) {
            return Aabb::EMPTY;
        }
        let (mut low, mut high, pivot) = (wide(bounds.min), wide(bounds.max), wide(self.pivot));
        if self.turns() {
            // No point leaves its sphere around the pivot, or goes farther than its arc.
            let arm = (high - pivot).max(pivot - low).length() * (1.0 + 1e-12);
            let arc = arm * wide(self.angular).length();
            (low, high) = ((low - arc).max(pivot - arm), (high + arc).min(pivot + arm));
        }
        let linear = wide(self.linear);
        enclosing(low + linear.min(DVec3::ZERO), high + linear.max(DVec3::ZERO))
    }
}

impl Shape {
    /// When this shape and `other` first touch, for `t` from 0 to 1, while each moves at its own
    /// velocity. The point and the normal are `other`'s, at that time. `None` if they do not touch,
    /// or a shape or a velocity is invalid.
    ///
    /// The time is never too late, however fast, thin or small they are.
    ///
    /// ```
    /// use cullet::{Aabb, Capsule, Shape, Sphere, Velocity};
    ///
    /// let bullet = Shape::from(Sphere::new([-50.0, 0.0, 0.0], 0.0));
    /// let sheet = Aabb::new([0.0, -1.0, -1.0], [0.0, 1.0, 1.0]);
    /// let impact = bullet.impact(Velocity::new([200.0, 0.0, 0.0]), sheet, Velocity::default());
    /// assert_eq!(impact.map(|it| (it.t, it.normal)), Some((0.25, [-1.0, 0.0, 0.0])));
    ///
    /// // Half a turn takes a bat through a ball that it is clear of before and after.
    /// let bat = Shape::from(Capsule::new([0.0; 3], [1.0, 0.0, 0.0], 0.05));
    /// let swing = Velocity::default().with_spin([0.0, 0.0, 3.14], [0.0; 3]);
    /// let impact = bat.impact(swing, Sphere::new([0.0, 0.8, 0.0], 0.05), Velocity::default());
    /// assert!((0.45..0.47).contains(&impact.unwrap().t));
    /// ```
    pub fn impact(
        &self,
        velocity: Velocity,
        other: impl Into<Shape>,
        other_velocity: Velocity,
    ) -> Option<Impact> {
        Impact::new([self, &other.into()], &[velocity, other_velocity])
    }
}
