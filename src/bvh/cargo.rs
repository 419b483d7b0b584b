//! What a tree's owner keeps beside the boxes.

use super::{Node, Slot};

/// Data by slot. The tree tells it of every entry that moves, and never looks inside.
pub(crate) trait Cargo: Default + Sync {
    /// All that is kept for one object, while it is out of the tree.
    type Load: Send + Sync;

    /// Whether no object has a load that its box and its item would not give back.
    fn is_bare(&self) -> bool;

    /// Notes where the object with this item now lies.
    fn placed(&mut self, item: u32, slot: Slot);

    /// [`placed`](Self::placed), for the `items` in the low lanes of a leaf.
    fn filled(&mut self, leaf: u32, items: &[u32]);

    /// Starts loading what a test of the object at `slot` reads.
    fn prefetch(&self, slot: Slot);

    fn load(&self, slot: Slot) -> Self::Load;

    fn store(&mut self, slot: Slot, load: &Self::Load);

    /// Copies between two slots of the same height.
    fn copy(&mut self, from: Slot, to: Slot);

    /// Sums up the `lanes` of a child in its `slot` in the parent. Returns whether that changed.
    fn summarise(&mut self, child: (u32, &Node), is_leaf: bool, lanes: u32, slot: Slot) -> bool;

    /// Forgets the lanes of a node from `first` on.
    fn vacate(&mut self, node: u32, first: usize);

    /// Forgets a node that has been freed.
    fn release(&mut self, node: u32);

    /// Forgets all nodes, and keeps the memory.
    fn restart(&mut self);
}
