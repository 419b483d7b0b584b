//! Saving and loading.

use std::ffi::c_void;
use std::slice;

use cullet::{Broadphase, Scene};

use crate::geometry::{CulletGeometry, Geometry};
use crate::output::{CulletBytes, Output};
use crate::pairs::CulletBroadphase;
use crate::pointer::{check_array, exclusive, shared};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, Result, boundary};

/// # Safety
///
/// If `data` passes the checks, it leads to `size` bytes for `'a`.
unsafe fn saved<'a>(data: *const c_void, size: usize) -> Result<&'a [u8]> {
    check_array("data", data.cast::<u8>(), 1, size)?;
    // SAFETY: this function's contract, and only no bytes may be at null.
    Ok(if size == 0 { &[] } else { unsafe { slice::from_raw_parts(data.cast(), size) } })
}

/// Saves all that a scene has, with each geometry once. The same calls give the same bytes on every
/// processor, and every later release loads them. Finding their count takes as long as saving.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_save(
    scene: *const CulletScene,
    bytes: *mut CulletBytes,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        Output::bytes(bytes)?.write(&shared("scene", scene)?.0.get()?.to_bytes())
    })
}

/// Replaces a scene with a saved one, which goes on as a copy would. The bytes need not be trusted.
/// Those from a later release give `CULLET_ERROR_UNSUPPORTED`, and other bad ones
/// `CULLET_ERROR_DAMAGED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_load(
    scene: *mut CulletScene,
    data: *const c_void,
    size: usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { exclusive("scene", scene)?.0.set(Scene::from_bytes(saved(data, size)?)?) })
}

/// As `cullet_scene_save`, for a hull, a mesh or a height field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_geometry_save(
    geometry: *const CulletGeometry,
    bytes: *mut CulletBytes,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        Output::bytes(bytes)?.write(&shared("geometry", geometry)?.get()?.to_bytes())
    })
}

/// As `cullet_scene_load`, for a hull, a mesh or a height field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_geometry_load(
    geometry: *mut CulletGeometry,
    data: *const c_void,
    size: usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        exclusive("geometry", geometry)?.0.set(Some(Geometry::from_bytes(saved(data, size)?)?))
    })
}

/// As `cullet_scene_save`, for a broadphase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_broadphase_save(
    broadphase: *const CulletBroadphase,
    bytes: *mut CulletBytes,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        Output::bytes(bytes)?.write(&shared("broadphase", broadphase)?.0.get()?.to_bytes())
    })
}

/// As `cullet_scene_load`. Loaded with its scene, a broadphase goes on as the saved one would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_broadphase_load(
    broadphase: *mut CulletBroadphase,
    data: *const c_void,
    size: usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        exclusive("broadphase", broadphase)?.0.set(Broadphase::from_bytes(saved(data, size)?)?)
    })
}
