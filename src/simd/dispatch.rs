//! Compiling one body for each level that a build holds.
//!
//! The kernels are most of this crate's build time, and those for 128-bit registers are the longest.
//! So an x86 build holds the level that it targets, and beside it only AVX2 and AVX-512.

/// Evaluates `$body` with `$simd` bound to the token of `$level`.
#[cfg(not(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2")))]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        fearless_simd::dispatch!($level.0, $simd => $body)
    };
}

/// Evaluates `$body` with `$simd` bound to the token of `$level`.
#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        $crate::simd::dispatch!(@ $level, $simd => $body, Avx512 0, Avx2 1, Sse4_2 2, Sse2 3)
    };
    (@ $level:expr, $simd:ident => $body:expr, $($Level:ident $rank:literal),*) => {
        match $level.0 {
            $(fearless_simd::Level::$Level($simd) if $crate::simd::x86::Rank::<$rank>::IS_BUILT => {
                $crate::simd::x86::Rank::<$rank>::run($simd, #[inline(always)] || $body)
            })*
            _ => unreachable!("only levels that are built are given out"),
        }
    };
}

pub(crate) use dispatch;

#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
pub(crate) mod x86 {
    use fearless_simd::{Level, Simd};

    /// A level, by its place from the widest down.
    pub(crate) struct Rank<const RANK: u8>;

    const TARGET: u8 = match Level::baseline() {
        Level::Avx512(_) => 0,
        Level::Avx2(_) => 1,
        Level::Sse4_2(_) => 2,
        _ => 3,
    };

    impl<const RANK: u8> Rank<RANK> {
        const IS_WIDE: bool = RANK < 2;

        pub const IS_BUILT: bool =
            RANK == TARGET || RANK < TARGET && Self::IS_WIDE && cfg!(feature = "std");

        #[inline(always)]
        pub fn run<S: Simd, R>(simd: S, body: impl FnOnce() -> R) -> R {
            if Self::IS_WIDE { simd.vectorize(body) } else { apart(body) }
        }
    }

    /// Inlined, a narrow kernel would be optimised twice, and its frame would be on the stack of
    /// every level.
    #[inline(never)]
    fn apart<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    /// The levels that are built and that a processor with this `best` one has, widest first.
    #[inline]
    pub(in crate::simd) fn levels(best: Level) -> [Option<Level>; 3] {
        [
            best.as_avx512().filter(|_| Rank::<0>::IS_BUILT).map(Level::Avx512),
            best.as_avx2().filter(|_| Rank::<1>::IS_BUILT).map(Level::Avx2),
            (TARGET >= 2).then_some(Level::baseline()),
        ]
    }
}
