//! A `u32` for each of the caller's ids.

use alloc::vec::Vec;

use hashbrown::HashTable;

/// Maps ids to values other than `u32::MAX`.
///
/// Ids that are small for the number of entries, as entity indices are, index an array. The others
/// go to a hash table, so one id of four billion costs a few bytes.
#[derive(Default)]
pub(crate) struct IdMap {
    dense: Vec<u32>,
    /// May also hold ids that the array has since grown over.
    sparse: HashTable<[u32; 2]>,
    len: usize,
}

const ABSENT: u32 = u32::MAX;

/// The array spends at most this many slots on an entry.
const SPREAD: usize = 3;

#[inline]
pub(crate) fn hash(key: impl Into<u64>) -> u64 {
    let key = key.into();
    let mixed = (key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 32
}

impl IdMap {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<u32> {
        match self.dense.get(id as usize) {
            Some(&value) if value != ABSENT => Some(value),
            _ => self.sparse.find(hash(id), |entry| entry[0] == id).map(|entry| entry[1]),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, id: u32, value: u32) {
        match self.dense.get_mut(id as usize) {
            Some(slot) if *slot != ABSENT || self.sparse.is_empty() => {
                self.len += usize::from(*slot == ABSENT);
                *slot = value;
            }
            _ => self.set_elsewhere(id, value),
        }
    }

    fn set_elsewhere(&mut self, id: u32, value: u32) {
        if let Some(entry) = self.sparse.find_mut(hash(id), |entry| entry[0] == id) {
            entry[1] = value;
            return;
        }
        self.len += 1;
        let index = id as usize;
        if (self.dense.len()..Self::dense_limit(self.len)).contains(&index) {
            self.grow(index + 1 + index / 8);
        }
        match self.dense.get_mut(index) {
            Some(slot) => *slot = value,
            None => _ = self.sparse.insert_unique(hash(id), [id, value], |entry| hash(entry[0])),
        }
    }

    pub fn remove(&mut self, id: u32) -> Option<u32> {
        let value = match self.dense.get_mut(id as usize) {
            Some(slot) if *slot != ABSENT => core::mem::replace(slot, ABSENT),
            _ => self.sparse.find_entry(hash(id), |entry| entry[0] == id).ok()?.remove().0[1],
        };
        self.len -= 1;
        Some(value)
    }

    /// Removes every entry and keeps the memory.
    pub fn clear(&mut self) {
        self.dense.fill(ABSENT);
        self.sparse.clear();
        self.len = 0;
    }

    /// Moves into the array the ids that only looked sparse because they came early.
    pub fn settle(&mut self) {
        let limit = Self::dense_limit(self.len);
        let ids = self.sparse.iter().map(|entry| entry[0] as usize);
        let Some(highest) = ids.filter(|&id| id < limit).max() else { return };
        self.grow(highest + 1);
        let moves = |entry: &mut [u32; 2]| entry[0] as usize <= highest;
        for [id, value] in self.sparse.extract_if(moves) {
            self.dense[id as usize] = value;
        }
        self.sparse.shrink_to_fit(|entry| hash(entry[0]));
    }

    /// Readies the array for ids that count up to about `len`, however few of them are set.
    pub fn expect(&mut self, len: usize) {
        self.grow(len);
    }

    /// Gives back the memory of entries that have gone.
    pub fn shrink_to_fit(&mut self) {
        *self = self.clone();
    }

    fn dense_limit(len: usize) -> usize {
        len.saturating_mul(SPREAD).max(256)
    }

    fn grow(&mut self, len: usize) {
        self.dense.reserve_exact(len.saturating_sub(self.dense.len()));
        self.dense.resize(len.max(self.dense.len()), ABSENT);
    }
}

/// Leaves behind the room for entries that have gone.
impl Clone for IdMap {
    fn clone(&self) -> Self {
        let limit = Self::dense_limit(self.len);
        let kept = if self.dense.len() > 2 * limit { limit } else { self.dense.len() };
        let (dense, beyond) = self.dense.split_at(kept);
        let mut sparse = self.sparse.clone();
        for (&value, id) in beyond.iter().zip(kept as u32..).filter(|(value, _)| **value != ABSENT)
        {
            sparse.insert_unique(hash(id), [id, value], |entry| hash(entry[0]));
        }
        sparse.shrink_to_fit(|entry| hash(entry[0]));
        Self { dense: dense.into(), sparse, len: self.len }
    }
}
