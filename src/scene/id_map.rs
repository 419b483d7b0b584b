//! A `u32` for each of the caller's ids.

use super::scattered::Scattered;
use crate::table::Table;

/// Maps ids to values other than `u32::MAX`. Clones share it.
///
/// Ids that are small for the number of entries, as entity indices are, index an array. The others
/// go to a hash table, so one id of four billion costs a few bytes.
#[derive(Clone, Default)]
pub(crate) struct IdMap {
    dense: Table<u32>,
    /// May also hold ids that the array has since grown over.
    sparse: Scattered,
    len: usize,
}

pub(super) const ABSENT: u32 = u32::MAX;

/// The array spends at most this many slots on an entry.
const SPREAD: usize = 3;

impl IdMap {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<u32> {
        match self.dense.get(id as usize) {
            Some(&value) if value != ABSENT => Some(value),
            _ if self.sparse.is_empty() => None,
            _ => self.sparse.get(id),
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

    /// [`set`](Self::set) for each of `ids`, with the value for its index.
    #[inline(always)]
    pub fn set_each(&mut self, ids: &[u32], value: impl Fn(usize) -> u32) {
        let mut done = 0;
        if let Some(dense) = self.dense.own_mut().filter(|_| self.sparse.is_empty()) {
            let mut new = 0;
            while let Some(slot) = ids.get(done).and_then(|&id| dense.get_mut(id as usize)) {
                new += usize::from(core::mem::replace(slot, value(done)) == ABSENT);
                done += 1;
            }
            self.len += new;
        }
        (done..ids.len()).for_each(|index| self.set(ids[index], value(index)));
    }

    fn set_elsewhere(&mut self, id: u32, value: u32) {
        if self.sparse.replace(id, value) {
            return;
        }
        self.len += 1;
        let index = id as usize;
        if (self.dense.len()..Self::dense_limit(self.len)).contains(&index) {
            self.expect(index + 1 + index / 8);
        }
        match self.dense.get_mut(index) {
            Some(slot) => *slot = value,
            None => self.sparse.insert(id, value),
        }
    }

    #[inline]
    pub fn remove(&mut self, id: u32) -> Option<u32> {
        let value = match self.dense.get(id as usize) {
            Some(&value) if value != ABSENT => {
                self.dense[id as usize] = ABSENT;
                value
            }
            _ => self.sparse.remove(id)?,
        };
        self.len -= 1;
        Some(value)
    }

    /// Removes those of `ids` whose values `goes` accepts, and keeps only those in the list.
    /// Returns how many they are.
    #[inline]
    pub fn remove_each(&mut self, ids: &mut [u32], goes: impl Fn(u32) -> bool) -> usize {
        let (mut done, mut gone) = (0, 0);
        if let Some(dense) = self.dense.own_mut().filter(|_| self.sparse.is_empty()) {
            while let Some(slot) = ids.get(done).and_then(|&id| dense.get_mut(id as usize)) {
                if *slot != ABSENT && goes(*slot) {
                    (*slot, ids[gone], gone) = (ABSENT, ids[done], gone + 1);
                }
                done += 1;
            }
            self.len -= gone;
        }
        for index in done..ids.len() {
            if self.get(ids[index]).is_some_and(&goes) {
                self.remove(ids[index]);
                (ids[gone], gone) = (ids[index], gone + 1);
            }
        }
        gone
    }

    /// Removes every entry and keeps the memory.
    pub fn clear(&mut self) {
        self.dense.as_mut_slice().fill(ABSENT);
        self.sparse.clear();
        self.len = 0;
    }

    /// Moves into the array the ids that only looked sparse because they came early.
    pub fn settle(&mut self) {
        let limit = Self::dense_limit(self.len).max(self.dense.len());
        let ids = self.sparse.entries().map(|[id, _]| id as usize);
        let Some(highest) = ids.filter(|&id| id < limit).max() else { return };
        self.expect(highest + 1);
        let left = self.sparse.entries().filter(|&[id, _]| id as usize >= self.dense.len());
        let sparse = Scattered::with_room(left.count());
        for [id, value] in core::mem::replace(&mut self.sparse, sparse).entries() {
            match self.dense.get_mut(id as usize) {
                Some(slot) => *slot = value,
                None => self.sparse.insert(id, value),
            }
        }
    }

    /// Readies the array for ids that count up to about `len`, however few of them are set.
    pub fn expect(&mut self, len: usize) {
        self.dense.grow(len, ABSENT);
    }

    /// Grows the array well ahead of an `id` that has come to its end, if ids count up to `total`.
    #[inline(always)]
    pub fn foresee(&mut self, id: u32, total: usize) {
        let index = id as usize;
        if index == self.dense.len() && self.len > index / 2 {
            self.expect(total.min(index.saturating_mul(16)));
        }
    }

    /// Readies the array for those ids in some `lists` that are dense among so many `objects`.
    pub fn expect_among<'a>(&mut self, lists: impl IntoIterator<Item = &'a [u32]>, objects: usize) {
        let limit = Self::dense_limit(objects) as u32;
        let after = |&id: &u32| if id < limit { id + 1 } else { 0 };
        let end = lists.into_iter().fold(0, |end, ids| ids.iter().map(after).fold(end, u32::max));
        if end as usize > self.dense.len() {
            self.expect((end as usize).max(self.dense.len() + self.dense.len() / 8));
            self.settle();
        }
    }

    /// Gives back the memory of entries that have gone.
    pub fn shrink_to_fit(&mut self) {
        let limit = Self::dense_limit(self.len);
        if self.dense.len() > 2 * limit {
            for id in (limit..self.dense.len()).filter(|&id| self.dense[id] != ABSENT) {
                self.sparse.insert(id as u32, self.dense[id]);
            }
            self.dense.truncate(limit);
        }
        self.dense.shrink_to_fit();
        self.sparse.shrink_to_fit();
    }

    fn dense_limit(len: usize) -> usize {
        len.saturating_mul(SPREAD).max(256)
    }
}
