//! What to search and how.

use std::ffi::c_void;
use std::mem::offset_of;

use cullet::{Queries, Query, Ray, Scene, Shape};

use crate::flags::{CULLET_PARALLEL, CULLET_SORTED};
use crate::pointer::{Growing, User, optional, sized};
use crate::scene::CulletScene;
use crate::scratch::CulletScratch;
use crate::status::{Result, known_flags, refuse};
use crate::store::{AnyStore, CulletStore};

/// The points `origin + t * direction` for `t` from 0 to `t_max`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletRay {
    /// The point at `t = 0`.
    pub origin: [f32; 3],
    /// It need not be of unit length.
    pub direction: [f32; 3],
    /// It may be infinite.
    pub t_max: f32,
}

/// Returns whether a query may find the object `id`. A rejected object hides nothing.
pub type CulletFilter = Option<unsafe extern "C" fn(user: *mut c_void, id: u32) -> i32>;

/// Tests the real mesh inside the object `id`. `ray` is the ray, or the path of a sweep's centre,
/// and ends at the closest hit so far. Returns the `t` of the hit, or a negative number for a miss.
/// NaN and a `t` past the ray's end are misses too, and one before the shape's own is raised to that.
pub type CulletRefine =
    Option<unsafe extern "C" fn(user: *mut c_void, id: u32, ray: *const CulletRay) -> f32>;

/// Measures from `point`, which is three floats, to the real mesh inside the object `id`. Returns
/// the distance, or a negative number or NaN to leave the object out. A distance below the shape's
/// own is raised to that.
pub type CulletRefineDistance =
    Option<unsafe extern "C" fn(user: *mut c_void, id: u32, point: *const f32) -> f32>;

/// What a query searches, and how. Give either `scene` or `store`. All else is optional.
///
/// So that no shape answers for its mesh unnoticed, a call gives `CULLET_ERROR_INVALID` if the
/// query has `refine` or `refine_distance`, and the call can use neither. Casts use the first and
/// `cullet_nearest` the second. For `cullet_cull` and `cullet_overlap`, test meshes in `filter`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletQuery {
    /// `sizeof(CulletQuery)`.
    pub size: usize,
    /// The scene to search.
    pub scene: *const CulletScene,
    /// The store to search.
    pub store: *const CulletStore,
    /// Used by one call at a time. Without it, each call allocates.
    pub scratch: *mut CulletScratch,
    /// Any of `CULLET_PARALLEL` and `CULLET_SORTED`.
    pub flags: u32,
    /// Finds only objects on one of the layers in this mask. A store's are all on the mask 1.
    pub layers: *const u64,
    /// Finds only objects that it accepts.
    pub filter: CulletFilter,
    /// Lets rays and sweeps test meshes.
    pub refine: CulletRefine,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Lets `cullet_nearest` measure to meshes.
    pub refine_distance: CulletRefineDistance,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletQuery {
    const EARLIER_SIZES: &[usize] = &[offset_of!(Self, user) + size_of::<*mut c_void>()];
}

/// What a call asks, as far as that decides which callbacks it can use.
#[derive(Clone, Copy)]
pub(crate) enum Verb {
    Cast,
    Nearest,
    Region,
    Invalid,
}

impl CulletQuery {
    /// Refuses the callbacks for which the Rust verb would panic.
    fn check_callbacks(&self, verb: Verb) -> Result {
        let why = match (verb, self.refine.is_some(), self.refine_distance.is_some()) {
            (Verb::Cast, false, true) => "a cast cannot use query.refine_distance: give refine",
            (Verb::Nearest, true, false) => {
                "cullet_nearest cannot use query.refine: give refine_distance"
            }
            (Verb::Region, true, _) => "only casts can use query.refine: test the mesh in filter",
            (Verb::Region, _, true) => {
                "only cullet_nearest can use query.refine_distance: test the mesh in filter"
            }
            _ => return Ok(()),
        };
        refuse!(CULLET_ERROR_INVALID, "{why}")
    }
}

#[derive(Clone, Copy)]
enum Container<'a> {
    Scene(&'a Scene),
    Store(&'a AnyStore),
}

/// A query that has been checked.
pub(crate) struct Search<'a> {
    pub query: Query<'a>,
    container: Container<'a>,
}

impl Search<'_> {
    pub(crate) fn shape(&self, id: u32) -> Option<Shape> {
        match self.container {
            Container::Scene(scene) => scene.get(id),
            Container::Store(store) => store.get(id),
        }
    }
}

/// Checks `query` for `verb`, and runs `body` with it.
///
/// # Safety
///
/// `query` and all that it points to keep the header's rules.
pub(crate) unsafe fn search(
    query: *const CulletQuery,
    verb: Verb,
    body: impl FnOnce(Search, &mut CulletScratch) -> Result,
) -> Result {
    // SAFETY: this function's contract.
    let (given, scene, store, scratch, layers) = unsafe {
        let given = sized("query", query)?;
        let layers = optional(given.layers);
        (given, given.scene.as_ref(), given.store.as_ref(), given.scratch.as_mut(), layers)
    };
    known_flags("query.flags", given.flags, CULLET_PARALLEL | CULLET_SORTED)?;
    let container = match (scene, store) {
        (Some(scene), None) => Container::Scene(scene.0.get()?),
        (None, Some(store)) => Container::Store(store.0.get()?),
        (None, None) => refuse!(CULLET_ERROR_NULL, "the query has neither a scene nor a store"),
        (Some(_), Some(_)) => refuse!(CULLET_ERROR_INVALID, "the query has a scene and a store"),
    };
    given.check_callbacks(verb)?;

    let user = User(given.user);
    // SAFETY: the header's rules on callbacks.
    let filter = given.filter.map(|filter| move |id| unsafe { filter(user.get(), id) } != 0);
    let refine = given.refine.map(|refine| {
        move |id, &Ray { origin, direction, t_max }: &Ray| {
            // SAFETY: the header's rules on callbacks.
            let t = unsafe { refine(user.get(), id, &CulletRay { origin, direction, t_max }) };
            (t >= 0.0).then_some(t)
        }
    });
    let refine_distance = given.refine_distance.map(|refine| {
        move |id, point: [f32; 3]| {
            // SAFETY: the header's rules on callbacks.
            let distance = unsafe { refine(user.get(), id, point.as_ptr()) };
            (distance >= 0.0).then_some(distance)
        }
    });

    let mut query = match container {
        Container::Scene(scene) => scene.query(),
        Container::Store(store) => store.query(),
    };
    if given.flags & CULLET_PARALLEL != 0 {
        query = query.parallel();
    }
    if given.flags & CULLET_SORTED != 0 {
        query = query.sorted();
    }
    query = layers.map_or(query, |mask| query.layers(mask));
    query = filter.as_ref().map_or(query, |filter| query.filter(filter));
    query = refine.as_ref().map_or(query, |refine| query.refine(refine));
    query = refine_distance.as_ref().map_or(query, |refine| query.refine_distance(refine));
    match scratch {
        Some(scratch) => body(Search { query, container }, scratch),
        None => body(Search { query, container }, &mut CulletScratch::default()),
    }
}
