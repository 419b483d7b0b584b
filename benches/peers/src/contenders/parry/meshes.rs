//! parry's BVH over its triangles, and its height field.
//!
//! The queries are those of `TriMesh`, without its dispatcher, indices and cache of manifolds.

use std::hint::black_box;

use glam::{Vec3, Vec3A};
use parry3d::math::Pose;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace};
use parry3d::query::{ContactManifold, PointQuery, Ray, RayCast, ShapeCastOptions, details};
use parry3d::shape::{Capsule, HeightField, Segment, Triangle};
use parry3d::utils::Array2;

use super::contacts::{store, to_pose};
use super::{STRATEGIES, bounds_of, squared_distance, to_aabb, to_ray};
use crate::bench::{Bench, Check};
use crate::contenders::answers::{Hit, Manifolds, Projection};
use crate::workloads::{self, Aabb, Heights, Kind, Probes, Shape, T_MAX};

struct Mesh {
    tree: Bvh,
    triangles: Vec<Triangle>,
}

impl Mesh {
    fn new(mesh: &workloads::Mesh, strategy: BvhBuildStrategy) -> Self {
        let to_triangle = |it: workloads::Triangle| Triangle::from(it.0.map(Vec3::from));
        let triangles: Vec<_> = mesh.triangles().map(to_triangle).collect();
        let leaves = triangles.iter().map(Triangle::local_aabb).enumerate();
        Self { tree: Bvh::from_iter(strategy, leaves), triangles }
    }

    fn cast(&self, ray: &Ray, limit: f32) -> Option<f32> {
        let leaf = |index, limit| self.triangles[index as usize].cast_local_ray(ray, limit, false);
        let (triangle, t) = self.tree.cast_ray(ray, limit, leaf)?;
        black_box(triangle);
        Some(t)
    }
}

pub fn run(bench: &Bench) {
    if let Some((source, probes)) = bench.mesh() {
        for (contender, strategy) in STRATEGIES {
            let cast_one = |mesh: &Mesh| mesh.cast(&to_ray(&bench.one_ray().rays[0]), T_MAX);
            let mut mesh =
                bench.build(Kind::Mesh, contender, || Mesh::new(source, strategy), cast_one);
            // This puts the nodes in the order of a search.
            mesh.tree.refit(&mut BvhWorkspace::default());
            rays(bench, contender, &mesh);
            instances(bench, contender, &mesh, probes);
            points(bench, contender, &mesh, probes);
            sweeps(bench, contender, &mesh, probes);
            contacts(bench, contender, &mesh, probes);
        }
    }
    if let Some(heights) = bench.heights() {
        height_rays(bench, heights);
    }
}

fn rays(bench: &Bench, contender: &str, mesh: &Mesh) {
    let closest = |ray: &workloads::Ray| mesh.cast(&to_ray(ray), T_MAX).unwrap_or(T_MAX);
    let any = |ray: &workloads::Ray| {
        let ray = to_ray(ray);
        // Reporting the first hit at distance zero prunes the rest of the tree.
        let leaf = |index, _| {
            mesh.triangles[index as usize].intersects_local_ray(&ray, T_MAX).then_some(0.0)
        };
        mesh.tree.cast_ray(&ray, T_MAX, leaf).is_some()
    };
    bench.rays(Kind::Mesh, contender, closest, any);
}

fn instances(bench: &Bench, contender: &str, mesh: &Mesh, probes: &Probes) {
    let poses: Vec<_> = probes.instances.iter().copied().map(to_pose).collect();
    let leaves = poses.iter().map(|pose| mesh.tree.root_aabb().transform_by(pose));
    let tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate());
    let closest = |ray: &workloads::Ray| {
        let ray = to_ray(ray);
        let leaf =
            |index, limit| mesh.cast(&ray.inverse_transform_by(&poses[index as usize]), limit);
        tree.cast_ray(&ray, T_MAX, leaf).map_or(T_MAX, |(_, t)| t)
    };
    bench.instance_rays(contender, |batch| Check::of_closest_hits(batch.rays.iter().map(closest)));
}

