//! One order on every level and thread count.

use cullet::{Aabbs, Broadphase, PairFinder, PairOptions, Scene, SimdLevel, Sphere, Spheres};

use crate::common::World;
use crate::replay::Pair;

/// Small, so that there can be enough for every search to be shared between threads.
fn dust(world: &mut World) -> Sphere {
    Sphere::new(world.point(), world.scale * world.rng.range(0.0, 0.03))
}

/// Every list that a few frames give, as it comes.
fn transcript(options: &PairOptions) -> Vec<Vec<Pair>> {
    let (mut world, mut finder, mut lists) = (World::new(3), PairFinder::new(), Vec::new());
    let boxes: Aabbs = (0..26_000).map(|_| dust(&mut world).bounds()).collect();
    let balls: Spheres = (0..6_000).map(|_| dust(&mut world)).collect();
    lists.push(finder.find(&boxes, options).unwrap().to_vec());
    lists.push(finder.find(&balls, &options.contact_distance(0.5)).unwrap().to_vec());
    lists.push(finder.find((&balls, &boxes), options).unwrap().to_vec());
    assert!(finder.find(&boxes, &options.limit(lists[0].len() - 1)).is_err());
    assert_eq!(finder.find(&boxes, &options.limit(lists[0].len())).unwrap(), lists[0]);

    let mut scene: Scene = (0..).zip(balls.iter()).collect();
    let mut broadphase = Broadphase::new();
    for movers in [0, 800, 10, 6_000, 800] {
        let mut edit = scene.edit();
        for _ in 0..movers {
            edit.set(world.rng.below(6_000) as u32, dust(&mut world).bounds());
        }
        edit.commit();
        broadphase.update(&scene, options).unwrap();
        let events = broadphase.events();
        lists.extend([events.began, events.ended, events.pairs].map(<[_]>::to_vec));
    }
    lists
}

#[test]
fn pairs_and_events_come_in_one_order_on_every_level() {
    let expected = transcript(&PairOptions::new());
    assert!(expected[..4].iter().all(|list| list.len() > 1000));
    for level in SimdLevel::available() {
        assert!(transcript(&PairOptions::new().simd(level)) == expected, "{level}");
    }
}

#[cfg(feature = "parallel")]
#[test]
fn pairs_and_events_come_in_one_order_on_any_number_of_threads() {
    let expected = transcript(&PairOptions::new());
    for threads in [1, 2, 8] {
        let pool = crate::common::pool(threads);
        let lists = pool.install(|| transcript(&PairOptions::new().parallel()));
        let difference = lists.iter().zip(&expected).position(|(a, b)| a != b);
        assert_eq!(difference, None, "on {threads} threads");
    }
}
