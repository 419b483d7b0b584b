//! Working memory for queries.

use cullet::{Bits, Character, Classes, Closest, Crowd, Hit, Ids, Impact, Lists, Manifolds};
use cullet::{PairFinder, Pairs, Ray, Shape, SurfaceHit, Sweep};

use crate::contacts::CulletManifold;
use crate::field::Address;
use crate::handle;
use crate::parts::Parts;
use crate::surfaces::CulletSurfaceHit;

/// Working memory for queries. With one, a serial query allocates nothing once it is warm.
#[derive(Default)]
pub struct CulletScratch {
    // Every use overwrites what it reads, so a panic leaves nothing to guard.
    pub(crate) shapes: Batch<Shape>,
    pub(crate) points: Batch<[f32; 3]>,
    pub(crate) rays: Batch<Ray>,
    pub(crate) sweeps: Batch<Sweep>,
    pub(crate) pairs: Batch<[u32; 2]>,
    pub(crate) characters: Batch<Character>,
    pub(crate) addresses: Batch<Address>,
    pub(crate) results: Results,
    // These two keep more between calls, so a call takes them out while it uses them.
    pub(crate) crowd: Option<Box<Crowd>>,
    pub(crate) finder: Option<Box<PairFinder>>,
}

impl CulletScratch {
    /// Drops the shapes of the last call, which would keep their geometries alive.
    pub(crate) fn release_geometries(&mut self) {
        self.shapes.values.clear();
        self.sweeps.values.clear();
    }
}

#[derive(Default)]
pub(crate) struct Results {
    pub ids: Ids,
    pub id_lists: Lists<u32>,
    pub hit_lists: Lists<Hit>,
    pub first: Batch<Option<Hit>>,
    pub blocked: Batch<bool>,
    pub bits: Bits,
    pub classes: Classes,
    pub pairs: Pairs,
    pub manifolds: Manifolds,
    pub surfaces: Batch<Option<SurfaceHit>>,
    pub closest: Batch<Option<Closest>>,
    pub impacts: Batch<Option<Impact>>,
    pub touching: Parts<u8, ()>,
    pub surface_lists: Parts<CulletSurfaceHit, Batch<SurfaceHit>>,
    pub manifold_lists: Parts<CulletManifold, Manifolds>,
}

/// A batch's queries or results in the library's own types.
pub(crate) struct Batch<T> {
    values: Vec<T>,
    /// The batches in a row that used under a quarter of the room, and how many it takes to give
    /// that back. It doubles each time, so a peak that keeps returning is soon left its memory.
    quiet: u32,
    patience: u32,
}

impl<T> Default for Batch<T> {
    fn default() -> Self {
        Self { values: Vec::new(), quiet: 0, patience: 256 }
    }
}

impl<T> Batch<T> {
    /// Replaces the values, and returns them.
    pub(crate) fn gather(&mut self, values: impl Iterator<Item = T>) -> &[T] {
        self.refill(|all| all.extend(values))
    }

    /// Replaces the values with those that `fill` adds, and returns them.
    pub(crate) fn refill(&mut self, fill: impl FnOnce(&mut Vec<T>)) -> &mut [T] {
        self.values.clear();
        fill(&mut self.values);
        let uses_little = self.values.len().max(64) < self.room() / 4;
        self.quiet = if uses_little { self.quiet + 1 } else { 0 };
        if self.quiet == self.patience {
            self.values.shrink_to_fit();
            (self.quiet, self.patience) = (0, self.patience.saturating_mul(2));
        }
        &mut self.values
    }

    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }

    fn room(&self) -> usize {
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
        let mut batch = Batch::default();
        batch.gather(0..100_000);
        (0..255).for_each(|_| _ = batch.gather(0..10));
        assert!(batch.room() >= 100_000);
        assert_eq!(batch.gather(3..5), [3, 4]);
        assert!(batch.room() < 100);
    }
}
