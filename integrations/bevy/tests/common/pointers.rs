//! Pointers without a window, for the tests and the benchmark of picking.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_picking::backend::PointerHits;
use bevy_picking::backend::ray::{RayId, RayMap};
use bevy_picking::pointer::PointerId;
use bevy_shape::Ray3d;

/// What `PickingPlugin` gives a back end.
pub fn plugin(app: &mut App) {
    app.init_resource::<RayMap>().add_message::<PointerHits>();
}

/// Makes these the only rays, each with its camera and a pointer of its own.
pub fn aim(world: &mut World, rays: impl IntoIterator<Item = (Entity, Ray3d)>) {
    let keyed = |(k, (camera, ray))| (RayId::new(camera, PointerId::Touch(k)), ray);
    world.resource_mut::<RayMap>().map = (0..).zip(rays).map(keyed).collect();
}

/// What has been sent since the last call, by pointer.
pub fn take_hits(world: &mut World) -> Vec<PointerHits> {
    let mut hits = Vec::from_iter(world.resource_mut::<Messages<PointerHits>>().drain());
    hits.sort_by_key(|it| it.pointer.get_touch_id());
    hits
}
