//! The scalar test that defines what a view sees.

use super::View;
use crate::scene::{Properties, Scene};
use crate::shape::float::{max, min};
use crate::shape::{Aabb, Plane, Shape};

/// Why a view does or does not see an object. Where several would drop it, it is the first here.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reason {
    /// It is seen.
    Kept,
    /// The scene has no object under that id.
    Absent,
    /// Its shape is invalid.
    Invalid,
    /// It is hidden.
    Hidden,
    /// It is on none of the view's layers.
    Layers,
    /// It is not in its [range](Properties::range).
    #[non_exhaustive]
    Range {
        /// From the view's origin, as a range is measured.
        distance: f32,
    },
    /// It lies wholly behind a plane.
    #[non_exhaustive]
    Plane {
        /// The plane's place in [`Frustum::planes`](crate::Frustum::planes).
        index: usize,
        /// The plane.
        plane: Plane,
    },
    /// It does not touch the view's sphere, such as a light's range.
    Sphere,
    /// It is too small.
    #[non_exhaustive]
    Size {
        /// The diagonal of its bounds.
        size: f32,
        /// The least that is seen at its distance.
        min_size: f32,
    },
}

impl View {
    pub(crate) fn judge(&self, shape: &Shape, properties: &Properties) -> Reason {
        let bounds = shape.bounds();
        let distance = self.origin.map(|origin| center_distance(&bounds, origin));
        let [from, to] = properties.range;
        let anchor = properties.anchor.map_or(bounds, |anchor| Aabb::new(anchor, anchor));
        let ranged = self.origin.map(|origin| center_distance(&anchor, origin));
        if !shape.is_valid() {
            return Reason::Invalid;
        } else if properties.hidden {
            return Reason::Hidden;
        } else if self.layers.is_some_and(|layers| layers & properties.layers == 0) {
            return Reason::Layers;
        } else if let Some(distance) = ranged.filter(|distance| !(from..to).contains(distance)) {
            return Reason::Range { distance };
        } else if properties.never_culled {
            return Reason::Kept;
        }
        let mut planes = self.frustum.wide_planes().iter().zip(self.frustum.planes()).enumerate();
        let size = length(bounds.size());
        let least = max(distance.unwrap_or(0.0) * self.min_angle, self.min_size);
        if let Some((index, (_, plane))) = planes.find(|(_, (wide, _))| !wide.reaches(shape)) {
            Reason::Plane { index, plane }
        } else if self.sphere.is_some_and(|sphere| !sphere.overlaps(*shape)) {
            Reason::Sphere
        } else if size < least {
            Reason::Size { size, min_size: least }
        } else {
            Reason::Kept
        }
    }
}

/// From `point` to the centre of `bounds`, or to their nearest point along an axis on which they
/// are infinite. It is finite, and an axis with a NaN adds nothing. `sieve` repeats these
/// operations in this order.
#[inline]
pub(super) fn center_distance(bounds: &Aabb, point: [f32; 3]) -> f32 {
    let offset = |k: usize| {
        let (low, high) = (bounds.min[k], bounds.max[k]);
        let center = (low + high) * 0.5;
        let nearest = max(low - point[k], point[k] - high);
        max(if center.abs() < f32::INFINITY { (center - point[k]).abs() } else { nearest }, 0.0)
    };
    min(length([offset(0), offset(1), offset(2)]), f32::MAX)
}

#[inline]
fn length([x, y, z]: [f32; 3]) -> f32 {
    // Rounding an `f64` root gives the correctly rounded `f32` one.
    crate::shape::float::sqrt((x * x + y * y + z * z).into()) as f32
}

impl Scene {
    /// Why `view` does or does not see the object under `id`.
    pub fn explain(&self, id: u32, view: &View) -> Reason {
        self.get(id)
            .zip(self.properties(id))
            .map_or(Reason::Absent, |(shape, properties)| view.judge(&shape, &properties))
    }
}
