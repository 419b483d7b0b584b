//! Shapes that graze a plane or the end of a range, sheared ones, and numbers that make no sense.

use bevy_camera::Projection;
use bevy_camera::primitives::{Aabb, Frustum, Sphere};
use bevy_camera::visibility::{Visibility, VisibilityRange};
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Mat3A, Vec3, Vec3A};
use bevy_transform::components::{GlobalTransform, Transform};

use crate::common::Rng;
use crate::twins::{CLASSES, Twin, Twins, U, class, cube};

fn with_camera(transform: Transform) -> (Twins, Twin) {
    let mut twins = Twins::new();
    let camera = twins.spawn_camera(Projection::default(), transform);
    twins.agree();
    (twins, camera)
}

fn spawn(twins: &mut Twins, at: impl Into<GlobalTransform>, rest: impl Bundle + Clone) -> Twin {
    let twin = twins.spawn((at.into(), Visibility::default(), class(&CLASSES[..1])));
    twins.insert(twin, rest);
    twin
}

#[test]
fn grazing_boxes_differ_only_by_rounding() {
    let mut rng = Rng(4);
    let mut disputed = 0;
    for distance in [0.0, 1e2, 1e4] {
        let eye = Transform::from_translation(rng.vector(-distance, distance));
        let eye = eye.with_rotation(rng.rotation());
        let (mut twins, camera) = with_camera(eye);
        let frustum = *twins.bevy.get::<Frustum>(camera).unwrap();
        let boxes: Vec<_> = (0..2000)
            .map(|_| {
                let aabb = cube(rng.between(0.1, 1.0));
                let plane = frustum.half_spaces[rng.below(5)];
                let inside = eye.translation + eye.forward() * rng.between(10.0, 50.0);
                let mut at = Affine3A::from_rotation_translation(rng.rotation(), inside);
                let height = plane.normal_d().dot(inside.extend(1.0))
                    + aabb.relative_radius(&plane.normal(), &at.matrix3);
                at.translation -= plane.normal() * height * (1.0 + rng.between(-1e-6, 1e-6));
                spawn(&mut twins, at, aabb)
            })
            .collect();
        twins.update();

        let [bevy, ours] = [&twins.bevy, &twins.ours].map(|side| side.seen(camera, CLASSES[0]));
        for twin in boxes {
            let [height, _, magnitude] = twins.ours.reach(twin, camera);
            if ours.contains(&twin) {
                assert!(twins.ours.may_keep(twin, camera), "kept at {height}");
            } else {
                assert!(height < 0.0, "dropped at {height}");
            }
            if ours.contains(&twin) != bevy.contains(&twin) {
                assert!(height.abs() <= 16.0 * U * magnitude, "disputed at {height}");
                disputed += 1;
            }
        }
    }
    assert!(disputed > 0, "no box was close enough to a plane");
}

#[test]
fn sheared_boxes_in_view_are_kept_even_where_bevy_drops_them() {
    let mut rng = Rng(5);
    let (mut twins, camera) = with_camera(Transform::default());
    for _ in 0..3000 {
        let [x, y, z] = [(); 3].map(|()| rng.vector(-3.0, 3.0).into());
        let translation = rng.vector(-30.0, 30.0).into();
        spawn(&mut twins, Affine3A { matrix3: Mat3A::from_cols(x, y, z), translation }, cube(1.0));
    }
    twins.update();
    let [bevy, ours] = [&twins.bevy, &twins.ours].map(|side| side.seen(camera, CLASSES[0]));
    assert!(ours.is_superset(&bevy) && ours.len() > bevy.len());
    assert!(ours.iter().all(|&twin| twins.ours.may_keep(twin, camera)));
}

#[test]
fn ranges_end_exactly_where_bevys_do() {
    let mut rng = Rng(6);
    for distance in [0.0, 1e4] {
        let eye = rng.vector(-distance, distance);
        let (mut twins, camera) = with_camera(Transform::from_translation(eye));
        for index in 0..1200 {
            let at =
                GlobalTransform::from_translation(eye + rng.vector(-9.0, 9.0) - 99.0 * Vec3::Z);
            let aabb = Aabb { center: rng.vector(-9.0, 9.0).into(), ..cube(1.0) };
            let use_aabb = index % 3 == 0;
            let origin = if use_aabb { aabb.center } else { Vec3A::ZERO };
            let exact = at.affine().transform_point3a(origin).distance(eye.into());
            let range = match index % 4 {
                0 => VisibilityRange::abrupt(exact, f32::INFINITY),
                1 => VisibilityRange::abrupt(exact.next_up(), f32::INFINITY),
                2 => VisibilityRange::abrupt(0.0, exact),
                _ => VisibilityRange::abrupt(0.0, exact.next_up()),
            };
            spawn(&mut twins, at, (aabb, VisibilityRange { use_aabb, ..range }));
        }
        twins.agree();
        assert_eq!(twins.ours.seen(camera, CLASSES[0]).len(), 600);
    }
}

#[test]
fn broken_and_infinite_bounds_get_bevys_answer_until_they_are_mended() {
    let (mut twins, camera) = with_camera(Transform::default());
    let mut all = Vec::new();
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.5, 0.0] {
        for z in [-20.0, 20.0] {
            let at = Transform::from_xyz(0.0, 0.0, z);
            let odd = Vec3A::new(value, 1.0, 1.0);
            all.extend([
                spawn(&mut twins, at, Aabb { half_extents: odd, ..cube(1.0) }),
                spawn(&mut twins, at, Aabb { center: odd, ..cube(1.0) }),
                spawn(&mut twins, at.with_scale(odd.into()), cube(1.0)),
                spawn(&mut twins, at, Sphere { center: at.translation.into(), radius: value }),
                spawn(&mut twins, at, Sphere { center: odd.with_z(z), radius: 1.0 }),
            ]);
        }
    }
    twins.agree();
    twins.agree();
    for (x, count) in [(0.0, all.len()), (f32::NAN, all.len()), (500.0, 0), (0.0, all.len())] {
        for &twin in &all {
            twins.insert(twin, GlobalTransform::from_xyz(x, 0.0, -20.0));
            if twins.ours.get::<Aabb>(twin) != Some(&cube(1.0)) {
                twins.insert(twin, cube(1.0));
            }
        }
        twins.agree();
        assert_eq!(twins.ours.seen(camera, CLASSES[0]).len(), count);
    }
}

#[test]
fn a_frustum_without_usable_planes_gets_bevys_answer() {
    let mut rng = Rng(7);
    let (mut twins, camera) = with_camera(Transform::default());
    for _ in 0..200 {
        let at = Transform::from_translation(rng.vector(-20.0, 20.0));
        spawn(&mut twins, at, cube(1.0));
        spawn(&mut twins, at, Sphere { center: at.translation.into(), radius: 1.0 });
    }
    twins.insert(camera, Frustum::default());
    twins.agree();
    assert_eq!(twins.ours.seen(camera, CLASSES[0]).len(), 200, "no plane drops a sphere");
    twins.insert(camera, Transform::from_xyz(f32::NAN, 0.0, 0.0));
    twins.agree();
    assert_eq!(twins.ours.seen(camera, CLASSES[0]).len(), 400);
}
