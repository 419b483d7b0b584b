//! Sixteen blocks at once, for kernels that gain by longer loops.

use super::Blocks;
use crate::simd::{Floats, LANES, Simd};

/// The objects in a tile.
pub(crate) const TILE: usize = 16 * LANES;

/// Sixteen blocks in a row, in separate columns.
#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    pub columns: &'a [&'a [f32]],
    /// Where the tile starts in them.
    pub first: usize,
}

/// A bit for each object of a tile, block by block and lowest byte first.
pub(crate) type TileBits = [[u8; 2]; TILE / LANES];

impl<'a> Tile<'a> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn column(&self, field: usize) -> &'a [f32; TILE] {
        self.columns[field][self.first..].first_chunk().expect("the tile is whole")
    }
}

impl Blocks for Tile<'_> {
    const COUNT: usize = TILE / LANES;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn values(&self, field: usize) -> &[f32] {
        self.column(field)
    }
}

/// One value for each object of a tile.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Column(pub [f32; TILE]);

impl Column {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn block<S: Simd>(&self, simd: S, block: usize) -> Floats<S> {
        Floats::load(simd, &self.0.as_chunks().0[block])
    }
}

/// A tile's result, and working memory that is cleared only once for all tiles.
pub(crate) struct TileRoom {
    pub hits: TileBits,
    pub(super) columns: [Column; 7],
}

impl TileRoom {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new() -> Self {
        Self { hits: TileBits::default(), columns: [Column([0.0; TILE]); 7] }
    }
}
