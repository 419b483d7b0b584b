//! Walking the bits of a mask.

/// The positions of the set bits, lowest first.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn set_bits(bits: impl Into<u64>) -> SetBits {
    SetBits(bits.into())
}

pub(crate) struct SetBits(u64);

impl Iterator for SetBits {
    type Item = usize;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn next(&mut self) -> Option<usize> {
        let bits = core::num::NonZeroU64::new(self.0)?;
        self.0 &= self.0 - 1;
        Some(bits.trailing_zeros() as usize)
    }
}
