//! Moving between `f32` and `f64`, with the rounding under control.

use glam::{DVec2, DVec3};

use super::Aabb;

/// How far an `f64` test errs towards a hit, relative to the magnitudes that enter it: 2⁻⁴⁴, some
/// five hundred of its own rounding steps and a millionth of one `f32` step.
pub(crate) const SLACK: f64 = 1.0 / (1u64 << 44) as f64;

/// The largest relative error of one `f32` operation, 2⁻²⁴.
pub(crate) const ROUNDING: f32 = f32::EPSILON / 2.0;

/// The cosine and sine of a sixteenth of a turn.
pub(crate) const SIXTEENTH: DVec2 = DVec2::new(0.923_879_532_511_286_7, 0.382_683_432_365_089_8);

#[inline]
pub(crate) fn wide(v: [f32; 3]) -> DVec3 {
    DVec3::new(v[0].into(), v[1].into(), v[2].into())
}

/// An array of three values. `map` and `from_fn` stay calls unless the whole program is optimised
/// at once.
#[inline(always)]
pub(crate) fn three<T>(mut value: impl FnMut(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}

/// Three values by falling `size`. Those of one size keep their order.
#[inline]
pub(super) fn largest_first<T: Copy>(mut values: [T; 3], size: impl Fn(T) -> f64) -> [T; 3] {
    for (first, second) in [(0, 1), (1, 2), (0, 1)] {
        if size(values[second]) > size(values[first]) {
            values.swap(first, second);
        }
    }
    values
}

/// Rounds to nearest. Adding zero turns `-0.0` into `0.0`.
#[inline]
pub(crate) fn narrow(v: DVec3) -> [f32; 3] {
    [v.x as f32 + 0.0, v.y as f32 + 0.0, v.z as f32 + 0.0]
}

/// Rounds to the nearest finite value, and NaN to zero.
#[inline]
pub(crate) fn narrow_finite(v: DVec3) -> [f32; 3] {
    let finite =
        |v: f64| if v.is_nan() { 0.0 } else { max(min(v as f32, f32::MAX), f32::MIN) + 0.0 };
    [finite(v.x), finite(v.y), finite(v.z)]
}

/// The least box of `f32` values that holds the one from `low` to `high`.
#[inline]
pub(crate) fn enclosing(low: DVec3, high: DVec3) -> Aabb {
    let up = |value: f64| {
        if f64::from(value as f32) < value { (value as f32).next_up() } else { value as f32 }
    };
    Aabb::new(low.to_array().map(|v| 0.0 - up(-v)), high.to_array().map(|v| up(v) + 0.0))
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014): a bijection that scatters its input.
#[inline]
pub(crate) fn mix(hash: u64) -> u64 {
    let hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ hash >> 31
}

/// Lifts a 2D vector to `z = 0`.
#[inline]
pub(super) fn lift(v: impl Into<[f32; 2]>) -> [f32; 3] {
    let [x, y] = v.into();
    [x, y, 0.0]
}

/// Drops `z`.
#[inline]
pub(super) fn flatten([x, y, _]: [f32; 3]) -> [f32; 2] {
    [x, y]
}

/// The least `f32` that is not below `value`, and zero for anything below zero.
#[inline]
pub(crate) fn round_up(value: f64) -> f32 {
    let near = if value > 0.0 { value as f32 } else { 0.0 };
    f32::from_bits(near.to_bits() + u32::from(f64::from(near) < value))
}

/// The least `f32` that is not below the exact `a + b`.
#[inline]
pub(super) fn sum_up(a: f32, b: f32) -> f32 {
    let sum = a + b;
    // Taking the larger operand from the sum is exact, so one of these shows a sum that fell
    // short, and neither can show one that did not.
    let is_short = (sum - a < b) | (sum - b < a);
    // Such a sum is not zero. `next_up` would take a branch that cannot be predicted.
    let step = (sum.to_bits() as i32 >> 31 | 1) * i32::from(is_short);
    f32::from_bits(sum.to_bits().wrapping_add_signed(step))
}

/// The greatest `f32` that is not above the exact `a - b`.
#[inline]
pub(super) fn difference_down(a: f32, b: f32) -> f32 {
    0.0 - sum_up(-a, b)
}

/// A product in which zero times infinity is zero: an axis that a matrix ignores adds nothing,
/// however long it is.
#[inline]
pub(super) fn term(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

/// The sum of the components' magnitudes.
#[inline]
pub(crate) fn magnitude(v: DVec3) -> f64 {
    v.abs().element_sum()
}

/// Whether two shapes have the same bits. Comparing arrays would call `memcmp`.
#[inline(always)]
pub(crate) fn identical<T: bytemuck::Pod>(a: &T, b: &T) -> bool {
    let a = bytemuck::cast_slice::<T, u32>(core::slice::from_ref(a));
    let b = bytemuck::cast_slice::<T, u32>(core::slice::from_ref(b));
    // A plain loop is unrolled early enough for a shape that has just been made to stay in registers.
    let mut difference = 0;
    for word in 0..size_of::<T>() / 4 {
        difference |= a[word] ^ b[word];
    }
    difference == 0
}

/// Correctly rounded, with or without `std`.
#[inline]
pub(crate) fn sqrt(value: f64) -> f64 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    return libm::sqrt(value);
}

/// `a` if it is below `b`, and otherwise `b`, NaN or not: what the kernels' `min` does.
#[inline(always)]
pub(crate) fn min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// `a` if it is above `b`, and otherwise `b`, NaN or not: what the kernels' `max` does.
#[inline(always)]
pub(crate) fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The rounded sum, and exactly what the rounding left out (Knuth's two-sum). That is not finite if
/// the sum is not.
#[inline(always)]
pub(crate) fn two_sum<T: Copy + core::ops::Add<Output = T> + core::ops::Sub<Output = T>>(
    a: T,
    b: T,
) -> [T; 2] {
    let sum = a + b;
    let part = sum - a;
    [sum, (a - (sum - part)) + (b - part)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directed_sums_move_only_when_inexact() {
        assert_eq!((sum_up(2.0, 3.0), difference_down(2.0, 3.0)), (5.0, -1.0));
        assert_eq!(sum_up(1e10, 1e-10), 1e10f32.next_up());
        assert_eq!(sum_up(1e-10, 1e10), 1e10f32.next_up());
        assert_eq!(sum_up(1e10, -1e-10), 1e10);
        assert_eq!(difference_down(1e10, 1e-10), 1e10f32.next_down());
        assert_eq!(sum_up(f32::MAX, 1.0), f32::INFINITY);
        assert_eq!(sum_up(f32::MIN, f32::MIN), f32::MIN);
        assert_eq!(difference_down(1.0, f32::INFINITY), f32::NEG_INFINITY);
        assert_eq!(difference_down(1.0, 1.0).to_bits(), 0);
    }

    #[test]
    fn rounding_up_never_falls_short() {
        assert_eq!(round_up(0.5), 0.5);
        assert_eq!(round_up(1.0 + 1e-12), 1f32.next_up());
        assert_eq!(round_up(1e-60), 0f32.next_up());
        assert_eq!(round_up(1e60), f32::INFINITY);
        assert_eq!(round_up(-1.0).to_bits(), 0);
    }
}
