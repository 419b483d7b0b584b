//! The only module that names the SIMD crate or a CPU.
//!
//! Everything that takes a [`Simd`] token must be inlined into the [`dispatch`] that made it, or it
//! is compiled without the level's instructions. Hence `#[inline(always)]`, on closures too, and
//! plain loops in place of iterator adapters around vector code.
//!
//! An unoptimised build shares no stack slots, and a kernel inlined whole needs megabytes of them.
//! There the vector operations and the kernels stay calls, which is as right and no slower.

mod bits;
mod compress;
mod dispatch;
mod doubles;
mod hints;
mod keys;
mod lanes;
mod level;
mod pile;
mod width;

pub(crate) use bits::set_bits;
pub(crate) use compress::{compress, expand, expand_block, expand_tile};
pub(crate) use dispatch::dispatch;
#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
pub(crate) use dispatch::x86;
pub(crate) use doubles::Doubles;
pub(crate) use hints::{prefetch, prefetch_at, prefetch_in};
pub(crate) use keys::Keys;
pub(crate) use lanes::{
    EIGHT, Floats, Ints, LANES, Lanes, Mask, Octet, OctetMask, Register, RegisterMask,
};
pub use level::SimdLevel;
pub(crate) use pile::Pile;
pub(crate) use width::Width;

pub(crate) use fearless_simd::Simd;
