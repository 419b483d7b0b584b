//! A block's lanes, half of them, or one register's.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x8, i32x16, mask32x16};

use super::LANES;
use super::hints::opaque;

/// How many lanes a value has.
pub(crate) trait Width<S: Simd>: Copy {
    type Floats: SimdFloat<S, Element = f32>;
    type Signed: SimdInt<S, Element = i32, ByteVector = <Self::Floats as SimdBase<S>>::ByteVector>;

    /// Bit `i` for lane `i`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn bits(mask: <Self::Floats as SimdBase<S>>::Mask) -> u32 {
        mask.to_bitmask() as u32
    }
}

/// Sixteen.
#[derive(Clone, Copy)]
pub(crate) struct Block;

impl<S: Simd> Width<S> for Block {
    type Floats = f32x16<S>;
    type Signed = i32x16<S>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn bits(mask: mask32x16<S>) -> u32 {
        if S::f32s::LEN == LANES / 2 {
            let (low, high) = mask.token().split_mask32x16(mask);
            return low.to_bitmask() as u32 | opaque(high.to_bitmask() as u32) << 8;
        }
        mask.to_bitmask() as u32
    }
}

/// Eight.
#[derive(Clone, Copy)]
pub(crate) struct Half;

impl<S: Simd> Width<S> for Half {
    type Floats = f32x8<S>;
    type Signed = i32x8<S>;
}

/// Those of one register.
#[derive(Clone, Copy)]
pub(crate) struct Native;

impl<S: Simd> Width<S> for Native {
    type Floats = S::f32s;
    type Signed = S::i32s;
}
