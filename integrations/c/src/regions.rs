//! The queries that ask what is in a region: culling, overlap and nearest.

use cullet::Queries;

use crate::field::CulletField;
use crate::frustum::{self, CulletFrustum};
use crate::output::{CulletHits, CulletIds, Output, Slots};
use crate::query::{CulletQuery, Verb, search};
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, boundary};

/// Finds the objects that lie wholly behind none of the frustum's planes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cull(
    query: *const CulletQuery,
    frustum: *const CulletFrustum,
    ids: *mut CulletIds,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (frustum, ids) = (frustum::open(frustum)?, Output::ids(ids)?);
        search(query, Verb::Region, |search, scratch| {
            search.query.cull(&frustum, &mut scratch.results.ids);
            ids.write(&scratch.results.ids)
        })
    })
}

/// Finds the objects that overlap each of `count` shapes. Touching counts.
///
/// The lists go to `ids` end to end. `ends` may be null, or gets `count` indices: list `i` stops
/// before `ends[i]`, where the next one starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_overlap(
    query: *const CulletQuery,
    shapes: *const CulletShapes,
    count: usize,
    ids: *mut CulletIds,
    ends: *mut usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let shapes = Shapes::open(shapes, count)?;
        let (ids, ends) = (Output::ids(ids)?, Slots::open_optional("ends", ends, count)?);
        search(query, Verb::Region, |search, scratch| {
            let shapes = scratch.shapes.gather((0..count).map(|index| shapes.get(index)));
            search.query.overlap_each(shapes, &mut scratch.results.id_lists);
            ids.write_lists(&scratch.results.id_lists, ends)
        })
    })
}

/// Finds up to `most` objects for each of `count` points (`float[3]`): the nearest among those no
/// farther than `within`, which may be infinite. They come nearest first with ties by id, and `t`
/// is the distance to the solid, or what `refine_distance` makes of it. `ends` is as for
/// `cullet_overlap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_nearest(
    query: *const CulletQuery,
    points: CulletField,
    count: usize,
    most: usize,
    within: f32,
    hits: *mut CulletHits,
    ends: *mut usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let points = points.open("points", count)?;
        let (hits, ends) = (Output::hits(hits)?, Slots::open_optional("ends", ends, count)?);
        search(query, Verb::Nearest, |search, scratch| {
            let points = scratch.points.gather(points.iter());
            search.query.nearest_each(points, most, within, &mut scratch.results.hit_lists);
            hits.write_lists(&scratch.results.hit_lists, ends)
        })
    })
}

/// Lists the objects whose shapes are bad and so match nothing, in ascending order. The query's
/// flags, layers and callbacks have no effect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_invalid(
    query: *const CulletQuery,
    ids: *mut CulletIds,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let ids = Output::ids(ids)?;
        search(query, Verb::Invalid, |search, scratch| {
            search.query.invalid(&mut scratch.results.ids);
            ids.write(&scratch.results.ids)
        })
    })
}