fn points(bench: &Bench, contender: &str, mesh: &Mesh, probes: &Probes) {
    let project = |&from: &Vec3A| {
        let leaf = |index, _| {
            let found = mesh.triangles[index as usize].project_local_point(from.into(), false);
            Some((found.point.distance_squared(from.into()), found.point))
        };
        let (triangle, (squared, point)) =
            mesh.tree.find_best(f32::MAX, |node, _| squared_distance(node, from), leaf)?;
        Some(Projection { triangle, distance: squared.sqrt(), point })
    };
    let project_all = |out: &mut Vec<Projection>| {
        out.clear();
        out.extend(probes.points.iter().filter_map(project));
    };
    bench.mesh_points(contender, project_all, |out| out.iter().map(|it| it.distance).collect());
}

fn sweeps(bench: &Bench, contender: &str, mesh: &Mesh, probes: &Probes) {
    let capsule = Capsule::new_y(probes.capsule.half_axis, probes.capsule.radius);
    let reach = probes.capsule.reach(0.0);
    let sweep = |(&[start, delta], pair): (&[Vec3A; 2], u32)| {
        let (path, pose) =
            (workloads::Ray::new(start, delta), Pose::from_translation(start.into()));
        let entry = |node: &BvhNode, _| {
            let Aabb { min, max } = bounds_of(node);
            Aabb { min: min - reach, max: max + reach }.entry_distance(&path)
        };
        let leaf = |index, limit| {
            let triangle = &mesh.triangles[index as usize];
            let options = ShapeCastOptions::with_max_time_of_impact(limit);
            let delta = delta.into();
            details::cast_shapes_support_map_support_map(&pose, delta, triangle, &capsule, options)
        };
        let (triangle, hit) = mesh.tree.find_best(1.0, entry, leaf)?;
        Some((
            triangle,
            Hit { pair, t: hit.time_of_impact, point: hit.witness1, normal: hit.normal1 },
        ))
    };
    let sweep_all = |out: &mut Vec<(u32, Hit)>| {
        out.clear();
        out.extend(probes.sweeps.iter().zip(0..).filter_map(sweep));
    };
    bench.mesh_sweeps(contender, sweep_all, |out| out.iter().map(|(_, hit)| hit.t).collect());
}

fn contacts(bench: &Bench, contender: &str, mesh: &Mesh, probes: &Probes) {
    let Probes { capsule, margin, .. } = *probes;
    let axis = Segment::from(capsule.ends(Vec3A::ZERO).map(Vec3::from));
    let mut manifold = ContactManifold::new();
    let collide = |out: &mut Manifolds| {
        out.clear();
        for (&center, index) in probes.resting.iter().zip(0..) {
            let pose = Pose::from_translation(center.into());
            let around = to_aabb(&Aabb::around(center, capsule.reach(margin)));
            for triangle in mesh.tree.intersect_aabb(&around) {
                let (triangle, radius) = (&mesh.triangles[triangle as usize], capsule.radius);
                manifold.clear();
                // The search starts from the last triangle's normal.
                details::contact_manifold_pfm_pfm(
                    &pose,
                    triangle,
                    0.0,
                    None,
                    &axis,
                    radius,
                    None,
                    margin,
                    &mut manifold,
                );
                store(out, index, &Pose::IDENTITY, &manifold, margin);
            }
        }
    };
    bench.mesh_contacts(contender, collide, Manifolds::depths);
}

fn height_rays(bench: &Bench, heights: &Heights) {
    let Heights { size: [columns, rows], spacing, ref samples } = *heights;
    // parry's field is stored column by column, and centred on the origin.
    let by_column = (0..samples.len()).map(|index| samples[index % rows * columns + index / rows]);
    let extent = Vec3::new((columns - 1) as f32, 0.0, (rows - 1) as f32) * spacing;
    let field =
        HeightField::new(Array2::new(rows, columns, by_column.collect()), extent.with_y(1.0));
    let closest = |ray: &workloads::Ray| {
        let ray = to_ray(ray).translate_by(-0.5 * extent);
        let hit = field.cast_local_ray_and_get_normal(&ray, T_MAX, false);
        hit.map_or(T_MAX, |hit| hit.time_of_impact)
    };
    bench.height_rays("parry", |batch| Check::of_closest_hits(batch.rays.iter().map(closest)));
}
