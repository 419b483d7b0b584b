//! Memory follows the recent results and the live objects.

use cullet::{Aabb, Aabbs, Bits, Broadphase, Classes, Containment, Draws, Frustum, Ids, Lists};
use cullet::{Manifolds, Obb, PairFinder, PairOptions, Properties, Queries, Scene, Shape};
use cullet::{Sphere, View, Visibility};
use glam::{Vec3, vec3};

use crate::common::{EVERYWHERE, held_bytes, usage};
use crate::cube;
use crate::model::check_scene;

/// The calls in a row that must use little, and the few that a result lingers for.
const PATIENCE: u32 = 256 + 3;

const KIB: usize = 1 << 10;

fn spot(index: u32) -> Vec3 {
    let axis = |step: f64| (f64::from(index) * step).fract() as f32;
    vec3(axis(0.819_172_513_4), axis(0.671_043_606_7), axis(0.549_700_477_9)) * 400.0
}

fn cubes(count: u32) -> Scene {
    (0..count).map(|id| (id, cube(spot(id), 0.5))).collect()
}

/// Holds a `T` to the rule, given a call that uses much of it or little.
#[track_caller]
fn follows_its_use<T: Default>(mut call: impl FnMut(&mut T, bool), shrink_to_fit: fn(&mut T)) {
    let mut after = |calls: &[(bool, u32)]| {
        let mut kept = T::default();
        calls.iter().for_each(|&(much, count)| (0..count).for_each(|_| call(&mut kept, much)));
        kept
    };
    let (fresh, peak) = (held_bytes(after(&[(false, 3)])), held_bytes(after(&[(true, 3)])));
    assert!(peak > 20 * (fresh + KIB), "the peak is only {peak} bytes, against {fresh}");
    let quiet = held_bytes(after(&[(true, 3), (false, PATIENCE)]));
    assert!(quiet <= 3 * fresh + 4 * KIB, "{quiet} bytes stay, against {fresh}");
    let mut kept = after(&[(true, 3), (false, 3)]);
    shrink_to_fit(&mut kept);
    let shrunk = held_bytes(kept);
    assert!(shrunk <= 3 * fresh + 4 * KIB, "{shrunk} bytes stay on request, against {fresh}");

    // A peak that comes back, even after longer than that, is soon left its memory.
    let mut kept = after(&[(true, 3), (false, 400), (true, 3), (false, 400), (true, 3)]);
    let again = usage(|| (1..=404).for_each(|index| call(&mut kept, index > 400)));
    assert_eq!(again.calls, 0);
}

fn reach(much: bool) -> Aabb {
    if much { EVERYWHERE } else { Aabb::new([0.0; 3], [9.0; 3]) }
}

#[test]
fn outputs_follow_their_results() {
    let scene = cubes(60_000);
    follows_its_use(|ids, much| scene.overlap(reach(much), ids), Ids::shrink_to_fit);
    follows_its_use(|bits, much| scene.overlap(reach(much), bits), Bits::shrink_to_fit);
    follows_its_use(|lists, much| scene.overlap_each(&[reach(much)], lists), Lists::shrink_to_fit);
    let (scene, ball) =
        (cubes(12_000), |much| Sphere::new([0.0; 3], if much { 999.0 } else { 30.0 }));
    follows_its_use(|found, much| scene.contacts(ball(much), 0.0, found), Manifolds::shrink_to_fit);
}

