//! Shapes that move in a straight line.

use super::cast::Motion;
use super::float::{narrow, wide};
use super::frame::Frame;
use super::{Aabb, Form, Impact, Ray, Shape, Sphere};

/// Any shape that moves by `t * delta`, for `t` from 0 to 1.
///
/// A hit gives the true time of impact: a sphere rolls round a box's edges and corners. Shapes are
/// closed, so a sweep that starts in contact hits at `t = 0`, unless it is
/// [`sliding`](Self::sliding). An invalid shape or a `delta` that is not finite hits nothing.
///
/// ```
/// use cullet::{Aabb, Sphere, Sweep};
///
/// let cube = Aabb::new([-1.0; 3], [1.0; 3]);
/// let ball = |y, z| Sweep::sphere(Sphere::new([-5.0, y, z], 1.0), [10.0, 0.0, 0.0]);
/// assert_eq!(ball(1.6, 0.0).hit(cube), Some(0.32));
/// assert_eq!(ball(1.8, 1.8).hit(cube), None); // it clears the edge
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub(super) path: Ray,
    pub(super) shape: Shape,
    pub(crate) slides: bool,
}

impl Sweep {
    /// Moves any shape by `delta`, without turning it.
    #[inline]
    pub fn new(shape: impl Into<Shape>, delta: impl Into<[f32; 3]>) -> Self {
        let shape = shape.into();
        // A half-infinite box has its centre at infinity, and its path needs a finite start.
        let finite = |point: [f32; 3]| point.map(|v| if v.is_finite() { v } else { 0.0 });
        let start = match shape.form() {
            Form::Sphere(sphere) => sphere.center,
            Form::Aabb(aabb) => finite(aabb.center()),
            Form::Obb(obb) => {
                let frame = Frame::of_obb(obb);
                finite(narrow(frame.origin + frame.to_world(wide(finite(obb.local.center())))))
            }
            Form::Convex(convex) => finite(narrow(match &shape {
                Shape::Capsule(capsule) => (wide(capsule.a) + wide(capsule.b)) / 2.0,
                _ => convex.core().center,
            })),
            Form::Mesh(placed) => finite(placed.bounds().center()),
        };
        Self { path: Ray::from_delta(start, delta), shape, slides: false }
    }

    /// Moves a sphere or a circle by `delta`.
    pub fn sphere(sphere: impl Into<Sphere>, delta: impl Into<[f32; 3]>) -> Self {
        Self::new(sphere.into(), delta)
    }

    /// Moves a box or a rectangle by `delta`.
    pub fn aabb(aabb: impl Into<Aabb>, delta: impl Into<[f32; 3]>) -> Self {
        Self::new(aabb.into(), delta)
    }

    /// Lets `t` run to `t_max` in place of 1. It may be infinite. A negative or NaN one hits
    /// nothing.
    #[must_use]
    pub fn with_t_max(&self, t_max: f32) -> Self {
        Self { path: self.path.with_t_max(t_max), ..self.clone() }
    }

    /// Ignores a contact that the shape is leaving or gliding along, to within a millionth of a
    /// radian. A character can then walk on a floor, or out of a wall that it is stuck in, and is
    /// still stopped by what it moves into. An edge that it overlaps by no more than the rounding
    /// of its position, such as a seam between floor tiles, does not stop it. With a zero `delta`
    /// it hits nothing.
    ///
    /// A shape that presses on a seam touches the face of one tile and the edge of the next, and
    /// that edge may have the normal of a wall. [`cast`](crate::Queries::cast) gives the face.
    ///
    /// ```
    /// use cullet::{Aabb, Sphere, Sweep};
    ///
    /// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    /// let resting = Sphere::new([0.0, 1.0, 0.0], 1.0);
    /// assert_eq!(Sweep::sphere(resting, [1.0, 0.0, 0.0]).hit(floor), Some(0.0));
    /// assert_eq!(Sweep::sphere(resting, [1.0, 0.0, 0.0]).sliding().hit(floor), None);
    /// assert_eq!(Sweep::sphere(resting, [1.0, -0.1, 0.0]).sliding().hit(floor), Some(0.0));
    /// ```
    #[must_use]
    pub fn sliding(&self) -> Self {
        Self { slides: true, ..self.clone() }
    }

    /// What moves, where it starts.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The path of the shape's centre: `path().at(t)` is where it stands at a hit. Along an axis on
    /// which a box has no finite centre, the path starts at zero. For a triangle, a hull or a mesh
    /// it starts near the middle.
    #[inline]
    pub fn path(&self) -> Ray {
        self.path
    }

    /// The `t` at which the sweep first touches `shape`.
    pub fn hit(&self, shape: impl Into<Shape>) -> Option<f32> {
        Motion::of_sweep(self)?.hit(&shape.into())
    }

    /// The unit normal of `shape` at the first contact, pointing at the moving shape. If they
    /// start out overlapping it is the shortest way out. `None` on a miss.
    pub fn normal(&self, shape: impl Into<Shape>) -> Option<[f32; 3]> {
        Motion::of_sweep(self)?.normal(&shape.into())
    }

    /// The [`hit`](Self::hit), with its point on `shape` and its [`normal`](Self::normal).
    pub fn impact(&self, shape: impl Into<Shape>) -> Option<Impact> {
        let (motion, shape) = (Motion::of_sweep(self)?, shape.into());
        Some(motion.impact(&shape, motion.hit(&shape)?))
    }
}
