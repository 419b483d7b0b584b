//! The walk of queries that want the least values: nearest first, and pruned as hits come in.

use super::count_visit;
use crate::bvh::{Bvh, Cargo, LEVELS, Slot};
use crate::simd::{Floats, Keys, LANES, Mask, Simd, prefetch};

/// One query's side of the walk.
pub(crate) trait Search<S: Simd, C: Cargo> {
    /// A floor under the values in each lane of `node`, and the lanes that may hold a wanted one.
    fn test(&self, simd: S, tree: &Bvh<C>, node: u32) -> (Floats<S>, Mask<S>);

    /// The greatest floor that is still wanted. It has no sign.
    fn limit(&self) -> f32;

    /// Whether the search has given up.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn is_over(&self) -> bool {
        false
    }

    /// A second opinion on a child, just before it is entered.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn enters(&mut self, _: S, _: &Bvh<C>, _: Slot) -> bool {
        true
    }

    /// Looks at all of a leaf's objects at once, if it can. Returns whether it did.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_leaf(&mut self, _: S, _: &Bvh<C>, _leaf: u32) -> bool {
        false
    }

    /// Whether [`clear_misses`](Self::clear_misses) is worth asking.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn has_clear_misses(_: &Bvh<C>) -> bool {
        false
    }

    /// The objects of `leaf` whose boxes pass, but that a quick test shows to be missed.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn clear_misses(&self, simd: S, _: &Bvh<C>, _leaf: u32) -> Mask<S> {
        Mask::from_bits(simd, 0)
    }

    /// Looks at an object. Returns whether the search is over.
    fn visit(&mut self, simd: S, tree: &Bvh<C>, object: Slot, floor: f32) -> bool;
}

/// A query's place in the tree.
///
/// Each level keeps the lanes that it has not entered yet, by floor. So the walk is strictly
/// nearest first among siblings, and drops all that remain at once when the nearest is too far.
///
/// Levels count from the objects, which are level 0. The current one is kept by the caller.
#[derive(Clone, Copy)]
pub(crate) struct Trail {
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
    pub fn open<S: Simd, C: Cargo>(
        &mut self,
        simd: S,
        tree: &Bvh<C>,
        search: &impl Search<S, C>,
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
    pub fn pick<S: Simd, C: Cargo>(
        &mut self,
        simd: S,
        tree: &Bvh<C>,
        search: &impl Search<S, C>,
        level: u32,
    ) -> bool {
        let (lane, wanted) = self.keys.take_within(simd, level as usize, search.limit());
        self.items[level as usize - 1] = tree.node(self.item(level)).items[lane];
        self.lane = lane as u32;
        wanted
    }

    /// Visits the object on level 0. Returns whether the search is over.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn visit<S: Simd, C: Cargo>(
        &self,
        simd: S,
        tree: &Bvh<C>,
        search: &mut impl Search<S, C>,
    ) -> bool {
        search.visit(simd, tree, self.picked(0), self.floors[self.lane as usize % LANES])
    }
}

/// Runs one search to its end, with `trail` for its memory.
///
/// Alone, a search waits for each step before the next. So unlike one of a batch it branches, to
/// keep the way down in registers and to sort nothing where only one lane has passed.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn walk<S: Simd, C: Cargo, Q: Search<S, C>>(
    simd: S,
    tree: &Bvh<C>,
    trail: &mut Trail,
    search: &mut Q,
) {
    let Some((mut node, height)) = tree.root() else { return };
    // The levels that have lanes left, as bits.
    let (mut level, mut waiting) = (height + 1, 0u32);
    let sifts = Q::has_clear_misses(tree);
    loop {
        prefetch(&tree.node(node).items);
        let mut picked = None;
        if !(level == 1 && search.takes_leaf(simd, tree, node)) {
            count_visit();
            let (floors, mut lanes) = search.test(simd, tree, node);
            if sifts && level == 1 && lanes.any() {
                lanes = lanes & !search.clear_misses(simd, tree, node);
            }
            let bits = lanes.bits();
            trail.floors = floors.to_array();
            if bits & bits.wrapping_sub(1) != 0 {
                picked = Some(trail.keys.fill_and_take(simd, level, floors, lanes));
                (trail.items[level], waiting) = (node, waiting | 1 << level);
            } else if bits != 0 {
                picked = Some(bits.trailing_zeros() as usize);
            }
        }
        loop {
            if search.is_over() {
                return;
            }
            if let Some(lane) = picked.map(|lane| lane % LANES) {
                if level == 1 {
                    if search.visit(simd, tree, Slot::new(node, lane), trail.floors[lane]) {
                        return;
                    }
                } else if search.enters(simd, tree, Slot::new(node, lane)) {
                    (node, level) = (tree.node(node).items[lane], level - 1);
                    break;
                }
            }
            if waiting == 0 {
                return;
            }
            level = waiting.trailing_zeros() as usize;
            let (lane, is_wanted) = trail.keys.take_within(simd, level, search.limit());
            (node, picked) = (trail.items[level], is_wanted.then_some(lane));
            if !is_wanted {
                waiting &= waiting - 1;
            }
        }
    }
}
