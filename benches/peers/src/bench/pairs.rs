//! The `pairs` and `frames` groups: every pair of overlapping boxes, from scratch or in motion.

use super::{Bench, Check, Group, Row, Samples, timed};
use crate::workloads::Aabb;

/// The indices of two boxes, in either order.
pub type Pair = [u32; 2];

const WARM_UP_FRAMES: usize = 8;

impl Bench<'_> {
    /// Times `find`, which takes the boxes in and returns their pairs from a buffer in `state`.
    ///
    /// `state` may carry allocations from one call to the next, but no results.
    pub fn pairs<S>(
        &self,
        contender: &str,
        state: &mut S,
        mut find: impl for<'s> FnMut(&'s mut S, &[Aabb]) -> &'s [Pair],
    ) {
        if !self.wants(Group::Pairs) {
            return;
        }
        let mut samples = Samples::default();
        let check = loop {
            let (seconds, pairs) = timed(|| find(state, &self.scene.boxes));
            samples.push(seconds);
            if samples.are_enough() {
                break Check::of_pairs(pairs);
            }
        };
        self.report(Row {
            workload: "pairs-scratch",
            contender,
            calls: 1,
            items: self.scene.len(),
            samples,
            check,
        });
    }

    /// [`Self::pairs`] for a `find` that pushes onto an empty list.
    pub fn pairs_into(&self, contender: &str, mut find: impl FnMut(&[Aabb], &mut Vec<Pair>)) {
        self.pairs(contender, &mut Vec::new(), |pairs, boxes| {
            pairs.clear();
            find(boxes, pairs);
            pairs
        });
    }

    /// Times `step(state, boxes, moved)`, which takes in the boxes whose indices are in `moved`
    /// and returns every pair that overlaps exactly. `start` makes the state, off the clock.
    pub fn frames<S>(
        &self,
        contender: &str,
        mut start: impl FnMut(&[Aabb]) -> S,
        mut step: impl for<'s> FnMut(&'s mut S, &[Aabb], &[u32]) -> &'s [Pair],
    ) {
        if !self.wants(Group::Frames) {
            return;
        }
        let objects = self.scene.len();
        // A sample spans several frames, so that periodic upkeep is counted.
        let (sample_count, frames_per_sample) = if objects > 100_000 { (3, 4) } else { (5, 8) };
        let frame_count = WARM_UP_FRAMES + sample_count * frames_per_sample;

        for percent in [100, 5] {
            let moved: Vec<u32> = (0..objects as u32).step_by(100 / percent).collect();
            let mut boxes = self.scene.boxes.clone();
            let mut state = start(&boxes);
            let mut frame_seconds = Vec::with_capacity(frame_count);
            let check = loop {
                self.advance(&mut boxes, &moved);
                let (seconds, pairs) = timed(|| step(&mut state, &boxes, &moved));
                frame_seconds.push(seconds);
                if frame_seconds.len() == frame_count {
                    break Check::of_pairs(pairs);
                }
            };

            let mut samples = Samples::default();
            for frames in frame_seconds[WARM_UP_FRAMES..].chunks(frames_per_sample) {
                samples.push(frames.iter().sum());
            }
            self.report(Row {
                workload: &format!("pairs-move{percent}"),
                contender,
                calls: frames_per_sample,
                items: objects,
                samples,
                check,
            });
        }
    }

    fn advance(&self, boxes: &mut [Aabb], moved: &[u32]) {
        for &index in moved {
            let velocity = self.scene.velocities[index as usize];
            let aabb = &mut boxes[index as usize];
            aabb.min += velocity;
            aabb.max += velocity;
        }
    }
}
