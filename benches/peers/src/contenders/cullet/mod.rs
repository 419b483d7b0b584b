//! cullet, through its public API.

mod character;
mod contacts;
mod flat;
mod meshes;
mod occlusion;
mod pairs;
mod scene;
mod threads;
mod views;
mod worlds;

use cullet::{Aabb, Frustum, Obb, Plane, Ray, Sphere};

use crate::bench::Bench;
use crate::workloads::{self, T_MAX};

pub use threads::run as run_threads;

pub fn run(bench: &Bench) {
    flat::run(bench);
    scene::run(bench);
    pairs::run(bench);
    views::run(bench);
    occlusion::run(bench);
    contacts::run(bench);
    meshes::run(bench);
    character::run(bench);
    worlds::run(bench);
}

fn to_aabb(aabb: &workloads::Aabb) -> Aabb {
    Aabb::new(aabb.min, aabb.max)
}

fn to_sphere(sphere: &workloads::Sphere) -> Sphere {
    Sphere::new(sphere.center(), sphere.radius())
}

fn to_obb(placed: &workloads::Placed) -> Obb {
    let local = Aabb::new(-placed.half_extents, placed.half_extents);
    Obb::from_local(local, &placed.transform.to_cols_array())
}

fn to_ray(ray: &workloads::Ray) -> Ray {
    Ray::new(ray.origin, ray.direction).with_t_max(T_MAX)
}

fn to_plane(plane: glam::Vec4) -> Plane {
    Plane { normal: plane.truncate().into(), distance: -plane.w }
}

fn to_frustum(planes: &workloads::Frustum) -> Frustum {
    Frustum::from_planes(&planes.map(to_plane)).expect("the workload's planes are valid")
}
