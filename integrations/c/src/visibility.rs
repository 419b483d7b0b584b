//! A frame's views and their results.

use cullet::{Seen, View, Visibility};

use crate::flags::CULLET_PARALLEL;
use crate::handle::{self, Handle};
use crate::output::{CulletIds, Output, Slots};
use crate::pointer::{exclusive, shared, sized_array};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, Result, boundary, known_flags, refuse};
use crate::view::CulletView;

/// What a view sees, or the pairs that there are, as of the last update.
pub const CULLET_LIST_CURRENT: u32 = 0;
/// What entered the view in the last update, or the pairs that began.
pub const CULLET_LIST_BEGAN: u32 = 1;
/// What left the view in the last update, or the pairs that ended. Removed objects count.
pub const CULLET_LIST_ENDED: u32 = 2;

/// The results of a frame's views, and their memory of the frame before.
#[derive(Default)]
pub struct CulletVisibility(Handle<Frame>);

#[derive(Default)]
struct Frame {
    views: Vec<View>,
    visibility: Visibility,
}

impl CulletVisibility {
    fn seen(&self, view: usize) -> Result<&Seen> {
        let views = self.0.get()?.visibility.views();
        let Some(seen) = views.get(view) else {
            refuse!(CULLET_ERROR_INVALID, "there is no view {view} among {}", views.len())
        };
        Ok(seen)
    }
}

fn history<T>(result: Option<T>) -> Result<T> {
    let Some(result) = result else {
        refuse!(CULLET_ERROR_INVALID, "the view did not ask for CULLET_VIEW_HISTORY")
    };
    Ok(result)
}

/// A visibility without views. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_visibility_new() -> *mut CulletVisibility {
    handle::new()
}

/// Frees a visibility. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_free(visibility: *mut CulletVisibility) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(visibility) }
}

/// Gives back all memory that the results and their history do not need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_shrink_to_fit(
    visibility: *mut CulletVisibility,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        unsafe { exclusive("visibility", visibility) }?.0.change(|frame| {
            frame.views = Vec::new();
            frame.visibility.shrink_to_fit();
            Ok(())
        })
    })
}

/// Finds what each of `count` views sees in `scene`. `flags` is zero or `CULLET_PARALLEL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_update(
    visibility: *mut CulletVisibility,
    scene: *const CulletScene,
    views: *const CulletView,
    count: usize,
    flags: u32,
) -> CulletStatus {
    boundary(|| {
        known_flags("flags", flags, CULLET_PARALLEL)?;
        // SAFETY: the header's rules on pointers and threads.
        let (visibility, scene, given) = unsafe {
            let views = sized_array("views", views, count)?.map(|view| view?.open());
            (exclusive("visibility", visibility)?, shared("scene", scene)?.0.get()?, views)
        };
        visibility.0.change(|Frame { views, visibility }| {
            views.clear();
            for view in given {
                views.push(view?);
            }
            visibility.set_parallel(flags & CULLET_PARALLEL != 0);
            scene.cull_views(views, visibility);
            Ok(())
        })
    })
}

/// Copies one `CULLET_LIST_*` of the view with the index `view`. Those other than the current one
/// need `CULLET_VIEW_HISTORY`, and are in ascending order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_read(
    visibility: *const CulletVisibility,
    view: usize,
    list: u32,
    ids: *mut CulletIds,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        let (visibility, ids) = unsafe { (shared("visibility", visibility)?, Output::ids(ids)?) };
        let seen = visibility.seen(view)?;
        ids.write(match list {
            CULLET_LIST_CURRENT => seen.ids(),
            CULLET_LIST_BEGAN => history(seen.entered())?,
            CULLET_LIST_ENDED => history(seen.left())?,
            _ => refuse!(CULLET_ERROR_UNSUPPORTED, "{list} is no known list"),
        })
    })
}

/// Writes 0 to `changed` if a picture from this view, such as a shadow map, is still good, and 1
/// otherwise. It needs `CULLET_VIEW_HISTORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_changed(
    visibility: *const CulletVisibility,
    view: usize,
    changed: *mut u8,
) -> CulletStatus {
    boundary(|| {
        // SAFETY: the header's rules on pointers and threads.
        let (visibility, changed) =
            unsafe { (shared("visibility", visibility)?, Slots::open("changed", changed, 1)?) };
        changed.fill(std::iter::once(history(visibility.seen(view)?.changed())?.into()));
        Ok(())
    })
}
