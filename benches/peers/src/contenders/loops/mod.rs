//! What a user would write without a library, from plain glam to explicit vectors.

mod columns;
mod cull;

use super::select;
use crate::bench::Bench;
use crate::workloads::{Frustum, Kind, Shape, T_MAX};
use columns::Columns;

pub fn run(bench: &Bench) {
    let scene = bench.scene;
    cull_early_out(bench, &scene.spheres);
    cull_early_out(bench, &scene.boxes);
    cull_branch_free(bench, &scene.spheres);
    cull_branch_free(bench, &scene.boxes);

    // Padding has a hugely negative size, which puts it behind every plane.
    let padding = [0.0, 0.0, 0.0, -1e30];
    let spheres = Columns::new(&scene.spheres, padding, |sphere| sphere.to_array());
    cull::run(bench, Kind::Sphere, &spheres);

    let padding = [0.0, 0.0, 0.0, -1e30, -1e30, -1e30];
    let boxes = Columns::new(&scene.boxes, padding, |aabb| {
        let (center, half) = (aabb.center(), aabb.half_extents());
        [center.x, center.y, center.z, half.x, half.y, half.z]
    });
    cull::run(bench, Kind::Box, &boxes);

    flat_rays(bench);
}

fn cull_early_out<S: Shape>(bench: &Bench, shapes: &[S]) {
    bench.cull_into(S::KIND, "glam early-out", |frustum, out| {
        select(shapes, out, |shape| shape.is_visible(frustum))
    });
}

fn cull_branch_free<S: Shape>(bench: &Bench, shapes: &[S]) {
    bench.cull_into(S::KIND, "glam branch-free", |frustum, out| {
        list_without_branches(shapes, frustum, out)
    });
}

/// Writes every index, and steps past it only if its shape is visible.
fn list_without_branches<S: Shape>(shapes: &[S], frustum: &Frustum, out: &mut [u32]) -> usize {
    let mut len = 0;
    for (shape, index) in shapes.iter().zip(0..) {
        out[len] = index;
        let visible = frustum.iter().fold(true, |all, &plane| all & shape.reaches_inside(plane));
        len += usize::from(visible);
    }
    len
}

fn flat_rays(bench: &Bench) {
    let boxes = &bench.scene.boxes;
    bench.flat_into("glam", |ray, out| select(boxes, out, |aabb| aabb.entry_distance(ray) < T_MAX));

    // Unlike `f32::min` and `f32::max`, which must handle NaN, these are one instruction each.
    let min = |a: f32, b: f32| if a < b { a } else { b };
    let max = |a: f32, b: f32| if a > b { a } else { b };
    // Padding is a point beyond the end of every ray.
    let columns = Columns::new(boxes, [1e30; 6], |aabb| aabb.to_array());
    bench.flat_into("autovec SoA", |ray, out| {
        let (origin, reciprocal) = (ray.origin.to_array(), ray.reciprocal.to_array());
        columns.list_autovectorised(out, |corners| {
            let (mut entry, mut exit) = (0.0, T_MAX);
            for axis in 0..3 {
                let to_min = (corners[axis] - origin[axis]) * reciprocal[axis];
                let to_max = (corners[axis + 3] - origin[axis]) * reciprocal[axis];
                entry = max(entry, min(to_min, to_max));
                exit = min(exit, max(to_min, to_max));
            }
            entry <= exit
        })
    });
}
