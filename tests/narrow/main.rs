//! The narrow phase on single shapes, against the promises of `docs/contract.md`.
//!
//! With `--nocapture`, each test prints the worst share that it measured of each bound.

#[allow(dead_code)]
#[path = "../judge/exact.rs"]
mod exact;
#[allow(dead_code)]
#[path = "../common/rng.rs"]
mod rng;

mod judge;
mod tally;
mod world;

mod casts;
mod contacts;
mod culling;
mod distances;
mod edges;
mod hulls;
mod impacts;
mod overlaps;
mod recipes;
mod resting;
mod sliding;

/// Multiplies the number of cases. Raise it after a change to a search.
const THOROUGHNESS: u64 = 1;

/// The seeds of a test's cases.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * THOROUGHNESS
}
