//! The broadphase and the pair finder.

#[path = "../common/mod.rs"]
mod common;

mod cap;
mod finder;
mod frames;
mod layouts;
mod memory;
mod order;
mod replay;
mod stage;
mod within;

#[global_allocator]
static ALLOCATOR: cap::CappingAllocator = cap::CappingAllocator;
