//! Any sequence of edits leaves a sound tree with the right contents.

use std::collections::BTreeSet;

use super::common::{EVERYWHERE, Probe, World};
use super::model::{Change, Mix, Model, commit, set_moving, shape_bits};
use super::{check, cube, height};
use crate::{Aabb, Properties, Ray, Scene, Shape};

/// Commits `frames` of the model's edits, and checks everything after each.
fn follow(mut model: Model, frames: usize) {
    let mut scene = Scene::new();
    for frame in 0..frames {
        if frame % 10 == 3 {
            set_moving(&mut scene, |id| id % 3 != frame as u32 % 4);
        }
        let (before, bookmark) = (model.objects.clone(), scene.changes().now());
        commit(scene.edit(), &model.frame());
        scene.validate();
        model.check_contents(&scene);
        model.check_queries(&scene, 1);
        if let Some(recorded) = scene.changes().since(bookmark) {
            let recorded: BTreeSet<_> = recorded.collect();
            for id in before.keys().chain(model.objects.keys()) {
                let [old, new] = [&before, &model.objects].map(|objects| objects.get(id));
                let bits = |object: &(Shape, Properties)| (shape_bits(&object.0), object.1);
                let known = recorded.contains(id) || old.map(bits) == new.map(bits);
                assert!(known, "the change to {id} is not recorded");
            }
        }
        if frame % 16 == 15 {
            scene = scene.clone();
        }
    }
}

#[test]
fn random_edits_to_small_scenes_agree_with_the_reference() {
    for seed in 0..96 {
        let size = [5, 30, 300][seed as usize / 32];
        follow(Model::new(World::varied(seed), Mix::numbered(seed), size), 30);
    }
}

#[test]
fn random_edits_to_tall_scenes_agree_with_the_reference() {
    for (seed, mix) in (0..).zip([Mix::BOXES, Mix::ALL]) {
        follow(Model::new(World::new(seed), mix, 5000), 30);
    }
}

#[test]
fn random_edits_at_extreme_scales_agree_with_the_reference() {
    for seed in 0..24 {
        follow(Model::new(World::extreme(seed), Mix::numbered(seed), 300), 12);
    }
}

#[test]
fn a_built_scene_stays_sound_through_a_long_run_of_small_edits() {
    let mut model = Model::new(World::new(1), Mix { nasty: false, ..Mix::ALL }, 600);
    let mut scene = model.worn_scene(0);
    for round in 0..1000 {
        for _ in 0..10 {
            commit(scene.edit(), &model.small_changes(10));
        }
        scene.validate();
        model.check_contents(&scene);
        if round % 4 == 0 {
            model.check_queries(&scene, 1);
        }
    }
}

#[test]
fn setting_what_is_there_is_no_change() {
    for mix in [Mix::BOXES, Mix::ALL] {
        let mut model = Model::new(World::new(2), mix, 1000);
        let mut scene = model.worn_scene(40);
        // Any commit may lay a mover to rest, which changes the order.
        scene.shrink_to_fit();
        let ids = |scene: &Scene| scene.iter().map(|object| object.0).collect::<Vec<_>>();
        let (order, bookmark) = (ids(&scene), scene.changes().now());
        let mut edit = scene.edit();
        edit.set_all(|id| Some(&model.objects[&id].0));
        model.objects.iter().for_each(|(&id, object)| edit.set_with(id, &object.0, object.1));
        edit.remove(u32::MAX / 2);
        edit.commit();
        assert_eq!(scene.changes().now(), bookmark);
        assert_eq!(ids(&scene), order);
    }
}

/// Every order of `0..len`.
fn orders(len: u32) -> Vec<Vec<u32>> {
    let Some(last) = len.checked_sub(1) else { return vec![Vec::new()] };
    let placings = |order: Vec<u32>| {
        (0..=order.len()).map(move |at| [&order[..at], &[last], &order[at..]].concat())
    };
    orders(last).into_iter().flat_map(placings).collect()
}

