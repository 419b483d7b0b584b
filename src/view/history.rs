//! What a view saw in the call before, and how that differs from what it sees now.

use crate::shape::float::mix;
use bytemuck::{Pod, Zeroable};

use super::View;
use super::listed::Listed;
use super::sorter::Sorter;
use super::world::World;
use crate::output::{Ids, List};
use crate::scene::Object;

/// An object as it was seen.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Record {
    id: u32,
    /// [`NO_LEVEL`] unless the view asked for levels.
    level: u32,
    print: u64,
}

const NO_LEVEL: u8 = u8::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// A view with the volume that was seen, if the last call asked for history.
    tracked: Option<View>,
    /// By ascending id.
    records: List<Record>,
    /// The same, in the call before.
    old: List<Record>,
    pub entered: Ids,
    pub left: Ids,
    pub changed: bool,
}

impl History {
    pub fn is_tracking(&self) -> bool {
        self.tracked.is_some()
    }

    pub fn forget(&mut self) {
        self.tracked = None;
        self.records.reset();
        [&mut self.entered, &mut self.left].into_iter().for_each(Ids::reset);
    }

    pub fn shrink_to_fit(&mut self) {
        self.old = List::new();
        self.records.shrink_to_fit();
        [&mut self.entered, &mut self.left].into_iter().for_each(Ids::shrink_to_fit);
    }

    /// Compares `seen` with the last call, and lets its objects keep the levels that hysteresis
    /// allows. `edited` is the ids that may have changed since then, ascending, if they are known.
    /// It only saves work: the objects themselves are compared, so the answer is the same for a
    /// clone, a scene that was rolled back, or any number of edits.
    pub fn compare(
        &mut self,
        world: World,
        view: &View,
        (seen, sorter): (&mut Listed, &mut Sorter),
        mut edited: Option<&[u32]>,
    ) {
        let Self { records, old, entered, left, .. } = self;
        // Copying, where swapping would do, lets each buffer reach its peak in one frame.
        [&mut *entered, left].into_iter().for_each(Ids::reset);
        old.reset();
        old.extend(records);
        old.spare_slice(seen.ids.len().saturating_sub(old.len()));
        records.reset();
        records.spare_slice(seen.ids.len());

        let mut may_differ = |id: u32| {
            let Some(edited) = &mut edited else { return true };
            if edited.first().is_some_and(|&first| first < id) {
                *edited = &edited[edited.partition_point(|&other| other < id)..];
            }
            edited.first() == Some(&id)
        };
        let (mut old, mut differs) = (old.iter().peekable(), false);
        let [ids, places] = sorter.by_id(&seen.ids);
        for (&id, &place) in ids.iter().zip(places) {
            while let Some(gone) = old.next_if(|was| was.id < id) {
                left.push(gone.id);
            }
            let was = old.next_if(|was| was.id == id);
            let print = was
                .filter(|_| !may_differ(id))
                .map_or_else(|| fingerprint(&world.object(id)), |was| was.print);
            if was.is_none() {
                entered.push(id);
            }
            let level = seen.choices.get_mut(place as usize).map_or(NO_LEVEL, |choice| {
                *choice = choice.after(was.map_or(NO_LEVEL, |was| was.level as u8));
                choice.level()
            });
            let record = Record { id, level: level.into(), print };
            differs |= was != Some(&record);
            records.push(record);
        }
        old.for_each(|gone| left.push(gone.id));

        // Filters only choose objects, so a change to them shows in what entered and left.
        let same_volume = self.tracked.as_ref().is_some_and(|was| was.has_volume_of(view));
        self.changed = !same_volume || differs || !self.left.is_empty();
        if !same_volume {
            self.tracked = Some(view.clone());
        }
    }
}

/// A hash of an object's shape and properties. Every step is a bijection, so a change to one number
/// always shows, and any other is missed once in 2⁶⁴.
fn fingerprint(object: &Object) -> u64 {
    let ((shape, digest), properties) = (object.shape.bits(), object.properties.to_bits());
    let pairs = shape.chunks(2).chain(properties.as_flattened().chunks(2));
    pairs.fold(digest ^ shape.len() as u64, |hash, pair| {
        mix(hash ^ (u64::from(pair[pair.len() - 1]) << 32 | u64::from(pair[0])))
    })
}
