//! How a mesh keeps its triangles.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::node::{Link, Local, Node, ROWS};
use super::tree::Tree;
use super::{DEFAULT_TRIANGLE_LAYERS, Mesh, build, digest};
use crate::bvh::Item;
use crate::error::{self, Error};
use crate::shape::Aabb;
use crate::shape::float::{max, min, three};
use crate::simd::EIGHT;
use crate::threads::Threads;

/// Triangles in no particular arrangement, and a tree over them.
#[derive(Clone)]
pub(super) struct Soup {
    nodes: Vec<Node>,
    /// The leaves, one after another, and room to read a full one from the last.
    words: Vec<u32>,
    /// Of each triangle, the bits of its leaf's link, and then three for its lane.
    places: Vec<u32>,
    /// The corners' vertices in the order of the leaves, each in as few bytes as the greatest
    /// needs.
    indices: Vec<u8>,
    vertex_count: usize,
    /// Of each triangle, unless all have the default.
    pub layers: Vec<u32>,
}

pub(super) struct Parts<'a> {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    pub nodes: &'a [Node],
    pub order: Vec<u32>,
}

/// The index with that `number`, among some of `width` bytes.
#[inline(always)]
fn index(indices: &[u8], width: usize, number: usize) -> u32 {
    let bytes = indices[number * width..].first_chunk().expect("the indices are padded");
    u32::from_le_bytes(*bytes) & u32::MAX >> (32 - 8 * width)
}

#[inline(always)]
fn bounds([a, b, c]: [[f32; 3]; 3]) -> Aabb {
    Aabb { min: three(|k| min(min(a[k], b[k]), c[k])), max: three(|k| max(max(a[k], b[k]), c[k])) }
}

fn check(vertices: &[[f32; 3]]) -> Result<(), Error> {
    match vertices.iter().position(|vertex| error::finite("vertex", vertex).is_err()) {
        Some(index) => Err(Error::NotFiniteAt { what: "vertex", index }),
        None => Ok(()),
    }
}

