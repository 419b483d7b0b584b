//! A vector in each lane of a register. Nothing here is fused, so every level gives the same bits.

use super::Side;
use crate::kernel::Blocks;
use crate::shape::Triple;
use crate::shape::manifold::{MOST_RIM, STEP};
use crate::simd::{Register, RegisterMask, Simd};

pub(super) type Vector<S> = Triple<Register<S>>;

impl<S: Simd> Vector<S> {
    /// Three fields in a row, from the lane `first` on.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn read(simd: S, side: &Side, field: usize, first: usize) -> Self {
        Self(side.as_slice().vector(simd, field, first))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn sum(self) -> Register<S> {
        self.0[0] + self.0[1] + self.0[2]
    }

    /// The sum of the components' magnitudes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn magnitude(self) -> Register<S> {
        self.abs().sum()
    }

    /// How far a face's rim is grown near this point.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn rim(self, slop: Register<S>) -> Register<S> {
        let [x, y, z] = self.abs().0;
        (slop + x.max(y).max(z) * STEP).min(slop * MOST_RIM)
    }

    /// Its product with each of three `axes`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn along(self, axes: &[Self; 3]) -> Self {
        Self([self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2])])
    }

    /// The sum of three `axes`, each times one component.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn through(self, axes: &[Self; 3]) -> Self {
        axes[0] * self.0[0] + axes[1] * self.0[1] + axes[2] * self.0[2]
    }

    /// `self` where `mask` holds, and otherwise `other`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn pick(self, mask: RegisterMask<S>, Self(b): Self) -> Self {
        Self([
            mask.select(self.0[0], b[0]),
            mask.select(self.0[1], b[1]),
            mask.select(self.0[2], b[2]),
        ])
    }
}

/// One, with the sign of `value`. A zero counts as positive.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn sign<S: Simd>(value: Register<S>) -> Register<S> {
    value.lt(0.0).select(value.filled(-1.0), 1.0)
}
