//! Culling for the shadow maps of lights, into Bevy's own results.

use core::any::TypeId;

use bevy_app::{App, PostStartup, PostUpdate};
use bevy_camera::primitives::{CascadesFrusta, CubemapFrusta, Frustum, Sphere};
use bevy_camera::visibility::{
    CascadesVisibleEntities, CubemapVisibleEntities, NoCpuCulling, RenderLayers, ViewVisibility,
    VisibilitySystems, VisibleEntities, VisibleMeshEntities,
};
use bevy_camera::{Camera, RenderTarget, ShadowLodOrigin};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_light::cluster::ClusterVisibilityClass;
use bevy_light::{
    DirectionalLight, PointLight, SimulationLightSystems, SpotLight,
    check_dir_light_mesh_visibility, check_point_light_mesh_visibility, get_shadow_lod_origin,
};
use bevy_transform::components::GlobalTransform;

use crate::plugin::remove;
use crate::survey::{Candidates, Sight, Survey};
use crate::watcher::{Kind, Watcher};

pub(crate) fn plugin(app: &mut App) {
    let remove_bevys = |world: &mut World| {
        remove(world, PostUpdate, check_dir_light_mesh_visibility)?;
        remove(world, PostUpdate, check_point_light_mesh_visibility)
    };
    let cull = cull
        .in_set(SimulationLightSystems::CheckLightVisibility)
        .after(SimulationLightSystems::UpdateLightFrusta)
        .after(VisibilitySystems::CheckVisibility)
        .before(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible)
        .before(check_dir_light_mesh_visibility)
        .before(check_point_light_mesh_visibility);
    app.add_systems(PostStartup, remove_bevys).add_systems(PostUpdate, cull);
}

type Layers = Option<&'static RenderLayers>;
type Sun = (
    &'static DirectionalLight,
    &'static CascadesFrusta,
    &'static mut CascadesVisibleEntities,
    Layers,
    &'static ViewVisibility,
);
type Lamp<Light, Frusta, Lists> =
    (&'static Light, &'static GlobalTransform, &'static Frusta, &'static mut Lists, Layers);
type AnyLamp = Or<(With<PointLight>, With<SpotLight>)>;
type Casters = (Without<NoCpuCulling>, Without<DirectionalLight>);

#[derive(SystemParam)]
struct Lights<'w, 's> {
    suns: Query<'w, 's, Sun, (With<DirectionalLight>, Without<SpotLight>)>,
    points: Query<'w, 's, Lamp<PointLight, CubemapFrusta, CubemapVisibleEntities>>,
    spots: Query<'w, 's, Lamp<SpotLight, Frustum, VisibleMeshEntities>>,
    seen_by_cameras: Query<'w, 's, &'static VisibleEntities>,
    /// The point and spot lights among that, each once.
    lamps: Local<'s, Vec<Entity>>,
}

/// Where ranges are measured from.
#[derive(SystemParam)]
struct Origins<'w, 's> {
    cameras: Query<'w, 's, (Entity, &'static RenderTarget), With<Camera>>,
    marked: Query<'w, 's, Entity, With<ShadowLodOrigin>>,
    lamps: Query<'w, 's, Entity, AnyLamp>,
    transforms: Query<'w, 's, &'static GlobalTransform>,
}

impl Origins<'_, '_> {
    fn at(&self, entity: Entity) -> (Entity, Option<bevy_math::Vec3>) {
        (entity, self.transforms.get(entity).ok().map(GlobalTransform::translation))
    }

    fn of_lamps(&mut self) -> Option<Entity> {
        get_shadow_lod_origin(
            self.cameras.transmute_lens_filtered(),
            self.marked.transmute_lens_filtered(),
            self.lamps.transmute_lens_filtered(),
        )
    }
}

fn cull(
    mut lights: Lights,
    mut origins: Origins,
    mut targets: Query<(Entity, &mut ViewVisibility), Casters>,
    candidates: Candidates,
    mut survey: Local<Survey>,
) {
    lights.find_lamps();
    survey.watchers.clear();
    lights.watch(&mut origins, &mut survey.watchers);
    survey.run(&candidates, false);
    survey.mark(&candidates.index, &mut targets);
    lights.hand_over(&mut survey.sights);
}

impl Lights<'_, '_> {
    fn find_lamps(&mut self) {
        self.lamps.clear();
        for seen in &self.seen_by_cameras {
            self.lamps.extend(seen.get(TypeId::of::<ClusterVisibilityClass>()));
        }
        self.lamps.sort_unstable();
        self.lamps.dedup();
    }

    /// Appends a watcher for each shadow map.
    fn watch(&self, origins: &mut Origins, out: &mut Vec<Watcher>) {
        for (sun, frusta, _, layers, visibility) in &self.suns {
            for (&camera, frusta) in
                frusta.frusta.iter().filter(|_| sun.shadow_maps_enabled && visibility.get())
            {
                for frustum in frusta {
                    let mut watcher = Watcher::new(Kind::Sun, frustum, layers);
                    watcher.origin = Some(origins.at(camera));
                    out.push(watcher);
                }
            }
        }
        let origin =
            (!self.lamps.is_empty()).then(|| origins.of_lamps()).flatten().map(|it| origins.at(it));
        let mut watch = |frustum: &Frustum, transform: &GlobalTransform, radius, layers| {
            let mut watcher = Watcher::new(Kind::Lamp, frustum, layers);
            (watcher.origin, watcher.reach) =
                (origin, Some(Sphere { center: transform.translation_vec3a(), radius }));
            out.push(watcher);
        };
        for &lamp in &*self.lamps {
            if let Ok((light, transform, frusta, _, layers)) = self.points.get(lamp) {
                if !light.shadow_maps_enabled {
                    continue;
                }
                frusta.iter().for_each(|frustum| watch(frustum, transform, light.range, layers));
            }
            if let Ok((light, transform, frustum, _, layers)) = self.spots.get(lamp)
                && light.shadow_maps_enabled
            {
                watch(frustum, transform, light.range, layers);
            }
        }
    }

    /// Gives each shadow map what its watcher saw, in the order of [`watch`](Self::watch).
    fn hand_over(&mut self, sights: &mut [Sight]) {
        let mut sights = sights.iter_mut();
        let mut fill = |visible: &mut VisibleMeshEntities| {
            let sight = sights.next().expect("each shadow map has a watcher");
            core::mem::swap(&mut visible.entities, &mut sight.lists[0]);
            visible.shrink();
        };
        for (sun, frusta, mut visible, _, visibility) in &mut self.suns {
            let is_on = sun.shadow_maps_enabled && visibility.get();
            visible.entities.retain(|camera, _| is_on && frusta.frusta.contains_key(camera));
            for (&camera, frusta) in frusta.frusta.iter().filter(|_| is_on) {
                let cascades = visible.entities.entry(camera).or_default();
                cascades.resize_with(frusta.len(), VisibleMeshEntities::default);
                cascades.iter_mut().for_each(&mut fill);
            }
        }
        // As in Bevy, a lamp that no camera sees, or that has no shadows, keeps its old lists.
        for &lamp in &*self.lamps {
            if let Ok((light, _, _, mut faces, _)) = self.points.get_mut(lamp) {
                if !light.shadow_maps_enabled {
                    continue;
                }
                faces.iter_mut().for_each(&mut fill);
            }
            if let Ok((light, _, _, mut visible, _)) = self.spots.get_mut(lamp)
                && light.shadow_maps_enabled
            {
                fill(&mut visible);
            }
        }
    }
}
