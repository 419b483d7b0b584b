//! The narrow phase: whether and where shapes touch, and how far apart they are.

use bytemuck::{Pod, Zeroable};
use cullet::{Manifold, Queries};

use crate::field::CulletField;
use crate::output::{CulletManifolds, CulletPairs, Output, Slots};
use crate::query::{CulletQuery, Verb, search};
use crate::shapes::{CulletShapes, Shapes};
use crate::status::{CulletStatus, boundary, finite_length};
use crate::surfaces::CULLET_NO_TRIANGLE;

/// One point of a manifold.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletContact {
    /// Midway between the two surfaces.
    pub point: [f32; 3],
    /// How far the shapes overlap here, along the normal. It is negative across a gap.
    pub depth: f32,
    /// Stays the same while the same features touch, so a solver finds last step's impulse by it.
    pub id: u32,
}

/// How two shapes touch. A mesh has one for each way that it faces there, and at most 16.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletManifold {
    /// The two objects. From `cullet_contacts` both are the one that was found.
    pub ids: [u32; 2],
    /// Of unit length, from the second shape to the first.
    pub normal: [f32; 3],
    /// The number of contacts: 1 to 4.
    pub count: u32,
    /// The triangle with the deepest point, or `CULLET_NO_TRIANGLE`.
    pub triangle: u32,
    /// Those past `count` are zero.
    pub contacts: [CulletContact; 4],
}

/// Where two objects are nearest to each other.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CulletClosest {
    /// Zero if they overlap, and -1 if one is absent, filtered out or invalid.
    pub distance: f32,
    /// On the first object.
    pub a: [f32; 3],
    /// On the second object.
    pub b: [f32; 3],
}

impl CulletManifold {
    fn of(manifold: &Manifold) -> Self {
        let (points, mut contacts) = (manifold.points(), [CulletContact::zeroed(); 4]);
        contacts[..points.len()].copy_from_slice(bytemuck::cast_slice(points));
        let triangle = manifold.triangle().unwrap_or(CULLET_NO_TRIANGLE);
        Self {
            ids: manifold.ids,
            normal: manifold.normal,
            count: points.len() as u32,
            triangle,
            contacts,
        }
    }
}

/// Keeps those of `count` pairs (`CulletPair`) whose objects overlap, in their order. A pair with
/// an absent or filtered id is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_filter_pairs(
    query: *const CulletQuery,
    pairs: CulletField,
    count: usize,
    kept: *mut CulletPairs,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (pairs, kept) = (pairs.open("pairs", count)?, Output::pairs(kept)?);
        search(query, Verb::Pairs, |search, scratch| {
            search
                .query
                .filter_pairs(scratch.pairs.gather(pairs.iter()), &mut scratch.results.pairs);
            kept.write(&scratch.results.pairs)
        })
    })
}

/// Finds how each of `count` shapes touches the objects within `margin` of it. The normals point at
/// the shape. `ends` is as for `cullet_overlap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_contacts(
    query: *const CulletQuery,
    shapes: *const CulletShapes,
    count: usize,
    margin: f32,
    manifolds: *mut CulletManifolds,
    ends: *mut usize,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        finite_length("margin", margin)?;
        let (shapes, manifolds) = (Shapes::open(shapes, count)?, Output::manifolds(manifolds)?);
        let ends = Slots::open_optional("ends", ends, count)?;
        search(query, Verb::Exact, |search, scratch| {
            let lists = &mut scratch.results.manifold_lists;
            lists.find(&search, count, |query, index, work, out| {
                query.contacts(shapes.get(index), margin, work);
                out.extend(work.iter().map(CulletManifold::of));
            });
            lists.write(manifolds, ends)
        })
    })
}

/// Finds the manifolds of those of `count` pairs (`CulletPair`) that are within `margin`, in their
/// order. The normals point at a pair's first object. A pair with an absent or filtered id has
/// none, and neither have two meshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_contacts_of(
    query: *const CulletQuery,
    pairs: CulletField,
    count: usize,
    margin: f32,
    manifolds: *mut CulletManifolds,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        finite_length("margin", margin)?;
        let (pairs, manifolds) = (pairs.open("pairs", count)?, Output::manifolds(manifolds)?);
        search(query, Verb::Pairs, |search, scratch| {
            let found = &mut scratch.results.manifolds;
            search.query.contacts_of(scratch.pairs.gather(pairs.iter()), margin, found);
            manifolds.write_each(found.len(), found.iter().map(CulletManifold::of))
        })
    })
}

/// Writes the distance and the closest points of each of `count` pairs (`CulletPair`) to `closest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_closest_of(
    query: *const CulletQuery,
    pairs: CulletField,
    count: usize,
    closest: *mut CulletClosest,
) -> CulletStatus {
    // SAFETY: the header's rules on pointers and threads.
    boundary(|| unsafe {
        let (pairs, slots) = (pairs.open("pairs", count)?, Slots::open("closest", closest, count)?);
        search(query, Verb::Exact, |search, scratch| {
            let pairs = scratch.pairs.gather(pairs.iter());
            let found = scratch.results.closest.refill(|out| search.query.closest_of(pairs, out));
            slots.fill(found.iter().map(|it| {
                let (distance, [a, b]) =
                    it.map_or((-1.0, [[0.0; 3]; 2]), |it| (it.distance, it.points));
                CulletClosest { distance, a, b }
            }));
            Ok(())
        })
    })
}
