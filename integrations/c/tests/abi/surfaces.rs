//! Hits with points, normals and triangles, sweeps of every kind, and picking.

use std::ffi::c_void;

use cullet::{Cast, DepthRange, Hit, Lists, Queries, Query, Ray, SurfaceHit, Sweep};
use cullet_c::*;

use crate::calls::*;
use crate::casts::casts;
use crate::level::*;
use crate::world::*;

pub fn surface(
    id: u32,
    t: f32,
    [point, normal]: [[f32; 3]; 2],
    on: Option<cullet::OnTriangle>,
) -> CulletSurfaceHit {
    let (triangle, weights) = on.map_or((u32::MAX, [0.0; 3]), |on| (on.index, on.weights));
    let is_front = on.is_some_and(|on| on.is_front).into();
    CulletSurfaceHit { id, t, point, normal, triangle, weights, is_front }
}

pub fn miss() -> CulletSurfaceHit {
    surface(u32::MAX, -1.0, [[0.0; 3]; 2], None)
}

fn plain(hit: Option<SurfaceHit>) -> CulletSurfaceHit {
    hit.map_or(miss(), |it| surface(it.id, it.t, [it.point, it.normal], it.triangle))
}

/// Compares the calls that give surfaces or normals with Rust's, and returns all hits.
#[track_caller]
fn compare<C: Cast>(
    c: CulletQuery,
    rust: Query,
    given: CulletCasts,
    expected: &[C],
) -> Vec<Vec<CulletSurfaceHit>> {
    let (count, mut hits) = (expected.len(), Vec::new());
    // SAFETY: the test has `count` casts, and the helpers give the room.
    unsafe {
        let all: Vec<Vec<CulletSurfaceHit>> =
            lists(count, |out, ends| cullet_cast_surface_all(&c, &given, count, out, ends));
        for (cast, found) in expected.iter().zip(&all) {
            rust.cast_surface_all(cast, &mut hits);
            assert_eq!(*found, hits.iter().map(|&hit| plain(Some(hit))).collect::<Vec<_>>());
        }
        if c.flags & CULLET_CROSSINGS == 0 {
            let first: Vec<_> =
                expected.iter().map(|cast| plain(rust.cast_surface(cast))).collect();
            same(&array(count, |out| cullet_cast_surface(&c, &given, count, out)), &first, 9);
            let mut normals = vec![[f32::NAN; 3]; count];
            let found: Vec<Hit> = array(count, |out| {
                cullet_cast(&c, &given, count, out, normals.as_mut_ptr().cast())
            });
            assert!(found.iter().map(|it| (it.id, it.t)).eq(first.iter().map(|it| (it.id, it.t))));
            assert!(normals.into_iter().eq(first.iter().map(|it| it.normal)));
        }
        assert!(all.concat().iter().filter(|hit| hit.triangle != CULLET_NO_TRIANGLE).count() > 3);
        all
    }
}

/// Cuts out the part of a triangle near its first corner, and all of triangle 3.
fn is_opaque(_: u32, triangle: u32, weights: Option<[f32; 3]>) -> bool {
    triangle != 3 && weights.is_none_or(|weights| weights[0] < 0.4)
}

unsafe extern "C" fn opaque(_: *mut c_void, id: u32, triangle: u32, weights: *const f32) -> i32 {
    // SAFETY: the library gives null or three floats.
    is_opaque(id, triangle, unsafe { weights.cast::<[f32; 3]>().as_ref() }.copied()).into()
}

