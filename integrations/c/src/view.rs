//! One camera or light.

use cullet::{Sphere, View};

use crate::frustum::{self, CulletFrustum};
use crate::pointer::{Growing, optional};
use crate::status::{Result, known_flags, refuse};

/// Sees what touches `frustum`, `sphere`, or both where both are given.
pub const CULLET_VIEW_VOLUME: u32 = 0;
/// Sees what a spot light reaches. It needs `sphere`, `direction` and `half_angle`.
pub const CULLET_VIEW_SPOT_LIGHT: u32 = 1;
/// Sees one face of a point light's cube map. It needs `sphere` and `face`.
pub const CULLET_VIEW_CUBE_FACE: u32 = 2;

/// Compares with the view at the same index in the update before: what entered and left it, and
/// whether it changed.
pub const CULLET_VIEW_HISTORY: u32 = 1;

/// A camera or a light. It sees the objects that touch its volume, are not hidden, and pass its
/// filters. Pointers that its kind does not need may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletView {
    /// `sizeof(CulletView)`.
    pub size: usize,
    /// `CULLET_VIEW_VOLUME`, `CULLET_VIEW_SPOT_LIGHT` or `CULLET_VIEW_CUBE_FACE`.
    pub kind: u32,
    /// Zero or `CULLET_VIEW_HISTORY`.
    pub flags: u32,
    /// The volume of a camera, a cascade or a portal.
    pub frustum: *const CulletFrustum,
    /// Four floats: a centre and a radius, or a light's position and range.
    pub sphere: *const f32,
    /// A spot light's axis.
    pub direction: [f32; 3],
    /// From a spot light's axis to the side of its cone, in radians.
    pub half_angle: f32,
    /// 0 to 5 for +x, -x, +y, -y, +z, -z.
    pub face: u32,
    /// Drops objects whose bounds have a shorter diagonal.
    pub min_size: f32,
    /// Drops objects whose diagonal is less than this times their distance from `origin`.
    pub min_angle: f32,
    /// Three floats: where ranges and `min_angle` are measured from. Without it both are ignored.
    pub origin: *const f32,
    /// Three floats: lists the objects front to back from here.
    pub order_from: *const f32,
    /// Sees only objects on one of the layers in this mask.
    pub layers: *const u64,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletView {}

impl CulletView {
    /// # Safety
    ///
    /// The pointers are null or valid.
    pub(crate) unsafe fn open(&self) -> Result<View> {
        known_flags("view.flags", self.flags, CULLET_VIEW_HISTORY)?;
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
        Ok(if self.flags & CULLET_VIEW_HISTORY != 0 { view.with_history() } else { view })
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
            (kind, _) => refuse!(CULLET_ERROR_UNSUPPORTED, "{kind} is no known kind of view"),
        })
    }
}
