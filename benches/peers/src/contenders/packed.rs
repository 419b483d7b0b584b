//! packed_spatial_index: a static Hilbert R-tree with SIMD nodes.

use std::ops::ControlFlow;

use glam::Vec3A;
use packed_spatial_index::{
    Box3D, Frustum3D, Index3DBuilder, NeighborWorkspace, Point3D, Ray3D, SearchWorkspace,
};

use crate::bench::{Bench, Check, Group};
use crate::workloads::{Aabb, Kind, Ray, T_MAX};

const ALL_ADDED: &str = "the builder was given as many boxes as it was promised";

pub fn run(bench: &Bench) {
    for node_size in [8, 16] {
        let contender = &format!("packed node{node_size}");
        if bench.wants(Group::Cull) {
            cull(bench, contender, node_size);
        }
        if bench.wants(Group::Rays) {
            rays(bench, contender, node_size);
        }
        pairs(bench, contender, node_size);
        if bench.wants(Group::Overlap) {
            overlap(bench, &format!("packed f32 node{node_size}"), node_size);
        }
        if bench.wants(Group::Knn) && node_size == 8 {
            knn(bench, contender, node_size);
        }
    }
}

fn cull(bench: &Bench, contender: &str, node_size: usize) {
    let tree = builder(&bench.scene.boxes, node_size).finish().expect(ALL_ADDED);
    bench.cull_into(Kind::Box, contender, |planes, out| {
        let frustum = Frustum3D::from_planes(planes.map(|plane| plane.as_dvec4().to_array()));
        let mut len = 0;
        let _ = tree.visit(&frustum, |index| {
            out[len] = index as u32;
            len += 1;
            ControlFlow::<()>::Continue(())
        });
        len
    });
}

fn rays(bench: &Bench, contender: &str, node_size: usize) {
    let tree = bench.build(
        Kind::Box,
        contender,
        || builder(&bench.scene.boxes, node_size).finish_simd().expect(ALL_ADDED),
        |tree| tree.raycast_any(to_ray(&bench.one_ray().rays[0])),
    );
    let mut workspace = NeighborWorkspace::default();
    let closest = |ray: &Ray| {
        let hit = tree.raycast_closest_with(to_ray(ray), &mut workspace);
        hit.map_or(T_MAX, |(_, distance)| distance as f32)
    };
    bench.rays(Kind::Box, contender, closest, |ray| tree.raycast_any(to_ray(ray)));
}

fn pairs(bench: &Bench, contender: &str, node_size: usize) {
    bench.pairs_into(contender, |boxes, pairs| {
        let tree = builder(boxes, node_size).finish_simd().expect(ALL_ADDED);
        let _ = tree.pairs_each(|a, b| {
            pairs.push([a as u32, b as u32]);
            ControlFlow::<()>::Continue(())
        });
    });
}

fn overlap(bench: &Bench, contender: &str, node_size: usize) {
    let tree = bench.build(
        Kind::Box,
        contender,
        || builder(&bench.scene.boxes, node_size).finish_simd_f32().expect(ALL_ADDED),
        |tree| tree.search(to_box(&bench.scene.query_boxes[0])).len(),
    );
    let mut workspace = SearchWorkspace::default();
    bench.overlap_batch(contender, |queries| {
        let mut check = Check::default();
        for query in queries {
            let found = tree.search_with(to_box(query), &mut workspace);
            check.add_indices(found.iter().copied());
        }
        check
    });
}

fn knn(bench: &Bench, contender: &str, node_size: usize) {
    let as_box = |point| Aabb::around(point, Vec3A::ZERO);
    let points: Vec<_> = bench.scene.points().map(as_box).collect();
    let tree = bench.build(
        Kind::Points,
        contender,
        || builder(&points, node_size).finish_simd().expect(ALL_ADDED),
        |tree| tree.raycast_any(to_ray(&bench.one_ray().rays[0])),
    );
    let mut workspace = NeighborWorkspace::default();
    for k in [1, 8] {
        bench.knn(k, contender, |query| {
            let nearest = tree.neighbors_with(to_point(query), k, f64::INFINITY, &mut workspace);
            points[nearest[k - 1]].min.distance_squared(query)
        });
    }
}

fn builder(boxes: &[Aabb], node_size: usize) -> Index3DBuilder {
    let mut builder = Index3DBuilder::new(boxes.len()).node_size(node_size);
    for aabb in boxes {
        builder.add(to_box(aabb));
    }
    builder
}

fn to_point(point: Vec3A) -> Point3D {
    Point3D::new(point.x.into(), point.y.into(), point.z.into())
}

fn to_ray(ray: &Ray) -> Ray3D {
    let [x, y, z] = ray.direction.as_dvec3().to_array();
    Ray3D::new(to_point(ray.origin), x, y, z, T_MAX.into())
}

fn to_box(aabb: &Aabb) -> Box3D {
    let (min, max) = (aabb.min.as_dvec3(), aabb.max.as_dvec3());
    Box3D::new(min.x, min.y, min.z, max.x, max.y, max.z)
}
