//! What one view saw.

use alloc::boxed::Box;

use super::View;
use super::history::History;
use super::listed::Listed;
use super::occlusion::Occlusion;
use super::sorter::Sorter;
use super::spare::{Spare, clone_by_fields};
use super::stream::Share;
use super::world::World;
use crate::output::{Bits, List, Thrift};
use crate::query::Options;
use crate::scene::{Bookmark, Scene};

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

/// A walk, which need not be repeated while all of this stays the same.
#[derive(Clone, Debug)]
struct Walk {
    view: View,
    asked: Asked,
    /// How many ids it listed, once that is known.
    len: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Asked {
    layers: Option<u64>,
    sorted: bool,
    still_version: usize,
    /// The state of the whole scene, if movers are mixed in with the still objects.
    whole: Option<Bookmark>,
}

/// The results of one [`View`]. Those that it did not ask for are `None`.
///
/// History compares with the view in the last call that had the same [key](View::with_history_key),
/// or else the same index and no key. If there was none, or it did not ask for history, everything
/// has entered.
#[derive(Debug)]
pub struct Seen {
    pub(super) key: Option<u64>,
    listed: Listed,
    /// What the first of them came from.
    walk: Option<Walk>,
    bits: Bits,
    has_bits: bool,
    history: History,
    levels: List<u8>,
    has_levels: bool,
    sorter: Spare<Sorter>,
    occlusion: Spare<Option<Box<Occlusion>>>,
    thrift: Thrift,
}

clone_by_fields!(Seen {
    key,
    listed,
    walk,
    bits,
    has_bits,
    history,
    levels,
    has_levels,
    sorter,
    occlusion,
    thrift
});

impl Seen {
    /// The objects that the view sees: [front to back](View::with_order) if that was asked for, and
    /// otherwise in an order that depends only on the edits made to the scene. For other containers
    /// that is by ascending id.
    pub fn ids(&self) -> &[u32] {
        &self.listed.ids
    }

    /// The level of detail of each of the [`ids`](Self::ids), if [asked for](View::with_levels).
    pub fn levels(&self) -> Option<&[u8]> {
        self.has_levels.then_some(&self.levels)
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
    /// volume differs, an object entered or left, or one that it sees has a new shape, new
    /// properties or another of the [`levels`](Self::levels). While this is `Some(false)` a shadow
    /// map can be kept.
    ///
    /// It compares the objects themselves, by a 64-bit hash of each. So it makes no difference what
    /// happened elsewhere or in between, or whether the scene is a clone. After a
    /// [shift](Scene::shift), a view that went along is unchanged unless rounding moved what it
    /// sees.
    pub fn changed(&self) -> Option<bool> {
        self.history.is_tracking().then_some(self.history.changed)
    }

    pub(super) fn new() -> Self {
        Self {
            key: None,
            listed: Listed::default(),
            walk: None,
            bits: Bits::new(),
            has_bits: false,
            history: History::default(),
            levels: List::new(),
            has_levels: false,
            sorter: Spare::default(),
            occlusion: Spare::default(),
            thrift: Thrift::new(),
        }
    }

    /// Finds what `view` sees, which has this `index` in its call.
    pub(super) fn update(&mut self, frame: Frame, index: usize, view: &View) {
        let Frame { world, options, shares, edited } = frame;
        let is_ordered = view.order_from.is_some() || options.sorted;
        let is_done = match world.scene() {
            Some(scene) => self.walk(scene, view, options, is_ordered),
            None => {
                self.forget_ids();
                false
            }
        };
        let Self { listed, sorter: Spare(sorter), .. } = self;
        if !is_done {
            match (shares, world.scene()) {
                (Some(shares), _) => {
                    shares.iter().for_each(|share| listed.ids.extend(share.ids(index)))
                }
                (None, Some(scene)) if view.occlusion.is_none() => {
                    listed.find_movers(scene, view, options)
                }
                (None, _) => {}
            }
            listed.complete(world, view);
            if is_ordered {
                listed.sort(sorter);
            }
            if let Some(walk) = self.walk.as_mut().filter(|walk| walk.len.is_none()) {
                walk.len = Some(listed.ids.len());
            }
        }
        self.has_bits = view.wants_bits;
        if view.wants_bits {
            self.bits.assign(world.len(), core::iter::once(&*listed.ids));
        }
        if view.wants_history {
            self.history.compare(world, view, (listed, sorter), edited);
        } else {
            self.history.forget();
        }
        self.has_levels = view.wants_levels;
        self.levels.reset();
        let room = self.levels.spare_slice(listed.choices.len());
        room.iter_mut().zip(&*listed.choices).for_each(|(level, choice)| *level = choice.level());
        self.levels.advance(listed.choices.len());
        self.review();
    }

    /// Lists the still objects that `view` sees. With occlusion that takes the movers too. Returns
    /// whether the whole list of the last call still holds.
    fn walk(&mut self, scene: &Scene, view: &View, options: &Options, is_ordered: bool) -> bool {
        let is_whole = is_ordered || view.occlusion.is_some();
        let whole = is_whole.then(|| scene.changes().now());
        let asked = Asked {
            layers: options.layers,
            sorted: options.sorted,
            still_version: scene.still_version(),
            whole,
        };
        let lasts = options.filters.is_empty() && view.limits.hysteresis == 0.0;
        let known =
            self.walk.as_ref().filter(|walk| lasts && walk.asked == asked && walk.view == *view);
        if let Some(len) = known.and_then(|walk| walk.len) {
            self.listed.truncate(len);
            return is_whole;
        }
        self.forget_ids();
        if let Some(camera) = &view.occlusion {
            let occlusion = self.occlusion.0.get_or_insert_default();
            occlusion.list(scene, (view, camera), options, &mut self.listed.ids);
        } else if let Some(tree) = scene.still_tree() {
            self.listed.walk(tree, view, options);
        }
        if lasts {
            let len = (!is_whole).then_some(self.listed.ids.len());
            self.walk = Some(Walk { view: view.clone(), asked, len });
        }
        false
    }

    fn forget_ids(&mut self) {
        self.walk = None;
        self.listed.truncate(0);
    }

    pub(super) fn forget_history(&mut self) {
        self.key = None;
        self.history.forget();
    }

    /// Sits out a call that has fewer views.
    pub(super) fn rest(&mut self) {
        self.forget_ids();
        self.forget_history();
        self.levels.reset();
        (self.has_bits, self.has_levels) = (false, false);
        self.review();
    }

    fn review(&mut self) {
        // With all that it can ask for, a view holds about so much for each id.
        const BYTES_AN_ID: usize = 48;
        let for_occlusion = self.occlusion.0.as_mut().map_or(0, |it| it.take_bytes_used());
        if self.thrift.review(self.ids().len() * BYTES_AN_ID + for_occlusion).is_some() {
            self.shrink_to_fit();
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.listed.shrink_to_fit();
        self.levels.shrink_to_fit();
        self.bits = if self.has_bits { self.bits.clone() } else { Bits::new() };
        self.history.shrink_to_fit();
        (self.sorter, self.occlusion) = Default::default();
    }
}
