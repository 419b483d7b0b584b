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
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Error;
use crate::saved::{Reader, Writer, check};

/// A moment on one branch of history. The default belongs to no scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bookmark {
    branch: usize,
    position: u64,
}

impl Bookmark {
    /// How many changes lie before it. That follows from the edits alone, as its branch does not.
    pub fn position(self) -> u64 {
        self.position
    }
}

/// A reader does better to start afresh if more than one object in this many has changed.
pub(crate) const FOLLOWED: usize = 6;

pub(crate) struct Changes {
    /// Its length is zero or a power of two.
    ring: Vec<u32>,
    now: Bookmark,
    /// Nothing before this position is known, whatever the ring's length.
    known_from: u64,
    /// Where the last commit ended, and the last one that was too large to [follow](FOLLOWED).
    committed: u64,
    calm_from: u64,
    /// Where this history left each earlier branch, oldest first and so in ascending order.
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
        let (ring, forks) = (Vec::new(), VecDeque::new());
        Self { ring, now, known_from: 0, committed: 0, calm_from: 0, forks, cloned_at: None }
    }

    /// Becomes the history of a clone of `source`, which has so many `objects`. What the two have
    /// in common is not copied again.
    pub fn follow(&mut self, source: &Self, objects: usize) {
        /// A rollback leaves only the last few branches behind.
        const SOUGHT: usize = 16;
        let shared = |end: Bookmark| Some(source.end_of(end.branch)?.min(end.position));
        let mut common = self.oldest()..self.ends().take(SOUGHT).find_map(shared).unwrap_or(0);
        let len = ring_len(objects).min(source.ring.len());
        if len > self.ring.len() {
            (self.ring, common) = (alloc::vec![0; len], 0..0);
        }
        self.follow_forks(&source.forks);
        (self.now, self.known_from) = (source.now, source.oldest());
        (self.committed, self.calm_from) = (source.committed, source.calm_from);
        self.cloned_at = source.cloned_at.or(Some(source.now.position));
        let (oldest, now) = (self.oldest(), self.now.position);
        let start = common.start.clamp(oldest, now);
        self.copy(source, oldest..start);
        self.copy(source, common.end.clamp(start, now)..now);
    }

    /// A game that rolls back every tick has thousands, of which few differ.
    fn follow_forks(&mut self, source: &VecDeque<Bookmark>) {
        let forks = &mut self.forks;
        let shared = loop {
            match forks.back().map(|last| source.binary_search(last)) {
                Some(Ok(index)) => break index + 1,
                Some(Err(_)) => _ = forks.pop_back(),
                None => break 0,
            }
        };
        forks.drain(..forks.len().saturating_sub(shared));
        source.range(..shared - forks.len()).rev().for_each(|&fork| forks.push_front(fork));
        forks.extend(source.range(shared..));
    }

    /// Takes over some `positions` that both rings reach.
    fn copy(&mut self, source: &Self, mut positions: Range<u64>) {
        while !positions.is_empty() {
            let index = |ring: &[u32]| positions.start as usize & (ring.len() - 1);
            let (from, to) = (&source.ring[index(&source.ring)..], index(&self.ring));
            let to = &mut self.ring[to..];
            let count = ((positions.end - positions.start) as usize).min(from.len()).min(to.len());
            to[..count].copy_from_slice(&from[..count]);
            positions.start += count as u64;
        }
    }

    /// How far this history went on each branch, from the latest back.
    fn ends(&self) -> impl Iterator<Item = Bookmark> {
        let position = self.cloned_at.unwrap_or(self.now.position);
        [Bookmark { position, ..self.now }].into_iter().chain(self.forks.iter().rev().copied())
    }

    fn end_of(&self, branch: usize) -> Option<u64> {
        let fork = self.forks.binary_search_by_key(&branch, |fork| fork.branch);
        let end = fork.map_or_else(|_| self.ends().next(), |index| Some(self.forks[index]));
        end.filter(|end| end.branch == branch).map(|end| end.position)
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

    pub fn record_each(&mut self, ids: &[u32]) {
        let mask = self.ring.len().wrapping_sub(1);
        for (&id, position) in ids.iter().zip(self.now.position..).filter(|_| mask != usize::MAX) {
            self.ring[position as usize & mask] = id;
        }
        self.now.position += ids.len() as u64;
    }

    /// Records that anything may have changed.
    pub fn record_all(&mut self) {
        self.now.position += 1;
        self.known_from = self.now.position;
    }

    /// The ids that changed after `bookmark`, perhaps with repeats. `None` if that is not known.
    pub fn since(&self, bookmark: Bookmark) -> Option<impl ExactSizeIterator<Item = u32> + Clone> {
        let known = (self.oldest()..=self.end_of(bookmark.branch)?).contains(&bookmark.position);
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
        let before = core::mem::replace(&mut self.committed, self.now.position);
        if self.now.position - before > (objects / FOLLOWED) as u64 {
            self.calm_from = self.now.position;
        }
        if let Some(position) = self.cloned_at.take_if(|position| *position < self.now.position) {
            self.forks.push_back(Bookmark { position, ..self.now });
            self.now.branch = unique_number();
        }
        let followed = self.now.position.saturating_sub((objects / FOLLOWED).max(256) as u64);
        while self.forks.front().is_some_and(|fork| fork.position < followed.max(self.oldest())) {
            self.forks.pop_front();
        }
    }

    /// Writes as much as a broadphase would follow in a scene of `objects`. That does not depend on
    /// the ring's length.
    pub fn write(&self, writer: &mut Writer, objects: usize) {
        let recent = self.now.position.saturating_sub((objects / FOLLOWED) as u64);
        writer.put(self.now.position);
        let start = self.at(recent.max(self.calm_from).max(self.oldest()));
        writer.list(self.since(start).into_iter().flatten());
    }

    /// It is on a branch of its own.
    pub fn read(index: &mut Reader, objects: usize) -> Result<Self, Error> {
        let (position, ids): (u64, Vec<u32>) = (index.get()?, index.list()?);
        let is_sound = (ids.len() as u64..1 << 62).contains(&position);
        check(is_sound, "the scene's record of changes has a wrong length")?;
        let mut changes = Self::new();
        changes.fit(objects);
        changes.now.position = position - ids.len() as u64;
        (changes.known_from, changes.committed) = (changes.now.position, position);
        changes.record_each(&ids);
        Ok(changes)
    }

    /// The moment with that position in this history, if there is one.
    pub fn at(&self, position: u64) -> Bookmark {
        Bookmark { position, ..self.now }
    }

    /// A copy that remembers as much as a ring of `len` can.
    fn with_ring(&self, len: usize) -> Self {
        let (ring, forks) = (alloc::vec![0; len], self.forks.clone());
        let mut copy = Self { ring, forks, known_from: self.oldest(), ..*self };
        copy.copy(self, copy.oldest()..self.now.position);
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
    use crate::counts::tests::common::Rng;

    impl Changes {
        fn for_clone(&self, objects: usize) -> Self {
            let mut clone = Self::new();
            clone.follow(self, objects);
            clone
        }
    }

    #[test]
    fn a_history_that_follows_another_knows_the_same_whatever_it_held_before() {
        let mut rng = Rng::new(1);
        let mut all: [_; 5] = core::array::from_fn(|_| Changes::new());
        for step in 0..4000 {
            let [target, source] = [0; 2].map(|_| rng.below(all.len()));
            let objects = rng.pick(&[0, 0, 0, 3000]);
            if let Ok([target, source]) = all.get_disjoint_mut([target, source]) {
                target.follow(source, objects);
                assert_eq!(target.forks, source.forks);
                let then = Bookmark { position: target.oldest(), ..target.now() };
                assert!(target.since(then).unwrap().eq(source.since(then).unwrap()));
            }
            let edited = &mut all[rng.below(5)];
            edited.fit(objects);
            (0..rng.pick(&[0, 3, 40, 300])).for_each(|id| edited.record(step << 12 | id));
            if rng.one_in(30) {
                edited.record_all();
            }
            edited.commit(objects);
        }
    }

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
