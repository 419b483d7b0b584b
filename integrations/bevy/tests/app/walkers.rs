//! Characters on meshes.

use bevy_app::App;
use bevy_cullet::cullet::{Capsule, Controller, Stride};
use bevy_cullet::{Filter, Walker};
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::Vec3;
use bevy_mesh::{Mesh, PrimitiveTopology};
use bevy_shape::Cuboid;
use bevy_transform::components::Transform;

use crate::meshes::{app, mesh, spawn};

/// It is level at zero, and rises by `slope` along x.
fn floor(slope: f32) -> Mesh {
    let corners = [[-9.0, -9.0], [-9.0, 9.0], [9.0, -9.0], [9.0, 9.0]];
    mesh(PrimitiveTopology::TriangleStrip, &corners.map(|[x, z]| [x, slope * x, z]))
}

fn person() -> Walker {
    let shape = Capsule::new([0.0, 0.4, 0.0], [0.0, 1.4, 0.0], 0.4);
    Walker::new(Controller::new(shape).unwrap(), Vec3::Y * 0.05)
}

/// Steps the one walker along x, and then runs a frame.
fn step(app: &mut App, x: f32) -> (Walker, Stride) {
    let step = move |mut spatial: bevy_cullet::SpatialQuery,
                     one: Single<(Entity, &mut Walker, &mut Transform)>| {
        let (entity, mut walker, mut transform) = one.into_inner();
        let stride = spatial.step(entity, &mut walker, [x, -0.1, 0.0], Filter::ALL);
        transform.translation = walker.position();
        (walker.clone(), stride)
    };
    let result = app.world_mut().run_system_once(step).unwrap();
    app.update();
    result
}

#[test]
fn a_walker_climbs_a_ramp_through_its_own_meshes_and_stops_at_a_wall() {
    let mut app = app();
    let (ramp, _) = spawn(&mut app, floor(0.25), ());
    let (wall, _) =
        spawn(&mut app, Cuboid::new(2.0, 20.0, 20.0).into(), Transform::from_xyz(5.0, 0.0, 0.0));
    let block = || Mesh::from(Cuboid::new(0.5, 0.5, 0.5));
    let (player, _) = spawn(&mut app, block(), ());
    let arm = app.world_mut().spawn((Transform::from_xyz(0.5, 1.0, 0.0), ChildOf(player))).id();
    spawn(&mut app, block(), ChildOf(arm));
    app.update();
    app.world_mut().entity_mut(player).insert(person());
    let (walker, _) = step(&mut app, 0.25);
    assert!((walker.position().x - 0.25).abs() < 0.02, "{walker:?}");

    spawn(&mut app, block(), (ChildOf(arm), Transform::from_xyz(0.2, 0.0, 0.0)));
    let (walker, stride) = (0..20).map(|_| step(&mut app, 0.25)).last().unwrap();
    assert!(walker.position().abs_diff_eq(Vec3::new(3.6, 0.91, 0.0), 0.03), "{walker:?}");
    assert_eq!(walker.ground(), Some(ramp));
    assert!(stride.touches().iter().any(|it| it.id == wall.index_u32() && it.triangle.is_some()));
}

#[test]
fn a_platform_that_keeps_moving_carries_a_walker() {
    let mut app = app();
    let (platform, _) = spawn(&mut app, floor(0.0), ());
    app.world_mut().spawn((person(), Transform::default()));
    app.update();
    for z in 1..=10u8 {
        app.world_mut().entity_mut(platform).insert(Transform::from_xyz(0.0, 0.0, z.into()));
        step(&mut app, 0.0);
    }
    assert!(step(&mut app, 0.0).0.position().abs_diff_eq(Vec3::Z * 10.0, 0.02));
}

#[test]
fn the_heir_to_its_grounds_index_does_not_carry_a_walker_off() {
    let mut app = app();
    let (ground, handle) = spawn(&mut app, floor(0.0), ());
    app.world_mut().spawn((person(), Transform::default()));
    let others = Vec::from_iter((0..300).map(|_| app.world_mut().spawn_empty().id()));
    app.update();
    assert_eq!(step(&mut app, 0.0).0.ground(), Some(ground));

    let world = app.world_mut();
    [ground].into_iter().chain(others).for_each(|entity| _ = world.despawn(entity));
    let heir = (0..999).map(|_| world.spawn_empty().id()).find(|it| it.index() == ground.index());
    let heir = heir.expect("the index is used again");
    world.entity_mut(heir).insert((bevy_mesh::Mesh3d(handle), Transform::from_xyz(5.0, 0.0, 0.0)));
    app.update();
    let (walker, stride) = step(&mut app, 0.0);
    assert_eq!((stride.carried, walker.ground()), ([0.0; 3], Some(heir)));
}
