//! What a walk sees of a mesh or a height field: nodes of eight boxes, and leaves of eight
//! triangles.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use crate::shape::float::three;
use crate::shape::{Aabb, Facet};
use crate::simd::{EIGHT, Octet, Simd};

/// A node or a leaf. Each kind of geometry has its own use for the bits below the top one.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Link(pub u32);

impl Link {
    pub const LEAF: u32 = 1 << 31;

    /// To the leaf of a mesh that holds one to eight triangles, by their places in the order of the
    /// leaves.
    pub fn to_leaf(places: Range<usize>) -> Self {
        Self(Self::LEAF | (places.start * EIGHT + places.len() - 1) as u32)
    }

    #[inline(always)]
    pub fn places(self) -> Range<usize> {
        let bits = (self.0 & !Self::LEAF) as usize;
        bits / EIGHT..bits / EIGHT + bits % EIGHT + 1
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 >= Self::LEAF
    }
}

/// The least x, y and z of eight boxes, and the greatest. A lane that is not in use holds the empty
/// box.
pub(super) type Boxes = [[f32; EIGHT]; 6];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Node {
    pub bounds: Boxes,
    pub links: [Link; EIGHT],
}

impl Node {
    pub const EMPTY: Self = {
        let [low, high] = [[f32::INFINITY; EIGHT], [f32::NEG_INFINITY; EIGHT]];
        Self { bounds: [low, low, low, high, high, high], links: [Link(0); EIGHT] }
    };

    #[inline]
    pub fn aabb(&self, lane: usize) -> Aabb {
        Aabb {
            min: three(|k| self.bounds[k][lane % EIGHT]),
            max: three(|k| self.bounds[k + 3][lane % EIGHT]),
        }
    }

    #[inline]
    pub fn set_aabb(&mut self, lane: usize, aabb: &Aabb) {
        let values = bytemuck::cast_ref::<_, [f32; 6]>(aabb);
        self.bounds.iter_mut().zip(values).for_each(|(row, &value)| row[lane % EIGHT] = value);
    }

    /// The links in use, with their boxes.
    pub fn children(&self) -> impl Iterator<Item = (Link, Aabb)> {
        (0..EIGHT).map(|lane| (self.links[lane], self.aabb(lane))).filter(|it| it.1.is_valid())
    }

    /// The box around its boxes.
    #[inline]
    pub fn enclose(&self) -> Aabb {
        (0..EIGHT).fold(Aabb::EMPTY, |all, lane| all.union(&self.aabb(lane)))
    }
}

/// The rows of a leaf: the x, y and z of each corner, and the triangles' indices.
pub(super) const ROWS: usize = 10;

/// Room for a full leaf.
pub(super) type Words = [u32; ROWS * EIGHT];

/// Up to eight triangles, row by row. Rows are only as long as the leaf, so no memory is wasted,
/// and a register that is loaded from one ends in the next.
#[derive(Clone, Copy)]
pub(super) struct Leaf<'a> {
    pub words: &'a Words,
    /// The length of a row, less one.
    pub last: u32,
    /// The lanes in use, as bits.
    pub lanes: u32,
}

/// An index of this type needs no bounds check.
#[derive(Clone, Copy, Default)]
#[repr(u32)]
pub(super) enum Axis {
    #[default]
    X,
    Y,
    Z,
}

/// A triangle where its mesh has it.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub corners: [Vec3A; 3],
    pub index: u32,
}

impl Local {
    /// Where there is no transform.
    #[inline(always)]
    pub fn facet(&self) -> Facet {
        let [a, b, c] = three(|k| self.corners[k].abs());
        Facet {
            corners: three(|k| self.corners[k].as_dvec3()),
            terms: a.max(b).max(c).as_dvec3(),
            index: self.index,
        }
    }
}

impl Leaf<'_> {
    #[inline(always)]
    fn start(&self, row: usize) -> usize {
        row * (self.last as usize % EIGHT + 1)
    }

    /// One coordinate of one corner.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn row<S: Simd>(&self, simd: S, corner: usize, axis: Axis) -> Octet<S> {
        let words = &self.words[self.start(3 * corner + axis as usize)..];
        Octet::of(simd, bytemuck::cast_ref(words.first_chunk::<EIGHT>().expect("it has room")))
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> Local {
        let word = |row: usize| self.words[self.start(row) + lane % EIGHT];
        let corner = |first: usize| Vec3A::from(three(|k| f32::from_bits(word(first + k))));
        Local { corners: [corner(0), corner(3), corner(6)], index: word(ROWS - 1) }
    }
}
