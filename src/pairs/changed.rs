//! The objects whose pairs an update renews.

use alloc::vec::Vec;

use crate::output::Ids;

/// A set of ids that is quick to say no.
#[derive(Default)]
pub(super) struct Changed {
    /// In ascending order, once they have been [indexed](Self::index).
    pub ids: Ids,
    /// A bit for the hash of each id. Their number is a power of two.
    hashes: Vec<u64>,
}

impl Changed {
    /// Sorts the ids, drops repeats, and readies [`contains`](Self::contains).
    pub fn index(&mut self) {
        self.ids.sort_unstable();
        self.ids.dedup();
        self.hashes.clear();
        self.hashes.resize(self.ids.len().max(64).next_power_of_two(), 0);
        for index in 0..self.ids.len() {
            let (word, bit) = self.place(self.ids[index]);
            self.hashes[word] |= bit;
        }
    }

    #[inline(always)]
    fn place(&self, id: u32) -> (usize, u64) {
        let hash = u64::from(id).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        ((hash as usize / 64) & (self.hashes.len() - 1), 1 << (hash % 64))
    }

    #[inline(always)]
    pub fn contains(&self, id: u32) -> bool {
        let (word, bit) = self.place(id);
        self.hashes[word] & bit != 0 && self.ids.binary_search(&id).is_ok()
    }

    /// Whether `id` speaks for its pair with `other`. Of two that have changed, the lower does.
    #[inline(always)]
    pub fn speaks_for(&self, id: u32, other: u32) -> bool {
        id < other || id > other && !self.contains(other)
    }
}
