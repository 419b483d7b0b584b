//! Threads change neither a scene nor its answers, order included.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cullet::{Aabb, Ids, Lists, Queries, Scene, Shape, SimdLevel, reference};

use crate::common::{EVERYWHERE, Expected, Order, Probe, World, placed, pool, position};
use crate::cube;
use crate::model::{Change, Mix, Model, check_scene, commit};

/// The ids as they lie in memory, and as a walk of the tree meets them.
fn layout(scene: &Scene) -> [Vec<u32>; 2] {
    let mut ids = Ids::new();
    scene.overlap(EVERYWHERE, &mut ids);
    [scene.iter().map(|object| object.0).collect(), ids.to_vec()]
}

fn scattered(world: &mut World, len: u32) -> Vec<(u32, Shape)> {
    (0..len).map(|id| (id, cube(world.point(), 0.5))).collect()
}

#[test]
fn parallel_commits_give_the_same_scene() {
    for (seed, mix) in (0..).zip([Mix::BOXES, Mix::ALL]) {
        let mut model = Model::new(World::new(seed), mix, 12_000);
        let (mut serial, mut shared) = (Scene::new(), [2, 8].map(|n| (pool(n), Scene::new())));
        for frame in 0..12 {
            let changes = if frame == 0 { model.fill() } else { model.frame() };
            commit(serial.edit(), &changes);
            for (pool, scene) in &mut shared {
                pool.install(|| commit(scene.edit().parallel(), &changes));
                assert!(layout(scene) == layout(&serial), "in frame {frame}");
            }
        }
        model.check_contents(&shared[1].1);
        model.check_queries(&shared[1].1, 1);
    }
}

#[test]
fn moving_everything_on_threads_gives_the_same_scene() {
    // Enough leaves for their boxes to be shared out.
    let mut world = World::new(2);
    let mut objects = scattered(&mut world, 100_000);
    let mut serial: Scene = objects.iter().cloned().collect();
    let (pool, mut shared) = (pool(3), serial.clone());
    for frame in 0..6 {
        for (_, shape) in &mut objects {
            *shape = match world.rng.below(500) {
                0 => Aabb::EMPTY.into(),
                1 if frame == 4 => world.any_shape(),
                _ if !shape.is_valid() => cube(world.point(), 0.5),
                _ => placed(&*shape, position(shape) + world.rng.vector()),
            };
        }
        serial.edit().set_all(|id| Some(&objects[id as usize].1));
        pool.install(|| shared.edit().par_set_all(|id| Some(&objects[id as usize].1)));
        assert!(layout(&shared) == layout(&serial), "in frame {frame}");
    }
    check_scene(&shared, &objects, &world.probes(1));
}

#[test]
fn a_panic_on_a_thread_leaves_each_object_old_or_new() {
    let mut model = Model::new(World::new(3), Mix::BOXES, 20_000);
    let (mut scene, old) = (model.worn_scene(0), model.objects.clone());
    let fatal = scene.iter().nth(10_000).unwrap().0;
    let new = |id: u32| placed(&old[&id].0, position(&old[&id].0) + 20.0);
    let shape_of = |id| if id == fatal { resume_unwind(Box::new(())) } else { Some(new(id)) };
    let edit = || pool(3).install(|| scene.edit().par_set_all(shape_of));
    assert!(catch_unwind(AssertUnwindSafe(edit)).is_err());
    for (id, shape) in scene.iter().filter(|(id, shape)| *shape == new(*id)) {
        model.recorded(Change::Set(id, shape));
    }
    model.check_contents(&scene);
    model.check_queries(&scene, 2);
}

#[test]
fn parallel_batches_give_the_same_answers() {
    let mut model = Model::new(World::new(4), Mix::ALL, 300);
    let (scene, objects, world) = (model.worn_scene(20), model.shapes(), &mut model.world);
    let mut probes = world.pairs(&objects, 10_000).to_vec();
    for _ in 0..1100 {
        let shape = world.any_shape();
        probes.extend([
            Probe::Ray(world.ray()),
            Probe::Sweep(world.sweep()),
            Probe::Overlap(shape),
        ]);
    }
    let expected = Expected::with_properties(&objects, |id| scene.properties(id).unwrap(), &probes);
    expected.check_threads(scene.query(), Order::Unspecified);

    let points: Vec<_> = (0..3000).map(|_| world.point()).collect();
    let (mut serial, mut shared) = (Lists::new(), Lists::new());
    scene.nearest_each(&points, 12, 20.0, &mut serial);
    pool(3).install(|| scene.query().parallel().nearest_each(&points, 12, 20.0, &mut shared));
    assert!(serial == shared);
}

#[test]
fn a_cull_that_is_shared_out_lists_the_same_ids() {
    // A smaller scene is culled on one thread.
    let mut world = World::new(5);
    let mut objects = scattered(&mut world, 850_000);
    let pools = [2, 8].map(pool);
    let mut scene = Scene::new();
    pools[0].install(|| scene.edit().parallel().extend(objects.iter().cloned()));
    objects.iter_mut().step_by(50).for_each(|object| object.1 = cube(world.point(), 0.5));
    scene.edit().extend(objects.iter().cloned().step_by(50));

    let (mut serial, mut shared) = (Ids::new(), Ids::new());
    for frustum in [(); 4].map(|()| world.frustum()) {
        scene.query().sorted().cull(&frustum, &mut serial);
        assert!(*serial == reference::cull(objects.iter().cloned(), &frustum));
        for query in [scene.query(), scene.query().filter(&|id| id % 3 == 0)] {
            query.cull(&frustum, &mut serial);
            for (level, pool) in
                SimdLevel::available().flat_map(|l| [(l, &pools[0]), (l, &pools[1])])
            {
                pool.install(|| query.simd(level).parallel().cull(&frustum, &mut shared));
                assert!(serial == shared);
            }
        }
    }
    let blast = world.sphere();
    scene.overlap(blast, &mut serial);
    pools[1].install(|| scene.query().parallel().overlap(blast, &mut shared));
    assert!(serial == shared);
}
