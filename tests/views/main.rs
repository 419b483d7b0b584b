//! Many views in one call.

#[path = "../common/mod.rs"]
mod common;
#[path = "../scene/model/mod.rs"]
mod model;
#[path = "../scene/stage.rs"]
mod stage;

mod cascades;
mod detail;
mod filters;
mod frames;
mod history;
mod keys;
mod lights;
mod occlusion;
mod running;
mod spec;
mod streams;
mod watch;

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;
