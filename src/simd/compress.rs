//! Turning masks into packed lists without a branch.
//!
//! These functions write whole registers, so they leave rubbish after the values that they count.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x8};

use super::hints::opaque;
use super::{Ints, LANES};

/// For each byte, the positions of its set bits.
#[repr(align(32))]
struct Positions([[u32; 8]; 256]);

static POSITIONS: Positions = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte as u8, 0);
        while rest != 0 {
            table[byte][count] = rest.trailing_zeros();
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    Positions(table)
};

#[cfg_attr(not(unoptimised), inline(always))]
fn positions<S: Simd>(simd: S, byte: u8) -> u32x8<S> {
    u32x8::load_array_ref(simd, &POSITIONS.0[usize::from(byte)])
}

/// Writes `first + i` for each set bit `i` to the front of `out`, and returns how many.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn expand<S: Simd>(simd: S, bits: u64, first: u32, out: &mut [u32; 64]) -> usize {
    let mut count = 0;
    for block in 0..4 {
        let room = out[count..].first_chunk_mut().expect("no more than 48 came before");
        count +=
            expand_block(simd, (bits >> (block * 16)) as u32, first.wrapping_add(block * 16), room);
    }
    count
}

/// [`expand`], for 256 bits, lowest byte first.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn expand_tile<S: Simd>(
    simd: S,
    bits: &[[u8; 2]; 16],
    first: u32,
    out: &mut [u32; 256 + LANES],
) -> usize {
    let mut count = 0;
    if S::u32s::LEN == LANES {
        for (block, &bits) in (0..).zip(bits) {
            let room = out[count..].first_chunk_mut().expect("no more than 240 came before");
            count += expand_block(simd, u16::from_le_bytes(bits).into(), first + block * 16, room);
        }
        return count;
    }
    // Were the step known, the unrolled loop would load a constant for every byte.
    let (mut first, step) = (u32x8::splat(simd, first), u32x8::splat(simd, opaque(8)));
    for &byte in bits.as_flattened() {
        (positions(simd, byte) + first).store_slice(&mut out[count % 256..][..8]);
        (count, first) = (count + byte.count_ones() as usize, first + step);
    }
    count
}

/// [`expand`], for the low 16 `bits`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn expand_block<S: Simd>(
    simd: S,
    bits: u32,
    first: u32,
    out: &mut [u32; LANES],
) -> usize {
    if S::u32s::LEN == LANES {
        return compress(simd, Ints::lanes(simd) + first, bits & 0xffff, out);
    }
    let (low, high, first) = (bits as u8, (bits >> 8) as u8, u32x8::splat(simd, first));
    (positions(simd, low) + first).store_slice(&mut out[..8]);
    (positions(simd, high) + first + 8).store_slice(&mut out[low.count_ones() as usize..][..8]);
    (bits as u16).count_ones() as usize
}

/// Writes the lanes that the low 16 `bits` choose to the front of `out`, and returns how many.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn compress<S: Simd>(
    simd: S,
    values: Ints<S>,
    bits: u32,
    out: &mut [u32; LANES],
) -> usize {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        // The portable form branches on empty and full masks, and shuffles its halves together.
        let (low, high) = values.0.split();
        let (low_bits, high_bits) = (bits as u8, (bits >> 8) as u8);
        let middle = low_bits.count_ones() as usize;
        out[..8].copy_from_slice(&avx2::pack(avx2, low.to_array(), low_bits));
        out[middle..][..8].copy_from_slice(&avx2::pack(avx2, high.to_array(), high_bits));
        return (bits as u16).count_ones() as usize;
    }
    values.0.compress(mask32x16::from_bitmask(simd, bits.into())).store_array(out);
    (bits as u16).count_ones() as usize
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod avx2 {
    #[cfg(target_arch = "x86")]
    use core::arch::x86::_mm256_permutevar8x32_epi32;
    #[cfg(target_arch = "x86_64")]
    use core::arch::x86_64::_mm256_permutevar8x32_epi32;

    use fearless_simd::prelude::*;
    use fearless_simd::u32x8;

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn pack(avx2: Avx2, values: [u32; 8], bits: u8) -> [u32; 8] {
            let (values, order) = (u32x8::load_array(avx2, values), super::positions(avx2, bits));
            u32x8::simd_from(avx2, _mm256_permutevar8x32_epi32(values.into(), order.into()))
                .to_array()
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{SimdLevel, dispatch, set_bits};

    #[test]
    fn every_mask_packs_its_lanes_in_order() {
        for level in SimdLevel::available() {
            for bits in 0..=u32::from(u16::MAX) {
                let word = u64::from(bits) * 0x0001_0001_0001_0001;
                let (mut packed, mut ids) = ([0; 16], [0; 64]);
                let counts = dispatch!(level, simd => (
                    compress(simd, Ints::lanes(simd) + 7, bits, &mut packed),
                    expand(simd, word, 7, &mut ids),
                ));
                let expected: Vec<_> = set_bits(word).map(|lane| lane as u32 + 7).collect();
                assert_eq!(ids[..counts.1], expected);
                assert_eq!(packed[..counts.0], expected[..expected.len() / 4]);
            }
        }
    }
}
