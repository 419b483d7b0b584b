//! What a view saw in the call before, and how that differs from what it sees now.

use alloc::vec::Vec;

use super::View;
use super::world::World;
use crate::output::Ids;
use crate::scene::Object;

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// A view with the volume that was seen, if the last call asked for history.
    tracked: Option<View>,
    /// The ids in ascending order, each with its object's [`fingerprint`].
    ids: Ids,
    prints: Vec<u64>,
    /// The same, in the call before.
    old_ids: Ids,
    old_prints: Vec<u64>,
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
        self.prints.clear();
        [&mut self.ids, &mut self.entered, &mut self.left].into_iter().for_each(Ids::reset);
    }

    pub fn shrink_to_fit(&mut self) {
        (self.old_ids, self.old_prints) = Default::default();
        self.prints.shrink_to_fit();
        for ids in [&mut self.ids, &mut self.entered, &mut self.left] {
            ids.shrink_to_fit();
        }
    }

    /// Compares `seen` with the last call. `edited` is the ids that may have changed since then,
    /// ascending, if they are known. It only saves work: the objects themselves are compared, so
    /// the answer is the same for a clone, a scene that was rolled back, or any number of edits.
    pub fn compare(&mut self, world: World, view: &View, seen: &[u32], mut edited: Option<&[u32]>) {
        let Self { ids, prints, old_ids, old_prints, entered, left, .. } = self;
        // Copying, where swapping would do, lets each buffer reach its peak in one frame.
        [&mut *old_ids, entered, left].into_iter().for_each(Ids::reset);
        old_ids.extend(ids);
        old_prints.clone_from(prints);
        ids.reset();
        ids.extend(seen);
        ids.sort_unstable();
        prints.clear();
        prints.reserve(seen.len());
        old_prints.reserve(seen.len().saturating_sub(old_prints.len()));
        old_ids.spare_slice(seen.len().saturating_sub(old_ids.len()));

        let mut may_differ = |id: u32| {
            let Some(edited) = &mut edited else { return true };
            if edited.first().is_some_and(|&first| first < id) {
                *edited = &edited[edited.partition_point(|&other| other < id)..];
            }
            edited.first() == Some(&id)
        };
        let (mut old, mut differs) = (old_ids.iter().zip(&*old_prints).peekable(), false);
        for &id in ids.iter() {
            while let Some((&gone, _)) = old.next_if(|&(&was, _)| was < id) {
                left.push(gone);
            }
            let was = old.next_if(|&(&was, _)| was == id).map(|(_, &print)| print);
            let print =
                was.filter(|_| !may_differ(id)).unwrap_or_else(|| fingerprint(&world.object(id)));
            if was.is_none() {
                entered.push(id);
            }
            differs |= was != Some(print);
            prints.push(print);
        }
        old.for_each(|(&gone, _)| left.push(gone));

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
    let shape: &[[u32; 2]] = object.shape.words().as_chunks().0;
    let properties = object.properties.to_bits();
    shape.iter().chain(properties.as_chunks().0).fold(shape.len() as u64, |hash, &[low, high]| {
        // The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
        let hash = hash ^ (u64::from(high) << 32 | u64::from(low));
        let hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        hash ^ hash >> 31
    })
}
