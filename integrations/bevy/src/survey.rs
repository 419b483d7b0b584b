//! Finding what some watchers see: in the tree, among the movers, and among the loose entities.

use std::ops::Range;

use bevy_camera::visibility::{SetViewVisibility, ViewVisibility, VisibleEntityRanges};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemParam;
use cullet::{Queries, Seen, View};

use crate::movers::{self, Chunk, Plan, Share, Tables};
use crate::roster::{Record, Traits};
use crate::sync::Index;
use crate::threads;
use crate::watcher::{Subject, Watcher};

/// What a survey reads.
#[derive(SystemParam)]
pub(crate) struct Candidates<'w, 's> {
    pub index: Res<'w, Index>,
    tables: Tables<'w, 's>,
    subjects: Query<'w, 's, Subject>,
    ranges: Option<Res<'w, VisibleEntityRanges>>,
}

/// What one watcher sees.
#[derive(Default)]
pub(crate) struct Sight {
    ids: Vec<u32>,
    /// Sorted, as the renderer needs them. A camera has one for each of the roster's classes, and a
    /// light just one.
    pub lists: Vec<Vec<Entity>>,
    /// For a camera with occlusion culling.
    unhidden: cullet::Visibility,
}

enum Task<'a> {
    /// The still objects around the lamp with these faces.
    Lamp(Range<usize>),
    Movers(Chunk<'a>),
}

/// Some watchers, what they see, and working memory.
#[derive(Default)]
pub(crate) struct Survey {
    pub watchers: Vec<Watcher>,
    pub sights: Vec<Sight>,
    views: Vec<View>,
    in_tree: cullet::Visibility,
    plan: Plan,
    shares: Vec<Share>,
    /// A set of ids for each thread, empty between uses.
    sets: Vec<IdSet>,
}

impl Survey {
    /// Finds what the watchers see. If it `copies`, it leaves the movers with the searched scenes.
    pub fn run(&mut self, candidates: &Candidates, copies: bool) {
        let Self { watchers, sights, views, in_tree, plan, shares, sets } = self;
        let Index { roster, motion, still, balls, .. } = &*candidates.index;
        // Lamps come last, and have no view of the tree.
        let unlit = watchers.iter().take_while(|watcher| watcher.reach.is_none());
        views.clear();
        views.extend(unlit.map(|watcher| watcher.view(candidates.ranges.is_some())));
        still.cull_views(views, in_tree);
        let in_tree = |index: usize| in_tree.views().get(index).map_or(&[][..], Seen::ids);

        plan.renew(watchers, copies);
        let movers = motion.count(plan.wanted);
        let for_movers = if movers > 0 { 8 * movers + roster.records.len() } else { 0 };
        shares.resize_with(
            threads::count_for(for_movers + plan.lamps().count() * balls.len() / 2),
            Share::default,
        );
        shares.iter_mut().for_each(|share| share.clear(watchers.len()));
        let chunks = (movers > 0).then(|| movers::chunks(&candidates.tables)).into_iter().flatten();
        let tasks = plan.lamps().map(Task::Lamp).chain(chunks.map(Task::Movers));
        threads::share(shares, tasks, |share, task| match task {
            Task::Movers(chunk) => share.test(chunk, motion, plan, watchers),
            Task::Lamp(faces) => {
                let (found, faces) = (&mut share.found[faces.clone()], &watchers[faces]);
                balls.overlap(faces[0].ball().expect("it is a lamp"), &mut share.near);
                for &id in &share.near {
                    if let Ok(subject) = candidates.subjects.get(roster.owner(id)) {
                        movers::list_in_lamp(found, faces, id, subject.placed());
                    }
                }
            }
        });

        if copies {
            candidates.index.leave(shares);
        }

        let found = |index: usize| shares.iter().map(move |share| share.found[index].as_slice());
        let cost = |(index, watcher): (usize, &Watcher)| {
            let listed = in_tree(index).len() + found(index).map(<[_]>::len).sum::<usize>();
            listed * if watcher.lens.is_some() { 40 } else { 5 } + 10 * watcher.loose(roster).len()
        };
        let count =
            threads::count_for(watchers.iter().enumerate().map(cost).sum()).min(watchers.len());
        sets.resize_with(count.max(sets.len()).max(1), IdSet::default);
        sights.resize_with(watchers.len(), Sight::default);
        threads::share(&mut sets[..count], sights.iter_mut().enumerate(), |set, (index, sight)| {
            sight.gather(&watchers[index], in_tree(index), found(index), candidates);
            sight.list(&watchers[index], set, candidates);
        });
    }

    /// Sets the `ViewVisibility` of all that was seen.
    pub fn mark<F: QueryFilter>(
        &mut self,
        index: &Index,
        targets: &mut Query<(Entity, &mut ViewVisibility), F>,
    ) {
        /// Looking an entity up costs as much as passing this many in their table.
        const LOOK_UP: usize = 12;
        let (ids, len) =
            (self.sights.iter().flat_map(|sight| &sight.ids), index.roster.records.len());
        if self.sights.iter().map(|sight| sight.ids.len()).sum::<usize>() * LOOK_UP < len {
            for &id in ids {
                if let Ok((_, mut visibility)) = targets.get_mut(index.roster.owner(id)) {
                    visibility.set_visible();
                }
            }
            return;
        }
        let set = self.sets[0].with_room(len);
        ids.for_each(|&id| set.insert(id));
        let mark = |(entity, mut visibility): (Entity, Mut<ViewVisibility>)| {
            if set.contains(entity.index_u32()) {
                visibility.set_visible();
            }
        };
        match threads::count_for(len) {
            1 => targets.iter_mut().for_each(mark),
            _ => targets.par_iter_mut().for_each(mark),
        }
        set.0.fill(0);
    }
}

