//! The broadphase and the pair finder.

#[path = "../common/mod.rs"]
mod common;
#[path = "../scene/model/mod.rs"]
mod model;
#[path = "../scene/stage.rs"]
mod stage;

mod cap;
mod clones;
mod filters;
mod finder;
mod frames;
mod layouts;
mod memory;
mod order;
mod replay;
mod rules;
mod within;

#[global_allocator]
static ALLOCATOR: cap::CappingAllocator = cap::CappingAllocator;
