//! Many views in one call.

#[path = "../common/mod.rs"]
mod common;
#[path = "../pairs/stage.rs"]
mod stage;

mod filters;
mod frames;
mod history;
mod lights;
mod running;
mod spec;

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;
