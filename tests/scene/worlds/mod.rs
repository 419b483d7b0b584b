//! Scenes that are rolled back, saved, streamed and shifted.

mod game;
mod rollback;
mod samples;
mod saving;
mod sequences;
mod shifts;
mod streaming;
mod untrusted;

use cullet::{Broadphase, PairOptions, Scene};

type Pair = [u32; 2];

fn sorted<T: Ord + Clone>(values: &[T]) -> Vec<T> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values
}

/// Updates, and returns the pairs that began and ended, sorted.
fn events(broadphase: &mut Broadphase, scene: &Scene) -> [Vec<Pair>; 2] {
    broadphase.update(scene, &PairOptions::new()).unwrap();
    let events = broadphase.events();
    [events.began, events.ended].map(sorted)
}

fn reloaded(scene: &Scene) -> Scene {
    Scene::from_bytes(&scene.to_bytes()).unwrap()
}
