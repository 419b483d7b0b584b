//! What a view is, and the scalar test that defines what it sees.

use crate::scene::{Properties, Scene};
use crate::shape::float::{max, min};
use crate::shape::{Aabb, Frustum, Plane, Shape, Sphere};

/// A camera or a light: a volume, its filters, and the results wanted of it.
///
/// It sees the valid objects that touch its volume, are not [hidden](Properties::hidden), and pass
/// its filters. Ids are always listed; other results cost nothing unless they are asked for.
///
/// ```
/// use cullet::{Aabb, Frustum, Plane, Properties, Reason, Scene, View};
///
/// let mut scene = Scene::new();
/// let tree = Aabb::new([90.0, 0.0, 0.0], [91.0, 8.0, 1.0]);
/// scene.edit().set_with(1, tree, Properties::new().with_range(0.0, 50.0));
///
/// let ahead = Frustum::from_planes(&[Plane::new([1.0, 0.0, 0.0], 0.0)])?;
/// let camera = View::frustum(ahead).with_origin([0.5, 4.0, 0.5]);
/// assert!(matches!(scene.explain(1, &camera), Reason::Range { distance: 90.0, .. }));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct View {
    pub(super) frustum: Frustum,
    pub(super) sphere: Option<Sphere>,
    pub(super) layers: Option<u64>,
    pub(super) origin: Option<[f32; 3]>,
    pub(super) min_size: f32,
    pub(super) min_angle: f32,
    pub(super) wants_bits: bool,
    pub(super) wants_history: bool,
    pub(super) order_from: Option<[f32; 3]>,
}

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
        /// From the view's origin to the centre of its bounds.
        distance: f32,
    },
    /// It lies wholly behind a plane.
    #[non_exhaustive]
    Plane {
        /// The plane's place in [`Frustum::planes`].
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
    /// Sees what `frustum` keeps: a camera's, a portal's, or any other convex volume.
    pub fn frustum(frustum: Frustum) -> Self {
        Self {
            frustum,
            sphere: None,
            layers: None,
            origin: None,
            min_size: 0.0,
            min_angle: 0.0,
            wants_bits: false,
            wants_history: false,
            order_from: None,
        }
    }

    /// Sees what overlaps `sphere`. Nothing overlaps an invalid one.
    pub fn sphere(sphere: impl Into<Sphere>) -> Self {
        Self::frustum(Frustum::from_wide(&[], None, None)).with_sphere(sphere)
    }

    /// Sees only what also overlaps `sphere`, which replaces any earlier one.
    pub fn with_sphere(self, sphere: impl Into<Sphere>) -> Self {
        Self { sphere: Some(sphere.into()), ..self }
    }

    /// Sees only objects on one of the layers in `mask`.
    pub fn with_layers(self, mask: u64) -> Self {
        Self { layers: Some(mask), ..self }
    }

    /// Measures [ranges](Properties::range) and [angles](Self::with_min_angle) from `origin`. A
    /// view without one ignores both. Give shadow views the camera's, so that they pick the same
    /// level of detail. A NaN coordinate counts as no distance along that axis.
    pub fn with_origin(self, origin: impl Into<[f32; 3]>) -> Self {
        Self { origin: Some(origin.into()), ..self }
    }

    /// Drops objects that are small on a perspective screen: the diagonal of their bounds is less
    /// than `angle` times their distance from the [origin](Self::with_origin). For `n` pixels of a
    /// screen `h` pixels high, that is `n / h * 2 * tan(vertical_fov / 2)`. Without an origin,
    /// or with NaN, it drops nothing.
    pub fn with_min_angle(self, angle: f32) -> Self {
        Self { min_angle: max(angle, 0.0), ..self }
    }

    /// Drops objects that are small on an orthographic screen, such as a cascade's: the diagonal of
    /// their bounds is less than `size`. NaN drops nothing.
    pub fn with_min_size(self, size: f32) -> Self {
        Self { min_size: max(size, 0.0), ..self }
    }

    /// Asks for [`Seen::bits`](super::Seen::bits).
    pub fn with_bits(self) -> Self {
        Self { wants_bits: true, ..self }
    }

    /// Asks for [`Seen::entered`](super::Seen::entered), [`left`](super::Seen::left) and
    /// [`changed`](super::Seen::changed).
    pub fn with_history(self) -> Self {
        Self { wants_history: true, ..self }
    }

    /// Lists the ids front to back: by the distance from `eye` to the centres of their bounds, with
    /// ties by id. For an orthographic view give a point far behind it. It does not set the
    /// [origin](Self::with_origin), and treats a NaN as that does.
    pub fn with_order(self, eye: impl Into<[f32; 3]>) -> Self {
        Self { order_from: Some(eye.into()), ..self }
    }

    /// Whether sizes are tested at all.
    pub(super) fn has_min_size(&self) -> bool {
        self.min_size > 0.0 || self.min_angle > 0.0
    }

    /// The scalar test.
    pub(crate) fn judge(&self, shape: &Shape, properties: &Properties) -> Reason {
        let bounds = shape.bounds();
        let distance = self.origin.map(|origin| center_distance(&bounds, origin));
        let [from, to] = properties.range;
        if !shape.is_valid() {
            return Reason::Invalid;
        } else if properties.hidden {
            return Reason::Hidden;
        } else if self.layers.is_some_and(|layers| layers & properties.layers == 0) {
            return Reason::Layers;
        } else if let Some(distance) = distance.filter(|distance| !(from..to).contains(distance)) {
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

/// From `point` to the centre of `bounds`. It is finite, and an axis without a centre adds nothing.
/// `sieve` repeats these operations in this order.
#[inline]
pub(super) fn center_distance(bounds: &Aabb, point: [f32; 3]) -> f32 {
    let offset = |k: usize| max(((bounds.min[k] + bounds.max[k]) * 0.5 - point[k]).abs(), 0.0);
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
