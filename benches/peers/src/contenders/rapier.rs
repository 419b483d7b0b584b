//! Rapier's `KinematicCharacterController`, against one collider that holds the level's triangles.

use glam::Vec3;
use rapier3d::control::CharacterLength::Absolute;
use rapier3d::control::{CharacterAutostep, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose};

use crate::bench::Bench;
use crate::workloads::Walk;

pub fn run(bench: &Bench) {
    let Some((mesh, walk)) = bench.level() else { return };
    let vertices = mesh.vertices.iter().map(|&it| it.into()).collect();
    let collider =
        ColliderBuilder::trimesh(vertices, mesh.indices.clone()).expect("the file was checked");
    let mut world = PhysicsWorld::new();
    world.insert_collider(collider, None);
    world.step();

    let (queries, body) =
        (world.query_pipeline(), Capsule::new_y(Walk::HEIGHT / 2.0 - Walk::RADIUS, Walk::RADIUS));
    let controller = KinematicCharacterController {
        offset: Absolute(Walk::SKIN),
        autostep: Some(CharacterAutostep {
            max_height: Absolute(Walk::STEP),
            min_width: Absolute(Walk::RADIUS / 2.0),
            include_dynamic_bodies: false,
        }),
        max_slope_climb_angle: Walk::SLOPE,
        min_slope_slide_angle: Walk::SLOPE,
        snap_to_ground: Some(Absolute(Walk::STEP)),
        // A hundred times its default. It then needs fewer casts, and gets farther.
        normal_nudge_factor: Walk::SKIN,
        ..Default::default()
    };
    bench.walk(
        "rapier",
        &walk,
        walk.spawn + Vec3::Y * (Walk::HEIGHT / 2.0),
        |centers, wanted, out| {
            for ((center, &wanted), out) in centers.iter_mut().zip(wanted).zip(out) {
                let pose = Pose::from_translation(*center);
                let step =
                    controller.move_shape(Walk::TICK, &queries, &body, &pose, wanted, |_| {});
                *center += step.translation;
                *out = (step.translation, step.grounded);
            }
        },
    );
}
