//! Bevy's frustum and ray tests, called once per object as its visibility systems do.

use bevy_camera::primitives::{Aabb, Frustum, Sphere};
use bevy_math::{Affine3A, Dir3A, Vec3A};
use bevy_shape::{Aabb3d, HalfSpace, RayCast3d, ViewFrustum};

use super::select;
use crate::bench::{Bench, Frame};
use crate::workloads::{self, Kind, Placed, T_MAX, VIEW_COUNT};

pub fn run(bench: &Bench) {
    cull_spheres(bench);
    cull_boxes(bench);
    cull_meshes(bench);
    flat_rays(bench);
    bench.views("bevy", Engine::new, Engine::step, |engine| {
        engine.lists.iter().map(Vec::as_slice).collect()
    });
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
        let len = select(&meshes, out, |(aabb, transform)| is_seen(aabb, transform, &frustum));
        &out[..len]
    });
}

fn to_mesh(placed: &Placed) -> (Aabb, Affine3A) {
    (Aabb { center: Vec3A::ZERO, half_extents: placed.half_extents }, placed.transform)
}

#[inline(always)]
fn is_seen(aabb: &Aabb, transform: &Affine3A, frustum: &Frustum) -> bool {
    let sphere = Sphere {
        center: transform.transform_point3a(aabb.center),
        radius: (transform.matrix3 * aabb.half_extents).length(),
    };
    frustum.intersects_sphere(&sphere, true) && frustum.intersects_obb(aabb, transform, true, true)
}

/// The visibility systems, without their entity queries, layers and final sorts. They read the
/// transforms where they lie, so a change costs nothing.
struct Engine {
    bounds: Vec<Aabb>,
    lists: Vec<Vec<u32>>,
}

impl Engine {
    fn new(placed: &[Placed]) -> Self {
        let bounds = placed.iter().map(|placed| to_mesh(placed).0).collect();
        Self { bounds, lists: vec![Vec::new(); VIEW_COUNT] }
    }

    fn step(&mut self, Frame { transforms, views, .. }: Frame) {
        let meshes = || (0u32..).zip(self.bounds.iter().zip(transforms));
        self.lists.iter_mut().for_each(Vec::clear);
        let (camera, shadows) = self.lists.split_first_mut().expect("there is a camera");
        let (cascades, cube_maps) = shadows.split_at_mut(views.cascades.len());

        // `check_visibility`. Bevy's camera skips its far plane, and this workload's has one.
        let frustum = to_frustum(&views.camera);
        for (id, (aabb, transform)) in meshes() {
            if is_seen(aabb, transform, &frustum) {
                camera.push(id);
            }
        }

        // `check_dir_light_mesh_visibility`
        let frusta = views.cascades.each_ref().map(to_frustum);
        for (id, (aabb, transform)) in meshes() {
            for (frustum, list) in frusta.iter().zip(&mut *cascades) {
                if frustum.intersects_obb(aabb, transform, false, true) {
                    list.push(id);
                }
            }
        }

        // `check_point_light_mesh_visibility`
        for (light, faces) in views.lights.iter().zip(cube_maps.chunks_mut(6)) {
            let range = Sphere { center: light.position, radius: light.range };
            let frusta = light.faces().each_ref().map(to_frustum);
            for (id, (aabb, transform)) in meshes() {
                if !range.intersects_obb(aabb, transform) {
                    continue;
                }
                for (frustum, list) in frusta.iter().zip(&mut *faces) {
                    if frustum.intersects_obb(aabb, transform, true, true) {
                        list.push(id);
                    }
                }
            }
        }
    }
}

fn flat_rays(bench: &Bench) {
    let to_aabb = |&workloads::Aabb { min, max }| Aabb3d { min, max };
    let boxes: Vec<_> = bench.scene.boxes.iter().map(to_aabb).collect();
    bench.flat_into("bevy", |ray, out| {
        let cast = RayCast3d::new(ray.origin, Dir3A::new_unchecked(ray.direction), T_MAX);
        select(&boxes, out, |aabb| cast.aabb_intersection_at(aabb).is_some())
    });
}
