//! What the test binaries share: seeded input, and the comparison with the reference.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this module")]

mod allocations;
mod check;
mod convex;
mod edge;
mod expected;
mod meshes;
mod narrow;
mod probe;
mod rng;
mod stored;
mod world;

pub use allocations::{CountingAllocator, Usage, held_bytes, usage};
#[cfg(feature = "parallel")]
pub use check::pool;
pub use check::{Order, check};
pub use edge::{edge, grazing, placed, position, stepped};
pub use expected::Expected;
pub use narrow::{Bodies, Mover, Narrow, Words};
pub use probe::Probe;
pub use rng::Rng;
pub use stored::{Stored, Table, borrowed, numbered, store};
pub use world::{EVERYWHERE, Form, World, sort_spatially};
