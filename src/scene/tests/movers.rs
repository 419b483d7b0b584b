//! Objects join the movers and leave them, and only queries that need a tree pay for one.

use std::sync::{Arc, Barrier};

use glam::{Vec3, Vec3Swizzles};

use super::common::{EVERYWHERE, Rng};
use super::cube;
use crate::counts::counted;
use crate::{
    Aabb, Broadphase, Ids, PairFinder, PairOptions, Queries, Ray, Scene, Shape, Sphere, View,
    Visibility,
};

const LEN: u32 = 4000;

/// Where a cube is in some frame. They drift, and now and then one jumps.
fn body(id: u32, frame: u32) -> Shape {
    let mut rng = Rng::new(u64::from(id + (id + frame) / 100 * LEN));
    cube(rng.vector() * 16.0 + rng.vector() * (0.02 * frame as f32), 0.5)
}

fn world() -> Scene {
    (0..LEN).map(|id| (id, body(id, 0))).collect()
}

fn move_some(scene: &mut Scene, ids: impl IntoIterator<Item = u32>, frame: u32) {
    scene.edit().extend(ids.into_iter().map(|id| (id, body(id, frame))));
}

/// A world in which every tenth object has kept moving.
fn busy_world() -> Scene {
    let mut scene = world();
    (1..=3).for_each(|frame| move_some(&mut scene, (0..LEN).step_by(10), frame));
    scene
}

/// All that shows the order inside a scene.
fn orders(scene: &Scene) -> (Vec<u32>, Vec<[u32; 2]>) {
    let mut ids = Vec::new();
    scene.overlap(EVERYWHERE, &mut ids);
    ids.extend(scene.iter().map(|(id, _)| id));
    (ids, PairFinder::new().find(scene, &PairOptions::new()).unwrap().to_vec())
}

#[test]
fn the_third_move_in_a_row_makes_a_mover_and_a_long_rest_a_still_object() {
    let mut scene = world();
    for (frame, movers) in [(1, 0), (2, 0), (3, 1000)] {
        move_some(&mut scene, 0..1000, frame);
        assert_eq!(scene.mover_count(), movers);
    }
    let counts: Vec<_> = (4..200)
        .map(|frame| {
            move_some(&mut scene, 0..10, frame);
            scene.mover_count()
        })
        .collect();
    assert_eq!((counts[62], counts[195]), (1000, 10));
    assert!(counts.windows(2).all(|pair| pair[0] - pair[1] <= 1000 / 64 + 16));
    scene.validate();
}

#[test]
fn an_object_that_stops_and_starts_stays_a_mover() {
    let mut scene = busy_world();
    for frame in 4..400 {
        move_some(&mut scene, (0..LEN).step_by(10).filter(|_| frame % 50 < 2), frame);
        assert_eq!(scene.mover_count(), LEN as usize / 10);
    }
}

#[test]
fn objects_that_move_now_and_then_stay_where_they_are() {
    let (mut scene, mut rng) = (world(), Rng::new(1));
    for frame in 1..300 {
        move_some(&mut scene, (0..LEN / 20).map(|_| rng.below(LEN as usize) as u32), frame);
        assert_eq!(scene.mover_count(), 0);
    }
}

#[test]
fn clones_share_the_still_objects_until_one_changes_them() {
    let mut scene = busy_world();
    let saved = scene.clone();
    let is_shared =
        |scene: &Scene| Arc::ptr_eq(scene.still.as_ref().unwrap(), saved.still.as_ref().unwrap());
    let before = orders(&saved);
    (4..200).for_each(|frame| {
        scene.edit().set_all(|id| Some(body(id, if id % 10 == 0 { frame } else { 0 })))
    });
    assert!(is_shared(&scene));
    move_some(&mut scene, [1], 9);
    assert!(!is_shared(&scene) && saved.get(1) == Some(body(1, 0)));
    assert_eq!(orders(&saved), before);
}

#[test]
fn only_the_first_query_that_needs_a_tree_makes_one() {
    let (mut scene, mut visibility) = (busy_world(), Visibility::new());
    let views = View::point_light([0.0; 3], 9.0).unwrap();
    let frame = counted(|| {
        move_some(&mut scene, (0..LEN).step_by(10), 4);
        scene.cull_views(&views, &mut visibility);
    });
    assert_eq!((frame.indexed, frame.streamed), (0, 400));
    let cast = |scene: &Scene| counted(|| _ = scene.cast(&Ray::new([0.0; 3], Vec3::X))).indexed;
    assert_eq!([cast(&scene), cast(&scene)], [400, 0]);
    move_some(&mut scene, [1], 5);
    assert_eq!(cast(&scene), 0, "no mover has changed");
}

