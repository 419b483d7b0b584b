//! What a view is.

use crate::scene::Limits;
use crate::shape::float::{identical, max};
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
    pub(super) order_from: Option<[f32; 3]>,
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
        Self { limits: Limits { layers: Some(mask), ..self.limits }, ..self }
    }

    /// Measures [ranges](crate::Properties::range) and [angles](Self::with_min_angle) from
    /// `origin`. A view without one ignores both. Give shadow views the camera's, so that they pick
    /// the same level of detail. A NaN coordinate counts as no distance along that axis.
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

    /// Whether the volumes have the same numbers, NaN or not.
    pub(super) fn has_volume_of(&self, other: &Self) -> bool {
        let same = |a: &Sphere, b: &Sphere| a == b || identical(a, b);
        self.frustum == other.frustum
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
