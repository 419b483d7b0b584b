//! Bevy's frustum and ray tests, called once per object as its visibility systems do.

use bevy_camera::primitives::{Aabb, Frustum, Sphere};
use bevy_math::{Affine3A, Dir3A, Vec3A};
use bevy_shape::{Aabb3d, HalfSpace, RayCast3d, ViewFrustum};

use super::select;
use crate::bench::Bench;
use crate::workloads::{self, Kind, T_MAX};

pub fn run(bench: &Bench) {
    cull_spheres(bench);
    cull_boxes(bench);
    cull_meshes(bench);
    flat_rays(bench);
}

fn to_frustum(planes: &workloads::Frustum) -> Frustum {
    Frustum(ViewFrustum { half_spaces: planes.map(HalfSpace::new) })
}

fn cull_spheres(bench: &Bench) {
    let to_sphere =
        |sphere: &workloads::Sphere| Sphere { center: sphere.center(), radius: sphere.radius() };
    let spheres: Vec<_> = bench.scene.spheres.iter().map(to_sphere).collect();
    bench.cull_into(Kind::Sphere, "bevy", |planes, out| {
        let frustum = to_frustum(planes);
        select(&spheres, out, |sphere| frustum.intersects_sphere(sphere, true))
    });
}

fn cull_boxes(bench: &Bench) {
    let to_aabb =
        |aabb: &workloads::Aabb| Aabb { center: aabb.center(), half_extents: aabb.half_extents() };
    let boxes: Vec<_> = bench.scene.boxes.iter().map(to_aabb).collect();
    bench.cull_into(Kind::Box, "bevy obb", |planes, out| {
        let frustum = to_frustum(planes);
        select(&boxes, out, |aabb| frustum.intersects_obb(aabb, &Affine3A::IDENTITY, true, true))
    });
    bench.cull_into(Kind::Box, "bevy", |planes, out| {
        let frustum = to_frustum(planes);
        select(&boxes, out, |aabb| frustum.intersects_obb_identity(aabb))
    });
}

/// What `check_visibility` does for a mesh: its bounding sphere first, then its oriented box.
fn cull_meshes(bench: &Bench) {
    let meshes: Vec<_> = bench.scene.tumbled().iter().map(to_mesh).collect();
    bench.cull_oriented("bevy", &mut vec![0; meshes.len()], |out, planes| {
        let frustum = to_frustum(planes);
        let len = select(&meshes, out, |mesh| is_seen(mesh, &frustum));
        &out[..len]
    });
}

type Mesh = (Aabb, Affine3A);

fn to_mesh(placed: &workloads::Placed) -> Mesh {
    (Aabb { center: Vec3A::ZERO, half_extents: placed.half_extents }, placed.transform)
}

#[inline(always)]
fn is_seen((aabb, transform): &Mesh, frustum: &Frustum) -> bool {
    let sphere = Sphere {
        center: transform.transform_point3a(aabb.center),
        radius: (transform.matrix3 * aabb.half_extents).length(),
    };
    frustum.intersects_sphere(&sphere, true) && frustum.intersects_obb(aabb, transform, true, true)
}

fn flat_rays(bench: &Bench) {
    let to_aabb = |&workloads::Aabb { min, max }| Aabb3d { min, max };
    let boxes: Vec<_> = bench.scene.boxes.iter().map(to_aabb).collect();
    bench.flat_into("bevy", |ray, out| {
        let cast = RayCast3d::new(ray.origin, Dir3A::new_unchecked(ray.direction), T_MAX);
        select(&boxes, out, |aabb| cast.aabb_intersection_at(aabb).is_some())
    });
}