#[test]
fn an_unchanged_view_does_not_walk_unchanged_objects_again() {
    let (mut scene, mut visibility) = (busy_world(), Visibility::new());
    let mut walks = |scene: &Scene, radius| {
        let (views, mut fresh) = ([View::sphere(Sphere::new([0.0; 3], radius))], Visibility::new());
        scene.cull_views(&views, &mut fresh);
        let visits = counted(|| scene.cull_views(&views, &mut visibility)).visits;
        assert_eq!(visibility.views()[0].ids(), fresh.views()[0].ids());
        visits > 0
    };
    assert!(walks(&scene, 9.0));
    move_some(&mut scene, (0..LEN).step_by(10), 99);
    assert!(!walks(&scene, 9.0) && !walks(&scene.clone(), 9.0));
    assert!(walks(&scene, 10.0));
    scene.edit().set(1, cube([0.0; 3], 1.0));
    assert!(walks(&scene, 10.0) && walks(&world(), 10.0));
}

#[test]
fn the_order_does_not_depend_on_which_frames_had_queries() {
    let (mut asked, mut left_alone, mut rng) = (world(), world(), Rng::new(2));
    for frame in 1..250 {
        let (first, gone) = (frame * 7, rng.below(LEN as usize) as u32);
        for scene in [&mut asked, &mut left_alone] {
            let mut edit = scene.edit();
            edit.extend((first..first + 900).map(|id| (id, body(id, frame))));
            edit.set(first + frame % 800, Aabb::EMPTY);
            edit.remove(gone);
        }
        asked.overlap([0.0; 3], &mut Ids::new());
        if frame % 25 == 0 {
            assert!(asked.mover_count() > 800 && orders(&asked) == orders(&left_alone.clone()));
            asked.validate();
        }
    }
}

#[test]
fn many_threads_can_make_the_first_query() {
    let mut scene = busy_world();
    for frame in 4..40 {
        move_some(&mut scene, (0..LEN).step_by(10), frame);
        let (expected, start) = (orders(&scene.clone()), Barrier::new(4));
        let ask = || {
            start.wait();
            assert!(orders(&scene) == expected);
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(ask))));
    }
}

#[test]
fn a_broadphase_joins_the_movers_and_links_its_pairs_bit_by_bit() {
    let cell =
        |id: u32, shift| cube([id % 40, id / 40 % 40, id / 1600].map(|k| k as f32 + shift), 0.5);
    let mut scene: Scene = (0..64_000).map(|id| (id, cell(id, 0.0))).collect();
    let (mut broadphase, options) = (Broadphase::new(), PairOptions::new());
    broadphase.update(&scene, &options).unwrap();
    for frame in 1..8 {
        scene.edit().extend((0..64_000).step_by(19).map(|id| (id, cell(id, 0.1 * frame as f32))));
        let counts = counted(|| broadphase.update(&scene, &options).unwrap());
        let pairs = broadphase.pairs().len();
        assert!(counts.linked <= if frame < 5 { 0 } else { pairs / 16 }, "{counts:?}");
        assert_eq!(counts.steps == 0, frame >= 3, "only objects that search one by one take steps");
        assert_eq!(pairs, PairFinder::new().find(&scene, &options).unwrap().len());
        if frame == 4 {
            broadphase = broadphase.clone();
        }
    }
}

#[test]
fn movers_that_all_go_the_same_way_keep_their_groups() {
    let (mut scene, drift) = (world(), |id| Rng::new(u64::from(id)).vector().zxy() * 0.02);
    let at = |id, frame: u32| body(id, 0).translated(drift(id) * frame as f32);
    (1..=6).for_each(|frame| scene.edit().set_all(|id| Some(at(id, frame))));
    // They have drifted since they were grouped, so new groups would show in the order.
    let before = orders(&scene).0;
    for way in (1..=20).map(|step| Vec3::X * 50.0 * step as f32) {
        scene.edit().set_all(|id| Some(at(id, 6).translated(way)));
        assert!(orders(&scene).0 == before);
    }
}

#[test]
fn a_large_crowd_joins_the_movers_whole_and_in_the_order_of_its_ids() {
    let ids = || (0..24_000).filter(|id| id % 8 != 0);
    let mut scene: Scene = (0..24_000).map(|id| (id, body(id, 0))).collect();
    (1..=2).for_each(|frame| move_some(&mut scene, ids(), frame));
    let mut edit = scene.edit();
    edit.extend(ids().rev().chain([5]).map(|id| (id, body(id, 3))));
    edit.remove(1);
    edit.commit();
    assert!(scene.mover_ids().eq(ids().skip(1)));
    assert!((2..24_000).all(|id| scene.get(id) == Some(body(id, 3 * u32::from(id % 8 != 0)))));
    scene.validate();
}
