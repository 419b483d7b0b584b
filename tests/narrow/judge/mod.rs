//! A judge that trusts no search, not even its own.
//!
//! All that it says of two shapes rests on a certificate. A gap along an axis bounds their distance
//! from below, a point in each bounds it from above, and an overlap along an axis bounds their depth.
//! Certificates are found and measured with 106 bits. That of a miss is checked in exact arithmetic.

mod depth;
mod double;
mod gap;
mod pair;
mod proof;
mod solid;

pub use gap::gap;
pub use pair::Pair;
pub use proof::{are_apart, is_below};
pub use solid::{Solid, as_box};

use glam::{DVec3, Vec3};

/// The contract's `u`.
pub const U: f64 = 1.0 / (1u64 << 24) as f64;

/// The contract's `ε`.
pub const EPSILON: f64 = 1.0 / (1u64 << 44) as f64;

/// The axes, each both ways. Those of the plane `z = 0` come first.
pub const AXES: [DVec3; 6] =
    [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

pub fn wide(vector: impl Into<Vec3>) -> DVec3 {
    vector.into().as_dvec3()
}

/// How far rounding to `f32` may have moved `point`.
pub fn rounding(point: [f32; 3]) -> f64 {
    U * wide(point).length() + 2e-45
}
