//! Numbers of 106 bits, each the sum of two `f64`, and vectors of them.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::DVec3;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Double(pub f64, pub f64);

impl Double {
    fn of_sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let part = sum - a;
        Self(sum, (a - (sum - part)) + (b - part))
    }

    pub fn sqrt(self) -> Self {
        if self.0 <= 0.0 {
            return Self::default();
        }
        let root = Self::from(self.0.sqrt());
        Self::of_sum(root.0, (self - root * root).0 / (2.0 * root.0))
    }
}

impl From<f64> for Double {
    fn from(value: f64) -> Self {
        Self(value, 0.0)
    }
}

impl Add for Double {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let high = Self::of_sum(self.0, other.0);
        Self::of_sum(high.0, high.1 + (self.1 + other.1))
    }
}

impl Neg for Double {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Sub for Double {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Double {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let high = self.0 * other.0;
        Self::of_sum(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl Div for Double {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let first = self.0 / other.0;
        Self::of_sum(first, (self - other * first.into()).0 / other.0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Point(pub [Double; 3]);

impl Point {
    pub fn dot(self, other: Self) -> Double {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    pub fn cross(self, other: Self) -> Self {
        let term = |i: usize, j: usize| self.0[i % 3] * other.0[j % 3];
        Self(from_fn(|k| term(k + 1, k + 2) - term(k + 2, k + 1)))
    }

    pub fn length(self) -> Double {
        self.dot(self).sqrt()
    }

    /// Of unit length, or zero.
    pub fn unit(self) -> Self {
        let length = self.length();
        if length.0 > 1e-140 { self * (Double::from(1.0) / length) } else { Self::default() }
    }

    pub fn rounded(self) -> DVec3 {
        self.0.map(|v| v.0).into()
    }
}

impl From<DVec3> for Point {
    fn from(vector: DVec3) -> Self {
        Self(vector.to_array().map(Double::from))
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(from_fn(|k| self.0[k] + other.0[k]))
    }
}

impl Neg for Point {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(Neg::neg))
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<T: Into<Double>> Mul<T> for Point {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        let factor = factor.into();
        Self(self.0.map(|v| v * factor))
    }
}

#[test]
fn roots_and_quotients_have_a_hundred_bits() {
    let (two, three) = (Double::from(2.0), Double::from(3.0));
    assert!((two.sqrt() * two.sqrt() - two).0.abs() < 1e-30);
    assert!((two / three * three - two).0.abs() < 1e-30);
    assert_eq!((two + 1e-25.into() - two).0, 1e-25);
}
