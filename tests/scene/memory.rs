//! What a scene holds on the heap, and when it allocates.

use std::sync::LazyLock;

use cullet::{
    Bits, Capsule, Hits, Hull, Ids, Lists, Obb, Properties, Queries, Scene, Shape, Sphere,
};
use glam::Vec3;

use crate::common::{World, held_bytes, usage};
use crate::cube;
use crate::model::{Mix, Model};

/// Moves a twentieth of the objects, from the `first` on, and replaces a two-hundredth.
fn frame(
    scene: &mut Scene,
    places: &mut [Vec3],
    first: usize,
    world: &mut World,
    shape: fn(Vec3) -> Shape,
) {
    let (mut edit, len) = (scene.edit(), places.len());
    for (id, place) in (0..).zip(&mut *places).skip(first).step_by(20) {
        *place += world.rng.vector() * 0.5;
        edit.set(id, shape(*place));
    }
    for _ in 0..len / 200 {
        let id = world.rng.below(len);
        places[id] = world.point();
        edit.remove(id as u32);
        edit.set(id as u32, shape(places[id]));
    }
}

fn scattered(world: &mut World, len: usize, shape: fn(Vec3) -> Shape) -> (Scene, Vec<Vec3>) {
    let places: Vec<_> = (0..len).map(|_| world.point()).collect();
    ((0..).zip(places.iter().copied().map(shape)).collect(), places)
}

#[test]
fn an_empty_scene_and_sparse_ids_cost_little() {
    assert_eq!(usage(|| drop(Scene::new())).calls, 0);
    let scene: Scene = [0, 4_000_000_000, u32::MAX].map(|id| (id, [0.0; 3])).into_iter().collect();
    assert!(held_bytes(scene) < 8 << 10);
}

#[test]
fn a_still_box_takes_at_most_60_bytes_fresh_or_worn_and_a_mover_200() {
    const LEN: usize = 100_000;
    let (mut world, shape) = (World::new(1), |at| cube(at, 1.0));
    let (fresh, _) = scattered(&mut world, LEN, shape);
    let (mut worn, mut places) = scattered(&mut world, LEN, shape);
    (0..300).for_each(|turn| frame(&mut worn, &mut places, turn % 20, &mut world, shape));
    let mut grown = Scene::new();
    (0..).zip(&places).for_each(|(id, &at)| grown.edit().set(id, shape(at)));
    let busy = |rest| {
        let (mut scene, _) = scattered(&mut World::new(1), LEN, shape);
        let half: Vec<_> = scene.iter().filter(|(id, _)| id % 2 == 0).collect();
        for step in [0.1, 0.2, 0.3] {
            scene.edit().extend(half.iter().map(|(id, shape)| (*id, shape.translated([step; 3]))));
        }
        assert!(scene.overlap_any(scene.bounds()));
        (0..rest).for_each(|_| scene.edit().commit());
        held_bytes(scene) as f32 / LEN as f32
    };
    let (moving, rested) = (busy(0), busy(800));
    let [fresh, worn, grown] =
        [fresh, worn, grown].map(|scene| held_bytes(scene) as f32 / LEN as f32);
    let bytes = [fresh, worn, grown, rested];
    assert!(
        bytes.iter().all(|&bytes| bytes <= 60.0) && moving <= 60.0 + 200.0 / 2.0,
        "{bytes:?} {moving}"
    );
}

#[test]
fn edits_allocate_nothing_once_the_movers_are_known() {
    for (len, turns) in [200, 3000, 30_000].into_iter().flat_map(|len| [(len, 1), (len, 20)]) {
        let (mut world, shape) = (World::new(2), |at| cube(at, 1.0));
        let (mut scene, mut places) = scattered(&mut world, len, shape);
        let mut frames = |frames: std::ops::Range<usize>| {
            frames.for_each(|turn| frame(&mut scene, &mut places, turn % turns, &mut world, shape));
        };
        let warm = if turns == 1 { 3 } else { 1 };
        frames(0..warm);
        assert_eq!(usage(|| frames(warm..500)).calls, 0, "with {len} boxes in {turns} turns");
    }
}

