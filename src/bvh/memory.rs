//! Keeping a tree's memory in step with its objects.
//!
//! How many nodes there are follows from the edits alone, since it shows in the order of results.
//! How much spare memory lies behind them changes nothing. A clone shares the nodes.

use super::build::nodes_for;
use super::{Bvh, Cargo, Node};
use crate::threads::Threads;

impl<C: Cargo> Bvh<C> {
    /// The bytes of the nodes, free ones included, and of all the room for nodes.
    pub fn node_bytes(&self) -> [usize; 2] {
        [self.nodes.len(), self.nodes.capacity()].map(|count| count * size_of::<Node>())
    }

    /// Whether most objects have gone, so that the nodes are mostly free or nearly empty. The
    /// removals have then paid for a new build.
    pub(super) fn is_hollow(&self) -> bool {
        self.nodes.len() > 4 * nodes_for(self.objects)
    }

    /// Builds a committed tree anew, if that takes fewer nodes.
    pub fn compact(&mut self) {
        if self.nodes.len() > nodes_for(self.objects) {
            self.rebuild(Threads::One);
        }
    }

    /// Frees spare memory, but for the cargo's.
    pub fn release(&mut self) {
        self.nodes.shrink_to_fit();
        self.links.shrink_to_fit();
        self.homes.shrink_to_fit();
        self.worn.shrink_to_fit();
        let lists = [&mut self.free, &mut self.pending, &mut self.invalid, &mut self.grafts];
        lists.into_iter().chain(&mut self.dirty).for_each(|list| list.shrink_to_fit());
        self.scratch = Default::default();
    }
}

impl<C: Cargo + Clone> Clone for Bvh<C> {
    fn clone(&self) -> Self {
        Self {
            nodes: self.nodes.clone(),
            links: self.links.clone(),
            homes: self.homes.clone(),
            cargo: self.cargo.clone(),
            objects: self.objects,
            root: self.root,
            free: self.free.clone(),
            pending: self.pending.clone(),
            invalid: self.invalid.clone(),
            grafts: self.grafts.clone(),
            dirty: self.dirty.clone(),
            worn: self.worn.clone(),
            credit: self.credit,
            is_rebuilding: self.is_rebuilding,
            scratch: Default::default(),
        }
    }
}
