//! Frusta, from a matrix or from planes.

use std::mem::offset_of;

use bytemuck::Zeroable;
use cullet::{DepthRange, Frustum, Plane};

use crate::field::CulletField;
use crate::pointer::{Growing, optional, sized};
use crate::status::{Result, known_flags, refuse};

/// The depth range of Direct3D, Metal, Vulkan and WebGPU.
pub const CULLET_DEPTH_ZERO_TO_ONE: u32 = 0;
/// The depth range of OpenGL.
pub const CULLET_DEPTH_NEG_ONE_TO_ONE: u32 = 1;
/// Reversed depth.
pub const CULLET_DEPTH_ONE_TO_ZERO: u32 = 2;
/// Reversed depth in OpenGL's range.
pub const CULLET_DEPTH_ONE_TO_NEG_ONE: u32 = 3;

/// Leaves out a matrix's near plane, as a shadow cascade needs.
pub const CULLET_FRUSTUM_NO_NEAR: u32 = 1;
/// Leaves out a matrix's far plane.
pub const CULLET_FRUSTUM_NO_FAR: u32 = 2;

/// The points with `dot(normal, p) == distance`. For `ax + by + cz + d = 0`, `distance` is `-d`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletPlane {
    /// Points into the volume. It need not be of unit length.
    pub normal: [f32; 3],
    /// In multiples of the normal's length.
    pub distance: f32,
}

/// A convex volume. Give either `matrix` or `planes`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletFrustum {
    /// `sizeof(CulletFrustum)`.
    pub size: usize,
    /// The 16 numbers of a view-projection matrix, with the translation in elements 12 to 14, as
    /// GLM and DirectXMath both store it. Any projection serves, also an infinite one.
    pub matrix: *const f32,
    /// The matrix's `CULLET_DEPTH_*`.
    pub depth: u32,
    /// Any of `CULLET_FRUSTUM_*`.
    pub flags: u32,
    /// The planes of a portal or any other convex volume.
    pub planes: *const CulletPlane,
    /// At most 32.
    pub plane_count: usize,
    /// Optional, three floats: moves the volume. Far from the origin, give a matrix without the
    /// camera's position and that position here, to keep it exact.
    pub offset: *const f32,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletFrustum {
    const EARLIER_SIZES: &[usize] = &[offset_of!(Self, offset)];
}

/// # Safety
///
/// `frustum` and the pointers in it are null or valid.
pub(crate) unsafe fn open(frustum: *const CulletFrustum) -> Result<Frustum> {
    // SAFETY: this function's contract.
    let (given, matrix, planes) = unsafe {
        let given = sized("frustum", frustum)?;
        let planes = CulletField::packed(given.planes).open("planes", given.plane_count)?;
        (given, optional(given.matrix.cast::<[f32; 16]>()), planes)
    };
    known_flags("frustum.flags", given.flags, CULLET_FRUSTUM_NO_NEAR | CULLET_FRUSTUM_NO_FAR)?;
    let depth = depth_range(given.depth)?;
    let mut frustum = match (matrix, given.planes.is_null()) {
        (Some(matrix), true) => Frustum::from_view_projection(&matrix, depth)?,
        (None, false) => from_planes(planes.iter())?,
        (None, true) => refuse!(CULLET_ERROR_NULL, "the frustum has neither a matrix nor planes"),
        (Some(_), false) => refuse!(CULLET_ERROR_INVALID, "the frustum has a matrix and planes"),
    };
    if given.flags & CULLET_FRUSTUM_NO_NEAR != 0 {
        frustum = frustum.without_near();
    }
    if given.flags & CULLET_FRUSTUM_NO_FAR != 0 {
        frustum = frustum.without_far();
    }
    // SAFETY: this function's contract.
    if let Some(offset) = unsafe { optional(given.offset.cast::<[f32; 3]>()) } {
        frustum = frustum.translated(offset)?;
    }
    Ok(frustum)
}

pub(crate) fn depth_range(depth: u32) -> Result<DepthRange> {
    Ok(match depth {
        CULLET_DEPTH_ZERO_TO_ONE => DepthRange::ZeroToOne,
        CULLET_DEPTH_NEG_ONE_TO_ONE => DepthRange::NegOneToOne,
        CULLET_DEPTH_ONE_TO_ZERO => DepthRange::OneToZero,
        CULLET_DEPTH_ONE_TO_NEG_ONE => DepthRange::OneToNegOne,
        _ => refuse!(CULLET_ERROR_UNSUPPORTED, "{depth} is no known depth range"),
    })
}

fn from_planes(planes: impl ExactSizeIterator<Item = Plane>) -> Result<Frustum> {
    let mut aligned = [Plane::zeroed(); Frustum::MAX_PLANES];
    let Some(aligned) = aligned.get_mut(..planes.len()) else {
        refuse!(CULLET_ERROR_TOO_MANY, "more than {} planes", Frustum::MAX_PLANES)
    };
    aligned.iter_mut().zip(planes).for_each(|(slot, plane)| *slot = plane);
    Ok(Frustum::from_planes(aligned)?)
}
