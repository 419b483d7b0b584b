//! The tallies by which contenders' answers are compared.

use super::Pair;
use crate::workloads::T_MAX;

/// A row's `count` and `checksum` columns. `cpp/shim.h` mirrors the layout.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Check {
    pub count: u64,
    pub sum: f64,
}

impl Check {
    /// Tallies closest hits from one distance per ray. `T_MAX` or more is a miss.
    pub fn of_closest_hits(distances: impl Iterator<Item = f32>) -> Self {
        let hits = distances.filter(|&distance| distance < T_MAX);
        hits.fold(Self::default(), |check, distance| Self {
            count: check.count + 1,
            sum: check.sum + f64::from(distance),
        })
    }

    /// Tallies whether each ray hit anything.
    pub fn of_any_hits(hits: impl Iterator<Item = bool>) -> Self {
        Self { count: hits.filter(|&hit| hit).count() as u64, sum: 0.0 }
    }

    /// Tallies each query's squared distance to its `k`-th nearest point.
    pub fn of_neighbours(k: usize, squared_distances: impl ExactSizeIterator<Item = f32>) -> Self {
        Self {
            count: (squared_distances.len() * k) as u64,
            sum: squared_distances.map(f64::from).sum(),
        }
    }

    /// Tallies pairs. Neither their order nor the order within a pair matters.
    pub fn of_pairs(pairs: &[Pair]) -> Self {
        Self { count: pairs.len() as u64, sum: pairs.iter().map(|&[a, b]| f64::from(a ^ b)).sum() }
    }

    /// Adds a list of object indices.
    pub fn add_indices(&mut self, indices: impl ExactSizeIterator<Item = usize>) {
        self.count += indices.len() as u64;
        self.sum += indices.sum::<usize>() as f64;
    }
}

impl std::iter::Sum for Check {
    fn sum<I: Iterator<Item = Self>>(checks: I) -> Self {
        checks.fold(Self::default(), |all, check| Self {
            count: all.count + check.count,
            sum: all.sum + check.sum,
        })
    }
}
