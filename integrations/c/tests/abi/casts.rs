//! Sweeps, their normals, and the callback that tests meshes.

use std::ffi::c_void;
use std::ptr::null_mut;

use cullet::{Aabb, Cast, Hit, Lists, Queries, Query, Ray, Sphere, Sweep};
use cullet_c::*;

use crate::world::*;

const MISS: Hit = Hit { id: u32::MAX, t: -1.0 };
const CASTS: u32 = 60;

pub fn casts(shapes: CulletShapes, directions: &[[f32; 3]]) -> CulletCasts {
    CulletCasts { shapes, direction: field(directions), ..blank() }
}

pub fn all_hits(query: &CulletQuery, casts: &CulletCasts, count: usize) -> Vec<Vec<Hit>> {
    let (mut data, mut ends) = (vec![MISS; ROOM], vec![0; count + 1]);
    let mut hits = CulletHits { data: data.as_mut_ptr().cast(), capacity: ROOM, count: 0 };
    // SAFETY: the test has `count` casts, and the buffers have the room that they claim.
    ok(unsafe { cullet_cast_all(query, casts, count, &mut hits, ends[1..].as_mut_ptr()) });
    ends.windows(2).map(|ends| data[ends[0]..ends[1]].to_vec()).collect()
}

/// The first hit of one cast, and its normal.
#[track_caller]
pub fn first_hit(query: &CulletQuery, cast: &CulletCasts) -> Option<(Hit, [f32; 3])> {
    let (mut hit, mut normal) = (MISS, [f32::NAN; 3]);
    // SAFETY: the test has a cast, and there is room for its hit and its normal.
    ok(unsafe { cullet_cast(query, cast, 1, (&raw mut hit).cast(), normal.as_mut_ptr()) });
    (hit != MISS).then_some((hit, normal))
}

pub fn sliding(shapes: CulletShapes, directions: &[[f32; 3]]) -> CulletCasts {
    CulletCasts { flags: CULLET_CAST_SLIDING, ..casts(shapes, directions) }
}

pub fn expected<C: Cast>(query: Query, casts: &[C]) -> Vec<Vec<Hit>> {
    let mut lists = Lists::new();
    query.sorted().cast_all_each(casts, &mut lists);
    lists.iter().map(<[Hit]>::to_vec).collect()
}

/// Compares all three calls with Rust's, and returns the first hits and their normals.
fn assert_same<C: Cast>(
    (c, given): (&CulletQuery, &CulletCasts),
    (rust, casts): (Query, &[C]),
) -> (Vec<Hit>, Vec<[f32; 3]>) {
    let count = casts.len();
    let (mut first, mut blocked) = (vec![Hit { id: 0, t: f32::NAN }; count], vec![2; count]);
    let mut normals = vec![[f32::NAN; 3]; count];
    // SAFETY: the test has `count` casts, and each buffer has room for as many results.
    unsafe {
        ok(cullet_cast(c, given, count, first.as_mut_ptr().cast(), normals.as_mut_ptr().cast()));
        ok(cullet_cast_any(c, given, count, blocked.as_mut_ptr()));
    }
    for (index, cast) in casts.iter().enumerate() {
        assert_eq!(first[index], rust.cast(cast).unwrap_or(MISS), "cast {index}");
        assert_eq!(blocked[index], u8::from(rust.cast_any(cast)), "cast {index}");
    }
    assert_eq!(all_hits(c, given, count), expected(rust, casts));
    assert!(blocked.contains(&0) && blocked.contains(&1), "some must hit and some miss");
    (first, normals)
}

fn assert_same_sweeps(world: &World, given: CulletCasts, sweeps: &[Sweep]) -> Vec<Hit> {
    let (first, normals) =
        assert_same((&world.sorted_query(), &given), (world.rust.query(), sweeps));
    for ((sweep, hit), normal) in sweeps.iter().zip(&first).zip(normals) {
        let expected = world.rust.get(hit.id).map(|shape| sweep.normal(shape).unwrap());
        assert_eq!(normal, expected.unwrap_or_default());
    }
    first
}

fn each<T>(of: impl Fn(u32) -> T) -> Vec<T> {
    (0..CASTS).map(of).collect()
}

fn start(i: u32) -> [f32; 3] {
    at(i + 500).map(|x| x + 0.5)
}

fn delta(i: u32) -> [f32; 3] {
    at(i + 900).map(|x| x / 4.0)
}

