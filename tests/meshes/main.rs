//! Triangle meshes and height fields, alone and placed in scenes.

#[path = "../common/mod.rs"]
mod common;

#[macro_use]
mod faults;

mod any_bits;
mod building;
mod cases;
mod corners;
mod fields;
mod ghosts;
mod inside;
mod memory;
mod obstacles;
mod options;
mod packets;
mod recipes;
mod rough;
mod scenes;
mod soup;
mod trees;
mod triangles;
mod watertight;

#[global_allocator]
static ALLOCATOR: common::CountingAllocator = common::CountingAllocator;

/// The relative error of one `f32` operation.
const U: f32 = f32::EPSILON / 2.0;

const INFINITY: f32 = f32::INFINITY;

/// A scene of one object, whose id is 7.
fn scene_of(shape: impl Into<cullet::Shape>) -> cullet::Scene {
    [(7, shape.into())].into_iter().collect()
}

fn is_near(a: impl Into<glam::Vec3>, b: impl Into<glam::Vec3>, tolerance: f32) -> bool {
    a.into().abs_diff_eq(b.into(), tolerance)
}
