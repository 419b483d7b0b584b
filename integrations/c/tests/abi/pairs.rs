//! The broadphase: its filter, its limit, static objects and misuse.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cullet::{Broadphase, PairOptions, Properties, Sphere};
use cullet_c::*;

use crate::world::*;

/// The current pairs, those that began and those that ended.
type Lists = [Vec<[u32; 2]>; 3];

/// Two broadphases that get the same updates.
#[derive(Default)]
struct Both {
    c: CulletBroadphase,
    rust: Broadphase,
}

impl Both {
    fn update_c(&mut self, scene: *const CulletScene, options: &CulletPairOptions) -> CulletStatus {
        // SAFETY: the handle is borrowed, and the other pointers are null or the test's.
        unsafe { cullet_broadphase_update(&mut self.c, scene, options) }
    }

    #[track_caller]
    fn update(&mut self, world: &World, c: CulletPairOptions, rust: PairOptions) -> Lists {
        ok(self.update_c(&world.c, &c));
        self.rust.update(&world.rust, &rust).unwrap();
        self.lists()
    }

    /// The lists, on which both must agree.
    #[track_caller]
    fn lists(&mut self) -> Lists {
        let lists = [CULLET_LIST_CURRENT, CULLET_LIST_BEGAN, CULLET_LIST_ENDED].map(|list| {
            let mut data = vec![[0; 2]; ROOM];
            let mut pairs =
                CulletPairs { data: data.as_mut_ptr().cast(), capacity: ROOM, count: 0 };
            // SAFETY: the handle is borrowed, and the buffer has the room that it claims.
            ok(unsafe { cullet_broadphase_read(&mut self.c, list, &mut pairs) });
            data.truncate(pairs.count);
            data
        });
        let events = self.rust.events();
        assert_eq!(lists, [events.pairs, events.began, events.ended]);
        lists
    }
}

/// A world whose last update filled all three lists.
fn with_events() -> (World, Both) {
    let (mut world, mut both) = (World::of_balls(), Both::default());
    both.update(&world, blank(), PairOptions::new());
    world.set(0..20, |id| ball(id + 500));
    assert!(both.update(&world, blank(), PairOptions::new()).iter().all(|list| list.len() > 1));
    (world, both)
}

/// Tells `a` from `b`, so that swapping them would show.
fn accepts(divisor: &AtomicU32, a: u32, b: u32) -> bool {
    !(a + b / 2).is_multiple_of(divisor.load(Relaxed))
}

unsafe extern "C" fn filter(divisor: *mut c_void, a: u32, b: u32) -> i32 {
    // SAFETY: the test passes its divisor.
    let divisor = unsafe { &*divisor.cast() };
    // Any number but zero is true in C.
    if accepts(divisor, a, b) { -256 } else { 0 }
}

#[test]
fn a_filter_with_a_version_gives_new_answers_after_a_refresh() {
    for flags in [0, CULLET_PARALLEL] {
        let (world, mut both, divisor) = (World::of_balls(), Both::default(), AtomicU32::new(2));
        let user = (&raw const divisor).cast_mut().cast();
        let c =
            CulletPairOptions { flags, filter: Some(filter), user, filter_version: 7, ..blank() };
        let predicate = |a, b| accepts(&divisor, a, b);
        let rust = PairOptions::new().filter(&predicate).filter_version(7);
        let [before, ..] = both.update(&world, c, rust);

        divisor.store(3, Relaxed);
        assert_eq!(both.update(&world, c, rust), [before, vec![], vec![]]);
        both.rust.refresh();
        let refresh = CulletPairOptions { flags: flags | CULLET_REFRESH, ..c };
        let [_, began, ended] = both.update(&world, refresh, rust);
        assert!(!began.is_empty() && !ended.is_empty());
    }
}

#[test]
fn a_replaced_filter_counts_at_once_however_many_others_move() {
    extern "C" fn no(_: *mut c_void, _: u32, _: u32) -> i32 {
        0
    }
    extern "C" fn yes(_: *mut c_void, _: u32, _: u32) -> i32 {
        1
    }
    // Only the first two touch.
    let row = |y| move |id: u32| Sphere::new([4.0 * id.max(1) as f32, y, 0.0], 1.0);
    let versioned = |version| match version {
        0 => PairOptions::new(),
        _ => PairOptions::new().filter_version(version),
    };
    for [first, second] in [[0, 0], [1, 2], [1, 0], [0, 1], [1, 1 << 32 | 1]] {
        for movers in [0, 1, COUNT / 2] {
            let (mut world, mut both) = (World::default(), Both::default());
            world.set(0..COUNT, row(0.0));
            let c = CulletPairOptions { filter: Some(no), filter_version: first, ..blank() };
            assert!(both.update(&world, c, versioned(first).filter(&|_, _| false))[0].is_empty());

            world.set(COUNT - movers..COUNT, row(0.5));
            let c = CulletPairOptions { filter: Some(yes), filter_version: second, ..blank() };
            let lists = both.update(&world, c, versioned(second).filter(&|_, _| true));
            assert_eq!(lists, [vec![[0, 1]], vec![[0, 1]], vec![]], "{first} to {second}");
        }
    }
}

