//! Running kernels over columns.

use core::ops::Range;

use super::tiles::pieces;
use super::{Columns, Element, Store, TILE, WORD, narrow};
use crate::kernel::{self, Blocks, Measure, Region, Tile, TileBits, TileRoom};
use crate::output::{Bits, Ids, Pairs};
use crate::query::threads::{Part, for_each_part, part_count};
use crate::query::{
    AnyMeasure, AnyRegion, Collector, Container, Costs, DEFAULT_LAYERS, Options, Query,
};
use crate::query::{with_measure, with_region};
use crate::shape::Kind;
use crate::simd::{Floats, LANES, Simd, dispatch, expand, expand_tile, set_bits};

/// Where matches go.
enum Sink<'a> {
    Ids(&'a mut Ids),
    /// Cleared words, the first of which starts at id `first`.
    Words {
        words: &'a mut [u64],
        first: usize,
    },
}

impl<T: Element> Container for Columns<'_, T> {
    fn costs(&self) -> Costs {
        let scan = self.len() / 32 * size_of::<T>();
        Costs { wide: scan, narrow: scan + 50 }
    }

    fn invalid(&self, out: &mut Ids) {
        let invalid = |&id: &usize| !self.at(id).into().is_valid();
        self.ids.clone().filter(invalid).for_each(|id| out.push(id as u32));
    }

    fn select(&self, region: AnyRegion, options: &Options, part: Part, out: &mut Ids) {
        self.part(part).select_into(region, options, Sink::Ids(out));
    }

    fn select_bits(&self, query: &Query, region: Option<AnyRegion>, out: &mut Bits) {
        let words = &mut out.reset(self.ids.end)[self.ids.start / WORD..];
        let Some(region) = region else { return };
        let parts = part_count(query.options.parallel, self.costs().wide);
        let size = words.len().div_ceil(parts).max(1);
        for_each_part(words.chunks_mut(size), |part, words| {
            let first = (self.ids.start / WORD + part.index * size) * WORD;
            let ids = first..first.saturating_add(words.len() * WORD);
            self.within(ids).select_into(region, &query.options, Sink::Words { words, first });
        });
    }

    fn measure(&self, measure: AnyMeasure, part: Part, collector: &mut Collector) {
        if collector.options.admits(DEFAULT_LAYERS) {
            self.part(part).padded(|columns| {
                with_measure!(measure => dispatch!(collector.options.level, simd => {
                    offer_all(simd, columns, measure, collector)
                }))
            });
        }
    }

    fn filter_pairs(&self, pairs: &[[u32; 2]], options: &Options, out: &mut Pairs) {
        if options.admits(DEFAULT_LAYERS) {
            narrow::filter_pairs(self, pairs, options, out);
        }
    }
}

impl<T: Element> Container for Store<T> {
    fn costs(&self) -> Costs {
        self.columns().costs()
    }

    fn invalid(&self, out: &mut Ids) {
        Container::invalid(&self.columns(), out);
    }

    fn select(&self, region: AnyRegion, options: &Options, part: Part, out: &mut Ids) {
        self.columns().select(region, options, part, out);
    }

    fn select_bits(&self, query: &Query, region: Option<AnyRegion>, out: &mut Bits) {
        self.columns().select_bits(query, region, out);
    }

    fn measure(&self, measure: AnyMeasure, part: Part, collector: &mut Collector) {
        self.columns().measure(measure, part, collector);
    }

    fn filter_pairs(&self, pairs: &[[u32; 2]], options: &Options, out: &mut Pairs) {
        Container::filter_pairs(&self.columns(), pairs, options, out);
    }
}

impl<T: Element> Columns<'_, T> {
    /// A share of whole tiles.
    fn part(&self, part: Part) -> Self {
        let first = self.ids.start / TILE;
        let tiles = part.of(self.ids.end.div_ceil(TILE) - first);
        self.within(
            (first + tiles.start).saturating_mul(TILE)..(first + tiles.end).saturating_mul(TILE),
        )
    }

    fn select_into(&self, region: AnyRegion, options: &Options, mut sink: Sink) {
        if options.admits(DEFAULT_LAYERS) {
            self.padded(|columns| {
                with_region!(region => dispatch!(options.level, simd => {
                    select_all(simd, columns, region, options, &mut sink)
                }))
            });
        }
    }
}

#[inline(always)]
fn select_all<S: Simd, T: Element>(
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
            let (held, scope) = (split.held >> tile & 1 == 1, split.scope(tile));
            let (ids, clean) = (tiles.ids(tile), tiles.is_clean(tile));
            if ids.len() == TILE {
                let whole = Tile { columns: columns.fields.as_ref(), first: ids.start };
                let room = room.get_or_insert_with(TileRoom::new);
                if held {
                    room.hits = [[u8::MAX; 2]; _];
                }
                if held || region.test_tile(simd, T::KIND, whole, scope, room) {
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
    if let (Sink::Ids(out), None) = (&mut *sink, options.predicate) {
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
    if let Some(accepts) = options.predicate {
        for lane in set_bits(hits) {
            hits ^= u64::from(!accepts((first + lane) as u32)) << lane;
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
    }
}

#[inline(always)]
fn offer_all<S: Simd, T: Element>(
    simd: S,
    columns: &Columns<T>,
    measure: &impl Measure,
    collector: &mut Collector,
) {
    for tiles in columns.tile_blocks() {
        let limit = measure.floor_limit(collector.limit());
        let touched = measure.block_floors(simd, tiles.bounds.as_slice(), 0, limit).1.bits();
        for tile in set_bits(touched & tiles.lanes) {
            for ids in pieces(tiles.ids(tile), WORD) {
                let window = columns.window(ids);
                let (objects, limit) = (window.blocks(), measure.floor_limit(collector.limit()));
                let mut floors = [Floats::splat(simd, 0.0); WORD / LANES];
                let mut candidates = 0;
                for (block, floors) in floors.iter_mut().enumerate() {
                    let passed;
                    (*floors, passed) = match T::KIND {
                        Kind::Sphere => {
                            (*floors, measure.spheres(simd, &objects.fields(simd, block), limit))
                        }
                        Kind::Aabb => measure.block_floors(simd, objects, block, limit),
                        Kind::Obb => measure.floors(
                            simd,
                            &kernel::bounds(simd, Kind::Obb, objects, block),
                            limit,
                        ),
                    };
                    candidates |= u64::from(passed.bits()) << (LANES * block);
                }
                if candidates & window.lanes == 0 {
                    continue;
                }
                candidates &= if tiles.is_clean(tile) { window.lanes } else { window.valid(simd) };
                let floors = [
                    floors[0].to_array(),
                    floors[1].to_array(),
                    floors[2].to_array(),
                    floors[3].to_array(),
                ];
                for lane in set_bits(candidates) {
                    let id = window.first + lane;
                    let known = measure
                        .exact(floors.as_flattened()[lane])
                        .filter(|_| T::KIND == Kind::Aabb);
                    if let Some(t) = known.or_else(|| measure.value(&columns.at(id).into())) {
                        collector.offer(id as u32, t);
                        if collector.is_done() {
                            return;
                        }
                    }
                }
            }
        }
    }
}
