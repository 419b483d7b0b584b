//! Walking a convex shape through a level.
//!
//! It uses only the public API, which `tests/character` proves by compiling it outside the crate.
//!
//! Every move is a sweep of the bare shape, so nothing is passed through. Contacts then put the
//! skin back, and tell the ground. Positions are in `f64`, and are rounded for each query.

mod controller;
mod crowd;
mod one_way;
mod pile;
mod planes;
mod pose;
mod stairs;
mod state;
mod walk;
mod world;

pub use controller::Controller;
pub use crowd::Crowd;
pub use state::{Character, Stride, Touch};

use glam::{DVec3, Vec3};

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

fn narrow(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().into()
}
