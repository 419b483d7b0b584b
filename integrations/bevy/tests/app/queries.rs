//! Spatial queries, beside plain loops over the world.

use std::any::TypeId;

use bevy_app::App;
use bevy_asset::{Assets, Handle, RenderAssetUsages};
use bevy_camera::primitives::{Aabb, Sphere};
use bevy_camera::visibility::{NoFrustumCulling, RenderLayers, VisibilityClass};
use bevy_cullet::cullet::{self, Obb, Ray, Shape, Sweep};
use bevy_cullet::{CulletPlugin, EntityHit, Filter, SpatialQuery};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_light::{ClusteredDecal, LightProbe, PointLight, SpotLight};
use bevy_mesh::{Mesh, Mesh2d, Mesh3d, PrimitiveTopology};
use bevy_transform::components::{GlobalTransform, Transform};

use crate::churn::{Churn, layers};
use crate::common::{Rng, headless};
use crate::twins::{Twins, cube};

type Object = (Entity, Shape, RenderLayers);

/// The triangle of every `Mesh3d` in a [`Churn`].
const SAIL: [[f32; 3]; 3] = [[-6.0, -4.0, 0.0], [6.0, -4.0, 1.0], [0.0, 7.0, -1.0]];

fn objects(world: &mut World) -> Vec<Object> {
    let sail = cullet::Mesh::new(&SAIL, &[[0u16, 1, 2]]).unwrap();
    let mut query = world.query::<(EntityRef, &GlobalTransform)>();
    let objects = query.iter(world).filter_map(|(entity, transform)| {
        let transform = transform.affine().to_cols_array();
        let had_mesh = entity.get::<VisibilityClass>().is_some_and(|classes| {
            !classes.is_empty() && classes.iter().all(|&it| it == TypeId::of::<Mesh3d>())
        });
        let shape = match entity.get::<Aabb>() {
            _ if entity.contains::<Mesh3d>() => sail.placed(&transform).into(),
            Some(_) if had_mesh => return None,
            Some(aabb) => {
                let local = cullet::Aabb::from_center_half_size(aabb.center, aabb.half_extents);
                Obb::from_local(local, &transform).into()
            }
            None => {
                entity.get::<Sphere>().map(|it| cullet::Sphere::new(it.center, it.radius))?.into()
            }
        };
        Some((entity.id(), shape, entity.get::<RenderLayers>().cloned().unwrap_or_default()))
    });
    objects.collect()
}

fn ranked(objects: &[&Object], test: impl Fn(&Shape) -> Option<f32>) -> Vec<EntityHit> {
    let hit = |&&(entity, ref shape, _): &&Object| Some(EntityHit { entity, t: test(shape)? });
    let mut hits: Vec<_> = objects.iter().filter_map(hit).collect();
    hits.sort_by_key(|hit| (hit.t.to_bits(), hit.entity.index_u32()));
    hits
}

/// Returns how many entities the rays hit.
fn check(In((all, mut rng)): In<(Vec<Object>, Rng)>, mut spatial: SpatialQuery) -> usize {
    assert_eq!(spatial.scene().len(), all.len());
    for &(entity, ref shape, _) in &all {
        assert_eq!(spatial.entity(entity.index_u32()), Some(entity));
        assert_eq!(spatial.scene().get(entity.index_u32()).as_ref(), Some(shape));
    }
    let is_even = |entity: Entity| entity.index_u32().is_multiple_of(2);
    let is_kept = |entity: Entity| !entity.index_u32().is_multiple_of(3);
    let mut count = 0;
    for round in 0..4 {
        let wanted = layers(&mut rng);
        let (mut filter, mut objects) = (Filter::ALL, Vec::from_iter(&all));
        if round & 1 != 0 {
            filter = filter.with_layers(&wanted);
            objects.retain(|object| object.2.intersects(&wanted));
        }
        if round & 2 != 0 {
            filter = filter.with_predicate(&is_even).with_predicate(&is_kept);
            objects.retain(|object| is_even(object.0) && is_kept(object.0));
        }

        let (point, direction) = (rng.vector(-30.0, 30.0), rng.vector(-40.0, 40.0));
        let (ray, ball) = (Ray::new(point, direction), cullet::Sphere::new(point, 12.0));
        let hits = ranked(&objects, |shape| ray.hit(shape));
        assert_eq!(spatial.cast(&ray, filter), hits.first().copied());
        assert_eq!(spatial.cast_any(&ray, filter), !hits.is_empty());
        assert_eq!(Vec::from_iter(spatial.cast_all(&ray, filter)), hits);
        count += hits.len();

        let sweep = Sweep::sphere(cullet::Sphere::new(point, 2.0), direction);
        let hits = ranked(&objects, |shape| sweep.hit(shape));
        assert_eq!(Vec::from_iter(spatial.cast_all(&sweep, filter)), hits);

        let mut near = ranked(&objects, |shape| shape.distance(point).filter(|&t| t <= 15.0));
        near.truncate(5);
        assert_eq!(Vec::from_iter(spatial.nearest(point, 5, 15.0, filter)), near);

        let mut found = Vec::from_iter(spatial.overlap(ball, filter));
        found.sort_by_key(|entity| entity.index_u32());
        let touching = ranked(&objects, |shape| ball.overlaps(shape).then_some(0.0));
        assert_eq!(found, Vec::from_iter(touching.iter().map(|hit| hit.entity)));
    }
    count
}

