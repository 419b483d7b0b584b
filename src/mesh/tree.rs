//! The nodes and leaves of either kind of geometry, by their links.

use bytemuck::Zeroable;

use super::grid::Grid;
use super::node::{Boxes, Leaf, Link, Node, ROWS, Words};
use crate::simd::{EIGHT, Simd, SimdLevel, dispatch, prefetch_at};

/// It is small enough for a walk to keep in registers.
#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    nodes: &'a [Node],
    /// The leaves one after another, and room to read a full one from the last.
    words: &'a [u32],
    /// If there is one, it has neither of those.
    grid: Option<&'a Grid>,
}

/// Where a height field puts the node and the leaf that were asked for.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Room {
    node: Node,
    words: Words,
}

impl<'a> Tree<'a> {
    #[inline(always)]
    pub fn new(nodes: &'a [Node], words: &'a [u32]) -> Self {
        Self { nodes, words, grid: None }
    }

    #[inline(always)]
    pub fn of_grid(grid: &'a Grid) -> Self {
        Self { nodes: &[], words: &[], grid: Some(grid) }
    }

    /// It is never a leaf.
    #[inline(always)]
    pub fn root(self) -> Link {
        self.grid.map_or(Link(0), Grid::root)
    }

    #[inline(always)]
    fn grid(self) -> &'a Grid {
        self.grid.expect("a link leads somewhere")
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn node<'r, S: Simd>(self, simd: S, link: Link, room: &'r mut Option<Room>) -> &'r Node
    where
        'a: 'r,
    {
        if let Some(node) = self.nodes.get(link.0 as usize) {
            return node;
        }
        let node = &mut room.get_or_insert_with(Room::zeroed).node;
        self.grid().fill_boxes(simd, link, &mut node.bounds);
        node.links = self.grid().links(link);
        node
    }

    /// The same without its links.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn boxes<'r, S: Simd>(self, simd: S, link: Link, room: &'r mut Option<Room>) -> &'r Boxes
    where
        'a: 'r,
    {
        if let Some(node) = self.nodes.get(link.0 as usize) {
            return &node.bounds;
        }
        let bounds = &mut room.get_or_insert_with(Room::zeroed).node.bounds;
        self.grid().fill_boxes(simd, link, bounds);
        bounds
    }

    #[inline(never)]
    pub fn owned_node(self, link: Link) -> Node {
        dispatch!(SimdLevel::best(), simd => *self.node(simd, link, &mut None))
    }

    /// The leaf of a mesh.
    #[inline(always)]
    pub fn stored_leaf(self, link: Link) -> Option<Leaf<'a>> {
        let (first, last) = (ROWS * link.places().start, link.0 % EIGHT as u32);
        let words = self.words.get(first..first + ROWS * EIGHT)?.first_chunk()?;
        Some(Leaf { words, last, lanes: (2 << last) - 1 })
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn leaf<'r, S: Simd>(self, simd: S, link: Link, room: &'r mut Option<Room>) -> Leaf<'r>
    where
        'a: 'r,
    {
        match self.stored_leaf(link) {
            Some(leaf) => leaf,
            None => {
                self.grid().fill_leaf(simd, link, &mut room.get_or_insert_with(Room::zeroed).words)
            }
        }
    }

    /// The same outside a kernel.
    #[inline(always)]
    pub fn any_leaf<'r>(self, link: Link, room: &'r mut Option<Room>) -> Leaf<'r>
    where
        'a: 'r,
    {
        #[inline(never)]
        fn filled<'r>(grid: &Grid, link: Link, room: &'r mut Option<Room>) -> Leaf<'r> {
            let words = &mut room.get_or_insert_with(Room::zeroed).words;
            dispatch!(SimdLevel::best(), simd => grid.fill_leaf(simd, link, words))
        }
        self.stored_leaf(link).unwrap_or_else(|| filled(self.grid(), link, room))
    }

    /// What is in a `lane` of the node at `link`. It starts to load a mesh's.
    #[inline(always)]
    pub fn child(self, link: Link, lane: usize) -> Link {
        let Some(node) = self.nodes.get(link.0 as usize) else {
            return self.grid().child(link, lane);
        };
        self.prefetch(node.links[lane % EIGHT]);
        node.links[lane % EIGHT]
    }

    /// Starts loading a mesh's node or leaf.
    #[inline(always)]
    pub fn prefetch(self, child: Link) {
        let leaf = self.words.as_ptr().wrapping_add(ROWS * child.places().start);
        let node = self.nodes.as_ptr().wrapping_add(child.0 as usize);
        prefetch_at(core::hint::select_unpredictable(
            child.is_leaf(),
            leaf.cast::<Words>(),
            node.cast(),
        ));
    }
}
