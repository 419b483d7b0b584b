//! Working memory for queries.

use cullet::{Hit, Ids, Lists, Ray, Shape, Sweep};

use crate::handle;

/// Working memory for queries. With one, a serial query allocates nothing once it is warm.
#[derive(Default)]
pub struct CulletScratch {
    // Every use overwrites what it reads, so a panic leaves nothing to guard.
    pub(crate) shapes: Input<Shape>,
    pub(crate) points: Input<[f32; 3]>,
    pub(crate) rays: Input<Ray>,
    pub(crate) sweeps: Input<Sweep>,
    pub(crate) results: Results,
}

#[derive(Default)]
pub(crate) struct Results {
    pub ids: Ids,
    pub id_lists: Lists<u32>,
    pub hit_lists: Lists<Hit>,
    pub first: Vec<Option<Hit>>,
    pub blocked: Vec<bool>,
}

impl Results {
    /// Keeps no more room for the results of casts than suits so many.
    pub(crate) fn fit(&mut self, casts: usize) {
        self.first.truncate(casts);
        self.first.shrink_to(2 * casts);
        self.blocked.truncate(casts);
        self.blocked.shrink_to(2 * casts);
    }
}

/// A batch's queries in the library's own types.
pub(crate) struct Input<T> {
    values: Vec<T>,
    /// The batches in a row that used under a quarter of the room, and how many it takes to give
    /// that back. It doubles each time, so a peak that keeps returning is soon left its memory.
    quiet: u32,
    patience: u32,
}

impl<T> Default for Input<T> {
    fn default() -> Self {
        Self { values: Vec::new(), quiet: 0, patience: 256 }
    }
}

impl<T> Input<T> {
    /// Replaces the values, and returns them.
    pub(crate) fn gather(&mut self, values: impl Iterator<Item = T>) -> &[T] {
        self.values.clear();
        self.values.extend(values);
        let uses_little = self.values.len().max(64) < self.room() / 4;
        self.quiet = if uses_little { self.quiet + 1 } else { 0 };
        if self.quiet == self.patience {
            self.values.shrink_to_fit();
            (self.quiet, self.patience) = (0, self.patience.saturating_mul(2));
        }
        &self.values
    }

    pub(crate) fn room(&self) -> usize {
        self.values.capacity()
    }
}

/// Empty working memory. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn cullet_scratch_new() -> *mut CulletScratch {
    handle::new()
}

/// Frees working memory. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullet_scratch_free(scratch: *mut CulletScratch) {
    // SAFETY: the header's rules on ownership.
    unsafe { handle::free(scratch) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_of_a_large_batch_goes_after_256_small_ones() {
        let mut input = Input::default();
        input.gather(0..100_000);
        (0..255).for_each(|_| _ = input.gather(0..10));
        assert!(input.room() >= 100_000);
        assert_eq!(input.gather(3..5), [3, 4]);
        assert!(input.room() < 100);
    }
}
