//! What searches allocate.

use std::ops::ControlFlow;

use cullet::{Aabb, Aabbs, Broadphase, Error, PairFinder, PairOptions, Scene, Spheres};

use crate::cap::capped;
use crate::common::{World, held_bytes, usage};
use crate::model::{Change, Mix, sparse};
use crate::stage::Stage;

const MIB: usize = 1 << 20;

#[test]
fn a_warm_finder_allocates_nothing() {
    let mut world = World::new(1);
    let boxes: Aabbs = (0..1500).map(|_| world.aabb()).collect();
    let balls: Spheres = (0..700).map(|_| world.sphere()).collect();
    let scene = Stage::new(world, Mix::CROWD, 500).scene;
    let (mut finder, options) = (PairFinder::new(), PairOptions::new());
    let mut search = || {
        finder.find(&boxes, &options).unwrap();
        finder.find(&balls.range(100..), &options.contact_distance(1.0)).unwrap();
        finder.find((&boxes, &balls), &options).unwrap();
        finder.find(&scene, &options).unwrap();
        finder.visit(&boxes, &options, |_| ControlFlow::<()>::Continue(())).unwrap();
    };
    search();
    assert_eq!(usage(search).calls, 0);
}

#[test]
fn a_warm_broadphase_allocates_nothing() {
    for ids in [|index| index, sparse] {
        let mut stage = Stage::new(World::new(2), Mix { ids, ..Mix::CROWD }, 1000);
        let (start, mut broadphase) = (stage.clone(), Broadphase::new());
        // The same frames each round, so that counts stay within their earlier peaks.
        let mut round = || {
            let removal = Change::RemoveEach(stage.model.objects.keys().copied().collect());
            stage.commit([removal].into_iter().chain(start.model.snapshot()));
            stage.model = start.model.clone();
            let frame = |movers| {
                stage.stir(movers);
                let update = || {
                    broadphase.update(&stage.scene, &PairOptions::new()).unwrap();
                    broadphase.events();
                };
                usage(update).calls
            };
            [0, 30, 60, 1000, 5, 0, 500, 700, 40].map(frame)
        };
        // Which objects are movers takes some rounds to settle.
        (0..4).for_each(|_| _ = round());
        assert_eq!([round(), round()], [[0; 9]; 2], "with ids such as {}", ids(1));
    }
}

#[test]
fn ids_in_the_billions_cost_little() {
    let point = [1.0; 3];
    let mut scene: Scene = (0..60).map(|index| (u32::MAX - index * 70_000_000, point)).collect();
    let mut broadphase = Broadphase::new();
    capped(MIB, || {
        broadphase.update(&scene, &PairOptions::new()).unwrap();
        scene.edit().remove(u32::MAX);
        broadphase.update(&scene, &PairOptions::new()).unwrap();
    });
    assert_eq!(broadphase.events().ended.len(), 59);
}

fn heap() -> impl Iterator<Item = Aabb> {
    std::iter::repeat_n(Aabb::new([0.0; 3], [1.0; 3]), 100_000)
}

#[track_caller]
fn assert_too_many<T>(result: Result<T, Error>, most: usize) {
    assert!(matches!(result, Err(Error::TooMany { what: "pairs", limit, .. }) if limit == most));
}

#[test]
fn five_billion_pairs_stop_a_finder_at_its_limit() {
    let (boxes, mut finder): (Aabbs, _) = (heap().collect(), PairFinder::new());
    let options = PairOptions::new().limit(MIB);
    capped(48 * MIB, || {
        assert_too_many(finder.find(&boxes, &options), MIB);
        assert_too_many(finder.find((&boxes, &boxes), &options), MIB);
        assert_eq!(finder.find(&boxes.range(..100), &options).unwrap().len(), 4_950);
    });
}

#[test]
fn the_default_limit_holds_five_billion_pairs_under_a_gigabyte() {
    let (boxes, mut finder): (Aabbs, _) = (heap().collect(), PairFinder::new());
    let result = capped(1024 * MIB, || finder.find(&boxes, &PairOptions::new()).map(drop));
    assert_too_many(result, 1 << 25);
}

