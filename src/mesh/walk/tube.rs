//! A ray against eight triangles.
//!
//! The corners are sheared so that the ray is an axis, and its side of each edge is a determinant
//! (Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).

use core::hint::select_unpredictable;

use super::ray::STRETCH;
use crate::mesh::node::{Axis, Leaf};
use crate::shape::float::{ROUNDING, max, three};
use crate::simd::{EIGHT, Octet, Simd};

/// A thin tube around a ray, which holds whatever the scalar test accepts.
#[derive(Clone, Copy, Default)]
pub(super) struct Tube {
    /// The axis along which it goes fastest comes last.
    axes: [Axis; 3],
    /// In that order.
    origin: [f32; 3],
    /// How far it goes back along the first two for each unit along the last, and the inverse of
    /// its speed there.
    slopes: [f32; 2],
    pace: f32,
    radius: f32,
    /// Whether to tell the triangles that are hit for certain.
    pub wants_proof: bool,
}

impl Tube {
    /// The origin may be off by its rounding and the `slack`.
    #[inline(always)]
    pub fn new(from: &[f32; 3], way: &[f32; 3], slack: f32) -> Self {
        const ORDERS: [[Axis; 3]; 3] = {
            use Axis::{X, Y, Z};
            [[Y, Z, X], [Z, X, Y], [X, Y, Z]]
        };
        let [x, y, z] = three(|k| way[k].abs());
        let axes = ORDERS[select_unpredictable(z > max(x, y), 2, usize::from(y > x))];
        let (origin, pace) = (three(|k| from[axes[k] as usize]), way[axes[2] as usize].recip());
        let reach = max(max(origin[0].abs(), origin[1].abs()), origin[2].abs());
        let slopes = [-way[axes[0] as usize] * pace, -way[axes[1] as usize] * pace];
        Self {
            axes,
            origin,
            slopes,
            pace,
            radius: 8.0 * ROUNDING * reach + 2.0 * slack,
            wants_proof: false,
        }
    }

    /// [`Probe::triangles`](super::Probe::triangles).
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf, limit: f32) -> (Octet<S>, u32) {
        let zero = Octet::every(simd, 0.0);
        let (mut x, mut y, mut z, mut across, mut along) =
            ([zero; 3], [zero; 3], [zero; 3], zero, zero);
        for corner in 0..3 {
            z[corner] = leaf.row(simd, corner, self.axes[2]) - self.origin[2];
            x[corner] = z[corner]
                .mul_add(self.slopes[0], leaf.row(simd, corner, self.axes[0]) - self.origin[0]);
            y[corner] = z[corner]
                .mul_add(self.slopes[1], leaf.row(simd, corner, self.axes[1]) - self.origin[1]);
            across = across.max_magnitude(x[corner].abs().max_magnitude(y[corner].abs()));
            along = along.max_magnitude(z[corner].abs());
        }
        let weights = [
            x[1].mul_add(y[2], -(y[1] * x[2])),
            x[2].mul_add(y[0], -(y[2] * x[0])),
            x[0].mul_add(y[1], -(y[0] * x[1])),
        ];
        // How far a sheared coordinate may be off, and so a weight.
        let blur = (across + along).mul_add(8.0 * ROUNDING, self.radius);
        let doubt = (across + blur).mul_add(blur * 4.0, f32::MIN_POSITIVE);
        let least = weights[0].min(weights[1]).min(weights[2]);
        let outside = weights[0].max(weights[1]).max(weights[2]).min(-least);
        let (share, rises) =
            (zero.filled(1.0) / (weights[0] + weights[1] + weights[2]), [z[1] - z[0], z[2] - z[0]]);
        let t = (weights[1] * share)
            .mul_add(rises[0], (weights[2] * share).mul_add(rises[1], z[0]))
            * self.pace;
        // If the weights say little, it can be anywhere on the triangle.
        let vagueness = doubt * share.abs();
        let spread =
            vagueness.mul_add((rises[0].abs() + rises[1].abs()) * 8.0, blur) * self.pace.abs();
        let (is_known, last) = (vagueness.lt(1.0 / 16.0), t + spread);
        let floors = is_known.select((t - spread).max(0.0), 0.0);
        let mut lanes =
            (outside.le(doubt) & floors.le(limit) & !(is_known & last.lt(0.0))).bits() & leaf.lanes;
        if self.wants_proof {
            let is_in_time =
                floors.gt(0.0) & (last * (STRETCH * STRETCH)).lt(limit - f32::MIN_POSITIVE);
            lanes |= ((outside.lt(-doubt) & is_in_time).bits() & lanes) << EIGHT;
        }
        (floors, lanes)
    }
}