#[test]
fn boxes_of_both_kinds_are_swept_to_one_or_to_their_own_limits() {
    const HALF: [f32; 3] = [0.25, 0.5, 1.0];
    let (world, deltas, limits) = (World::of_balls(), each(delta), each(|i| (i % 7) as f32));
    let aabb = |i| Aabb::from_center_half_size(start(i), HALF);
    let (corners, centered) = (each(aabb), each(|i| [start(i), HALF]));
    let sweep = |i| Sweep::aabb(aabb(i), delta(i));
    let limited = each(|i| sweep(i).with_t_max(limits[i as usize]));
    for shapes in
        [interleaved(CULLET_AABBS, &corners), interleaved(CULLET_CENTERED_AABBS, &centered)]
    {
        let given = casts(shapes, &deltas);
        assert_ne!(
            assert_same_sweeps(&world, given, &each(sweep)),
            assert_same_sweeps(&world, CulletCasts { t_max: field(&limits), ..given }, &limited),
        );
    }
}

#[test]
fn sliding_spheres_and_boxes_ignore_the_contacts_that_they_leave() {
    let (world, deltas) = (World::of_balls(), each(delta));
    let balls = each(|i| Sphere::new(start(i), 1.0));
    let boxes: Vec<_> = balls.iter().map(Sphere::bounds).collect();
    for (shapes, sweeps) in [
        (interleaved(CULLET_SPHERES, &balls), each(|i| Sweep::sphere(balls[i as usize], delta(i)))),
        (interleaved(CULLET_AABBS, &boxes), each(|i| Sweep::aabb(boxes[i as usize], delta(i)))),
    ] {
        let given = casts(shapes, &deltas);
        let sliding: Vec<_> = sweeps.iter().map(|sweep| sweep.sliding()).collect();
        assert_ne!(
            assert_same_sweeps(&world, given, &sweeps),
            assert_same_sweeps(
                &world,
                CulletCasts { flags: CULLET_CAST_SLIDING, ..given },
                &sliding
            ),
        );
    }
}

#[test]
fn sliding_rays_and_unknown_flags_are_refused() {
    let (world, numbers) = (World::of_balls(), [[1.0f32; 16]]);
    for (kind, flags, status) in [
        (CULLET_POINTS, CULLET_CAST_SLIDING, CULLET_ERROR_INVALID),
        (CULLET_SPHERES, 2, CULLET_ERROR_UNSUPPORTED),
    ] {
        let (shapes, direction) = (shapes(kind, &[field(&numbers); 3]), field(&numbers));
        let (given, mut hit) = (CulletCasts { flags, shapes, direction, ..blank() }, MISS);
        let hits = (&raw mut hit).cast();
        // SAFETY: the numbers suffice for one value of any field, and there is room for one hit.
        let got = unsafe { cullet_cast(&world.sorted_query(), &given, 1, hits, null_mut()) };
        assert_eq!((got, hit), (status, MISS), "kind {kind}");
    }
}

/// Tests the sphere with the index `id` among those at `meshes`.
unsafe extern "C" fn hit_mesh(meshes: *mut c_void, id: u32, ray: *const CulletRay) -> f32 {
    // SAFETY: the test passes a sphere for each id, and the library a ray.
    let (mesh, CulletRay { origin, direction, t_max }) =
        unsafe { (*meshes.cast::<Sphere>().add(id as usize), *ray) };
    Ray { origin, direction, t_max }.hit(mesh).unwrap_or(-0.5)
}

#[test]
fn the_refine_callback_decides_what_rays_and_sweeps_hit() {
    let world = World::of_balls();
    let meshes: Vec<_> = (0..COUNT).map(|id| Sphere::new(at(id), ball(id).radius * 0.75)).collect();
    let hook = |id: u32, ray: &Ray| ray.hit(meshes[id as usize]);
    let rust = world.rust.query().refine(&hook);

    // The first starts inside a mesh: zero is a hit.
    let balls = each(|i| Sphere::new(if i == 0 { at(0) } else { start(i) }, 0.5));
    let (deltas, limits) = (each(delta), each(|i| (1 + i % 4) as f32));
    let ray = |i: usize| Ray::new(balls[i].center, deltas[i]).with_t_max(limits[i]);
    let rays = each(|i| ray(i as usize));
    let sweeps = each(|i| Sweep::sphere(balls[i as usize], delta(i)));
    assert_ne!(expected(rust, &rays), expected(world.rust.query(), &rays));
    assert_ne!(expected(rust, &sweeps), expected(world.rust.query(), &sweeps));

    for flags in [CULLET_SORTED, CULLET_SORTED | CULLET_PARALLEL] {
        let user = meshes.as_ptr().cast_mut().cast();
        let c = CulletQuery { flags, refine: Some(hit_mesh), user, ..world.sorted_query() };
        let given = casts(interleaved(CULLET_POINTS, &balls), &deltas);
        let given = CulletCasts { t_max: field(&limits), ..given };
        assert_eq!(assert_same((&c, &given), (rust, &rays)).0[0].t, 0.0);
        assert_same((&c, &casts(interleaved(CULLET_SPHERES, &balls), &deltas)), (rust, &sweeps));
    }
}

