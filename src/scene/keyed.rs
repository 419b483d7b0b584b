//! A value of any type for some of the caller's ids.

use super::IdMap;
use crate::table::Table;

/// Clones share it.
#[derive(Clone)]
pub(crate) struct Keyed<T> {
    places: IdMap,
    entries: Table<(u32, T)>,
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self { places: IdMap::default(), entries: Table::default() }
    }
}

impl<T: Clone> Keyed<T> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.places.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, key: u32) -> Option<&T> {
        self.places.get(key).map(|place| &self.entries[place as usize].1)
    }

    pub fn get_mut(&mut self, key: u32) -> Option<&mut T> {
        self.places.get(key).map(|place| &mut self.entries[place as usize].1)
    }

    /// In an order that depends only on the calls made.
    pub fn iter(&self) -> impl Iterator<Item = &(u32, T)> + Clone {
        self.entries.iter()
    }

    /// Adds a key that is not there.
    pub fn insert(&mut self, key: u32, value: T) {
        self.places.set(key, self.entries.len() as u32);
        self.entries.push((key, value));
    }

    #[inline]
    pub fn remove(&mut self, key: u32) -> Option<T> {
        let (place, mut entry) = (self.places.remove(key)?, self.entries.pop());
        if let Some(gone) = self.entries.get_mut(place as usize) {
            self.places.set(entry.0, place);
            core::mem::swap(gone, &mut entry);
        }
        Some(entry.1)
    }

    /// Removes all and keeps the memory.
    pub fn clear(&mut self) {
        self.places.clear();
        self.entries.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.places.shrink_to_fit();
        self.entries.shrink_to_fit();
    }
}
