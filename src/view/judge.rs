//! The scalar test that defines what a view sees.

use super::View;
use crate::scene::{Properties, Scene};
use crate::shape::{Plane, Shape};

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
        let (bounds, limits) = (shape.bounds(), &self.limits);
        if !shape.is_valid() {
            return Reason::Invalid;
        } else if properties.hidden {
            return Reason::Hidden;
        } else if !limits.is_on_layers(properties) {
            return Reason::Layers;
        } else if let Some(distance) = limits.out_of_range(properties, || bounds) {
            return Reason::Range { distance };
        } else if properties.never_culled {
            return Reason::Kept;
        }
        let mut planes = self.frustum.wide_planes().iter().zip(self.frustum.planes()).enumerate();
        if let Some((index, (_, plane))) = planes.find(|(_, (wide, _))| !wide.reaches(shape)) {
            Reason::Plane { index, plane }
        } else if self.sphere.is_some_and(|sphere| !sphere.overlaps(*shape)) {
            Reason::Sphere
        } else if let Some([size, min_size]) = limits.too_small(&bounds) {
            Reason::Size { size, min_size }
        } else {
            Reason::Kept
        }
    }
}

impl Scene {
    /// Why `view` does or does not see the object under `id`.
    pub fn explain(&self, id: u32, view: &View) -> Reason {
        self.get(id)
            .zip(self.properties(id))
            .map_or(Reason::Absent, |(shape, properties)| view.judge(&shape, &properties))
    }
}
