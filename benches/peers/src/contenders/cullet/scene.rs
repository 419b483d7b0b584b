//! The scene's queries, build and refit.

use cullet::{Aabb, Ids, Lists, Queries, Scene};
use glam::Vec3A;

use super::{to_aabb, to_frustum, to_ray, to_sphere};
use crate::bench::{Bench, Check, Group, RayBatch, RayQuery};
use crate::workloads::{self, Kind, T_MAX};

pub const NAME: &str = "cullet scene";

/// Queries are converted, answered and tallied this many at a time, all on the clock.
pub const BATCH: usize = 2048;

pub fn of_boxes(boxes: &[workloads::Aabb]) -> Scene {
    (0..).zip(boxes.iter().map(to_aabb)).collect()
}

pub fn run(bench: &Bench) {
    let of_spheres = || (0..).zip(bench.scene.spheres.iter().map(to_sphere)).collect();
    let builders: [(_, &dyn Fn() -> Scene); 2] =
        [(Kind::Sphere, &of_spheres), (Kind::Box, &|| of_boxes(&bench.scene.boxes))];
    for (kind, build) in builders {
        let cast = |scene: &Scene| scene.cast(&to_ray(&bench.one_ray().rays[0]));
        let scene =
            if bench.wants(Group::Rays) { bench.build(kind, NAME, build, cast) } else { build() };
        bench.cull(kind, NAME, &mut Ids::new(), |ids, planes| {
            scene.cull(&to_frustum(planes), ids);
            ids
        });
        rays(bench, kind, &scene);
        if kind == Kind::Box {
            overlap(bench, &scene);
            refit(bench, scene);
        }
    }
    if bench.wants(Group::Knn) {
        nearest(bench);
    }
}

/// Answers and tallies batches of rays.
pub fn caster(objects: &impl Queries) -> impl FnMut(RayBatch) -> Check {
    let (mut rays, mut hits, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
    move |batch| {
        let tallies = batch.rays.chunks(BATCH).map(|some| {
            rays.clear();
            rays.extend(some.iter().map(to_ray));
            match batch.query {
                RayQuery::Closest => {
                    objects.cast_each(&rays, &mut hits);
                    Check::of_closest_hits(hits.iter().map(|hit| hit.map_or(T_MAX, |hit| hit.t)))
                }
                RayQuery::Any => {
                    objects.cast_any_each(&rays, &mut blocked);
                    Check::of_any_hits(blocked.iter().copied())
                }
            }
        });
        tallies.sum()
    }
}

fn rays(bench: &Bench, kind: Kind, scene: &Scene) {
    bench.ray_batches(kind, NAME, caster(scene));
    bench.single_rays(kind, NAME, |batch| {
        let closest = |ray| scene.cast(&to_ray(ray)).map_or(T_MAX, |hit| hit.t);
        Check::of_closest_hits(batch.rays.iter().map(closest))
    });
}

fn overlap(bench: &Bench, scene: &Scene) {
    let (mut boxes, mut found) = (Vec::new(), Lists::new());
    bench.overlap_batch(NAME, |queries| {
        let mut check = Check::default();
        for some in queries.chunks(BATCH / 8) {
            boxes.clear();
            boxes.extend(some.iter().map(to_aabb));
            scene.overlap_each(&boxes, &mut found);
            check.add_indices(found.as_flattened().iter().map(|&id| id as usize));
        }
        check
    });
}

/// A scene skips a box that has not changed, so this shifts them all to and fro.
fn refit(bench: &Bench, mut scene: Scene) {
    let mut shift = Vec3A::splat(bench.scene.size / 64.0);
    bench.refit(Kind::Box, NAME, || {
        shift = -shift;
        scene.edit().set_all(|id| {
            let aabb = &bench.scene.boxes[id as usize];
            Some(Aabb::new(aabb.min + shift, aabb.max + shift))
        });
        scene.cast(&to_ray(&bench.one_ray().rays[0]))
    });
}

fn nearest(bench: &Bench) {
    let points: Vec<_> = bench.scene.points().collect();
    let build = || (0..).zip(points.iter().copied()).collect();
    let scene = bench.build(Kind::Points, NAME, build, |scene: &Scene| {
        scene.cast(&to_ray(&bench.one_ray().rays[0]))
    });
    let mut found = Lists::new();
    for k in [1, 8] {
        bench.knn_batch(k, NAME, |queries| {
            let tallies = queries.chunks(BATCH).map(|some| {
                scene.nearest_each(some, k, f32::INFINITY, &mut found);
                Check::of_neighbours(k, found.iter().map(|hits| hits[k - 1].t.powi(2)))
            });
            tallies.sum()
        });
    }
}
