//! The tree that chunks make together.

use glam::Vec3;

use super::common::{Rng, position};
use super::{cube, decay};
use crate::{Scene, Shape};

/// Ways to divide a world: each gives the key of an object's chunk.
const DIVISIONS: [fn(u32, Vec3) -> u32; 4] = [
    |_, at| ((at.x + 1.0) * 16.0) as u32 * 32 + ((at.z + 1.0) * 16.0) as u32,
    |_, at| (0..3).fold(0, |key, k| 10 * key + ((at[k] + 1.0) * 5.0) as u32),
    |_, at| ((at.x + 1.0) * 500.0) as u32,
    |id, _| id % 1000,
];

#[test]
fn a_thousand_chunks_cost_little_more_than_one_scene() {
    for (number, division) in DIVISIONS.into_iter().enumerate() {
        for (len, order) in [(100_000, 0), (100_000, 1), (100_000, 2), (1_000_000, 1)] {
            let (mut rng, mut parts) = (Rng::new(1), vec![Vec::<(u32, Shape)>::new(); 1024]);
            let extent =
                if number == 0 { Vec3::new(400.0, 8.0, 400.0) } else { Vec3::splat(100.0) };
            for id in 0..len {
                let shape = cube(rng.vector() * 0.999 * extent, rng.range(0.2, 1.0));
                parts[division(id, position(&shape) / extent) as usize].push((id, shape));
            }
            let mut chunks: Vec<(u32, Scene)> =
                (0..).zip(parts.into_iter().map(Scene::from_iter)).collect();
            if order > 0 {
                rng.shuffle(&mut chunks);
            }
            let mut scene = Scene::new();
            let start = std::time::Instant::now();
            for some in chunks.chunks(if order == 2 { 1024 } else { 1 }) {
                let mut edit = scene.edit();
                some.iter().for_each(|(key, chunk)| edit.attach(*key, chunk, [0.0; 3]).unwrap());
            }
            let time = start.elapsed();
            let decay = decay(&scene, 2.0);
            println!("division {number} {len} order {order}: {decay} {time:?}");
            worst = worst.max(decay);
        }
    }
    assert!(worst <= 1.3);
}
