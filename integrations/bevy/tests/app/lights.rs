//! Shadow maps, beside Bevy's own.

use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::{RenderLayers, ViewVisibility, Visibility};
use bevy_camera::{PerspectiveProjection, Projection, ShadowLodOrigin};
use bevy_ecs::prelude::*;
use bevy_light::{CascadeShadowConfigBuilder, DirectionalLight, PointLight, SpotLight};
use bevy_math::{Quat, Vec3, Vec3A};
use bevy_mesh::Mesh3d;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::churn::{Churn, layers, place};
use crate::common::Rng;
use crate::twins::{Twin, Twins, cube};

/// Makes `twin` a sun, a point light or a spot light, by turns.
fn light_up(twins: &mut Twins, twin: Twin, rng: &mut Rng) {
    let (shadow_maps_enabled, range) = (rng.below(6) > 0, rng.between(5.0, 40.0));
    match twin % 3 {
        0 => {
            let cascades = CascadeShadowConfigBuilder {
                num_cascades: 1 + rng.below(4),
                maximum_distance: range + 10.0,
                ..Default::default()
            };
            twins.insert(
                twin,
                (DirectionalLight { shadow_maps_enabled, ..Default::default() }, cascades.build()),
            );
        }
        1 => twins.insert(twin, PointLight { shadow_maps_enabled, range, ..Default::default() }),
        _ => twins.insert(
            twin,
            SpotLight {
                shadow_maps_enabled,
                range,
                outer_angle: rng.between(0.2, 1.4),
                ..Default::default()
            },
        ),
    }
}

fn spawn_lights(twins: &mut Twins, count: usize, rng: &mut Rng) {
    for _ in 0..count {
        let twin = twins.spawn(place(rng).with_scale(Vec3::ONE));
        light_up(twins, twin, rng);
        twins.lights.push(twin);
    }
}

fn change_lights(twins: &mut Twins, rng: &mut Rng) {
    for light in twins.lights.clone() {
        match rng.below(24) {
            0..4 => twins.insert(light, place(rng).with_scale(Vec3::ONE)),
            4..6 => light_up(twins, light, rng),
            6 => twins.insert(light, layers(rng)),
            7..10 => twins.remove::<RenderLayers>(light),
            10 => twins.insert(light, Visibility::Hidden),
            11..15 => twins.insert(light, Visibility::Inherited),
            _ => {}
        }
    }
}

#[test]
fn changing_lights_in_a_changing_world_get_bevys_results() {
    let (mut twins, mut rng) = (Twins::new(), Rng(11));
    for fov in [0.8, 2.0] {
        twins.spawn_camera(
            PerspectiveProjection { fov, ..Default::default() }.into(),
            Transform::default(),
        );
    }
    spawn_lights(&mut twins, 6, &mut rng);
    let origin = twins.spawn(Transform::from_xyz(9.0, 9.0, 9.0));
    let (mut churn, mut casters) = (Churn::new(twins, 12, 500), [0; 3]);
    for frame in 0..180 {
        churn.twins.agree();
        for &light in &churn.twins.lights {
            casters[light % 3] +=
                churn.twins.ours.casters(light).values().map(|map| map.len()).sum::<usize>();
        }
        churn.step(frame);
        churn.change_cameras();
        change_lights(&mut churn.twins, &mut rng);
        if frame == 90 {
            churn.twins.edit(origin, |it| _ = it.insert(ShadowLodOrigin));
        }
    }
    assert!(casters.iter().all(|&count| count > 5000), "{casters:?}");
}

/// Bevy's test of a lamp's range passes beams that are well outside it.
#[test]
fn long_beams_and_broken_boxes_get_bevys_results_still_or_moving() {
    let (mut twins, mut rng) = (Twins::new(), Rng(5));
    twins.spawn_camera(
        PerspectiveProjection { fov: 2.5, ..Default::default() }.into(),
        Transform::from_xyz(0.0, 0.0, 60.0),
    );
    spawn_lights(&mut twins, 6, &mut rng);
    let beam = Aabb { center: Vec3A::ZERO, half_extents: Vec3A::new(60.0, 0.1, 0.1) };
    let beams =
        Vec::from_iter((0..200).map(|_| twins.spawn((Mesh3d::default(), beam, place(&mut rng)))));
    for frame in 0..14 {
        twins.agree();
        for &twin in beams.iter().filter(|_| frame > 1) {
            let mut at = place(&mut rng);
            match rng.below(40) {
                0 => at.translation.x = f32::NAN,
                1 => at.scale.y = f32::INFINITY,
                2 => twins.insert(twin, cube(-3.0)),
                3..9 => twins.insert(twin, beam),
                _ => {}
            }
            twins.insert(twin, at);
        }
    }
}

#[test]
fn a_crowd_that_threads_share_gets_bevys_results() {
    let (mut twins, mut rng) = (Twins::new(), Rng(6));
    twins.spawn_camera(Projection::default(), Transform::from_xyz(0.0, 0.0, 60.0));
    spawn_lights(&mut twins, 3, &mut rng);
    let crowd = Vec::from_iter(
        (0..14_000).map(|_| twins.spawn((Mesh3d::default(), cube(0.3), place(&mut rng)))),
    );
    for _ in 0..4 {
        for &twin in &crowd[500..] {
            twins.edit(twin, |it| {
                it.get_mut::<Transform>().unwrap().rotate(Quat::from_rotation_y(0.3))
            });
        }
        twins.agree();
    }
}

/// Only a loop over every entity can notice a write that leaves no trace.
#[test]
fn bevys_loops_no_longer_run_and_what_rests_goes_back_into_the_tree() {
    let mut twins = Twins::new();
    twins.spawn_camera(Projection::default(), Transform::default());
    let sun = twins.spawn(DirectionalLight { shadow_maps_enabled: true, ..Default::default() });
    let lamp = twins.spawn(PointLight { shadow_maps_enabled: true, ..Default::default() });
    let mesh = twins.spawn((Mesh3d::default(), cube(1.0)));
    let is_seen_in_secret = |twins: &mut Twins| {
        let put = |twins: &mut Twins, x: f32| {
            twins.edit(mesh, |it| {
                *it.get_mut::<GlobalTransform>().unwrap().bypass_change_detection() =
                    GlobalTransform::from_xyz(x, 0.0, 5.0)
            });
            twins.update();
        };
        put(twins, 0.0);
        assert!(
            [sun, lamp].iter().all(|&light| twins
                .bevy
                .casters(light)
                .values()
                .any(|map| map.contains(&mesh)))
        );
        let is_seen = twins.ours.get::<ViewVisibility>(mesh).unwrap().get();
        put(twins, 9e3);
        is_seen
    };
    for step in 0..4 {
        twins.insert(mesh, Transform::from_xyz(9e3, step as f32, 5.0));
        twins.agree();
    }
    assert!(is_seen_in_secret(&mut twins), "a mover is read where it lies");
    (0..130).for_each(|_| twins.update());
    assert!(!is_seen_in_secret(&mut twins));
}