#[test]
fn passing_the_limit_keeps_the_pairs_and_the_next_success_reports_the_change() {
    let (mut world, mut both) = with_events();
    let [before, ..] = both.lists();
    world.set(COUNT..COUNT + 5, |id| ball(id - COUNT + 50));
    let mut unlimited = Broadphase::new();
    unlimited.update(&world.rust, &PairOptions::new()).unwrap();
    let needed = unlimited.pairs().len();

    let limited = |limit| CulletPairOptions { limit, ..blank() };
    assert_eq!(both.update_c(&world.c, &limited(needed - 1)), CULLET_ERROR_TOO_MANY);
    both.rust.update(&world.rust, &PairOptions::new().limit(needed - 1)).unwrap_err();
    assert_eq!(both.lists(), [before.clone(), vec![], vec![]]);

    let [now, began, _] = both.update(&world, limited(needed), PairOptions::new().limit(needed));
    assert_eq!((now.len(), began.len()), (needed, needed - before.len()));
}

#[test]
fn two_static_objects_are_not_paired_under_the_default_options() {
    let (mut world, mut both) = (World::of_balls(), Both::default());
    both.update(&world, blank(), PairOptions::new());
    let flags: Vec<_> = (0..COUNT).map(|id| id % 2 * CULLET_OBJECT_STATIC).collect();
    let change = CulletChange { flags: field(&flags), ..blank() };
    world.set_properties(change, |id| Properties::new().with_static(id % 2 == 1));

    // SAFETY: the handles are borrowed, and the options may be null.
    ok(unsafe { cullet_broadphase_update(&mut both.c, &world.c, null()) });
    both.rust.update(&world.rust, &PairOptions::new()).unwrap();
    let [_, _, ended] = both.lists();
    assert!(!ended.is_empty() && ended.as_flattened().iter().all(|id| id % 2 == 1));
}

#[test]
fn a_refused_update_leaves_the_pairs_and_their_events() {
    let (mut world, mut both) = with_events();
    world.set(20..40, |id| ball(id + 500));
    let good = CulletPairOptions { flags: CULLET_REFRESH, ..blank() };
    for (options, status) in [
        (CulletPairOptions { size: 0, ..good }, CULLET_ERROR_INVALID),
        (CulletPairOptions { flags: CULLET_SORTED, ..good }, CULLET_ERROR_UNSUPPORTED),
        (CulletPairOptions { within: -1.0, ..good }, CULLET_ERROR_INVALID),
        (CulletPairOptions { within: f32::NAN, ..good }, CULLET_ERROR_INVALID),
        (CulletPairOptions { within: f32::INFINITY, ..good }, CULLET_ERROR_INVALID),
    ] {
        assert_eq!(both.update_c(&world.c, &options), status);
        both.lists();
    }
    assert_eq!(both.update_c(null(), &good), CULLET_ERROR_NULL);
    // SAFETY: null is refused, and the rest is borrowed.
    assert_eq!(unsafe { cullet_broadphase_update(null_mut(), &world.c, &good) }, CULLET_ERROR_NULL);
    both.lists();
    both.update(&world, blank(), PairOptions::new());
}

#[test]
fn a_refused_read_writes_only_the_count_that_a_short_buffer_needs() {
    let (_, mut both) = with_events();
    let lists = both.lists();
    let mut untouched = vec![[777u32; 2]; ROOM];
    let (handle, data) = (&raw mut both.c, untouched.as_mut_ptr().cast());
    let read = |handle, list, data, capacity| {
        let mut pairs = CulletPairs { data, capacity, count: 777 };
        // SAFETY: each pointer is null or leads to a local, which has at least that capacity.
        (unsafe { cullet_broadphase_read(handle, list, &mut pairs) }, pairs.count)
    };
    for (list, needed) in (0..).zip(lists.iter().map(Vec::len)) {
        assert_eq!(read(handle, list, data, needed - 1), (CULLET_ERROR_SHORT_BUFFER, needed));
        assert_eq!(read(handle, list, null_mut(), 0), (CULLET_ERROR_SHORT_BUFFER, needed));
    }
    assert_eq!(read(null_mut(), 0, data, ROOM), (CULLET_ERROR_NULL, 777));
    assert_eq!(read(handle, 0, null_mut(), ROOM), (CULLET_ERROR_NULL, 777));
    assert_eq!(read(handle, 3, data, ROOM), (CULLET_ERROR_UNSUPPORTED, 777));
    // SAFETY: the handle is a local, and null is refused.
    assert_eq!(unsafe { cullet_broadphase_read(handle, 0, null_mut()) }, CULLET_ERROR_NULL);
    assert_eq!(untouched, vec![[777; 2]; ROOM]);
    assert_eq!(both.lists(), lists);
}
