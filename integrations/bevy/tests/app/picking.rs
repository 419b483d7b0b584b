//! The picking back end beside Bevy's, in one app.

use bevy_app::{App, PreUpdate};
use bevy_asset::{Handle, RenderAssetUsages};
use bevy_camera::visibility::{
    NoAutoAabb, NoCpuCulling, NoFrustumCulling, RenderLayers, Visibility,
};
use bevy_camera::{Camera, Projection};
use bevy_cullet::{BoundsOnly, CulletPickingPlugin, CulletPlugin};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::{Dir3, Vec3};
use bevy_mesh::skinning::SkinnedMesh;
use bevy_mesh::{Mesh, Mesh2d, Mesh3d, MeshBuilder, Meshable, PrimitiveTopology};
use bevy_picking::Pickable;
use bevy_picking::backend::PointerHits;
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, RayCastVisibility, SimplifiedMesh};
use bevy_picking::mesh_picking::{
    MeshPickingCamera, MeshPickingPlugin, MeshPickingSettings, update_hits,
};
use bevy_shape::{Cuboid, Ray3d, Rectangle, Sphere, Torus};
use bevy_transform::components::Transform;

use crate::common::{Rng, headless};
use crate::meshes::{assets, mesh, spawn};
use crate::pointers;
use crate::twins::cube;

fn app() -> App {
    let mut app = headless(2);
    app.add_plugins((pointers::plugin, MeshPickingPlugin, CulletPickingPlugin::default()))
        .add_plugins(CulletPlugin::default());
    app
}

/// After a frame: ours, from the schedule, and Bevy's.
fn picks(app: &mut App, rays: impl IntoIterator<Item = (Entity, Ray3d)>) -> [Vec<PointerHits>; 2] {
    pointers::aim(app.world_mut(), []);
    app.update();
    let world = app.world_mut();
    pointers::aim(world, rays);
    world.run_schedule(PreUpdate);
    let ours = pointers::take_hits(world);
    world.run_system_once(update_hits).unwrap();
    [ours, pointers::take_hits(world)]
}

/// Returns the number of entities that were picked.
fn agree([ours, bevys]: [Vec<PointerHits>; 2]) -> usize {
    let outline = |all: &[PointerHits]| {
        let entities =
            |it: &PointerHits| Vec::from_iter(it.picks.iter().map(|it| (it.0, it.1.camera)));
        Vec::from_iter(all.iter().map(|it| (it.pointer, it.order, entities(it))))
    };
    assert_eq!(outline(&ours), outline(&bevys));
    let pairs = ours.iter().zip(&bevys).flat_map(|(a, b)| a.picks.iter().zip(&b.picks));
    let are_close = |a: Option<Vec3>, b: Option<Vec3>| a.unwrap().abs_diff_eq(b.unwrap(), 2e-3);
    for ((_, a), (_, b)) in pairs.clone() {
        assert!((a.depth - b.depth).abs() < 2e-3, "{a:?} {b:?}");
        assert!(are_close(a.position, b.position) && are_close(a.normal, b.normal), "{a:?} {b:?}");
    }
    pairs.count()
}

fn shapes() -> [Mesh; 6] {
    let torus = Torus::new(0.5, 1.2).mesh().minor_resolution(5).major_resolution(8).build();
    let mut narrow = torus.clone();
    narrow.compress_indices();
    [
        Cuboid::new(2.0, 1.0, 1.5).into(),
        Rectangle::new(3.0, 2.0).into(),
        Sphere::new(1.0).mesh().uv(8, 6).with_duplicated_vertices(),
        torus.with_removed_attribute(Mesh::ATTRIBUTE_NORMAL),
        narrow,
        mesh(PrimitiveTopology::LineList, &[[-1.0; 3], [1.0; 3], [0.0, 1.0, 0.0], [0.0; 3]]),
    ]
}

fn place(rng: &mut Rng) -> Transform {
    let mirror = Vec3::new([1.0, 1.0, -1.0][rng.below(3)], 1.0, 1.0);
    Transform {
        translation: rng.vector(-9.0, 9.0),
        rotation: rng.rotation(),
        scale: rng.vector(0.5, 2.5) * mirror,
    }
}

fn change(entity: &mut EntityWorldMut, handles: &[Handle<Mesh>], rng: &mut Rng) {
    let handle = handles[rng.below(handles.len())].clone();
    let pickable =
        Pickable { should_block_lower: rng.below(2) == 0, is_hoverable: rng.below(4) > 0 };
    match rng.below(18) {
        0..4 => entity.insert(pickable),
        4 => entity.insert(RenderLayers::none().with([0, 1, 70, 71][rng.below(4)])),
        5 => entity.insert(Visibility::Hidden),
        6 => entity.insert(RayCastBackfaces),
        7 => entity.insert(SimplifiedMesh(handle)),
        8 => entity.remove::<Mesh3d>().insert(Mesh2d(handle)),
        9 => entity.remove::<Mesh2d>().insert(Mesh3d(handle)),
        10 => entity.insert((cube(0.5), NoAutoAabb)),
        11 => entity.insert(NoFrustumCulling),
        12 => entity.insert(NoCpuCulling),
        13 => entity.insert((SkinnedMesh::default(), BoundsOnly)),
        14 => entity.insert(Disabled),
        15 => entity.insert(place(rng)),
        _ => entity.remove::<(Disabled, RenderLayers, NoCpuCulling)>().insert(Visibility::Visible),
    };
}

