//! Pairs from scratch, within one container or between two.

use std::ffi::c_void;
use std::ops::ControlFlow;

use cullet::{PairFinder, PairOptions, PairSource, Scene};

use crate::flags::CULLET_REFRESH;
use crate::output::{CulletPairs, Output};
use crate::pair_options::{CulletPairOptions, with_options};
use crate::pointer::{Growing, sized};
use crate::scene::CulletScene;
use crate::scratch::CulletScratch;
use crate::status::{CulletStatus, Result, boundary, refuse, unused};
use crate::store::{AnyStore, CulletStore};

/// Where to look for pairs. Give `scene` or `store`. With one of the others too, the pairs are
/// those between the two, and `a` is the id in the first, also for a filter.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletPairSearch {
    /// `sizeof(CulletPairSearch)`.
    pub size: usize,
    /// The first container.
    pub scene: *const CulletScene,
    /// The first container. Its objects are all on the mask 1, and none is static.
    pub store: *const CulletStore,
    /// The second container.
    pub other_scene: *const CulletScene,
    /// The second container.
    pub other_store: *const CulletStore,
    /// Used by one call at a time. Without it, each call allocates.
    pub scratch: *mut CulletScratch,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletPairSearch {}

/// Takes one pair, and returns whether to go on.
pub type CulletPairVisitor = Option<unsafe extern "C" fn(user: *mut c_void, a: u32, b: u32) -> i32>;

#[derive(Clone, Copy)]
enum Side<'a> {
    Scene(&'a Scene),
    Store(&'a AnyStore),
}

impl<'a> Side<'a> {
    fn open(
        scene: Option<&'a CulletScene>,
        store: Option<&'a CulletStore>,
    ) -> Result<Option<Self>> {
        Ok(match (scene, store) {
            (None, None) => None,
            (Some(scene), None) => Some(Self::Scene(scene.0.get()?)),
            (None, Some(store)) => Some(Self::Store(store.0.get()?)),
            _ => refuse!(CULLET_ERROR_INVALID, "a side of the search has a scene and a store"),
        })
    }
}

/// Evaluates `$body` with `$side` bound to the typed container that it holds.
macro_rules! with_side {
    ($side:ident => $body:expr) => {
        match $side {
            Side::Scene($side) => $body,
            Side::Store(AnyStore::Spheres($side)) => $body,
            Side::Store(AnyStore::Aabbs($side)) => $body,
            Side::Store(AnyStore::Capsules($side)) => $body,
            Side::Store(AnyStore::Obbs($side)) => {
                let $side = &**$side;
                $body
            }
        }
    };
}

/// Where the pairs go.
enum Sink<'a> {
    List(Output<'a, [u32; 2]>),
    Visitor(&'a dyn Fn([u32; 2]) -> ControlFlow<()>),
}

impl Sink<'_> {
    fn fill(
        self,
        finder: &mut PairFinder,
        source: impl PairSource,
        options: &PairOptions,
    ) -> Result {
        match self {
            Self::List(pairs) => pairs.write(finder.find(source, options)?),
            Self::Visitor(visitor) => Ok(finder.visit(source, options, visitor).map(drop)?),
        }
    }
}

/// # Safety
///
/// The pointers keep the header's rules.
unsafe fn find(
    search: *const CulletPairSearch,
    options: *const CulletPairOptions,
    sink: Sink,
) -> Result {
    // SAFETY: this function's contract.
    unsafe {
        let it = sized("search", search)?;
        let Some(first) = Side::open(it.scene.as_ref(), it.store.as_ref())? else {
            refuse!(CULLET_ERROR_NULL, "the search has neither a scene nor a store")
        };
        let second = Side::open(it.other_scene.as_ref(), it.other_store.as_ref())?;
        let mut own = None;
        let kept = it.scratch.as_mut().map_or(&mut own, |scratch| &mut scratch.finder);
        with_options(options, |given, options| {
            let remembers = given.flags & CULLET_REFRESH != 0 || given.filter_version != 0;
            unused("CULLET_REFRESH or filter_version", "a search from scratch", remembers)?;
            unused("a limit", "a visit", given.limit != 0 && matches!(sink, Sink::Visitor(_)))?;
            let mut finder = kept.take().unwrap_or_default();
            let result = with_side!(first => match second {
                None => sink.fill(&mut finder, first, options),
                Some(other) => with_side!(other => sink.fill(&mut finder, (first, other), options)),
            });
            *kept = Some(finder);
            result
        })
    }
}

/// Finds all pairs in one call, for objects that all change each frame. Each appears once, judged
/// on the true shapes. More than the limit give `CULLET_ERROR_TOO_MANY`. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_find_pairs(
    search: *const CulletPairSearch,
    options: *const CulletPairOptions,
    pairs: *mut CulletPairs,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe { find(search, options, Sink::List(Output::pairs(pairs)?)) })
}

/// Calls `visitor` with `user` and each of those pairs, on this thread, until it returns zero.
/// Nothing is stored, so there is no limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_visit_pairs(
    search: *const CulletPairSearch,
    options: *const CulletPairOptions,
    visitor: CulletPairVisitor,
    user: *mut c_void,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let Some(visitor) = visitor else { refuse!(CULLET_ERROR_NULL, "visitor is null") };
        let visit = |[a, b]: [u32; 2]| match visitor(user, a, b) {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        find(search, options, Sink::Visitor(&visit))
    })
}
