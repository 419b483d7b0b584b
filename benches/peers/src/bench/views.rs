//! The `views` group: a whole frame's visibility, for a camera, its cascades and some lights.

use glam::Affine3A;

use super::{Bench, Check, Group, Row, Samples, timed};
use crate::workloads::{Kind, Placed, Rig, VIEW_COUNT, Views};

const WARM_UP_FRAMES: usize = 8;

/// A sample spans several frames, so that periodic upkeep is counted.
const FRAMES_PER_SAMPLE: usize = 24;

/// What a contender is given each frame.
pub struct Frame<'a> {
    /// Where every object stands now, as an engine's column of transforms has it.
    pub transforms: &'a [Affine3A],
    /// The objects whose transforms have changed.
    pub moved: &'a [u32],
    pub views: &'a Views,
}

impl Bench<'_> {
    /// Times `step`, which takes in a frame's changes and lists what each view sees. `start` makes
    /// the state and `lists` reads the results from it, both off the clock.
    pub fn views<S>(
        &self,
        contender: &str,
        start: impl Fn(&[Placed]) -> S,
        mut step: impl FnMut(&mut S, Frame),
        lists: impl Fn(&S) -> Vec<&[u32]>,
    ) {
        if !self.wants(Group::Views) || !self.scene.has(Kind::Box) {
            return;
        }
        let (objects, placed, rig) = (self.scene.len(), self.scene.turned(), Rig::new(self.scene));
        let frame_count = WARM_UP_FRAMES + if objects > 100_000 { 120 } else { 360 };

        for (workload, every) in [("frame-views", 20), ("frame-views-move100", 1)] {
            let moved: Vec<u32> = (0..objects as u32).step_by(every).collect();
            let mut transforms: Vec<_> = placed.iter().map(|placed| placed.transform).collect();
            let mut state = start(&placed);
            let run_frame = |frame| {
                for &id in &moved {
                    transforms[id as usize].translation += self.scene.velocities[id as usize];
                }
                let frame =
                    Frame { transforms: &transforms, moved: &moved, views: &rig.views(frame) };
                timed(|| step(std::hint::black_box(&mut state), frame)).0
            };
            let mut seconds: Vec<f64> = (0..frame_count).map(run_frame).collect();
            let seconds = &mut seconds[WARM_UP_FRAMES..];

            let (lists, mut check) = (lists(&state), Check::default());
            assert_eq!(lists.len(), VIEW_COUNT, "`{contender}` has left out some views");
            for list in lists {
                check.add_indices(list.iter().map(|&id| id as usize));
            }
            let row = |workload, calls, samples| {
                self.report(Row { workload, contender, calls, items: objects, samples, check });
            };
            let mut samples = Samples::default();
            seconds.chunks(FRAMES_PER_SAMPLE).for_each(|frames| samples.push(frames.iter().sum()));
            row(workload, FRAMES_PER_SAMPLE, samples);

            let (name, mut slow) = (format!("{workload}-p99"), Samples::default());
            seconds.sort_by(f64::total_cmp);
            slow.push(seconds[(seconds.len() * 99).div_ceil(100) - 1]);
            row(&name, 1, slow);
        }
    }
}
