//! The walk of queries that want the least values: nearest first, and pruned as hits come in.

use super::count_visit;
use crate::scene::tree::{LEVELS, Slot, Tree};
use crate::simd::{Floats, Keys, LANES, Mask, Simd};

/// One query's side of the walk.
pub(in crate::scene) trait Search<S: Simd> {
    /// A floor under the values in each lane of `node`, and the lanes that may hold a wanted one.
    fn test(&self, simd: S, tree: &Tree, node: u32) -> (Floats<S>, Mask<S>);

    /// The greatest floor that is still wanted. It has no sign.
    fn limit(&self) -> f32;

    /// Whether the search has given up.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn is_over(&self) -> bool {
        false
    }

    /// A second opinion on a child, just before it is entered.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn enters(&mut self, _: S, _: &Tree, _: Slot) -> bool {
        true
    }

    /// Looks at all of a leaf's objects at once, if it can. Returns whether it did.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_leaf(&mut self, _: S, _: &Tree, _leaf: u32) -> bool {
        false
    }

    /// Looks at an object. Returns whether the search is over.
    fn visit(&mut self, simd: S, tree: &Tree, object: Slot, floor: f32) -> bool;
}

/// A query's place in the tree.
///
/// Each level keeps the lanes that it has not entered yet, by floor. So the walk is strictly
/// nearest first among siblings, and drops all that remain at once when the nearest is too far.
///
/// Levels count from the objects, which are level 0. The current one is kept by the caller.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Trail {
    keys: Keys<{ LEVELS + 1 }>,
    /// The exact floors of the node that was opened last.
    floors: [f32; LANES],
    /// The node on each level, and the id of the object on level 0.
    items: [u32; LEVELS + 1],
    /// The lane that was picked last.
    lane: u32,
}

impl Trail {
    pub const NEW: Self =
        Self { keys: Keys::NONE, floors: [0.0; LANES], items: [0; LEVELS + 1], lane: 0 };

    /// Goes to the root, and returns its level.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn start(&mut self, (root, height): (u32, usize)) -> u32 {
        self.items[height + 1] = root;
        height as u32 + 1
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn item(&self, level: u32) -> u32 {
        self.items[level as usize]
    }

    /// What was picked last, which is now on `level`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn picked(&self, level: u32) -> Slot {
        Slot::new(self.item(level + 1), self.lane as usize)
    }

    /// Tests the node on `level`. Returns whether any lane passed.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn open<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        search: &impl Search<S>,
        level: u32,
    ) -> bool {
        count_visit();
        let (floors, lanes) = search.test(simd, tree, self.item(level));
        self.keys.fill(simd, level as usize, floors, lanes);
        self.floors = floors.to_array();
        lanes.any()
    }

    /// Drops lanes of the leaf that has just been opened. Returns whether some are left.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn drop<S: Simd>(&mut self, simd: S, lanes: Mask<S>) -> bool {
        self.keys.drop(simd, 1, lanes)
    }

    /// Puts the nearest lane that is left on `level` on the level below, and returns whether it is
    /// wanted. It has no branches.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pick<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        search: &impl Search<S>,
        level: u32,
    ) -> bool {
        let (lane, wanted) = self.keys.take_within(simd, level as usize, search.limit());
        self.items[level as usize - 1] = tree.node(self.item(level)).items[lane];
        self.lane = lane as u32;
        wanted
    }

    /// Visits the object on level 0. Returns whether the search is over.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn visit<S: Simd>(&self, simd: S, tree: &Tree, search: &mut impl Search<S>) -> bool {
        search.visit(simd, tree, self.picked(0), self.floors[self.lane as usize % LANES])
    }
}

/// Runs one search to its end.
#[cfg_attr(not(unoptimised), inline(always))]
pub(in crate::scene) fn walk<S: Simd>(
    simd: S,
    tree: &Tree,
    trail: &mut Trail,
    search: &mut impl Search<S>,
) {
    let Some(top) = tree.root().map(|root| trail.start(root)) else { return };
    let mut level = top;
    loop {
        let taken = level == 1 && search.takes_leaf(simd, tree, trail.item(1));
        level += u32::from(taken || !trail.open(simd, tree, search, level));
        loop {
            if level > top || search.is_over() {
                return;
            } else if !trail.pick(simd, tree, search, level) {
                level += 1;
            } else if level == 1 {
                if trail.visit(simd, tree, search) {
                    return;
                }
            } else if search.enters(simd, tree, trail.picked(level - 1)) {
                level -= 1;
                break;
            }
        }
    }
}
