//! The steps of an edit, and its end, at which objects join the movers or leave them.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::changes::{Changes, unique_number};
use super::movers::CACHED_ROWS;
use super::still::Still;
use super::{Hosted, Properties, Scene, Tree};
use crate::bvh::{Scratch, Slot};
use crate::shape::{Occluder, Shape};
use crate::threads::Threads;

/// What an edit has done so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    has_edited_still: bool,
    /// How many still objects it has moved.
    moved: usize,
    /// Set while movers change without being recorded, in case that ends in a panic.
    pub is_unrecorded: bool,
}

/// The still objects, unshared, for a change.
#[inline(always)]
fn unshare<'a>(still: &'a mut Option<Arc<Still>>, progress: &mut Progress) -> &'a mut Still {
    progress.has_edited_still = true;
    Arc::make_mut(still.get_or_insert_default())
}

/// The still objects, unshared once for any number of moves: that takes an atomic operation.
pub(super) struct MovingStill<'a> {
    pub still: &'a mut Still,
    moved: &'a mut usize,
    restless: &'a mut Vec<u32>,
    changes: &'a mut Changes,
    now: u32,
}

impl MovingStill<'_> {
    #[inline]
    pub fn reshape(&mut self, slot: Slot, shape: &Shape) {
        let id = self.still.tree.item(slot);
        if self.still.reshape(id, slot, shape, self.now) {
            self.restless.push(id);
        }
        *self.moved += 1;
        self.changes.record(id);
    }
}

impl Scene {
    #[inline(always)]
    pub(super) fn still_mut(&mut self) -> &mut Still {
        unshare(&mut self.still, &mut self.progress)
    }

    pub(super) fn reserve(&mut self, objects: usize) {
        if objects > self.len() {
            let still = objects.min(Self::MAX_LEN) - self.movers.len();
            self.still_mut().tree.reserve(still);
        }
    }

    /// Gives the object under `id` this shape, or adds one with it and with `properties`. Returns
    /// whether there was one.
    #[inline(always)]
    pub(super) fn set(&mut self, id: u32, shape: &Shape, properties: &Properties) -> bool {
        match self.movers.set(id, shape, self.clock) {
            Some(true) => self.changes.record(id),
            Some(false) => {}
            None => return self.set_still(id, shape, properties),
        }
        true
    }

    #[inline]
    fn set_still(&mut self, id: u32, shape: &Shape, properties: &Properties) -> bool {
        let Some((tree, slot)) = self.still_slot(id) else {
            assert!(self.len() < Self::MAX_LEN, "a scene holds at most {} objects", Self::MAX_LEN);
            self.still_mut().add(id, shape, properties);
            self.changes.record(id);
            return false;
        };
        if !tree.shape(slot).is_identical(shape) {
            self.moving_still().reshape(slot, shape);
        }
        true
    }

    /// [`set`](Self::set) for the id, shape and properties that `read` finds in each of `objects`.
    /// An old object keeps its own properties unless some are given.
    #[inline]
    pub(super) fn set_each<T>(
        &mut self,
        mut objects: impl Iterator<Item = (u32, T)>,
        read: impl Fn(T) -> (Shape, Option<Properties>),
    ) {
        let expected = objects.size_hint().0;
        let mut next = objects.next();
        while let Some((id, object)) = next {
            let (shape, properties) = read(object);
            if !self.set(id, &shape, &properties.unwrap_or(Properties::new())) {
                next = self.add_while_new(&mut objects, &read, expected);
                continue;
            }
            properties.inspect(|properties| _ = self.set_properties(id, properties));
            next = objects.next();
        }
    }

    /// Adds `objects` for as long as they are new, and returns the first that is not. That unshares
    /// the still ones only once. Up to so many are `expected`, but they may repeat, so
    /// memory grows towards that in a few long steps.
    #[inline]
    fn add_while_new<T>(
        &mut self,
        objects: &mut impl Iterator<Item = (u32, T)>,
        read: impl Fn(T) -> (Shape, Option<Properties>),
        expected: usize,
    ) -> Option<(u32, T)> {
        let room = Self::MAX_LEN - self.len();
        let Self { still, movers, progress, changes, .. } = self;
        let still = unshare(still, progress);
        for _ in 0..room {
            let (id, object) = objects.next()?;
            if still.tree.slot_of(id).is_some() || movers.handle_of(id).is_some() {
                return Some((id, object));
            }
            still.tree.foresee(expected.min(Self::MAX_LEN));
            still.tree.cargo.slots.foresee(id, expected);
            let (shape, properties) = read(object);
            still.add(id, &shape, &properties.unwrap_or(Properties::new()));
            changes.record(id);
        }
        objects.next()
    }

