//! A tree that is only ever edited stays nearly as good as a fresh one.

use glam::Vec3;

use super::common::Rng;
use super::{cube, decay, height};
use crate::{Ids, Properties, Queries, Scene};

/// The bound where all objects keep moving. Their tree is made in a hurry, to a plan that ages.
const MOVERS: f32 = 2.2;

/// Unit cubes at the given places.
fn scene_at(places: &[Vec3]) -> Scene {
    (0..).zip(places.iter().map(|&at| cube(at, 0.5))).collect()
}

/// Places at which unit cubes touch about one other each, and how far they reach.
fn scattered(rng: &mut Rng, len: usize) -> (Vec<Vec3>, f32) {
    let reach = (len as f32).cbrt();
    ((0..len).map(|_| rng.vector() * reach).collect(), reach)
}

/// Runs `frames` calls of `step`, and checks the tree's cost and size twenty times on the way.
#[track_caller]
fn holds_up(mut scene: Scene, frames: u32, most: f32, mut step: impl FnMut(&mut Scene, u32)) {
    let (mut worst, mut least_fill) = (0f32, f32::INFINITY);
    for frame in 1..=frames {
        step(&mut scene, frame);
        if frame % (frames / 20) == 0 {
            worst = worst.max(decay(&scene, 1.0));
            least_fill = least_fill.min(scene.len() as f32 / scene.node_counts()[0] as f32);
        }
    }
    println!("at worst {worst:.2} times a fresh build's cost, and {least_fill:.1} objects a node");
    // With fewer objects to a node a box would take more than 64 bytes.
    assert!(worst <= most && least_fill >= 9.5);
}

#[test]
fn insertion_along_a_line_keeps_the_tree_good() {
    let mut ids = Ids::new();
    holds_up(Scene::new(), 100_000, 1.5, |scene, id| {
        let at = [id as f32 * 2.0, 0.0, 0.0];
        scene.edit().set(id, cube(at, 0.5));
        scene.overlap(at, &mut ids);
        assert!(*ids == [id] && height(scene) <= 5);
    });
}

#[test]
fn insertion_row_by_row_keeps_the_tree_good() {
    holds_up(Scene::new(), 64_000, 1.6, |scene, id| {
        scene.edit().set(id, cube([id % 40, id / 40 % 40, id / 1600].map(|k| k as f32 * 2.0), 0.5));
    });
}

#[test]
fn insertion_at_random_keeps_the_tree_good() {
    let (places, _) = scattered(&mut Rng::new(1), 100_001);
    holds_up(Scene::new(), 100_000, 1.5, |scene, id| {
        scene.edit().set(id, cube(places[id as usize], 0.5));
    });
}

#[test]
fn crowds_that_swap_sides_keep_the_tree_good() {
    let (places, reach) = scattered(&mut Rng::new(2), 10_000);
    holds_up(scene_at(&places), 1000, MOVERS, |scene, frame| {
        let way = Vec3::X * reach * frame as f32 / 1000.0;
        let at = |place: Vec3| place - way * place.x.signum();
        scene.edit().set_all(|id| Some(cube(at(places[id as usize]), 0.5)));
    });
}

#[test]
fn objects_that_all_cross_the_world_keep_the_tree_good() {
    let mut rng = Rng::new(3);
    let (starts, reach) = scattered(&mut rng, 10_000);
    let across = |start: &Vec3| (rng.vector() * reach).with_x(-start.x);
    let ends: Vec<_> = starts.iter().map(across).collect();
    holds_up(scene_at(&starts), 1000, MOVERS, |scene, frame| {
        let at = |id: usize| starts[id].lerp(ends[id], frame as f32 / 1000.0);
        scene.edit().set_all(|id| Some(cube(at(id as usize), 0.5)));
    });
}

#[test]
fn a_few_movers_and_some_churn_keep_the_tree_good() {
    // Objects that keep moving have a tree of their own, and a query searches both.
    [(true, 1.4), (false, 2.1)].into_iter().for_each(|(turns, most)| move_and_churn(turns, most));
}

fn move_and_churn(turns: bool, most: f32) {
    let mut rng = Rng::new(4);
    let (mut places, reach) = scattered(&mut rng, 20_000);
    let velocities: Vec<_> = (0..1000).map(|_| rng.vector() * 0.03).collect();
    holds_up(scene_at(&places), 1000, most, |scene, frame| {
        let (mut edit, first) = (scene.edit(), if turns { frame % 20 * 1000 } else { 0 });
        for (id, velocity) in (first..).zip(&velocities) {
            places[id as usize] += *velocity;
            edit.set(id, cube(places[id as usize], 0.5));
        }
        for _ in 0..100 {
            let id = rng.below(places.len());
            places[id] = rng.vector() * reach;
            edit.remove(id as u32);
            edit.set(id as u32, cube(places[id], 0.5));
        }
    });
}

#[test]
fn teleports_keep_the_tree_good() {
    let mut rng = Rng::new(5);
    let (places, reach) = scattered(&mut rng, 20_000);
    holds_up(scene_at(&places), 500, 1.4, |scene, _| {
        let mut edit = scene.edit();
        (0..200).for_each(|_| edit.set(rng.below(20_000) as u32, cube(rng.vector() * reach, 0.5)));
    });
}

#[test]
fn streaming_keeps_the_tree_good() {
    let mut rng = Rng::new(6);
    let mut object = |id: u32| {
        let tile = [id / 4000, 0, id / 400 % 10].map(|k| k as f32 * 20.0);
        (id, cube(Vec3::from(tile) + rng.vector() * Vec3::new(10.0, 4.0, 10.0), 0.5))
    };
    holds_up((0..40_000).map(&mut object).collect(), 400, 1.5, |scene, frame| {
        let mut edit = scene.edit();
        let tile = (frame - 1) * 400..frame * 400;
        edit.remove_each(tile.clone());
        edit.extend(tile.map(|id| object(id + 40_000)));
    });
}

#[test]
fn an_explosion_and_its_collapse_keep_the_tree_good() {
    let mut rng = Rng::new(7);
    let (places, _) = scattered(&mut rng, 10_000);
    let velocities: Vec<_> = places.iter().map(|&at| at * 0.02 + rng.vector() * 0.2).collect();
    holds_up(scene_at(&places), 400, MOVERS, |scene, frame| {
        let time = frame.min(400 - frame) as f32;
        scene
            .edit()
            .set_all(|id| Some(cube(places[id as usize] + velocities[id as usize] * time, 0.5)));
    });
}

#[test]
fn a_convoy_through_a_static_world_keeps_the_tree_good() {
    let (places, reach) = scattered(&mut Rng::new(8), 20_000);
    let convoy = (0..).zip(&places).filter(|(_, at)| at.x < -0.6 * reach && at.y < 0.0);
    let mut scene = scene_at(&places);
    let mut edit = scene.edit();
    (0..20_000).for_each(|id| _ = edit.set_properties(id, Properties::new().with_static(true)));
    convoy.clone().for_each(|(id, _)| _ = edit.set_properties(id, Properties::new()));
    edit.commit();
    holds_up(scene, 400, 1.5, |scene, frame| {
        let way = Vec3::new(1.6, 1.0, 0.0) * reach * frame as f32 / 400.0;
        scene.edit().extend(convoy.clone().map(|(id, &at)| (id, cube(at + way, 0.5))));
    });
}
