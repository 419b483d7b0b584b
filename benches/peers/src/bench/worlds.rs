//! The `worlds` group's rollback: a game that saves every tick, and now and then goes back.

use super::{Bench, Check, Group, Row, Samples, timed};
use crate::workloads::{Aabb, Ray};

/// The ticks that are kept.
pub const TICKS: usize = 16;

const MOVERS: usize = 2000;
const RAYS: usize = 100;

/// Every so many ticks the oldest is restored.
const PERIOD: usize = 10;

/// A world, and a ring of [`TICKS`] copies that start out as it does.
pub trait Rollback {
    fn set(&mut self, moves: &[(u32, Aabb)]);

    fn save(&mut self, slot: usize);

    fn restore(&mut self, slot: usize);

    /// Tallied by [`Check::of_closest_hits`].
    fn cast(&mut self, rays: &[Ray]) -> Check;
}

impl Bench<'_> {
    /// Times one tick, as the mean of a period. The count is the hits after the last restore of the
    /// warm-up.
    pub fn rollback<R: Rollback>(&self, contender: &str, start: impl FnOnce() -> R) {
        /// Enough for the movers to be known as such, and for the ring to be full of them.
        const WARM_UP: usize = 8;
        if !self.wants(Group::Worlds) {
            return;
        }
        let (scene, mut world) = (self.scene, start());
        let ids = (0..scene.len()).step_by((scene.len() / MOVERS).max(1)).take(MOVERS);
        // They go to and fro, and never stand still.
        let moves_in = |tick: usize| -> Vec<_> {
            let way = |id: usize| scene.velocities[id] * (tick % 46).abs_diff(23) as f32;
            let moved = |id: usize| Aabb {
                min: scene.boxes[id].min + way(id),
                max: scene.boxes[id].max + way(id),
            };
            ids.clone().map(|id| (id as u32, moved(id))).collect()
        };
        let (mut samples, mut check) = (Samples::default(), Check::default());
        for period in 0.. {
            let ticks = period * PERIOD..(period + 1) * PERIOD;
            let moves: Vec<_> = ticks.clone().map(moves_in).collect();
            let (seconds, hits) = timed(|| {
                for (tick, moves) in ticks.clone().zip(&moves) {
                    world.set(moves);
                    world.save(tick % TICKS);
                }
                world.restore(ticks.end % TICKS);
                world.cast(&scene.random_rays[..RAYS])
            });
            match period {
                ..WARM_UP => check = hits,
                _ => samples.push(seconds),
            }
            if samples.are_enough() {
                break;
            }
        }
        let (workload, calls, items) = ("rollback", PERIOD, MOVERS);
        self.report(Row { workload, contender, calls, items, samples, check });
    }
}
