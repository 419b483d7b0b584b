//! What to search and how.

use std::ffi::c_void;
use std::mem::offset_of;

use cullet::{Queries, Query, Ray};

use crate::flags::{CULLET_CROSSINGS, CULLET_FRONT_FACES, CULLET_PARALLEL, CULLET_SORTED};
use crate::geometry::CulletGeometry;
use crate::pointer::{Growing, User, optional, sized};
use crate::scene::CulletScene;
use crate::scratch::CulletScratch;
use crate::status::{Result, known_flags, refuse, unused};
use crate::store::CulletStore;
use crate::threads::{self, CulletScheduler};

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
/// NaN and a `t` past the ray's end are misses too, and one before the shape's own is raised to
/// that.
pub type CulletRefine =
    Option<unsafe extern "C" fn(user: *mut c_void, id: u32, ray: *const CulletRay) -> f32>;

/// Measures from `point`, which is three floats, to the real mesh inside the object `id`. Returns
/// the distance, or a negative number or NaN to leave the object out. A distance below the shape's
/// own is raised to that.
pub type CulletRefineDistance =
    Option<unsafe extern "C" fn(user: *mut c_void, id: u32, point: *const f32) -> f32>;

/// Returns whether a query may meet a triangle of the object `id`. For a ray, `weights` is three
/// floats: those of the corners where it meets the triangle, for a cut-out. Otherwise it is null.
pub type CulletTriangleFilter = Option<
    unsafe extern "C" fn(user: *mut c_void, id: u32, triangle: u32, weights: *const f32) -> i32,
>;

/// What a query searches, and how. Give one of `scene`, `store` and `geometry`. All else is
/// optional. Calls that cull or get whole objects refuse the options for triangles.
///
/// So that no shape answers for its mesh unnoticed, a call gives `CULLET_ERROR_INVALID` if the
/// query has `refine` or `refine_distance`, and the call can use neither. Casts that give no
/// surface use the first, and `cullet_nearest` the second. For other calls, test meshes in
/// `filter`.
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
    /// Any of `CULLET_PARALLEL`, `CULLET_SORTED`, `CULLET_FRONT_FACES` and `CULLET_CROSSINGS`.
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
    /// The mesh or the height field to search. Its objects are its triangles, under their indices.
    pub geometry: *const CulletGeometry,
    /// Meets only triangles on one of the layers in this mask.
    pub triangle_layers: *const u32,
    /// Meets only triangles that it accepts.
    pub triangle_filter: CulletTriangleFilter,
    /// Shares large work with the engine's job system.
    pub scheduler: *const CulletScheduler,
}

// SAFETY: `size` comes first, and the rest are numbers and pointers that may be null.
unsafe impl Growing for CulletQuery {
    const EARLIER_SIZES: &[usize] =
        &[offset_of!(Self, refine_distance), offset_of!(Self, geometry)];
}

/// What a call asks, as far as that decides which options it can use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verb {
    Cast,
    CastAll,
    SurfaceAll,
    Nearest,
    /// It tests the true shapes, triangles included.
    Exact,
    /// The same, for a list that keeps the order of the caller's pairs.
    Pairs,
    /// It takes or leaves whole objects.
    Whole,
    Invalid,
}

impl CulletQuery {
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn chooses_triangles(&self) -> bool {
        self.has(CULLET_FRONT_FACES)
            || !self.triangle_layers.is_null()
            || self.triangle_filter.is_some()
    }

    /// Refuses the options for which the Rust verb would panic, or which it would ignore.
    fn check(&self, verb: Verb) -> Result {
        use Verb::*;
        let known = CULLET_PARALLEL | CULLET_SORTED | CULLET_FRONT_FACES | CULLET_CROSSINGS;
        known_flags("query.flags", self.flags, known)?;
        let (is_whole, lists_all) =
            (matches!(verb, Whole | Invalid), matches!(verb, CastAll | SurfaceAll));
        unused("options for triangles", "this call", is_whole && self.chooses_triangles())?;
        unused("CULLET_CROSSINGS", "this call", !lists_all && self.has(CULLET_CROSSINGS))?;
        unused("CULLET_SORTED", "a list of given pairs", verb == Pairs && self.has(CULLET_SORTED))?;
        let why = match (verb, self.refine.is_some(), self.refine_distance.is_some()) {
            (Cast | CastAll, false, true) => "a cast cannot use query.refine_distance: give refine",
            (Nearest, true, false) => {
                "cullet_nearest cannot use query.refine: give refine_distance"
            }
            (Cast | CastAll | Nearest | Invalid, ..) | (_, false, false) => return Ok(()),
            (_, true, _) => "this call cannot use query.refine: test the mesh in filter",
            (_, _, true) => "this call cannot use query.refine_distance: test the mesh in filter",
        };
        refuse!(CULLET_ERROR_INVALID, "{why}")
    }

    /// # Safety
    ///
    /// The handles are null, or valid for `'a`.
    unsafe fn container<'a>(&self) -> Result<Query<'a>> {
        // SAFETY: this function's contract.
        match unsafe { (self.scene.as_ref(), self.store.as_ref(), self.geometry.as_ref()) } {
            (Some(scene), None, None) => Ok(scene.0.get()?.query()),
            (None, Some(store), None) => Ok(store.0.get()?.query()),
            (None, None, Some(geometry)) => geometry.get()?.query(),
            (None, None, None) => refuse!(CULLET_ERROR_NULL, "the query has nothing to search"),
            _ => refuse!(CULLET_ERROR_INVALID, "the query has more than one thing to search"),
        }
    }
}

/// A query that has been checked.
pub(crate) struct Search<'a> {
    pub query: Query<'a>,
    pub given: &'a CulletQuery,
}

impl Search<'_> {
    pub(crate) fn is_shared(&self) -> bool {
        self.given.has(CULLET_PARALLEL) || !self.given.scheduler.is_null()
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
    let (given, container, threads, scratch, layers, triangle_layers) = unsafe {
        let given = sized("query", query)?;
        let (container, threads) =
            (given.container()?, threads::open(given.flags, given.scheduler)?);
        let (layers, triangle_layers) = (optional(given.layers), optional(given.triangle_layers));
        (given, container, threads, given.scratch.as_mut(), layers, triangle_layers)
    };
    given.check(verb)?;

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
    let triangle_filter = given.triangle_filter.map(|filter| {
        move |id, triangle, weights: Option<[f32; 3]>| {
            let weights = weights.as_ref().map_or(std::ptr::null(), |it| it.as_ptr());
            // SAFETY: the header's rules on callbacks.
            unsafe { filter(user.get(), id, triangle, weights) != 0 }
        }
    });

    let mut query = threads.query(container);
    query = if given.has(CULLET_SORTED) { query.sorted() } else { query };
    query = if given.has(CULLET_FRONT_FACES) { query.front_faces() } else { query };
    query = if given.has(CULLET_CROSSINGS) { query.crossings() } else { query };
    query = triangle_layers.map_or(query, |mask| query.triangle_layers(mask));
    query = triangle_filter.as_ref().map_or(query, |filter| query.filter_triangles(filter));
    query = layers.map_or(query, |mask| query.layers(mask));
    query = filter.as_ref().map_or(query, |filter| query.filter(filter));
    query = refine.as_ref().map_or(query, |refine| query.refine(refine));
    query = refine_distance.as_ref().map_or(query, |refine| query.refine_distance(refine));
    let mut own = None;
    let scratch = scratch.unwrap_or_else(|| own.insert(CulletScratch::default()));
    let result = body(Search { query, given: &given }, scratch);
    scratch.release_geometries();
    result
}