#[test]
fn a_nan_from_the_refine_callback_is_a_miss() {
    extern "C" fn nan(_: *mut c_void, _: u32, _: *const CulletRay) -> f32 {
        f32::NAN
    }
    let (world, origins, directions) = (World::of_balls(), [at(0)], [delta(0)]);
    let ray = casts(shapes(CULLET_POINTS, &[field(&origins)]), &directions);
    assert!(!all_hits(&world.sorted_query(), &ray, 1)[0].is_empty());
    let refined = CulletQuery { refine: Some(nan), ..world.sorted_query() };
    assert!(all_hits(&refined, &ray, 1)[0].is_empty());
}

#[test]
fn a_box_that_presses_on_a_seam_meets_the_floor_and_no_wall() {
    let tile = |i: u32| Aabb::new([2.0 * i as f32, -1.0, -4.0], [2.0 * i as f32 + 2.0, 0.0, 4.0]);
    let tiles: Vec<_> = (0..5).map(tile).collect();
    // It stands on tile 2 exactly, and so touches the edges of 1 and 3.
    let body = [Aabb::new([4.0, 0.0, -1.0], [6.0, 3.0, 1.0])];
    in_scene_and_store(interleaved(CULLET_AABBS, &tiles), 5, |query| {
        for step in [[[-0.125, -1.0, 0.0]], [[0.125, -1.0, 0.0]]] {
            let hit = first_hit(&query, &sliding(interleaved(CULLET_AABBS, &body), &step));
            assert_eq!(hit, Some((Hit { id: 2, t: 0.0 }, [0.0, 1.0, 0.0])));
        }
        let walk = [[3.0, 0.0, 0.0]];
        assert_eq!(first_hit(&query, &sliding(interleaved(CULLET_AABBS, &body), &walk)), None);
    });
}

#[test]
fn a_sliding_sweep_hits_a_mesh_in_a_shape_that_it_glides_through() {
    const RADIUS: f32 = 0.5;
    unsafe extern "C" fn slide(wall: *mut c_void, _: u32, path: *const CulletRay) -> f32 {
        // SAFETY: the test passes a box, and the library a ray.
        let (wall, path) = unsafe { (*wall.cast::<Aabb>(), *path) };
        let sweep = Sweep::sphere(Sphere::new(path.origin, RADIUS), path.direction);
        sweep.with_t_max(path.t_max).sliding().hit(wall).unwrap_or(-1.0)
    }
    let room = [Aabb::new([0.0; 3], [20.0, 4.0, 20.0])];
    let wall = Aabb::new([12.5, 0.0, 0.0], [13.0, 4.0, 20.0]);
    let (walker, step) = ([Sphere::new([8.0, 3.0, 10.0], RADIUS)], [[8.0, 0.0, 0.0]]);
    let walk = sliding(interleaved(CULLET_SPHERES, &walker), &step);
    in_scene_and_store(interleaved(CULLET_AABBS, &room), 1, |plain| {
        assert_eq!(first_hit(&plain, &walk), None);
        let user = (&raw const wall).cast_mut().cast();
        let (query, hit) =
            (CulletQuery { refine: Some(slide), user, ..plain }, Hit { id: 0, t: 0.5 });
        // The normal is the room's: the shortest way out of it.
        assert_eq!(first_hit(&query, &walk), Some((hit, [0.0, 1.0, 0.0])));
        assert_eq!(all_hits(&query, &walk, 1), [[hit]]);
        let mut blocked = 2;
        // SAFETY: there is one cast, and room for one byte.
        ok(unsafe { cullet_cast_any(&query, &walk, 1, &mut blocked) });
        assert_eq!(blocked, 1);
    });
}
