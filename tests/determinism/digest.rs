//! Hashing results, in their order and bit for bit.

use bytemuck::Pod;
use cullet::{Bits, Hit, Lists};

/// Unlike `core::hash`, it does not depend on the width of `usize`.
pub struct Digest(u64);

impl Digest {
    pub fn new() -> Self {
        Self(0)
    }

    pub fn finish(&self) -> u64 {
        self.0
    }

    pub fn word(&mut self, word: u64) {
        self.0 = mix(self.0.wrapping_add(GOLDEN) ^ word);
    }

    /// Ids, pairs, hits or shapes.
    pub fn list<T: Pod>(&mut self, items: &[T]) {
        self.word(items.len() as u64);
        for &word in bytemuck::cast_slice::<T, u32>(items) {
            self.word(word.into());
        }
    }

    pub fn lists<T: Pod>(&mut self, lists: &Lists<T>) {
        self.word(lists.len() as u64);
        lists.iter().for_each(|list| self.list(list));
    }

    pub fn bits(&mut self, bits: &Bits) {
        self.word(bits.words().len() as u64);
        bits.words().iter().for_each(|&word| self.word(word));
    }

    pub fn hit(&mut self, hit: Option<Hit>) {
        self.list(hit.as_slice());
    }
}

/// SplitMix64's step.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser. It is a bijection, so one changed word always changes the hash.
pub fn mix(z: u64) -> u64 {
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}
