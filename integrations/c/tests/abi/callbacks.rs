//! The callback that measures to meshes, and which calls take which callbacks.

use std::ffi::c_void;
use std::ptr::null_mut;

use cullet::{Shape, Sphere};
use cullet_c::*;

use crate::casts::casts;
use crate::world::*;

/// Measures to the sphere with the index `id` among those at `meshes`.
unsafe extern "C" fn to_mesh(meshes: *mut c_void, id: u32, point: *const f32) -> f32 {
    // SAFETY: the test passes a sphere for each id, and the library three floats.
    let (mesh, point) =
        unsafe { (*meshes.cast::<Sphere>().add(id as usize), *point.cast::<[f32; 3]>()) };
    Shape::from(mesh).distance(point).unwrap_or(-1.0)
}

#[test]
fn nearest_measures_to_the_meshes() {
    let point = [1.0, 2.0, 3.0];
    let meshes = [Sphere::new([7.0, 10.0, 3.0], 6.0), Sphere::new([1.0, 2.0, 7.0], 1.0)];
    let boxes = meshes.each_ref().map(Sphere::bounds);
    in_scene_and_store(interleaved(CULLET_AABBS, &boxes), 2, |plain| {
        assert_eq!(nearest(&plain, point, 2, f32::INFINITY), [(0, 2.0), (1, 3.0)]);
        let user = meshes.as_ptr().cast_mut().cast();
        let query = CulletQuery { refine_distance: Some(to_mesh), user, ..plain };
        assert_eq!(nearest(&query, point, 2, f32::INFINITY), [(1, 3.0), (0, 4.0)]);
        assert_eq!(nearest(&query, point, 1, f32::INFINITY), [(1, 3.0)]);
        assert_eq!(nearest(&query, point, 2, 3.5), [(1, 3.0)]);
    });
}

#[test]
fn a_negative_or_nan_distance_leaves_an_object_out_and_a_low_one_is_raised() {
    extern "C" fn answer(_: *mut c_void, id: u32, _: *const f32) -> f32 {
        [-0.0, -0.5, f32::NAN, 0.0, 9.0][id as usize]
    }
    let points = [0.0f32, 1.0, 2.0, 3.0, 4.0].map(|x| [x, 0.0, 0.0]);
    in_scene_and_store(shapes(CULLET_POINTS, &[field(&points)]), 5, |plain| {
        let query = CulletQuery { refine_distance: Some(answer), ..plain };
        assert_eq!(nearest(&query, [0.0; 3], 3, f32::INFINITY), [(0, 0.0), (3, 3.0), (4, 9.0)]);
    });
}

/// Calls `verb` about the origin. Returns its status, and whether it wrote anything.
fn call(verb: &str, query: &CulletQuery) -> (CulletStatus, bool) {
    let (origin, mut words, mut end) = ([[0.0f32; 3]], [777u32; 8], 777);
    let points = shapes(CULLET_POINTS, &[field(&origin)]);
    let (ray, data) = (casts(points, &origin), words.as_mut_ptr());
    let mut ids = CulletIds { data, capacity: 8, count: 777 };
    let mut hits = CulletHits { data: data.cast(), capacity: 4, count: 777 };
    // SAFETY: there is one of each input, and eight words hold any one result.
    let status = unsafe {
        match verb {
            "cull" => cullet_cull(query, &ahead(), &mut ids),
            "overlap" => cullet_overlap(query, &points, 1, &mut ids, &mut end),
            "nearest" => cullet_nearest(query, field(&origin), 1, 1, 9.0, &mut hits, &mut end),
            "cast" => cullet_cast(query, &ray, 1, data.cast(), null_mut()),
            "cast_any" => cullet_cast_any(query, &ray, 1, data.cast()),
            "cast_all" => cullet_cast_all(query, &ray, 1, &mut hits, &mut end),
            "invalid" => cullet_invalid(query, &mut ids),
            _ => panic!("{verb} is no verb"),
        }
    };
    (status, words != [777; 8] || [ids.count, hits.count, end] != [777; 3])
}

#[test]
fn a_call_refuses_callbacks_of_which_it_can_use_none() {
    extern "C" fn hit(_: *mut c_void, _: u32, _: *const CulletRay) -> f32 {
        0.0
    }
    extern "C" fn distance(_: *mut c_void, _: u32, _: *const f32) -> f32 {
        0.0
    }
    let (refine, refine_distance) = (Some("query.refine:"), Some("query.refine_distance:"));
    in_scene_and_store(interleaved(CULLET_SPHERES, &[Sphere::new([0.0; 3], 1.0)]), 1, |plain| {
        let queries = [
            CulletQuery { refine: Some(hit), ..plain },
            CulletQuery { refine_distance: Some(distance), ..plain },
            CulletQuery { refine: Some(hit), refine_distance: Some(distance), ..plain },
        ];
        // The member that the message names, for each query that is refused.
        for (verb, blamed) in [
            ("cull", [refine, refine_distance, refine]),
            ("overlap", [refine, refine_distance, refine]),
            ("nearest", [refine, None, None]),
            ("cast", [None, refine_distance, None]),
            ("cast_any", [None, refine_distance, None]),
            ("cast_all", [None, refine_distance, None]),
            ("invalid", [None; 3]),
        ] {
            for (query, blamed) in queries.iter().zip(blamed) {
                if let Some(member) = blamed {
                    assert_eq!(call(verb, query), (CULLET_ERROR_INVALID, false), "{verb}");
                    assert!(message().contains(member), "{verb}: {}", message());
                } else {
                    assert_eq!(call(verb, query), (CULLET_OK, true), "{verb}");
                }
            }
        }
    });
}
