//! Pairs that last from frame to frame.

use alloc::vec::Vec;
use core::fmt;

use super::adjacency::Adjacency;
use super::difference::Difference;
use super::join::Join;
use super::options::Criteria;
use super::probe::{Probe, Seeker};
use super::{PairOptions, ordered};
use crate::Error;
use crate::output::{List, Pairs, Thrift};
use crate::scene::tree::{Slot, Tree};
use crate::scene::{Bookmark, Scene};

/// The pairs of a [`Scene`] that overlap now, and those that began and ended.
///
/// When few objects have changed since the last update, it looks only at those. When many have, it
/// joins the whole tree. Either way each pair appears once, lower id first, judged on the true
/// shapes, in an order that depends only on the calls made. Two static objects are never paired.
/// Any number of broadphases can follow one scene, each at its own pace.
///
/// A clone goes on exactly as its original would, with the scene or with a clone of that. Memory is
/// given back once 256 updates in a row have used less than a quarter of it.
///
/// ```
/// use cullet::{Broadphase, PairOptions, Scene, Sphere};
///
/// let ball = |x| Sphere::new([x, 0.0, 0.0], 1.0);
/// let mut scene: Scene = [(1, ball(0.0)), (2, ball(1.5)), (3, ball(9.0))].into_iter().collect();
/// let (mut broadphase, options) = (Broadphase::new(), PairOptions::new());
/// broadphase.update(&scene, &options)?;
/// assert_eq!(broadphase.pairs(), [[1, 2]]);
///
/// scene.edit().set(2, ball(8.0));
/// broadphase.update(&scene, &options)?;
/// let events = broadphase.events();
/// assert_eq!((events.began, events.ended), (&[[2, 3]][..], &[[1, 2]][..]));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Default)]
pub struct Broadphase {
    pairs: Pairs,
    began: Pairs,
    ended: Pairs,
    /// What `pairs` reflects. `None` makes the next update start afresh.
    seen: Option<(Bookmark, Criteria)>,
    /// The pairs before the last update, if that joined the whole tree. Otherwise working memory.
    other: Pairs,
    /// Whether the events have yet to be worked out from `other`.
    events_due: bool,
    adjacency: Adjacency,
    /// Whether `adjacency` describes `pairs`.
    linked: bool,
    /// A slot above an id.
    movers: List<u64>,
    tasks: Pairs,
    /// For each slot, the last mover's [`stamp`](Self::stamp) that found it.
    marks: Vec<u32>,
    stamp: u32,
    difference: Difference,
    thrift: Thrift,
}

/// What the last [`Broadphase::update`] changed. Applying it to the pairs before gives those after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Events<'a> {
    /// The pairs that are new.
    pub began: &'a [[u32; 2]],
    /// The pairs that are gone, also because an object was removed or filtered out.
    pub ended: &'a [[u32; 2]],
    /// The pairs now: [`Broadphase::pairs`].
    pub pairs: &'a [[u32; 2]],
}

/// The slot of a mover that is gone.
const REMOVED: u32 = u32::MAX;

/// Looking up a mover costs about as much as joining this many objects.
const OBJECTS_A_MOVER: usize = 6;

impl Broadphase {
    /// A broadphase with no pairs. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Catches up with `scene`, after any number of commits. It may also be another scene, or have
    /// other options, than last time: the events then lead from the old pairs to the new.
    ///
    /// # Errors
    ///
    /// If there are more pairs than the [limit](PairOptions::limit), or the contact distance is
    /// bad. The pairs then stay as they were and there are no events, so a later update that
    /// succeeds reports all that has changed.
    pub fn update(&mut self, scene: &Scene, options: &PairOptions) -> Result<(), Error> {
        self.began.reset();
        self.ended.reset();
        self.other.reset();
        self.events_due = false;
        options.check()?;
        let outcome = self.catch_up(scene, options);
        // What each takes when all else has come to its own size.
        const BYTES_AN_OBJECT: usize = 16;
        const BYTES_A_PAIR: usize = 58;
        let pairs = self.pairs.len().max(self.other.len()).max(self.ended.len());
        let used =
            (scene.len() * BYTES_AN_OBJECT).saturating_add(pairs.saturating_mul(BYTES_A_PAIR));
        if self.thrift.review(used).is_some() {
            self.shrink_to_fit();
        }
        outcome
    }

    fn catch_up(&mut self, scene: &Scene, options: &PairOptions) -> Result<(), Error> {
        for list in [&mut self.pairs, &mut self.began, &mut self.ended] {
            list.set_ceiling(options.limit);
        }
        self.adjacency.set_ceiling(options.limit);
        let (tree, criteria) = (scene.tree(), options.criteria());
        let seen = self.seen.take().filter(|seen| Some(seen.1) == criteria);
        let changed = seen.and_then(|seen| scene.changes().since(seen.0));
        let few = changed.filter(|ids| ids.len() * OBJECTS_A_MOVER <= scene.len());
        if !few.is_some_and(|ids| self.follow_movers(tree, ids, options)) {
            let shapes = |slot| tree.shape(slot);
            let join = Join::new(tree, tree.extras.has_shapes().then_some(&shapes), options);
            join.collect(scene.len(), &mut self.tasks, &mut self.other)?;
            self.pairs.swap_values(&mut self.other);
            (self.events_due, self.linked) = (true, false);
        }
        self.seen = criteria.map(|criteria| (scene.changes().now(), criteria));
        Ok(())
    }

