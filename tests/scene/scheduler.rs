//! An engine's own scheduler, and a pool that has other things to do.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use cullet::{Broadphase, Jobs, PairOptions, Queries, Ray, Scene, Shape};

use crate::common::Rng;
use crate::cube;

const LEN: u32 = 30_000;

fn body(id: u32, frame: u32) -> Shape {
    let mut rng = Rng::new(id.into());
    cube(rng.vector() * 30.0 + rng.vector() * (0.1 * frame as f32), 0.5)
}

fn rays() -> Vec<Ray> {
    let mut rng = Rng::new(1);
    (0..3000).map(|_| Ray::new(rng.vector() * 30.0, rng.vector())).collect()
}

#[test]
fn a_scheduler_gets_the_work_of_edits_queries_and_pairs_and_changes_nothing() {
    let calls = AtomicUsize::new(0);
    // It leaves a third of its jobs to the caller.
    let schedule = |jobs: Jobs| {
        calls.fetch_add(1, Relaxed);
        let most = jobs.len() * 2 / 3;
        thread::scope(|scope| jobs.take(most).for_each(|job| drop(scope.spawn(|| job.run()))));
    };
    let was_called = || calls.swap(0, Relaxed) > 0;
    let (mut plain, mut shared) = (Scene::new(), Scene::new());
    plain.edit().extend((0..LEN).map(|id| (id, body(id, 0))));
    shared.edit().scheduler(&schedule).extend((0..LEN).map(|id| (id, body(id, 0))));
    assert!(was_called());
    for frame in 1..6 {
        let moved = |id| (id % 4 != 0).then(|| body(id, frame));
        plain.edit().set_all(moved);
        shared.edit().scheduler(&schedule).par_set_all(moved);
        assert!(was_called() && plain.iter().eq(&shared));

        let [mut first, mut second] = [Vec::new(), Vec::new()];
        plain.cast_each(&rays(), &mut first);
        shared.query().scheduler(&schedule).cast_each(&rays(), &mut second);
        assert!(was_called() && first == second);

        let [mut first, mut second] = [Broadphase::new(), Broadphase::new()];
        first.update(&plain, &PairOptions::new()).unwrap();
        second.update(&shared, &PairOptions::new().scheduler(&schedule)).unwrap();
        assert!(was_called() && first.pairs() == second.pairs());
    }
}

#[test]
fn a_scheduler_that_swallows_a_panic_does_not_get_half_an_answer() {
    let scene: Scene = (0..LEN).map(|id| (id, body(id, 0))).collect();
    let careless =
        |jobs: Jobs| jobs.for_each(|job| drop(catch_unwind(AssertUnwindSafe(|| job.run()))));
    let asked = AtomicUsize::new(0);
    let filter = |_| asked.fetch_add(1, Relaxed) != 100 || panic!("once");
    let query = scene.query().scheduler(&careless).filter(&filter);
    assert!(catch_unwind(AssertUnwindSafe(|| query.cast_each(&rays(), &mut Vec::new()))).is_err());
}

/// Whether queries find every object where it is in this `frame`.
fn has_all(scene: &Scene, frame: u32) -> bool {
    let fresh: Scene = (0..LEN).map(|id| (id, body(id, frame))).collect();
    let [mut hits, mut expected] = [Vec::new(), Vec::new()];
    scene.cast_each(&rays(), &mut hits);
    fresh.cast_each(&rays(), &mut expected);
    hits == expected && fresh.iter().all(|(id, shape)| scene.get(id) == Some(shape))
}

#[test]
fn a_scheduler_that_panics_in_a_commit_loses_no_object() {
    let (mut scene, mut panics) = (Scene::new(), 0);
    // The first commit builds the still tree, and a later one groups the movers.
    for frame in 0..6 {
        let objects = (0..LEN).map(|id| (id, body(id, frame)));
        let edit = || scene.edit().scheduler(&|_| panic!("no threads")).extend(objects);
        panics += usize::from(catch_unwind(AssertUnwindSafe(edit)).is_err());
        scene.edit().commit();
        assert!(has_all(&scene, frame), "in frame {frame}");
    }
    assert!(panics >= 2);
}

#[test]
fn moves_before_a_panic_count_although_another_set_all_follows() {
    let mut scene = Scene::new();
    (0..5).for_each(|frame| scene.edit().extend((0..LEN).map(|id| (id, body(id, frame)))));
    assert!(has_all(&scene, 4));
    let mut edit = scene.edit();
    let moved = |id| Some(if id + 1 < LEN { body(id, 30) } else { panic!("bad mesh") });
    assert!(catch_unwind(AssertUnwindSafe(|| edit.set_all(moved))).is_err());
    edit.set_all(|_| None::<Shape>);
    edit.commit();
    let is_found =
        |id| scene.query().filter(&|found| found == id).overlap_any(scene.get(id).unwrap());
    assert!(scene.get(7) == Some(body(7, 30)) && (0..100).all(is_found));
}

#[cfg(feature = "parallel")]
#[test]
fn a_parallel_call_does_not_wait_for_a_busy_pool() {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    let scene: Scene = (0..LEN).map(|id| (id, body(id, 0))).collect();
    let (mut serial, mut shared) = (Vec::new(), Vec::new());
    scene.cast_each(&rays(), &mut serial);
    let (pool, (started, has_started), (release, released)) =
        (crate::common::pool(2), channel(), channel::<()>());
    // One worker is held until the other has made its calls. The time only turns a hang into a
    // failure.
    pool.spawn(move || {
        started.send(()).unwrap();
        _ = released.recv_timeout(Duration::from_secs(60));
    });
    has_started.recv().unwrap();
    pool.install(|| {
        (0..200).for_each(|_| scene.query().parallel().cast_each(&rays()[..600], &mut shared))
    });
    assert!(release.send(()).is_ok() && shared == serial[..600]);
}
