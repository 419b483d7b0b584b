//! Culling for cameras and lights, and spatial queries for Bevy, on [`cullet`].
//!
//! [`CulletPlugin`] takes over Bevy's culling, and with [`Occluder`]s also drops what is hidden.
//! [`SpatialQuery`] gives systems rays, sweeps, overlaps and nearest neighbours.
//!
//! ```
//! use bevy_app::{App, Update};
//! use bevy_cullet::cullet::Ray;
//! use bevy_cullet::{CulletPlugin, Filter, SpatialQuery};
//!
//! fn look_down(spatial: SpatialQuery) {
//!     let ray = Ray::new([0.0, 10.0, 0.0], [0.0, -1.0, 0.0]);
//!     if let Some(hit) = spatial.cast(&ray, Filter::ALL) {
//!         println!("{} is {} below", hit.entity, hit.t);
//!     }
//! }
//!
//! App::new().add_plugins(CulletPlugin::default()).add_systems(Update, look_down).update();
//! ```
//!
//! # Features
//!
//! `light` depends on `bevy_light`, by which queries know to pass through lights, light probes and
//! decals. `shadows` also takes over the culling for shadow maps. Both are on by default.

mod cameras;
mod changes;
mod describe;
mod layers;
mod lighting;
mod mesh_bounds;
mod motion;
mod movers;
mod occlusion;
mod plugin;
mod query;
mod roster;
mod searched;
#[cfg(feature = "shadows")]
mod shadows;
mod survey;
mod sync;
mod threads;
mod watcher;

pub use cullet;
pub use occlusion::{CpuOcclusionCulling, Occluder};
pub use plugin::CulletPlugin;
pub use query::{EntityHit, Filter, SpatialQuery};