impl Sight {
    /// Collects the ids in a watcher's volume, given those in the tree that its view sees, and the
    /// others that were found.
    fn gather<'a>(
        &mut self,
        watcher: &Watcher,
        in_tree: &[u32],
        others: impl Iterator<Item = &'a [u32]>,
        candidates: &Candidates,
    ) {
        let (roster, ranges) = (&candidates.index.roster, candidates.ranges.as_deref());
        let passes = |entity| candidates.subjects.get(entity).is_ok_and(|it| watcher.sees(&it));
        let is_seen = |id: u32| !watcher.lacks_plane || passes(roster.owner(id));
        self.ids.clear();
        if let Some(lens) = &watcher.lens {
            // Only what is drawn may occlude, so the last word on that comes first.
            let is_drawn = |id: u32| {
                watcher.admits((id, &roster.records[id as usize]), roster, ranges) && is_seen(id)
            };
            let view = watcher
                .view(ranges.is_some())
                .with_occlusion_from(lens)
                .expect("a watcher's lens has a screen");
            candidates
                .index
                .occluding_scene()
                .query()
                .filter(&is_drawn)
                .cull_views(&[view], &mut self.unhidden);
            self.ids.extend(self.unhidden.views()[0].ids());
        } else {
            self.unhidden = cullet::Visibility::new();
            self.ids.extend(in_tree);
            if watcher.lacks_plane {
                self.ids.retain(|&id| is_seen(id));
            }
        }
        others.for_each(|ids| self.ids.extend(ids));
        let is_everywhere =
            |entity| roster.get(entity).is_some_and(|it| it.traits.contains(Traits::EVERYWHERE));
        let loose =
            watcher.loose(roster).iter().filter(|&&entity| is_everywhere(entity) || passes(entity));
        self.ids.extend(loose.map(|entity| entity.index_u32()));
    }

    /// Keeps the ids that the watcher admits, and lists their entities.
    fn list(&mut self, watcher: &Watcher, set: &mut IdSet, candidates: &Candidates) {
        let (roster, ranges) = (&candidates.index.roster, candidates.ranges.as_deref());
        let Self { ids, lists, .. } = self;
        // In the order of their ids, entities of one generation are sorted already.
        if ids.len() * 256 < roster.records.len() {
            ids.sort_unstable();
            ids.dedup();
        } else {
            set.with_room(roster.records.len()).sort(ids);
        }
        lists.resize_with(if watcher.is_camera() { roster.classes.len() } else { 1 }, Vec::new);
        lists.iter_mut().for_each(Vec::clear);
        let (mut batch, mut len) = ([(0, Record::UNUSED); 128], 0);
        for first in (0..ids.len()).step_by(batch.len()) {
            // Fetched in a loop of their own, their waits for memory overlap.
            let (count, mut kept) = (batch.len().min(ids.len() - first), 0);
            batch
                .iter_mut()
                .zip(&ids[first..])
                .for_each(|(it, &id)| *it = (id, roster.records[id as usize]));
            for index in 0..count {
                let (id, record) = batch[index];
                (batch[kept], ids[len + kept]) = ((id, record), id);
                kept += usize::from(watcher.admits((id, &record), roster, ranges));
            }
            len += kept;
            for run in batch[..kept].chunk_by(|a, b| a.1.classes == b.1.classes) {
                let classes = if watcher.is_camera() {
                    &*roster.class_sets[usize::from(run[0].1.classes)]
                } else {
                    &[0]
                };
                for &class in classes {
                    lists[class].extend(run.iter().map(|(id, record)| record.entity(*id)));
                }
            }
        }
        ids.truncate(len);
        lists.iter_mut().for_each(|list| list.sort_unstable());
    }
}

#[derive(Default)]
struct IdSet(Vec<u64>);

impl IdSet {
    fn with_room(&mut self, ids: usize) -> &mut Self {
        self.0.resize(ids.div_ceil(64), 0);
        self
    }

    #[inline]
    fn insert(&mut self, id: u32) {
        self.0[id as usize / 64] |= 1 << (id % 64);
    }

    #[inline]
    fn contains(&self, id: u32) -> bool {
        self.0.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    /// Sorts `ids`, drops repeats, and stays empty.
    fn sort(&mut self, ids: &mut Vec<u32>) {
        ids.drain(..).for_each(|id| self.insert(id));
        for (word, first) in self.0.iter_mut().zip((0..).step_by(64)) {
            let mut bits = core::mem::take(word);
            ids.extend((0..bits.count_ones()).map(|_| {
                let bit = bits.trailing_zeros();
                bits &= bits - 1;
                first + bit
            }));
        }
    }
}