    /// Makes the next update look at every pair, as a new
    /// [`filter_version`](PairOptions::filter_version) does.
    pub fn refresh(&mut self) {
        self.seen = None;
    }

    /// Gives back all memory that the pairs and their events do not need.
    pub fn shrink_to_fit(&mut self) {
        *self = Self { thrift: core::mem::take(&mut self.thrift), ..self.clone() };
    }

    /// The pairs as of the last update.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// What the last update changed. After an update that joined the whole tree they are worked out
    /// on the first call, so a caller who wants only the pairs does not pay for them. Hence
    /// `&mut self`; while the events are held, read the pairs from [`Events::pairs`].
    ///
    /// They compare two updates. An id that was removed and set again in between keeps the pairs
    /// that it still has, with no event.
    pub fn events(&mut self) -> Events<'_> {
        if core::mem::take(&mut self.events_due) {
            self.difference.list(&self.other, &self.pairs, [&mut self.began, &mut self.ended]);
        }
        Events { began: &self.began, ended: &self.ended, pairs: &self.pairs }
    }

    /// Renews the pairs of `movers`. Returns `false`, with nothing changed, if that might pass the
    /// limit.
    fn follow_movers(
        &mut self,
        tree: &Tree,
        movers: impl Iterator<Item = u32>,
        options: &PairOptions,
    ) -> bool {
        // In the tree's order, one mover finds in the cache what the last one loaded.
        self.movers.reset();
        movers.for_each(|id| {
            self.movers.push(u64::from(tree.slots.get(id).unwrap_or(REMOVED)) << 32 | u64::from(id))
        });
        self.movers.sort_unstable();
        let movers = core::mem::take(&mut self.movers);
        let shapes = |slot| tree.shape(slot);
        let probe = Probe {
            tree,
            shapes: tree.extras.has_shapes().then_some(&shapes),
            options,
            seeker: |index: usize| {
                Some(Slot((movers[index] >> 32) as u32)).filter(|slot| slot.0 != REMOVED).map_or(
                    Seeker::ABSENT,
                    |slot| Seeker {
                        shape: tree.shape(slot),
                        bounds: tree.aabb(slot),
                        layers: tree.extras.layers(slot),
                        is_static: tree.extras.is_static(slot),
                    },
                )
            },
            report: |index: usize, slot: Slot| {
                let (mover, other) = (movers[index] as u32, tree.item(slot));
                (mover != other && options.accepts(ordered(mover, other)))
                    .then_some([index as u32, slot.0])
            },
        };
        let mut found = core::mem::take(&mut self.other);
        let room = options.limit.checked_sub(self.pairs.len());
        let fits = room.is_some_and(|room| probe.collect(movers.len(), room, &mut found).is_ok());
        if fits && !movers.is_empty() {
            if !core::mem::replace(&mut self.linked, true) {
                self.adjacency.rebuild(&self.pairs, tree.slots.len());
            }
            self.marks.resize(tree.slot_count().max(self.marks.len()), 0);
            let mut rest = &*found;
            for (index, &mover) in movers.iter().enumerate() {
                let partners;
                (partners, rest) =
                    rest.split_at(rest.iter().take_while(|found| found[0] == index as u32).count());
                self.renew(tree, mover as u32, partners);
            }
        }
        (self.movers, self.other) = (movers, found);
        fits
    }

    /// Makes the objects in the slots of `partners` the only ones paired with `mover`. Doing so
    /// twice, or from both ends of a pair, changes nothing more.
    fn renew(&mut self, tree: &Tree, mover: u32, partners: &[[u32; 2]]) {
        if self.stamp == u32::MAX {
            self.marks.fill(0);
            self.stamp = 0;
        }
        self.stamp += 1;
        partners.iter().for_each(|&[_, slot]| self.marks[slot as usize] = self.stamp);

        self.tasks.reset();
        for (index, other) in self.adjacency.pairs_of(mover, &self.pairs) {
            match tree.slot_of(other).map(|slot| &mut self.marks[slot.0 as usize]) {
                Some(mark) if *mark == self.stamp => *mark = 0,
                _ => self.tasks.push([index as u32, other]),
            }
        }
        // From the back, so that filling a gap moves no pair that is yet to go.
        self.tasks.sort_unstable();
        for &[index, other] in self.tasks.iter().rev() {
            self.ended.push(ordered(mover, other));
            self.adjacency.remove(index as usize, &mut self.pairs);
        }
        for &[_, slot] in
            partners.iter().filter(|&&[_, slot]| self.marks[slot as usize] == self.stamp)
        {
            let pair = ordered(mover, tree.item(Slot(slot)));
            self.began.push(pair);
            self.adjacency.add(pair, &mut self.pairs);
        }
    }
}

/// Copies the pairs and their events, and no working memory.
impl Clone for Broadphase {
    fn clone(&self) -> Self {
        Self {
            pairs: self.pairs.clone(),
            began: self.began.clone(),
            ended: self.ended.clone(),
            seen: self.seen,
            other: if self.events_due { self.other.clone() } else { Pairs::new() },
            events_due: self.events_due,
            ..Self::new()
        }
    }
}

impl fmt::Debug for Broadphase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broadphase").field("pairs", &self.pairs).finish_non_exhaustive()
    }
}
