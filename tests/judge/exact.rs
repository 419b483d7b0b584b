//! Binary fractions of any length. Sums and products never round.

use std::array::from_fn;
use std::cmp::Ordering;
use std::iter::Sum;
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::BigInt;

/// `digits * 2^exponent`.
#[derive(Clone, Debug, Default)]
pub struct Exact {
    digits: BigInt,
    exponent: i32,
}

pub type Vector = [Exact; 3];

/// Infinity becomes 2⁴⁰⁰, beyond any product of three `f32` values.
pub fn exact(value: impl Into<f64>) -> Exact {
    let value: f64 = value.into();
    let value = value.clamp(-2f64.powi(400), 2f64.powi(400));
    if value == 0.0 {
        return Exact::default();
    }
    assert!(value.is_normal());
    let digits = (value.to_bits() & ((1 << 52) - 1) | 1 << 52) as i64;
    let (zeros, exponent) = (digits.trailing_zeros(), (value.abs().to_bits() >> 52) as i32 - 1075);
    let digits = (digits >> zeros) * value.signum() as i64;
    Exact { digits: digits.into(), exponent: exponent + zeros as i32 }
}

impl Exact {
    pub fn sign(&self) -> Ordering {
        self.digits.cmp(&BigInt::ZERO)
    }
}

impl Add for &Exact {
    type Output = Exact;

    fn add(self, other: Self) -> Exact {
        let (low, high) =
            if self.exponent <= other.exponent { (self, other) } else { (other, self) };
        let digits = (&high.digits << (high.exponent - low.exponent)) + &low.digits;
        Exact { digits, exponent: low.exponent }
    }
}

impl Neg for &Exact {
    type Output = Exact;

    fn neg(self) -> Exact {
        Exact { digits: -&self.digits, exponent: self.exponent }
    }
}

impl Sub for &Exact {
    type Output = Exact;

    fn sub(self, other: Self) -> Exact {
        self + &-other
    }
}

impl Mul for &Exact {
    type Output = Exact;

    fn mul(self, other: Self) -> Exact {
        Exact { digits: &self.digits * &other.digits, exponent: self.exponent + other.exponent }
    }
}

impl Sum for Exact {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(|sum, term| &sum + &term).unwrap_or_default()
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        (self - other).sign().is_eq()
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some((self - other).sign())
    }
}

pub fn dot(a: &Vector, b: &Vector) -> Exact {
    (0..3).map(|k| &a[k] * &b[k]).sum()
}

pub fn sum(a: &Vector, b: &Vector) -> Vector {
    from_fn(|k| &a[k] + &b[k])
}

pub fn scaled(vector: &Vector, factor: &Exact) -> Vector {
    from_fn(|k| &vector[k] * factor)
}

pub fn negated(vector: &Vector) -> Vector {
    from_fn(|k| -&vector[k])
}

/// By expansion along the first row.
pub fn determinant(rows: &[Vec<Exact>]) -> Exact {
    let Some((first, rest)) = rows.split_first() else { return exact(1.0) };
    let term = |(column, value): (usize, &Exact)| {
        let without = |row: &Vec<Exact>| [&row[..column], &row[column + 1..]].concat();
        let term = value * &determinant(&rest.iter().map(without).collect::<Vec<_>>());
        if column % 2 == 0 { term } else { -&term }
    };
    first.iter().enumerate().map(term).sum()
}

#[test]
fn sums_and_products_do_not_round() {
    let (large, small) = (exact(1e30), exact(-3e-30));
    assert!(&(&large + &small) - &large == small && &large + &small < large);
    assert!(&exact(1.5) * &exact(-0.25) == exact(-0.375));
    let rows = [[2, 0, 1], [1, 3, 2], [1, 1, 4]].map(|row| row.map(exact).to_vec());
    assert!(determinant(&rows) == exact(18));
}
