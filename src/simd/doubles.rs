//! One register of `f64` values, for the convex core.

use core::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use super::Floats;
use crate::shape::float::max;
use crate::shape::{Group, MOST_LANES, Real};

#[derive(Clone, Copy)]
pub(crate) struct Doubles<S: Simd>(S::f64s);

impl<S: Simd> Doubles<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn zero(simd: S) -> Self {
        Self(S::f64s::splat(simd, 0.0))
    }

    /// The first of `values` in each lane in turn.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn widened(simd: S, values: &[f32]) -> Self {
        let values = &values[..Self::LANES];
        Self(S::f64s::from_fn(simd, |lane| values[lane].into()))
    }

    /// Overwrites the first of `values`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn narrow_into(self, values: &mut [f32]) {
        for (lane, value) in values[..Self::LANES].iter_mut().enumerate() {
            *value = self.0[lane] as f32;
        }
    }
}

macro_rules! arithmetic {
    ($($Trait:ident $method:ident($($other:ident)?)),*) => {$(
        impl<S: Simd> $Trait for Doubles<S> {
            type Output = Self;
            #[cfg_attr(not(unoptimised), inline(always))]
            fn $method(self $(, $other: Self)?) -> Self {
                Self(self.0.$method($($other.0)?))
            }
        }
    )*};
}
arithmetic!(Add add(other), Sub sub(other), Mul mul(other), Div div(other), Neg neg());

impl<S: Simd> Real for Doubles<S> {
    const LANES: usize = S::f64s::LEN;

    type Mask = <S::f64s as SimdBase<S>>::Mask;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn filled(self, value: f64) -> Self {
        Self(S::f64s::splat(self.0.token(), value))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn load(self, values: &[f64; MOST_LANES]) -> Self {
        Self(S::f64s::from_slice(self.0.token(), &values[..Self::LANES]))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn store(self, values: &mut [f64; MOST_LANES]) {
        self.0.store_slice(&mut values[..Self::LANES]);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn lt(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn le(self, other: Self) -> Self::Mask {
        self.0.simd_le(other.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn eq(self, other: Self) -> Self::Mask {
        self.0.simd_eq(other.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn pick(self, mask: Self::Mask, other: Self) -> Self {
        Self(mask.select(self.0, other.0))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn bits(mask: Self::Mask) -> u32 {
        mask.to_bitmask() as u32
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn contenders(
        self,
        Group([xs, ys, zs]): &Group,
        [x, y, z]: [f32; 3],
        doubt: f32,
        top: &mut f32,
    ) -> u32 {
        let simd = self.0.token();
        let heights = Floats::load(simd, xs)
            .mul_add(x, Floats::load(simd, ys).mul_add(y, Floats::load(simd, zs) * z));
        *top = max(heights.greatest(), *top);
        !heights.lt(*top - doubt).bits()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn lane(self, lane: usize) -> f64 {
        self.0[lane % Self::LANES]
    }
}
