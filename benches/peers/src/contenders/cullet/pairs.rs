//! Pairs, from scratch and from frame to frame.

use cullet::{Aabbs, Broadphase, PairFinder, PairOptions};

use super::{flat, scene, to_aabb};
use crate::bench::Bench;

pub fn run(bench: &Bench) {
    let options = PairOptions::new();
    bench.pairs(flat::NAME, &mut (Aabbs::new(), PairFinder::new()), |(store, finder), boxes| {
        store.refill(boxes.iter().map(to_aabb));
        finder.find(&*store, &options).expect("the pairs are within the limit")
    });

    // The rivals list pairs and no events, so events get a row of their own.
    for (name, with_events) in [(scene::NAME, false), ("cullet scene with events", true)] {
        let start = |boxes: &[_]| (scene::of_boxes(boxes), Broadphase::new());
        bench.frames(name, start, |(scene, broadphase), boxes, moved| {
            if moved.len() == boxes.len() {
                scene.edit().set_all(|id| to_aabb(&boxes[id as usize]));
            } else {
                scene.edit().extend(moved.iter().map(|&id| (id, to_aabb(&boxes[id as usize]))));
            }
            broadphase.update(scene, &options).expect("the pairs are within the limit");
            if with_events { broadphase.events().pairs } else { broadphase.pairs() }
        });
    }
}
