//! Which entities have to be read afresh, for any reason but a move.

use bevy_camera::primitives::{Aabb, Sphere};
use bevy_camera::visibility::{
    InheritedVisibility, NoCpuCulling, NoFrustumCulling, RenderLayers, VisibilityRange,
};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::GlobalTransform;

use crate::describe::Bounded;

/// Entities whose objects may be out of date, with repeats. Some may no longer exist.
///
/// Observers report removals. `RemovedComponents` would forget them after two frames, and an app
/// may pause its visibility systems for longer.
#[derive(Resource, Default)]
pub(crate) struct Stale(pub Vec<Entity>);

type Watched = (
    GlobalTransform,
    Aabb,
    Sphere,
    InheritedVisibility,
    RenderLayers,
    VisibilityRange,
    NoFrustumCulling,
    NoCpuCulling,
);

/// A despawn counts as a removal too.
pub(crate) fn watch_removals(event: On<Remove<Watched>>, mut stale: ResMut<Stale>) {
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

type Column<'w, 's, T> = Query<'w, 's, (Entity, Ref<'static, T>), Bounded>;

/// The components that seldom change.
#[derive(SystemParam)]
pub(crate) struct Writes<'w, 's> {
    aabbs: Column<'w, 's, Aabb>,
    spheres: Column<'w, 's, Sphere>,
    inherited: Column<'w, 's, InheritedVisibility>,
    layers: Column<'w, 's, RenderLayers>,
    ranges: Column<'w, 's, VisibilityRange>,
    no_frustum_culling: Column<'w, 's, NoFrustumCulling>,
    no_cpu_culling: Column<'w, 's, NoCpuCulling>,
}

impl Writes<'_, '_> {
    /// Appends the entities on which one was added or written.
    pub fn append_to(&self, out: &mut Vec<Entity>) {
        append_changed(&self.aabbs, out);
        append_changed(&self.spheres, out);
        append_changed(&self.inherited, out);
        append_changed(&self.layers, out);
        append_changed(&self.ranges, out);
        append_changed(&self.no_frustum_culling, out);
        append_changed(&self.no_cpu_culling, out);
    }
}

/// What a `Changed` filter finds. That branches on every entity; this dismisses a run of ticks at
/// once, in a loop that the compiler vectorises.
fn append_changed<T: Component>(column: &Column<T>, out: &mut Vec<Entity>) {
    const RUN: usize = 64;

    let Ok(tables) = column.contiguous_iter() else {
        // A disabling component in a sparse set leaves no query dense.
        out.extend(column.iter().filter(|(_, value)| value.is_changed()).map(|(entity, _)| entity));
        return;
    };
    for (entities, values) in tables {
        let (last_run, this_run) = (values.last_run_tick(), values.this_run_tick());
        let is_new = |tick: &Tick| tick.is_newer_than(last_run, this_run);
        for (entities, ticks) in entities.chunks(RUN).zip(values.changed_ticks_slice().chunks(RUN))
        {
            if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                let rows = entities.iter().zip(ticks);
                out.extend(rows.filter(|(_, tick)| is_new(tick)).map(|(&entity, _)| entity));
            }
        }
    }
}
