//! The plugin, and how it takes the place of Bevy's loop.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_camera::visibility::{
    VisibilitySystems, check_visibility_cpu_culling, check_visibility_ranges,
};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleCleanupPolicy, ScheduleError};

use crate::changes::{Stale, watch_disabling, watch_removals};
use crate::cull::cull;
use crate::index::Index;
use crate::sync::sync;

/// Keeps a scene in step with the world, for [`SpatialQuery`](crate::SpatialQuery), and culls for
/// the cameras in place of Bevy's [`check_visibility_cpu_culling`].
///
/// The scene holds every entity that has a `GlobalTransform` and either an `Aabb`, as an oriented
/// box, or a `Sphere`, which Bevy takes to be in world space. It is updated once a frame, in
/// [`VisibilitySystems::CheckVisibility`]. A write that bypasses change detection is not seen.
///
/// # Culling
///
/// `VisibleEntities`, `ViewVisibility` and its change ticks come out as Bevy's own would. As in
/// Bevy, cameras have no far plane. Two things differ:
///
/// - Bevy rounds to `f32`, so the two may disagree about a shape that grazes a plane, to within
///   about 1e-6 of its coordinates. The plugin never drops one that reaches the plane.
/// - Bevy first tests a sphere that can be too small for a sheared box, and so drops some that are
///   in view. The plugin keeps them.
///
/// Bevy's system is removed from the schedule at startup. Systems ordered after it still run after
/// culling. Order a system that must come earlier before [`VisibilitySystems::CheckVisibility`].
///
/// # What stays with Bevy
///
/// - The two private passes over every `ViewVisibility`, before and after culling.
/// - [`check_visibility_ranges`], for nothing else can fill the table that lights read too.
/// - Culling for shadow maps, which is in `bevy_light`, and all culling on the GPU.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CulletPlugin;

impl Plugin for CulletPlugin {
    fn build(&self, app: &mut App) {
        let cull = cull.after(check_visibility_ranges).before(check_visibility_cpu_culling);
        app.init_resource::<Index>()
            .init_resource::<Stale>()
            .add_observer(watch_removals)
            .add_systems(PostStartup, (watch_disabling, remove_bevys_loop).chain())
            .add_systems(
                PostUpdate,
                (sync, cull).chain().in_set(VisibilitySystems::CheckVisibility),
            );
    }
}

/// Removing a system initialises all others in its schedule, and they may need what any plugin or
/// startup system provides. So this cannot run while the app is built.
fn remove_bevys_loop(world: &mut World) -> Result {
    // The system's own set stays, and with it the order of whatever was to follow the system.
    let policy = ScheduleCleanupPolicy::RemoveSystemsOnly;
    let removed = world.schedule_scope(PostUpdate, |world, schedule| {
        schedule.remove_systems_in_set(check_visibility_cpu_culling, world, policy)
    });
    match removed {
        // An app without cameras, such as a server, may want the queries alone.
        Ok(_) | Err(ScheduleError::SetNotFound) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
