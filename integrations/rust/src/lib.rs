//! Compiles the guide's Rust examples against this crate's glam and nalgebra, not cullet's own.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engines.md")]
mod engines_guide {}
