//! Copying handles, which is how a game rolls back.

use crate::character::CulletCharacter;
use crate::geometry::CulletGeometry;
use crate::handle::Handle;
use crate::pairs::CulletBroadphase;
use crate::pointer::{exclusive, shared};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, Result, boundary};
use crate::visibility::CulletVisibility;

/// Copies the `part` of one handle into that of another.
///
/// # Safety
///
/// Both handles keep the header's rules, except that they may be the same.
unsafe fn copy<H, T: Clone>(
    to: *mut H,
    from: *const H,
    part: fn(&H) -> &Handle<T>,
    part_mut: fn(&mut H) -> &mut Handle<T>,
) -> Result {
    // SAFETY: this function's contract.
    let source = part(unsafe { shared("from", from) }?).get()?;
    if from == to {
        return Ok(());
    }
    // SAFETY: this function's contract, and it is another handle.
    part_mut(unsafe { exclusive("to", to) }?).change(|value| {
        value.clone_from(source);
        Ok(())
    })
}

/// Makes `to` a copy of `from`, which goes on exactly as that would. They share all that has not
/// changed, so keep one for each tick, and copy it back to roll back. Once warm, it allocates
/// nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scene_copy(
    to: *mut CulletScene,
    from: *const CulletScene,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { copy(to, from, |it| &it.0, |it| &mut it.0) })
}

/// Makes `to` a copy of `from`. Restored with its scene, it gives the same pairs and events again,
/// in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_broadphase_copy(
    to: *mut CulletBroadphase,
    from: *const CulletBroadphase,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { copy(to, from, |it| &it.0, |it| &mut it.0) })
}

/// Makes `to` a copy of `from`, with its results and their history.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_copy(
    to: *mut CulletVisibility,
    from: *const CulletVisibility,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { copy(to, from, |it| &it.0, |it| &mut it.0) })
}

/// Makes `to` a copy of `from`. They share their data until one is changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_geometry_copy(
    to: *mut CulletGeometry,
    from: *const CulletGeometry,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { copy(to, from, |it| &it.0, |it| &mut it.0) })
}

/// Makes `to` a copy of `from`, which goes on exactly as that would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_character_copy(
    to: *mut CulletCharacter,
    from: *const CulletCharacter,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { copy(to, from, |it| &it.0, |it| &mut it.0) })
}
