//! Pairs from scratch.

use std::ffi::c_void;
use std::ptr::null;

use cullet::{Capsules, PairFinder, PairOptions};
use cullet_c::*;

use crate::calls::*;
use crate::level::*;
use crate::world::*;

/// Keeps the first five pairs in the `Vec` at `pairs`.
pub unsafe extern "C" fn keep_five(pairs: *mut c_void, a: u32, b: u32) -> i32 {
    // SAFETY: the tests pass such a `Vec`.
    let pairs = unsafe { &mut *pairs.cast::<Vec<[u32; 2]>>() };
    pairs.push([a, b]);
    (pairs.len() < 5).into()
}

#[test]
fn pairs_are_found_within_and_between_containers() {
    extern "C" fn rising(_: *mut c_void, a: u32, b: u32) -> i32 {
        (a + 9 < b).into()
    }
    let (world, capsules) = (World::of_balls(), each(80, |i| capsule(i + 300)));
    let (mut c, mut scratch, mut finder) =
        (CulletStore::default(), CulletScratch::default(), PairFinder::new());
    // SAFETY: the handle is borrowed, and there are 80 capsules.
    ok(unsafe { cullet_store_fill(&mut c, &in_threes(CULLET_CAPSULES, &capsules), 80) });
    let (scene, store, rust) =
        (&raw const world.c, &raw const c, capsules.iter().copied().collect::<Capsules>());
    let none = CulletPairSearch { scratch: &mut scratch, ..blank() };
    let given = CulletPairOptions { within: 2.0, filter: Some(rising), ..blank() };
    let options = PairOptions::new().contact_distance(2.0).filter(&|a, b| a + 9 < b);
    for (search, expected) in [
        (CulletPairSearch { scene, ..none }, finder.find(&world.rust, &options).unwrap().to_vec()),
        (CulletPairSearch { store, ..blank() }, finder.find(&rust, &options).unwrap().to_vec()),
        (
            CulletPairSearch { scene, other_store: store, ..none },
            finder.find((&world.rust, &rust), &options).unwrap().to_vec(),
        ),
        (
            CulletPairSearch { store, other_scene: scene, ..none },
            finder.find((&rust, &world.rust), &options).unwrap().to_vec(),
        ),
    ] {
        let mut visited: Vec<[u32; 2]> = Vec::new();
        // SAFETY: the handles are borrowed, and the visitor gets its `Vec`.
        unsafe {
            same(&listed(|out| cullet_find_pairs(&search, &given, out)), &expected, 9);
            ok(cullet_visit_pairs(&search, &given, Some(keep_five), (&raw mut visited).cast()));
        }
        assert_eq!(visited, expected[..5]);
    }

    let (search, limited) =
        (CulletPairSearch { scene, ..none }, CulletPairOptions { limit: 3, ..given });
    // SAFETY: the handles are borrowed, and no visitor is called.
    unsafe {
        let find = |search, options| cullet_find_pairs(&search, &options, &mut no_room());
        refused(CULLET_ERROR_TOO_MANY, "pairs", find(search, limited));
        refused(
            CULLET_ERROR_NULL,
            "neither",
            find(CulletPairSearch { other_scene: scene, ..none }, given),
        );
        refused(
            CULLET_ERROR_INVALID,
            "a scene and a store",
            find(CulletPairSearch { store, ..search }, given),
        );
        refused(
            CULLET_ERROR_INVALID,
            "filter_version",
            find(search, CulletPairOptions { filter_version: 1, ..given }),
        );
        refused(
            CULLET_ERROR_INVALID,
            "REFRESH",
            find(search, CulletPairOptions { flags: CULLET_REFRESH, ..given }),
        );
        refuses(CULLET_ERROR_INVALID, "limit", |user| {
            cullet_visit_pairs(&search, &limited, Some(keep_five), user)
        });
        refuses(CULLET_ERROR_NULL, "visitor", |user| {
            cullet_visit_pairs(&search, null(), None, user)
        });
        let all = finder.find(&world.rust, &PairOptions::new()).unwrap();
        same(&listed(|out| cullet_find_pairs(&search, null(), out)), all, 9);
    }
}
