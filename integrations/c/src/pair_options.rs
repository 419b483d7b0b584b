//! Which pairs are wanted.

use std::ffi::c_void;
use std::mem::offset_of;

use cullet::PairOptions;

use crate::field::CulletField;
use crate::flags::{CULLET_PARALLEL, CULLET_REFRESH};
use crate::pointer::{Growing, User, sized};
use crate::status::{Result, finite_length, known_flags};
use crate::threads::{self, CulletScheduler};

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
    /// Optional: 64 masks, each of the layers that one layer does not meet. Either of two layers
    /// can rule out the other. Two objects are paired while any of their layers meet.
    pub separate: *const u64,
    /// Optional: keeps only the pairs that it accepts.
    pub filter: CulletPairFilter,
    /// Passed to `filter`.
    pub user: *mut c_void,
    /// Any number but zero promises that `filter` gives the same answers for as long as the number
    /// stays the same. An update then need only ask about the pairs of objects that changed. So
    /// change the number with the answers, also when you replace `filter` or `user`.
    pub filter_version: u64,
    /// Optional: shares large work with the engine's job system.
    pub scheduler: *const CulletScheduler,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletPairOptions {
    const EARLIER_SIZES: &[usize] =
        &[offset_of!(Self, filter_version), offset_of!(Self, scheduler)];
}

/// Checks `options`, and runs `body` with them as they were given and in Rust's terms.
///
/// # Safety
///
/// `options` is null, for the defaults, or keeps the header's rules.
pub(crate) unsafe fn with_options(
    options: *const CulletPairOptions,
    body: impl FnOnce(&CulletPairOptions, &PairOptions) -> Result,
) -> Result {
    // SAFETY: this function's contract, and zeros are the defaults.
    let (given, threads, separate) = unsafe {
        let given = if options.is_null() { std::mem::zeroed() } else { sized("options", options)? };
        let separate = (!given.separate.is_null())
            .then(|| CulletField::packed(given.separate).open("separate", 64));
        (given, threads::open(given.flags, given.scheduler)?, separate.transpose()?)
    };
    known_flags("options.flags", given.flags, CULLET_PARALLEL | CULLET_REFRESH)?;
    // A broadphase refuses this too, but only after it has dropped the last events.
    finite_length("options.within", given.within)?;
    let user = User(given.user);
    // SAFETY: the header's rules on callbacks.
    let filter = given.filter.map(|filter| move |a, b| unsafe { filter(user.get(), a, b) } != 0);

    let mut options = threads.pair_options().contact_distance(given.within);
    if given.limit != 0 {
        options = options.limit(given.limit);
    }
    if given.filter_version != 0 {
        options = options.filter_version(given.filter_version);
    }
    for (layer, mask) in separate.into_iter().flat_map(|masks| masks.iter()).enumerate() {
        options = options.separate(1 << layer, mask);
    }
    body(&given, &filter.as_ref().map_or(options, |filter| options.filter(filter)))
}
