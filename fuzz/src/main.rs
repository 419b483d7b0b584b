//! Reads bytes as a run of edits and queries on one scene, and holds every answer to the reference
//! on every SIMD level, with and without threads. Most checks are those of the tests.
//!
//! `.ci/fuzz` makes a short run on the stable toolchain. For a long one:
//!
//! ```text
//! cargo +nightly fuzz run scene --sanitizer none --codegen-units 16 -- \
//!     -max_total_time=600 -max_len=512 -len_control=0
//! ```

#![no_main]

#[path = "../../tests/common/mod.rs"]
mod common;
#[path = "../../tests/scene/model/mod.rs"]
mod model;
#[path = "../../tests/pairs/replay.rs"]
mod replay;
#[path = "../../tests/pairs/rules.rs"]
mod rules;
#[path = "../../tests/views/spec.rs"]
mod spec;
#[path = "../../tests/scene/stage.rs"]
mod stage;
#[path = "../../tests/views/watch.rs"]
mod watch;

mod edits;
mod input;
mod questions;
mod refine;
mod run;
mod threads;

libfuzzer_sys::fuzz_target!(init: threads::start(), |bytes: &[u8]| run::run(bytes));
