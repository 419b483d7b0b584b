//! The tree that chunks make together.

use std::collections::BTreeSet;

use glam::Vec3;

use super::common::Rng;
use super::{cube, decay};
use crate::{Scene, Shape};

/// A world of `len` boxes, whose chunks come in any order and so many at `once`.
fn streamed(len: u32, division: fn(u32, Vec3) -> u32, once: usize) -> Scene {
    let (mut rng, mut parts) = (Rng::new(1), vec![Vec::<(u32, Shape)>::new(); 1024]);
    let extent = Vec3::new(400.0, 8.0, 400.0);
    for id in 0..len {
        let place = rng.vector() * 0.999;
        let shape = cube(place * extent, rng.range(0.2, 1.0));
        parts[division(id, (place + 1.0) / 2.0) as usize].push((id, shape));
    }
    let mut chunks: Vec<(u32, Scene)> =
        (0..).zip(parts.into_iter().map(Scene::from_iter)).collect();
    rng.shuffle(&mut chunks);
    let mut scene = Scene::new();
    for some in chunks.chunks(once) {
        let mut edit = scene.edit();
        some.iter().for_each(|(key, chunk)| edit.attach(*key, chunk, [0.0; 3]).unwrap());
    }
    scene
}

fn squares<const SIDE: u32>(_: u32, at: Vec3) -> u32 {
    (at.x * SIDE as f32) as u32 * SIDE + (at.z * SIDE as f32) as u32
}

#[test]
fn chunks_cost_little_more_than_one_scene_however_the_world_is_divided() {
    let divisions: [fn(u32, Vec3) -> u32; 5] = [
        squares::<32>,
        squares::<8>,
        |_, at| (at.x * 1000.0) as u32,
        |id, _| id % 1000,
        |id, _| id % 50,
    ];
    for (number, division) in divisions.into_iter().enumerate() {
        for once in [1, 1024] {
            let decay = decay(&streamed(100_000, division, once), 2.0);
            assert!(decay <= 1.3, "division {number}, {once} at once: {decay}");
        }
    }
}

#[test]
fn a_large_chunk_keeps_its_leaves_and_takes_them_away_again() {
    let mut scene = streamed(60_000, squares::<3>, 1);
    let leaves = |scene: &Scene| -> BTreeSet<Vec<u32>> {
        scene.still_tree().unwrap().items().map(Vec::from).collect()
    };
    let chunk: Scene = (60_000..).zip(scene.iter().take(9000).map(|it| it.1)).collect();
    let before = leaves(&scene);
    scene.edit().attach(9999, &chunk, [0.0, 0.1, 2000.0]).unwrap();
    scene.shift([0.1; 3]).unwrap();
    let loaded = Scene::from_bytes(&scene.to_bytes()).unwrap();
    loaded.validate();
    assert!(leaves(&loaded) == &before | &leaves(&chunk));
    scene.validate();
    scene.edit().detach(9999);
    scene.validate();
    assert!(leaves(&scene) == before);
}
