//! Sixteen lanes, whatever the width of the registers.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x8, i32x16, mask32x8, mask32x16, u32x16};

use super::hints::opaque;
use super::width::{Block, Half, Native, Width};

/// The objects in a block.
pub(crate) const LANES: usize = 16;

/// One field of a block in memory: a cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

/// One field of a block in registers.
///
/// Every operation gives the same bits on every level, unless it says otherwise.
#[derive(Clone, Copy)]
pub(crate) struct Floats<S: Simd, W: Width<S> = Block>(pub(super) W::Floats);

/// As many values as one register holds, which divides [`LANES`].
///
/// A block takes two registers on AVX2 and four on NEON. A kernel that streams through columns with
/// many values alive would spill, and goes a register at a time.
pub(crate) type Register<S> = Floats<S, Native>;

/// The boxes in a node of a mesh, and the triangles in a leaf.
pub(crate) const EIGHT: usize = LANES / 2;

/// One value for each of those.
pub(crate) type Octet<S> = Floats<S, Half>;
pub(crate) type OctetMask<S> = Mask<S, Half>;

/// The lanes of a [`Register`] in which a comparison holds.
pub(crate) type RegisterMask<S> = Mask<S, Native>;

/// Sixteen `u32` values in registers.
#[derive(Clone, Copy)]
pub(crate) struct Ints<S: Simd>(pub(super) u32x16<S>);

/// The lanes in which a comparison holds. Comparisons with NaN do not.
#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Simd, W: Width<S> = Block>(pub(super) <W::Floats as SimdBase<S>>::Mask);

const X86: bool =
    cfg!(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"));

impl<S: Simd> Floats<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(f32x16::splat(simd, value))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn load(simd: S, values: &[f32; LANES]) -> Self {
        Self(f32x16::load_array_ref(simd, values))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn to_array(self) -> [f32; LANES] {
        self.0.to_array()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn to_bits(self) -> Ints<S> {
        Ints(self.0.bitcast())
    }

    /// Each lane's own number.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lanes(simd: S) -> Self {
        Self::load(simd, &[0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.])
    }

    /// The whole parts of values from zero to 2³⁰.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn truncated(self) -> Ints<S> {
        Ints(self.0.to_int::<i32x16<S>>().bitcast())
    }
}

impl<S: Simd> Octet<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn every(simd: S, value: f32) -> Self {
        Self(f32x8::splat(simd, value))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn of(simd: S, values: &[f32; EIGHT]) -> Self {
        Self(f32x8::load_array_ref(simd, values))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn from_fn(simd: S, value: impl Fn(usize) -> f32) -> Self {
        Self(f32x8::from_fn(simd, value))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn of_bytes(simd: S, bytes: [u8; EIGHT]) -> Self {
        Self(i32x8::from_fn(simd, |lane| bytes[lane].into()).to_float())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn values(self) -> [f32; EIGHT] {
        self.0.to_array()
    }
}

impl<S: Simd> Register<S> {
    pub const LEN: usize = S::f32s::LEN;

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn all(simd: S, value: f32) -> Self {
        Self(S::f32s::splat(simd, value))
    }

    /// The values from `first` on.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn read(simd: S, values: &[f32], first: usize) -> Self {
        Self(S::f32s::from_slice(simd, &values[first..][..Self::LEN]))
    }

    /// Overwrites the values from `first` on.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn write(self, values: &mut [f32], first: usize) {
        self.0.store_slice(&mut values[first..][..Self::LEN]);
    }
}

impl<S: Simd, W: Width<S>> Floats<S, W> {
    /// `value` in every lane, on the same level.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn filled(self, value: f32) -> Self {
        value.like(self)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// The sign bits: bit `i` for lane `i`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn signs(self) -> u32 {
        Mask::<S, W>(self.0.is_sign_negative()).bits()
    }