#[test]
fn both_back_ends_pick_the_same_in_a_changing_world() {
    let (mut app, rng) = (app(), &mut Rng(5));
    let handles = shapes().map(|mesh| assets(&mut app).add(mesh));
    let world = app.world_mut();
    let camera = |order| (Camera { order, ..Default::default() }, Projection::default());
    let eye = Transform::from_xyz(0.0, 0.0, 14.0);
    let cameras = [
        world.spawn((camera(-2), eye)).id(),
        world.spawn((camera(3), eye, MeshPickingCamera, RenderLayers::from_layers(&[0, 70]))).id(),
        world.spawn((camera(1), eye, RenderLayers::layer(1))).id(),
    ];
    let born = |world: &mut World, rng: &mut Rng| {
        world.spawn((Mesh3d(handles[rng.below(handles.len())].clone()), place(rng))).id()
    };
    let mut entities = Vec::from_iter((0..200).map(|_| born(world, rng)));
    let mut count = 0;
    for frame in 0..36 {
        let world = app.world_mut();
        for _ in 0..15 {
            change(&mut world.entity_mut(entities[rng.below(200)]), &handles, rng);
        }
        let slot = rng.below(200);
        world.despawn(entities[slot]);
        entities[slot] = born(world, rng);
        for &mover in &entities[..50] {
            world.get_mut::<Transform>(mover).unwrap().translation += rng.vector(-0.5, 0.5);
        }
        let visibilities =
            [RayCastVisibility::VisibleInView, RayCastVisibility::Visible, RayCastVisibility::Any];
        world.insert_resource(MeshPickingSettings {
            require_markers: frame % 7 == 6,
            ray_cast_visibility: visibilities[frame % 3],
        });
        if frame % 2 == 1 {
            let handle = &handles[rng.below(handles.len())];
            assets(&mut app).get_mut(handle).unwrap().translate_by(rng.vector(-0.2, 0.2));
        }
        let rays = (0..30).map(|k| {
            let origin = rng.vector(-10.0, 10.0);
            let direction = Dir3::new(rng.vector(-5.0, 5.0) - origin).unwrap();
            (cameras[k % 3], Ray3d::new(origin, direction))
        });
        count += agree(picks(&mut app, rays));
    }
    assert!(count > 500, "only {count} entities were picked");
}

/// An app with a camera, and a ray of it that meets the plane z = -5 at x = y = 0.25.
fn aimed() -> (App, [(Entity, Ray3d); 1]) {
    let mut app = app();
    let camera = app.world_mut().spawn((Camera::default(), Projection::default())).id();
    (app, [(camera, Ray3d::new(Vec3::new(0.25, 0.25, 0.0), Dir3::NEG_Z))])
}

const PANE: [[f32; 3]; 3] = [[0.0, 0.0, -5.0], [1.0, 0.0, -5.0], [0.0, 1.0, -5.0]];

#[test]
fn neither_picks_an_asset_that_has_gone_or_left_the_main_world() {
    let (mut app, rays) = aimed();
    let mut pane = mesh(PrimitiveTopology::TriangleList, &PANE);
    let (_, removed) = spawn(&mut app, pane.clone(), ());
    pane.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let (_, extracted) = spawn(&mut app, pane, Transform::from_xyz(0.0, 0.0, -1.0));
    assert_eq!(agree(picks(&mut app, rays)), 2);
    assets(&mut app).remove(&removed);
    assets(&mut app).get_mut_untracked(&extracted).unwrap().take_gpu_data().unwrap();
    assert_eq!(agree(picks(&mut app, rays)), 0);
}

#[test]
fn a_large_mesh_is_picked_while_it_is_built_and_while_it_changes() {
    let (mut app, rays) = aimed();
    let ball = Sphere::new(1.0).mesh().uv(30, 20).translated_by(Vec3::NEG_Z * 5.0);
    let (_, handle) = spawn(&mut app, ball, ());
    for frame in 0..60 {
        if [1, 3, 4, 5, 50].contains(&frame) {
            assets(&mut app).get_mut(&handle).unwrap().translate_by(Vec3::NEG_Z);
        }
        assert_eq!(agree(picks(&mut app, rays)), 1);
    }
}

#[test]
fn strips_and_tiny_triangles_are_picked_though_bevy_misses_them() {
    let (mut app, rays) = aimed();
    let (strip, _) = spawn(&mut app, mesh(PrimitiveTopology::TriangleStrip, &PANE), ());
    let tiny = mesh(PrimitiveTopology::TriangleList, &PANE.map(|it| it.map(|k| k * 1e-4)));
    let (tiny, _) = spawn(&mut app, tiny, Transform::from_scale(Vec3::splat(2e4)));
    let [ours, bevys] = picks(&mut app, rays);
    assert_eq!(Vec::from_iter(ours[0].picks.iter().map(|it| it.0)), [strip, tiny]);
    assert_eq!((ours[0].picks[0].1.normal, bevys.len()), (Some(Vec3::Z), 0));
}

#[test]
#[should_panic = "needs `CulletPlugin`"]
fn the_back_end_says_what_it_lacks() {
    App::new().add_plugins(CulletPickingPlugin::default()).finish();
}
