//! Queries on the triangles of meshes, as their assets come, change and go.

use bevy_app::{App, Update};
use bevy_asset::{Assets, Handle, RenderAssetUsages};
use bevy_camera::Camera3d;
use bevy_camera::visibility::{NoAutoAabb, ViewVisibility};
use bevy_cullet::cullet::{Ray, Shape, Sphere, Sweep};
use bevy_cullet::{
    BoundsOnly, CpuOcclusionCulling, CulletPlugin, EntitySurface, Filter, Occluder, SpatialQuery,
};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_math::Vec3;
use bevy_mesh::PrimitiveTopology::{LineList, LineStrip, PointList, TriangleList, TriangleStrip};
use bevy_mesh::skinning::SkinnedMesh;
use bevy_mesh::{Indices, Mesh, Mesh3d, MeshVertexAttribute, VertexAttributeValues};
use bevy_transform::components::Transform;

use crate::common::headless;
use crate::twins::cube;

/// An app in which a system can ask queries from the first frame on.
pub fn app() -> App {
    let mut app = headless(2);
    app.add_plugins(CulletPlugin::default()).add_systems(Update, |_: SpatialQuery| {});
    app
}

pub fn assets(app: &mut App) -> Mut<'_, Assets<Mesh>> {
    app.world_mut().resource_mut()
}

pub fn spawn(app: &mut App, mesh: Mesh, rest: impl Bundle) -> (Entity, Handle<Mesh>) {
    let handle = assets(app).add(mesh);
    (app.world_mut().spawn((Mesh3d(handle.clone()), rest)).id(), handle)
}

/// Runs a frame first.
pub fn ask<R>(app: &mut App, question: impl FnOnce(SpatialQuery) -> R) -> R {
    app.update();
    let mut state = SystemState::<SpatialQuery>::new(app.world_mut());
    question(state.get_mut(app.world_mut()).unwrap())
}

pub fn mesh(topology: bevy_mesh::PrimitiveTopology, corners: &[[f32; 3]]) -> Mesh {
    Mesh::new(topology, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.to_vec())
}

/// A square from 0 to 4, as a strip that faces +z.
fn square(z: f32) -> [[f32; 3]; 4] {
    [[0.0, 0.0, z], [4.0, 0.0, z], [0.0, 4.0, z], [4.0, 4.0, z]]
}

/// Its lower left half.
fn half(z: f32) -> Mesh {
    mesh(TriangleList, &square(z)[..3])
}

fn towards(x: f32, y: f32) -> Ray {
    Ray::new([x, y, 10.0], [0.0, 0.0, -1.0])
}

fn surface(app: &mut App, x: f32, y: f32) -> Option<EntitySurface> {
    ask(app, |spatial| spatial.cast_surface(&towards(x, y), Filter::ALL))
}

type Met = Option<(f32, Option<u32>)>;

/// The `t` and the triangle in the lower left half of the square, and in the upper right.
fn halves(app: &mut App) -> [Met; 2] {
    [1.0, 3.0].map(|k| surface(app, k, k).map(|hit| (hit.t, hit.triangle.map(|it| it.index))))
}

fn halves_of(mesh: Mesh) -> [Met; 2] {
    let mut app = app();
    spawn(&mut app, mesh, ());
    halves(&mut app)
}

const NOTHING: [Met; 2] = [None; 2];
const BOUNDS: [Met; 2] = [Some((10.0, None)); 2];
const HALF: [Met; 2] = [Some((10.0, Some(0))), None];
const BOTH: [Met; 2] = [Some((10.0, Some(0))), Some((10.0, Some(1)))];