    /// The lanes without a sign bit.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn unsigned(self) -> Mask<S, W> {
        Mask(!self.0.is_sign_negative())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// `self * factor + term`, fused where that is faster. Its last bit varies by level, so it
    /// serves only tests whose slack covers both roundings.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn mul_add(self, factor: impl Operand<S, W>, term: impl Operand<S, W>) -> Self {
        Self(self.0.mul_add(factor.like(self).0, term.like(self).0))
    }

    /// `self` where it is below `other`, and otherwise `other`, NaN or not.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn min(self, other: impl Operand<S, W>) -> Self {
        let other = other.like(self);
        if X86 { Self(self.0.min(other.0)) } else { self.lt(other).select(self, other) }
    }

    /// `self` where it is above `other`, and otherwise `other`, NaN or not.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn max(self, other: impl Operand<S, W>) -> Self {
        let other = other.like(self);
        if X86 { Self(self.0.max(other.0)) } else { self.gt(other).select(self, other) }
    }

    /// The greater of two values of which at least one has no sign, keeping an unsigned NaN. It
    /// compares bits, which leaves the floating-point units free.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn max_magnitude(self, other: Self) -> Self {
        Self(self.0.bitcast::<W::Signed>().max(other.0.bitcast::<W::Signed>()).bitcast())
    }

    /// The lesser of two values without sign, dropping a NaN. It compares bits too, so of two
    /// negative values it takes the one nearer zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn min_magnitude(self, other: Self) -> Self {
        Self(self.0.bitcast::<W::Signed>().min(other.0.bitcast::<W::Signed>()).bitcast())
    }

    /// The least lane, of lanes without NaN. The sign of a zero varies by level.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn least(self) -> f32 {
        self.0.reduce_min()
    }

    /// The greatest lane, of lanes without NaN. The sign of a zero varies by level.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn greatest(self) -> f32 {
        self.0.reduce_max()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lt(self, other: impl Operand<S, W>) -> Mask<S, W> {
        Mask(self.0.simd_lt(other.like(self).0))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn le(self, other: impl Operand<S, W>) -> Mask<S, W> {
        Mask(self.0.simd_le(other.like(self).0))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gt(self, other: impl Operand<S, W>) -> Mask<S, W> {
        Mask(self.0.simd_gt(other.like(self).0))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn ge(self, other: impl Operand<S, W>) -> Mask<S, W> {
        Mask(self.0.simd_ge(other.like(self).0))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn eq(self, other: impl Operand<S, W>) -> Mask<S, W> {
        Mask(self.0.simd_eq(other.like(self).0))
    }
}

/// The right side of an operation: lanes, or one value for all of them.
pub(crate) trait Operand<S: Simd, W: Width<S>>: Copy {
    fn like(self, left: Floats<S, W>) -> Floats<S, W>;
}

impl<S: Simd, W: Width<S>> Operand<S, W> for Floats<S, W> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<S: Simd, W: Width<S>> Operand<S, W> for f32 {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn like(self, left: Floats<S, W>) -> Floats<S, W> {
        Floats(W::Floats::splat(left.0.token(), self))
    }
}

macro_rules! arithmetic {
    ($($Trait:ident $method:ident),*) => {$(
        impl<S: Simd, W: Width<S>, R: Operand<S, W>> $Trait<R> for Floats<S, W> {
            type Output = Self;
            #[cfg_attr(not(unoptimised), inline(always))]
            fn $method(self, other: R) -> Self {
                Self(self.0.$method(other.like(self).0))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

macro_rules! forward {
    ($(
        impl$(<$W:ident>)? $Trait:ident for $Type:ident:
        $method:ident($($other:ident: $Other:ty => $value:expr)?);
    )*) => {$(
        impl<S: Simd $(, $W: Width<S>)?> $Trait$(<$Other>)? for $Type<S $(, $W)?> {
            type Output = Self;
            #[cfg_attr(not(unoptimised), inline(always))]
            fn $method(self $(, $other: $Other)?) -> Self {
                Self(self.0.$method($($value)?))
            }
        }
    )*};
}
forward! {
    impl<W> Neg for Floats: neg();
    impl<W> Not for Mask: not();
    impl<W> BitAnd for Mask: bitand(other: Self => other.0);
    impl<W> BitOr for Mask: bitor(other: Self => other.0);
    impl BitAnd for Ints: bitand(other: Self => other.0);
    impl BitOr for Ints: bitor(other: Self => other.0);
    impl BitXor for Ints: bitxor(other: Self => other.0);
    impl BitAnd for Ints: bitand(other: u32 => other);
    impl Add for Ints: add(other: u32 => other);
    impl Sub for Ints: sub(other: u32 => other);
    impl Sub for Ints: sub(other: Self => other.0);
    impl Not for Ints: not();
    impl Shr for Ints: shr(other: u32 => other);
    impl Shl for Ints: shl(other: u32 => other);
}

impl<S: Simd> Ints<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn splat(simd: S, value: u32) -> Self {
        Self(u32x16::splat(simd, value))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn load(simd: S, values: &[u32; LANES]) -> Self {
        Self(u32x16::load_array_ref(simd, values))
    }

    /// Each lane's own number.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lanes(simd: S) -> Self {
        Self::load(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn to_array(self) -> [u32; LANES] {
        self.0.to_array()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn eq(self, value: u32) -> Mask<S> {
        Mask(self.0.simd_eq(value))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lt(self, other: Self) -> Mask<S> {
        Mask(self.0.simd_lt(other.0))
    }

    /// Words whose bits are set from this one up. It counts as signed, and may lie outside the
    /// word.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn bits_from(self) -> Self {
        let (simd, first) = (self.0.token(), self.0.bitcast::<i32x16<S>>());
        // Levels differ on a shift by the whole word.
        let ones: u32x16<S> = first.simd_lt(32).to_vector().bitcast();
        let shift = first.max(i32x16::splat(simd, 0)) & 31;
        Self(ones << shift.bitcast::<u32x16<S>>())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn least(self) -> u32 {
        self.0.reduce_min()
    }
}

impl<S: Simd, W: Width<S>> Mask<S, W> {
    /// Bit `i` for lane `i`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn bits(self) -> u32 {
        W::bits(self.0)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn any(self) -> bool {
        self.0.any_true()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn select(self, yes: Floats<S, W>, no: impl Operand<S, W>) -> Floats<S, W> {
        Floats(self.0.select(yes.0, no.like(yes).0))
    }
}

impl<S: Simd> OctetMask<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn of_bits(simd: S, bits: u32) -> Self {
        Self(mask32x8::from_bitmask(simd, bits.into()))
    }
}

impl<S: Simd> Mask<S, Native> {
    /// Overwrites the bits from `first` on, lowest first. Registers must come in ascending order.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn write(self, bytes: &mut [u8], first: usize) {
        let (bits, place) = (self.bits() as u16, first / 8);
        match Register::<S>::LEN {
            LANES => bytes[place..][..2].copy_from_slice(&bits.to_le_bytes()),
            _ if first.is_multiple_of(8) => bytes[place] = bits as u8,
            _ => bytes[place] |= (bits << (first % 8)) as u8,
        }
    }
}

impl<S: Simd> Mask<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn from_bits(simd: S, bits: u32) -> Self {
        Self(mask32x16::from_bitmask(simd, bits.into()))
    }

    /// The [`bits`](Self::bits), lowest byte first.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn bytes(self) -> [u8; 2] {
        if S::f32s::LEN == LANES / 2 {
            let (low, high) = self.0.token().split_mask32x16(self.0);
            return [low.to_bitmask() as u8, opaque(high.to_bitmask() as u32) as u8];
        }
        (self.bits() as u16).to_le_bytes()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn select_ints(self, yes: Ints<S>, no: Ints<S>) -> Ints<S> {
        Ints(self.0.select(yes.0, no.0))
    }

    /// All ones where the mask holds, and zero elsewhere.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn to_ints(self) -> Ints<S> {
        Ints(self.0.to_vector().bitcast())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::float;
    use crate::simd::{SimdLevel, dispatch};

    #[test]
    fn min_and_max_match_the_scalar_ones_on_nan_and_zeros() {
        let values = [f32::NAN, 0.0, -0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY];
        for level in SimdLevel::available() {
            for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                let got = dispatch!(level, simd => {
                    let lanes = Floats::splat(simd, core::hint::black_box(a));
                    [lanes.min(b).to_array()[3], lanes.max(b).to_array()[12]]
                });
                let expected = [float::min(a, b), float::max(a, b)];
                assert_eq!(got.map(f32::to_bits), expected.map(f32::to_bits), "{level} {a} {b}");
            }
        }
    }
}
