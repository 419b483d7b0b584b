//! Rays and segments.

use core::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::convex::Pair;
use super::float::{lift, narrow, sqrt, term, wide};
use super::frame::Frame;
use super::separation::Separation;
use super::{Form, Impact, Motion, Shape};
use crate::error::{self, Error};

/// The points `origin + t * direction` for `t` from 0 to `t_max`: a ray, or a segment if `t_max`
/// is finite.
///
/// The direction need not be of unit length, and `t` counts multiples of it. A zero direction
/// makes the ray a point. A ray that starts inside a shape hits it at `t = 0`.
///
/// ```
/// use cullet::{Ray, Sphere};
///
/// let ray = Ray::new([0.0; 3], [1.0, 0.0, 0.0]);
/// let ball = Sphere::new([10.0, 0.0, 0.0], 2.0);
/// assert_eq!(ray.hit(ball), Some(8.0));
/// assert_eq!(ray.at(8.0), [8.0, 0.0, 0.0]);
/// assert_eq!(ray.normal(ball), Some([-1.0, 0.0, 0.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// The point at `t = 0`.
    pub origin: [f32; 3],
    /// The step from `t` to `t + 1`.
    pub direction: [f32; 3],
    /// The last `t` on the ray. It may be infinite.
    pub t_max: f32,
}

impl Ray {
    /// A ray without end, unchecked: an invalid one is harmless and hits nothing.
    #[inline]
    pub fn new(origin: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        Self { origin: origin.into(), direction: direction.into(), t_max: f32::INFINITY }
    }

    /// A ray without end.
    ///
    /// # Errors
    ///
    /// If the origin or the direction is not finite.
    #[inline]
    pub fn try_new(
        origin: impl Into<[f32; 3]>,
        direction: impl Into<[f32; 3]>,
    ) -> Result<Self, Error> {
        let ray = Self::new(origin, direction);
        error::finite("origin", &ray.origin)?;
        error::finite("direction", &ray.direction)?;
        Ok(ray)
    }

    /// A ray without end in the plane `z = 0`.
    pub fn new_2d(origin: impl Into<[f32; 2]>, direction: impl Into<[f32; 2]>) -> Self {
        Self::new(lift(origin), lift(direction))
    }

    /// The segment from `origin` to `origin + delta`, with `t` from 0 to 1.
    #[inline]
    pub fn from_delta(origin: impl Into<[f32; 3]>, delta: impl Into<[f32; 3]>) -> Self {
        Self::new(origin, delta).with_t_max(1.0)
    }

    /// The segment from `start` to `end`, with `t` from 0 to 1. Its direction is their difference,
    /// rounded to `f32`.
    #[inline]
    pub fn from_points(start: impl Into<[f32; 3]>, end: impl Into<[f32; 3]>) -> Self {
        let (start, end) = (start.into(), end.into());
        Self::from_delta(start, from_fn::<_, 3, _>(|k| end[k] - start[k]))
    }

    /// The segment from `start` to `end` in the plane `z = 0`, with `t` from 0 to 1.
    pub fn from_points_2d(start: impl Into<[f32; 2]>, end: impl Into<[f32; 2]>) -> Self {
        Self::from_points(lift(start), lift(end))
    }

    /// The same ray, ending at `t_max`.
    #[inline]
    #[must_use]
    pub fn with_t_max(self, t_max: f32) -> Self {
        Self { t_max, ..self }
    }

    /// The same points with a unit direction, so that `t` is a distance. `None` if the ray is
    /// invalid or its direction is zero.
    #[must_use]
    pub fn normalized(&self) -> Option<Self> {
        let direction = wide(self.direction);
        let unit = direction.try_normalize().filter(|_| self.is_valid())?;
        let length = f64::from(self.t_max) * direction.length();
        Some(Self::new(self.origin, narrow(unit)).with_t_max(length as f32))
    }

    /// Whether the origin and the direction are finite and `t_max` is at least zero.
    #[inline]
    pub fn is_valid(&self) -> bool {
        Self::try_new(self.origin, self.direction).is_ok() & (self.t_max >= 0.0)
    }