#[test]
fn every_verb_meets_the_triangles_and_not_the_box() {
    let mut app = app();
    let (near, _) = spawn(&mut app, half(2.0), ());
    let (far, _) = spawn(&mut app, mesh(TriangleStrip, &square(0.0)), ());
    ask(&mut app, |mut spatial| {
        let (all, past) = (Filter::ALL, towards(3.0, 3.0));
        assert_eq!(spatial.cast(&past, all).unwrap().entity, far);
        assert!(!spatial.cast_any(&past.with_t_max(9.0), all));
        assert_eq!(spatial.cast_all(&past, all).len(), 1);
        assert_eq!(spatial.overlap(Sphere::new([3.0, 3.0, 2.0], 1.0), all).len(), 0);
        assert_eq!(spatial.nearest([4.0, 4.0, 2.0], 1, 9.0, all).next().unwrap().entity, far);
        assert_eq!(
            spatial
                .with_query(all, |query| bevy_cullet::cullet::Queries::cast(&query, &past))
                .unwrap()
                .t,
            10.0
        );

        let hits = Vec::from_iter(spatial.cast_surface_all(&towards(1.0, 2.0), all));
        assert_eq!(Vec::from_iter(hits.iter().map(|it| it.entity)), [near, far]);
        assert_eq!((hits[0].point, hits[0].normal), (Vec3::new(1.0, 2.0, 2.0), Vec3::Z));
        assert_eq!(hits[0].triangle.unwrap().weights, [0.25, 0.25, 0.5]);

        let closest = spatial.nearest_surface([4.0, 4.0, 3.0], 9.0, all).unwrap();
        assert!(closest.t > 2.99 && closest.triangle.is_some());

        let drop = Sweep::sphere(Sphere::new([3.0, 3.0, 10.5], 0.5), [0.0, 0.0, -20.0]);
        let hit = spatial.cast_surface(&drop, all).unwrap();
        assert_eq!((hit.entity, hit.triangle.unwrap().index), (far, 1));
        assert!((hit.t - 0.5).abs() < 1e-5 && hit.point.abs_diff_eq([3.0, 3.0, 0.0].into(), 1e-4));

        let found = Vec::from_iter(spatial.contacts(Sphere::new([3.0, 3.0, 0.75], 1.0), 0.0, all));
        let [(entity, manifold)] = found[..] else { panic!("{found:?}") };
        assert_eq!((entity, manifold.normal, manifold.triangle()), (far, [0.0, 0.0, 1.0], Some(1)));
        assert!((manifold.depth() - 0.25).abs() < 1e-5);
    });
}

#[test]
fn lists_and_strips_have_the_same_triangles_under_any_indices() {
    let list = [0u16, 1, 2, 2, 1, 3, 0];
    let indexed = |topology, indices| mesh(topology, &square(0.0)).with_inserted_indices(indices);
    for mesh in [
        indexed(TriangleList, Indices::U16(list.into())),
        indexed(TriangleList, Indices::U32(list.map(u32::from).into())),
        mesh(TriangleList, &list.map(|k| square(0.0)[usize::from(k)])),
        indexed(TriangleStrip, Indices::U16(vec![0, 1, 2, 3])),
        indexed(TriangleStrip, Indices::U32(vec![0, 1, 2, 3])),
        mesh(TriangleStrip, &square(0.0)),
    ] {
        let mut app = app();
        spawn(&mut app, mesh, ());
        assert_eq!(halves(&mut app), BOTH);
        assert!(surface(&mut app, 3.0, 3.0).unwrap().triangle.unwrap().is_front);
    }
}

#[test]
fn nothing_lies_between_the_parts_of_a_strip() {
    let corners = [square(0.0), square(0.0).map(|[x, y, z]| [x + 20.0, y, z])].concat();
    for (indices, first) in [
        (Indices::U16(vec![0, 1, 2, 3, u16::MAX, 4, 5, 6, 7]), 5),
        (Indices::U32(vec![0, 1, 2, u32::MAX, 4, 5, 6, 7]), 4),
        (Indices::U16(vec![0, 1, 2, 3, 3, 4, 4, 5, 6, 7]), 6),
    ] {
        let mut app = app();
        spawn(&mut app, mesh(TriangleStrip, &corners).with_inserted_indices(indices), ());
        for (x, y, index) in [(21.0, 1.0, first), (23.0, 3.0, first + 1)] {
            let on = surface(&mut app, x, y).unwrap().triangle.unwrap();
            assert_eq!((on.index, on.is_front), (index, true));
        }
        let between = Sphere::new([12.0, 2.0, 0.0], 5.0);
        assert_eq!(ask(&mut app, |mut spatial| spatial.overlap(between, Filter::ALL).len()), 0);
    }
}

#[test]
fn lines_points_and_empty_meshes_are_not_found() {
    for topology in [LineList, LineStrip, PointList] {
        assert_eq!(halves_of(mesh(topology, &square(0.0))), NOTHING);
    }
    assert_eq!(halves_of(mesh(TriangleList, &[])), NOTHING);
    assert_eq!(halves_of(mesh(TriangleStrip, &square(0.0)[..2])), NOTHING);
}

