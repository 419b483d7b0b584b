//! Shapes that are much wider than the bumps that they rest on.

use std::f32::consts::PI;

use cullet::{Aabb, Cylinder, HeightField, Hull, Manifold, Manifolds, Mesh, Obb, Queries, Shape};
use glam::{Affine3A, Quat, Vec3, vec3};

use crate::common::Rng;

const SIDE: usize = 65;
const BUMP: f32 = 0.1;
const SUNK: f32 = 0.03;

fn slabs(center: Vec3, half: Vec3, turn: Quat) -> [Shape; 4] {
    let corner = |index: usize| half * Vec3::from([0, 1, 2].map(|k| [-1.0, 1.0][index >> k & 1]));
    let place = Affine3A::from_rotation_translation(turn, center).to_cols_array();
    [
        Aabb::from_center_half_size(center, half).into(),
        Obb::new(center, half, turn).into(),
        Hull::new((0..8).map(corner)).unwrap().placed(&place).into(),
        Cylinder::new(center, Vec3::Y, half.y, half.x).into(),
    ]
}

#[test]
fn a_slab_on_rough_ground_is_pushed_up_by_about_its_depth() {
    let (mut rng, mut found) = (Rng::new(3), Manifolds::new());
    let heights: Vec<_> = (0..SIDE * SIDE).map(|_| rng.range(0.0, BUMP)).collect();
    let ground = HeightField::new([SIDE; 2], [0.25; 2], &heights).unwrap();
    for half in [vec3(2.0, 0.25, 2.0), vec3(2.0, 0.05, 2.0), vec3(1.0, 0.5, 2.0)].repeat(6) {
        let center = vec3(rng.range(4.0, 12.0), half.y + BUMP - SUNK, rng.range(4.0, 12.0));
        for slab in slabs(center, half, Quat::from_rotation_y(rng.range(0.0, 3.0))) {
            ground.contacts(&slab, 0.02, &mut found);
            assert!(found[0].depth() > SUNK / 2.0, "{slab:?} {found:?}");
            for manifold in &found {
                assert!(manifold.normal[1] > -0.01, "{slab:?} {manifold:?}");
                assert!(manifold.depth() < 1.5 * SUNK, "{slab:?} {manifold:?}");
            }
        }
    }
}

#[test]
fn a_rim_that_cuts_into_a_spike_is_not_pushed_down_by_its_far_side() {
    let (mut rng, mut found) = (Rng::new(4), Manifolds::new());
    let heights: Vec<_> = (0..SIDE * SIDE).map(|_| rng.range(0.0, 1.0)).collect();
    let spikes = HeightField::new([SIDE; 2], [0.25; 2], &heights).unwrap();
    for _ in 0..150 {
        let center = vec3(rng.range(4.0, 12.0), 1.25 - SUNK, rng.range(4.0, 12.0));
        let slab = Aabb::from_center_half_size(center, [2.0, 0.25, 2.0]);
        spikes.contacts(slab, 0.02, &mut found);
        let is_sound =
            |it: &Manifold| it.depth() < if it.normal[1] > -0.01 { 1.5 * SUNK } else { 0.0 };
        assert!(!found.is_empty() && found.iter().all(is_sound), "{slab:?} {found:?}");
    }
}

#[test]
fn a_plank_in_the_crease_of_a_floor_and_a_thin_wall_meets_both_however_they_are_wound() {
    let floor = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [30.0, 0.0, 0.0]];
    let wall = [[0.0, -9.0, -9.0], [0.0, -9.0, 9.0], [0.0, 9.0, 0.0]];
    let turn = Quat::from_rotation_z(-0.25 * PI);
    let plank = Obb::new(turn * Vec3::NEG_X * 0.999, [1.0, 0.0, 0.3], turn);
    let mut found = Manifolds::new();
    for on_floor in [[0u16, 1, 2], [2, 1, 0]] {
        for on_wall in [[3, 4, 5], [5, 4, 3]] {
            let crease = Mesh::new(&[floor, wall].concat(), &[on_floor, on_wall]).unwrap();
            crease.contacts(plank, 0.01, &mut found);
            for normal in [Vec3::Y, Vec3::NEG_X] {
                assert!(found.iter().any(|it| normal.dot(it.normal.into()) > 0.99), "{found:?}");
            }
        }
    }
}
