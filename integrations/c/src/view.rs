//! One camera or light.

use std::mem::offset_of;

use cullet::{Sphere, View};

use crate::field::CulletField;
use crate::frustum::{self, CulletFrustum};
use crate::pointer::{Growing, optional};
use crate::status::{Result, finite_length, known_flags, refuse, unused};
use crate::sun::{Cascades, CulletSun};

/// Sees what touches `frustum`, `sphere`, or both where both are given.
pub const CULLET_VIEW_VOLUME: u32 = 0;
/// Sees what a spot light reaches. It needs `sphere`, `direction` and `half_angle`.
pub const CULLET_VIEW_SPOT_LIGHT: u32 = 1;
/// Sees one face of a point light's cube map. It needs `sphere` and `face`.
pub const CULLET_VIEW_CUBE_FACE: u32 = 2;
/// Sees what casts a shadow in one map of a sun. It needs `sun` and `cascade`. Unless it is given
/// an `origin`, it has the camera's eye, and so chooses the camera's levels of detail.
pub const CULLET_VIEW_CASCADE: u32 = 3;
/// Sees what casts a shadow on the box around `receivers`, in light that travels along `direction`.
pub const CULLET_VIEW_RECEIVERS: u32 = 4;

/// Compares with the view at the same index in the update before: what entered and left it, and
/// whether it changed.
pub const CULLET_VIEW_HISTORY: u32 = 1;
/// Also drops what is hidden behind a scene's occluders. Nothing that can be seen is lost. A volume
/// that is not from a matrix needs `occlusion_camera`.
pub const CULLET_VIEW_OCCLUSION: u32 = 2;
/// Notes the level of detail of each object, for `cullet_visibility_levels` and for draws.
pub const CULLET_VIEW_LEVELS: u32 = 4;
/// Leaves out objects with `CULLET_OBJECT_NO_SHADOW`, as lights and cascades do by default.
pub const CULLET_VIEW_CASTERS_ONLY: u32 = 8;
/// Makes a light or a cascade see those objects too.
pub const CULLET_VIEW_NON_CASTERS: u32 = 16;

/// A camera or a light. It sees the objects that touch its volume, are not hidden, and pass its
/// filters. Pointers that its kind does not need may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletView {
    /// `sizeof(CulletView)`.
    pub size: usize,
    /// One of the kinds from `CULLET_VIEW_VOLUME` to `CULLET_VIEW_RECEIVERS`.
    pub kind: u32,
    /// Any of the flags from `CULLET_VIEW_HISTORY` to `CULLET_VIEW_NON_CASTERS`.
    pub flags: u32,
    /// The volume of a camera, a cascade or a portal.
    pub frustum: *const CulletFrustum,
    /// Four floats: a centre and a radius, or a light's position and range.
    pub sphere: *const f32,
    /// A spot light's axis, or the way that light travels to `receivers`.
    pub direction: [f32; 3],
    /// From a spot light's axis to the side of its cone, in radians.
    pub half_angle: f32,
    /// 0 to 5 for +x, -x, +y, -y, +z, -z.
    pub face: u32,
    /// Drops objects whose bounds have a shorter diagonal.
    pub min_size: f32,
    /// Drops objects whose diagonal is less than this times their distance from `origin`.
    pub min_angle: f32,
    /// Three floats: where ranges, levels and `min_angle` are measured from. Without it no distance
    /// counts.
    pub origin: *const f32,
    /// Three floats: lists the objects front to back from here.
    pub order_from: *const f32,
    /// Sees only objects on one of the layers in this mask.
    pub layers: *const u64,
    /// For levels by size on a perspective screen `h` pixels high: `h / (2 * tan(vertical_fov /
    /// 2))`. It needs an origin. Zero stands for 1, so that sizes are angles.
    pub focal_length: f32,
    /// In its place on an orthographic screen: how large a unit of length is there.
    pub magnification: f32,
    /// From 0 to 1: an object keeps its level until it is past that level's end by this share.
    /// Above zero it implies `CULLET_VIEW_LEVELS` and `CULLET_VIEW_HISTORY`.
    pub hysteresis: f32,
    /// Which of the sun's cascades.
    pub cascade: u32,
    /// For `CULLET_VIEW_CASCADE`.
    pub sun: *const CulletSun,
    /// For `CULLET_VIEW_RECEIVERS`. `float[3]`, such as the eight corners of a slice.
    pub receivers: CulletField,
    /// The number of receivers.
    pub receiver_count: usize,
    /// With `CULLET_VIEW_OCCLUSION`: the camera, from a matrix, that looks into the volume.
    pub occlusion_camera: *const CulletFrustum,
    /// Makes history follow this key from update to update, at whatever index the view is. It
    /// implies `CULLET_VIEW_HISTORY`.
    pub history_key: *const u64,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletView {
    const EARLIER_SIZES: &[usize] = &[offset_of!(Self, focal_length)];
}