#[test]
fn warm_edits_of_every_shape_allocate_nothing() {
    static ROCK: LazyLock<Hull> = LazyLock::new(|| Hull::new(Vec3::AXES).unwrap());
    let shape = |at: Vec3| match at.x.to_bits() % 5 {
        0 => cube(at, 1.0),
        1 => Sphere::new(at, 1.0).into(),
        2 => Capsule::new(at, at + 1.0, 0.5).into(),
        3 => Shape::from(&*ROCK).translated(at),
        _ => Obb::new(at, [1.0; 3], [0.6, 0.0, 0.0, 0.8]).into(),
    };
    let mut world = World::new(3);
    let (mut scene, mut places) = scattered(&mut world, 10_000, shape);
    scene.edit().set_properties(1, Properties::new().with_layers(2).with_static(true));
    let mut frames = |count| {
        for _ in 0..count {
            frame(&mut scene, &mut places, 0, &mut world, shape);
            scene.edit().set_all(|id| Some(shape(places[id as usize])));
        }
    };
    frames(250);
    assert_eq!(usage(|| frames(200)).calls, 0);
}

#[test]
fn refilling_allocates_nothing() {
    let mut world = World::new(4);
    let mut scene = Scene::new();
    let mut refill = |len: u32| {
        let mut edit = scene.edit();
        edit.clear();
        edit.extend((0..len).map(|id| (id, cube(world.point(), 1.0))));
    };
    [5000, 5000].into_iter().for_each(&mut refill);
    assert_eq!(usage(|| [5000, 0, 3, 4000, 5000].into_iter().for_each(refill)).calls, 0);
}

#[test]
fn a_clone_shares_the_still_objects_even_after_a_refill() {
    let (mut scene, places) = scattered(&mut World::new(6), 50_000, |at| cube(at, 1.0));
    for _ in 0..3 {
        assert!(held_bytes(scene.clone()) < 150_000);
        let mut edit = scene.edit();
        edit.clear();
        edit.extend((0..).zip(places.iter().map(|&at| cube(at, 1.0))));
    }
}

#[test]
fn warm_queries_allocate_nothing() {
    let mut model = Model::new(World::new(5), Mix { ids: |index| index, ..Mix::ALL }, 2000);
    let (scene, world) = (model.worn_scene(20), &mut model.world);
    let frusta = [(); 8].map(|()| world.frustum());
    let (shapes, points) = ([(); 40].map(|()| world.any_shape()), [(); 40].map(|()| world.point()));
    let (rays, sweeps) = ([(); 40].map(|()| world.ray()), [(); 40].map(|()| world.sweep()));
    let (mut ids, mut bits, mut hits) = (Ids::new(), Bits::new(), Hits::new());
    let (mut id_lists, mut hit_lists) = (Lists::new(), Lists::new());
    let (mut firsts, mut blocked) = (Vec::new(), Vec::new());
    let mut ask = || {
        for query in [scene.query(), scene.query().sorted().layers(3).filter(&|id| id % 2 == 0)] {
            frusta.iter().for_each(|frustum| query.cull(frustum, &mut ids));
            frusta.iter().for_each(|frustum| query.cull(frustum, &mut bits));
            shapes.iter().for_each(|shape| query.overlap(shape, &mut ids));
            points.iter().for_each(|&at| query.nearest(at, 40, f32::INFINITY, &mut hits));
            rays.iter().for_each(|ray| query.cast_all(ray, &mut hits));
            query.overlap_each(&shapes, &mut id_lists);
            query.nearest_each(&points, 8, f32::INFINITY, &mut hit_lists);
            query.cast_all_each(&sweeps, &mut hit_lists);
            query.cast_each(&rays, &mut firsts);
            query.cast_each(&[rays[0]; 32], &mut firsts);
            query.cast_any_each(&sweeps, &mut blocked);
            query.invalid(&mut ids);
        }
    };
    assert!(usage(&mut ask).calls > 0);
    assert_eq!(usage(ask).calls, 0);
}

/// A table of far-apart ids that grows while it is filled from another takes quadratic time.
#[test]
fn a_few_low_ids_among_scattered_ones_cost_one_new_table() {
    let calls = |first: u32| {
        let object = |index: u32| (first + (index << 12), cube([index as f32, 0.0, 0.0], 0.4));
        usage(|| drop(Scene::from_iter((0..20_000).map(object)))).calls
    };
    let (mixed, scattered) = (calls(0), calls(1 << 24));
    assert!(mixed <= scattered + 8, "{mixed} allocations, and {scattered} without low ids");
}

#[test]
fn an_extension_that_repeats_its_ids_takes_only_their_memory() {
    let updates = (0..1_000_000).map(|step| (step % 100, cube(Vec3::X * (step % 101) as f32, 0.5)));
    let mut scene = Scene::new();
    assert!(usage(|| scene.edit().extend(updates)).peak < 100_000);
    assert_eq!(scene.len(), 100);
}
