//! The whole public API, as a user's program calls it.
//!
//! A program that follows a release's docs keeps working. So a released line changes here only
//! where users gain by it, and with its upgrade step in `CHANGELOG.md`. What is not yet released is
//! free.

mod characters;
mod containers;
mod meshes;
mod queries;
mod shapes;
mod types;
mod views;

use cullet::{Frustum, Plane, Sphere};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const ORIGIN: [f32; 3] = [0.0; 3];
const EAST: [f32; 3] = [1.0, 0.0, 0.0];
const UP: [f32; 3] = [0.0, 1.0, 0.0];
const NO_TURN: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const SHIFT: [f32; 12] = [1., 0., 0., 0., 1., 0., 0., 0., 1., 5., 0., 0.];
const SHIFT_2D: [f32; 6] = [1., 0., 0., 1., 5., 0.];
const IDENTITY: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];

/// Balls of radius one in a row: 0 and 1 touch, and 2 is apart.
fn ball(id: u32) -> Sphere {
    Sphere::new([[3.0, 5.0, 9.0][id as usize], 0.0, 0.0], 1.0)
}

fn balls() -> impl Iterator<Item = (u32, Sphere)> + Clone {
    (0..3).map(|id| (id, ball(id)))
}

/// Everything from `x = 5.5` on.
fn beyond() -> Frustum {
    Frustum::from_planes(&[Plane::new(EAST, 5.5)]).unwrap()
}
