//! A vector in each lane of a register. Nothing here is fused, so every level gives the same bits.

use core::ops::{Add, Mul, Sub};

use super::Side;
use crate::kernel::Blocks;
use crate::shape::manifold::{MOST_RIM, STEP};
use crate::simd::{Register, RegisterMask, Simd};

#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd>(pub [Register<S>; 3]);

impl<S: Simd> Vector<S> {
    /// Three fields in a row, from the lane `first` on.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn read(simd: S, side: &Side, field: usize, first: usize) -> Self {
        Self(side.as_slice().vector(simd, field, first))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn dot(self, Self(b): Self) -> Register<S> {
        self.0[0] * b[0] + self.0[1] * b[1] + self.0[2] * b[2]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cross(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn sum(self) -> Register<S> {
        self.0[0] + self.0[1] + self.0[2]
    }

    /// The sum of the components' magnitudes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn magnitude(self) -> Register<S> {
        self.abs().sum()
    }

    /// How far a face's rim is grown near this point.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rim(self, slop: Register<S>) -> Register<S> {
        let [x, y, z] = self.abs().0;
        (slop + x.max(y).max(z) * STEP).min(slop * MOST_RIM)
    }

    /// Its product with each of three `axes`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn along(self, axes: &[Self; 3]) -> Self {
        Self([self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2])])
    }

    /// The sum of three `axes`, each times one component.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn through(self, axes: &[Self; 3]) -> Self {
        axes[0] * self.0[0] + axes[1] * self.0[1] + axes[2] * self.0[2]
    }

    /// `self` where `mask` holds, and otherwise `other`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pick(self, mask: RegisterMask<S>, Self(b): Self) -> Self {
        Self([
            mask.select(self.0[0], b[0]),
            mask.select(self.0[1], b[1]),
            mask.select(self.0[2], b[2]),
        ])
    }
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn add(self, Self(b): Self) -> Self {
        Self([self.0[0] + b[0], self.0[1] + b[1], self.0[2] + b[2]])
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn sub(self, Self(b): Self) -> Self {
        Self([self.0[0] - b[0], self.0[1] - b[1], self.0[2] - b[2]])
    }
}

impl<S: Simd> Mul<Register<S>> for Vector<S> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn mul(self, factor: Register<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// One, with the sign of `value`. A zero counts as positive.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn sign<S: Simd>(value: Register<S>) -> Register<S> {
    value.lt(0.0).select(value.filled(-1.0), 1.0)
}
