//! Objects stored field by field, and the ways to turn tests on them into index lists.

use std::array::from_fn;
use std::hint::black_box;

/// The objects in a block: one for each bit of a `u64`.
pub const BLOCK: usize = 64;

/// One field of `BLOCK` objects.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block([f32; BLOCK]);

impl Block {
    #[inline(always)]
    pub fn lanes<const N: usize>(&self, first: usize) -> [f32; N] {
        let lanes = self.0[first..first + N].try_into();
        lanes.expect("the slice has N items")
    }
}

/// A column for each of `K` fields.
pub struct Columns<const K: usize>([Vec<Block>; K]);

impl<const K: usize> Columns<K> {
    /// The last block is filled up with `padding`, which must pass no test.
    pub fn new<T>(items: &[T], padding: [f32; K], fields: impl Fn(&T) -> [f32; K]) -> Self {
        Self(from_fn(|field| {
            let to_block = |chunk: &[T]| {
                Block(from_fn(|lane| chunk.get(lane).map_or(padding, &fields)[field]))
            };
            items.chunks(BLOCK).map(to_block).collect()
        }))
    }

    #[inline(always)]
    pub fn block_count(&self) -> usize {
        self.0[0].len()
    }

    #[inline(always)]
    pub fn block(&self, index: usize) -> [&Block; K] {
        from_fn(|field| &self.0[field][index])
    }

    /// Lists the objects whose bits `test` sets for each block, and counts them.
    #[inline(always)]
    pub fn list_by_mask(&self, out: &mut [u32], test: impl Fn([&Block; K]) -> u64) -> usize {
        let mut len = 0;
        for index in 0..self.block_count() {
            let mut passed = test(self.block(index));
            let end = len + passed.count_ones() as usize;
            // Eight unconditional stores at a time beat a mispredicted loop over the bits.
            while len < end {
                for slot in &mut out[len..len + 8] {
                    *slot = index as u32 * BLOCK as u32 + passed.trailing_zeros();
                    passed &= passed.wrapping_sub(1);
                }
                len += 8;
            }
            len = end;
        }
        len
    }

    /// Runs a scalar `test` into bytes, which the compiler vectorises, and packs those into bits.
    #[inline(always)]
    pub fn list_autovectorised(&self, out: &mut [u32], test: impl Fn([f32; K]) -> bool) -> usize {
        /// Multiplying by this gathers the low bits of a word's bytes in its top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;

        self.list_by_mask(out, |block| {
            let mut bytes = [0; BLOCK];
            for (lane, byte) in bytes.iter_mut().enumerate() {
                *byte = u8::from(test(from_fn(|field| block[field].0[lane])));
            }
            // Keeps the packing out of the loop above, which must stay simple to be vectorised.
            let (words, _) = black_box(&bytes).as_chunks::<8>();
            words.iter().enumerate().fold(0, |mask, (index, &word)| {
                mask | ((u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56) << (8 * index))
            })
        })
    }
}
