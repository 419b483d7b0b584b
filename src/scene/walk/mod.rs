//! Ways through the tree.
//!
//! Queries that say yes or no go by lanes, in [`region`]; those that want the least values go
//! nearest first, in [`ordered`]. The other files run batches of the same searches in ways that
//! keep the processor busier. No walk allocates or recurses, and no stack can overflow: the tree's
//! height is bounded.

mod reached;

pub(crate) mod boxes;
pub(crate) mod leaf;
pub(crate) mod region;

pub(super) mod blockers;
pub(super) mod interleaved;
pub(super) mod ordered;
pub(super) mod overlaps;
pub(super) mod packet;
pub(super) mod searches;
pub(super) mod select;

/// Counts a node test, so that unit tests can judge cost without a clock.
#[inline(always)]
pub(crate) fn count_visit() {
    #[cfg(test)]
    VISITS.set(VISITS.get() + 1);
}

#[cfg(test)]
thread_local!(static VISITS: core::cell::Cell<usize> = const { core::cell::Cell::new(0) });

/// The nodes that `work` tests on this thread.
#[cfg(test)]
pub(crate) fn visits(work: impl FnOnce()) -> usize {
    let before = VISITS.get();
    work();
    VISITS.get() - before
}