#[test]
fn a_broken_triangle_is_left_out_and_the_others_keep_their_numbers() {
    let corners = [&square(0.0)[..], &[[f32::NAN; 3], [f32::INFINITY, 0.0, 0.0]]].concat();
    let indices = Indices::U16(vec![0, 1, 4, 0, 5, 2, 0, 1, 99, 2, 1, 3]);
    let mut app = app();
    spawn(&mut app, mesh(TriangleList, &corners).with_inserted_indices(indices), ());
    assert_eq!(halves(&mut app), [None, Some((10.0, Some(3)))]);
    let at_corner = ask(&mut app, |it| it.nearest_surface([-1.0, 6.0, 0.0], 9.0, Filter::ALL));
    assert_eq!(at_corner.unwrap().triangle.unwrap().index, 3);
}

#[test]
fn positions_are_read_in_other_formats_or_the_hit_names_no_triangle() {
    let with = |values: VertexAttributeValues| {
        let mut app = app();
        let key = MeshVertexAttribute { format: (&values).into(), ..Mesh::ATTRIBUTE_POSITION };
        let bounds =
            bevy_camera::primitives::Aabb::from_min_max(Vec3::ZERO, [4.0, 4.0, 0.0].into());
        spawn(&mut app, half(0.0).with_inserted_attribute(key, values), bounds);
        halves(&mut app)
    };
    let flat = [[0u8, 0], [4, 0], [0, 4]];
    let wide = flat.map(|[x, y]| [x, y, 0, 1].map(f32::from));
    assert_eq!(
        with(VertexAttributeValues::Float32x2(flat.map(|it| it.map(f32::from)).into())),
        HALF
    );
    assert_eq!(with(VertexAttributeValues::Float32x4(wide.into())), HALF);
    let halved = flat.map(|[x, y]| [x, y, 0, 1].map(From::from));
    assert_eq!(with(VertexAttributeValues::Float16x4(halved.into())), HALF);
    assert_eq!(with(VertexAttributeValues::Uint8x2(flat.into())), BOUNDS);

    let mut compressed = half(3.0);
    compressed.compress_positions().unwrap();
    assert_eq!(halves_of(compressed), [Some((7.0, Some(0))), None]);
}

#[test]
fn queries_follow_an_asset_that_loads_late_changes_and_goes() {
    let mut app = app();
    let handle = assets(&mut app).reserve_handle();
    let entity = app.world_mut().spawn((Mesh3d(handle.clone()), cube(9.0), NoAutoAabb)).id();
    assert_eq!(halves(&mut app), NOTHING);
    assets(&mut app).insert(&handle, half(0.0)).unwrap();
    assert_eq!(surface(&mut app, 1.0, 1.0).unwrap().t, 10.0, "in the same frame");
    assets(&mut app).get_mut(&handle).unwrap().translate_by(Vec3::Z);
    assert_eq!(surface(&mut app, 1.0, 1.0).unwrap().t, 9.0);
    assets(&mut app).insert(&handle, mesh(TriangleStrip, &square(0.0))).unwrap();
    assert_eq!(halves(&mut app), BOTH);
    assets(&mut app).remove(&handle);
    assert_eq!(halves(&mut app), NOTHING);
    assets(&mut app).insert(&handle, half(0.0)).unwrap();
    assert_eq!(halves(&mut app), HALF);

    let other = assets(&mut app).add(mesh(TriangleStrip, &square(0.0)));
    app.update();
    app.world_mut().get_mut::<Mesh3d>(entity).unwrap().0 = other;
    assert_eq!(halves(&mut app), BOTH);
}

#[test]
fn the_box_that_a_removed_mesh_leaves_behind_is_no_bounds() {
    let mut app = app();
    let (entity, _) = spawn(&mut app, half(0.0), ());
    assert_eq!(halves(&mut app), HALF);
    app.world_mut().entity_mut(entity).remove::<Mesh3d>();
    assert_eq!(halves(&mut app), NOTHING);
    app.world_mut().entity_mut(entity).insert(BoundsOnly);
    assert_eq!(halves(&mut app), BOUNDS);
}

#[test]
fn a_mesh_that_leaves_the_main_world_keeps_its_triangles() {
    let extracted = |app: &mut App| {
        let mut mesh = half(0.0);
        mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
        let handle = assets(app).add(mesh);
        app.update();
        assets(app).get_mut_untracked(&handle).unwrap().take_gpu_data().unwrap();
        app.update();
        app.world_mut().spawn(Mesh3d(handle.clone()));
        handle
    };
    let mut early = app();
    let handle = extracted(&mut early);
    assert_eq!(halves(&mut early), HALF);
    assets(&mut early).get_mut(&handle).unwrap().enable_raytracing = false;
    assert_eq!(halves(&mut early), HALF);

    let mut late = headless(2);
    late.add_plugins(CulletPlugin::default());
    extracted(&mut late);
    assert_eq!(halves(&mut late), BOUNDS);
}

