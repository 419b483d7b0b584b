//! The scene, through its public interface. The tests that look inside are in `src/scene/tests`.

#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code, reason = "the tests of pairs use more of it")]
#[path = "../pairs/replay.rs"]
mod replay;
#[path = "../pairs/rules.rs"]
mod rules;
#[path = "../views/spec.rs"]
mod spec;
#[path = "../views/watch.rs"]
mod watch;

mod batches;
mod covers;
mod edits;
mod hulls;
mod limits;
mod memory;
mod model;
mod narrow;
mod options;
mod queries;
mod scheduler;
mod sliding;
mod stage;
#[cfg(feature = "parallel")]
mod threads;
mod thrift;
mod worlds;

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;

fn cube(center: impl Into<[f32; 3]>, half: f32) -> cullet::Shape {
    cullet::Aabb::from_center_half_size(center, [half; 3]).into()
}