    #[inline(always)]
    pub(super) fn moving_still(&mut self) -> MovingStill<'_> {
        let Self { still, progress, restless, changes, clock, .. } = self;
        let still = unshare(still, progress);
        MovingStill { still, moved: &mut progress.moved, restless, changes, now: *clock }
    }

    pub(super) fn set_properties(&mut self, id: u32, properties: &Properties) -> bool {
        let Some(old) = self.properties(id) else { return false };
        if old.to_bits() != properties.to_bits() {
            match (self.still_slot(id), self.movers.handle_of(id)) {
                (Some((_, slot)), _) => self.still_mut().set_properties(slot, properties),
                (_, handle) => self.movers.set_properties(handle.expect("it exists"), properties),
            }
            self.changes.record(id);
        }
        true
    }

    pub(super) fn set_occluder(&mut self, id: u32, occluder: Occluder) -> bool {
        let Some(host) = self.get(id) else { return false };
        let old = self.occluders.get(id).map(Hosted::get);
        if !old.is_some_and(|old| old.0.is_identical(&host) && old.1 == occluder) {
            match self.occluders.get_mut(id) {
                Some(hosted) => hosted.set(host, occluder),
                None => self.occluders.insert(id, Hosted::new(host, occluder)),
            }
            self.changes.record(id);
        }
        true
    }

    #[inline]
    pub(super) fn remove_occluder(&mut self, id: u32) -> bool {
        self.occluders.remove(id).map(|_| self.changes.record(id)).is_some()
    }

    pub(super) fn remove(&mut self, id: u32) -> bool {
        self.remove_occluder(id);
        self.chunks.disown(id);
        match self.still_slot(id).map(|(_, slot)| slot) {
            Some(slot) => self.still_mut().remove(id, slot),
            None if self.movers.remove(id).is_some() => {}
            None => return false,
        }
        self.changes.record(id);
        true
    }

    pub(super) fn clear(&mut self) {
        // What a clone shares is left to it, and not copied.
        self.still.take_if(|still| Arc::strong_count(still) > 1);
        self.still_mut().clear();
        self.movers.clear();
        self.occluders.clear();
        self.chunks.clear();
        self.restless.clear();
        self.changes.record_all();
    }

    /// Makes up for a `set_all` that ended in a panic.
    pub(super) fn record_the_unrecorded(&mut self) {
        if core::mem::take(&mut self.progress.is_unrecorded) {
            self.movers.is_edited = true;
            self.changes.record_all();
        }
    }

    /// Ends an edit.
    pub(super) fn commit(&mut self, threads: Threads) {
        self.record_the_unrecorded();
        self.set_restless_moving();
        let Self { still, movers, progress, clock, .. } = self;
        movers.retire(*clock, |it| unshare(still, progress).add(it.id, &it.shape, &it.properties));
        let [used, _] = self.still_tree().map_or([0; 2], Tree::node_bytes);
        if self.progress.has_edited_still {
            unshare(&mut self.still, &mut self.progress).commit(&mut self.scratch, threads);
            self.still_version = unique_number();
        }
        self.movers.commit(threads);
        self.changes.commit(self.len());
        self.clock = (self.clock + 1) % (1 << 31);
        (self.progress, self.editing) = (Progress::default(), false);
        self.thrift.hold(self.still_tree().map_or(0, |tree| tree.node_bytes()[1]));
        if self.thrift.review(used).is_some() {
            self.release();
        }
    }

    /// Makes movers of the restless objects, unless they are few among those that moved. Some of a
    /// large, changing crowd always seem restless by chance.
    fn set_restless_moving(&mut self) {
        let Self { still, movers, progress, restless, clock, .. } = self;
        if 4 * restless.len() >= progress.moved.max(1) {
            let still = unshare(still, progress);
            if restless.len() > CACHED_ROWS.max(movers.len()) {
                // So many are taken in the order of memory, and the movers then sort themselves.
                movers.expect(restless.len());
                restless
                    .retain_mut(|id| still.tree.slot_of(*id).map(|slot| *id = slot.0).is_some());
                restless.sort_unstable();
                restless.reverse();
                restless.iter_mut().for_each(|slot| *slot = still.tree.item(Slot(*slot)));
            } else {
                restless.sort_unstable();
            }
            for &id in &*restless {
                if let Some(slot) = still.tree.slot_of(id) {
                    movers.add(&still.tree.object(slot), *clock);
                    still.remove(id, slot);
                }
            }
            if restless.len() > CACHED_ROWS {
                *restless = Vec::new();
            }
        }
        restless.clear();
    }

    /// Makes every object a still one, in as little memory as there can be.
    pub(super) fn settle_all(&mut self) {
        self.edit().commit();
        let movers = core::mem::take(&mut self.movers);
        if self.still.is_some() {
            let still = unshare(&mut self.still, &mut self.progress);
            movers.objects().for_each(|mover| still.add(mover.id, &mover.shape, &mover.properties));
            still.commit(&mut self.scratch, Threads::One);
            still.compact();
            (self.still_version, self.progress) = (unique_number(), Progress::default());
        }
        self.release();
    }

    /// Frees the spare memory of the still objects, and changes nothing else.
    pub(super) fn release(&mut self) {
        self.still.iter_mut().for_each(|still| Arc::make_mut(still).release());
        self.occluders.shrink_to_fit();
        self.chunks.shrink_to_fit();
        self.scratch = Scratch::default();
        self.restless.shrink_to_fit();
        self.changes.shrink_to_fit(self.len());
    }
}