/// Removes up to `most` clumps of `clump` objects in every order, and then puts one back.
fn shrink_in_every_order(most: u32, clump: u32) {
    let object = |id: u32| (id, cube([(id / clump * 9) as f32, (id % clump) as f32, 0.0], 0.5));
    let probes = [
        Probe::Overlap(EVERYWHERE.into()),
        Probe::Cull(crate::Frustum::from_planes(&[]).unwrap().into()),
        Probe::Ray(Ray::new([-5.0, 0.0, 0.0], [1.0, 0.0, 0.0])),
        Probe::Nearest { from: [20.0; 3].into(), count: 2, within: f32::INFINITY },
    ];
    for (count, order) in (1..=most).flat_map(|n| orders(n).into_iter().map(move |o| (n, o))) {
        let mut objects: Vec<_> = (0..count * clump).map(object).collect();
        let mut stepwise: Scene = objects.iter().cloned().collect();
        let mut at_once = stepwise.clone();
        let members = |&index: &u32| index * clump..(index + 1) * clump;
        for index in &order {
            assert_eq!(stepwise.edit().remove_each(members(index)), clump as usize);
            objects.retain(|object| object.0 / clump != *index);
            check(&stepwise, &objects, &probes);
        }
        at_once.edit().remove_each(order.iter().flat_map(members));
        for mut scene in [stepwise, at_once] {
            assert_eq!(scene.node_counts()[0], 0);
            scene.edit().extend([object(1)]);
            check(&scene, &[object(1)], &probes);
        }
    }
}

#[test]
fn objects_can_be_removed_in_every_order() {
    shrink_in_every_order(6, 1);
}

#[test]
fn leaves_and_subtrees_can_be_removed_in_every_order() {
    shrink_in_every_order(5, 14);
    shrink_in_every_order(3, 200);
}

#[test]
fn a_scene_that_shrinks_gives_up_its_nodes_and_levels() {
    let mut model = Model::new(World::new(3), Mix::BOXES, 20_000);
    let mut scene = model.worn_scene(0);
    let mut ids: Vec<_> = model.objects.keys().copied().collect();
    model.world.rng.shuffle(&mut ids);
    for some in ids[100..].chunks(50) {
        commit(scene.edit(), &[model.recorded(Change::RemoveEach(some.to_vec()))]);
        let nodes = scene.node_counts()[0];
        assert!(nodes <= scene.len() / 4 + 8, "{nodes} nodes for {} objects", scene.len());
    }
    scene.validate();
    model.check_queries(&scene, 2);
    assert!(height(&scene) <= 2);
}

#[test]
fn churn_does_not_grow_the_tree() {
    let mut world = World::new(4);
    let mut scene: Scene = (0..1000).map(|id| (id, cube(world.point(), 3.0))).collect();
    let mut early = 0;
    for id in 0..1_000_000 / 4 {
        let mut edit = scene.edit();
        for id in id * 4..id * 4 + 4 {
            assert!(edit.remove(id));
            edit.set(id + 1000, cube(world.point(), 3.0));
        }
        edit.commit();
        let [nodes, capacity] = scene.node_counts();
        assert!(nodes <= 125, "{nodes} nodes");
        early = if id < 10_000 { capacity } else { early };
        assert!(capacity <= early + early / 4, "room for {capacity} nodes, after {early}");
    }
    scene.validate();
}

#[test]
fn emptying_and_refilling_does_not_grow_the_tree() {
    let mut world = World::new(5);
    let mut scene = Scene::new();
    let mut early = 0;
    for round in 0..1000 {
        scene.edit().extend((0..1000).map(|id| (id, cube(world.point(), 3.0))));
        let [nodes, capacity] = scene.node_counts();
        early = if round < 6 { capacity } else { early };
        assert!(nodes <= 100 && capacity == early, "{nodes} of {capacity} nodes, after {early}");
        match round % 3 {
            0 => scene.edit().clear(),
            1 => _ = scene.edit().remove_each(0..1000),
            _ => scene.edit().set_all(|_| Some(Aabb::EMPTY)),
        }
        scene.validate();
        assert!(scene.trees().next().is_none());
    }
}
