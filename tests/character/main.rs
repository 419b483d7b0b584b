//! The character mover, alone and in crowds.

extern crate alloc;

#[path = "../common/mod.rs"]
mod common;

#[allow(dead_code, reason = "the tests of meshes use the rest")]
#[path = "../meshes/soup.rs"]
mod soup;

// The mover's own source compiles here only if it keeps to the public API.
#[allow(dead_code, unused_imports)]
#[path = "../../src/character/mod.rs"]
mod outside;
use cullet::*;

#[allow(dead_code, reason = "the example uses the rest")]
#[path = "../../examples/walk"]
mod example {
    pub mod check;
    #[path = "../common/console.rs"]
    mod console;
    pub mod options;
    pub mod park;
    #[path = "../common/random.rs"]
    mod random;
    pub mod tour;
    mod walker;
}

mod crowds;
mod flatland;
mod platforms;
mod recipes;
mod roaming;
mod settings;
mod stage;
mod terrain;
mod walk;

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;
