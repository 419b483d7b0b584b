//! Numbers and vectors with one value for each of several pairs.
//!
//! The searches are written once, over these. With a plain `f64` they are the scalar definition,
//! and a register of them gives each lane the same bits.

use core::hint::select_unpredictable;
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use glam::DVec3;

use super::Group;

/// The most lanes that a [`Real`] has.
pub(crate) const MOST_LANES: usize = 8;

pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const LANES: usize;

    /// The lanes in which a comparison holds. Comparisons with NaN do not.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// `value` in every lane.
    fn filled(self, value: f64) -> Self;

    /// The first of `values` in each lane in turn.
    fn load(self, values: &[f64; MOST_LANES]) -> Self;

    fn store(self, values: &mut [f64; MOST_LANES]);

    fn sqrt(self) -> Self;

    fn abs(self) -> Self;

    fn lt(self, other: Self) -> Self::Mask;

    fn le(self, other: Self) -> Self::Mask;

    fn eq(self, other: Self) -> Self::Mask;

    /// `self` where `mask` holds, and otherwise `other`.
    fn pick(self, mask: Self::Mask, other: Self) -> Self;

    /// Bit `i` for lane `i`.
    fn bits(mask: Self::Mask) -> u32;

    /// [`Group::contenders`], with whatever rounding is fastest.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn contenders(self, group: &Group, direction: [f32; 3], doubt: f32, top: &mut f32) -> u32 {
        group.contenders(direction, doubt, top)
    }

    /// `self` where it is below `other`, and otherwise `other`, NaN or not.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn lesser(self, other: Self) -> Self {
        self.pick(self.lt(other), other)
    }

    /// `self` where it is above `other`, and otherwise `other`, NaN or not.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn greater(self, other: Self) -> Self {
        self.pick(other.lt(self), other)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn any(mask: Self::Mask) -> bool {
        Self::bits(mask) != 0
    }

    /// `value` of each lane's number.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn gather(self, value: impl Fn(usize) -> f64) -> Self {
        let mut values = [0.0; MOST_LANES];
        for (lane, slot) in values[..Self::LANES].iter_mut().enumerate() {
            *slot = value(lane);
        }
        self.load(&values)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn lane(self, lane: usize) -> f64 {
        let mut values = [0.0; MOST_LANES];
        self.store(&mut values);
        values[lane % Self::LANES]
    }
}

impl Real for f64 {
    const LANES: usize = 1;

    type Mask = bool;

    #[inline(always)]
    fn filled(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn load(self, values: &[f64; MOST_LANES]) -> Self {
        values[0]
    }

    #[inline(always)]
    fn store(self, values: &mut [f64; MOST_LANES]) {
        values[0] = self;
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        crate::shape::float::sqrt(self)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn eq(self, other: Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn pick(self, mask: bool, other: Self) -> Self {
        select_unpredictable(mask, self, other)
    }

    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Triple<F>(pub [F; 3]);

impl<F: Real> Triple<F> {
    /// `value` in every lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn filled(like: F, value: DVec3) -> Self {
        Self([like.filled(value.x), like.filled(value.y), like.filled(value.z)])
    }

    /// `value` of each lane's number.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather(like: F, value: impl Fn(usize) -> DVec3) -> Self {
        let mut values = [[0.0; MOST_LANES]; 3];
        let [x, y, z] = &mut values;
        for lane in 0..F::LANES {
            [x[lane], y[lane], z[lane]] = value(lane).to_array();
        }
        Self([like.load(&values[0]), like.load(&values[1]), like.load(&values[2])])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lane(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0[0].lane(lane), self.0[1].lane(lane), self.0[2].lane(lane))
    }

    /// The sum of the components' magnitudes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn magnitude(self) -> F {
        self.0[0].abs() + self.0[1].abs() + self.0[2].abs()
    }

    /// `self` where `mask` holds, and otherwise `other`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pick(self, mask: F::Mask, Self(b): Self) -> Self {
        Self([self.0[0].pick(mask, b[0]), self.0[1].pick(mask, b[1]), self.0[2].pick(mask, b[2])])
    }
}

impl<F: Copy + Add<Output = F> + Sub<Output = F> + Mul<Output = F>> Triple<F> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn dot(self, Self(b): Self) -> F {
        self.0[0] * b[0] + self.0[1] * b[1] + self.0[2] * b[2]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cross(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }
}

impl<F: Copy + Add<Output = F>> Add for Triple<F> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn add(self, Self(b): Self) -> Self {
        Self([self.0[0] + b[0], self.0[1] + b[1], self.0[2] + b[2]])
    }
}

impl<F: Copy + Sub<Output = F>> Sub for Triple<F> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn sub(self, Self(b): Self) -> Self {
        Self([self.0[0] - b[0], self.0[1] - b[1], self.0[2] - b[2]])
    }
}

impl<F: Copy + Mul<Output = F>> Mul<F> for Triple<F> {
    type Output = Self;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn mul(self, factor: F) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