#[test]
fn queries_in_a_changing_world_match_plain_loops() {
    let mut churn = Churn::new(Twins::new(), 8, 400);
    let sail = slab(0.0).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, SAIL.to_vec());
    let mut assets = churn.twins.ours.app.world_mut().resource_mut::<Assets<Mesh>>();
    assets.insert(&Handle::default(), sail).unwrap();
    let mut hits = 0;
    for frame in 0..260 {
        churn.step(frame);
        churn.twins.ours.app.update();
        // What moves is indexed only when something asks, however long ago that last was.
        if frame % 7 > 3 || (40..170).contains(&frame) {
            continue;
        }
        let world = churn.twins.ours.app.world_mut();
        let input = (objects(world), churn.rng.clone());
        hits += world.run_system_once_with(check, input).unwrap();
    }
    assert!(hits > 50, "the rays hit only {hits} entities");
}

/// An app with no other plugin, and boxes along the x axis.
fn row<const N: usize>() -> (App, [Entity; N]) {
    let mut app = App::new();
    app.add_plugins(CulletPlugin::default());
    let entities = std::array::from_fn(|index| {
        let at = GlobalTransform::from_xyz(10.0 * (index + 1) as f32, 0.0, 0.0);
        app.world_mut().spawn((at, cube(1.0))).id()
    });
    app.update();
    (app, entities)
}

fn first<F: bevy_ecs::query::QueryFilter + 'static>(app: &mut App) -> Option<Entity> {
    let cast = |spatial: SpatialQuery<F>| {
        spatial.cast(&Ray::new([0.0; 3], [1.0, 0.0, 0.0]), Filter::ALL).map(|hit| hit.entity)
    };
    app.world_mut().run_system_once(cast).unwrap()
}

#[test]
fn an_entity_that_went_since_the_update_hides_nothing() {
    let (mut app, [despawned, disabled, unbounded, last]) = row();
    assert_eq!(first::<()>(&mut app), Some(despawned));
    app.world_mut().despawn(despawned);
    app.world_mut().entity_mut(disabled).insert(Disabled);
    app.world_mut().entity_mut(unbounded).remove::<Aabb>();
    assert_eq!(first::<()>(&mut app), Some(last));
}

#[test]
fn an_entity_does_not_inherit_the_object_under_its_index() {
    let (mut app, old) = row::<300>();
    let world = app.world_mut();
    old.iter().for_each(|&entity| _ = world.despawn(entity));
    let aside = (GlobalTransform::from_xyz(0.0, 50.0, 0.0), cube(1.0));
    let new: Vec<_> = (0..300).map(|_| world.spawn(aside).id()).collect();
    assert!(new.iter().any(|new| old.iter().any(|old| old.index() == new.index())));
    assert_eq!(first::<()>(&mut app), None);
    app.update();
    assert_eq!(first::<()>(&mut app), None);
    let count = |mut all: SpatialQuery| all.overlap([0.0, 50.0, 0.0], Filter::ALL).len();
    assert_eq!(app.world_mut().run_system_once(count).unwrap(), 300);
}

#[test]
fn the_type_parameter_narrows_a_query() {
    #[derive(Component)]
    struct Enemy;

    let (mut app, [friend, enemy]) = row();
    app.world_mut().entity_mut(enemy).insert(Enemy);
    assert_eq!(first::<With<Enemy>>(&mut app), Some(enemy));
    assert_eq!(first::<Without<Enemy>>(&mut app), Some(friend));
}

#[test]
fn a_system_may_write_to_what_it_finds() {
    fn lift(mut spatial: SpatialQuery, mut boxes: Query<(&mut Aabb, &mut GlobalTransform)>) {
        for entity in spatial.overlap([10.0, 0.0, 0.0], Filter::ALL) {
            boxes.get_mut(entity).unwrap().0.center.y = 5.0;
        }
    }

    let (mut app, [_, second]) = row();
    app.world_mut().run_system_once(lift).unwrap();
    app.update();
    assert_eq!(first::<()>(&mut app), Some(second));
}

fn below(app: &mut App) -> Vec<(Entity, f32)> {
    let look_down = |mut spatial: SpatialQuery| {
        let ray = Ray::new([0.0, 10.0, 0.0], [0.0, -1.0, 0.0]);
        let hits =
            Vec::from_iter(spatial.cast_all(&ray, Filter::ALL).map(|hit| (hit.entity, hit.t)));
        assert_eq!(spatial.scene().len(), hits.len());
        hits
    };
    (0..2).for_each(|_| app.update());
    app.world_mut().run_system_once(look_down).unwrap()
}

