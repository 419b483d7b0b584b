//! Culling for cameras and lights, and spatial queries for Bevy, on [`cullet`].
//!
//! [`CulletPlugin`] takes over Bevy's culling, and with [`Occluder`]s also drops what is hidden.
//! [`SpatialQuery`] gives systems rays, sweeps, overlaps, nearest neighbours and contacts on the
//! triangles of meshes, and moves [`Walker`]s over them.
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
//! decals. `shadows` also takes over the culling for shadow maps. `picking` depends on
//! `bevy_picking`, and adds `CulletPickingPlugin`. All are on by default.

mod cameras;
mod changes;
mod describe;
mod filter;
mod layers;
mod lighting;
mod mesh_bounds;
mod meshes;
mod motion;
mod movers;
mod occlusion;
#[cfg(feature = "picking")]
mod picking;
mod plugin;
#[cfg(feature = "picking")]
mod pointed;
mod query;
mod roster;
mod searched;
#[cfg(feature = "shadows")]
mod shadows;
mod survey;
mod sync;
mod threads;
mod triangles;
mod walker;
mod watcher;

pub use cullet;
pub use filter::Filter;
pub use meshes::BoundsOnly;
pub use occlusion::{CpuOcclusionCulling, Occluder};
#[cfg(feature = "picking")]
pub use picking::CulletPickingPlugin;
pub use plugin::CulletPlugin;
pub use query::{EntityHit, EntitySurface, SpatialQuery};
pub use walker::Walker;
