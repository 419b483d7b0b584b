//! The scene, through its public interface. The tests that look inside are in `src/scene/tests`.

#[path = "../common/mod.rs"]
mod common;

mod batches;
mod edits;
mod hulls;
mod memory;
mod model;
mod narrow;
mod options;
mod queries;
mod scheduler;
mod sliding;
#[cfg(feature = "parallel")]
mod threads;
mod thrift;
mod worlds;

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;

fn cube(center: impl Into<[f32; 3]>, half: f32) -> cullet::Shape {
    cullet::Aabb::from_center_half_size(center, [half; 3]).into()
}
