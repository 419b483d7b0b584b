//! Bounds that hold a shape after an affine transform.

use core::array::from_fn;

use glam::{DMat3, DVec3, Vec3A};

use super::float::{ROUNDING, SLACK, magnitude, narrow, round_up, sqrt, term, wide};
use super::{Aabb, Sphere};
use crate::error::finite;

/// How far a transformed bound moves outwards, relative to the sum of its terms' magnitudes. The
/// products, three sums and the move itself round five times; the rest covers a matrix that was
/// itself rounded from a rotation.
pub(crate) const BOUNDS_SLACK: f32 = 7.0 * ROUNDING;

/// Covers products that underflow.
pub(crate) const BOUNDS_FLOOR: f32 = f32::MIN_POSITIVE;

pub(crate) const IDENTITY: [f32; 12] = [1., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0.];

/// The columns x, y, z and translation.
#[inline]
pub(super) fn columns(transform: &[f32; 12]) -> [DVec3; 4] {
    from_fn(|j| wide(from_fn(|i| transform[3 * j + i])))
}

/// Arvo's method (Graphics Gems, 1990): each term of a bound takes the end of the box that makes
/// it least or greatest. `kernel::bounds` repeats these operations in this order.
#[inline(always)]
pub(super) fn bounds(local: &Aabb, transform: &[f32; 12]) -> Aabb {
    // One lane for each axis of the world. Only exact lane-wise operations are used.
    let column = |j: usize| Vec3A::from_slice(&transform[3 * j..]);
    let finite = |j: usize| column(j).abs().cmplt(Vec3A::INFINITY);
    if !(local.is_valid() && (finite(0) & finite(1) & finite(2) & finite(3)).all()) {
        return Aabb::EMPTY;
    }
    let min = |a: Vec3A, b: Vec3A| Vec3A::select(a.cmplt(b), a, b);
    let max = |a: Vec3A, b: Vec3A| Vec3A::select(a.cmpgt(b), a, b);
    let (mut low, mut high) = (column(3), column(3));
    let (mut low_size, mut high_size) = (low.abs(), high.abs());
    for j in 0..3 {
        let end = |value: f32| {
            Vec3A::select(column(j).cmpeq(Vec3A::ZERO), Vec3A::ZERO, column(j) * value)
        };
        let (a, b) = (end(local.min[j]), end(local.max[j]));
        let (least, most) = (min(a, b), max(a, b));
        (low, low_size) = (low + least, low_size + least.abs());
        (high, high_size) = (high + most, high_size + most.abs());
    }
    // A sum that overflowed inwards is NaN by now, and becomes unbounded.
    let low = low - (low_size * BOUNDS_SLACK + BOUNDS_FLOOR);
    let high = high + (high_size * BOUNDS_SLACK + BOUNDS_FLOOR);
    Aabb::new(max(low, Vec3A::NEG_INFINITY), min(high, Vec3A::INFINITY))
}

pub(super) fn sphere(local: &Sphere, transform: &[f32; 12]) -> Option<Sphere> {
    if !local.is_valid() || finite("transform", transform).is_err() {
        return None;
    }
    let [x, y, z, shift] = columns(transform);
    let linear = DMat3::from_cols(x, y, z);
    let exact = linear * wide(local.center) + shift;
    let terms = magnitude(linear.abs() * wide(local.center).abs()) + magnitude(shift);
    let center = narrow(exact).map(|v| v.clamp(f32::MIN, f32::MAX));
    let radius = term(local.radius.into(), largest_stretch(linear)) + exact.distance(wide(center));
    Some(Sphere::new(center, round_up(radius + SLACK * (radius + terms))))
}

/// An upper bound on the largest singular value, at most 0.5% above it.
///
/// The largest row sum of a symmetric matrix is between its largest eigenvalue and √3 times that.
/// Squaring the matrix first, and taking roots afterwards, shrinks that factor to almost one.
fn largest_stretch(linear: DMat3) -> f64 {
    let row_sum = |m: DMat3| (m.abs() * DVec3::ONE).max_element();
    let gram = linear.transpose() * linear;
    let scale = row_sum(gram);
    if scale == 0.0 {
        return 0.0;
    }
    const SQUARINGS: usize = 6;
    let power = (0..SQUARINGS).fold(gram / scale, |m, _| m * m);
    sqrt(scale * (0..SQUARINGS).fold(row_sum(power), |value, _| sqrt(value)))
}