#[test]
fn clearing_an_output_counts_as_a_query_that_found_nothing() {
    #[track_caller]
    fn check<T: Default + PartialEq>(fill: impl Fn(&mut T), clear: fn(&mut T)) {
        let mut out = T::default();
        fill(&mut out);
        assert!(out != T::default());
        clear(&mut out);
        assert!(out == T::default());
        assert_eq!(usage(|| fill(&mut out)).calls, 0);
        (0..PATIENCE).for_each(|_| clear(&mut out));
        assert_eq!(held_bytes(out), 0);
    }
    // A set keeps the first scene's ids as a sorted list, and the second's as words.
    let scene: Scene = (0..6000).map(|id| (id << 16, cube(spot(id), 0.5))).collect();
    let dense: Scene = (0..6000).map(|id| (id << 5, cube(spot(id), 0.5))).collect();
    let (ball, everything) = (Sphere::new([0.0; 3], 999.0), Frustum::from_planes(&[]).unwrap());
    let mut visibility = Visibility::new();
    scene.cull_views(&[View::sphere(ball)], &mut visibility);
    check(|ids| scene.overlap(ball, ids), Ids::clear);
    check(|lists| scene.overlap_each(&[ball], lists), Lists::clear);
    check(|bits| scene.overlap(ball, bits), Bits::clear);
    check(|classes| dense.cull(&everything, classes), Classes::clear);
    check(|found| scene.contacts(ball, 0.0, found), Manifolds::clear);
    check(|draws| visibility.views()[0].group_by(|id| id % 7, draws), Draws::clear);
}

#[test]
fn a_visibility_follows_what_each_view_sees_and_how_many_there_are() {
    let scene = cubes(20_000);
    let view =
        |radius| View::sphere(Sphere::new([0.0; 3], radius)).with_history().with_order([0.0; 3]);
    let (wide, narrow, many) = ([view(1e4).with_bits()], [view(9.0)], vec![view(9.0); 400]);
    for peak in [&wide[..], &many] {
        let cull = |visibility: &mut _, much| {
            scene.cull_views(if much { peak } else { &narrow }, visibility);
        };
        follows_its_use(cull, Visibility::shrink_to_fit);
    }
}

#[test]
fn a_broadphase_and_a_finder_follow_their_pairs() {
    let pile =
        |last: f32| (0..400).map(|id| (id, cube([last * id as f32, 0.0, 0.0], 0.5))).collect();
    let (scenes, options): ([Scene; 2], _) = ([3.0, 0.0].map(pile), PairOptions::new());
    let update = |broadphase: &mut Broadphase, much: bool| {
        broadphase.update(&scenes[usize::from(much)], &options).unwrap();
        broadphase.events();
    };
    follows_its_use(update, Broadphase::shrink_to_fit);
    let find = |finder: &mut PairFinder, much: bool| {
        finder.find(&scenes[usize::from(much)], &options).unwrap();
    };
    follows_its_use(find, PairFinder::shrink_to_fit);

    let boxes: Aabbs = (0..20_000).map(|id| cube(spot(id), 0.1).bounds()).collect();
    let find = |finder: &mut PairFinder, much| {
        finder.find(&boxes.range(..if much { 20_000 } else { 20 }), &options).unwrap();
    };
    follows_its_use(find, PairFinder::shrink_to_fit);
}

#[test]
fn a_store_and_a_scene_follow_their_objects() {
    let count = |much| if much { 20_000 } else { 50 };
    let refill = |store: &mut Aabbs, much| {
        store.refill((0..count(much)).map(|id| cube(spot(id), 0.5).bounds()));
    };
    follows_its_use(refill, Aabbs::shrink_to_fit);
    let refill = |scene: &mut Scene, much| {
        let mut edit = scene.edit();
        edit.clear();
        edit.extend((0..count(much)).map(|id| (id, cube(spot(id), 0.5))));
    };
    follows_its_use(refill, Scene::shrink_to_fit);
}

#[test]
fn a_scene_that_shrank_is_small_and_its_clones_are_at_once() {
    let object = |id: u32| {
        let shape: Shape = match id % 3 {
            0 => cube(spot(id), 0.5),
            1 => Sphere::new(spot(id), 0.5).into(),
            _ => Obb::new(spot(id), [0.5; 3], [0.6, 0.0, 0.0, 0.8]).into(),
        };
        (id, shape, Properties::new().with_layers(3).with_range(0.0, 9.0).with_anchor(spot(id)))
    };
    let survivors = || (0..60_000).step_by(200).map(object);
    let fresh = held_bytes(survivors().collect::<Scene>());
    for commits in [1, 100] {
        let mut scene: Scene = (0..60_000).map(object).collect();
        for part in 0..commits {
            scene
                .edit()
                .remove_each((0..60_000).filter(|id| id % 200 > 0 && id / 7 % commits == part));
        }
        let clone = scene.clone();
        (0..PATIENCE).for_each(|_| scene.edit().commit());
        let objects: Vec<_> = survivors().map(|(id, shape, _)| (id, shape)).collect();
        assert!(scene.iter().eq(clone.iter()));
        for scene in [scene, clone] {
            check_scene(&scene, &objects, &crate::common::World::new(1).probes(2));
            assert!(
                survivors().all(|(id, _, properties)| scene.properties(id) == Some(properties))
            );
            let held = held_bytes(scene);
            assert!(held < 5 * fresh, "{held} bytes, against {fresh}");
        }
    }
}

