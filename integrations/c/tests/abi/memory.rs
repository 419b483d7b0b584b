//! Handles give their memory back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{null, null_mut};

use cullet_c::*;

use crate::world::*;

thread_local!(static LIVE: Cell<isize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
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
