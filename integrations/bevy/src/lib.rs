//! Camera culling and spatial queries for Bevy, on [`cullet`].
//!
//! [`CulletPlugin`] keeps a [`cullet::Scene`] in step with the world and culls for the cameras.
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

mod changes;
mod cull;
mod describe;
mod index;
mod layers;
mod plugin;
mod query;
mod sync;

pub use cullet;
pub use plugin::CulletPlugin;
pub use query::{EntityHit, Filter, SpatialQuery};
