//! The verbs on stores and columns.

use alloc::borrow::Cow;
use core::ops::Range;

use super::measure::offer_all;
use super::select::{Sink, select_all};
use super::{Columns, Element, Store, TILE, WORD};
use crate::kernel::Overlap;
use crate::output::{Bits, Ids};
use crate::query::{
    AnyRegion, Block, Collector, Container, Contents, Costs, DEFAULT_LAYERS, Options, Query, Stream,
};
use crate::query::{with_measure, with_region};
use crate::shape::{Kind, Shape};
use crate::simd::{LANES, dispatch};
use crate::threads::Part;

impl<T: Element> Container for Columns<'_, T> {
    fn len(&self) -> usize {
        self.len()
    }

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
        let parts = query.options.threads.parts(self.costs().wide);
        let size = words.len().div_ceil(parts).max(1);
        query.options.threads.each_part(words.chunks_mut(size), |part, words| {
            let first = (self.ids.start / WORD + part.index * size) * WORD;
            let ids = first..first.saturating_add(words.len() * WORD);
            self.within(ids).select_into(region, &query.options, Sink::Words { words, first });
        });
    }

    fn measure(&self, part: Part, collector: &mut Collector) {
        let measure = collector.measure;
        if collector.options.admits(DEFAULT_LAYERS) {
            self.part(part).padded(|columns| {
                with_measure!(measure => dispatch!(collector.options.level, simd => {
                    offer_all(simd, columns, measure, collector)
                }))
            });
        }
    }

    fn overlap_any(&self, shape: &Overlap, options: &Options) -> bool {
        let mut found = false;
        self.select_into(AnyRegion::Overlap(shape), options, Sink::Any(&mut found));
        found
    }

    fn contents(&self) -> Contents<'_> {
        Contents::Flat(self)
    }

    fn shape(&self, id: u32, options: &Options) -> Option<Cow<'_, Shape>> {
        self.get(id).filter(|_| options.admits(DEFAULT_LAYERS)).map(|it| Cow::Owned(it.into()))
    }
}

impl<T: Element> Container for Store<T> {
    fn len(&self) -> usize {
        self.len()
    }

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

    fn measure(&self, part: Part, collector: &mut Collector) {
        self.columns().measure(part, collector);
    }

    fn overlap_any(&self, shape: &Overlap, options: &Options) -> bool {
        Container::overlap_any(&self.columns(), shape, options)
    }

    fn contents(&self) -> Contents<'_> {
        Contents::Flat(self)
    }

    fn shape(&self, id: u32, options: &Options) -> Option<Cow<'_, Shape>> {
        self.get(id).filter(|_| options.admits(DEFAULT_LAYERS)).map(|it| Cow::Owned(it.into()))
    }
}

impl<T: Element> Stream for Columns<'_, T> {
    fn kind(&self) -> Option<Kind> {
        Some(T::KIND)
    }

    fn rows(&self) -> Range<usize> {
        self.ids()
    }

    fn load(&self, rows: Range<usize>, block: &mut Block) {
        block.number(rows.start);
        for (field, column) in block.fields.iter_mut().zip(self.fields.as_ref()) {
            match column[rows.start..].first_chunk() {
                Some(lanes) => field.0 = *lanes,
                None => field.0[..rows.len()].copy_from_slice(&column[rows.clone()]),
            }
        }
    }

    fn pick(&self, rows: &[u32], _: &[u32], block: &mut Block) {
        for (field, column) in block.fields.iter_mut().zip(self.fields.as_ref()) {
            field.0.iter_mut().zip(rows).for_each(|(value, &row)| *value = column[row as usize]);
        }
    }

    fn shape_in(&self, row: u32) -> Cow<'_, Shape> {
        Cow::Owned(self.at(row as usize).into())
    }
}

impl<T: Element> Stream for Store<T> {
    fn kind(&self) -> Option<Kind> {
        Some(T::KIND)
    }

    fn rows(&self) -> Range<usize> {
        0..self.len()
    }

    fn load(&self, rows: Range<usize>, block: &mut Block) {
        if !rows.start.is_multiple_of(LANES) {
            return self.columns().load(rows, block);
        }
        block.number(rows.start);
        for (field, column) in block.fields.iter_mut().zip(self.fields.as_ref()) {
            *field = column[rows.start / LANES];
        }
    }

    fn pick(&self, rows: &[u32], next: &[u32], block: &mut Block) {
        self.columns().pick(rows, next, block);
    }

    fn shape_in(&self, row: u32) -> Cow<'_, Shape> {
        Cow::Owned(self.get(row).expect("the row is in range").into())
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
