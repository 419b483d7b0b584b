//! The broadphase.

use cullet::Broadphase;

use crate::flags::CULLET_REFRESH;
use crate::handle::{self, Handle};
use crate::output::{CulletPairs, Output};
use crate::pair_options::{CulletPairOptions, with_options};
use crate::pointer::{exclusive, shared};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, boundary, refuse};
use crate::visibility::{CULLET_LIST_BEGAN, CULLET_LIST_CURRENT, CULLET_LIST_ENDED};

/// The pairs of a scene's objects that overlap, and those that began and ended.
#[derive(Default)]
pub struct CulletBroadphase(pub(crate) Handle<Broadphase>);

/// A broadphase without pairs. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_broadphase_new() -> *mut CulletBroadphase {
    handle::new()
}

/// Frees a broadphase. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_broadphase_free(broadphase: *mut CulletBroadphase) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(broadphase) }
}

/// Gives back all memory that the pairs and their events do not need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_broadphase_shrink_to_fit(
    broadphase: *mut CulletBroadphase,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        unsafe { exclusive("broadphase", broadphase) }?.0.change(|broadphase| {
            broadphase.shrink_to_fit();
            Ok(())
        })
    })
}

/// Catches up with `scene`, after any number of edits. `options` may be null.
///
/// If there are more pairs than the limit, this gives `CULLET_ERROR_TOO_MANY` and empties the lists
/// of those that began and ended. The pairs stay, so the next success reports all that has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_broadphase_update(
    broadphase: *mut CulletBroadphase,
    scene: *const CulletScene,
    options: *const CulletPairOptions,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        let (broadphase, scene) =
            unsafe { (exclusive("broadphase", broadphase)?, shared("scene", scene)?.0.get()?) };
        let update = |given: &CulletPairOptions, options: &cullet::PairOptions| {
            broadphase.0.change(|pairs| {
                if given.flags & CULLET_REFRESH != 0 {
                    pairs.refresh();
                }
                Ok(pairs.update(scene, options)?)
            })
        };
        // SAFETY: the header's rules on pointers and callbacks.
        unsafe { with_options(options, update) }
    })
}

/// Copies one `CULLET_LIST_*`. Each pair appears once, in an order that depends only on the calls
/// made. The handle is not const, because what began and ended may be worked out only now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_broadphase_read(
    broadphase: *mut CulletBroadphase,
    list: u32,
    pairs: *mut CulletPairs,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        let (broadphase, pairs) =
            unsafe { (exclusive("broadphase", broadphase)?, Output::pairs(pairs)?) };
        broadphase.0.change(|broadphase| {
            pairs.write(match list {
                CULLET_LIST_CURRENT => broadphase.pairs(),
                CULLET_LIST_BEGAN => broadphase.events().began,
                CULLET_LIST_ENDED => broadphase.events().ended,
                _ => refuse!(CULLET_ERROR_UNSUPPORTED, "{list} is no known list"),
            })
        })
    })
}
