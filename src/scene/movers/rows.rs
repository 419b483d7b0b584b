//! The movers of one shelf, side by side.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use crate::query::{Block, Stream};
use crate::scene::kinds::Shelved;
use crate::scene::{Object, Properties};
use crate::shape::{Kind, Shape};
use crate::simd::{LANES, prefetch};

#[derive(Clone)]
#[repr(C)]
pub(in crate::scene) struct Row<T: Shelved> {
    /// Invalid in a gap.
    pub shape: T,
    pub id: u32,
    /// The commit of its last move, or [`GAP`].
    pub moved: u32,
    _align: [T::Spacing; 0],
}

/// So few rows fit the cache in any order.
pub(in crate::scene) const CACHED_ROWS: usize = 16_384;

/// Stands in the row of an object that has gone. No commit has this number.
const GAP: u32 = u32::MAX;

impl<T: Shelved> Row<T> {
    #[inline(always)]
    pub fn is_gap(&self) -> bool {
        self.moved == GAP
    }

    /// Returns whether the shape differs from the old one.
    #[inline(always)]
    pub fn set(&mut self, shape: &T, now: u32) -> bool {
        let differs = self.shape.replace(shape);
        self.moved = core::hint::select_unpredictable(differs, now, self.moved);
        differs
    }
}

/// Objects keep their rows until they are [tidied](Self::tidy). They are mostly in the order of
/// their ids, which is likely that of the caller's own arrays.
pub(in crate::scene) struct Rows<T: Shelved> {
    pub rows: Vec<Row<T>>,
    /// One for each row, or none while all are the defaults.
    pub properties: Vec<Properties>,
    /// How many rows there were when they were last tidied.
    pub tidied: usize,
    /// How many were added out of order since they were last sorted.
    pub unsorted: u32,
    /// Where the search for objects at rest goes on.
    pub cursor: usize,
}

impl<T: Shelved> Default for Rows<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), properties: Vec::new(), tidied: 0, unsorted: 0, cursor: 0 }
    }
}

impl<T: Shelved> Rows<T> {
    pub fn clone_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
        self.properties.clone_from(&source.properties);
        (self.tidied, self.unsorted, self.cursor) = (source.tidied, source.unsorted, source.cursor);
    }

    /// Adds an object that belongs on this shelf, and returns its row.
    pub fn push(&mut self, object: &Object, now: u32) -> usize {
        let (row, shape) =
            (self.rows.len(), T::within(&object.shape).expect("the shelf is right").clone());
        let follows = self.unsorted == 0 && self.rows.last().is_none_or(|last| last.id < object.id);
        self.unsorted = self.unsorted.saturating_add(u32::from(!follows));
        self.rows.push(Row { shape, id: object.id, moved: now, _align: [] });
        self.set_properties(row, &object.properties);
        row
    }

    /// Adds a row with that id and last move, and returns `true`, if that is a gap's.
    pub fn push_if_gap(&mut self, [id, moved]: [u32; 2]) -> bool {
        if moved == GAP {
            self.rows.push(Row { shape: T::void(), id, moved, _align: [] });
            self.set_properties(self.rows.len() - 1, &Properties::new());
        }
        moved == GAP
    }

    #[inline(always)]
    pub fn properties_in(&self, row: usize) -> Properties {
        self.properties.get(row).copied().unwrap_or_default()
    }

    pub fn set_properties(&mut self, row: usize, properties: &Properties) {
        if !self.properties.is_empty() || *properties != Properties::new() {
            self.properties.resize(self.rows.len(), Properties::new());
            self.properties[row] = *properties;
        }
    }

    #[inline(always)]
    pub fn object(&self, row: usize) -> Object {
        let Row { shape, id, .. } = &self.rows[row];
        Object { id: *id, shape: shape.shape().into_owned(), properties: self.properties_in(row) }
    }

    /// Leaves a gap.
    pub fn remove(&mut self, row: usize) {
        let row = &mut self.rows[row];
        (row.shape, row.moved) = (T::void(), GAP);
    }

    /// Closes the gaps, and sorts the rows if many are out of order. Tells `moved` the id and the
    /// new row of each object that has one.
    pub fn tidy(&mut self, mut moved: impl FnMut(u32, usize)) {
        let Self { rows, properties, .. } = self;
        let mut first_moved = rows.iter().position(Row::is_gap).unwrap_or(rows.len());
        if first_moved < rows.len() {
            let mut gaps = rows.iter().map(Row::is_gap);
            properties.retain(|_| gaps.next() == Some(false));
            rows.retain(|row| !row.is_gap());
        }
        if rows.len() > CACHED_ROWS && self.unsorted as usize > rows.len() / 2 {
            let key = |(row, it): (u64, &Row<T>)| u64::from(it.id) << 32 | row;
            let mut keys: Vec<_> = (0..).zip(&*rows).map(key).collect();
            keys.sort_unstable();
            let order = keys.iter().map(|&key| key as u32 as usize);
            *rows = order.clone().map(|row| rows[row].clone()).collect();
            *properties = order.map_while(|row| properties.get(row).copied()).collect();
            (first_moved, self.unsorted) = (0, 0);
        }
        (first_moved..rows.len()).for_each(|row| moved(rows[row].id, row));
        self.tidied = rows.len();
        // Until they are next tidied, movers that come and go need no more memory than this.
        if !rows.is_empty() {
            let room = rows.len() / 8 + 16;
            if rows.capacity() < rows.len() + room {
                rows.reserve_exact(2 * room);
            }
        }
    }

    /// Removes every object and keeps the memory.
    pub fn clear(&mut self) {
        self.rows.clear();
        self.properties.clear();
        (self.tidied, self.unsorted, self.cursor) = (0, 0, 0);
    }
}

impl<T: Shelved> Stream for Rows<T> {
    fn kind(&self) -> Option<Kind> {
        T::BLOCKS
    }

    fn rows(&self) -> Range<usize> {
        0..self.rows.len()
    }

    fn load(&self, rows: Range<usize>, block: &mut Block) {
        /// The processor's own prefetching rests while a block is tested.
        const AHEAD: usize = 4 * LANES;
        self.rows
            .get(rows.start + AHEAD..)
            .and_then(<[_]>::first_chunk::<LANES>)
            .inspect(|rows| prefetch(*rows));
        let rows = &self.rows[rows];
        T::fill(block, rows.len(), |lane| &rows[lane].shape);
        block.ids.iter_mut().zip(rows).for_each(|(id, row)| *id = row.id);
    }

    fn pick(&self, rows: &[u32], next: &[u32], block: &mut Block) {
        next.iter().for_each(|&row| prefetch(&self.rows[row as usize]));
        T::fill(block, rows.len(), |lane| &self.rows[rows[lane] as usize].shape);
    }

    fn shape_in(&self, row: u32) -> Cow<'_, Shape> {
        self.rows[row as usize].shape.shape()
    }
}
