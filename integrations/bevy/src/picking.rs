//! A back end for `bevy_picking`.

use bevy_app::{App, Plugin, PostStartup, PreUpdate};
use bevy_asset::{AssetId, Assets};
use bevy_camera::Camera;
use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::{InheritedVisibility, RenderLayers, ViewVisibility};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3A;
use bevy_mesh::{Mesh, Mesh2d, Mesh3d};
use bevy_picking::backend::ray::RayMap;
use bevy_picking::backend::{HitData, PointerHits};
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, RayCastVisibility, SimplifiedMesh};
use bevy_picking::mesh_picking::{MeshPickingCamera, MeshPickingSettings, update_hits};
use bevy_picking::{Pickable, PickingSystems};
use bevy_shape::Ray3d;
use bevy_transform::components::GlobalTransform;
use cullet::{Hits, Queries, Ray};

use crate::CulletPlugin;
use crate::describe::{SLACK, ball_around, is_regular, placed};
use crate::meshes::Meshes;
use crate::motion::Role;
use crate::movers::{self, Tables};
use crate::pointed::Pointed;
use crate::sync::Index;
use crate::threads;

/// Picks meshes in the place of Bevy's `MeshPickingPlugin`, whose system it removes if the app has
/// both. It needs [`CulletPlugin`].
///
/// It gives the same hits, and follows the same `MeshPickingSettings`, `MeshPickingCamera`,
/// `Pickable`, `RenderLayers`, `RayCastBackfaces` and `SimplifiedMesh`. A mesh is built when a
/// pointer first meets its bounds, and a large one in the background.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CulletPickingPlugin;

impl Plugin for CulletPickingPlugin {
    fn build(&self, app: &mut App) {
        let world = app.world_mut();
        world.get_resource_or_init::<Meshes>().is_picked = true;
        world.get_resource_or_init::<Index>().start_listing_strays();
        let replace = |world: &mut World| crate::plugin::remove(world, PreUpdate, update_hits);
        app.init_resource::<MeshPickingSettings>()
            .add_systems(PostStartup, replace)
            .add_systems(PreUpdate, pick.in_set(PickingSystems::Backend));
    }

    fn finish(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<CulletPlugin>(),
            "`CulletPickingPlugin` needs `CulletPlugin`"
        );
    }
}

#[derive(QueryData)]
struct Target {
    aabb: &'static Aabb,
    transform: &'static GlobalTransform,
    inherited: &'static InheritedVisibility,
    in_view: &'static ViewVisibility,
    meshes: AnyOf<(&'static SimplifiedMesh, &'static Mesh3d, &'static Mesh2d)>,
    layers: Option<&'static RenderLayers>,
    pickable: Option<&'static Pickable>,
    has_backfaces: Has<RayCastBackfaces>,
}

impl TargetItem<'_, '_> {
    fn is_open_to(&self, layers: &RenderLayers, settings: &MeshPickingSettings) -> bool {
        let is_visible = match settings.ray_cast_visibility {
            RayCastVisibility::Any => true,
            RayCastVisibility::Visible => self.inherited.get(),
            RayCastVisibility::VisibleInView => self.in_view.get(),
        };
        is_visible
            && self.pickable.map_or(!settings.require_markers, |it| it.is_hoverable)
            && layers.intersects(self.layers.unwrap_or_default())
    }

