//! Hits with their points, normals and triangles.

use bytemuck::{Pod, Zeroable};
use cullet::{Cast, Impact, OnTriangle, Queries, SurfaceHit};

use crate::casts::{Batch, Casts, CulletCasts, with_batch};
use crate::output::{CulletSurfaceHits, Output, Slots};
use crate::query::{CulletQuery, Search, Verb, search};
use crate::scratch::Results;
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, boundary, refuse};

/// In place of a triangle's index, where no mesh was met.
pub const CULLET_NO_TRIANGLE: u32 = 0xFFFFFFFF;

/// Where a surface was met. A miss has a `t` of -1 and the id `UINT32_MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletSurfaceHit {
    /// The object.
    pub id: u32,
    /// The `t` of the first contact, or the distance.
    pub t: f32,
    /// On the object's surface. A ray that starts inside gives its origin.
    pub point: [f32; 3],
    /// Of unit length, out of the object. On a mesh it is on the side that was met.
    pub normal: [f32; 3],
    /// The triangle's index, or `CULLET_NO_TRIANGLE`.
    pub triangle: u32,
    /// Of the triangle's corners, which give the point.
    pub weights: [f32; 3],
    /// 1 if the triangle was met from the front, or else 0.
    pub is_front: u32,
}

impl CulletSurfaceHit {
    fn miss() -> Self {
        Self::new(u32::MAX, -1.0, [[0.0; 3]; 2], None)
    }

    fn new(id: u32, t: f32, [point, normal]: [[f32; 3]; 2], on: Option<OnTriangle>) -> Self {
        let (triangle, weights, is_front) = on.map_or((CULLET_NO_TRIANGLE, [0.0; 3], 0), |on| {
            (on.index, on.weights, on.is_front.into())
        });
        Self { id, t, point, normal, triangle, weights, is_front }
    }

    fn of(hit: Option<SurfaceHit>) -> Self {
        hit.map_or(Self::miss(), |it| Self::new(it.id, it.t, [it.point, it.normal], it.triangle))
    }

    pub(crate) fn of_impact(id: u32, impact: Option<Impact>) -> Self {
        impact.map_or(Self::miss(), |it| Self::new(id, it.t, [it.point, it.normal], it.triangle))
    }
}

fn cast_all<C: Cast + Sync>(search: &Search, casts: &[C], results: &mut Results) {
    results.surface_lists.find(search, casts.len(), |query, index, work, out| {
        let hits = work.refill(|hits| query.cast_surface_all(&casts[index], hits));
        out.extend(hits.iter().map(|&hit| CulletSurfaceHit::of(Some(hit))));
    });
}

/// `cullet_cast`, with the point, the normal and the triangle of each of the `count` hits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cast_surface(
    query: *const CulletQuery,
    casts: *const CulletCasts,
    count: usize,
    hits: *mut CulletSurfaceHit,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (casts, hits) = (Casts::open(casts, count)?, Slots::open("hits", hits, count)?);
        search(query, Verb::Exact, |search, scratch| {
            let ((batch, results), query) = (casts.gather(&search, scratch)?, search.query);
            let found = results
                .surfaces
                .refill(|out| with_batch!(batch => query.cast_surface_each(batch, out)));
            hits.fill(found.iter().copied().map(CulletSurfaceHit::of));
            Ok(())
        })
    })
}

/// `cullet_cast_all`, with the point, the normal and the triangle of each hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_cast_surface_all(
    query: *const CulletQuery,
    casts: *const CulletCasts,
    count: usize,
    hits: *mut CulletSurfaceHits,
    ends: *mut usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (casts, hits) = (Casts::open(casts, count)?, Output::surface_hits(hits)?);
        let ends = Slots::open_optional("ends", ends, count)?;
        search(query, Verb::SurfaceAll, |search, scratch| {
            let (batch, results) = casts.gather(&search, scratch)?;
            with_batch!(batch => cast_all(&search, batch, results));
            results.surface_lists.write(hits, ends)
        })
    })
}

/// Finds the closest point of the nearest object to each of `count` shapes, among those no farther
/// than `within`, which may be infinite. The normal points from there at the shape. `hits` gets
/// `count` hits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_nearest_surface(
    query: *const CulletQuery,
    shapes: *const CulletShapes,
    count: usize,
    within: f32,
    hits: *mut CulletSurfaceHit,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (shapes, hits) = (Shapes::open(shapes, count)?, Slots::open("hits", hits, count)?);
        if !(0.0..=f32::INFINITY).contains(&within) {
            refuse!(CULLET_ERROR_INVALID, "within is negative or NaN");
        }
        search(query, Verb::Exact, |search, scratch| {
            let shapes = scratch.shapes.gather((0..count).map(|index| shapes.get(index)));
            let found = scratch
                .results
                .surfaces
                .refill(|out| search.query.nearest_surface_each(shapes, within, out));
            hits.fill(found.iter().copied().map(CulletSurfaceHit::of));
            Ok(())
        })
    })
}
