//! Culling for the cameras, into Bevy's own results.

use bevy_camera::Camera;
use bevy_camera::primitives::{Aabb, Frustum, Sphere};
use bevy_camera::visibility::{
    InheritedVisibility, NoCpuCulling, NoFrustumCulling, RenderLayers, SetViewVisibility,
    ViewVisibility, VisibilityClass, VisibilityRange, VisibleEntities, VisibleEntityRanges,
};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_transform::components::GlobalTransform;
use cullet::{Jobs, Plane, View};

use crate::index::Index;
use crate::layers::{self, HIGH};

/// Bevy's cameras test the four sides and the near plane. The far plane comes last.
const PLANES: usize = 5;

#[derive(QueryData)]
pub(crate) struct Eye {
    entity: Entity,
    camera: &'static Camera,
    frustum: &'static Frustum,
    transform: Option<&'static GlobalTransform>,
    layers: Option<&'static RenderLayers>,
    no_cpu_culling: Has<NoCpuCulling>,
}

impl EyeItem<'_, '_> {
    fn layers(&self) -> &RenderLayers {
        self.layers.unwrap_or_default()
    }

    /// The planes to test. One that is not finite or has no normal is `None`.
    fn planes(&self) -> impl Iterator<Item = Option<Plane>> {
        let count = if self.no_cpu_culling { 0 } else { PLANES };
        let half_spaces = self.frustum.half_spaces[..count].iter();
        half_spaces.map(|half| Plane::try_new(half.normal(), -half.d()).ok())
    }

    fn view(&self, has_ranges: bool) -> View {
        let mut planes = [Plane { normal: [0.0; 3], distance: 0.0 }; PLANES];
        let mut count = 0;
        for plane in self.planes().flatten() {
            planes[count] = plane;
            count += 1;
        }
        let frustum = cullet::Frustum::from_planes(&planes[..count]).expect("few, checked planes");
        // Bits give ascending ids, which is close to the order of Bevy's tables and of its lists.
        let view = View::frustum(frustum).with_layers(layers::mask(self.layers())).with_bits();
        match self.transform {
            Some(transform) if has_ranges => view.with_origin(transform.translation()),
            _ => view,
        }
    }
}

/// What Bevy's own test reads, for the cases that the scene does not decide.
#[derive(QueryData)]
pub(crate) struct Subject {
    inherited: &'static InheritedVisibility,
    transform: &'static GlobalTransform,
    layers: Option<&'static RenderLayers>,
    aabb: Option<&'static Aabb>,
    sphere: Option<&'static Sphere>,
    no_frustum_culling: Has<NoFrustumCulling>,
}

impl SubjectItem<'_, '_> {
    fn is_seen_by(&self, eye: &EyeItem) -> bool {
        self.inherited.get()
            && eye.layers().intersects(self.layers.unwrap_or_default())
            && (self.no_frustum_culling || eye.no_cpu_culling || self.is_in(eye.frustum))
    }

    fn is_in(&self, frustum: &Frustum) -> bool {
        let Some(aabb) = self.aabb else {
            return self.sphere.is_none_or(|sphere| frustum.intersects_sphere(sphere, false));
        };
        let affine = self.transform.affine();
        let center = affine.transform_point3a(aabb.center);
        let around = Sphere { center, radius: self.transform.radius_vec3a(aabb.half_extents) };
        frustum.intersects_sphere(&around, false)
            && frustum.intersects_obb(aabb, &affine, true, false)
    }
}

type Target = (&'static mut ViewVisibility, Option<&'static VisibilityClass>, Has<VisibilityRange>);
type Unbounded = (Without<Aabb>, Without<Sphere>, Without<NoCpuCulling>);

/// The entities that cameras may see.
#[derive(SystemParam)]
pub(crate) struct Candidates<'w, 's> {
    index: Res<'w, Index>,
    subjects: Query<'w, 's, Subject>,
    unbounded: Query<'w, 's, (Entity, Subject), Unbounded>,
}

impl Candidates<'_, '_> {
    /// Visits what `eye` sees, ranges aside, given the `ids` that its view of the scene kept.
    fn for_each_seen(
        &self,
        eye: &EyeItem,
        ids: impl Iterator<Item = u32>,
        mut visit: impl FnMut(Entity),
    ) {
        let passes = |entity| self.subjects.get(entity).is_ok_and(|it| it.is_seen_by(eye));
        let has_high_layers = layers::mask(eye.layers()) & HIGH != 0;
        let lacks_plane = eye.planes().any(|plane| plane.is_none());
        ids.map(|id| self.index.owners.of(id))
            .filter(|&entity| !has_high_layers || self.index.confirms(entity, eye.layers()))
            .filter(|&entity| !lacks_plane || passes(entity))
            .for_each(&mut visit);
        self.index.irregular.iter().copied().filter(|&entity| passes(entity)).for_each(&mut visit);
        self.unbounded.iter().filter(|(_, it)| it.is_seen_by(eye)).for_each(|it| visit(it.0));
    }
}

pub(crate) fn cull(
    mut cameras: Query<(Eye, &mut VisibleEntities)>,
    mut targets: Query<Target, Without<NoCpuCulling>>,
    candidates: Candidates,
    ranges: Option<Res<VisibleEntityRanges>>,
    mut views: Local<Vec<View>>,
    mut results: Local<cullet::Visibility>,
) {
    let active = cameras.iter().filter(|(eye, _)| eye.camera.is_active);
    views.clear();
    views.extend(active.map(|(eye, _)| eye.view(ranges.is_some())));
    candidates.index.scene.cull_views_with(&views, &mut results, share);

    let active = cameras.iter_mut().filter(|(eye, _)| eye.camera.is_active);
    for ((eye, mut lists), seen) in active.zip(results.views()) {
        let in_range = |entity| {
            ranges.as_ref().is_none_or(|table| table.entity_is_in_range_of_view(entity, eye.entity))
        };
        let ids = seen.bits().expect("every view asks for bits").iter();
        lists.clear_all();
        candidates.for_each_seen(&eye, ids, |entity| {
            if let Ok((mut visibility, classes, has_range)) = targets.get_mut(entity)
                && (!has_range || in_range(entity))
            {
                visibility.set_visible();
                for &class in classes.into_iter().flat_map(|classes| classes.iter()) {
                    lists.push(entity, class);
                }
            }
        });
        // The renderer compares each list with the last frame's, and needs them sorted.
        lists.entities.values_mut().for_each(|list| list.sort_unstable());
    }
}

/// Runs several views on Bevy's threads. A single one is left to the calling thread.
fn share(jobs: Jobs) {
    if jobs.len() > 1 {
        ComputeTaskPool::get_or_init(TaskPool::default)
            .scope(|scope| jobs.for_each(|job| scope.spawn(async move { job.run() })));
    }
}
