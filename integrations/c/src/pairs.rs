//! The broadphase.

use std::ffi::c_void;
use std::mem::offset_of;

use cullet::{Broadphase, PairOptions};

use crate::field::CulletField;
use crate::flags::{CULLET_PARALLEL, CULLET_REFRESH};
use crate::handle::{self, Handle};
use crate::output::{CulletPairs, Output};
use crate::pointer::{Growing, User, exclusive, shared, sized};
use crate::scene::CulletScene;
use crate::status::{CulletStatus, Result, boundary, known_flags, refuse};
use crate::visibility::{CULLET_LIST_BEGAN, CULLET_LIST_CURRENT, CULLET_LIST_ENDED};

/// The pairs of a scene's objects that overlap, and those that began and ended.
#[derive(Default)]
pub struct CulletBroadphase(Handle<Broadphase>);

/// Returns whether the objects `a < b` may be paired. Every update asks about every overlapping
/// pair, so the answers may change at any time. That takes a search of the whole scene, which
/// `filter_version` saves.
pub type CulletPairFilter = Option<unsafe extern "C" fn(user: *mut c_void, a: u32, b: u32) -> i32>;

/// Which pairs are wanted. By default all are, except those of two static objects and those with an
/// object that is on no layer.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletPairOptions {
    /// `sizeof(CulletPairOptions)`.
    pub size: usize,
    /// Any of `CULLET_PARALLEL` and `CULLET_REFRESH`.
    pub flags: u32,
    /// Also pairs objects that are no farther apart than this.
    pub within: f32,
    /// The most pairs to store, up to 2^30. Zero stands for 2^25. A broadphase holds up to 62 bytes
    /// for each, which is 1.8 GiB for 2^25. `CULLET_PARALLEL` adds up to 24 bytes for each.
    pub limit: usize,
    /// Optional: 64 masks, each of the layers that one layer does not meet. Either of two layers can
    /// rule out the other. Two objects are paired while any of their layers meet.
    pub separate: *const u64,
    /// Optional: keeps only the pairs that it accepts.
    pub filter: CulletPairFilter,
    /// Passed to `filter`.
    pub user: *mut c_void,
    /// Any number but zero promises that `filter` gives the same answers for as long as the number
    /// stays the same. An update then need only ask about the pairs of objects that changed. So
    /// change the number with the answers, also when you replace `filter` or `user`.
    pub filter_version: u64,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletPairOptions {
    const EARLIER_SIZES: &[usize] = &[offset_of!(Self, user) + size_of::<*mut c_void>()];
}

impl CulletPairOptions {
    /// All but the filter.
    ///
    /// # Safety
    ///
    /// `separate` is null or valid.
    unsafe fn open(&self) -> Result<PairOptions<'static>> {
        known_flags("options.flags", self.flags, CULLET_PARALLEL | CULLET_REFRESH)?;
        let mut options = PairOptions::new().contact_distance(self.within);
        if self.flags & CULLET_PARALLEL != 0 {
            options = options.parallel();
        }
        if self.limit != 0 {
            options = options.limit(self.limit);
        }
        if self.filter_version != 0 {
            options = options.filter_version(self.filter_version);
        }
        if !self.separate.is_null() {
            // SAFETY: this function's contract.
            let masks = unsafe { CulletField::packed(self.separate).open("separate", 64) }?;
            for (layer, mask) in masks.iter().enumerate() {
                options = options.separate(1 << layer, mask);
            }
        }
        Ok(options)
    }
}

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
        if options.is_null() {
            return broadphase.0.change(|pairs| Ok(pairs.update(scene, &PairOptions::new())?));
        }
        // SAFETY: the header's rules on pointers.
        let (given, options) = unsafe {
            let given = sized("options", options)?;
            (given, given.open()?)
        };
        // `update` refuses this too, but only after it has dropped the last events.
        if !(0.0..f32::INFINITY).contains(&given.within) {
            refuse!(CULLET_ERROR_INVALID, "options.within is negative or not finite");
        }
        let user = User(given.user);
        // SAFETY: the header's rules on callbacks.
        let filter =
            given.filter.map(|filter| move |a, b| unsafe { filter(user.get(), a, b) } != 0);
        let options = filter.as_ref().map_or(options, |filter| options.filter(filter));
        broadphase.0.change(|pairs| {
            if given.flags & CULLET_REFRESH != 0 {
                pairs.refresh();
            }
            Ok(pairs.update(scene, &options)?)
        })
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
