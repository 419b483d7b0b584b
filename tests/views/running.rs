//! Threads, jobs and memory.

use cullet::{Job, Jobs, Scene, Seen, Sphere, View, Visibility};

use crate::common::{World, usage};
use crate::model::{Change, Mix};
use crate::spec::Spec;
use crate::stage::Stage;

/// Enough to be shared between threads.
fn views(world: &mut World) -> Vec<View> {
    (0..64).map(|_| Spec::random(world).view()).collect()
}

fn with_any() -> Visibility {
    let mut visibility = Visibility::new();
    visibility.set_any(true);
    visibility
}

#[track_caller]
fn assert_same(found: &Visibility, expected: &Visibility) {
    fn results(seen: &Seen) -> impl PartialEq {
        (seen.ids(), seen.levels(), seen.bits(), seen.entered(), seen.left(), seen.changed())
    }
    assert!(found.views().iter().map(results).eq(expected.views().iter().map(results)));
    assert_eq!(found.any(), expected.any());
}

#[test]
fn jobs_give_the_serial_results_however_they_are_run() {
    let mut stage = Stage::new(World::new(1), Mix::CROWD, 1500);
    let views = views(&mut stage.model.world);
    let [mut serial, mut scoped, mut partial] = [(); 3].map(|()| with_any());
    for _ in 0..8 {
        stage.play();
        stage.scene.cull_views(&views, &mut serial);
        stage.scene.cull_views_with(&views, &mut scoped, |jobs| {
            assert_eq!(jobs.len(), views.len());
            let mut shares = [(); 3].map(|()| Vec::new());
            jobs.enumerate().for_each(|(index, job)| shares[index % 3].push(job));
            std::thread::scope(|scope| {
                for share in shares {
                    scope.spawn(|| share.into_iter().rev().for_each(Job::run));
                }
            });
        });
        assert_same(&scoped, &serial);
        let some = |jobs: Jobs| jobs.step_by(3).take(9).for_each(Job::run);
        stage.scene.cull_views_with(&views, &mut partial, some);
        assert_same(&partial, &serial);
    }
}

#[cfg(feature = "parallel")]
#[test]
fn rayon_gives_the_serial_results_on_any_number_of_threads() {
    for threads in [1, 2, 8] {
        let mut stage = Stage::new(World::new(2), Mix::CROWD, 1500);
        let (views, pool) = (views(&mut stage.model.world), crate::common::pool(threads));
        let mut serial = with_any();
        let mut parallel = serial.clone();
        parallel.set_parallel(true);
        for _ in 0..5 {
            stage.play();
            stage.scene.cull_views(&views, &mut serial);
            pool.install(|| stage.scene.cull_views(&views, &mut parallel));
            assert_same(&parallel, &serial);
        }
    }
}

#[test]
fn a_warm_call_allocates_nothing() {
    let mut stage = Stage::new(World::new(3), Mix::CROWD, 1000);
    let (views, mut visibility) = (views(&mut stage.model.world), with_any());
    let some: Vec<_> = stage.model.objects.clone().into_iter().take(100).collect();
    let set = |(id, (shape, properties))| Change::SetWith(id, shape, properties);
    let start: Vec<_> = some.iter().cloned().map(set).collect();
    let moved: Vec<_> =
        some.iter().zip(some.iter().rev()).map(|(a, b)| set((a.0, b.1.clone()))).collect();
    let mut round = || {
        [(&moved, 0..64), (&start, 0..64), (&moved, 5..20), (&start, 0..0)].map(|(edits, some)| {
            stage.commit(edits.clone());
            usage(|| stage.scene.cull_views(&views[some], &mut visibility)).calls
        })
    };
    // The objects become movers in the first round.
    round();
    round();
    assert_eq!([round(), round()], [[0; 4]; 2]);
}

#[test]
fn results_that_are_not_asked_for_take_no_memory() {
    let bytes = |first_id: u32, view: View, mut visibility: Visibility| {
        let scene: Scene = (0..1000).map(|index| (first_id + index, [0.0; 3])).collect();
        usage(|| scene.cull_views(&[view], &mut visibility)).bytes
    };
    let view = || View::sphere(Sphere::new([0.0; 3], 1.0));
    let plain = bytes(0, view(), Visibility::new());
    assert_eq!(bytes(4_000_000_000, view(), Visibility::new()), plain);
    assert!(bytes(0, view(), with_any()) > plain);
    for asking in [view().with_bits(), view().with_history(), view().with_order([0.0; 3])] {
        assert!(bytes(0, asking, Visibility::new()) > plain);
    }
}
