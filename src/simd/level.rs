//! Which instruction set runs.

use core::fmt;

use fearless_simd::Level;

/// An instruction set that this processor has. Every level gives the same results.
///
/// Queries use the best one unless [`Query::simd`](crate::Query::simd) names another.
///
/// ```
/// use cullet::SimdLevel;
///
/// println!("running on {}", SimdLevel::best());
/// assert_eq!(SimdLevel::available().next(), Some(SimdLevel::best()));
/// ```
#[derive(Clone, Copy)]
pub struct SimdLevel(pub(crate) Level);

impl SimdLevel {
    /// The widest level that this processor has and this build holds. Without the `std` feature
    /// nothing is detected at run time, and this is the level that the build targets.
    #[inline]
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self(Level::baseline()))
    }

    /// Every level that can run, best first.
    ///
    /// A build for x86 holds the level that it targets, and above that AVX2 and AVX-512. So a plain
    /// one has SSE2, and one with `target-cpu=x86-64-v2` has SSE4.2 in its place.
    #[inline]
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Level::try_detect().unwrap_or(Level::baseline());
        #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
        let levels = super::x86::levels(best);
        #[cfg(not(all(
            any(target_arch = "x86", target_arch = "x86_64"),
            target_feature = "sse2"
        )))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self)
    }

    /// `"AVX-512"`, `"AVX2"`, `"SSE4.2"`, `"SSE2"`, `"NEON"`, `"simd128"` or `"scalar"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "AVX2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "SSE4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "SSE2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "NEON",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => "simd128",
            _ => "scalar",
        }
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
    }
}

impl PartialEq for SimdLevel {
    fn eq(&self, other: &Self) -> bool {
        core::mem::discriminant(&self.0) == core::mem::discriminant(&other.0)
    }
}

impl Eq for SimdLevel {}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