#[test]
fn a_skinned_or_marked_mesh_is_its_bounds() {
    let mut app = app();
    let (entity, _) = spawn(&mut app, half(0.0), SkinnedMesh::default());
    assert_eq!(halves(&mut app), BOUNDS);
    app.world_mut().entity_mut(entity).remove::<SkinnedMesh>();
    assert_eq!(halves(&mut app), HALF);
    app.world_mut().entity_mut(entity).insert(BoundsOnly);
    assert_eq!(halves(&mut app), BOUNDS);
}

#[test]
fn a_box_of_the_users_or_none_makes_no_difference() {
    let mut app = app();
    let (entity, _) = spawn(&mut app, half(0.0), NoAutoAabb);
    assert_eq!(halves(&mut app), HALF);
    app.world_mut().entity_mut(entity).insert(Transform::from_xyz(0.0, 0.0, 1.0));
    assert_eq!(halves(&mut app)[0], Some((9.0, Some(0))));
    app.world_mut().entity_mut(entity).insert((cube(0.1), Transform::default()));
    assert_eq!(halves(&mut app), HALF);
}

#[test]
fn a_mirrored_and_stretched_mesh_has_true_normals_and_keeps_its_front() {
    let mut app = app();
    let slope = mesh(TriangleList, &[[0.0, 0.0, 0.0], [4.0, 0.0, 4.0], [0.0, 4.0, 0.0]]);
    spawn(&mut app, slope, Transform::from_scale(Vec3::new(-2.0, 1.0, 1.0)));
    let hit = surface(&mut app, -2.0, 1.0).unwrap();
    assert!(hit.point.abs_diff_eq(Vec3::new(-2.0, 1.0, 1.0), 1e-5));
    assert!(hit.normal.abs_diff_eq(Vec3::new(1.0, 0.0, 2.0).normalize(), 1e-5));
    assert!(hit.triangle.unwrap().is_front);
}

#[test]
fn thousands_of_movers_follow_their_one_asset() {
    let mut app = app();
    let handle = assets(&mut app).add(half(0.0));
    let at = |k: u16| (Mesh3d(handle.clone()), Transform::from_xyz(5.0 * f32::from(k), 0.0, 0.0));
    let all = Vec::from_iter(app.world_mut().spawn_batch((0..2000).map(at)));
    for frame in 1..8u8 {
        let world = app.world_mut();
        world.query::<&mut Transform>().iter_mut(world).for_each(|mut it| it.translation.z -= 1.0);
        if frame == 5 {
            assets(&mut app).insert(&handle, half(0.5)).unwrap();
        }
        let t = 10.0 + f32::from(frame) - if frame < 5 { 0.0 } else { 0.5 };
        ask(&mut app, |spatial| {
            let hit = spatial.cast(&towards(5001.0, 1.0), Filter::ALL).unwrap();
            assert_eq!((hit.entity, hit.t), (all[1000], t));
            assert!(!spatial.cast_any(&towards(5003.0, 3.0), Filter::ALL));
            assert!(spatial.scene().iter().all(|it| matches!(it.1, Shape::Mesh(_))));
        });
    }
}

#[test]
fn occlusion_goes_by_the_bounds_of_movers_while_queries_go_by_their_triangles() {
    let mut app = app();
    let eye = Transform::from_xyz(3.0, 3.0, 1.0);
    app.world_mut().spawn((Camera3d::default(), CpuOcclusionCulling, eye));
    let (wall, _) = spawn(&mut app, half(0.0), Occluder::BOUNDS);
    let (behind, _) = spawn(&mut app, half(0.0), Transform::from_xyz(1.0, 1.0, -9.0));
    for x in [30.0, 40.0, 50.0, 0.0, 60.0, 0.0] {
        app.world_mut().entity_mut(wall).insert(Transform::from_xyz(x, 0.0, 0.0));
        let met = surface(&mut app, 1.5, 1.5).unwrap().entity;
        assert_eq!(met, if x == 0.0 { wall } else { behind });
        assert_eq!(app.world().get::<ViewVisibility>(behind).unwrap().get(), x != 0.0);
    }
    assert_eq!(surface(&mut app, 2.5, 2.5).unwrap().entity, behind);
}
