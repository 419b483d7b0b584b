//! Large worlds: chunks that stream in, and an origin that moves.

use crate::flags::CULLET_PARALLEL;
use crate::output::Slots;
use crate::pointer::{exclusive, shared, vector};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, boundary, known_flags, refuse};
use crate::threads::{self, CulletScheduler};

/// Copies the objects of another scene into `scene`, moved by `offset` (three floats), as the chunk
/// under `key`. It replaces any that was there, and `CULLET_CHANGE_DETACH` takes it out. The
/// objects keep their ids, properties and occluders, and an id that is in use is refused. `flags`
/// and `scheduler` are as for `cullet_scene_edit_with`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_attach(
    scene: *mut CulletScene,
    key: u32,
    chunk: *const CulletScene,
    offset: *const f32,
    flags: u32,
    scheduler: *const CulletScheduler,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads. The two scenes are not the same one.
    boundary(|| unsafe {
        known_flags("flags", flags, CULLET_PARALLEL)?;
        if !chunk.is_null() && chunk == scene {
            refuse!(CULLET_ERROR_INVALID, "a scene cannot be its own chunk");
        }
        let (chunk, offset) = (shared("chunk", chunk)?.0.get()?, vector("offset", offset)?);
        let (scene, threads) = (exclusive("scene", scene)?, threads::open(flags, scheduler)?);
        scene.0.change(|scene| Ok(threads.edit(scene).attach(key, chunk, offset)?))
    })
}

/// Moves every object, with its anchor and its occluder, by `offset` (three floats). Nothing is
/// rebuilt. Still objects remember what rounding left out, so shifts do not wear them down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_shift(
    scene: *mut CulletScene,
    offset: *const f32,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let offset = vector("offset", offset)?;
        exclusive("scene", scene)?.0.change(|scene| Ok(scene.shift(offset)?))
    })
}

/// Writes three doubles to `total`: the sum of all shifts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_total_shift(
    scene: *const CulletScene,
    total: *mut f64,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        Slots::put("total", total.cast(), shared("scene", scene)?.0.get()?.total_shift())
    })
}
