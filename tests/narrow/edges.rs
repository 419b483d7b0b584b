//! Worked cases at the edges of what the searches and kernels take on.

use std::f32::consts::TAU;

use cullet::{Aabb, Capsule, Capsules, Hull, Manifolds, Obb, Queries, Scene, Shape, Sphere};
use glam::{Affine3A, Quat, Vec2, Vec3};

use crate::rng::Rng;
use crate::seeds;
use crate::world::cube;

#[test]
fn a_hull_with_parallel_axes_meets_its_own_vertices() {
    let hull = Hull::new(cube()).unwrap();
    for seed in seeds(50) {
        let long = (Rng::new(seed).vector() * 9.0).round() + 0.5;
        let pose = Affine3A::from_cols_array_2d(&[long, long, Vec3::X, Vec3::ZERO].map(Vec3::into));
        let mut scene = Scene::new();
        for (id, corner) in (0..).zip(cube()) {
            scene.edit().set(id, Sphere::new(pose.transform_point3(corner), 0.0));
        }
        let mut found = cullet::Ids::new();
        scene.overlap(hull.placed(&pose.to_cols_array()), &mut found);
        assert_eq!(found.len(), 8, "{long}");
    }
}

#[test]
fn capsules_that_just_touch_do_not_depend_on_their_neighbours() {
    let mut compared = 0;
    for seed in seeds(300) {
        let mut rng = Rng::new(seed);
        let (axis, shift) = ((rng.vector() * 6.0).round(), (rng.vector() * 3.0).round());
        let wire = Capsule::new(Vec3::ZERO, axis, 0.0);
        let gap = shift.as_dvec3().reject_from(axis.as_dvec3() + 1e-30).length() as f32;
        let [near, deep] = [gap, gap + 1.0].map(|radius| Capsule::new(shift, shift + axis, radius));
        let mut manifolds = Manifolds::new();
        Capsules::from_iter([near, wire, deep]).contacts_of(&[[0, 1], [2, 1]], 0.0, &mut manifolds);
        if let Some(alone) = Shape::from(near).contact(wire, 0.0) {
            assert_eq!(manifolds[0].points(), alone.points(), "{near:?}");
            compared += 1;
        }
    }
    assert!(compared > 30);
}

#[test]
fn a_wide_margin_costs_no_accuracy_on_a_huge_ground() {
    let block = Shape::from(Obb::new([0.0, 0.8, 0.0], [0.5; 3], Quat::from_rotation_y(0.3)));
    for reach in [1e4, 1e9, f32::INFINITY] {
        let ground = Aabb::new([-reach; 3], [reach, 0.0, reach]);
        for margin in [1.0, 1e5, 1e8] {
            let manifold = block.contact(ground, margin).unwrap();
            assert!((manifold.depth() + 0.3).abs() < 1e-5, "{manifold:?}");
            assert_eq!(manifold.points().len(), 4);
        }
    }
}

#[test]
fn a_polygon_of_many_corners_rests_on_each_of_its_edges() {
    let ground = Aabb::new([-9.0, -9.0, 0.0], [9.0, 0.0, 0.0]);
    for count in [12, 17, 32] {
        let step = TAU / count as f32;
        let wheel = Hull::new((0..count).map(|it| Vec2::from_angle(step * it as f32))).unwrap();
        for edge in 0..count {
            let turn = Quat::from_rotation_z(-TAU / 4.0 - step * (edge as f32 + 0.5));
            let lift = Vec3::Y * ((step / 2.0).cos() - 0.001);
            let pose = Affine3A::from_rotation_translation(turn, lift).to_cols_array();
            let manifold = Shape::from(wheel.placed(&pose)).contact(ground, 0.0).unwrap();
            let [a, b] = manifold.points() else { panic!("{count}: {manifold:?}") };
            let length = (a.point[0] - b.point[0]).abs();
            assert!((length - 2.0 * (step / 2.0).sin()).abs() < 1e-3, "{count}: {manifold:?}");
        }
    }
}
