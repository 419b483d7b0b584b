//! Ids, and what an edit leaves behind however it ends.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use cullet::{Aabb, Ids, Properties, Queries, Scene, Shape, Sphere};
use glam::Vec3;

use crate::common::{EVERYWHERE, Order, Probe, World, check, numbered};
use crate::cube;
use crate::model::{Change, Mix, Model, commit};

fn found(query: impl Queries, shape: impl Into<Shape>) -> Vec<u32> {
    let mut ids = Ids::new();
    query.query().sorted().overlap(shape, &mut ids);
    ids.to_vec()
}

fn row(len: u32) -> Scene {
    (0..len).map(|id| (id, cube([id as f32 * 3.0, 0.0, 0.0], 1.0))).collect()
}

/// Panics without printing.
fn fail() -> ! {
    resume_unwind(Box::new("the caller's code fails"))
}

fn fails(work: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

#[test]
fn a_change_shows_as_soon_as_its_guard_is_gone() {
    let (mut scene, far) = (row(500), [0.0, 900.0, 0.0]);
    scene.edit().set(500, cube(far, 1.0));
    assert_eq!(found(scene.query(), far), [500]);
    scene.edit().set(7, cube(far, 1.0));
    assert_eq!(found(scene.query(), far), [7, 500]);
    assert_eq!(found(scene.query(), [21.0, 0.0, 0.0]), [0; 0]);
    scene.edit().remove(500);
    assert_eq!(found(scene.query(), far), [7]);
}

#[test]
fn nothing_of_an_object_passes_to_the_next_with_its_id() {
    let old = Properties::new().with_layers(4).with_static(true).with_range(1.0, 2.0);
    let (here, there) = ([0.0, 50.0, 0.0], [900.0, -50.0, 0.0]);
    for commits_between in [false, true] {
        let mut scene = row(500);
        scene.edit().set_with(7, Sphere::new(here, 1.0), old);
        let mut edit = scene.edit();
        assert!(edit.remove(7));
        if commits_between {
            edit.commit();
            edit = scene.edit();
        }
        edit.set(7, cube(there, 1.0));
        edit.commit();
        assert_eq!(scene.get(7), Some(cube(there, 1.0)));
        assert_eq!(scene.properties(7), Some(Properties::new()));
        assert_eq!(found(scene.query().layers(1), there), [7]);
        assert!(found(scene.query(), here).is_empty());
        assert!(found(scene.query().layers(4), EVERYWHERE).is_empty());
    }
}

#[test]
fn an_unknown_id_is_absent_and_changes_nothing() {
    for mut scene in [Scene::new(), row(100)] {
        let before: Vec<_> = scene.iter().collect();
        for id in [100, 4_000_000_000, u32::MAX] {
            assert_eq!((scene.get(id), scene.properties(id)), (None, None));
            let mut edit = scene.edit();
            assert!(!edit.remove(id) && !edit.set_properties(id, Properties::new().with_layers(2)));
            edit.set(id, [0.0; 3]);
            assert_eq!(edit.remove_each([id, id]), 1);
        }
        assert!(scene.iter().eq(before));
    }
}

#[test]
fn an_object_that_is_removed_before_the_commit_appears_nowhere() {
    // The longer extension rebuilds the tree.
    for added in [0, 10, 5000] {
        let (mut scene, far) = (row(500), [0.0, 900.0, 0.0]);
        let mut edit = scene.edit();
        edit.set(600, cube(far, 1.0));
        edit.set(7, cube(far, 1.0));
        edit.extend((1000..1000 + added).map(|id| (id, [0.0, -9.0, id as f32])));
        assert_eq!(edit.remove_each([600, 7]), 2);
        edit.commit();
        let left = (0..500).filter(|&id| id != 7).chain(1000..1000 + added);
        assert_eq!(found(scene.query(), EVERYWHERE), left.collect::<Vec<_>>());
        assert_eq!(found(scene.query(), [24.0, 0.0, 0.0]), [8]);
    }
}

#[test]
fn a_leaked_edit_stops_queries_until_the_next_commit() {
    for mix in [Mix::BOXES, Mix::ALL] {
        let mut model = Model::new(World::new(1), mix, 500);
        let mut scene = model.worn_scene(5);
        for _ in 0..10 {
            let mut edit = scene.edit();
            model.frame().iter().for_each(|change| change.apply(&mut edit));
            std::mem::forget(edit);
            model.check_contents(&scene);
            for scene in [&mut scene.clone(), &mut scene] {
                assert!(fails(|| _ = found(scene.query(), EVERYWHERE)));
                scene.edit().commit();
                model.check_queries(scene, 1);
            }
        }
    }
}

#[test]
fn a_panic_in_an_iterator_keeps_what_came_before() {
    for count in [0, 1, 7, 8, 9, 100, 2000] {
        let mut model = Model::new(World::new(2), Mix::ALL, 500);
        let mut scene = model.worn_scene(5);
        let objects: Vec<_> = (0..count).map(|id| (id, model.world.any_shape())).collect();
        let failing = objects.iter().cloned().chain(std::iter::from_fn(|| fail()));
        assert!(fails(|| scene.edit().extend(failing)));
        model.recorded(Change::Extend(objects));
        model.check_contents(&scene);

        let failing = (0..count / 2).chain(std::iter::from_fn(|| fail()));
        assert!(fails(|| _ = scene.edit().remove_each(failing)));
        model.recorded(Change::RemoveEach((0..count / 2).collect()));
        model.check_contents(&scene);
        model.check_queries(&scene, 2);
    }
}

#[test]
fn a_panic_in_set_all_leaves_each_object_old_or_new() {
    for (mix, last) in [Mix::BOXES, Mix::ALL].into_iter().flat_map(|m| [1, 17, 400].map(|n| (m, n)))
    {
        let mut model = Model::new(World::new(3), mix, 500);
        let mut scene = model.worn_scene(0);
        // Some of the new shapes are invalid, and so change shelves.
        let new = |id: u32| match id % 5 {
            0 => Aabb::EMPTY.into(),
            _ => cube([id % 7, id % 11, id % 13].map(|k| k as f32 * 9.0), 2.0),
        };
        let mut calls = 0;
        let shape_of = |id| {
            calls += 1;
            if calls == last { fail() } else { Some(new(id)) }
        };
        assert!(fails(|| scene.edit().set_all(shape_of)));
        for (id, shape) in scene.iter().filter(|(id, shape)| *shape == new(*id)) {
            model.recorded(Change::Set(id, shape));
        }
        model.check_contents(&scene);
        model.check_queries(&scene, 2);
        commit(scene.edit(), &model.small_changes(300));
        model.check_queries(&scene, 2);
    }
}

#[test]
fn a_panic_in_a_filter_spoils_neither_scene_nor_output() {
    let (scene, mut ids) = (row(500), Ids::new());
    let failing = |id| id != 300 || fail();
    assert!(fails(|| scene.query().filter(&failing).overlap(EVERYWHERE, &mut ids)));
    scene.overlap([24.0, 0.0, 0.0], &mut ids);
    assert_eq!(*ids, [8]);
}

/// The old and new bits have none in common, and `min` and `max` change alike.
#[test]
fn a_scene_notices_points_that_leave_the_origin() {
    let (start, end) = ([Vec3::ZERO; 256].map(Shape::from), [Vec3::X; 256].map(Shape::from));
    let [mut singly, mut at_once] = [(); 2].map(|()| Scene::from_iter(numbered(&start)));
    (0..256).for_each(|id| singly.edit().set(id, Vec3::X));
    at_once.edit().set_all(|_| Some(Vec3::X));
    for scene in [singly, at_once] {
        check(
            scene.query(),
            &numbered(&end),
            &[Probe::Overlap(Vec3::X.into())],
            Order::Unspecified,
        );
    }
}
