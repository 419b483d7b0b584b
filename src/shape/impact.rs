//! When two moving shapes first touch.

use glam::DVec3;

use super::convex::Pair;
use super::float::{enclosing, narrow, narrow_finite, wide};
use super::frame::Frame;
use super::separation::Separation;
use super::{Aabb, Shape};
use crate::error;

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
}

impl Impact {
    /// At the last `f32` time that is not after `t`.
    pub(super) fn by(t: f64, point: [f32; 3], normal: [f32; 3]) -> Self {
        let near = t as f32 + 0.0;
        // A time that only rounding in `f64` keeps from an exact one stays exact.
        let is_late = f64::from(near) > t * (1.0 + 4.0 * f64::EPSILON);
        Self { t: if is_late { near.next_down() } else { near }, point, normal }
    }
}

/// How a shape moves while `t` goes from 0 to 1, for [`Shape::impact`]. So its rates are those of one
/// step: multiply rates in seconds by the step's length.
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

    /// Whether its numbers are finite.
    pub fn is_valid(&self) -> bool {
        error::finite("velocity", [self.linear, self.angular, self.pivot].as_flattened()).is_ok()
    }

    /// A box that holds `shape` all along its way, or [`Aabb::EMPTY`] if either is invalid. Only shapes
    /// whose boxes overlap can have an [impact](Shape::impact).
    pub fn bounds(&self, shape: impl Into<Shape>) -> Aabb {
        let bounds = shape.into().bounds();
        if !(self.is_valid() && bounds.is_valid()) {
            return Aabb::EMPTY;
        }
        let (mut low, mut high, pivot) = (wide(bounds.min), wide(bounds.max), wide(self.pivot));
        if self.angular != [0.0; 3] {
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
    /// velocity. The point and the normal are `other`'s, at that time. `None` if they do not touch, or a
    /// shape or a velocity is invalid.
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
        impact([self, &other.into()], [&velocity, &other_velocity])
    }
}

/// [`Shape::impact`].
pub(crate) fn impact(shapes: [&Shape; 2], velocities: [&Velocity; 2]) -> Option<Impact> {
    if !(shapes.iter().all(|it| it.is_valid()) && velocities.iter().all(|it| it.is_valid())) {
        return None;
    }
    if velocities.iter().any(|it| it.angular != [0.0; 3]) {
        return Pair::turning_impact(shapes, velocities);
    }
    let [own, other] = velocities.map(|it| wide(it.linear));
    let (t, pair, approach) = match Frame::of_endless(shapes) {
        Some([a, b]) => {
            let t = Separation::new(&a, &b, own - other).first_contact(0.0, 1.0)?.min(1.0);
            let pair = Pair::at(shapes, (own - other) * t);
            (t, pair, pair.approach(other - own))
        }
        None => {
            let arrival = Pair::sweep(shapes, own - other, 1.0)?;
            (arrival.t, arrival.pair, arrival.approach(own - other))
        }
    };
    Some(Impact::by(
        t,
        narrow_finite(pair.point_of(&approach) + other * t),
        narrow(approach.normal),
    ))
}
