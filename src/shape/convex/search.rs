//! The distance between two cores (Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the
//! Distance Between Complex Objects in Three-Dimensional Space", 1988).
//!
//! The search closes in from both sides. The upper bound is the distance between two points of the
//! cores. The lower bound is their gap along an axis, which is right whatever rounding has done to the
//! choice of that axis. So a search that stalls or is cut off can only err towards a hit.

use glam::DVec3;

use super::Pair;
use super::simplex::Simplex;
use crate::shape::float::sqrt;

/// The most steps of one search. Flat-sided shapes take about five, and curved ones up to forty.
pub(super) const STEPS: usize = 96;

pub(super) struct Search {
    pub simplex: Simplex,
    pub upper: f64,
    pub lower: f64,
    /// The unit vector along which the gap is `lower`.
    pub axis: DVec3,
}

impl Search {
    /// Stops early once the distance is known to be at most `near`, or more than `far`.
    pub fn run(pair: &Pair, near: f64, far: f64) -> Self {
        let mut direction = (pair.cores[0].center - pair.cores[1].center).normalize_or(DVec3::Y);
        let (mut simplex, mut axis) = (Simplex::EMPTY, direction);
        let (mut lower, mut upper) = (f64::NEG_INFINITY, f64::INFINITY);
        for _ in 0..STEPS {
            let vertex = pair.support(-direction);
            let gap = direction.dot(vertex.point);
            if gap > lower {
                (lower, axis) = (gap, direction);
            }
            if lower > far || upper - lower <= pair.tolerance || !simplex.add(vertex, DVec3::ZERO) {
                break;
            }
            upper = sqrt(simplex.distance_squared);
            if upper <= near.max(pair.tolerance) {
                break;
            }
            direction = simplex.offset / upper;
        }
        Self { simplex, upper, lower, axis }
    }
}
