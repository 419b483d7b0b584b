//! What one view saw.

use alloc::vec::Vec;

use super::history::History;
use super::judge::center_distance;
use super::{View, sieve};
use crate::output::{Bits, Hit, Ids, Thrift};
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
    history: History,
    ranks: Vec<u64>,
    thrift: Thrift,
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
        self.history.is_tracking().then_some(&self.history.entered)
    }

    /// The objects that were seen and are not now, removed ones included, in ascending order, if
    /// [asked for](View::with_history).
    pub fn left(&self) -> Option<&[u32]> {
        self.history.is_tracking().then_some(&self.history.left)
    }

    /// Whether a picture from this view is out of date, if [asked for](View::with_history): its
    /// volume differs, an object entered or left, or one that it sees has a new shape or
    /// properties. While this is `Some(false)` a shadow map can be kept.
    ///
    /// It compares the objects themselves, by a 64-bit hash of each. So it makes no difference what
    /// happened elsewhere or in between, or whether the scene is a clone.
    pub fn changed(&self) -> Option<bool> {
        self.history.is_tracking().then_some(self.history.changed)
    }

    pub(super) fn new() -> Self {
        Self {
            ids: Ids::new(),
            bits: Bits::new(),
            has_bits: false,
            history: History::default(),
            ranks: Vec::new(),
            thrift: Thrift::new(),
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
            self.bits.assign(tree.slots.len(), core::iter::once(&*self.ids));
        }
        if view.wants_history {
            self.history.compare(tree, view, &self.ids, edited);
        } else {
            self.history.forget();
        }
        if let Some(eye) = view.order_from {
            let slot = |id| tree.slot_of(id).expect("a view sees only the scene's objects");
            let rank = |&id: &u32| Hit { id, t: center_distance(&tree.aabb(slot(id)), eye) }.rank();
            self.ranks.extend(self.ids.iter().map(rank));
            self.ranks.sort_unstable();
            self.ids
                .iter_mut()
                .zip(&self.ranks)
                .for_each(|(id, &rank)| *id = Hit::from_rank(rank).id);
        }
        self.ranks.clear();
        self.review();
    }

    /// Sits out a call that has fewer views.
    pub(super) fn rest(&mut self) {
        self.ids.reset();
        self.has_bits = false;
        self.history.forget();
        self.review();
    }

    fn review(&mut self) {
        // With all that it can ask for, a view holds about so much for each id.
        const BYTES_AN_ID: usize = 48;
        if self.thrift.review(self.ids.len() * BYTES_AN_ID).is_some() {
            self.shrink_to_fit();
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.ids.shrink_to_fit();
        self.bits = if self.has_bits { self.bits.clone() } else { Bits::new() };
        self.history.shrink_to_fit();
        self.ranks = Vec::new();
    }
}
