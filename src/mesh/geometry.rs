//! What a mesh and a height field have in common.

use super::grid::Grid;
use super::inside::Closure;
use super::node::{Leaf, Link, Local, Node, Words};
use super::soup::Soup;
use super::walk::Ground;
use crate::error::Error;
use crate::shape::Aabb;
use crate::simd::EIGHT;
use crate::threads::Lazy;

#[derive(Clone)]
pub struct Geometry {
    pub(super) store: Store,
    pub(super) bounds: Aabb,
    pub(super) ground: Ground,
    /// A hash of the triangles and their layers.
    pub(super) digest: u64,
    /// Worked out when it is first asked about its inside.
    pub(super) closure: Lazy<Option<Result<Closure, Error>>>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Store {
    Soup(Soup),
    Grid(Grid),
}

/// Where a height field puts the node and the leaf that were asked for.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Room {
    node: Node,
    words: Words,
}

impl Geometry {
    pub(super) fn new(store: Store) -> Self {
        let mut geometry = Self {
            store,
            bounds: Aabb::EMPTY,
            ground: Ground::default(),
            digest: 0,
            closure: Lazy::default(),
        };
        geometry.edit(|_| ());
        geometry
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Store)) {
        change(&mut self.store);
        self.bounds = self.owned_node(self.root()).enclose();
        self.ground = Ground::new(&self.bounds, self.len());
        self.closure = Lazy::default();
        self.digest = match &self.store {
            Store::Soup(soup) => soup.digest(),
            Store::Grid(grid) => grid.digest(),
        };
    }

    /// It is never a leaf.
    #[inline(always)]
    pub(super) fn root(&self) -> Link {
        match &self.store {
            Store::Soup(_) => Link(0),
            Store::Grid(grid) => grid.root(),
        }
    }

    #[inline(always)]
    pub(super) fn node<'a>(&'a self, link: Link, room: &'a mut Option<Room>) -> &'a Node {
        match &self.store {
            Store::Soup(soup) => &soup.nodes[link.0 as usize],
            Store::Grid(grid) => {
                let node = &mut room.get_or_insert_with(bytemuck::Zeroable::zeroed).node;
                grid.fill_node(link, node);
                node
            }
        }
    }

    #[inline(always)]
    pub(super) fn leaf<'a>(&'a self, link: Link, room: &'a mut Option<Room>) -> Leaf<'a> {
        match &self.store {
            Store::Soup(soup) => soup.leaf(link),
            Store::Grid(grid) => {
                grid.fill_leaf(link, &mut room.get_or_insert_with(bytemuck::Zeroable::zeroed).words)
            }
        }
    }

    /// What is in a `lane` of the node at `link`.
    #[inline(always)]
    pub(super) fn child(&self, link: Link, lane: usize) -> Link {
        match &self.store {
            Store::Soup(soup) => soup.nodes[link.0 as usize].links[lane % EIGHT],
            Store::Grid(grid) => grid.child(link, lane),
        }
    }

    /// Starts loading a mesh's node or leaf.
    #[inline(always)]
    pub(super) fn prefetch(&self, link: Link) {
        if let Store::Soup(soup) = &self.store {
            soup.prefetch(link);
        }
    }

    #[inline(never)]
    pub(super) fn owned_node(&self, link: Link) -> Node {
        *self.node(link, &mut None)
    }

    /// One more than the greatest index of a triangle.
    pub(crate) fn len(&self) -> usize {
        match &self.store {
            Store::Soup(soup) => soup.len(),
            Store::Grid(grid) => grid.len(),
        }
    }

    pub(super) fn local(&self, index: u32) -> Option<Local> {
        match &self.store {
            Store::Soup(soup) => soup.triangle(index),
            Store::Grid(grid) => grid.triangle(index),
        }
    }

    /// Takes a triangle that there is.
    #[inline]
    pub(super) fn layers(&self, index: u32) -> u32 {
        match &self.store {
            Store::Soup(soup) => soup.layers(index),
            Store::Grid(grid) => grid.layers(index),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let own = 2 * size_of::<usize>() + size_of::<Self>();
        own + match &self.store {
            Store::Soup(soup) => soup.bytes(),
            Store::Grid(grid) => grid.bytes(),
        }
    }
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self, other) || self.digest == other.digest && self.store == other.store
    }
}
