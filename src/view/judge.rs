//! The scalar test that defines what a view sees.

use super::View;
use super::occlusion::Occlusion;
use crate::output::Ids;
use crate::query::Options;
use crate::scene::{Levels, Properties, Scene};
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
    /// It casts no shadow, and the view is [for those that do](View::with_casters_only).
    CastsNoShadow,
    /// It is past the end of its last [level](Properties::levels).
    PastLastLevel,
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
    /// It is behind [occluders](View::with_occlusion).
    Occluded,
}

impl View {
    /// The level of detail that it chooses for `shape`, without hysteresis, or `None` past the
    /// last.
    pub fn level(&self, shape: impl Into<Shape>, levels: &Levels) -> Option<u8> {
        let bounds = shape.into().bounds();
        (!self.limits.is_past(levels, || bounds))
            .then(|| self.limits.choose(levels, &bounds).level())
    }

    /// Whether it sees an object that nothing hides.
    pub(crate) fn judge(&self, shape: &Shape, properties: &Properties) -> Reason {
        let (bounds, limits) = (shape.bounds(), &self.limits);
        if !shape.is_valid() {
            return Reason::Invalid;
        } else if properties.hidden {
            return Reason::Hidden;
        } else if !limits.is_on_layers(properties) {
            return Reason::Layers;
        } else if limits.lacks_shadow(properties) {
            return Reason::CastsNoShadow;
        } else if limits.is_past(&properties.levels, || bounds) {
            return Reason::PastLastLevel;
        } else if let Some(distance) = limits.out_of_range(properties, || bounds) {
            return Reason::Range { distance };
        } else if properties.never_culled {
            return Reason::Kept;
        }
        let mut planes = self.frustum.wide_planes().iter().zip(self.frustum.planes()).enumerate();
        if let Some((index, (_, plane))) = planes.find(|(_, (wide, _))| !wide.reaches(shape)) {
            Reason::Plane { index, plane }
        } else if self.sphere.is_some_and(|sphere| !shape.meets(&sphere.into())) {
            Reason::Sphere
        } else if let Some([size, min_size]) = limits.too_small(&bounds) {
            Reason::Size { size, min_size }
        } else {
            Reason::Kept
        }
    }
}

impl Scene {
    /// Why `view` does or does not see the object under `id`. If that comes down to occlusion, it
    /// takes as long as the view does.
    pub fn explain(&self, id: u32, view: &View) -> Reason {
        let Some(object) = self.object(id) else { return Reason::Absent };
        let reason = view.judge(&object.shape, &object.properties);
        let Some(camera) = view.occlusion.as_ref().filter(|_| reason == Reason::Kept) else {
            return reason;
        };
        let mut seen = Ids::new();
        Occlusion::default().list(self.checked(), (view, camera), &Options::default(), &mut seen);
        if seen.contains(&id) { Reason::Kept } else { Reason::Occluded }
    }
}
