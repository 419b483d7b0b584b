//! The plugin's place among Bevy's systems.

use bevy_app::{App, PostUpdate};
use bevy_asset::{Assets, RenderAssetUsages};
use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::{
    RenderLayers, ViewVisibility, Visibility, VisibilitySystems, check_visibility_cpu_culling,
};
use bevy_camera::{Camera, Projection};
use bevy_cullet::CulletPlugin;
use bevy_ecs::prelude::*;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_transform::components::Transform;

use crate::common::headless;
use crate::twins::{CLASSES, Twins, class, cube};

fn ahead() -> impl Bundle + Clone {
    (Transform::from_xyz(0.0, 0.0, -20.0), Visibility::default(), cube(1.0), class(&CLASSES))
}

/// Only a loop over every entity can notice a write that leaves no trace.
#[test]
fn bevys_loop_no_longer_runs() {
    let mut twins = Twins::new();
    twins.spawn_camera(Projection::default(), Transform::default());
    let twin = twins.spawn(ahead());
    twins.insert(twin, Transform::from_xyz(0.0, 0.0, 20.0));
    twins.agree();
    twins.edit(twin, |it| *it.get_mut::<Aabb>().unwrap().bypass_change_detection() = cube(99.0));
    twins.update();
    assert!(twins.bevy.get::<ViewVisibility>(twin).unwrap().get());
    assert!(!twins.ours.get::<ViewVisibility>(twin).unwrap().get());
}

#[test]
fn a_system_after_bevys_loop_still_sees_the_results() {
    #[derive(Resource, Default)]
    struct Count(usize);

    fn count(all: Query<&ViewVisibility, With<Aabb>>, mut count: ResMut<Count>) {
        count.0 += all.iter().filter(|visibility| visibility.get()).count();
    }

    // Added first, it would otherwise tend to run first.
    let mut app = headless(2);
    app.init_resource::<Count>().add_systems(PostUpdate, count.after(check_visibility_cpu_culling));
    app.add_plugins(CulletPlugin::default());
    app.world_mut().spawn((Camera::default(), Projection::default()));
    app.world_mut().spawn(ahead());
    (0..10).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Count>().0, 10);
}

#[test]
fn a_mesh_is_culled_in_the_frame_that_computes_its_bounds() {
    let mut app = headless(2);
    app.add_plugins(CulletPlugin::default());
    let world = app.world_mut();
    let corners = vec![[0.0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners);
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(mesh));
    world.spawn((Camera::default(), Projection::default()));
    let meshes =
        [-9.0, 9.0].map(|z| world.spawn((mesh.clone(), Transform::from_xyz(0.0, 0.0, z))).id());
    app.update();
    assert_eq!(
        meshes.map(|it| app.world().get::<ViewVisibility>(it).unwrap().get()),
        [true, false]
    );
}

#[test]
fn changes_survive_a_long_pause() {
    #[derive(Resource)]
    struct Paused;

    let mut twins = Twins::with(|app: &mut App| {
        let running = not(resource_exists::<Paused>);
        app.configure_sets(PostUpdate, VisibilitySystems::CheckVisibility.run_if(running));
    });
    let camera = twins.spawn_camera(Projection::default(), Transform::default());
    let [uncovered, moved, despawned] = [(); 3].map(|()| twins.spawn(ahead()));
    twins.insert(uncovered, RenderLayers::layer(1));
    twins.agree();

    for side in [&mut twins.bevy, &mut twins.ours] {
        side.app.insert_resource(Paused);
    }
    twins.remove::<RenderLayers>(uncovered);
    twins.insert(moved, Transform::from_xyz(0.0, 0.0, 20.0));
    twins.despawn(despawned);
    (0..5).for_each(|_| twins.update());
    for side in [&mut twins.bevy, &mut twins.ours] {
        side.app.world_mut().remove_resource::<Paused>();
    }
    twins.agree();
    assert_eq!(twins.ours.seen(camera, CLASSES[0]), [uncovered].into());
}
