//! What a tree's owner keeps beside the boxes.

use super::{Node, Slot};

/// Data by slot. The tree tells it of every entry that moves, and never looks inside.
pub(crate) trait Cargo: Default + Sync {
    type Stash: Stash<Self>;

    /// Whether no object has a load that its box and its item would not give back.
    fn is_bare(&self) -> bool;

    /// Notes where the object with this item now lies.
    fn placed(&mut self, item: u32, slot: Slot);

    /// [`placed`](Self::placed), for the `items` in the low lanes of a leaf.
    fn filled(&mut self, leaf: u32, items: &[u32]);

    /// Starts loading what a test of the object at `slot` reads.
    fn prefetch(&self, slot: Slot);

    /// Copies an object's load from another tree.
    fn import(&mut self, other: &Self, from: Slot, to: Slot);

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

/// The loads of objects while they are out of their tree, by the order in which they came.
pub(crate) trait Stash<C>: Default + Send + Sync {
    /// Empties it, and makes room for so many loads of a `cargo`.
    fn reset(&mut self, cargo: &C, count: usize);

    fn push(&mut self, cargo: &C, slot: Slot);

    /// Starts loading one, if there is one of that number.
    fn prefetch(&self, number: usize);

    /// Gives one back to the cargo that it came from. If that was bare, any number will do.
    fn restore(&self, number: usize, cargo: &mut C, slot: Slot);
}
