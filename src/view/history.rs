//! What a view saw in the call before, and how that differs from what it sees now.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::View;
use super::listed::Listed;
use super::sorter::Sorter;
use super::spare::{Spare, clone_by_fields};
use super::world::World;
use crate::output::{Ids, List};
use crate::scene::{Object, Scene};
use crate::shape::float::{mix, two_sum};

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

#[derive(Debug, Default)]
pub(super) struct History {
    /// A view with the volume that was seen, if the last call asked for history.
    tracked: Option<View>,
    /// The scene's [total shift](crate::Scene::total_shift) then.
    shift: DVec3,
    /// The two when the picture last changed, if there has been a shift since. Each shift is
    /// measured against these, so that small differences cannot add up.
    drawn: Option<(View, DVec3)>,
    /// By ascending id.
    records: List<Record>,
    /// The same, in the call before.
    old: Spare<List<Record>>,
    pub entered: Ids,
    pub left: Ids,
    pub changed: bool,
}

clone_by_fields!(History { tracked, shift, drawn, records, old, entered, left, changed });

impl History {
    pub fn is_tracking(&self) -> bool {
        self.tracked.is_some()
    }

    pub fn forget(&mut self) {
        (self.tracked, self.drawn) = (None, None);
        self.records.reset();
        [&mut self.entered, &mut self.left].into_iter().for_each(Ids::reset);
    }

    pub fn shrink_to_fit(&mut self) {
        self.old.0 = List::new();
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
        let shift = DVec3::from(world.scene().map_or([0.0; 3], Scene::total_shift));
        let Self { records, old: Spare(old), entered, left, .. } = self;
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
                .map_or_else(|| fingerprint(world.object(id), shift), |was| was.print);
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
        let before = core::mem::replace(&mut self.shift, shift);
        let is_kept = self.tracked.as_ref().is_some_and(|was| was.has_volume_of(view));
        let same_volume = match &self.tracked {
            Some(was) if before != shift => {
                let (drawn, then) = self.drawn.get_or_insert_with(|| (was.clone(), before));
                drawn.is_shifted_to(view, shift - *then)
            }
            _ => is_kept,
        };
        self.changed = !same_volume || differs || !self.left.is_empty();
        if self.changed {
            self.drawn = None;
        }
        if !is_kept {
            self.tracked = Some(view.clone());
        }
    }
}

/// A hash of an object's shape and properties, which misses a change once in 2⁶⁴. Coordinates are
/// measured from the scene's first origin, which now lies at `shift`.
fn fingerprint(Object { shape, mut properties, .. }: Object, shift: DVec3) -> u64 {
    let place = |hash: u64, (index, value): (usize, f32)| {
        let [high, low] = two_sum(f64::from(value), -shift[index % 3]).map(|part| part + 0.0);
        mix(hash ^ high.to_bits()).wrapping_add(if low.is_finite() { low.to_bits() } else { 0 })
    };
    let ((words, digest), places) = (shape.bits(), shape.coordinates());
    let coordinates = words[places.clone()].iter().map(|&word| f32::from_bits(word));
    let anchor = properties.anchor.as_mut().map(core::mem::take).into_iter().flatten();
    let hash = coordinates.chain(anchor).enumerate().fold(digest ^ words.len() as u64, place);
    let properties = properties.to_bits();
    let others = [&words[..places.start], &words[places.end..], properties.as_flattened()];
    others.into_iter().flat_map(|words| words.chunks(2)).fold(hash, |hash, pair| {
        mix(hash ^ (u64::from(pair[pair.len() - 1]) << 32 | u64::from(pair[0])))
    })
}
