//! What one view saw.

use alloc::vec::Vec;

use super::View;
use super::history::History;
use super::stream::Share;
use super::world::World;
use crate::kernel::Cull;
use crate::output::{Bits, Hit, Ids, Thrift};
use crate::query::Options;
use crate::scene::{Scene, Sight, center_distance};
use crate::threads::Part;

/// What all views of a call share.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub world: World<'a>,
    pub options: &'a Options<'a>,
    /// What the views saw in the world's streams. `None` if they are to use the movers' tree.
    pub shares: Option<&'a [Share]>,
    /// The ids that changed since the last call, ascending, if they are known.
    pub edited: Option<&'a [u32]>,
}

/// A walk over still objects, which need not be repeated while all of this stays the same.
#[derive(Clone, Debug)]
struct Walk {
    view: View,
    layers: Option<u64>,
    still_version: usize,
    /// How many ids it listed.
    len: usize,
}

/// The results of one [`View`]. Those that it did not ask for are `None`.
///
/// History compares with the view at the same index in the last call. If there was none, or it did
/// not ask for history, everything has entered.
#[derive(Clone, Debug)]
pub struct Seen {
    ids: Ids,
    /// What the first of `ids` came from.
    walk: Option<Walk>,
    bits: Bits,
    has_bits: bool,
    history: History,
    ranks: Vec<u64>,
    thrift: Thrift,
}

impl Seen {
    /// The objects that the view sees: [front to back](View::with_order) if that was asked for, and
    /// otherwise in an order that depends only on the edits made to the scene. For other containers
    /// that is by ascending id.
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
            walk: None,
            bits: Bits::new(),
            has_bits: false,
            history: History::default(),
            ranks: Vec::new(),
            thrift: Thrift::new(),
        }
    }

    /// Finds what `view` sees, which has this `index` in its call.
    pub(super) fn update(&mut self, frame: Frame, index: usize, view: &View) {
        let Frame { world, options, shares, edited } = frame;
        match world.scene() {
            Some(scene) => self.walk(scene, view, options, shares.is_none()),
            None => self.forget_ids(),
        }
        shares.into_iter().flatten().for_each(|share| self.ids.extend(share.ids(index)));
        self.ids.keep_headroom();
        self.has_bits = view.wants_bits;
        if view.wants_bits {
            self.bits.assign(world.len(), core::iter::once(&*self.ids));
        }
        if view.wants_history {
            self.history.compare(world, view, &self.ids, edited);
        } else {
            self.history.forget();
        }
        if options.sorted {
            self.walk = None;
            self.ids.sort_unstable();
        }
        if let Some(eye) = view.order_from {
            self.walk = None;
            let bounds = |id| match world.scene().and_then(|scene| scene.still_slot(id)) {
                Some((tree, slot)) => tree.aabb(slot),
                None => world.object(id).shape.bounds(),
            };
            let rank = |&id: &u32| Hit { id, t: center_distance(&bounds(id), eye) }.rank();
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

    /// Leaves in `ids` the still objects that `view` sees, and the movers too if they are to be
    /// found `by_tree`.
    fn walk(&mut self, scene: &Scene, view: &View, options: &Options, by_tree: bool) {
        let (layers, still_version) = (options.layers, scene.still_version());
        let is_known = |walk: &&Walk| {
            (walk.still_version, walk.layers) == (still_version, layers) && walk.view == *view
        };
        let known = self.walk.as_ref().filter(is_known).filter(|_| options.filters.is_empty());
        let known = known.map(|walk| walk.len);
        self.ids.truncate(known.unwrap_or(0));
        if known.is_some() && !by_tree {
            return;
        }
        let cull = Cull::new(&view.frustum);
        let sight = Sight::new(&cull, view.sphere, view.limits);
        if known.is_none() {
            self.walk = None;
            if let Some(tree) = scene.still_tree() {
                sight.list(tree, options, Part::WHOLE, &mut self.ids);
            }
            if options.filters.is_empty() {
                self.walk =
                    Some(Walk { view: view.clone(), layers, still_version, len: self.ids.len() });
            }
        }
        if by_tree {
            scene.list_movers(&sight, options, &mut self.ids);
        }
    }

    fn forget_ids(&mut self) {
        self.walk = None;
        self.ids.reset();
    }

    /// Sits out a call that has fewer views.
    pub(super) fn rest(&mut self) {
        self.forget_ids();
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
