//! The `contacts` group: manifolds, distances and sweeps of pairs of convex shapes.
//!
//! A contender answers every pair in one call, and stores the answers in world space. Its output
//! is of a type of its choice, and comes back to it as it left it, so it must clear that first.
//! The tally reads the output off the clock.

use std::hint::black_box;

use super::{Bench, Check, Group, Row, Samples, timed};
use crate::workloads::contacts::MARGIN;

/// `distance-hull` counts the pairs that are further apart than this.
const APART: f32 = 0.1;

/// The kind of both shapes of a pair.
#[derive(Clone, Copy)]
pub enum Solid {
    Sphere,
    Capsule,
    Box,
    Hull,
}

impl Bench<'_> {
    /// Times `collide`, which stores each manifold's normal and its points' positions, depths and
    /// ids. `depths` lists each manifold's greatest depth, which is negative across a gap.
    pub fn manifolds<O: Default>(
        &self,
        solid: Solid,
        contender: &str,
        collide: impl FnMut(&mut O),
        depths: impl FnOnce(&O) -> Vec<f32>,
    ) {
        let workload = match solid {
            Solid::Sphere => "contact-sphere",
            Solid::Capsule => "contact-capsule",
            Solid::Box => "contact-box",
            Solid::Hull => "contact-hull",
        };
        self.of_pairs(workload, contender, collide, depths, |depth| depth >= -MARGIN);
    }

    /// Times `measure`, which stores the distance and both closest points of each pair of hulls.
    /// `distances` lists the distances. Pairs that overlap may be left out.
    pub fn distances<O: Default>(
        &self,
        contender: &str,
        measure: impl FnMut(&mut O),
        distances: impl FnOnce(&O) -> Vec<f32>,
    ) {
        self.of_pairs("distance-hull", contender, measure, distances, |distance| distance > APART);
    }

    /// Times `sweep`, which stores the `t`, point and normal of each hit between hulls. `times`
    /// lists each hit's `t`, as a fraction of the move.
    pub fn sweeps<O: Default>(
        &self,
        contender: &str,
        sweep: impl FnMut(&mut O),
        times: impl FnOnce(&O) -> Vec<f32>,
    ) {
        self.of_pairs("sweep-hull", contender, sweep, times, |t| t <= 1.0);
    }

    fn of_pairs<O: Default>(
        &self,
        workload: &str,
        contender: &str,
        answer: impl FnMut(&mut O),
        values: impl FnOnce(&O) -> Vec<f32>,
        counts: fn(f32) -> bool,
    ) {
        if self.wants(Group::Contacts) {
            self.answers(workload, contender, self.scene.len(), answer, values, counts);
        }
    }

    /// The row's check is the number and the sum of the `values` that `counts` accepts.
    #[inline(never)]
    pub(super) fn answers<O: Default>(
        &self,
        workload: &str,
        contender: &str,
        items: usize,
        mut answer: impl FnMut(&mut O),
        values: impl FnOnce(&O) -> Vec<f32>,
        counts: impl Fn(f32) -> bool,
    ) {
        let mut out = O::default();
        answer(&mut out);
        let mut samples = Samples::default();
        while !samples.are_enough() {
            samples.push(timed(|| answer(black_box(&mut out))).0);
        }
        let counted = values(&out).into_iter().filter(|&value| counts(value));
        let check = counted.map(|value| Check { count: 1, sum: value.into() }).sum();
        self.report(Row { workload, contender, calls: 1, items, samples, check });
    }
}
