//! Handles keep their memory for warm calls, and give it back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{null, null_mut};

use cullet_c::*;

use crate::calls::Buffer;
use crate::casts::casts;
use crate::characters::{character, controller, settings};
use crate::level::*;
use crate::options::at_rest;
use crate::world::*;

thread_local!(static LIVE: Cell<isize> = const { Cell::new(0) });
thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE.set(LIVE.get() + layout.size() as isize);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get() - layout.size() as isize);
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn every_handle_shrinks_to_what_it_still_holds() {
    const MANY: usize = 20_000;
    let bead = |id: usize| [id as f32, 0.0, 0.0, 0.5];
    let beads: Vec<_> = (0..MANY).map(bead).collect();
    let (shapes, lamp) = (interleaved(CULLET_SPHERES, &beads), [0.0, 0.0, 0.0, 1e6]);
    let view = CulletView { flags: CULLET_VIEW_HISTORY, sphere: lamp.as_ptr(), ..blank() };
    let before = LIVE.get();
    let (mut scene, mut store) = (CulletScene::default(), CulletStore::default());
    let (mut pairs, mut seen) = (CulletBroadphase::default(), CulletVisibility::default());
    // SAFETY: the handles are borrowed, and there are at least as many shapes as each call says.
    unsafe {
        for count in [MANY, 3, 3] {
            let clear = CulletChange { action: CULLET_CHANGE_CLEAR, ..blank() };
            edit(&mut scene, &[clear, setting(shapes, count)]);
            ok(cullet_store_fill(&mut store, &shapes, count));
            ok(cullet_broadphase_update(&mut pairs, &scene, null()));
            ok(cullet_visibility_update(&mut seen, &scene, &view, 1, 0));
        }
        let mut held = LIVE.get();
        let mut gives_back = |status| {
            ok(status);
            std::mem::replace(&mut held, LIVE.get()) - LIVE.get() >= 4 * MANY as isize
        };
        assert!(gives_back(cullet_scene_shrink_to_fit(&mut scene)));
        assert!(gives_back(cullet_store_shrink_to_fit(&mut store)));
        assert!(gives_back(cullet_broadphase_shrink_to_fit(&mut pairs)));
        assert!(gives_back(cullet_visibility_shrink_to_fit(&mut seen)));
        assert!(LIVE.get() - before < 20_000, "{} bytes", LIVE.get() - before);
        assert_eq!(read_ids(|ids| cullet_visibility_read(&seen, 0, 0, ids)).len(), 3);
        assert_eq!(cullet_scene_shrink_to_fit(null_mut()), CULLET_ERROR_NULL);
    }
}

#[test]
fn warm_calls_allocate_nothing() {
    let (level, mut scratch, mut copy) =
        (Level::new(), CulletScratch::default(), CulletScene::default());
    let (mut seen, mut player, walker) =
        (CulletVisibility::default(), character(at(3), Some(3)), controller(settings()));
    let (query, capsules, ways) =
        (CulletQuery { scratch: &mut scratch, ..level.query() }, each(4, capsule), each(4, at));
    let (from, pairs, frustum) =
        (in_threes(CULLET_CAPSULES, &capsules), [[0u32, 3], [4, 5], [1, 6]], camera().0);
    let (rays, pairs, who, how) =
        (casts(points(&ways), &ways), field(&pairs), [&raw mut player], [&raw const walker]);
    let steps = CulletSteps {
        characters: field(&who),
        controllers: field(&how),
        wanted: field(const { &[[0.0f32; 3]] }),
        ..blank()
    };
    let search = CulletPairSearch { scene: query.scene, scratch: query.scratch, ..blank() };
    let (view, mut room, mut more) =
        (CulletView { frustum: &frustum, ..blank() }, vec![0u64; ROOM], [0u32; 99]);
    let mut buffer = Buffer { data: room.as_mut_ptr(), capacity: 999, count: 0 };
    let (out, list) = (buffer.data, &raw mut buffer);
    let mut ids = CulletIds { data: more.as_mut_ptr(), capacity: 99, count: 0 };
    // SAFETY: the inputs are as many as the calls say, and the room holds any result.
    let counts = [(); 3].map(|()| unsafe {
        let before = ALLOCATIONS.get();
        ok(cullet_cast_surface(&query, &rays, 4, out.cast()));
        ok(cullet_cast_surface_all(&query, &rays, 4, list.cast(), null_mut()));
        ok(cullet_nearest_surface(&query, &from, 4, 1.0, out.cast()));
        ok(cullet_overlap_any(&query, &from, 4, out.cast()));
        ok(cullet_cull_bits(&query, &frustum, list.cast(), null_mut()));
        ok(cullet_contacts(&query, &from, 4, 0.1, list.cast(), null_mut()));
        ok(cullet_contacts_of(&query, pairs, 3, 0.1, list.cast()));
        ok(cullet_closest_of(&query, pairs, 3, out.cast()));
        ok(cullet_impacts_of(&query, pairs, 3, Some(at_rest), out.cast()));
        ok(cullet_find_pairs(&search, null(), list.cast()));
        ok(cullet_step(&query, &steps, 1, out.cast()));
        ok(cullet_visibility_update(&mut seen, query.scene, &view, 1, 0));
        ok(cullet_visibility_draws(&mut seen, 0, None, null_mut(), list.cast(), &mut ids));
        ok(cullet_scene_copy(&mut copy, query.scene));
        ALLOCATIONS.get() - before
    });
    assert!(counts[0] > 0 && counts[2] == 0, "{counts:?}");
}

#[test]
fn a_scratch_keeps_no_geometry_alive() {
    let (scene, mut scratch, heights) =
        (CulletScene::default(), CulletScratch::default(), each(9999, |i| i as f32));
    let (query, before) =
        (CulletQuery { scene: &scene, scratch: &mut scratch, ..blank() }, LIVE.get());
    let (land, mut blocked) = ([cullet_geometry_new()], 0);
    let placed = shapes(CULLET_AFFINE_GEOMETRIES, &[field(&land)]);
    // SAFETY: there is one of each input, and the geometry is freed last.
    unsafe {
        ok(cullet_height_field_build(land[0], field(&heights), 99, 99, 1.0, 1.0));
        ok(cullet_cast_any(&query, &casts(placed, &[[1.0; 3]]), 1, &mut blocked));
        ok(cullet_overlap(&query, &placed, 1, &mut crate::calls::no_room(), null_mut()));
        assert!(LIVE.get() - before > 4 * 99 * 99);
        cullet_geometry_free(land[0]);
    }
    assert!(LIVE.get() - before < 99 * 99, "{} bytes", LIVE.get() - before);
}
