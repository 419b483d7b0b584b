//! Occluders that hide together what none hides alone.

use cullet::{Aabb, Obb, Occluder, Scene, View};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, Vec3};

use super::{SOLID, camera, checked, cube, frustum, keeps, looking, wide_angle};
use crate::common::Rng;

pub(super) fn turned_cameras() -> impl Iterator<Item = View> {
    let mut rng = Rng::new(3);
    let flat = directx::orthographic(-20.0, 20.0, -20.0, 20.0, 0.1, 1000.0);
    (0..40).map(move |step| {
        let turn = Quat::from_scaled_axis(
            rng.vector() * Vec3::new(0.05, 0.05, 3.0) * (step / 2).min(1) as f32,
        );
        looking([wide_angle(), flat][step % 2] * Mat4::from_quat(turn))
    })
}

#[test]
fn walls_that_overlap_on_the_screen_hide_together() {
    let walls = [
        Aabb::new([-9.0, -9.0, -10.0], [3.0, 9.0, -10.0]),
        Aabb::new([1.0, -9.0, -15.0], [9.0, 9.0, -15.0]),
    ];
    let long = Aabb::new([-4.0, -1.0, -21.0], [7.0, 1.0, -20.0]);
    for view in turned_cameras() {
        assert_eq!(
            [&walls[..1], &walls[1..], &walls].map(|walls| keeps(&view, walls, long)),
            [true, true, false]
        );
    }
}

#[test]
fn bricks_that_abut_hide_together_until_one_is_a_float_too_short() {
    for (view, depth) in turned_cameras().zip([0.0, 0.0, 1.0, 0.001].into_iter().cycle()) {
        let brick = |index: i32| {
            let (row, column) = ((index / 4 - 2) as f32, (index % 4 - 2) as f32);
            let (x, y) = (4.0 * column + row.abs() % 2.0, 4.0 * row);
            Aabb::new([x, y, -10.0 - depth], [x + 4.0, y + 4.0, -10.0])
        };
        let mut bricks: Vec<_> = (0..16).map(brick).collect();
        let behind = Aabb::new([-2.5, -2.5, -21.0], [2.5, 2.5, -20.0]);
        assert!(!keeps(&view, &bricks, behind));
        bricks[5].max[0] = bricks[5].max[0].next_down();
        assert!(depth > 0.0 || keeps(&view, &bricks, behind));
    }
}

#[test]
fn triangles_around_a_corner_hide_together() {
    let rim =
        |step: i32| Quat::from_rotation_z((step % 7) as f32 * 0.9) * Vec3::new(9.0, 0.0, -12.0);
    let fan: Vec<_> = (0..7)
        .map(|step| {
            Occluder::polygon([Vec3::new(0.1, 0.2, -9.0), rim(step), rim(step + 1)]).unwrap()
        })
        .collect();
    let behind = Aabb::new([-3.0, -3.0, -21.0], [3.0, 3.0, -20.0]);
    for view in turned_cameras() {
        assert!(!keeps(&view, &fan, behind) && keeps(&view, &fan[1..], behind));
    }
}

#[test]
fn turned_walls_that_abut_hide_together_far_from_the_origin() {
    let (turn, eye) = (Quat::from_rotation_y(0.4), Vec3::new(3e4, 0.0, -2e4));
    let walls = [-5.0, 5.0]
        .map(|x| Obb::new(eye + turn * Vec3::X * x - Vec3::Z * 10.0, [5.0, 5.0, 0.1], turn));
    let view =
        View::frustum(frustum(wide_angle()).translated(eye).unwrap()).with_occlusion().unwrap();
    assert!(!keeps(&view, &walls, cube(eye - Vec3::Z * 30.0)));
}

#[test]
fn nothing_shows_under_a_building_on_a_solid_ground() {
    let grounds = [
        Aabb::new([-1e4, -2.0, -1e4], [1e4, -2.0, 1e4]),
        Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, -2.0, f32::INFINITY]),
    ];
    for (ground, z) in
        grounds.into_iter().flat_map(|ground| [20.0, 300.0, 2000.0].map(|z| (ground, z)))
    {
        let building = |z: f32, half: f32| Aabb::new([-half, -2.0, -z - 9.0], [half, half, -z]);
        let mut scene: Scene =
            [(0, building(2.0 * z, z / 9.0), SOLID), (1, building(z, z / 9.0), SOLID)]
                .into_iter()
                .collect();
        scene.edit().set_with(2, ground, SOLID);
        scene.edit().set(3, cube([20.0, -4.0, -30.0]));
        for pitch in [0.0, 0.001, -0.3] {
            assert_eq!(
                checked(&scene, &looking(wide_angle() * Mat4::from_rotation_x(pitch))),
                [1, 2],
                "{z}"
            );
        }
        // Raised to the eye, it leaves a gap.
        let mut raised = building(z, z / 9.0);
        raised.min[1] = -0.9;
        scene.edit().set(1, raised);
        assert_eq!(checked(&scene, &camera()), [0, 1, 2], "{z}");
    }
}
