//! The `occlusion` group: what one camera sees of a city.

use super::{Bench, Check, Group};
use crate::workloads::Outlook;

impl Bench<'_> {
    pub fn wants_occlusion(&self) -> bool {
        self.wants(Group::Occlusion) && !self.scene.outlooks.is_empty()
    }

    /// Times `cull`, which lists what a camera keeps. A sample goes through all of a workload's
    /// cameras, so no call follows one with the same camera.
    pub fn occlusion<S>(
        &self,
        contender: &str,
        state: &mut S,
        cull: impl for<'a> Fn(&'a mut S, &Outlook) -> &'a [u32],
    ) {
        for outlooks in self.scene.outlooks.chunk_by(|a, b| a.workload == b.workload) {
            self.measure(
                &outlooks[0].workload,
                contender,
                outlooks.len(),
                self.scene.len(),
                || {
                    let mut check = Check::default();
                    for outlook in outlooks {
                        check.add_indices(cull(state, outlook).iter().map(|&id| id as usize));
                    }
                    check
                },
            );
        }
    }
}