impl Soup {
    pub fn new(
        vertices: &[[f32; 3]],
        triangles: &[[u32; 3]],
        threads: Threads,
    ) -> Result<Self, Error> {
        check(vertices)?;
        let mut items = Vec::with_capacity(triangles.len());
        for (triangle, corners) in triangles.iter().enumerate() {
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= vertices.len()) {
                return Err(Error::NoSuchVertex { triangle, index, vertices: vertices.len() });
            }
            let aabb = bounds(three(|k| vertices[corners[k] as usize]));
            items.push(Item::new(&aabb, triangle as u32, triangle as u32));
        }
        let nodes = build::build(&mut items, threads);
        let order: Vec<_> = items.into_iter().map(|item| item.id).collect();
        Ok(Self::of_tree(vertices, triangles, nodes, &order))
    }

    /// Takes sound `nodes`, whose boxes it works out, and the triangles' `order` in their leaves.
    pub fn of_tree(
        vertices: &[[f32; 3]],
        triangles: &[[u32; 3]],
        nodes: Vec<Node>,
        order: &[u32],
    ) -> Self {
        let mut soup = Self {
            nodes,
            words: vec![0; ROWS * (triangles.len() + EIGHT)],
            places: vec![0; triangles.len()],
            indices: Vec::new(),
            vertex_count: vertices.len(),
            layers: Vec::new(),
        };
        let width = soup.index_width();
        soup.indices = vec![0; 3 * width * order.len() + size_of::<u32>()];
        for (place, &triangle) in order.iter().enumerate() {
            for (corner, index) in triangles[triangle as usize].into_iter().enumerate() {
                soup.indices[(3 * place + corner) * width..][..4]
                    .copy_from_slice(&index.to_le_bytes());
            }
        }
        for leaf in soup.nodes.iter().flat_map(|node| node.links).filter(|link| link.is_leaf()) {
            let range = leaf.places();
            for (lane, &triangle) in order[range.clone()].iter().enumerate() {
                soup.words[ROWS * range.end - range.len() + lane] = triangle;
                soup.places[triangle as usize] = leaf.0 << EIGHT.ilog2() | lane as u32;
            }
        }
        soup.fit(vertices);
        soup
    }

    /// What [`of_tree`](Self::of_tree) would make it of. A vertex that no triangle has is zero.
    pub fn parts(&self) -> Parts<'_> {
        let mut vertices = vec![[0.0; 3]; self.vertex_count];
        let (mut triangles, mut order) = (Vec::with_capacity(self.len()), vec![0; self.len()]);
        for (triangle, &place) in (0..).zip(&self.places) {
            let place = Link(place >> EIGHT.ilog2()).places().start + place as usize % EIGHT;
            let indices =
                three(|corner| index(&self.indices, self.index_width(), 3 * place + corner));
            let corners = self.triangle(triangle).expect("it is there").corners;
            (0..3).for_each(|k| vertices[indices[k] as usize] = corners[k].into());
            triangles.push(indices);
            order[place] = triangle;
        }
        Parts { vertices, triangles, nodes: &self.nodes, order }
    }

    fn index_width(&self) -> usize {
        (self.vertex_count.saturating_sub(1).max(1).ilog2() as usize / 8 + 1).min(size_of::<u32>())
    }

    /// Refuses what [`fit`](Self::fit) cannot take.
    pub fn check_vertices(&self, vertices: &[[f32; 3]]) -> Result<(), Error> {
        error::length_is("vertices", vertices.len(), self.vertex_count)?;
        check(vertices)
    }

    /// Gives the triangles their corners, and the nodes their boxes.
    pub fn fit(&mut self, vertices: &[[f32; 3]]) {
        for node in (0..self.nodes.len()).rev() {
            for (lane, link) in self.nodes[node].links.into_iter().enumerate() {
                let aabb = match link {
                    Link(0) => continue,
                    _ if link.is_leaf() => self.fit_leaf(link.places(), vertices),
                    Link(child) => self.nodes[child as usize].enclose(),
                };
                self.nodes[node].set_aabb(lane, &aabb);
            }
        }
    }

    #[inline(always)]
    fn fit_leaf(&mut self, range: Range<usize>, vertices: &[[f32; 3]]) -> Aabb {
        let (width, mut all) = (self.index_width(), Aabb::EMPTY);
        let words = &mut self.words[ROWS * range.start..ROWS * range.end];
        for (lane, place) in range.clone().enumerate() {
            let corners =
                three(|corner| vertices[index(&self.indices, width, 3 * place + corner) as usize]);
            for (row, value) in corners.as_flattened().iter().enumerate() {
                words[row * range.len() + lane] = (value + 0.0).to_bits();
            }
            all = all.union(&bounds(corners));
        }
        Aabb { min: three(|k| all.min[k] + 0.0), max: three(|k| all.max[k] + 0.0) }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    pub fn tree(&self) -> Tree<'_> {
        Tree::new(&self.nodes, &self.words)
    }

    pub fn triangle(&self, index: u32) -> Option<Local> {
        const { assert!(Mesh::MAX_TRIANGLES as u64 * (EIGHT * EIGHT) as u64 <= 1 << 32) };
        let place = *self.places.get(index as usize)?;
        Some(self.tree().stored_leaf(Link(place >> EIGHT.ilog2()))?.triangle(place as usize))
    }

    #[inline]
    pub fn layers(&self, index: u32) -> u32 {
        self.layers.get(index as usize).copied().unwrap_or(DEFAULT_TRIANGLE_LAYERS)
    }

    pub fn digest(&self) -> u64 {
        digest(digest(0, &self.words), &self.layers)
    }

    pub fn bytes(&self) -> usize {
        let words = self.words.capacity() + self.places.capacity() + self.layers.capacity();
        self.nodes.capacity() * size_of::<Node>()
            + words * size_of::<u32>()
            + self.indices.capacity()
    }
}

/// The same triangles in the same leaves.
impl PartialEq for Soup {
    fn eq(&self, other: &Self) -> bool {
        (&self.words, &self.places, &self.layers) == (&other.words, &other.places, &other.layers)
    }
}
