//! What is counted, and how a test reads it.

use core::cell::RefCell;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    /// Nodes of a tree that were opened.
    pub visits: usize,
    /// Objects, boxes around objects, and pairs that a kernel tested. Padding counts.
    pub lanes: usize,
    /// Leaves of a mesh whose triangles a kernel tested.
    pub leaves: usize,
    /// Lanes that a kernel's verdict left open.
    pub unsure: usize,
    /// Objects that a query put to its scalar test, for that reason or any other.
    pub scalar: usize,
    /// Objects that a kernel for whole tiles settled.
    pub tiled: usize,
    /// Objects that were culled by mirrored planes.
    pub mirrored: usize,
    /// Oriented boxes that were culled by their edges, and not by their centres or bounds alone.
    pub oriented: usize,
    /// Rays that a packet carried to their end.
    pub packed: usize,
    /// Loops over a batch's searches, and the visits that were made in them.
    pub rounds: usize,
    pub steps: usize,
    /// Parts that were offered to other threads.
    pub shared: usize,
    /// Movers that a tree was made for.
    pub indexed: usize,
    /// Objects that views went through without a tree.
    pub streamed: usize,
    /// Pairs that a broadphase linked to their objects.
    pub linked: usize,
}

thread_local!(pub(crate) static COUNTS: RefCell<Counts> = RefCell::default());

/// What `work` does on this thread. Calls do not nest.
pub(crate) fn counted(work: impl FnOnce()) -> Counts {
    COUNTS.take();
    work();
    COUNTS.take()
}

/// The nodes that `work` opens on this thread.
pub(crate) fn visits(work: impl FnOnce()) -> usize {
    counted(work).visits
}
