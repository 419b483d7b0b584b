//! Hints to the processor and the compiler, which change no result.

/// Starts loading every cache line of `value`. It changes nothing, and never waits.
///
/// A scene of 100,000 objects does not fit the second-level cache, and a batch knows its next nodes
/// long before it reads them.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    prefetch_at(value);
}

/// [`prefetch`], at any address.
#[inline(always)]
pub(crate) fn prefetch_at<T>(place: *const T) {
    for offset in (0..size_of::<T>()).step_by(64) {
        prefetch_line(place.cast::<i8>().wrapping_add(offset));
    }
}

/// Starts loading the middle of the value at `index`, which need not be in range.
#[inline(always)]
pub(crate) fn prefetch_in<T>(values: &[T], index: usize) {
    prefetch_line(
        values.as_ptr().wrapping_add(index).cast::<i8>().wrapping_add(size_of::<T>() / 2),
    );
}

#[allow(unsafe_code, unused_unsafe, reason = "the intrinsic is safe only in recent compilers")]
#[inline(always)]
fn prefetch_line(_line: *const i8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is enabled, as the `cfg` shows, and a prefetch cannot fault on any address.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(_line);
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch writes nothing, and cannot fault on any address.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) _line, options(readonly, nostack, preserves_flags));
    }
}

/// Returns `value`, and hides where it came from.
///
/// Left alone, the compiler turns the two `movmskps` of a 16-lane AVX2 mask into seven packs and
/// shuffles, with twice the latency. It also turns a running sum into a constant for every step.
#[inline(always)]
#[allow(unsafe_code, unused_mut, reason = "`black_box` would go through memory")]
pub(super) fn opaque(mut value: u32) -> u32 {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: the template is a comment, so the register is left as it is.
    unsafe {
        core::arch::asm!(
            "/* {0:e} */",
            inout(reg) value,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    value
}
