//! The shapes and their scalar tests: worked values, degenerate input and arbitrary bits.

#[path = "../common/mod.rs"]
mod common;

mod any_bits;
mod flats;
mod frusta;
mod oriented;
mod solids;
mod sweeps;

/// Compares with a value that was worked to four digits or more.
#[track_caller]
fn assert_close<const N: usize>(got: impl Into<[f32; N]>, expected: [f32; N]) {
    let got = got.into();
    let close = got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-4 * b.abs().max(1.0));
    assert!(close, "{got:?} is not {expected:?}");
}
