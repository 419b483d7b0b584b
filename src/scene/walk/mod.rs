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

/// Counts a node test.
#[inline(always)]
pub(crate) fn count_visit() {
    crate::counts::count!(visits += 1);
}
