//! The queries that ask what is in a region: culling, overlap and nearest.

use cullet::Queries;

use crate::field::CulletField;
use crate::frustum::{self, CulletFrustum};
use crate::output::{CulletBits, CulletHits, CulletIds, Output, Slots};
use crate::query::{CulletQuery, Verb, search};
use crate::shapes::{CULLET_POINTS, CulletShapes, Shapes};
use crate::status::{CulletStatus, boundary, unused};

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
        search(query, Verb::Whole, |search, scratch| {
            search.query.cull(&frustum, &mut scratch.results.ids);
            ids.write(&scratch.results.ids)
        })
    })
}

/// `cullet_cull` into a bitset. `inside` may be null, or gets those that lie wholly within the
/// frustum. The others in `kept` cross it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cull_bits(
    query: *const CulletQuery,
    frustum: *const CulletFrustum,
    kept: *mut CulletBits,
    inside: *mut CulletBits,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        unused("one buffer twice", "a cull", !kept.is_null() && kept == inside)?;
        let (frustum, mut kept) = (frustum::open(frustum)?, Output::bits(kept)?);
        let inside = (!inside.is_null()).then(|| Output::bits(inside)).transpose()?;
        search(query, Verb::Whole, |search, scratch| {
            let Some(mut inside) = inside else {
                search.query.cull(&frustum, &mut scratch.results.bits);
                return kept.write(scratch.results.bits.words());
            };
            search.query.cull(&frustum, &mut scratch.results.classes);
            let classes = &scratch.results.classes;
            let (all, within) = (classes.kept().words(), classes.inside().words());
            kept.claim(all.len()).and(inside.claim(within.len()))?;
            kept.write(all).and(inside.write(within))
        })
    })
}

/// `cullet_overlap` for the one shape in `shape`, into a bitset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_overlap_bits(
    query: *const CulletQuery,
    shape: *const CulletShapes,
    bits: *mut CulletBits,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (shape, bits) = (Shapes::open(shape, 1)?.get(0), Output::bits(bits)?);
        search(query, Verb::Exact, |search, scratch| {
            search.query.overlap(shape, &mut scratch.results.bits);
            bits.write(scratch.results.bits.words())
        })
    })
}

/// Finds whether each of `count` shapes overlaps anything, which is faster than finding what.
/// `touching` gets `count` bytes, each 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_overlap_any(
    query: *const CulletQuery,
    shapes: *const CulletShapes,
    count: usize,
    touching: *mut u8,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (shapes, slots) =
            (Shapes::open(shapes, count)?, Slots::open("touching", touching, count)?);
        search(query, Verb::Exact, |search, scratch| {
            let found = &mut scratch.results.touching;
            found.find(&search, count, |query, index, (), out| {
                out.push(query.overlap_any(shapes.get(index)).into())
            });
            slots.fill(found.items());
            Ok(())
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
        search(query, Verb::Exact, |search, scratch| {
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
    let shapes = CulletShapes { kind: CULLET_POINTS, fields: [points; 3] };
    // SAFETY: the contract is the same.
    unsafe { cullet_nearest_to_shapes(query, &shapes, count, most, within, hits, ends) }
}

/// `cullet_nearest` for each of `count` shapes of any kind. Only `CULLET_POINTS` can use
/// `refine_distance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_nearest_to_shapes(
    query: *const CulletQuery,
    shapes: *const CulletShapes,
    count: usize,
    most: usize,
    within: f32,
    hits: *mut CulletHits,
    ends: *mut usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let shapes = Shapes::open(shapes, count)?;
        let (hits, ends) = (Output::hits(hits)?, Slots::open_optional("ends", ends, count)?);
        search(query, Verb::Nearest, |search, scratch| {
            let lists = &mut scratch.results.hit_lists;
            if let Shapes::Points(points) = shapes {
                search.query.nearest_each(
                    scratch.points.gather(points.iter()),
                    most,
                    within,
                    lists,
                );
            } else {
                unused("query.refine_distance", "a shape", search.given.refine_distance.is_some())?;
                let shapes = scratch.shapes.gather((0..count).map(|index| shapes.get(index)));
                search.query.nearest_each(shapes, most, within, lists);
            }
            hits.write_lists(lists, ends)
        })
    })
}

/// Lists the objects whose shapes are bad and so match nothing, in ascending order. The query's
/// order, threads, layers and callbacks for objects have no effect.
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
