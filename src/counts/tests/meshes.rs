//! A query on a mesh costs the triangles near it, and the kernels leave few to the exact tests.

use core::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, vec3};

use super::common::Rng;
use super::{counted, holds, on_each_level};
use crate::{
    Aabb, Capsule, HeightField, Manifolds, Mesh, Queries, Query, Ray, Scene, Sphere, Sweep,
};

const SIDE: usize = 129;
const LEN: usize = 256;

fn height(x: f32, z: f32) -> f32 {
    3.0 * (0.11 * x).sin() * (0.07 * z).cos()
}

/// Calls `check` with rolling ground of 32,768 triangles: as a field, as a mesh and as an instance.
fn on_each_ground(check: impl Fn(Query)) {
    let point = |index: usize| {
        let (x, z) = ((index % SIDE) as f32, (index / SIDE) as f32);
        vec3(x, height(x, z), z)
    };
    let vertices: Vec<_> = (0..SIDE * SIDE).map(point).collect();
    let heights: Vec<_> = vertices.iter().map(|it| it.y).collect();
    let (side, cells) = (SIDE as u32, 0..(SIDE * (SIDE - 1)) as u32);
    let halves = |at: u32| [[at, at + side, at + 1], [at + side + 1, at + 1, at + side]];
    let triangles: Vec<_> = cells.filter(|at| at % side < side - 1).flat_map(halves).collect();
    on_each_level(&HeightField::new([SIDE; 2], [1.0; 2], &heights).unwrap(), &check);
    on_each_level(&Mesh::new(&vertices, &triangles).unwrap(), &check);

    let turn = Affine3A::from_quat(Quat::from_rotation_y(0.4));
    let turned: Vec<_> = vertices.iter().map(|&it| turn.inverse().transform_point3(it)).collect();
    let placed = Mesh::new(&turned, &triangles).unwrap().placed(&turn.to_cols_array());
    on_each_level(&[(0, placed)].into_iter().collect::<Scene>(), &check);
}

/// Points that far above the ground.
fn points(above: f32) -> Vec<Vec3> {
    let mut rng = Rng::new(1);
    let point = |_| {
        let [x, z] = [(); 2].map(|()| rng.range(20.0, 108.0));
        vec3(x, height(x, z) + above, z)
    };
    (0..LEN).map(point).collect()
}

#[test]
fn a_ray_or_a_point_puts_a_triangle_or_two_to_the_exact_test() {
    let from = points(5.0);
    let rays: Vec<_> = from.iter().map(|&it| Ray::new(it, [1.0, -1.0, 0.5])).collect();
    on_each_ground(|query| {
        let single = counted(|| rays.iter().for_each(|ray| assert!(query.cast(ray).is_some())));
        let batch = counted(|| query.cast_each(&rays, &mut Vec::new()));
        for counts in [single, batch] {
            holds!(counts.leaves <= 8 * LEN && counts.scalar <= 3 * LEN, query, counts);
        }
        let near = counted(|| query.nearest_surface_each(&from, f32::INFINITY, &mut Vec::new()));
        holds!(near.leaves <= 80 * LEN && near.scalar <= 16 * LEN, query, near);
    });
}

#[test]
fn a_capsule_tests_the_triangles_under_it() {
    let capsule = |foot: &Vec3| Capsule::new(*foot, *foot + Vec3::Y, 0.4);
    let falls: Vec<_> =
        points(4.0).iter().map(|it| Sweep::new(capsule(it), [2.0, -9.0, 1.0])).collect();
    on_each_ground(|query| {
        let swept = counted(|| query.cast_each(&falls, &mut Vec::new()));
        holds!(swept.leaves <= 16 * LEN && swept.scalar <= 6 * LEN, query, swept);
        let mut found = Manifolds::new();
        let rest = |foot: &Vec3| query.contacts(capsule(foot), 0.05, &mut found);
        let touched = counted(|| points(0.4).iter().for_each(rest));
        holds!(touched.leaves <= 12 * LEN && touched.scalar <= 6 * LEN, query, touched);
    });
}

#[test]
fn a_wide_box_on_bumps_looks_for_covers_only_as_far_as_it_is_sunk() {
    const SIDE: usize = 49;
    let mut rng = Rng::new(2);
    let heights: Vec<_> = (0..SIDE * SIDE).map(|_| rng.range(0.0, 0.5)).collect();
    let bumps = HeightField::new([SIDE; 2], [1.0; 2], &heights).unwrap();
    let (hall, mut found) = (Aabb::new([-1.0, 0.3, -1.0], [49.0, 90.0, 49.0]), Manifolds::new());
    let counts = counted(|| bumps.contacts(hall, 0.02, &mut found));
    holds!(!found.is_empty() && counts.scalar <= 16 * SIDE * SIDE, counts);
}

#[test]
fn a_ball_that_lands_beside_the_hub_of_a_fan_tests_each_sliver_a_few_times() {
    const SLIVERS: u32 = 512;
    let rim = |index: u32| Quat::from_rotation_y(index as f32 * TAU / SLIVERS as f32) * Vec3::X;
    let vertices: Vec<_> = (0..SLIVERS).map(|it| 99.0 * rim(it)).chain([Vec3::ZERO]).collect();
    let triangles: Vec<_> = (0..SLIVERS).map(|it| [it, (it + 1) % SLIVERS, SLIVERS]).collect();
    on_each_level(&Mesh::new(&vertices, &triangles).unwrap(), |query| {
        for from in (0..SLIVERS).step_by(100).map(|it| 0.1 * rim(it) + 2.0 * Vec3::Y) {
            let fall = Sweep::new(Sphere::new(from, 0.5), [0.0, -2.0, 0.0]).sliding();
            let counts = counted(|| assert_eq!(query.cast(&fall).unwrap().t, 0.75));
            holds!(counts.scalar <= 64 * SLIVERS as usize, query, counts);
        }
    });
}

#[test]
fn a_cameras_rays_travel_in_packets() {
    let way = |index: usize| {
        vec3((index % 16) as f32 / 200.0 + 0.2, -1.0, (index / 16) as f32 / 200.0 + 0.2)
    };
    let rays: Vec<_> = (0..LEN).map(|index| Ray::new([50.0, 20.0, 50.0], way(index))).collect();
    let land =
        Mesh::new(&[[0.0; 3], [0.0, 0.0, 300.0], [300.0, 0.0, 0.0]], &[[0u16, 1, 2]]).unwrap();
    on_each_level(&land, |query| {
        let counts = counted(|| query.cast_each(&rays, &mut Vec::new()));
        holds!(counts.packed == LEN, query, counts);
    });
}
