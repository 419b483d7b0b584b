//! Chunks that are attached and detached.

use cullet::{
    Aabb, Broadphase, Error, HeightField, Mesh, Properties, Queries, Ray, Scene, Sphere, Sweep,
};

use super::{events, reloaded, sorted};
use crate::common::held_bytes;
use crate::cube;

fn row(ids: std::ops::Range<u32>) -> Scene {
    ids.clone().map(|id| (id, cube([(id - ids.start) as f32, 0.0, 0.0], 0.5))).collect()
}

fn ids(scene: &Scene) -> Vec<u32> {
    sorted(&Vec::from_iter(scene.iter().map(|object| object.0)))
}

#[test]
fn a_chunk_from_another_thread_meets_its_neighbour() {
    let bytes = row(100..200).to_bytes();
    let chunk = std::thread::spawn(move || Scene::from_bytes(&bytes)).join().unwrap().unwrap();
    let (mut world, mut broadphase) = (Scene::new(), Broadphase::new());
    world.edit().attach(0, &row(0..100), [0.0; 3]).unwrap();
    events(&mut broadphase, &world);
    world.edit().attach(1, &chunk, [100.0, 0.0, 0.0]).unwrap();
    let new: Vec<_> = (99..199).map(|id| [id, id + 1]).collect();
    assert_eq!(events(&mut broadphase, &world), [new.clone(), vec![]]);
    assert!(world.edit().detach(1) && !world.edit().detach(1));
    assert_eq!(events(&mut broadphase, &world), [vec![], new]);
}

#[test]
fn a_large_chunk_is_attached_to_a_world_of_a_few_objects() {
    let pebble = |id: u32| (id, cube([(id % 40) as f32, 0.1, (id / 40) as f32], 0.1));
    let chunk: Scene = (100..2100).map(pebble).collect();
    for (first, count) in [(0, 1), (9999, 1), (0, 16), (9999, 17), (5000, 300)] {
        let ground = Aabb::new([-99.0, -1.0, -99.0], [99.0, 0.0, 99.0]);
        let mut world: Scene = (first..first + count).map(|id| (id, ground)).collect();
        world.edit().attach(0, &chunk, [0.0; 3]).unwrap();
        let pairs = events(&mut Broadphase::new(), &world)[0].len() as u32;
        assert_eq!(pairs, 2000 * count + count * (count - 1) / 2);
        assert_eq!(sorted(&Vec::from_iter(world.chunk(0))), ids(&chunk));
    }
}

#[test]
fn a_refused_chunk_changes_nothing() {
    let mut world = row(0..50);
    world.edit().attach(7, &row(60..70), [0.0; 3]).unwrap();
    let attempts = [
        (8, row(65..90), 0.0, "the id 65 is in use"),
        (7, row(48..90), 0.0, "the id 48 is in use"),
        (7, row(60..70), f32::NAN, "the offset is not finite"),
        (7, row(60..70), 2e30, "the offset must be at most 1e30 on each axis"),
    ];
    for (key, chunk, x, message) in attempts {
        let mut untouched = world.clone();
        assert_eq!(world.edit().attach(key, &chunk, [x; 3]).unwrap_err().to_string(), message);
        untouched.edit().commit();
        assert_eq!(world.to_bytes(), untouched.to_bytes());
    }
}

#[test]
fn detaching_takes_the_chunks_own_objects_wherever_they_are_and_no_others() {
    let mut world = Scene::new();
    let mut chunk = row(0..40);
    chunk.edit().set_occluder(5, cube([5.0, 0.0, 0.0], 0.4));
    world.edit().attach(u32::MAX, &chunk, [0.0; 3]).unwrap();
    (1..6).for_each(|step| world.edit().set(1, cube([0.0, 90.0 * step as f32, 0.0], 0.5)));
    world.edit().remove_each([2, 3]);
    world.edit().set(2, [0.0; 3]);
    world.edit().attach(0, &row(3..4), [0.0; 3]).unwrap();
    for mut world in [reloaded(&world), world] {
        assert!(world.occluder(5).is_some() && world.edit().detach(u32::MAX));
        assert_eq!((ids(&world), Vec::from_iter(world.chunks())), (vec![2, 3], vec![0]));
        world.edit().set(5, [0.0; 3]);
        assert_eq!((world.occluder(5), world.properties(5)), (None, Some(Properties::new())));
    }
}

#[test]
fn nothing_catches_or_slips_through_where_two_chunks_meet() {
    let flat = HeightField::new([17; 2], [1.0; 2], &[0.0; 17 * 17]).unwrap();
    let mut world = Scene::new();
    for id in 0..2 {
        let chunk: Scene = [(id, &flat)].into_iter().collect();
        world.edit().attach(id, &chunk, [16.0 * id as f32, 0.0, 0.0]).unwrap();
    }
    let slide = Sweep::new(Sphere::new([14.0, 0.5, 3.0], 0.5), [4.0, 0.0, 0.0]).sliding();
    assert_eq!(world.cast(&slide), None);
    for unloaded in 0..3 {
        let mut world = world.clone();
        world.edit().detach(unloaded);
        let hit = world.cast(&Ray::new([16.0, 5.0, 3.0], [0.0, -1.0, 0.0]));
        assert_eq!(hit.map(|hit| hit.t), Some(5.0));
    }
}

#[test]
fn a_chunk_that_is_replaced_by_nothing_is_gone() {
    let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 0.0]];
    let (mut world, rain) = (Scene::new(), Ray::new([1.0, 9.0, 1.0], [0.0, -1.0, 0.0]));
    for (triangles, is_hit) in [(&[[0u32, 1, 2]][..], true), (&[], false)] {
        let chunk: Scene = [(1, &Mesh::new(&corners, triangles).unwrap())].into_iter().collect();
        world.edit().attach(0, &chunk, [0.0; 3]).unwrap();
        assert_eq!((world.cast(&rain).is_some(), world.len()), (is_hit, 1));
    }
    assert!(matches!(Mesh::new(&corners, &[[0u32, 1, 3]]), Err(Error::NoSuchVertex { .. })));
    world.edit().attach(0, &Scene::new(), [0.0; 3]).unwrap();
    assert!(world.is_empty() && world.chunks().eq([0]));
}

#[test]
fn a_long_journey_takes_the_memory_of_what_is_in_sight() {
    let held_after = |steps: u32| {
        let mut world = Scene::new();
        for step in 0..steps {
            let mut edit = world.edit();
            edit.attach(step, &row(200 * step..200 * step + 200), [200.0 * step as f32, 0.1, 0.0])
                .unwrap();
            edit.detach(step.wrapping_sub(20));
        }
        let end = 200.0 * steps as f32;
        assert!(
            world.len() == 4000 && world.overlap_any(Aabb::new([end - 9.0, 0.0, 0.0], [end; 3]))
        );
        held_bytes(world)
    };
    let [early, late] = [40, 2000].map(held_after);
    assert!(late < 2 * early, "{early} and {late} bytes");
}
