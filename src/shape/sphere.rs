//! Spheres.

use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};

use super::float::{round_up, wide};
use super::{Aabb, Shape, transform};
use crate::error::{self, Error};

/// A solid sphere. Its radius may be zero or infinite.
///
/// ```
/// use cullet::Sphere;
///
/// let ball = Sphere::new([0.0; 3], 3.0);
/// assert!(ball.overlaps(Sphere::new([2.0, 3.0, 6.0], 4.0))); // touching counts
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// The centre.
    pub center: [f32; 3],
    /// The radius.
    pub radius: f32,
}

impl Sphere {
    /// A sphere, unchecked: an invalid one is harmless and matches nothing.
    #[inline]
    pub fn new(center: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }

    /// A sphere.
    ///
    /// # Errors
    ///
    /// If the centre is not finite, or the radius is negative or NaN.
    #[inline]
    pub fn try_new(center: impl Into<[f32; 3]>, radius: f32) -> Result<Self, Error> {
        let center = center.into();
        error::finite("centre", &center)?;
        error::length("radius", radius)?;
        Ok(Self { center, radius })
    }

    /// A sphere around `points`, centred on their bounding box, so at most √3 times as wide as
    /// the smallest. `None` if there are none, or one is not finite.
    pub fn from_points<P: Into<[f32; 3]>>(
        points: impl IntoIterator<Item = P, IntoIter: Clone>,
    ) -> Option<Self> {
        let points = points.into_iter();
        let around = Aabb::from_points(points.clone())?;
        let center = around.center();
        let reach = points.map(|point| wide(point.into()).distance(wide(center)));
        let sphere = Self::new(center, round_up(reach.fold(0.0, f64::max)));
        // `contains` compares bounds exactly, so it sees a shortfall that `f64` cannot.
        let short = sphere.bounds().union(&around) != sphere.bounds();
        Some(if short { Self::new(center, sphere.radius.next_up()) } else { sphere })
    }

    /// Whether the centre is finite and the radius is at least zero.
    #[inline]
    pub fn is_valid(&self) -> bool {
        Self::try_new(self.center, self.radius).is_ok()
    }

    /// Whether `point` lies in the sphere or on it.
    #[inline]
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> bool {
        self.overlaps(point.into())
    }

    /// Whether the sphere shares a point with `other`.
    #[inline]
    pub fn overlaps(&self, other: impl Into<Shape>) -> bool {
        Shape::Sphere(*self).overlaps(other)
    }

    /// The smallest box that holds the sphere, or [`Aabb::EMPTY`] if the sphere is invalid.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::from_center_half_size(self.center, [self.radius; 3])
    }

    /// A sphere that holds this one after an affine transform, given as the columns x, y, z and
    /// translation. Shear is allowed. The radius is at most 1.005 times the least possible, plus
    /// the rounding of the centre.
    ///
    /// `None` if the sphere is invalid or the transform is not finite.
    #[must_use]
    pub fn transformed(&self, transform: &[f32; 12]) -> Option<Self> {
        transform::sphere(self, transform)
    }

    /// Twice the radius.
    pub fn diameter(&self) -> f32 {
        2.0 * self.radius
    }

    /// 4πr².
    pub fn surface_area(&self) -> f32 {
        4.0 * PI * self.radius * self.radius
    }

    /// 4πr³ / 3.
    pub fn volume(&self) -> f32 {
        self.surface_area() * self.radius / 3.0
    }
}