#[test]
fn rays_meet_the_triangles_that_the_query_chooses() {
    let (level, origins, directions) =
        (Level::new(), each(140, |i| at(i + 500)), each(140, |i| at(i + 900)));
    let rays = each(140, |i| Ray::new(at(i + 500), at(i + 900)));
    let (c, rust, given) =
        (level.query(), level.world.rust.query(), casts(points(&origins), &directions));
    let all = compare(c, rust, given, &rays);
    for (c, rust) in [
        (CulletQuery { flags: CULLET_FRONT_FACES, ..c }, rust.front_faces()),
        (CulletQuery { flags: CULLET_CROSSINGS, ..c }, rust.crossings()),
        (CulletQuery { triangle_filter: Some(opaque), ..c }, rust.filter_triangles(&is_opaque)),
    ] {
        assert_ne!(compare(c, rust, given, &rays), all);
    }
    let shared = CulletQuery { flags: CULLET_PARALLEL, triangle_layers: &3, ..c };
    assert_eq!(compare(shared, rust, given, &rays), all);
    let none = CulletQuery { triangle_layers: &2, ..c };
    // SAFETY: there are 140 rays, and the helper gives the room.
    let hits: Vec<CulletSurfaceHit> =
        array(140, |out| unsafe { cullet_cast_surface(&none, &given, 140, out) });
    assert!(hits.iter().all(|hit| hit.triangle == CULLET_NO_TRIANGLE));
}

#[test]
fn every_kind_of_shape_is_swept_and_measured_from() {
    let (level, directions) = (Level::new(), each(9, |i| at(i + 900)));
    let from = &level.shapes[..9];
    let sweeps = each(9, |i| Sweep::new(&from[i as usize], at(i + 900)));
    extern "C" fn far(_: *mut c_void, id: u32) -> i32 {
        (id >= 9).into()
    }
    let (c, rust) = (
        CulletQuery { filter: Some(far), ..level.query() },
        level.world.rust.query().filter(&|id| id >= 9),
    );
    compare(c, rust, casts(level.mixed(), &directions), &sweeps);
    let sliding = crate::casts::sliding(level.mixed(), &directions);
    compare(c, rust, sliding, &sweeps.iter().map(Sweep::sliding).collect::<Vec<_>>());

    let (mut near, given) = (Lists::new(), level.mixed());
    rust.nearest_each(from, 3, 6.0, &mut near);
    let closest: Vec<_> =
        from.iter().map(|shape| plain(rust.nearest_surface(shape, 1.5))).collect();
    assert!(closest.contains(&miss()) && closest.iter().any(|hit| hit.t > 0.0));
    // SAFETY: there are 9 shapes, and the helpers give the room.
    unsafe {
        let found = lists::<Hit, _>(9, |out, ends| {
            cullet_nearest_to_shapes(&c, &given, 9, 3, 6.0, out, ends)
        });
        assert!(found.concat().len() > 9 && found.iter().eq(&near));
        same(&array(9, |out| cullet_nearest_surface(&c, &given, 9, 1.5, out)), &closest, 9);
        refuses(CULLET_ERROR_INVALID, "within", |out| {
            cullet_nearest_surface(&c, &given, 1, f32::NAN, out)
        });
    }
}

#[test]
fn picking_gives_the_rays_under_the_pixels() {
    let (pixels, camera) = ([[0.0f32, 0.0], [400.0, 300.0], [790.0, 20.0]], camera().0);
    // SAFETY: there are three positions, and room for their rays.
    let pick = |camera, pixels: &[[f32; 2]; 3], out| unsafe {
        cullet_pick_rays(&camera, 800.0, 600.0, field(pixels), 3, out)
    };
    let mut rays = pixels
        .map(|it| Ray::from_screen(it, [800.0, 600.0], &CAMERA, DepthRange::ZeroToOne).unwrap());
    same(&array(3, |out| pick(camera, &pixels, out)), &rays, 3);
    let offset = [0.0, 64.0, 0.0];
    rays.iter_mut().for_each(|ray| ray.origin[1] += 64.0);
    same(
        &array(3, |out| pick(CulletFrustum { offset: offset.as_ptr(), ..camera }, &pixels, out)),
        &rays,
        3,
    );

    let (open, bad) = (
        CulletFrustum { flags: CULLET_FRUSTUM_NO_NEAR, ..camera },
        [[0.0; 2], [0.0; 2], [f32::NAN; 2]],
    );
    refuses(CULLET_ERROR_INVALID, "flags", |out| pick(open, &pixels, out));
    refuses(CULLET_ERROR_INVALID, "matrix", |out| pick(ahead(), &pixels, out));
    refuses(CULLET_ERROR_INVALID, "not finite", |out| pick(camera, &bad, out));
}
