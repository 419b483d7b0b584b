//! Regions over columns.

use core::ops::Range;

use super::tiles::pieces;
use super::{Columns, Element, TILE, WORD};
use crate::counts::count;
use crate::kernel::{self, Region, Tile, TileBits, TileRoom};
use crate::output::Ids;
use crate::query::Options;
use crate::shape::Kind;
use crate::simd::{Simd, expand, expand_tile, set_bits};

/// Where matches go.
pub(super) enum Sink<'a> {
    Ids(&'a mut Ids),
    /// Cleared words, the first of which starts at id `first`.
    Words {
        words: &'a mut [u64],
        first: usize,
    },
    /// Is set by the first match, which ends the search.
    Any(&'a mut bool),
}

/// Sends on every object that matches `region`, in the order of their ids.
#[inline(always)]
pub(super) fn select_all<S: Simd, T: Element>(
    simd: S,
    columns: &Columns<T>,
    region: &impl Region,
    options: &Options,
    sink: &mut Sink,
) {
    let mut room = None;
    for tiles in columns.tile_blocks() {
        let split = region.split(simd, tiles.bounds, region.scope());
        for tile in set_bits(split.touched & tiles.lanes) {
            if matches!(sink, Sink::Any(true)) {
                return;
            }
            let (held, scope) = (split.held >> tile & 1 == 1, split.scope(tile));
            let (ids, clean) = (tiles.ids(tile), tiles.is_clean(tile));
            if ids.len() == TILE {
                let whole = Tile { columns: columns.fields.as_ref(), first: ids.start };
                let room = room.get_or_insert_with(TileRoom::new);
                if held {
                    room.hits = [[u8::MAX; 2]; _];
                }
                if held || region.test_tile(simd, T::KIND, whole, scope, room) {
                    count!(tiled += if held { 0 } else { TILE });
                    if !clean {
                        drop_invalid(simd, T::KIND, whole, &mut room.hits);
                    }
                    emit_tile(simd, &room.hits, ids.start, options, sink);
                    continue;
                }
            }
            for ids in pieces(ids, WORD) {
                let window = columns.window(ids.clone());
                let mut hits = window.lanes;
                if !held {
                    let verdict = region.test(simd, T::KIND, window.blocks(), scope);
                    if !clean && verdict.hit | verdict.unsure != 0 {
                        hits = window.valid(simd);
                    }
                    let first = window.first;
                    hits = verdict
                        .settle(hits, move |lane| region.decide(&columns.at(first + lane).into()));
                }
                if hits != 0 {
                    emit(simd, hits, window.first, ids, options, sink);
                }
            }
        }
    }
}

#[inline(always)]
fn drop_invalid<S: Simd>(simd: S, kind: Kind, tile: Tile, hits: &mut TileBits) {
    for (block, hits) in hits.iter_mut().enumerate() {
        let lanes = u16::from_le_bytes(*hits);
        if lanes != 0 {
            *hits = (lanes & kernel::valid(simd, kind, tile, block) as u16).to_le_bytes();
        }
    }
}

/// Sends on the `hits` of the tile that starts at `first`.
#[inline(always)]
fn emit_tile<S: Simd>(simd: S, hits: &TileBits, first: usize, options: &Options, sink: &mut Sink) {
    if let (Sink::Ids(out), true) = (&mut *sink, options.filters.is_empty()) {
        let count = expand_tile(simd, hits, first as u32, out.spare());
        return out.advance(count);
    }
    for (&word, first) in
        hits.as_flattened().as_chunks().0.iter().zip((first..first + TILE).step_by(WORD))
    {
        emit(simd, u64::from_le_bytes(word), first, first..first + WORD, options, sink);
    }
}

/// Sends on the `hits` of the window that starts at `first` and was opened on `ids`.
#[inline(always)]
fn emit<S: Simd>(
    simd: S,
    mut hits: u64,
    first: usize,
    ids: Range<usize>,
    options: &Options,
    sink: &mut Sink,
) {
    if !(options.filters.is_empty() || matches!(sink, Sink::Any(_))) {
        for lane in set_bits(hits) {
            hits ^= u64::from(!options.accepts((first + lane) as u32)) << lane;
        }
    }
    match sink {
        Sink::Ids(out) => {
            let count = expand(simd, hits, first as u32, out.spare());
            out.advance(count);
        }
        Sink::Words { words, first: origin } => {
            words[(ids.start - *origin) / WORD] = hits >> (ids.start / WORD * WORD - first);
        }
        Sink::Any(found) => {
            **found = **found || set_bits(hits).any(|lane| options.accepts((first + lane) as u32));
        }
    }
}
