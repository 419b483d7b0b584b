//! An option that a call cannot honour is refused.

use std::ffi::c_void;
use std::ptr::null_mut;

use cullet_c::*;

use crate::calls::*;
use crate::casts::casts;
use crate::characters::{controller, settings};
use crate::detail::lamp;
use crate::level::*;
use crate::sun::sun;
use crate::world::*;

extern "C" fn hit(_: *mut c_void, _: u32, _: *const CulletRay) -> f32 {
    0.0
}

extern "C" fn distance(_: *mut c_void, _: u32, _: *const f32) -> f32 {
    0.0
}

pub extern "C" fn at_rest(_: *mut c_void, _: u32, _: *mut CulletVelocity) {}

#[test]
fn a_query_takes_only_the_options_that_its_call_can_use() {
    let (level, origin, pair, sphere) = (Level::new(), [[0.0f32; 3]], [[3u32, 4]], [ball(0)]);
    let (point, solid, pair) =
        (points(&origin), interleaved(CULLET_SPHERES, &sphere), field(&pair));
    let (ray, sweep, plain) = (casts(point, &origin), casts(solid, &origin), level.query());
    let (mut room, mut seen, mut player) =
        (vec![0u64; ROOM], CulletVisibility::default(), CulletCharacter::default());
    let mut buffer = Buffer { data: room.as_mut_ptr(), capacity: 500, count: 0 };
    let (out, list, seen, walker) =
        (buffer.data, &raw mut buffer, &raw mut seen, controller(settings()));
    let (who, how) = ([&raw mut player], [&raw const walker]);
    let steps = CulletSteps {
        characters: field(&who),
        controllers: field(&how),
        wanted: field(&origin),
        ..blank()
    };
    let options = [
        ('r', CulletQuery { refine: Some(hit), ..plain }),
        ('d', CulletQuery { refine_distance: Some(distance), ..plain }),
        ('t', CulletQuery { flags: CULLET_FRONT_FACES, ..plain }),
        ('t', CulletQuery { triangle_layers: &1, ..plain }),
        ('c', CulletQuery { flags: CULLET_CROSSINGS, ..plain }),
        ('s', CulletQuery { flags: CULLET_SORTED, ..plain }),
        ('b', CulletQuery { refine: Some(hit), flags: CULLET_FRONT_FACES, ..plain }),
    ];
    // Each call, after the letters of the options that it takes.
    // SAFETY: there is one of each input, and the room holds any result.
    let calls: [(&str, &dyn Fn(*const CulletQuery) -> CulletStatus); 23] = unsafe {
        [
            ("rtsb", &|q| cullet_cast(q, &ray, 1, out.cast(), null_mut())),
            ("rts", &|q| cullet_cast(q, &ray, 1, out.cast(), out.add(9).cast())),
            ("rtcsb", &|q| cullet_cast_all(q, &ray, 1, list.cast(), null_mut())),
            ("rtsb", &|q| cullet_cast_all(q, &sweep, 1, list.cast(), null_mut())),
            ("ts", &|q| cullet_cast_surface(q, &ray, 1, out.cast())),
            ("tcs", &|q| cullet_cast_surface_all(q, &ray, 1, list.cast(), null_mut())),
            ("ts", &|q| cullet_cast_surface_all(q, &sweep, 1, list.cast(), null_mut())),
            ("dts", &|q| cullet_nearest_to_shapes(q, &point, 1, 1, 9.0, list.cast(), null_mut())),
            ("ts", &|q| cullet_nearest_to_shapes(q, &solid, 1, 1, 9.0, list.cast(), null_mut())),
            ("ts", &|q| cullet_nearest_surface(q, &solid, 1, 9.0, out.cast())),
            ("ts", &|q| cullet_overlap_any(q, &solid, 1, out.cast())),
            ("ts", &|q| cullet_overlap_bits(q, &solid, list.cast())),
            ("ts", &|q| cullet_contacts(q, &solid, 1, 0.0, list.cast(), null_mut())),
            ("t", &|q| cullet_contacts_of(q, pair, 1, 0.0, list.cast())),
            ("t", &|q| cullet_filter_pairs(q, pair, 1, list.cast())),
            ("ts", &|q| cullet_closest_of(q, pair, 1, out.cast())),
            ("ts", &|q| cullet_impacts_of(q, pair, 1, Some(at_rest), out.cast())),
            ("ts", &|q| cullet_step(q, &steps, 1, out.cast())),
            ("s", &|q| cullet_cull(q, &ahead(), list.cast())),
            ("s", &|q| cullet_cull_bits(q, &ahead(), list.cast(), null_mut())),
            ("s", &|q| cullet_cull_views(q, &lamp().0, 1, seen)),
            ("s", &|q| cullet_get(q, pair, 1, out.cast())),
            ("rds", &|q| cullet_invalid(q, list.cast())),
        ]
    };
    for (index, (takes, call)) in calls.into_iter().enumerate() {
        for (letter, query) in &options {
            let status = if takes.contains(*letter) { CULLET_OK } else { CULLET_ERROR_INVALID };
            assert_eq!(call(query), status, "call {index} with {letter}: {}", message());
        }
    }
}

#[test]
fn a_view_takes_only_the_members_that_it_can_use() {
    let (world, store, mut seen) =
        (World::of_balls(), CulletStore::default(), CulletVisibility::default());
    let (good, frustum) = (lamp().0, camera().0);
    let sun = sun(&frustum);
    let cascade = CulletView { kind: CULLET_VIEW_CASCADE, sun: &sun, ..blank() };
    // SAFETY: the handles are borrowed, and the views' pointers lead to locals.
    let mut update =
        |query: CulletQuery, view| unsafe { cullet_cull_views(&query, &view, 1, &mut seen) };
    for (bad, words) in [
        (CulletView { sun: &sun, ..good }, "a sun"),
        (CulletView { cascade: 1, ..good }, "a sun"),
        (CulletView { receiver_count: 1, ..good }, "receivers"),
        (CulletView { frustum: &frustum, ..cascade }, "a frustum"),
        (CulletView { direction: [1.0; 3], ..cascade }, "a light"),
        (CulletView { face: 1, ..cascade }, "a light"),
        (CulletView { cascade: 2, ..cascade }, "no cascade 2"),
        (CulletView { occlusion_camera: &frustum, ..good }, "occlusion_camera"),
        (CulletView { flags: CULLET_VIEW_OCCLUSION, ..good }, ""),
        (
            CulletView { flags: CULLET_VIEW_CASTERS_ONLY | CULLET_VIEW_NON_CASTERS, ..good },
            "casters",
        ),
        (CulletView { focal_length: 2.0, origin: std::ptr::null(), ..good }, "focal_length"),
        (CulletView { focal_length: 2.0, magnification: 2.0, ..good }, "focal_length"),
        (CulletView { focal_length: f32::NAN, ..good }, "focal_length"),
        (CulletView { magnification: -1.0, ..good }, "magnification"),
        (CulletView { hysteresis: 1.5, ..good }, "hysteresis"),
    ] {
        refused(CULLET_ERROR_INVALID, words, update(world.sorted_query(), bad));
    }
    let occluded = CulletView { flags: CULLET_VIEW_OCCLUSION, focal_length: 2.0, ..cascade };
    ok(update(world.sorted_query(), occluded));
    refused(
        CULLET_ERROR_INVALID,
        "without a scene",
        update(CulletQuery { store: &store, ..blank() }, occluded),
    );
}
