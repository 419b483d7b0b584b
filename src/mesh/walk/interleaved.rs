//! Many walks at once.
//!
//! One walk is a chain of waits, for memory and for branches that cannot be predicted. Here a few
//! dozen each take one step in turn, sorted by the kind of step, and none of those branches.

use super::{Probe, visit_lanes};
use crate::counts::count;
use crate::mesh::node::{Leaf, Link, Local};
use crate::mesh::tree::Tree;
use crate::output::Hit;
use crate::simd::{EIGHT, Pile, Simd, set_bits};

/// Walks in flight: enough to make the loops long, and few enough for the first-level cache.
const WIDTH: usize = 32;

/// A probe in a batch.
pub(super) trait Walker: Probe + Copy + Default {
    /// Whether it notes the leaves that it comes to, and has no triangle visited on the way.
    const KEEPS_NOTES: bool = false;

    /// Notes a leaf, and returns the next limit.
    fn note<S: Simd>(&mut self, _: S, _: (Link, &Leaf), limit: f32) -> f32 {
        limit
    }
}

/// Where queries come from, and what becomes of their triangles.
pub(in crate::mesh) trait Batch<P> {
    /// Prepares the next query, and returns its index and the greatest value that it wants.
    fn start(&mut self, probe: &mut P) -> Option<(usize, f32)>;

    /// Looks at a triangle, and returns the greatest value that the query still wants.
    fn visit(&mut self, index: usize, triangle: &Local) -> f32;

    /// Is told of certain hits, of the queries from the `first` on. An infinite `t` is none.
    fn take_hits(&mut self, _first: usize, _: &[Hit]) {}

    /// Is shown a probe that [keeps notes](Walker::KEEPS_NOTES), when its walk has ended.
    fn finish(&mut self, _index: usize, _: &P, _limit: f32) {}

    /// Runs a query by itself, which has found too much to wait here.
    fn finish_alone(&mut self, index: usize);
}

#[derive(Clone, Copy)]
struct Walk<P> {
    pile: Pile,
    floors: [f32; EIGHT],
    probe: P,
    limit: f32,
    link: Link,
    /// The lanes of its leaf that have passed, or for a moment the lane that it has picked.
    lanes: u32,
    index: usize,
}

#[inline(always)]
fn each(walks: u32) -> impl Iterator<Item = usize> {
    set_bits(walks).map(|slot| slot % WIDTH)
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn run<S: Simd, P: Walker>(simd: S, tree: Tree, batch: &mut dyn Batch<P>) {
    let (root, room, probe) = (tree.root(), &mut None, P::default());
    let walks = &mut [Walk {
        pile: Pile::EMPTY,
        floors: [0.0; _],
        probe,
        limit: 0.0,
        link: root,
        lanes: 0,
        index: 0,
    }; WIDTH];
    // Sets of walks, as bits.
    let (mut running, mut over, mut at_nodes, mut at_leaves) = (0, u32::MAX, 0u32, 0u32);
    loop {
        for walk in each(over & running).map(|slot| &walks[slot]).filter(|_| P::KEEPS_NOTES) {
            batch.finish(walk.index, &walk.probe, walk.limit);
        }
        running &= !over;
        for slot in each(over) {
            let walk = &mut walks[slot];
            let Some((index, most)) = batch.start(&mut walk.probe) else { break };
            (walk.index, walk.link, walk.limit) = (index, root, walk.probe.floor_limit(most));
            (running, at_nodes) = (running | 1 << slot, at_nodes | 1 << slot);
        }
        if running == 0 {
            return;
        }
        count!(lanes += EIGHT * at_nodes.count_ones() as usize);
        count!(leaves += at_leaves.count_ones());
        let mut given_up = 0;
        for slot in each(at_nodes) {
            let walk = &mut walks[slot];
            let (floors, lanes) =
                walk.probe.boxes(simd, tree.boxes(simd, walk.link, room), walk.limit);
            walk.pile.push(simd, floors, lanes, walk.link.0);
            if walk.pile.is_full() {
                walk.pile.clear();
                batch.finish_alone(walk.index);
                (running, given_up) = (running ^ 1 << slot, given_up | 1 << slot);
            }
        }
        let mut passed = 0;
        for slot in each(at_leaves) {
            let walk = &mut walks[slot];
            let leaf = tree.leaf(simd, walk.link, room);
            if P::KEEPS_NOTES {
                walk.limit = walk.probe.note(simd, (walk.link, &leaf), walk.limit);
                continue;
            }
            let (floors, lanes) = walk.probe.triangles(simd, &leaf, walk.limit);
            (walk.floors, walk.lanes) = (floors.values(), lanes);
            passed |= u32::from(walk.lanes != 0) << slot;
        }
        for slot in each(passed) {
            let Walk { pile, floors, probe, limit, link, lanes, index } = &mut walks[slot];
            if *lanes >> EIGHT != 0 {
                // Of a search for any hit, only whether there is one is read.
                batch.take_hits(*index, &[Hit { id: 0, t: 0.0 }]);
                pile.clear();
                continue;
            }
            let leaf = tree.leaf(simd, *link, room);
            if !visit_lanes(
                &leaf,
                (floors, *lanes),
                |most| probe.floor_limit(most),
                limit,
                |it| batch.visit(*index, it),
            ) {
                pile.clear();
            }
        }
        // Short loops let the processor look ahead to the next walk.
        (over, at_nodes, at_leaves) = (given_up, 0, 0);
        for slot in each(running) {
            let walk = &mut walks[slot];
            let (is_wanted, owner, lane) = walk.pile.pop(simd, walk.limit);
            (walk.link, walk.lanes) = (Link(owner), lane as u32);
            over |= u32::from(!is_wanted & walk.pile.is_empty()) << slot;
            at_nodes |= u32::from(is_wanted) << slot;
        }
        for slot in each(at_nodes) {
            let walk = &mut walks[slot];
            walk.link = tree.child(walk.link, walk.lanes as usize);
            at_leaves |= u32::from(walk.link.is_leaf()) << slot;
        }
        at_nodes ^= at_leaves;
    }
}
