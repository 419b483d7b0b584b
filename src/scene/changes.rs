//! Which objects changed, for any number of readers that hold only `&Scene`.
//!
//! The scene appends the id of each changed or removed object to a ring, and a reader remembers
//! how far it has read. The scene knows nothing of its readers. One that has fallen a whole ring
//! behind is told so and starts afresh; by then a quarter of the scene or more has changed, and
//! that is the cheaper way in any case.
//!
//! A clone shares its original's history, and *branches* from it with its own first change. So a
//! reader can go on with any scene that has passed through the state that it last saw.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};

/// A moment on one branch of history. The default belongs to no scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bookmark {
    branch: usize,
    position: u64,
}

pub(crate) struct Changes {
    /// Its length is zero or a power of two.
    ring: Vec<u32>,
    now: Bookmark,
    /// Nothing before this position is known, whatever the ring's length.
    known_from: u64,
    /// Where this history left each earlier branch, oldest first.
    forks: VecDeque<Bookmark>,
    /// In a clone that has not branched yet, the position at which it was made.
    cloned_at: Option<u64>,
}

/// A number other than zero, and than any that was given before.
pub(super) fn unique_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Changes {
    pub fn new() -> Self {
        let now = Bookmark { branch: unique_number(), position: 0 };
        Self { ring: Vec::new(), now, known_from: 0, forks: VecDeque::new(), cloned_at: None }
    }

    /// The history of a clone of a scene of `objects`.
    pub fn for_clone(&self, objects: usize) -> Self {
        let cloned_at = self.cloned_at.or(Some(self.now.position));
        Self { cloned_at, ..self.with_ring(ring_len(objects).min(self.ring.len())) }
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

    /// Records that anything may have changed.
    pub fn record_all(&mut self) {
        self.now.position += 1;
        self.known_from = self.now.position;
    }

    /// The ids that changed after `bookmark`, perhaps with repeats. `None` if that is not known.
    pub fn since(&self, bookmark: Bookmark) -> Option<impl ExactSizeIterator<Item = u32> + Clone> {
        let mut ends = self.forks.iter().chain([&self.now]).rev();
        let end = ends.find(|end| end.branch == bookmark.branch)?;
        let known = (self.oldest()..=end.position).contains(&bookmark.position);
        known.then(|| {
            let (start, count) =
                (bookmark.position as usize, self.now.position - bookmark.position);
            (0..count as usize)
                .map(move |step| self.ring[start.wrapping_add(step) & (self.ring.len() - 1)])
        })
    }

    /// Grows the ring to suit a scene of `objects`.
    pub fn fit(&mut self, objects: usize) {
        if ring_len(objects) > self.ring.len() {
            *self = self.with_ring(ring_len(objects));
        }
    }

    pub fn shrink_to_fit(&mut self, objects: usize) {
        *self = self.with_ring(ring_len(objects).min(self.ring.len()));
    }

    /// Ends an edit that left a scene of `objects`.
    pub fn commit(&mut self, objects: usize) {
        self.fit(objects);
        if let Some(position) = self.cloned_at.take_if(|position| *position < self.now.position) {
            self.forks.push_back(Bookmark { position, ..self.now });
            self.now.branch = unique_number();
        }
        while self.forks.front().is_some_and(|fork| fork.position < self.oldest()) {
            self.forks.pop_front();
        }
    }

    /// A copy that remembers as much as a ring of `len` can.
    fn with_ring(&self, len: usize) -> Self {
        let (ring, forks) = (alloc::vec![0; len], self.forks.clone());
        let mut copy = Self { ring, forks, known_from: self.oldest(), ..*self };
        for position in (copy.oldest()..self.now.position).map(|position| position as usize) {
            copy.ring[position & (len - 1)] = self.ring[position & (self.ring.len() - 1)];
        }
        copy
    }

    fn oldest(&self) -> u64 {
        self.now.position.saturating_sub(self.ring.len() as u64).max(self.known_from)
    }
}

/// One or two bytes for each object. A reader that is within a sixth of the scene is never a ring
/// behind, so what it does cannot depend on whether the ring is longer than this.
fn ring_len(objects: usize) -> usize {
    (objects / 4).max(256).next_power_of_two()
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
        assert!(changes.since(Bookmark::default()).is_none());

        let before = changes.now();
        changes.record_all();
        assert!(changes.since(before).is_none());
        assert_eq!(changes.since(changes.now()).unwrap().len(), 0);
    }

    #[test]
    fn a_clone_knows_its_past_and_not_the_future_of_its_original() {
        let edited = |mut changes: Changes, id| {
            changes.record(id);
            changes.commit(0);
            changes
        };
        let mut original = Changes::new();
        original.fit(0);
        let start = original.now();
        let original = edited(original, 1);
        let (clone, original) = (original.for_clone(0), edited(original, 2));
        assert!(clone.since(start).unwrap().eq([1]));
        assert!(original.since(clone.now()).unwrap().eq([2]));
        assert!(clone.since(original.now()).is_none());

        let clone = edited(clone, 3);
        assert!(clone.since(original.now()).is_none() && original.since(clone.now()).is_none());
        let second = edited(clone.for_clone(0), 4);
        assert!(second.since(start).unwrap().eq([1, 3, 4]));
        assert!(second.since(clone.now()).unwrap().eq([4]));

        let last = (0..2000).fold(second, |changes, id| edited(changes.for_clone(0), id));
        assert!(last.forks.len() <= 256);
    }
}
