//! Predicates on pairs.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cullet::{Aabb, PairFinder, PairOptions, Scene};

use crate::replay::{Replay, sorted};

fn cube(x: f32) -> Aabb {
    Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0])
}

/// A hundred cubes, of which only 0 and 1, and 2 and 3, overlap.
fn two_pairs() -> Scene {
    (0..100).map(|id| (id, cube(10.0 * if id < 4 { id / 2 } else { id } as f32))).collect()
}

#[test]
fn a_new_answer_counts_however_many_other_objects_move() {
    let [yes, no] = [true, false].map(|answer| move |_, _| answer);
    for movers in [0, 1, 30] {
        let (mut scene, mut replay) = (two_pairs(), Replay::default());
        for (frame, (filter, pairs)) in [(&no, 0), (&yes, 2), (&no, 0)].into_iter().enumerate() {
            scene
                .edit()
                .extend((50..50 + movers).map(|id| (id, cube((10 * id + frame as u32) as f32))));
            replay.update(&scene, &PairOptions::new().filter(filter));
            assert_eq!(replay.broadphase.pairs().len(), pairs, "with {movers} movers");
        }
    }
}

#[test]
fn under_one_version_only_the_pairs_of_movers_are_asked_about() {
    let (mut scene, mut replay, asked) = (two_pairs(), Replay::default(), AtomicUsize::new(0));
    let update = |replay: &mut Replay, scene: &Scene, version: u64| {
        let filter = |a, _| asked.fetch_add(1, Relaxed) < usize::MAX && u64::from(a) != version;
        replay.update(scene, &PairOptions::new().filter(&filter).filter_version(version));
        (asked.swap(0, Relaxed), sorted(replay.broadphase.pairs()))
    };
    assert_eq!(update(&mut replay, &scene, 0), (2, vec![[2, 3]]));
    assert_eq!(update(&mut replay, &scene, 0), (0, vec![[2, 3]]));
    scene.edit().set(3, cube(10.5));
    assert_eq!(update(&mut replay, &scene, 0), (1, vec![[2, 3]]));
    assert_eq!(update(&mut replay, &scene, 2), (2, vec![[0, 1]]));
    replay.broadphase.refresh();
    assert_eq!(update(&mut replay, &scene, 2), (2, vec![[0, 1]]));
    assert_eq!(replay.update(&scene, &PairOptions::new().filter_version(2))[0], [[2, 3]]);
}

#[test]
fn every_filter_applies() {
    let (scene, mut replay): (Scene, _) =
        ((0..6).map(|id| (id, cube(0.0))).collect(), Replay::default());
    let filters = [0, 1, 2, 3].map(|id| move |a, _| a != id);
    let mut options = PairOptions::new().filter_version(7);
    for (filter, pairs) in filters.iter().zip([10, 6, 3, 1]) {
        options = options.filter(filter);
        replay.update(&scene, &options);
        assert_eq!(replay.broadphase.pairs().len(), pairs);
        assert_eq!(PairFinder::new().find(&scene, &options).unwrap().len(), pairs);
    }
}

#[test]
#[should_panic(expected = "more than 4 filters")]
fn a_fifth_filter_is_refused() {
    let _ = (0..5).fold(PairOptions::new(), |options, _| options.filter(&|_, _| true));
}
