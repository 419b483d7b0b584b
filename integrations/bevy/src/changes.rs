//! Which entities have moved, and which have to be read afresh.

use bevy_camera::primitives::{Aabb, Sphere};
use bevy_camera::visibility::{
    InheritedVisibility, RenderLayers, VisibilityClass, VisibilityRange,
};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use bevy_ecs::system::SystemParam;
use bevy_mesh::Mesh3d;
use bevy_transform::components::GlobalTransform;

use crate::describe::{Bounded, Markers, Valued};
use crate::mesh_bounds::MeshBounds;
use crate::occlusion::Occluder;

/// Entities whose objects may be out of date, with repeats. Some may no longer exist.
///
/// Observers report removals. `RemovedComponents` would forget them after two frames, and an app
/// may pause its visibility systems for longer.
#[derive(Resource, Default)]
pub(crate) struct Stale(pub Vec<Entity>);

/// A despawn counts as a removal too.
pub(crate) fn watch_removals(event: On<Remove<(Markers, Valued)>>, mut stale: ResMut<Stale>) {
    stale.0.push(event.entity);
}

pub(crate) fn watch_additions(event: On<Add<Markers>>, mut stale: ResMut<Stale>) {
    stale.0.push(event.entity);
}

/// Queries pass over a disabled entity, and so over whatever changes while it is disabled.
pub(crate) fn watch_disabling(world: &mut World) {
    let disabled = |event: On<Add<()>>, mut stale: ResMut<Stale>| stale.0.push(event.entity);
    let enabled = |event: On<Remove<()>>, mut stale: ResMut<Stale>| stale.0.push(event.entity);
    let markers: Vec<_> = world.resource::<DefaultQueryFilters>().disabling_ids().collect();
    for marker in markers {
        world.spawn(Observer::new(disabled).with_component(marker));
        world.spawn(Observer::new(enabled).with_component(marker));
    }
}

type Column<'w, 's, T, F = ()> = Query<'w, 's, (Entity, Ref<'static, T>), F>;

/// The components whose values matter.
#[derive(SystemParam)]
pub(crate) struct Writes<'w, 's> {
    transforms: Column<'w, 's, GlobalTransform, Bounded>,
    aabbs: Column<'w, 's, Aabb>,
    spheres: Column<'w, 's, Sphere>,
    mesh_bounds: Column<'w, 's, MeshBounds>,
    inherited: Column<'w, 's, InheritedVisibility>,
    layers: Column<'w, 's, RenderLayers>,
    ranges: Column<'w, 's, VisibilityRange>,
    classes: Column<'w, 's, VisibilityClass>,
    meshes: Column<'w, 's, Mesh3d>,
    occluders: Column<'w, 's, Occluder>,
}

impl Writes<'_, '_> {
    /// Whether queries go through whole tables. A disabling component in a sparse set prevents
    /// that.
    pub fn are_dense(&self) -> bool {
        self.transforms.contiguous_iter().is_ok()
    }

    /// Visits, a few at a time, the entities with a new transform or new bounds.
    pub fn for_each_moved(&self, mut visit: impl FnMut(&[Entity])) {
        for_each_changed(&self.transforms, &mut visit);
        for_each_changed(&self.aabbs, &mut visit);
        for_each_changed(&self.spheres, &mut visit);
    }

    /// Visits those on which anything else was added or written.
    pub fn for_each_other(&self, mut visit: impl FnMut(&[Entity])) {
        for_each_changed(&self.mesh_bounds, &mut visit);
        for_each_changed(&self.inherited, &mut visit);
        for_each_changed(&self.layers, &mut visit);
        for_each_changed(&self.ranges, &mut visit);
        for_each_changed(&self.classes, &mut visit);
        for_each_changed(&self.occluders, &mut visit);
    }

    /// Visits those that may have another mesh.
    pub fn for_each_remeshed(&self, visit: impl FnMut(&[Entity])) {
        for_each_changed(&self.meshes, visit);
    }
}

/// What a `Changed` filter finds. That branches on every entity; this takes or dismisses a run of
/// ticks at once, in a loop that the compiler vectorises.
fn for_each_changed<T: Component, F: ArchetypeFilter>(
    column: &Column<T, F>,
    mut visit: impl FnMut(&[Entity]),
) {
    const RUN: usize = 64;

    let Ok(tables) = column.contiguous_iter() else {
        return column.iter().filter(|(_, value)| value.is_changed()).for_each(|it| visit(&[it.0]));
    };
    let mut changed = [Entity::PLACEHOLDER; RUN];
    for (entities, values) in tables {
        let (last_run, this_run) = (values.last_run_tick(), values.this_run_tick());
        let is_new = |tick: &Tick| tick.is_newer_than(last_run, this_run);
        for (entities, ticks) in entities.chunks(RUN).zip(values.changed_ticks_slice().chunks(RUN))
        {
            match ticks.iter().map(|tick| u32::from(is_new(tick))).sum::<u32>() as usize {
                0 => {}
                RUN => visit(entities),
                _ => {
                    let mut len = 0;
                    for (&entity, tick) in entities.iter().zip(ticks) {
                        changed[len] = entity;
                        len += usize::from(is_new(tick));
                    }
                    visit(&changed[..len]);
                }
            }
        }
    }
}
