//! What a view is.

use super::occlusion::Camera;
use crate::error::Error;
use crate::scene::{Limits, Zoom};
use crate::shape::float::{identical, max, min};
use crate::shape::{Frustum, Sphere};

/// A camera or a light: a volume, its filters, and the results wanted of it.
///
/// It sees the valid objects that touch its volume, are not [hidden](crate::Properties::hidden),
/// and pass its filters. Ids are always listed; other results cost nothing unless they are asked
/// for.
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
    pub(super) limits: Limits,
    pub(super) wants_bits: bool,
    pub(super) wants_history: bool,
    pub(super) wants_levels: bool,
    /// For a [`Cascade`](super::Cascade), its matrix.
    pub(super) matrix: Option<[f32; 16]>,
    pub(super) key: Option<u64>,
    pub(super) order_from: Option<[f32; 3]>,
    pub(super) occlusion: Option<Camera>,
}

impl View {
    /// Sees what `frustum` keeps: a camera's, a portal's, or any other convex volume.
    pub fn frustum(frustum: Frustum) -> Self {
        Self {
            frustum,
            sphere: None,
            limits: Limits::default(),
            wants_bits: false,
            wants_history: false,
            wants_levels: false,
            matrix: None,
            key: None,
            order_from: None,
            occlusion: None,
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
        Self { limits: Limits { layers: Some(mask), ..self.limits }, ..self }
    }

    /// Whether it is a shadow view, and sees only what [casts
    /// one](crate::Properties::casts_shadow). The views of lights and cascades start with `true`,
    /// and the others with `false`.
    pub fn with_casters_only(self, casters_only: bool) -> Self {
        Self { limits: Limits { casters_only, ..self.limits }, ..self }
    }

    /// Also drops what is hidden behind [solid objects](crate::Properties::occludes) and
    /// [occluders](crate::Edit::set_occluder). Nothing that can be seen is lost, at any resolution.
    ///
    /// ```
    /// use cullet::{Aabb, DepthRange, Frustum, Properties, Reason, Scene, View};
    /// use glam::camera::rh::proj::directx::perspective;
    ///
    /// let (mut scene, wall) = (Scene::new(), Aabb::new([-5.0, -5.0, -11.0], [5.0, 5.0, -10.0]));
    /// scene.edit().set_with(0, wall, Properties::new().with_occludes(true));
    /// scene.edit().set(1, [0.0, 0.0, -20.0]);
    /// let matrix = perspective(1.0, 1.0, 0.1, 100.0);
    /// let camera = Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne)?;
    /// assert_eq!(scene.explain(1, &View::frustum(camera).with_occlusion()?), Reason::Occluded);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// An orthographic matrix does not show which way it looks, so its
    /// [`DepthRange`](crate::DepthRange) must be the right way round.
    ///
    /// # Errors
    ///
    /// Unless the view is from a matrix, a cascade with some area, a point light, or a spot light
    /// of less than 89.9° and more than none. For others see
    /// [`with_occlusion_from`](Self::with_occlusion_from).
    pub fn with_occlusion(self) -> Result<Self, Error> {
        Ok(Self { occlusion: Some(Camera::of(&self.frustum)?), ..self })
    }

    /// [`with_occlusion`](Self::with_occlusion), for a volume that `camera` looks into, such as a
    /// portal's. What is off the camera's screen may be dropped too.
    ///
    /// # Errors
    ///
    /// Unless `camera` was made [from a matrix](Frustum::from_view_projection).
    pub fn with_occlusion_from(self, camera: &Frustum) -> Result<Self, Error> {
        Ok(Self { occlusion: Some(Camera::of(camera)?), ..self })
    }

    /// Measures [levels](crate::Levels), [ranges](crate::Properties::range) and
    /// [angles](Self::with_min_angle) from `origin`. A view without one sees everything at its
    /// first level. Give shadow views the camera's, so that they pick the same level of detail. A
    /// NaN coordinate counts as no distance along that axis.
    pub fn with_origin(self, origin: impl Into<[f32; 3]>) -> Self {
        Self { limits: Limits { origin: Some(origin.into()), ..self.limits }, ..self }
    }

    /// Drops objects that are small on a perspective screen: the diagonal of their bounds is less
    /// than `angle` times their distance from the [origin](Self::with_origin). For `n` pixels of a
    /// screen `h` pixels high, that is `n / h * 2 * tan(vertical_fov / 2)`. Without an origin,
    /// or with NaN, it drops nothing.
    pub fn with_min_angle(self, angle: f32) -> Self {
        Self { limits: Limits { min_angle: max(angle, 0.0), ..self.limits }, ..self }
    }

    /// Drops objects that are small on an orthographic screen, such as a cascade's: the diagonal of
    /// their bounds is less than `size`. NaN drops nothing.
    pub fn with_min_size(self, size: f32) -> Self {
        Self { limits: Limits { min_size: max(size, 0.0), ..self.limits }, ..self }
    }

    /// For levels [by size](crate::Levels::by_size) on a perspective screen: how large a thing is
    /// there whose size is its distance. In pixels that is `h / (2 * tan(vertical_fov / 2))`. The
    /// default is one, so sizes are angles. NaN, or less than zero, counts as zero.
    pub fn with_focal_length(self, focal_length: f32) -> Self {
        let zoom = Zoom::FocalLength(min(max(focal_length, 0.0), f32::MAX));
        Self { limits: Limits { zoom, ..self.limits }, ..self }
    }

    /// In place of a [focal length](Self::with_focal_length), for an orthographic screen: how large
    /// a unit of length is there. It needs no origin.
    pub fn with_magnification(self, magnification: f32) -> Self {
        let zoom = Zoom::Magnification(min(max(magnification, 0.0), f32::MAX));
        Self { limits: Limits { zoom, ..self.limits }, ..self }
    }

    /// Asks for [`Seen::levels`](super::Seen::levels).
    pub fn with_levels(self) -> Self {
        Self { wants_levels: true, ..self }
    }

    /// Asks for levels and history, and lets an object keep its level of the last call until its
    /// distance or size is past that level's by this `share` of itself. The end of the last level
    /// stays where it is. The share is kept between zero and one, and NaN counts as zero.
    pub fn with_hysteresis(self, share: f32) -> Self {
        let hysteresis = min(max(share, 0.0), 1.0);
        Self { limits: Limits { hysteresis, ..self.limits }, ..self }.with_levels().with_history()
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

    /// Asks for history, which then follows `key` from call to call, at whatever index the view is.
    /// A key that misses a call is forgotten. Views with the same key are matched in their order.
    pub fn with_history_key(self, key: u64) -> Self {
        Self { key: Some(key), ..self.with_history() }
    }

    /// Lists the ids front to back: by the distance from `eye` to the centres of their bounds, with
    /// ties by id. For an orthographic view give a point far behind it. It does not set the
    /// [origin](Self::with_origin), and treats a NaN as that does.
    pub fn with_order(self, eye: impl Into<[f32; 3]>) -> Self {
        Self { order_from: Some(eye.into()), ..self }
    }

    /// Whether the volumes have the same numbers, NaN or not.
    pub(super) fn has_volume_of(&self, other: &Self) -> bool {
        let same = |a: &Sphere, b: &Sphere| a == b || identical(a, b);
        self.frustum == other.frustum
            && self.matrix == other.matrix
            && match (&self.sphere, &other.sphere) {
                (Some(a), Some(b)) => same(a, b),
                (a, b) => a.is_none() && b.is_none(),
            }
    }

    /// Whether the two have the same sphere, so that one test of it serves both.
    pub(super) fn shares_sphere(&self, other: &Self) -> bool {
        self.sphere.is_some() && self.sphere == other.sphere
    }
}
