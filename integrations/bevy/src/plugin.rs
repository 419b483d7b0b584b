//! The plugin, and how it takes the place of Bevy's loop.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_camera::visibility::{
    VisibilitySystems, check_visibility_cpu_culling, check_visibility_ranges,
};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleCleanupPolicy, ScheduleError, ScheduleLabel};

use crate::changes::{Stale, watch_additions, watch_disabling, watch_removals};
use crate::sync::{Index, sync};
use crate::{cameras, lighting, mesh_bounds, meshes, walker};

/// Culls for cameras and lights in Bevy's place, and serves [`SpatialQuery`](crate::SpatialQuery).
///
/// What stands still is kept in a tree, and what keeps moving is tested where it lies in Bevy's
/// tables. Changes are taken in once a frame, in [`VisibilitySystems::CheckVisibility`]. A write
/// that bypasses change detection may not be seen.
///
/// # Culling
///
/// The lists of cameras and lights, `ViewVisibility` and its change ticks come out as Bevy's own
/// would. As in Bevy, cameras have no far plane. Two things differ:
///
/// - Bevy rounds to `f32`, so the two may disagree about a shape that grazes a plane, to within
///   about 1e-6 of its coordinates. The plugin never drops one that reaches the plane.
/// - For a camera Bevy first tests a sphere that can be too small for a sheared box, and so drops
///   some that are in view. The plugin keeps them.
///
/// Bevy's [`check_visibility_cpu_culling`] and its two systems for lights are removed from the
/// schedule at startup. Systems ordered after them still run after culling. Order one that must
/// come earlier before [`VisibilitySystems::CheckVisibility`], for shadows too.
///
/// # What stays with Bevy
///
/// - The two private passes over every `ViewVisibility`, before and after culling.
/// - [`check_visibility_ranges`], for nothing else can fill the table that lights read too.
/// - Assigning lights to clusters, and all culling on the GPU.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CulletPlugin;

impl Plugin for CulletPlugin {
    fn build(&self, app: &mut App) {
        // As one system, so that no query comes between the two.
        let cull = sync
            .pipe(cameras::cull)
            .after(check_visibility_ranges)
            .before(check_visibility_cpu_culling);
        app.init_resource::<Index>()
            .init_resource::<Stale>()
            .add_observer(watch_removals)
            .add_observer(watch_additions)
            .add_plugins((lighting::plugin, mesh_bounds::plugin, meshes::plugin, walker::plugin))
            .add_systems(
                PostStartup,
                (watch_disabling, |world: &mut World| {
                    remove(world, PostUpdate, check_visibility_cpu_culling)
                })
                    .chain(),
            )
            .add_systems(PostUpdate, cull.in_set(VisibilitySystems::CheckVisibility));
        #[cfg(feature = "shadows")]
        app.add_plugins(crate::shadows::plugin);
    }
}

/// Takes one of Bevy's systems out of a schedule.
///
/// Removing a system initialises all others in its schedule, and they may need what any plugin or
/// startup system provides. So this cannot run while the app is built.
pub(crate) fn remove<M>(
    world: &mut World,
    label: impl ScheduleLabel,
    system: impl IntoSystemSet<M>,
) -> Result {
    // The system's own set stays, and with it the order of whatever was to follow the system.
    let policy = ScheduleCleanupPolicy::RemoveSystemsOnly;
    let removed = world.schedule_scope(label, |world, schedule| {
        schedule.remove_systems_in_set(system, world, policy)
    });
    match removed {
        // An app without cameras or lights, such as a server, may want the queries alone.
        Ok(_) | Err(ScheduleError::SetNotFound) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
