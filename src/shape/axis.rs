//! The direction at right angles to two edges, and projections on it whose signs are exact.

use glam::DVec3;

use super::float::{SLACK, magnitude, two_sum};

/// The cross product of two vectors of `f32` values.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    edges: [DVec3; 2],
    /// Each component has rounded once, however nearly parallel the edges are. It is zero only if
    /// they are parallel.
    pub normal: DVec3,
}

impl Axis {
    #[inline(always)]
    pub fn new(a: DVec3, b: DVec3) -> Self {
        Self { edges: [a, b], normal: a.cross(b) }
    }

    /// `normal · vector`, for a vector of `f32` values, and a bound on its error.
    ///
    /// The sign is the true one. So an edge at right angles to the axis adds nothing to a
    /// projection, even if it is infinite, and one that is not can never pass for such an edge.
    #[inline(always)]
    pub fn dot(&self, vector: DVec3) -> (f64, f64) {
        let terms = self.normal * vector;
        let (sum, error) = (terms.element_sum(), SLACK * magnitude(terms));
        if sum.abs() >= error {
            return (sum, error);
        }
        let sum = self.exact_dot(vector);
        (sum, SLACK * sum.abs())
    }

    /// `normal · vector` to within a few roundings of the result, whatever cancels.
    pub fn exact_dot(&self, vector: DVec3) -> f64 {
        let [a, b] = self.edges;
        if vector == a || vector == b {
            return 0.0;
        }
        let mut sum = Expansion::default();
        for k in 0..3 {
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            for product in [a[i] * b[j], -a[j] * b[i]] {
                // Either half of its 48 bits times the 24 of an `f32` is exact.
                let high = f64::from_bits(product.to_bits() & u64::MAX << 29);
                sum.add(high * vector[k]);
                sum.add((product - high) * vector[k]);
            }
        }
        sum.parts[..sum.len].iter().fold(0.0, |sum, part| sum + part)
    }

    /// Whether the edges are too nearly parallel for the axis to mean anything as a normal.
    pub fn is_noise(&self) -> bool {
        let [a, b] = self.edges;
        self.normal.length_squared() <= 1e-12 * a.length_squared() * b.length_squared()
    }
}

/// An exact sum of up to twelve numbers, as parts that share no bits, smallest first (Shewchuk,
/// "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates", 1997).
#[derive(Default)]
struct Expansion {
    parts: [f64; 12],
    len: usize,
}

impl Expansion {
    fn add(&mut self, mut value: f64) {
        if value == 0.0 {
            return;
        }
        for part in &mut self.parts[..self.len] {
            [value, *part] = two_sum(value, *part);
        }
        self.parts[self.len] = value;
        self.len += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::float::wide;

    #[test]
    fn a_projection_that_cancels_keeps_its_sign() {
        let (a, b) = (wide([0.75, 0.1, 0.3]), wide([0.25, 0.7, 1e-20]));
        let axis = Axis::new(a, b);
        assert_eq!(axis.dot(a * 2.0), (0.0, 0.0));
        // It differs from `b` by less than any sum of these products can show.
        let (value, error) = axis.dot(wide([0.25, 0.7, 0.0]));
        let expected = -axis.normal.z * b.z;
        assert!((value - expected).abs() <= error && error < 1e-33, "{value} for {expected}");
    }
}
