//! The walk of queries that want the least values: nearest first, and pruned as hits come in.

use core::hint::select_unpredictable;

use super::count_visit;
use crate::scene::tree::{LEVELS, Slot, Tree};
use crate::simd::{Floats, Keys, LANES, Mask, Simd};

/// One query's side of the walk.
pub(in crate::scene) trait Search<S: Simd> {
    /// A floor under the values in each lane of `node`, and the lanes that may hold a wanted one.
    fn test(&self, simd: S, tree: &Tree, node: u32) -> (Floats<S>, Mask<S>);

    /// The greatest floor that is still wanted.
    fn limit(&self) -> f32;

    /// A second opinion on a child, just before it is entered.
    #[inline(always)]
    fn enters(&mut self, _: S, _: &Tree, _: Slot) -> bool {
        true
    }

    /// Looks at an object. Returns whether the search is over.
    fn visit(&mut self, simd: S, tree: &Tree, object: Slot, floor: f32) -> bool;
}

/// What a trail needs next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// To test the node that it has entered.
    Open,
    /// To visit the object that it has picked.
    Visit,
    /// To pick again, one level up.
    Resume,
    Done,
}

/// A query's place in the tree.
///
/// Each level keeps the lanes that it has not entered yet, by floor. So the walk is strictly
/// nearest first among siblings, and drops all that remain at once when the nearest is too far.
#[derive(Clone, Copy)]
pub(super) struct Trail {
    keys: [Keys; LEVELS],
    /// The exact floors of the node that was opened last.
    floors: [f32; LANES],
    /// The node on each level, shifted up by one: a pick writes its item one below, even in a leaf.
    nodes: [u32; LEVELS + 1],
    level: usize,
    /// The lane that was picked last.
    picked: Slot,
}

impl Trail {
    pub const NEW: Self = Self {
        keys: [Keys::NONE; LEVELS],
        floors: [0.0; LANES],
        nodes: [0; LEVELS + 1],
        level: 0,
        picked: Slot(0),
    };

    #[inline(always)]
    pub fn start(&mut self, (root, top): (u32, usize)) {
        (self.nodes[top + 1], self.level) = (root, top);
    }

    #[inline(always)]
    pub fn open<S: Simd>(&mut self, simd: S, tree: &Tree, search: &impl Search<S>, top: usize) {
        count_visit();
        let (floors, lanes) = search.test(simd, tree, self.nodes[self.level + 1]);
        self.keys[self.level].fill(simd, floors, lanes);
        self.floors = floors.to_array();
        // Most leaves hold nothing wanted, and that needs no pick to find out.
        self.level += usize::from(!lanes.any() & (self.level < top));
    }

    /// Picks the nearest lane that is left on this level, or goes up. It has no branches.
    #[inline(always)]
    pub fn pick<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        search: &impl Search<S>,
        top: usize,
    ) -> Step {
        let level = self.level;
        let (lane, floor) = self.keys[level].take_least(simd);
        let found = floor <= search.limit();
        self.picked = Slot::new(self.nodes[level + 1], lane);
        self.nodes[level] = tree.item(self.picked);
        self.level = select_unpredictable(found, level.saturating_sub(1), level + 1);
        let down = select_unpredictable(level == 0, Step::Visit, Step::Open);
        let up = select_unpredictable(level == top, Step::Done, Step::Resume);
        select_unpredictable(found, down, up)
    }

    /// Asks for the node that the trail is in now.
    #[inline(always)]
    pub fn prefetch(&self, tree: &Tree) {
        tree.prefetch(self.nodes[(self.level + 1).min(LEVELS)]);
    }

    /// Asks for the exact shape of the object that was picked.
    #[inline(always)]
    pub fn prefetch_shape(&self, tree: &Tree) {
        tree.extras.prefetch_sphere(self.picked);
    }

    /// Returns whether the search is over.
    #[inline(always)]
    pub fn visit<S: Simd>(&self, simd: S, tree: &Tree, search: &mut impl Search<S>) -> bool {
        search.visit(simd, tree, self.picked, self.floors[self.picked.lane()])
    }
}

/// Runs one search to its end.
#[inline(always)]
pub(in crate::scene) fn walk<S: Simd>(simd: S, tree: &Tree, search: &mut impl Search<S>) {
    let Some((root, top)) = tree.root() else { return };
    let mut trail = Trail::NEW;
    trail.start((root, top));
    loop {
        trail.open(simd, tree, search, top);
        loop {
            match trail.pick(simd, tree, search, top) {
                Step::Open if search.enters(simd, tree, trail.picked) => break,
                Step::Open => trail.level += 1,
                Step::Visit if trail.visit(simd, tree, search) => return,
                Step::Visit | Step::Resume => {}
                Step::Done => return,
            }
        }
    }
}
