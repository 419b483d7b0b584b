//! A value for each node, with memory only where one has been set.

use crate::table::Table;

/// The nodes on a page.
const PAGE: usize = 16;

const ABSENT: u32 = u32::MAX - PAGE as u32;

#[derive(Clone)]
pub(super) struct Paged<T> {
    /// Where each page starts in `values`.
    pages: Table<u32>,
    values: Table<T>,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Table::default(), values: Table::default() }
    }
}

impl<T: Copy + Default> Paged<T> {
    /// Whether no value has been set.
    #[inline(always)]
    pub fn is_unused(&self) -> bool {
        self.pages.is_empty()
    }

    #[inline(always)]
    fn index(&self, node: u32) -> Option<usize> {
        Some(*self.pages.get(node as usize / PAGE)? as usize + node as usize % PAGE)
    }

    /// `None` stands for the default.
    #[inline(always)]
    pub fn get(&self, node: u32) -> Option<&T> {
        self.values.get(self.index(node)?)
    }

    /// Like [`get`](Self::get), but makes the node's page first if it is `needed`.
    #[inline(always)]
    pub fn get_mut(&mut self, node: u32, needed: bool) -> Option<&mut T> {
        if needed && self.get(node).is_none() {
            self.add_page(node as usize / PAGE);
        }
        let index = self.index(node)?;
        self.values.get_mut(index)
    }

    #[cold]
    fn add_page(&mut self, page: usize) {
        (self.pages.len()..=page).for_each(|_| self.pages.push(ABSENT));
        self.pages[page] = self.values.len() as u32;
        if self.values.len() + PAGE > self.values.capacity() {
            self.values.reserve(self.values.len() + PAGE.max(self.values.len() / 4));
        }
        self.values.grow(self.values.len() + PAGE, T::default());
    }

    pub fn shrink_to_fit(&mut self) {
        self.pages.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.values.clear();
    }
}

/// Sets or clears the bit of one lane.
#[inline(always)]
pub(super) fn put(bits: &mut u16, lane: usize, value: bool) {
    *bits = *bits & !(1 << lane) | u16::from(value) << lane;
}

#[inline(always)]
pub(super) fn has(bits: u16, lane: usize) -> bool {
    bits >> lane & 1 == 1
}
