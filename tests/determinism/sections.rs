//! The parts of the run. Emulators run them too, so each is as small as its purpose allows.

use alloc::vec::Vec;

use cullet::{Aabb, Aabbs, Obb, Properties, Query, Ray, Scene, Shape, Sphere, Store};
use glam::Vec3;

use super::Setup;
use super::digest::{Digest, Order};
use super::probes::Probes;
use super::world::{Kind, World};

const EYE: Vec3 = Vec3::new(3.0, -2.0, -14.0);

/// Many queries on few objects. Threads share the batches.
pub fn small_store<T: Kind>(setup: Setup, world: &mut World, digest: &mut Digest) {
    const LEN: usize = 601;
    let mut store = store::<T>(world, LEN, 40);
    for _ in 0..20 {
        let copy = store.get(world.below(LEN) as u32).unwrap();
        store.push(copy);
        store.swap_remove(world.below(LEN) as u32);
    }

    let mut probes = Probes::default();
    probes.look(world, EYE, 2);
    for _ in 0..24 {
        let target = store.get(world.below(LEN) as u32).unwrap();
        probes.graze(world, &target.into());
    }
    probes.scatter(world, LEN, 250);
    probes.pair(world, LEN, 4000, |index| index as u32);
    probes.ask(setup.query(&store), Order::Promised, digest);
    ask_with_options(setup.query(&store.range(37..555)), Order::Promised, world, LEN, digest);
}

/// Few queries on so many objects that threads share a single one.
pub fn large_store<T: Kind>(setup: Setup, world: &mut World, digest: &mut Digest) {
    let len = 3_300_000 / size_of::<T>();
    let store = store::<T>(world, len, 20_000);
    let mut probes = Probes::default();
    probes.look(world, EYE, 0);
    probes.scatter(world, len, 2);
    probes.rays.push(Ray::new(EYE, [0.05, 0.3, 1.0]));
    probes.ask(setup.query(&store), Order::Promised, digest);
}

pub fn world_bounds(_: Setup, world: &mut World, digest: &mut Digest) {
    let mut bounds = Aabbs::new();
    bounds.refill_bounds(&store::<Obb>(world, 1003, 8));
    digest.list(&bounds.iter().collect::<Vec<_>>(), Order::Promised);
}

/// Mixed kinds on several layers, which move, jump, change kind, leave and return.
pub fn edited_scene(setup: Setup, world: &mut World, digest: &mut Digest) {
    const LEN: usize = 3000;
    // Mostly dense, with some far beyond the others.
    let id = |index: usize| if index % 8 == 7 { index * 331 + LEN } else { index } as u32;
    let mut scene = Scene::new();
    for frame in 0..8 {
        let mut edit = setup.edit(&mut scene);
        for index in 0..LEN {
            let place = world.place(index);
            match if frame == 0 { 0 } else { world.below(100) } {
                0..4 => {
                    let properties = Properties::new().with_layers(world.pick(&[1, 1, 2, 5, 0]));
                    edit.set_with(id(index), world.shape(place), properties);
                }
                4..7 => _ = edit.remove(id(index)),
                7 => edit.set(id(index), world.spoilt_shape(place)),
                8 => {
                    let far = world.vector() * world.pick(&[20.0, 20.0, 1e5]);
                    edit.set(id(index), world.shape(far));
                }
                _ => {}
            }
        }
        edit.commit();

        let mut objects: Vec<_> = scene.iter().filter(|(_, shape)| shape.is_valid()).collect();
        objects.sort_unstable_by_key(|&(id, _)| id);
        objects.retain(|_| frame % 4 == 3 || world.one_in(5));
        let mut edit = setup.edit(&mut scene);
        edit.extend(
            objects.iter().map(|(id, shape)| (*id, shape.translated(world.vector() * 0.4))),
        );
        edit.commit();
        digest.list(&scene.iter().map(|(id, _)| id).collect::<Vec<_>>(), Order::OfTree);

        let mut probes = Probes::default();
        probes.look(world, EYE, 4);
        for _ in 0..4 {
            let target = scene.get(world.pick(&objects).0).unwrap();
            probes.graze(world, &target);
        }
        probes.scatter(world, LEN, 40);
        probes.pair(world, LEN, 200, id);
        probes.ask(setup.query(&scene), Order::OfTree, digest);
        let layered = setup.query(&scene).layers(world.pick(&[1, 2, 6]));
        ask_with_options(layered, Order::OfTree, world, LEN, digest);
    }
}

/// So many objects and queries that threads share the build, the refit and the batches.
pub fn large_scene(setup: Setup, world: &mut World, digest: &mut Digest) {
    const LEN: usize = 80_000;
    let shape = |index: usize| -> Shape {
        let place = world.place(index);
        match index % 16 {
            0 => world.shape(place),
            1..5 => Sphere::around(world, place).into(),
            _ => Aabb::around(world, place).into(),
        }
    };
    let shapes: Vec<_> = (0..LEN).map(shape).collect();
    let mut scene = Scene::new();
    setup.edit(&mut scene).extend((0..).zip(shapes.iter().cloned()));
    let steps: Vec<_> = (0..LEN).map(|_| world.vector() * 0.2).collect();
    setup.edit(&mut scene).set_all(|id| Some(shapes[id as usize].translated(steps[id as usize])));
    digest.list(&scene.iter().map(|(id, _)| id).collect::<Vec<_>>(), Order::OfTree);

    let mut probes = Probes::default();
    probes.look(world, EYE, 16);
    probes.scatter(world, LEN, 520);
    probes.pair(world, LEN, 4000, |index| index as u32);
    probes.ask(setup.query(&scene), Order::OfTree, digest);
}

/// `len` objects, of which about one in `rarity` is invalid or extreme.
pub fn store<T: Kind>(world: &mut World, len: usize, rarity: usize) -> Store<T> {
    let shape = |index| {
        let place = world.place(index);
        let shape = T::around(world, place);
        if world.one_in(rarity) { world.spoil(shape) } else { shape }
    };
    (0..len).map(shape).collect()
}

fn ask_with_options(
    query: Query,
    order: Order,
    world: &mut World,
    len: usize,
    digest: &mut Digest,
) {
    let mut probes = Probes::default();
    probes.look(world, EYE, 1);
    probes.scatter(world, len, 18);
    probes.ask(query.filter(&|id| id % 3 > 0), order, digest);
    probes.ask(query.sorted(), Order::Promised, digest);
    let mesh = |id: u32, _: &Ray| (!id.is_multiple_of(4)).then(|| (id % 7) as f32 / 8.0);
    probes.ask_casts(query.sorted().refine(&mesh), Order::Promised, digest);
}