#[test]
fn the_stated_size_of_the_limit_is_the_true_one() {
    // Two piles take turns, so that every list of a broadphase comes near the limit.
    const LIMIT: usize = 1000 * 999 / 2 + 2000;
    let piled = |pile: u32| {
        move |id: u32| {
            let x = if id / 1000 == pile { -9.0 } else { 2.0 * id as f32 };
            Some(Aabb::new([x; 3], [x + 1.0; 3]))
        }
    };
    let held = |options: PairOptions| {
        let mut scene: Scene = (0..9000).map(|id| (id, piled(0)(id).unwrap())).collect();
        let (mut finder, mut broadphase) = (PairFinder::new(), Broadphase::new());
        for frame in 0..4 {
            scene.edit().set_all(piled(frame % 2));
            for nudge in [0.25, 0.5] {
                scene.edit().set(frame % 2 * 1000, Aabb::new([-9.0; 3], [nudge - 9.0; 3]));
                broadphase.update(&scene, &options).unwrap();
                broadphase.events();
            }
            finder.find(&scene, &options).unwrap();
        }
        [held_bytes(finder), held_bytes(broadphase)].map(|bytes| bytes as f32 / LIMIT as f32)
    };
    let options = PairOptions::new().limit(LIMIT);
    // Objects take a little, too.
    let [finder, broadphase] = held(options);
    assert!(finder < 8.1 && (50.0..58.5).contains(&broadphase), "{finder} and {broadphase}");
    #[cfg(feature = "parallel")]
    {
        let shared = crate::common::pool(2).install(|| held(options.parallel()));
        assert!(shared[0] < finder + 24.0 && shared[1] < broadphase + 24.0, "{shared:?}");
    }
}

#[test]
fn five_billion_pairs_can_be_visited_in_little_memory() {
    let (boxes, mut finder, mut count): (Aabbs, _, _) = (heap().collect(), PairFinder::new(), 0);
    let visitor = |_| {
        count += 1;
        if count == 5_000_000 { ControlFlow::Break(count) } else { ControlFlow::Continue(()) }
    };
    let broke = capped(16 * MIB, || finder.visit(&boxes, &PairOptions::new(), visitor));
    assert_eq!(broke, Ok(Some(5_000_000)));
}

#[test]
fn five_billion_pairs_stop_a_broadphase_at_its_limit() {
    let (mut broadphase, options) = (Broadphase::new(), PairOptions::new().limit(MIB));
    let apart = |id: u32| [(id / 2) as f32, 5.0, 0.0];
    let mut scene: Scene = (0..100_000).map(|id| (id, apart(id))).collect();
    broadphase.update(&scene, &options).unwrap();
    // First few enough to be followed as movers, and then all.
    for count in [10_000, 100_000] {
        scene.edit().extend((0..count).zip(heap()));
        capped(48 * MIB, || assert_too_many(broadphase.update(&scene, &options), MIB));
        assert_eq!(broadphase.pairs().len(), 50_000);
    }
    scene.edit().extend((4..100_000).map(|id| (id, apart(id))));
    broadphase.update(&scene, &options).unwrap();
    let events = broadphase.events();
    assert_eq!([events.began, events.ended, events.pairs].map(<[_]>::len), [4, 0, 50_004]);
}

#[cfg(feature = "parallel")]
#[test]
fn five_billion_pairs_stop_every_thread_at_the_limit() {
    let (boxes, mut finder): (Aabbs, _) = (heap().collect(), PairFinder::new());
    let options = PairOptions::new().limit(MIB).parallel();
    crate::common::pool(2).install(|| {
        assert_too_many(finder.find(&boxes, &options), MIB);
        assert_too_many(finder.find((&boxes, &boxes), &options), MIB);
        assert_eq!(
            finder.find(&boxes.range(..3000), &options.limit(5 * MIB)).unwrap().len(),
            4_498_500
        );
    });
}
