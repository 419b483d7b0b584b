//! Cameras with occlusion culling.

use std::collections::BTreeSet;

use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::{RenderLayers, ViewVisibility, Visibility, VisibilityRange};
use bevy_camera::{OrthographicProjection, Projection};
use bevy_cullet::{CpuOcclusionCulling, Occluder};
use bevy_light::PointLight;
use bevy_math::{Rect, Vec3};
use bevy_mesh::Mesh3d;
use bevy_transform::components::Transform;

use crate::churn::Churn;
use crate::twins::{CLASSES, Twin, Twins, class, cube};

fn sheet(half: f32) -> Aabb {
    Aabb::from_min_max(Vec3::new(-half, -half, 0.0), Vec3::new(half, half, 0.0))
}

/// A camera, a wall 10 ahead of it and a crate 10 behind that, all turned and far from the origin.
fn room(projection: Projection, occluder: Occluder) -> (Twins, [Twin; 3]) {
    let mut twins = Twins::new();
    let room = twins.spawn((
        Transform::from_xyz(900.0, 5.0, 70.0).looking_to(Vec3::ONE, Vec3::Y),
        Visibility::default(),
    ));
    let camera = twins.spawn_camera(projection, Transform::default());
    let [wall, inside] = [(sheet(3.0), -10.0), (cube(0.5), -20.0)].map(|(aabb, z)| {
        twins.spawn((
            aabb,
            Transform::from_xyz(0.0, 0.0, z),
            Visibility::default(),
            class(&CLASSES),
        ))
    });
    [camera, wall, inside].into_iter().for_each(|child| twins.adopt(room, child));
    twins.insert(wall, occluder);
    twins.agree();
    twins.insert(camera, CpuOcclusionCulling);
    (twins, [camera, wall, inside])
}

fn hidden(twins: &mut Twins, camera: Twin) -> BTreeSet<Twin> {
    twins.update();
    let [bevy, ours] = [&twins.bevy, &twins.ours].map(|side| side.seen(camera, CLASSES[0]));
    assert!(ours.is_subset(&bevy));
    &bevy - &ours
}

#[test]
fn a_wall_hides_a_crate_as_both_move_and_until_the_switch_is_off() {
    let flat = OrthographicProjection {
        area: Rect::new(-9.0, -9.0, 9.0, 9.0),
        ..OrthographicProjection::default_3d()
    };
    let triangle =
        Occluder::polygon(&[Vec3::new(-3.0, -2.0, 0.0), Vec3::new(3.0, -2.0, 0.0), Vec3::Y * 4.0])
            .unwrap();
    for projection in [Projection::default(), flat.into()] {
        for occluder in [Occluder::BOUNDS, Occluder::cuboid(sheet(2.0)), triangle.clone()] {
            let (mut twins, [camera, wall, inside]) = room(projection.clone(), occluder);
            assert_eq!(hidden(&mut twins, camera), [inside].into());
            assert!(!twins.ours.get::<ViewVisibility>(inside).unwrap().get());
            for step in 0..6 {
                twins.insert(inside, Transform::from_xyz(0.0, 0.0, -20.0 - step as f32));
                twins.insert(wall, Transform::from_xyz([0.0, 5.0][step % 2], 0.0, -10.0));
                assert_eq!(hidden(&mut twins, camera).len(), 1 - step % 2);
            }
            twins.insert(wall, Transform::from_xyz(0.0, 0.0, -10.0));
            twins.remove::<CpuOcclusionCulling>(camera);
            assert!(hidden(&mut twins, camera).is_empty());
        }
    }
}

#[test]
fn a_wall_that_is_not_drawn_whole_hides_nothing() {
    let changes: [fn(&mut Twins, Twin); 6] = [
        |twins, wall| twins.insert(wall, Visibility::Hidden),
        |twins, wall| twins.insert(wall, RenderLayers::from_layers(&[300])),
        |twins, wall| twins.insert(wall, VisibilityRange::abrupt(0.0, 9.995)),
        |twins, wall| {
            twins.insert(
                wall,
                VisibilityRange { end_margin: 5.0..50.0, ..VisibilityRange::abrupt(0.0, 50.0) },
            )
        },
        |twins, wall| twins.remove::<Occluder>(wall),
        Twins::despawn,
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let (mut twins, [camera, wall, _]) =
            room(Projection::default(), Occluder::cuboid(sheet(2.0)));
        twins.insert(camera, RenderLayers::from_layers(&[0, 200]));
        assert_eq!(hidden(&mut twins, camera).len(), 1);
        change(&mut twins, wall);
        assert!(hidden(&mut twins, camera).is_empty(), "{index}");
    }
}

#[test]
fn what_is_hidden_still_casts_its_shadow() {
    let (mut twins, [camera, wall, inside]) = room(Projection::default(), Occluder::BOUNDS);
    let lamp = twins.spawn((
        PointLight { shadow_maps_enabled: true, ..Default::default() },
        Transform::from_xyz(0.0, 0.0, -5.0),
    ));
    twins.adopt(wall, lamp);
    twins.insert(inside, Mesh3d::default());
    twins.update();
    assert_eq!(hidden(&mut twins, camera), [inside].into());
    assert_eq!(twins.ours.casters(lamp), twins.bevy.casters(lamp));
    assert!(twins.ours.get::<ViewVisibility>(inside).unwrap().get());
}

#[test]
fn a_light_stays_on_while_its_mesh_is_hidden() {
    let (mut twins, [camera, _, lantern]) = room(Projection::default(), Occluder::BOUNDS);
    twins.insert(lantern, Mesh3d::default());
    assert_eq!(hidden(&mut twins, camera), [lantern].into());
    twins.insert(lantern, PointLight::default());
    assert!(hidden(&mut twins, camera).is_empty());
    assert!(twins.ours.get::<ViewVisibility>(lantern).unwrap().get());
}

#[test]
fn without_occluders_the_switch_changes_nothing() {
    let mut twins = Twins::new();
    let camera = twins.spawn_camera(Projection::default(), Transform::default());
    twins.insert(camera, CpuOcclusionCulling);
    let mut churn = Churn::new(twins, 21, 400);
    for frame in 0..40 {
        churn.twins.agree();
        churn.step(frame);
        churn.change_cameras();
    }
}
