//! Many ordered searches at once.
//!
//! One search is a chain of waits: for a node to arrive from memory, and for a branch that cannot
//! be predicted. Here a few dozen searches each take one step in turn, sorted by the kind of step.
//! Every loop then does one thing to independent data, and the processor overlaps the waits.

use core::hint::select_unpredictable;

use super::ordered::{Search, Step, Trail};
use crate::scene::tree::Tree;
use crate::simd::{Simd, set_bits};

/// Searches in flight: enough to make the loops long, and few enough for the first-level cache.
const WIDTH: usize = 32;

/// Where searches come from and where their results go.
pub(in crate::scene) trait Batch<S: Simd> {
    type Search: Search<S>;

    fn next(&mut self) -> Option<Self::Search>;

    fn finish(&mut self, search: &Self::Search);
}

/// The searches that need each kind of [`Step`], as bits.
#[derive(Default)]
struct Queues {
    open: u32,
    visit: u32,
    resume: u32,
    done: u32,
}

impl Queues {
    #[inline(always)]
    fn push(&mut self, step: Step, search: usize) {
        let bit = |wanted: Step| u32::from(step == wanted) << search;
        self.open |= bit(Step::Open);
        self.visit |= bit(Step::Visit);
        self.resume |= bit(Step::Resume);
        self.done |= bit(Step::Done);
    }
}

/// Empties a queue. A search that is pushed back meanwhile waits for the next round.
#[inline(always)]
fn take(queue: &mut u32) -> impl Iterator<Item = usize> + use<> {
    set_bits(core::mem::take(queue)).map(|index| index % WIDTH)
}

#[inline(always)]
pub(in crate::scene) fn run<S: Simd, B: Batch<S>>(simd: S, tree: &Tree, batch: &mut B)
where
    B::Search: Copy,
{
    let Some(root) = tree.root() else {
        while let Some(search) = batch.next() {
            batch.finish(&search);
        }
        return;
    };
    let Some(first) = batch.next() else { return };
    let (mut searches, mut trails, mut queues) =
        ([first; WIDTH], [Trail::NEW; WIDTH], Queues::default());
    let mut running = 0;
    while running < WIDTH {
        trails[running].start(root);
        queues.push(Step::Open, running);
        running += 1;
        match searches.get_mut(running).and_then(|slot| Some((slot, batch.next()?))) {
            Some((slot, search)) => *slot = search,
            None => break,
        }
    }
    while running > 0 {
        // Short loops overlap better than one long one, so even a step is cut in three.
        for index in take(&mut { queues.open }) {
            trails[index].open(simd, tree, &searches[index], root.1);
        }
        queues.resume |= core::mem::take(&mut queues.open);
        for index in take(&mut queues.resume) {
            queues.push(trails[index].pick(simd, tree, &searches[index], root.1), index);
        }
        for index in take(&mut { queues.open }) {
            trails[index].prefetch(tree);
        }
        if !tree.extras.is_plain() {
            set_bits(queues.visit).for_each(|index| trails[index % WIDTH].prefetch_shape(tree));
        }
        for index in take(&mut queues.visit) {
            let over = trails[index].visit(simd, tree, &mut searches[index]);
            queues.push(select_unpredictable(over, Step::Done, Step::Resume), index);
        }
        for index in take(&mut queues.done) {
            batch.finish(&searches[index]);
            if let Some(search) = batch.next() {
                searches[index] = search;
                trails[index].start(root);
                queues.push(Step::Open, index);
            } else {
                running -= 1;
            }
        }
    }
}
