//! A view's results, grouped for instanced draws.

use std::ffi::c_void;

use bytemuck::{Pod, Zeroable};

use crate::output::{CulletDraws, CulletIds, Output};
use crate::pointer::exclusive;
use crate::status::{CulletStatus, boundary};
use crate::visibility::{CulletVisibility, Frame};

/// The objects of one key and level.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletDraw {
    /// The caller's key.
    pub key: u64,
    /// Zero unless the view has `CULLET_VIEW_LEVELS`.
    pub level: u32,
    /// Where the objects start among the ids.
    pub offset: u32,
    /// How many there are: at least one.
    pub count: u32,
    /// Zero.
    pub reserved: u32,
}

/// Returns what the object `id` is drawn with, such as its mesh and its material.
pub type CulletKeyOf = Option<unsafe extern "C" fn(user: *mut c_void, id: u32) -> u64>;

/// Groups what a view sees by key and level. `draws` gets the groups in ascending order, and `ids`
/// their objects, each group in the view's order. `key_of` gets `user`, and must not use the
/// visibility. If it is null, every key is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_draws(
    visibility: *mut CulletVisibility,
    view: usize,
    key_of: CulletKeyOf,
    user: *mut c_void,
    draws: *mut CulletDraws,
    ids: *mut CulletIds,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (mut out, mut ids) = (Output::draws(draws)?, Output::ids(ids)?);
        let visibility = exclusive("visibility", visibility)?;
        visibility.seen(view)?;
        visibility.0.change(|Frame { visibility, draws, .. }| {
            visibility.views()[view]
                .group_by(|id| key_of.map_or(0, |key_of| key_of(user, id)), draws);
            let count = draws.draws().len();
            out.claim(count).and(ids.claim(draws.ids().len()))?;
            let plain = draws.draws().iter().map(|it| CulletDraw {
                key: it.key,
                level: it.level.into(),
                offset: it.offset,
                count: it.count,
                reserved: 0,
            });
            out.write_each(count, plain).and(ids.write(draws.ids()))
        })
    })
}
