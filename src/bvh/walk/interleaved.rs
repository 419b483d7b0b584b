//! Many ordered searches at once.
//!
//! One search is a chain of waits: for a node to arrive from memory, and for a branch that cannot
//! be predicted. Here a few dozen searches each take one step in turn, sorted by the kind of step.
//! Every loop then does one thing to independent data, and the processor overlaps the waits.

use super::ordered::{Search, Trail};
use crate::bvh::{Bvh, Cargo, Slot};
use crate::counts::count;
use crate::simd::{Ints, LANES, Simd, set_bits};

/// Searches in flight: enough to make the loops long, and few enough for the first-level cache.
const WIDTH: usize = 2 * LANES;

/// The searches whose blockers are noted, as bits.
const SAMPLED: u32 = 0b1111;

/// Where searches come from and where their results go.
pub(crate) trait Batch<S: Simd, C: Cargo> {
    type Search: Search<S, C>;

    fn next(&mut self) -> Option<Self::Search>;

    /// Whether a search is over as soon as any object's box passes.
    fn any_box_will_do(&self, _: &Bvh<C>) -> bool {
        false
    }

    /// Is shown some of the objects that end a search for that reason.
    fn note_blocker(&mut self, _: &Bvh<C>, _: Slot) {}

    /// `cut_short` says that the search ended for that reason.
    fn finish(&mut self, search: &Self::Search, cut_short: bool);
}

#[inline(always)]
fn each(searches: u32) -> impl Iterator<Item = usize> {
    set_bits(searches).map(|index| index % WIDTH)
}

/// The searches that are on `level`, as bits.
#[inline(always)]
fn on_level<S: Simd>(simd: S, levels: &[u32; WIDTH], level: u32) -> u32 {
    let [low, high] = levels.as_chunks().0 else { unreachable!("the width is two blocks") };
    Ints::load(simd, low).eq(level).bits() | Ints::load(simd, high).eq(level).bits() << LANES
}

#[inline(always)]
pub(crate) fn run<S: Simd, C: Cargo, B: Batch<S, C>>(simd: S, tree: &Bvh<C>, batch: &mut B)
where
    B::Search: Copy,
{
    let Some(root) = tree.root() else {
        while let Some(search) = batch.next() {
            batch.finish(&search, false);
        }
        return;
    };
    let Some(first) = batch.next() else { return };
    let mut trails = [Trail::NEW; WIDTH];
    let top = trails.iter_mut().fold(0, |_, trail| trail.start(root));
    let mut searches = [first; WIDTH];
    let mut levels = [top; WIDTH];
    // Sets of searches, as bits: those in flight, and those that have just entered a node.
    let mut running = 1u32;
    for (index, slot) in searches.iter_mut().enumerate().skip(1) {
        let Some(search) = batch.next() else { break };
        (*slot, running) = (search, running | 1 << index);
    }
    let mut entered = running;
    let hasty = if batch.any_box_will_do(tree) { u32::MAX } else { 0 };
    while running != 0 {
        count!(rounds += 1, steps += entered.count_ones());
        for index in each(entered) {
            // Most leaves hold nothing wanted, and it needs no pick to leave them.
            let passed = trails[index].open(simd, tree, &searches[index], levels[index]);
            levels[index] += u32::from(!passed);
        }
        if B::Search::has_clear_misses(tree) {
            for index in each(entered & on_level(simd, &levels, 1)) {
                let misses = searches[index].clear_misses(simd, tree, trails[index].item(1));
                levels[index] += u32::from(!trails[index].drop(simd, misses));
            }
        }
        let cut_short = core::mem::take(&mut entered) & hasty & on_level(simd, &levels, 1);
        for index in each(running & !cut_short & !on_level(simd, &levels, top + 1)) {
            let wanted = u32::from(trails[index].pick(simd, tree, &searches[index], levels[index]));
            levels[index] = levels[index] + 1 - 2 * wanted;
            entered |= wanted << index;
        }
        let (visiting, mut over) = (on_level(simd, &levels, 0), on_level(simd, &levels, top + 1));
        entered &= !visiting;
        if !tree.cargo.is_bare() {
            each(visiting).for_each(|index| tree.cargo.prefetch(trails[index].picked(0)));
        }
        each(entered).for_each(|index| tree.prefetch(trails[index].item(levels[index])));
        for index in each(visiting) {
            over |= u32::from(trails[index].visit(simd, tree, &mut searches[index])) << index;
            levels[index] = 1;
        }
        for index in each(cut_short & SAMPLED) {
            trails[index].pick(simd, tree, &searches[index], 1);
            batch.note_blocker(tree, trails[index].picked(0));
        }
        for index in each((over | cut_short) & running) {
            batch.finish(&searches[index], cut_short >> index & 1 == 1);
            levels[index] = top;
            match batch.next() {
                Some(search) => (searches[index], entered) = (search, entered | 1 << index),
                None => running &= !(1 << index),
            }
        }
    }
}
