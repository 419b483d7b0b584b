//! A frame's views and their results.

use cullet::{Draws, Seen, View, Visibility};

use crate::flags::CULLET_PARALLEL;
use crate::handle::{self, Handle};
use crate::output::{CulletBits, CulletBytes, CulletIds, Output, Slots};
use crate::pointer::{exclusive, shared, sized_array};
use crate::query::{CulletQuery, Verb, search};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, Result, boundary, known_flags, refuse, unused};
use crate::view::{CULLET_VIEW_OCCLUSION, CulletView};

/// What a view sees, or the pairs that there are, as of the last update.
pub const CULLET_LIST_CURRENT: u32 = 0;
/// What entered the view in the last update, or the pairs that began.
pub const CULLET_LIST_BEGAN: u32 = 1;
/// What left the view in the last update, or the pairs that ended. Removed objects count.
pub const CULLET_LIST_ENDED: u32 = 2;

/// The results of a frame's views, and their memory of the frame before.
#[derive(Default)]
pub struct CulletVisibility(pub(crate) Handle<Frame>);

#[derive(Default)]
pub(crate) struct Frame {
    views: Vec<View>,
    pub visibility: Visibility,
    pub draws: Draws,
}

/// The views and the draws are only working memory.
impl Clone for Frame {
    fn clone(&self) -> Self {
        Self { visibility: self.visibility.clone(), ..Self::default() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.visibility.clone_from(&source.visibility);
    }
}

impl CulletVisibility {
    pub(crate) fn seen(&self, view: usize) -> Result<&Seen> {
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
            (frame.views, frame.draws) = Default::default();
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
        // SAFETY: zeros are a query's defaults, and the header's rules on pointers and threads.
        unsafe {
            shared("scene", scene)?;
            let size = size_of::<CulletQuery>();
            let query = CulletQuery { size, scene, flags, ..std::mem::zeroed() };
            cull_views(&query, views, count, visibility)
        }
    })
}

/// `cullet_visibility_update` with a query: on a store or a geometry, with a filter, sorted, or on
/// a scheduler. Occlusion needs a scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cull_views(
    query: *const CulletQuery,
    views: *const CulletView,
    count: usize,
    visibility: *mut CulletVisibility,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { cull_views(query, views, count, visibility) })
}

/// # Safety
///
/// The pointers keep the header's rules.
unsafe fn cull_views(
    query: *const CulletQuery,
    views: *const CulletView,
    count: usize,
    visibility: *mut CulletVisibility,
) -> Result {
    // SAFETY: this function's contract.
    unsafe {
        let (visibility, given) =
            (exclusive("visibility", visibility)?, sized_array("views", views, count)?);
        search(query, Verb::Whole, |search, _| {
            visibility.0.change(|Frame { views, visibility, .. }| {
                views.clear();
                for view in given {
                    let view = view?;
                    let lacks_occluders =
                        view.has(CULLET_VIEW_OCCLUSION) && search.given.scene.is_null();
                    unused("CULLET_VIEW_OCCLUSION", "a query without a scene", lacks_occluders)?;
                    views.push(view.open()?);
                }
                search.query.cull_views(views, visibility);
                Ok(())
            })
        })
    }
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

/// Copies the level of detail of each object that a view sees, in the order of their ids in
/// `CULLET_LIST_CURRENT`. It needs `CULLET_VIEW_LEVELS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_levels(
    visibility: *const CulletVisibility,
    view: usize,
    levels: *mut CulletBytes,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let Some(chosen) = shared("visibility", visibility)?.seen(view)?.levels() else {
            refuse!(CULLET_ERROR_INVALID, "the view did not ask for CULLET_VIEW_LEVELS")
        };
        Output::bytes(levels)?.write(chosen)
    })
}

/// Writes the set of objects that at least one of `count` views sees, from the index `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visibility_bits(
    visibility: *const CulletVisibility,
    first: usize,
    count: usize,
    bits: *mut CulletBits,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let all = shared("visibility", visibility)?.0.get()?.visibility.views();
        let Some(views) = all.get(first..).and_then(|rest| rest.get(..count)) else {
            refuse!(CULLET_ERROR_INVALID, "there are only {} views", all.len())
        };
        Output::bits(bits)?.write_set(views.iter().flat_map(Seen::ids).copied())
    })
}
