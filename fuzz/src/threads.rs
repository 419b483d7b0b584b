//! The pool, and what sharing work with it must not change.

use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

use cullet::{Hits, Ids, Manifolds, Queries, Query, Ray, Scene, Sphere};

use crate::common::Probe;
use crate::model::Change;

/// Starts the pool, with the same number of threads on any machine.
///
/// # Panics
///
/// Unless even a batch of two rays is shared, as it is under `--cfg fuzzing`. At the library's
/// usual thresholds hardly any of the fuzzer's scenes would be.
pub fn start() {
    rayon::ThreadPoolBuilder::new().num_threads(3).build_global().expect("threads can be started");
    let scene: Scene = [(0, Sphere::new([0.0; 3], 1.0))].into_iter().collect();
    let (threads, arrival) = (Mutex::new(Vec::new()), Condvar::new());
    let wait_for_another = |_| {
        let mut threads = threads.lock().unwrap();
        threads.push(thread::current().id());
        arrival.notify_all();
        let wait = arrival.wait_timeout_while(threads, Duration::from_secs(60), |t| t.len() < 2);
        assert!(!wait.unwrap().1.timed_out(), "small work is not shared: use `--cfg fuzzing`");
        true
    };
    let rays = [Ray::new([0.0; 3], [1.0; 3]); 2];
    scene.query().parallel().filter(&wait_for_another).cast_each(&rays, &mut Vec::new());
}

/// `query`, shared with the pool if `parallel` is set.
pub fn shared(query: Query, parallel: bool) -> Query {
    if parallel { query.parallel() } else { query }
}

/// Asserts that threads leave the order of unsorted results as it is.
pub fn check_order(query: Query, probes: &[Probe]) {
    let listed = |query: Query, probe: &Probe| {
        let (mut ids, mut hits, mut manifolds) = (Ids::new(), Hits::new(), Manifolds::new());
        match probe {
            Probe::Cull(frustum) => query.cull(frustum, &mut ids),
            Probe::Overlap(shape) => query.overlap(shape, &mut ids),
            Probe::Ray(ray) => query.cast_all(ray, &mut hits),
            Probe::Sweep(sweep) => query.cast_all(sweep, &mut hits),
            Probe::Contacts { shape, margin } => query.contacts(shape, *margin, &mut manifolds),
            Probe::Nearest { .. } | Probe::Pairs(_) | Probe::Bodies(_) => {}
        }
        let touched = manifolds.iter().map(|manifold| manifold.ids[1]);
        Vec::from_iter(ids.iter().copied().chain(hits.iter().map(|hit| hit.id)).chain(touched))
    };
    for probe in probes {
        assert_eq!(listed(query.parallel(), probe), listed(query, probe), "{probe:?}");
    }
}

/// Makes `changes` as one parallel commit.
pub fn commit(scene: &mut Scene, changes: &[Change]) {
    let mut edit = scene.edit().parallel();
    for change in changes {
        match change {
            Change::SetAll(shapes) => edit.par_set_all(|id| shapes.get(&id)),
            _ => change.apply(&mut edit),
        }
    }
}
