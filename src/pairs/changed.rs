//! The objects whose pairs an update renews.

use alloc::vec::Vec;

use crate::output::Ids;
use crate::simd::set_bits;

/// A set of ids that is quick to say no.
#[derive(Default)]
pub(super) struct Changed {
    /// In ascending order, once they have been [indexed](Self::index).
    pub ids: Ids,
    /// A bit for each id if they are dense. Otherwise one for the hash of each, among a power of
    /// two.
    bits: Vec<u64>,
    is_dense: bool,
}

impl Changed {
    /// Sorts the ids, drops repeats, and readies [`contains`](Self::contains).
    pub fn index(&mut self) {
        self.ids.sort_unstable();
        self.ids.dedup_from(0);
        let words = self.ids.len().max(64).next_power_of_two();
        self.is_dense = self.ids.last().is_none_or(|&last| (last as usize / 64) < words);
        self.bits.clear();
        self.bits.resize(words, 0);
        for index in 0..self.ids.len() {
            let place = self.place(self.ids[index]);
            self.bits[place / 64] |= 1 << (place % 64);
        }
    }

    #[inline(always)]
    fn place(&self, id: u32) -> usize {
        let hash = u64::from(id).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        if self.is_dense {
            id as usize
        } else {
            (hash & (64 * self.bits.len() as u64 - 1)) as usize
        }
    }

    #[inline(always)]
    fn contains(&self, id: u32) -> bool {
        let place = self.place(id);
        self.bits.get(place / 64).is_some_and(|word| word >> (place % 64) & 1 == 1)
            && (self.is_dense || self.ids.binary_search(&id).is_ok())
    }

    /// Appends the index of each of `pairs`, from the `first` on, that has one of these objects.
    pub fn scan(&self, pairs: &[[u32; 2]], first: usize, out: &mut Ids) {
        let words = &self.bits[..];
        let bit = |id: u32| words.get(id as usize / 64).map_or(0, |word| word >> (id % 64));
        for (some, first) in pairs[first..].chunks(64).zip((first..).step_by(64)) {
            // Forwards, or the processor would not load ahead.
            let found = if self.is_dense {
                some.iter().fold(0, |found, &[a, b]| found >> 1 | (bit(a) | bit(b)) << 63)
            } else {
                let has = |&[a, b]: &[u32; 2]| self.contains(a) || self.contains(b);
                some.iter().fold(0, |found, pair| found >> 1 | u64::from(has(pair)) << 63)
            } >> (64 - some.len());
            set_bits(found).for_each(|lane| out.push((first + lane) as u32));
        }
    }

    /// Whether `id` speaks for its pair with `other`. Of two that have changed, the lower does.
    #[inline(always)]
    pub fn speaks_for(&self, id: u32, other: u32) -> bool {
        id < other || id > other && !self.contains(other)
    }
}
