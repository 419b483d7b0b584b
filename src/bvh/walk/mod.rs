//! Ways through a tree, whatever its leaves hold.
//!
//! Queries that say yes or no go by lanes, in [`region`]. Those that want the least values go
//! nearest first, in [`ordered`]. [`join`] finds the boxes of two trees that meet. The other two
//! run batches in ways that keep the processor busier. No walk allocates, and no stack can
//! overflow: a tree's height is bounded.

pub(crate) mod frontier;
pub(crate) mod interleaved;
pub(crate) mod join;
pub(crate) mod ordered;
pub(crate) mod region;

/// Counts a node test.
#[inline(always)]
pub(crate) fn count_visit() {
    crate::counts::count!(visits += 1);
}
