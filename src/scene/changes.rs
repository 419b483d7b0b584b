//! Which objects changed, for any number of readers that hold only `&Scene`.
//!
//! The scene appends the id of each changed or removed object to a ring, and a reader remembers
//! how far it has read. The scene knows nothing of its readers. One that has fallen a whole ring
//! behind is told so and starts afresh; by then a quarter of the scene or more has changed, and
//! that is the cheaper way in any case.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::simd::{LANES, set_bits};

/// A moment in one scene's history. The default belongs to no scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bookmark {
    scene: usize,
    position: u64,
}

pub(crate) struct Changes {
    /// Its length is zero or a power of two.
    ring: Vec<u32>,
    now: Bookmark,
    /// Nothing before this position is known, whatever the ring's length.
    known_from: u64,
}

impl Changes {
    pub fn new() -> Self {
        static SCENES: AtomicUsize = AtomicUsize::new(1);
        let now = Bookmark { scene: SCENES.fetch_add(1, Ordering::Relaxed), position: 0 };
        Self { ring: Vec::new(), now, known_from: 0 }
    }

    pub fn now(&self) -> Bookmark {
        self.now
    }

    #[inline(always)]
    pub fn record(&mut self, id: u32) {
        let index = self.now.position as usize & self.ring.len().wrapping_sub(1);
        if let Some(slot) = self.ring.get_mut(index) {
            *slot = id;
        }
        self.now.position += 1;
    }

    /// Records the ids in those `lanes` of a leaf.
    #[inline]
    pub fn record_lanes(&mut self, ids: &[u32; LANES], lanes: u32) {
        let start = self.now.position as usize & self.ring.len().wrapping_sub(1);
        match self.ring.get_mut(start..start + LANES) {
            // The low lanes in one store. What it writes past them, the oldest entries pay for.
            Some(room) if lanes & (lanes + 1) == 0 => {
                room.copy_from_slice(ids);
                self.now.position += u64::from(lanes.trailing_ones());
            }
            _ => set_bits(lanes).for_each(|lane| self.record(ids[lane % LANES])),
        }
    }

    /// Records that anything may have changed.
    pub fn record_all(&mut self) {
        self.now.position += 1;
        self.known_from = self.now.position;
    }

    /// The ids that changed after `bookmark`, perhaps with repeats. `None` if that is not known.
    pub fn since(&self, bookmark: Bookmark) -> Option<impl ExactSizeIterator<Item = u32> + Clone> {
        let known = bookmark.scene == self.now.scene && bookmark.position >= self.oldest();
        known.then(|| {
            let (start, count) =
                (bookmark.position as usize, self.now.position - bookmark.position);
            (0..count as usize)
                .map(move |step| self.ring[start.wrapping_add(step) & (self.ring.len() - 1)])
        })
    }

    /// Grows the ring to suit a scene of `objects`: one or two bytes for each.
    pub fn fit(&mut self, objects: usize) {
        let len = (objects / 4 + LANES).max(256).next_power_of_two();
        if len > self.ring.len() {
            self.known_from = self.oldest();
            let old = core::mem::replace(&mut self.ring, alloc::vec![0; len]);
            for position in (self.known_from..self.now.position).map(|position| position as usize) {
                self.ring[position & (len - 1)] = old[position & (old.len() - 1)];
            }
        }
    }

    fn oldest(&self) -> u64 {
        self.now
            .position
            .saturating_sub(self.ring.len().saturating_sub(LANES) as u64)
            .max(self.known_from)
    }
}

/// A copy of a scene has a history of its own.
impl Clone for Changes {
    fn clone(&self) -> Self {
        Self { ring: self.ring.clone(), ..Self::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_every_change_or_is_told_to_start_afresh() {
        let mut changes = Changes::new();
        changes.fit(0);
        let early = changes.now();
        (0..200).for_each(|id| changes.record(id));
        let late = changes.now();
        assert!(changes.since(early).unwrap().eq(0..200));
        (200..400).for_each(|id| changes.record(id));
        assert!(changes.since(early).is_none());

        changes.fit(10_000);
        assert!(changes.since(early).is_none(), "a larger ring cannot bring back what was lost");
        assert!(changes.since(late).unwrap().eq(200..400));
        assert!(changes.clone().since(late).is_none());
        assert!(changes.since(Bookmark::default()).is_none());

        let before = changes.now();
        changes.record_all();
        assert!(changes.since(before).is_none());
        assert_eq!(changes.since(changes.now()).unwrap().len(), 0);
    }
}
