//! Circles.

use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};

use super::float::{flatten, lift};
use super::rect::lift_transform;
use super::{Rect, Shape, Sphere};
use crate::error::Error;

/// A solid circle. It lifts to a [`Sphere`] at `z = 0`, whose rules it follows, so it goes
/// wherever one does.
///
/// ```
/// use cullet::Circle;
///
/// let circle = Circle::new([0.0, 0.0], 5.0);
/// assert!(circle.contains([3.0, 4.0]) && !circle.contains([5.0, 5.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Circle {
    /// The centre.
    pub center: [f32; 2],
    /// The radius.
    pub radius: f32,
}

impl Circle {
    /// A circle, unchecked: an invalid one is harmless and matches nothing.
    pub fn new(center: impl Into<[f32; 2]>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }

    /// A circle.
    ///
    /// # Errors
    ///
    /// As for [`Sphere::try_new`].
    pub fn try_new(center: impl Into<[f32; 2]>, radius: f32) -> Result<Self, Error> {
        Sphere::try_new(lift(center), radius).map(Self::flattened)
    }

    /// See [`Sphere::from_points`].
    pub fn from_points<P: Into<[f32; 2]>>(
        points: impl IntoIterator<Item = P, IntoIter: Clone>,
    ) -> Option<Self> {
        Sphere::from_points(points.into_iter().map(lift)).map(Self::flattened)
    }

    /// See [`Sphere::is_valid`].
    pub fn is_valid(&self) -> bool {
        Sphere::from(*self).is_valid()
    }

    /// Whether `point` lies in the circle or on it.
    pub fn contains(&self, point: impl Into<[f32; 2]>) -> bool {
        self.overlaps(lift(point))
    }

    /// Whether the circle shares a point with `other`.
    pub fn overlaps(&self, other: impl Into<Shape>) -> bool {
        Sphere::from(*self).overlaps(other)
    }

    /// The smallest rectangle that holds the circle, or [`Rect::EMPTY`] if the circle is invalid.
    pub fn bounds(&self) -> Rect {
        Rect::flattened(Sphere::from(*self).bounds())
    }

    /// See [`Sphere::transformed`]. The columns are x, y and translation.
    #[must_use]
    pub fn transformed(&self, transform: &[f32; 6]) -> Option<Self> {
        let sphere = Sphere::from(*self).transformed(&lift_transform(transform));
        sphere.map(Self::flattened)
    }

    /// Twice the radius.
    pub fn diameter(&self) -> f32 {
        2.0 * self.radius
    }

    /// 2πr.
    pub fn circumference(&self) -> f32 {
        PI * self.diameter()
    }

    /// πr².
    pub fn area(&self) -> f32 {
        PI * self.radius * self.radius
    }

    fn flattened(sphere: Sphere) -> Self {
        Self::new(flatten(sphere.center), sphere.radius)
    }
}

impl From<Circle> for Sphere {
    #[inline]
    fn from(circle: Circle) -> Self {
        Self::new(lift(circle.center), circle.radius)
    }
}

impl From<Circle> for Shape {
    #[inline]
    fn from(circle: Circle) -> Self {
        Self::Sphere(circle.into())
    }
}