    /// The point at `t`.
    #[inline]
    pub fn at(&self, t: f32) -> [f32; 3] {
        let step = self.direction.map(|speed| term(speed.into(), t.into()));
        narrow(wide(self.origin) + glam::DVec3::from(step))
    }

    /// The point at `t_max`. `None` if the ray has no end, or is invalid.
    pub fn end(&self) -> Option<[f32; 3]> {
        (self.is_valid() && self.t_max.is_finite()).then(|| self.at(self.t_max))
    }

    /// The distance from `point` to the nearest point of the ray or segment. `None` if the ray is
    /// invalid or the point is not finite.
    pub fn distance(&self, point: impl Into<[f32; 3]>) -> Option<f32> {
        let (offset, direction) = (wide(point.into()) - wide(self.origin), wide(self.direction));
        (self.is_valid() && offset.is_finite()).then(|| {
            // `max` also turns the NaN of a zero direction into zero.
            let t = (offset.dot(direction) / direction.length_squared()).max(0.0);
            offset.distance(direction * t.min(self.t_max.into())) as f32
        })
    }

    /// The `t` at which the ray first touches `shape`. It is finite, and never above `t_max`.
    #[inline]
    pub fn hit(&self, shape: impl Into<Shape>) -> Option<f32> {
        Motion::of_ray(self)?.hit(&shape.into())
    }

    /// The outward unit normal of `shape` where the ray first touches it. From inside it is the
    /// shortest way out. `None` on a miss.
    pub fn normal(&self, shape: impl Into<Shape>) -> Option<[f32; 3]> {
        Motion::of_ray(self)?.normal(&shape.into())
    }

    /// The [`hit`](Self::hit), with its point and its [`normal`](Self::normal).
    pub fn impact(&self, shape: impl Into<Shape>) -> Option<Impact> {
        let (motion, shape) = (Motion::of_ray(self)?, shape.into());
        Some(motion.impact(&shape, motion.hit(&shape)?))
    }

    /// The `t` at which the whole line enters `shape` and the `t` at which it leaves, whatever
    /// `t_max` is. A start inside shows as `entry <= 0 <= exit`; with a zero direction they are
    /// then infinite. `None` if the line misses. Of a mesh they are the first crossing and the
    /// last.
    ///
    /// ```
    /// use cullet::{Ray, Rect};
    ///
    /// let wall = Rect::new([4.0, 1.0], [8.0, 5.0]);
    /// assert_eq!(Ray::new_2d([5.0, 3.0], [1.0, 0.0]).entry_exit(wall), Some([-1.0, 3.0]));
    /// ```
    pub fn entry_exit(&self, shape: impl Into<Shape>) -> Option<[f32; 2]> {
        let shape = shape.into();
        let ahead = Self::new(self.origin, self.direction).hit(&shape);
        let behind = || Self::new(self.origin, self.direction.map(|v| -v)).hit(&shape);
        let touch = ahead.or_else(|| behind().map(|t| -t))?;
        let [entry, exit] = match shape.form() {
            _ if self.direction == [0.0; 3] => [f64::NEG_INFINITY, f64::INFINITY],
            Form::Sphere(sphere) => {
                let (offset, step) =
                    (wide(sphere.center) - wide(self.origin), wide(self.direction));
                let middle = offset.dot(step) / step.length_squared();
                let radius = f64::from(sphere.radius);
                let depth = radius * radius - offset.distance_squared(step * middle);
                let half = sqrt(depth.max(0.0) / step.length_squared());
                [middle - half, middle + half]
            }
            Form::Aabb(aabb) => self.span(&Frame::of_aabb(aabb)),
            Form::Obb(obb) => self.span(&Frame::of_obb(obb)),
            Form::Convex(_) => Pair::span([&self.origin.into(), &shape], wide(self.direction))
                .unwrap_or([touch.into(); 2]),
            Form::Mesh(placed) => placed.surface().span(self).map(f64::from),
        };
        // A line that only grazes can leave before it enters.
        let span = if entry <= exit { [entry as f32, exit as f32] } else { [touch; 2] };
        Some(span.map(|t| t + 0.0))
    }

    fn span(&self, frame: &Frame) -> [f64; 2] {
        Separation::new(&Frame::of_point(self.origin), frame, wide(self.direction)).span()
    }
}