#[test]
fn a_clone_has_no_spare_memory() {
    let (scene, mut ids, mut store) = (cubes(20_000), Ids::new(), Aabbs::new());
    for much in [true, false] {
        scene.overlap(reach(much), &mut ids);
        store.refill(ids.iter().map(|&id| scene.get(id).unwrap().bounds()));
    }
    assert!(held_bytes((ids.clone(), store.clone())) < KIB);
    assert!(ids.clone() == ids && store.clone().iter().eq(store.iter()) && !ids.is_empty());
}

#[test]
fn sets_of_ids_with_generations_are_as_small_as_their_results() {
    let id = |index: u32| (index % 64) << 24 | index;
    let scene: Scene = (0..1000).map(|index| (id(index), cube(spot(index), 0.5))).collect();
    let everything = Frustum::from_planes(&[]).unwrap();
    let (mut classes, mut visibility) = (Classes::new(), Visibility::new());
    visibility.set_any(true);
    let views = vec![View::frustum(everything.clone()).with_bits(); 2];
    let taken = usage(|| {
        scene.cull(&everything, &mut classes);
        scene.cull_views(&views, &mut visibility);
    });
    assert!(taken.bytes < 100 << 10, "{taken:?}");

    let mut ids: Vec<_> = (0..1000).map(id).collect();
    ids.sort_unstable();
    for bits in [classes.inside(), visibility.any().unwrap(), visibility.views()[1].bits().unwrap()]
    {
        assert!(bits.count() == 1000 && bits.iter().eq(ids.iter().copied()));
        assert!(ids.iter().all(|&id| bits.contains(id) && !bits.contains(id ^ 1 << 24)));
    }
    assert_eq!([id(63), 63].map(|id| classes.get(id)), [Containment::Inside, Containment::Outside]);
}

#[test]
fn words_are_right_for_any_ids_and_free_for_dense_ones() {
    let mut bits = Bits::new();
    for (spacing, is_dense) in [(1, true), (100, false), (3, true), (70, false)] {
        let scene: Scene = (0..30_000).map(|index| (index * spacing, [index as f32; 3])).collect();
        scene.overlap([29_999.0; 3], &mut bits);
        let last = 29_999 * spacing as usize;
        assert_eq!(usage(|| _ = bits.words()).calls == 0, is_dense);
        let (word, before) = bits.words().split_last().unwrap();
        assert!(*word == 1 << (last % 64) && before.len() == last / 64);
        assert!(before.iter().all(|&word| word == 0));
    }
}

/// A crowd that wanders is in another thread's share each frame.
#[cfg(feature = "parallel")]
#[test]
fn threads_keep_memory_in_step_with_the_result() {
    let held = |threads: usize| {
        let (mut scene, mut broadphase, mut lists) =
            (cubes(30_000), Broadphase::new(), Lists::new());
        crate::common::pool(threads).install(|| {
            for frame in 0..60 {
                scene.edit().extend((0..400).map(|id| (id, cube(spot(frame), 0.5))));
                broadphase.refresh();
                broadphase.update(&scene, &PairOptions::new().parallel()).unwrap();
                let mut blasts = [Aabb::EMPTY; 6400];
                blasts[frame as usize * 100..][..3].fill(EVERYWHERE);
                scene.query().parallel().overlap_each(&blasts, &mut lists);
            }
        });
        [held_bytes(broadphase), held_bytes(lists)]
    };
    let serial = held(1);
    for shared in [2, 8].map(held) {
        assert!((0..2).all(|k| shared[k] < 4 * serial[k]), "{shared:?} bytes, against {serial:?}");
    }
}