impl CulletView {
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// Refuses the members that the view cannot honour.
    fn check(&self) -> Result {
        known_flags("view.flags", self.flags, 2 * CULLET_VIEW_NON_CASTERS - 1)?;
        finite_length("view.focal_length", self.focal_length)?;
        finite_length("view.magnification", self.magnification)?;
        if !(0.0..=1.0).contains(&self.hysteresis) {
            refuse!(CULLET_ERROR_INVALID, "view.hysteresis is not from 0 to 1");
        }
        let (is_cascade, is_lit) =
            (self.kind == CULLET_VIEW_CASCADE, self.kind == CULLET_VIEW_RECEIVERS);
        let has_receivers = self.receivers.is_given() || self.receiver_count != 0;
        let has_volume = !self.frustum.is_null() || !self.sphere.is_null();
        let has_light =
            self.half_angle != 0.0 || self.face != 0 || is_cascade && self.direction != [0.0; 3];
        let has_camera = !self.occlusion_camera.is_null();
        let can_focus = self.magnification == 0.0 && (is_cascade || !self.origin.is_null());
        let has_both = self.has(CULLET_VIEW_CASTERS_ONLY) && self.has(CULLET_VIEW_NON_CASTERS);
        [
            ("a sun", !is_cascade && (!self.sun.is_null() || self.cascade != 0)),
            ("receivers", !is_lit && has_receivers),
            ("a frustum or a sphere", (is_cascade || is_lit) && has_volume),
            ("the members of a light", (is_cascade || is_lit) && has_light),
            ("occlusion_camera without its flag", has_camera && !self.has(CULLET_VIEW_OCCLUSION)),
            (
                "focal_length without an origin, or magnified",
                self.focal_length != 0.0 && !can_focus,
            ),
            ("both flags for casters", has_both),
        ]
        .into_iter()
        .try_for_each(|(option, is_given)| unused(option, "the view", is_given))
    }

    /// # Safety
    ///
    /// The pointers are null or valid.
    pub(crate) unsafe fn open(&self) -> Result<View> {
        self.check()?;
        // SAFETY: this function's contract.
        let (volume, origin, eye, layers) = unsafe {
            let point = |point: *const f32| optional(point.cast::<[f32; 3]>());
            (self.volume()?, point(self.origin), point(self.order_from), optional(self.layers))
        };
        let mut view = volume.with_min_size(self.min_size).with_min_angle(self.min_angle);
        if let Some(origin) = origin {
            view = view.with_origin(origin);
        }
        if let Some(eye) = eye {
            view = view.with_order(eye);
        }
        if let Some(mask) = layers {
            view = view.with_layers(mask);
        }
        // SAFETY: this function's contract.
        unsafe {
            if let Some(key) = optional(self.history_key) {
                view = view.with_history_key(key);
            }
            if !self.occlusion_camera.is_null() {
                view = view.with_occlusion_from(&frustum::open(self.occlusion_camera)?)?;
            } else if self.has(CULLET_VIEW_OCCLUSION) {
                view = view.with_occlusion()?;
            }
        }
        if self.has(CULLET_VIEW_CASTERS_ONLY | CULLET_VIEW_NON_CASTERS) {
            view = view.with_casters_only(self.has(CULLET_VIEW_CASTERS_ONLY));
        }
        Ok(self.with_detail(if self.has(CULLET_VIEW_HISTORY) { view.with_history() } else { view }))
    }

    fn with_detail(&self, mut view: View) -> View {
        if self.focal_length != 0.0 {
            view = view.with_focal_length(self.focal_length);
        }
        if self.magnification != 0.0 {
            view = view.with_magnification(self.magnification);
        }
        if self.hysteresis != 0.0 {
            view = view.with_hysteresis(self.hysteresis);
        }
        if self.has(CULLET_VIEW_LEVELS) { view.with_levels() } else { view }
    }

    /// # Safety
    ///
    /// As [`open`](Self::open).
    unsafe fn volume(&self) -> Result<View> {
        // SAFETY: this function's contract.
        let sphere = unsafe { optional(self.sphere.cast::<Sphere>()) };
        Ok(match (self.kind, sphere) {
            (CULLET_VIEW_VOLUME, Some(sphere)) if self.frustum.is_null() => View::sphere(sphere),
            (CULLET_VIEW_VOLUME, _) => {
                // SAFETY: this function's contract.
                let view = View::frustum(unsafe { frustum::open(self.frustum) }?);
                sphere.into_iter().fold(view, View::with_sphere)
            }
            (CULLET_VIEW_SPOT_LIGHT, Some(light)) => {
                View::spot_light(light.center, self.direction, self.half_angle, light.radius)?
            }
            (CULLET_VIEW_CUBE_FACE, Some(light)) => {
                let faces = View::point_light(light.center, light.radius)?;
                let Some(face) = faces.into_iter().nth(self.face as usize) else {
                    refuse!(CULLET_ERROR_INVALID, "a cube has no face {}", self.face)
                };
                face
            }
            (CULLET_VIEW_SPOT_LIGHT | CULLET_VIEW_CUBE_FACE, None) => {
                refuse!(CULLET_ERROR_NULL, "a light's sphere is null")
            }
            (CULLET_VIEW_CASCADE, _) => {
                // SAFETY: this function's contract.
                unsafe { Cascades::open(self.sun) }?.get(self.cascade as usize)?.view
            }
            (CULLET_VIEW_RECEIVERS, _) => {
                // SAFETY: this function's contract.
                let points =
                    unsafe { self.receivers.open::<[f32; 3]>("receivers", self.receiver_count) }?;
                View::cascade(points.iter(), self.direction)?
            }
            (kind, _) => refuse!(CULLET_ERROR_UNSUPPORTED, "{kind} is no known kind of view"),
        })
    }
}
