//! What one view saw.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::judge::center_distance;
use super::{View, sieve};
use crate::output::{Bits, Hit, Ids};
use crate::scene::tree::Tree;
use crate::simd::SimdLevel;

/// The results of one [`View`]. Those that it did not ask for are `None`.
///
/// History compares with the view at the same index in the last call. If there was none, or it did
/// not ask for history, everything has entered.
#[derive(Clone, Debug)]
pub struct Seen {
    ids: Ids,
    bits: Bits,
    has_bits: bool,
    /// A view with the volume that `sorted` is of, if it asked for history.
    tracked: Option<View>,
    /// The ids in ascending order, now and in the call before.
    sorted: Vec<u32>,
    before: Vec<u32>,
    entered: Ids,
    left: Ids,
    changed: bool,
    ranks: Vec<u64>,
}

impl Seen {
    /// The objects that the view sees: [front to back](View::with_order) if that was asked for, and
    /// otherwise in an order that depends only on the edits made to the scene.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The same objects as a bitset, if [asked for](View::with_bits).
    pub fn bits(&self) -> Option<&Bits> {
        self.has_bits.then_some(&self.bits)
    }

    /// The objects that are seen now and were not, in ascending order, if
    /// [asked for](View::with_history).
    pub fn entered(&self) -> Option<&[u32]> {
        self.tracked.as_ref().map(|_| &*self.entered)
    }

    /// The objects that were seen and are not now, removed ones included, in ascending order, if
    /// [asked for](View::with_history).
    pub fn left(&self) -> Option<&[u32]> {
        self.tracked.as_ref().map(|_| &*self.left)
    }

    /// Whether a picture from this view is out of date, if [asked for](View::with_history): its
    /// volume differs, an object entered or left, or one that it sees has a new shape or
    /// properties. While this is `Some(false)` a shadow map can be kept.
    ///
    /// After changes to more than a quarter of the scene, any view that sees something may say yes.
    pub fn changed(&self) -> Option<bool> {
        self.tracked.as_ref().map(|_| self.changed)
    }

    pub(super) fn new() -> Self {
        Self {
            ids: Ids::new(),
            bits: Bits::new(),
            has_bits: false,
            tracked: None,
            sorted: Vec::new(),
            before: Vec::new(),
            entered: Ids::new(),
            left: Ids::new(),
            changed: false,
            ranks: Vec::new(),
        }
    }

    /// `edited` is the ids that changed since the last call, ascending, if they are known.
    pub(super) fn update(
        &mut self,
        tree: &Tree,
        view: &View,
        edited: Option<&[u32]>,
        level: SimdLevel,
    ) {
        sieve::list(tree, view, level, &mut self.ids);
        self.has_bits = view.wants_bits;
        if view.wants_bits {
            self.bits.assign(&self.ids);
        }
        if view.wants_history {
            self.compare(view, edited);
        } else {
            self.forget();
        }
        if let Some(eye) = view.order_from {
            let slot = |id| tree.slot_of(id).expect("a view sees only the scene's objects");
            let rank = |&id: &u32| Hit { id, t: center_distance(&tree.aabb(slot(id)), eye) }.rank();
            self.ranks.clear();
            self.ranks.extend(self.ids.iter().map(rank));
            self.ranks.sort_unstable();
            self.ids
                .iter_mut()
                .zip(&self.ranks)
                .for_each(|(id, &rank)| *id = Hit::from_rank(rank).id);
        }
    }

    pub(super) fn forget(&mut self) {
        self.tracked = None;
        self.sorted.clear();
    }

    fn compare(&mut self, view: &View, edited: Option<&[u32]>) {
        // Copying, where swapping would do, lets each buffer reach its peak in one frame.
        self.before.clear();
        self.before.extend_from_slice(&self.sorted);
        self.sorted.clear();
        self.sorted.extend_from_slice(&self.ids);
        self.sorted.sort_unstable();
        self.before.reserve(self.sorted.len().saturating_sub(self.before.len()));

        self.entered.clear();
        self.left.clear();
        let (mut old, mut new) = (&*self.before, &*self.sorted);
        while let (Some(&was), Some(&is)) = (old.first(), new.first()) {
            match was.cmp(&is) {
                Ordering::Less => self.left.push(was),
                Ordering::Greater => self.entered.push(is),
                Ordering::Equal => {}
            }
            (old, new) = (&old[usize::from(was <= is)..], &new[usize::from(is <= was)..]);
        }
        self.left.extend(old);
        self.entered.extend(new);

        // Filters only choose objects, so a change to them shows in what entered and left.
        let same_volume = (self.tracked.as_ref())
            .is_some_and(|was| was.frustum == view.frustum && was.sphere == view.sphere);
        let touched = |edited: &[u32]| {
            let (few, many) = if edited.len() < self.sorted.len() {
                (edited, &*self.sorted)
            } else {
                (&*self.sorted, edited)
            };
            few.iter().any(|id| many.binary_search(id).is_ok())
        };
        self.changed = !same_volume
            || !self.entered.is_empty()
            || !self.left.is_empty()
            || edited.map_or(!self.sorted.is_empty(), touched);
        if !same_volume {
            self.tracked = Some(view.clone());
        }
    }
}