/// A flat mesh at this height.
fn slab(y: f32) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            vec![[-1.0, y, -1.0], [1.0, y, -1.0], [0.0, y, 1.0]],
        )
}

fn app_with_slab() -> (App, Handle<Mesh>) {
    let mut app = headless(2);
    app.add_plugins(CulletPlugin::default());
    let mesh = app.world_mut().resource_mut::<Assets<Mesh>>().add(slab(0.0));
    (app, mesh)
}

#[test]
fn a_ray_passes_through_lights_probes_and_decals_and_meets_their_meshes() {
    let (mut app, mesh) = app_with_slab();
    let (world, at) = (app.world_mut(), |y| Transform::from_xyz(0.0, y, 0.0));
    world.spawn((PointLight::default(), at(8.0)));
    world.spawn((SpotLight::default(), at(7.0)));
    world.spawn((LightProbe::default(), at(6.0)));
    world.spawn((ClusteredDecal::default(), at(5.0)));
    let lantern = world.spawn((PointLight::default(), Mesh3d(mesh.clone()), at(4.0))).id();
    let ball = world.spawn((Sphere { center: [0.0, 2.0, 0.0].into(), radius: 1.0 }, at(0.0))).id();
    let floor = world.spawn(Mesh3d(mesh)).id();
    assert_eq!(below(&mut app), [(lantern, 6.0), (ball, 7.0), (floor, 10.0)]);
}

#[test]
fn a_mesh_that_is_never_culled_is_found_where_its_vertices_are() {
    let (mut app, mesh) = app_with_slab();
    let solid = app.world_mut().spawn((Mesh3d(mesh.clone()), NoFrustumCulling)).id();
    let flat = app
        .world_mut()
        .spawn((Mesh2d(mesh.clone()), NoFrustumCulling, Transform::from_xyz(0.0, -1.0, 0.0)))
        .id();
    assert_eq!(below(&mut app), [(solid, 10.0), (flat, 11.0)]);
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&mesh, slab(3.0)).unwrap();
    assert_eq!(below(&mut app), [(solid, 7.0), (flat, 8.0)]);
    assert!(app.world().get::<Aabb>(solid).is_none());
    app.world_mut().entity_mut(solid).remove::<Mesh3d>();
    assert_eq!(below(&mut app), [(flat, 8.0)]);
}

#[test]
fn the_first_query_finds_what_has_long_been_moving() {
    let (mut app, [mover]) = row();
    for x in 1..=9 {
        app.world_mut().entity_mut(mover).insert(GlobalTransform::from_xyz(
            0.0,
            x as f32 - 9.0,
            0.0,
        ));
        app.update();
    }
    assert_eq!(below(&mut app), [(mover, 9.0)]);
    app.world_mut().entity_mut(mover).insert(GlobalTransform::from_xyz(0.0, 2.0, 0.0));
    assert_eq!(below(&mut app), [(mover, 7.0)], "and it follows without a camera");
}

#[test]
fn the_reach_that_a_removed_light_leaves_behind_is_no_bounds() {
    let (mut app, _) = app_with_slab();
    let at = Transform::from_xyz(0.0, 5.0, 0.0);
    let lamp = app.world_mut().spawn((PointLight::default(), at)).id();
    let probe = app.world_mut().spawn((LightProbe::default(), at)).id();
    assert_eq!(below(&mut app), []);
    assert!(app.world_mut().entity_mut(lamp).remove::<PointLight>().contains::<Sphere>());
    assert!(app.world_mut().entity_mut(probe).remove::<LightProbe>().contains::<Aabb>());
    assert_eq!(below(&mut app), []);
    let ball = Sphere { center: [0.0, 2.0, 0.0].into(), radius: 1.0 };
    app.world_mut().entity_mut(lamp).insert(ball);
    app.world_mut().entity_mut(probe).insert(cube(2.0));
    assert_eq!(below(&mut app), [(probe, 3.0), (lamp, 7.0)]);
}

#[test]
fn an_observer_may_ask_though_it_was_added_before_the_plugin() {
    #[derive(Event)]
    struct Shot;

    let mut app = headless(2);
    app.add_observer(|_: On<Shot>, spatial: SpatialQuery, mut commands: Commands| {
        let ray = Ray::new([0.0, 10.0, 0.0], [0.0, -1.0, 0.0]);
        commands.entity(spatial.cast(&ray, Filter::ALL).unwrap().entity).despawn();
    });
    app.add_plugins(CulletPlugin::default());
    let target = app.world_mut().spawn((cube(1.0), Transform::default())).id();
    app.update();
    app.world_mut().trigger(Shot);
    app.world_mut().flush();
    assert!(app.world().get_entity(target).is_err());
}
