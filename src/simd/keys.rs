//! Taking lanes in the order of their values.

use super::{Floats, Ints, LANES, Mask, Simd};

/// Lanes that wait to be taken, least first, on each of `N` levels of a tree.
///
/// A key is a value's bits with the lane in place of the lowest four. Values have no sign, so keys
/// sort as they do, and one integer minimum finds both the value and its lane.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Keys<const N: usize> {
    keys: [[u32; LANES]; N],
    /// The keys below these have been taken. Kept with its level, each would need padding.
    next: [u32; N],
}

const LANE_BITS: u32 = LANES as u32 - 1;

impl<const N: usize> Keys<N> {
    /// To be [filled](Self::fill) before use.
    pub const NONE: Self = Self { keys: [[0; LANES]; N], next: [0; N] };

    /// Replaces the keys by the `lanes` of `values`, which have no sign and are not NaN.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fill<S: Simd>(&mut self, simd: S, level: usize, values: Floats<S>, lanes: Mask<S>) {
        self.next[level] = 0;
        self.keys[level] = Self::of(simd, values, lanes).to_array();
    }

    /// [`fill`](Self::fill)s with at least one lane, and takes the least.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fill_and_take<S: Simd>(
        &mut self,
        simd: S,
        level: usize,
        values: Floats<S>,
        lanes: Mask<S>,
    ) -> usize {
        let keys = Self::of(simd, values, lanes);
        let least = keys.least();
        (self.keys[level], self.next[level]) = (keys.to_array(), least + 1);
        least as usize % LANES
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn of<S: Simd>(simd: S, values: Floats<S>, lanes: Mask<S>) -> Ints<S> {
        values.to_bits() & !LANE_BITS | Ints::lanes(simd) | (!lanes).to_ints()
    }

    /// Drops those `lanes`, before any has been taken. Returns whether some are left.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn drop<S: Simd>(&mut self, simd: S, level: usize, lanes: Mask<S>) -> bool {
        let keys = Ints::load(simd, &self.keys[level]) | lanes.to_ints();
        self.keys[level] = keys.to_array();
        (!keys.eq(u32::MAX)).any()
    }

    /// Takes the least lane, with its value rounded down by up to 15 steps. The value is NaN if no
    /// lane is left.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn take_least<S: Simd>(&mut self, simd: S, level: usize) -> (usize, f32) {
        let least = self.take(simd, level).min(u32::MAX.into()) as u32;
        ((least & LANE_BITS) as usize, f32::from_bits(least & !LANE_BITS))
    }

    /// Takes the least lane, and says whether there was one whose value may be within `limit`,
    /// which has no sign. After a no, the keys mean nothing.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn take_within<S: Simd>(&mut self, simd: S, level: usize, limit: f32) -> (usize, bool) {
        let least = self.take(simd, level);
        (least as usize % LANES, least <= u64::from(limit.to_bits() | LANE_BITS))
    }

    /// The least key that is left, or at least `u32::MAX`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn take<S: Simd>(&mut self, simd: S, level: usize) -> u64 {
        // Subtracting wraps the taken keys round to the top. Clearing them would compile to a
        // masked store, which is slow on AMD.
        let ahead = (Ints::load(simd, &self.keys[level]) - self.next[level]).least();
        let least = u64::from(ahead) + u64::from(self.next[level]);
        self.next[level] = (least as u32).wrapping_add(1);
        least
    }
}
