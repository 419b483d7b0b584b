//! Pairs, from scratch and from frame to frame.

use cullet::{Aabbs, Broadphase, Edit, PairFinder, PairOptions};

use super::{flat, scene, to_aabb};
use crate::bench::Bench;
use crate::workloads::Aabb;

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
            take_in(scene.edit(), boxes, moved);
            broadphase.update(scene, &options).expect("the pairs are within the limit");
            if with_events { broadphase.events().pairs } else { broadphase.pairs() }
        });
    }
}

/// Sets the `moved` boxes and commits.
pub fn take_in(mut edit: Edit, boxes: &[Aabb], moved: &[u32]) {
    if moved.len() == boxes.len() {
        edit.set_all(|id| Some(to_aabb(&boxes[id as usize])));
    } else {
        edit.extend(moved.iter().map(|&id| (id, to_aabb(&boxes[id as usize]))));
    }
}
