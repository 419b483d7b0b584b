//! What a mesh and a height field have in common.

use super::grid::Grid;
use super::inside::Closure;
use super::node::Local;
use super::soup::Soup;
use super::tree::Tree;
use super::walk::Ground;
use crate::error::Error;
use crate::shape::Aabb;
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
        let root = self.tree().owned_node(self.tree().root());
        self.bounds = root.children().fold(Aabb::EMPTY, |all, (_, aabb)| all.union(&aabb));
        self.ground = Ground::new(&self.bounds, self.len());
        self.closure = Lazy::default();
        self.digest = match &self.store {
            Store::Soup(soup) => soup.digest(),
            Store::Grid(grid) => grid.digest(),
        };
    }

    #[inline(always)]
    pub(super) fn tree(&self) -> Tree<'_> {
        match &self.store {
            Store::Soup(soup) => soup.tree(),
            Store::Grid(grid) => Tree::of_grid(grid),
        }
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
