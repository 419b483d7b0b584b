//! The verbs on stores and columns.

use super::measure::offer_all;
use super::select::{Sink, select_all};
use super::{Columns, Element, Store, TILE, WORD, narrow};
use crate::output::{Bits, Ids, Pairs};
use crate::query::threads::{Part, for_each_part, part_count};
use crate::query::{
    AnyMeasure, AnyRegion, Collector, Container, Costs, DEFAULT_LAYERS, Options, Query,
};
use crate::query::{with_measure, with_region};
use crate::simd::dispatch;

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
