//! Threads change nothing but who does the work.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

use cullet::{Bits, Frustum, Hits, Ids, Lists, Pairs, Queries, Query, Ray, Shape, Sphere, Store};
use cullet::{Manifolds, Velocity};
use rayon::prelude::*;

use crate::common::{Expected, Order, Probe, Stored, World};
use crate::common::{numbered, placed, pool, sort_spatially, store};

for_each_store!(
    large_stores_answer_alike_on_any_number_of_threads,
    large_batches_answer_alike_on_any_number_of_threads,
    large_work_is_shared,
);

/// Enough objects that a single query is shared.
fn large<T>() -> usize {
    3_500_000 / size_of::<T>()
}

fn large_stores_answer_alike_on_any_number_of_threads<T: Stored>() {
    let mut world = World::new(1);
    let mut probes = world.probes(1);
    probes.retain(|probe| !matches!(probe, Probe::Nearest { .. }));
    probes.extend([3, 50].map(|count| Probe::Nearest {
        from: [9.0; 3].into(),
        count,
        within: 80.0,
    }));
    let mut small = World { scale: 4.0, ..World::new(2) };
    let mut shapes: Vec<_> =
        (0..large::<T>()).map(|_| placed(small.shape(T::FORM), world.point())).collect();
    sort_spatially(&mut shapes[..large::<T>() * 9 / 10]);
    // Copies of one object in different parts make ties.
    for shape in world.objects(T::FORM, 40, &probes).iter().cycle().take(80) {
        shapes[world.rng.below(large::<T>())] = shape.clone();
    }
    shapes[5000] = world.nasty(T::FORM);
    let objects = numbered(&shapes);
    probes.extend(world.pairs(&objects, 5000));
    let store = store::<T>(&shapes);
    Expected::new(&objects, &probes).check_threads(store.query(), Order::ById);

    let mut part = objects[777..objects.len() - 99].to_vec();
    part.retain(|(id, shape)| id % 3 > 0 || !shape.is_valid());
    let range = store.range(777..objects.len() as u32 - 99);
    Expected::new(&part, &probes)
        .check_threads(range.query().filter(&|id| id % 3 > 0), Order::ById);
}

fn large_batches_answer_alike_on_any_number_of_threads<T: Stored>() {
    let mut world = World::new(3);
    let mut probes = world.probes(40);
    probes.extend((0..1100).map(|_| Probe::Ray(world.ray())));
    probes.extend((0..700).map(|_| Probe::Overlap(world.sphere().into())));
    probes.extend(world.nasty_probes(2));
    let shapes = world.objects(T::FORM, 200, &probes);
    let store = store::<T>(&shapes);
    Expected::new(&numbered(&shapes), &probes).check_threads(store.query(), Order::ById);
}

const BALL: Sphere = Sphere { center: [0.0; 3], radius: 1e4 };
const RAY: Ray = Ray { origin: [0.0; 3], direction: [1.0; 3], t_max: 1.0 };

/// Every verb, with batches of the given size. Each finds all of [`crowd`].
const VERBS: [fn(Query, usize); 16] = [
    |query, _| query.cull(&Frustum::from_planes(&[]).unwrap(), &mut Ids::new()),
    |query, _| query.overlap(BALL, &mut Bits::new()),
    |query, _| _ = query.cast(&RAY),
    |query, _| _ = query.cast_any(&RAY),
    |query, _| query.cast_all(&RAY, &mut Hits::new()),
    |query, _| query.nearest([0.0; 3], 2, 1.0, &mut Hits::new()),
    |query, size| query.overlap_each(&vec![BALL; size], &mut Lists::new()),
    |query, size| query.cast_each(&vec![RAY; size], &mut Vec::new()),
    |query, size| query.cast_any_each(&vec![RAY; size], &mut Vec::new()),
    |query, size| query.cast_all_each(&vec![RAY; size], &mut Lists::new()),
    |query, size| query.nearest_each(&vec![[0.0; 3]; size], 2, 1.0, &mut Lists::new()),
    |query, size| query.filter_pairs(&vec![[0, 1]; size], &mut Pairs::new()),
    |query, size| query.cast_surface_each(&vec![RAY; size], &mut Vec::new()),
    |query, size| query.contacts_of(&vec![[0, 1]; size], 0.0, &mut Manifolds::new()),
    |query, size| query.closest_of(&vec![[0, 1]; size], &mut Vec::new()),
    |query, size| query.impacts_of(&vec![[0, 1]; size], |_| Velocity::default(), &mut Vec::new()),
];

/// Copies of one object at the origin.
fn crowd<T: Stored>(len: usize) -> Store<T> {
    let mut world = World::new(4);
    let mut shapes = std::iter::repeat_with(|| placed(world.shape(T::FORM), glam::Vec3::ZERO));
    let shape = shapes.find(|shape: &Shape| shape.overlaps([0.0; 3])).unwrap();
    std::iter::repeat_n(T::of(&shape), len).collect()
}

/// How many threads call the filter. The first waits for a second, for up to `patience`.
fn threads_used(query: Query, patience: Duration, run: impl Fn(Query)) -> usize {
    let (seen, joined) = (Mutex::new(HashSet::new()), Condvar::new());
    let filter = |_| {
        let mut seen = seen.lock().unwrap();
        if seen.insert(thread::current().id()) {
            joined.notify_all();
            drop(joined.wait_timeout_while(seen, patience, |seen| seen.len() < 2));
        }
        true
    };
    run(query.filter(&filter));
    seen.into_inner().unwrap().len()
}

fn large_work_is_shared<T: Stored>() {
    let (many, few) = (crowd::<T>(large::<T>()), crowd::<T>(4));
    pool(2).install(|| {
        for (index, verb) in VERBS.into_iter().enumerate() {
            let query = if index < 6 { many.query() } else { few.query() };
            let used = threads_used(query.parallel(), Duration::from_secs(60), |q| verb(q, 5000));
            assert_eq!(used, 2, "verb {index}");
        }
    });
}

#[test]
fn small_work_and_serial_work_stay_on_the_calling_thread() {
    let (many, few) = (crowd::<Sphere>(large::<Sphere>()), crowd::<Sphere>(1000));
    let pause = Duration::from_millis(20);
    pool(2).install(|| {
        for (index, verb) in VERBS.into_iter().enumerate() {
            for query in [few.query().parallel(), many.query()] {
                assert_eq!(threads_used(query, pause, |q| verb(q, 2)), 1, "verb {index}");
            }
        }
    });
}

#[test]
fn parallel_queries_finish_inside_a_busy_pool() {
    let balls = crowd::<Sphere>(large::<Sphere>());
    for threads in [1, 2] {
        let found = |_| {
            let mut bits = Bits::new();
            balls.query().parallel().overlap(BALL, &mut bits);
            bits.count()
        };
        let total: usize = pool(threads).install(|| (0..16).into_par_iter().map(found).sum());
        assert_eq!(total, 16 * balls.len());
    }
}
