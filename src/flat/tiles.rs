//! Walking columns by tiles and words, and the boxes around tiles.

use core::ops::Range;

use super::{Columns, Element, TILE, WORD};
use crate::kernel::{self, Blocks, Bounds, EMPTY_BOUNDS};
use crate::shape::Aabb;
use crate::simd::{LANES, Lanes, Mask, Simd, SimdLevel, dispatch};

/// The box of a tile that holds an invalid object, or that nothing is known about. Every query
/// touches it, and growing it changes nothing.
pub(super) const UNKNOWN: Aabb = Aabb { min: [f32::NAN; 3], max: [f32::NAN; 3] };

static UNKNOWN_TILES: Bounds = [Lanes([f32::NAN; LANES]); 6];

/// The bits from `range.start` up to `range.end`, which is at most 64 and above the start.
#[inline(always)]
fn bits(range: Range<usize>) -> u64 {
    u64::MAX >> (64 - range.len()) << range.start
}

/// Cuts `ids` at multiples of `size`.
#[inline(always)]
pub(super) fn pieces(ids: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = ids.start;
    core::iter::from_fn(move || {
        let piece = start..((start / size + 1).saturating_mul(size)).min(ids.end);
        start = piece.end;
        (!piece.is_empty()).then_some(piece)
    })
}

/// Up to 16 tiles, whose boxes make one block.
pub(super) struct Tiles<'a> {
    pub bounds: &'a Bounds,
    /// The tiles that hold some of `ids`, as bits.
    pub lanes: u32,
    ids: Range<usize>,
}

impl Tiles<'_> {
    /// The ids of one tile that are in range.
    #[inline(always)]
    pub fn ids(&self, lane: usize) -> Range<usize> {
        let first = (self.ids.start / (TILE * LANES) * LANES + lane) * TILE;
        first.max(self.ids.start)..first.saturating_add(TILE).min(self.ids.end)
    }

    /// Whether the tile is known to hold only valid objects.
    #[inline(always)]
    pub fn is_clean(&self, lane: usize) -> bool {
        !self.bounds[0].0[lane % LANES].is_nan()
    }
}

/// 64 objects in a row, of which some are wanted.
pub(super) struct Window<'a, T: Element> {
    fields: T::Fields<&'a [f32; WORD]>,
    /// The id in lane 0.
    pub first: usize,
    /// The wanted lanes, as bits.
    pub lanes: u64,
}

impl<T: Element> Window<'_, T> {
    #[inline(always)]
    pub fn blocks(&self) -> &[&[f32; WORD]] {
        self.fields.as_ref()
    }

    /// The wanted lanes that hold a valid object.
    #[inline(always)]
    pub fn valid<S: Simd>(&self, simd: S) -> u64 {
        let mut valid = 0;
        for block in 0..WORD / LANES {
            valid |=
                u64::from(kernel::valid(simd, T::KIND, self.blocks(), block)) << (LANES * block);
        }
        valid & self.lanes
    }
}

impl<'a, T: Element> Columns<'a, T> {
    #[inline(always)]
    pub(super) fn tile_blocks(&self) -> impl Iterator<Item = Tiles<'a>> {
        pieces(self.ids.clone(), TILE * LANES).map(|ids| self.tiles_of(ids))
    }

    /// `ids` are not empty, and lie in one block of tiles.
    #[inline(always)]
    pub(super) fn tiles_of(&self, ids: Range<usize>) -> Tiles<'a> {
        Tiles {
            bounds: self.tiles.get(ids.start / (TILE * LANES)).unwrap_or(&UNKNOWN_TILES),
            lanes: bits(ids.start / TILE % LANES..(ids.end - 1) / TILE % LANES + 1) as u32,
            ids,
        }
    }

    /// A window on `ids`, which lie in one word. At the end of the columns it slides back over
    /// earlier objects, so that nothing is read past them. The columns must be
    /// [`padded`](Self::padded).
    #[inline(always)]
    pub(super) fn window(&self, ids: Range<usize>) -> Window<'a, T> {
        let columns = self.fields.as_ref();
        let first = (ids.start / WORD * WORD).min(columns[0].len() - WORD);
        Window {
            fields: T::fields(|field| {
                columns[field][first..].first_chunk().expect("equal lengths")
            }),
            first,
            lanes: bits(ids.start - first..ids.end - first),
        }
    }

    /// Calls `work` with columns of at least one word, copying them if they are shorter.
    #[inline]
    pub(super) fn padded<R>(&self, work: impl FnOnce(&Columns<T>) -> R) -> R {
        let columns = self.fields.as_ref();
        if columns[0].len() >= WORD {
            return work(self);
        }
        let copy = T::fields(|field| {
            let mut word = [0.0; WORD];
            word[..columns[field].len()].copy_from_slice(columns[field]);
            word
        });
        work(&Columns {
            fields: T::fields(|field| copy.as_ref()[field].as_slice()),
            tiles: self.tiles,
            ids: self.ids.clone(),
        })
    }
}

/// The box around `columns`, or [`UNKNOWN`] if an object is invalid.
pub(super) fn enclose_all<T: Element>(columns: &Columns<T>) -> Aabb {
    columns.padded(|columns| dispatch!(SimdLevel::best(), simd => enclose_with(simd, columns)))
}

#[inline(always)]
fn enclose_with<S: Simd, T: Element>(simd: S, columns: &Columns<T>) -> Aabb {
    let mut all: [_; 6] = EMPTY_BOUNDS.as_slice().fields(simd, 0);
    for ids in pieces(columns.ids.clone(), WORD) {
        let window = columns.window(ids);
        if window.valid(simd) != window.lanes {
            return UNKNOWN;
        }
        for block in 0..WORD / LANES {
            let mut boxes = kernel::bounds(simd, T::KIND, window.blocks(), block);
            if window.lanes != u64::MAX {
                let wanted =
                    Mask::from_bits(simd, u32::from((window.lanes >> (LANES * block)) as u16));
                for (field, all) in boxes.iter_mut().zip(all) {
                    *field = wanted.select(*field, all);
                }
            }
            for k in 0..3 {
                (all[k], all[k + 3]) = (boxes[k].min(all[k]), boxes[k + 3].max(all[k + 3]));
            }
        }
    }
    kernel::enclose(&all)
}
