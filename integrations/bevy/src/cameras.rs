//! Culling for the cameras, into Bevy's own results.

use bevy_camera::primitives::Frustum;
use bevy_camera::visibility::{NoCpuCulling, RenderLayers, ViewVisibility, VisibleEntities};
use bevy_camera::{Camera, Projection};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_transform::components::GlobalTransform;

use crate::occlusion::{self, CpuOcclusionCulling};
use crate::survey::{Candidates, Survey};
use crate::watcher::{Kind, Watcher};

#[derive(QueryData)]
pub(crate) struct Eye {
    entity: Entity,
    camera: &'static Camera,
    frustum: &'static Frustum,
    transform: Option<&'static GlobalTransform>,
    projection: Option<&'static Projection>,
    layers: Option<&'static RenderLayers>,
    no_cpu_culling: Has<NoCpuCulling>,
    occludes: Has<CpuOcclusionCulling>,
}

impl EyeItem<'_, '_> {
    fn watcher(&self) -> Watcher {
        let kind = if self.no_cpu_culling { Kind::AllSeeing } else { Kind::Camera };
        let mut watcher = Watcher::new(kind, self.frustum, self.layers);
        watcher.origin = Some((self.entity, self.transform.map(GlobalTransform::translation)));
        if self.occludes && !self.no_cpu_culling {
            watcher.lens = self.projection.zip(self.transform).and_then(occlusion::lens);
        }
        watcher
    }
}

pub(crate) fn cull(
    mut cameras: Query<(Eye, &mut VisibleEntities)>,
    mut targets: Query<(Entity, &mut ViewVisibility), Without<NoCpuCulling>>,
    candidates: Candidates,
    mut survey: Local<Survey>,
) {
    survey.watchers.clear();
    survey.watchers.extend(
        cameras.iter().filter(|(eye, _)| eye.camera.is_active).map(|(eye, _)| eye.watcher()),
    );
    survey.run(&candidates, candidates.index.is_searched());
    survey.mark(&candidates.index, &mut targets);

    let active = cameras.iter_mut().filter(|(eye, _)| eye.camera.is_active);
    for ((_, mut visible), sight) in active.zip(&mut survey.sights) {
        visible.clear_all();
        let lists = candidates.index.roster.classes.iter().zip(&mut sight.lists);
        for (&class, list) in lists.filter(|(_, list)| !list.is_empty()) {
            core::mem::swap(visible.get_mut(class), list);
        }
    }
}