    fn mesh(&self) -> Option<AssetId<Mesh>> {
        let (simplified, solid, flat) = self.meshes;
        simplified.map(|it| it.0.id()).or(solid.map(|it| it.0.id())).or(flat.map(|it| it.0.id()))
    }
}

/// Where a ray enters a box. It is within one that is invalid or infinite from the start.
#[inline]
fn entry(ray: &Ray3d, bounds: (&Aabb, &GlobalTransform)) -> Option<f32> {
    let ball = ball_around(bounds);
    let offset = Vec3A::from(ball.center) - Vec3A::from(ray.origin);
    let reach = ball.radius + SLACK * offset.abs().element_sum();
    if offset.cross(Vec3A::from(*ray.direction)).length_squared() > reach * reach {
        return None;
    }
    let shape = placed(bounds.0, bounds.1).into();
    if is_regular(&shape) { Ray::new(ray.origin, *ray.direction).hit(shape) } else { Some(0.0) }
}

#[derive(SystemParam)]
struct Picker<'w, 's> {
    settings: Res<'w, MeshPickingSettings>,
    index: Res<'w, Index>,
    assets: Res<'w, Assets<Mesh>>,
    meshes: ResMut<'w, Meshes>,
    tables: Tables<'w, 's>,
    targets: Query<'w, 's, Target>,
    in_tree: Local<'s, Hits>,
    entries: Local<'s, Vec<(f32, Entity)>>,
}

impl Picker<'_, '_> {
    /// Lists the entities whose boxes the ray enters, in that order.
    fn find_entries(&mut self, ray: &Ray3d) {
        let Index { still, strays, roster, motion, .. } = &*self.index;
        still.cast_all(&Ray::new(ray.origin, *ray.direction), &mut self.in_tree);
        self.entries.clear();
        self.entries.extend(self.in_tree.iter().map(|hit| (hit.t, roster.owner(hit.id))));
        let entered = |(entity, bounds)| Some((entry(ray, bounds)?, entity));
        let strays = strays.iter().flatten().filter_map(|&entity| self.tables.get(entity).ok());
        self.entries.extend(strays.filter_map(|(entity, at, aabb)| entered((entity, (aabb, at)))));
        let count = motion.count(Role::BOXED);
        if count > 0 {
            let mut found = vec![Vec::new(); threads::count_for(5 * count)];
            threads::share(&mut found, movers::chunks(&self.tables), |found, chunk| {
                found.extend(chunk.movers(motion).filter_map(entered));
            });
            self.entries.extend(found.into_iter().flatten());
        }
        self.entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// The hits up to the first that blocks, nearest first.
    fn picks(
        &mut self,
        ray: Ray3d,
        camera: Entity,
        layers: &RenderLayers,
    ) -> Vec<(Entity, HitData)> {
        self.find_entries(&ray);
        let (mut picks, mut blocked) = (Vec::new(), f32::INFINITY);
        for &(entry, entity) in self.entries.iter() {
            if entry > blocked {
                break;
            }
            if let Ok(target) = self.targets.get(entity)
                && target.is_open_to(layers, &self.settings)
                && let Some(id) = target.mesh()
                && let pointed = (Pointed {
                    ray,
                    transform: target.transform.affine(),
                    has_backfaces: target.has_backfaces || target.meshes.2.is_some(),
                })
                && let Some((depth, normal)) = pointed.hit(id, &self.assets, &mut self.meshes)
            {
                // As in Bevy, one without `Pickable` is left for the hover map to block with.
                if target.pickable.is_some_and(|it| it.should_block_lower) {
                    blocked = blocked.min(depth);
                }
                let position = Some(ray.get_point(depth));
                picks.push((entity, HitData::new(camera, depth, position, Some(normal))));
            }
        }
        picks.retain(|(_, hit)| hit.depth <= blocked);
        picks.sort_by(|a, b| a.1.depth.total_cmp(&b.1.depth));
        picks
    }
}

fn pick(
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Has<MeshPickingCamera>, Option<&RenderLayers>)>,
    mut picker: Picker,
    mut hits: MessageWriter<PointerHits>,
) {
    for (id, &ray) in rays.iter() {
        if let Ok((camera, is_marked, layers)) = cameras.get(id.camera)
            && (is_marked || !picker.settings.require_markers)
        {
            let picks = picker.picks(ray, id.camera, layers.unwrap_or_default());
            if !picks.is_empty() {
                hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
            }
        }
    }
}
