//! Pairs that last from frame to frame.

mod saved;

use core::fmt;

use super::adjacency::Adjacency;
use super::changed::Changed;
use super::difference::Difference;
use super::join::{PairJoin, joins};
use super::options::Criteria;
use super::probe::{Probe, Seeker};
use super::{PairOptions, Quota, ordered};
use crate::Error;
use crate::output::{Ids, List, Pairs, Thrift};
use crate::scene::{Bookmark, FOLLOWED, Object, Scene};

/// The pairs of a [`Scene`] that overlap now, and those that began and ended.
///
/// When few objects have changed since the last update, it looks only at those. When many have, it
/// searches the whole scene. Either way each pair appears once, lower id first, judged on the true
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
    /// In its place after loading: the position in a history that is not known.
    loaded: Option<(u64, Criteria)>,
    /// The pairs before the last update, if that searched the whole scene. Otherwise working
    /// memory.
    other: Pairs,
    /// Whether the events have yet to be worked out from `other`.
    events_due: bool,
    adjacency: Adjacency,
    /// Whether there has been an update.
    is_started: bool,
    changed: Changed,
    /// The indices of their pairs.
    stale: Ids,
    /// Those that search one by one: a slot above an id.
    seekers: List<u64>,
    tasks: Pairs,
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

/// Following one object's links costs about as much as scanning the pairs of this many.
const OBJECTS_A_CHASE: usize = 64;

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
        let outcome = match self.loaded.take() {
            Some(loaded) => self.resume(loaded, scene, options),
            None => self.catch_up(scene, options),
        };
        // What each takes when all else has come to its own size.
        const BYTES_AN_OBJECT: usize = 16;
        const BYTES_A_PAIR: usize = 62;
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
        self.stale.set_ceiling(options.limit);
        let (scene, criteria) = (scene.checked(), options.criteria());
        let seen = self.seen.take().filter(|seen| Some(seen.1) == criteria);
        let changed = seen.and_then(|seen| scene.changes().since(seen.0));
        let few = changed.filter(|ids| ids.len() * FOLLOWED <= scene.len());
        match few {
            Some(ids) => self.follow(scene, ids, options)?,
            None => {
                scene.mover_tree(options.threads);
                let quota = Quota::new(options.limit, 0, &mut self.other);
                for trees in joins(scene) {
                    let join = PairJoin::new(trees, false, options);
                    join.collect(&quota, &mut self.tasks, &mut self.other);
                }
                quota.check()?;
                self.pairs.swap_values(&mut self.other);
                self.adjacency.forget();
                self.events_due = true;
                // The first update is slow in any case, and most likely few changes will follow.
                if !core::mem::replace(&mut self.is_started, true) && criteria.is_some() {
                    self.adjacency.link_more(usize::MAX, &self.pairs, scene.len());
                }
            }
        }
        self.seen = criteria.map(|criteria| (scene.changes().now(), criteria));
        Ok(())
    }

    /// Makes the next update look at every pair, as a new
    /// [`filter_version`](PairOptions::filter_version) does.
    pub fn refresh(&mut self) {
        (self.seen, self.loaded) = (None, None);
    }

    /// Gives back all memory that the pairs and their events do not need.
    pub fn shrink_to_fit(&mut self) {
        *self = Self { thrift: core::mem::take(&mut self.thrift), ..self.clone() };
    }

    /// The pairs as of the last update.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// What the last update changed. After an update that searched the whole scene they are worked
    /// out on the first call, so a caller who wants only the pairs does not pay for them. Hence
    /// `&mut self`; while the events are held, read the pairs from [`Events::pairs`].
    ///
    /// They compare two updates. An id that was removed and set again in between keeps the pairs
    /// that it still has, with no event.
    pub fn events(&mut self) -> Events<'_> {
        if core::mem::take(&mut self.events_due) {
            let Self { pairs, began, ended, other, .. } = self;
            self.difference.list(other, pairs, began, |index| ended.push(other[index]));
        }
        Events { began: &self.began, ended: &self.ended, pairs: &self.pairs }
    }

    /// Renews the pairs of the objects that have `changed`.
    fn follow(
        &mut self,
        scene: &Scene,
        changed: impl Iterator<Item = u32>,
        options: &PairOptions,
    ) -> Result<(), Error> {
        /// Pairs are linked over at most so many updates, and at least so many in each.
        const LINKING: (usize, usize) = (32, 1 << 14);
        self.changed.ids.reset();
        changed.for_each(|id| self.changed.ids.push(id));
        if self.changed.ids.is_empty() {
            // The limit may be lower than it was.
            return Quota::new(options.limit, self.pairs.len(), &mut self.other).check();
        }
        let joins_movers = self.choose_seekers(scene);
        if self.changed.ids.len() * OBJECTS_A_CHASE > scene.len() {
            self.adjacency.forget();
        } else {
            let count = (self.pairs.len() / LINKING.0).max(LINKING.1);
            self.adjacency.link_more(count, &self.pairs, scene.len());
        }
        self.stale.reset();
        self.adjacency.list(&self.changed, &self.pairs, &mut self.stale);
        let quota = Quota::new(options.limit, self.pairs.len() - self.stale.len(), &mut self.other);
        self.search(scene, joins_movers, options, &quota);
        quota.check()?;

        let Self { pairs, began, ended, other, stale, .. } = self;
        // Side by side, the old pairs fit the cache.
        stale.iter().for_each(|&index| ended.push(pairs[index as usize]));
        let mut gone = 0;
        self.difference.list(ended, other, began, |index| {
            (stale[gone], gone) = (stale[index], gone + 1);
        });
        ended.reset();
        // From the back, so that filling a gap moves no pair that is yet to go.
        stale[..gone].sort_unstable();
        for &index in stale[..gone].iter().rev() {
            ended.push(pairs[index as usize]);
            self.adjacency.remove(index as usize, pairs);
        }
        began.iter().for_each(|&pair| self.adjacency.add(pair, pairs));
        Ok(())
    }

    /// Indexes the changed objects, and lists those that will search one by one. Returns whether
    /// the movers will instead be joined as a tree, and have all been counted as changed.
    fn choose_seekers(&mut self, scene: &Scene) -> bool {
        self.changed.index();
        // In the tree's order, one seeker finds in the cache what the last one loaded.
        let key = |id| match scene.still_slot(id) {
            Some((_, slot)) => Some(u64::from(slot.0) << 32 | u64::from(id)),
            None => scene.is_mover(id).then_some(MOVER | u64::from(id)),
        };
        self.seekers.reset();
        self.changed.ids.iter().filter_map(|&id| key(id)).for_each(|key| self.seekers.push(key));
        self.seekers.sort_unstable();
        let (still, movers) =
            (self.seekers.partition_point(|&key| key < MOVER), scene.mover_count());
        let moved = self.seekers.len() - still;
        // The leaves of a few movers are so large that they meet most others.
        let joins_movers =
            moved > 0 && 4 * moved >= movers && (4 * movers..=64 * movers).contains(&scene.len());
        if joins_movers {
            self.seekers.truncate(still);
            if moved < movers {
                scene.mover_ids().for_each(|id| self.changed.ids.push(id));
                self.changed.index();
            }
        }
        joins_movers
    }

    /// Lists in `other` the pairs that the changed objects have now.
    fn search(&mut self, scene: &Scene, joins_movers: bool, options: &PairOptions, quota: &Quota) {
        let Self { changed, seekers, tasks, other, .. } = self;
        let movers = scene.mover_tree(options.threads);
        if let Some(movers) = movers.filter(|_| joins_movers) {
            scene.trees().for_each(|tree| {
                PairJoin::new([movers, tree], false, options).collect(quota, tasks, other)
            });
        }
        let seeker = |index: usize| {
            let Object { shape, properties, .. } =
                scene.object(seekers[index] as u32).expect("it is there");
            Seeker {
                bounds: shape.bounds(),
                shape,
                layers: properties.layers,
                is_static: properties.is_static,
            }
        };
        let report = |index: usize, found: u32| {
            let id = seekers[index] as u32;
            Some(ordered(id, found))
                .filter(|&pair| changed.speaks_for(id, found) && options.accepts(pair))
        };
        for tree in [scene.still_tree(), movers.filter(|_| !joins_movers)].into_iter().flatten() {
            let probe = Probe { tree, options, seeker: &seeker, report: &report };
            probe.collect(seekers.len(), quota, other);
        }
    }
}

/// In place of the slot of a seeker that is a mover.
const MOVER: u64 = u64::MAX << 32;

/// Copies the pairs and their events, and no working memory.
impl Clone for Broadphase {
    fn clone(&self) -> Self {
        let mut clone = Self::new();
        clone.clone_from(self);
        clone
    }

    /// Allocates nothing, if this broadphase has held as many pairs before.
    fn clone_from(&mut self, source: &Self) {
        let other = if source.events_due { &source.other } else { &Pairs::new() };
        self.pairs.clone_from(&source.pairs);
        self.began.clone_from(&source.began);
        self.ended.clone_from(&source.ended);
        self.other.clone_from(other);
        self.adjacency.forget();
        (self.seen, self.events_due) = (source.seen, source.events_due);
        (self.loaded, self.is_started) = (source.loaded, source.is_started);
    }
}

impl fmt::Debug for Broadphase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Broadphase").field("pairs", &self.pairs).finish_non_exhaustive()
    }
}
