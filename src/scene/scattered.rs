//! The ids that are too far apart for an array.

use super::id_map::ABSENT;
use crate::table::Table;

/// A hash table with linear probing, in memory that clones can share.
#[derive(Clone, Default)]
pub(super) struct Scattered {
    /// Each is an id and its value, which is [`ABSENT`] in a vacant one. At least a quarter are.
    places: Table<[u32; 2]>,
    len: usize,
}

/// It shows in no result. It differs from run to run where the system places programs at random,
/// so that no file can be made whose ids all collide.
#[inline]
pub(crate) fn hash(key: impl Into<u64>) -> u64 {
    static PLACE: u8 = 0;
    let key = key.into().wrapping_add((&raw const PLACE).addr() as u64);
    let mixed = (key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 32
}

impl Scattered {
    /// For filling one table from another. One that had to grow would be given the ids in nearly
    /// the order of its places, and their runs would take quadratic time.
    pub fn with_room(len: usize) -> Self {
        let mut table = Self::default();
        if len > 0 {
            table.rehash(Self::places_for(len));
        }
        table
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    fn home(&self, id: u32) -> usize {
        let mixed = hash(u64::from(id) << 32 | self.places.len() as u64);
        mixed as usize & (self.places.len() - 1)
    }

    /// The place of `id`, or the vacant one that it would take.
    #[inline]
    fn find(&self, id: u32) -> Result<usize, usize> {
        let mut place = self.home(id);
        loop {
            match self.places[place] {
                [_, ABSENT] => return Err(place),
                [other, _] if other == id => return Ok(place),
                _ => place = (place + 1) & (self.places.len() - 1),
            }
        }
    }

    #[inline]
    fn place_of(&self, id: u32) -> Option<usize> {
        if self.is_empty() { None } else { self.find(id).ok() }
    }

    pub fn get(&self, id: u32) -> Option<u32> {
        self.place_of(id).map(|place| self.places[place][1])
    }

    /// Returns whether there was a value to replace.
    pub fn replace(&mut self, id: u32, value: u32) -> bool {
        self.place_of(id).map(|place| self.places[place][1] = value).is_some()
    }

    /// Adds an id that is not there.
    pub fn insert(&mut self, id: u32, value: u32) {
        if Self::places_for(self.len + 1) > self.places.len() {
            self.rehash(Self::places_for(self.len + 1));
        }
        let (Ok(place) | Err(place)) = self.find(id);
        self.places[place] = [id, value];
        self.len += 1;
    }

    pub fn remove(&mut self, id: u32) -> Option<u32> {
        let mut gap = self.place_of(id)?;
        let (value, mask) = (self.places[gap][1], self.places.len() - 1);
        // Later entries of the run move up, if their search leads over the gap.
        let mut place = (gap + 1) & mask;
        while let entry @ [other, value] = self.places[place]
            && value != ABSENT
        {
            if place.wrapping_sub(self.home(other)) & mask >= place.wrapping_sub(gap) & mask {
                (self.places[gap], gap) = (entry, place);
            }
            place = (place + 1) & mask;
        }
        self.places[gap][1] = ABSENT;
        self.len -= 1;
        Some(value)
    }

    /// In an order that differs from run to run.
    pub fn entries(&self) -> impl Iterator<Item = [u32; 2]> {
        self.places.iter().copied().filter(|entry| entry[1] != ABSENT)
    }

    /// Removes every entry and keeps the memory.
    pub fn clear(&mut self) {
        if core::mem::take(&mut self.len) > 0 {
            self.places.as_mut_slice().fill([0, ABSENT]);
        }
    }

    pub fn shrink_to_fit(&mut self) {
        match Self::places_for(self.len) {
            places if places < self.places.len() => self.rehash(places),
            _ => self.places.shrink_to_fit(),
        }
    }

    fn places_for(len: usize) -> usize {
        if len == 0 { 0 } else { (len + len / 3 + 1).next_power_of_two().max(8) }
    }

    fn rehash(&mut self, places: usize) {
        let old =
            core::mem::replace(self, Self { places: Table::filled([0, ABSENT], places), len: 0 });
        old.entries().for_each(|[id, value]| self.insert(id, value));
    }
}
