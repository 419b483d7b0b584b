//! The verbs on objects that are read a block at a time.

use core::ops::{ControlFlow, Range};

use bytemuck::Zeroable;

use super::measure::floors;
use super::tiles::pieces;
use crate::kernel::{self, Measure, Region};
use crate::query::{AnyRegion, Block, Collector, DEFAULT_LAYERS, Options, Stream};
use crate::query::{with_measure, with_region};
use crate::shape::Kind;
use crate::simd::{LANES, SimdLevel, dispatch, set_bits};

/// Calls `work` with each block in `rows`, its first row and its valid lanes, until that breaks.
fn each_block(
    (stream, kind): (&dyn Stream, Kind),
    rows: Range<usize>,
    level: SimdLevel,
    work: &mut dyn FnMut(&Block, u32, u32) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut block = Block::zeroed();
    pieces(rows, LANES).try_for_each(|rows| {
        stream.load(rows.clone(), &mut block);
        let valid = dispatch!(level, simd => kernel::valid(simd, kind, block.fields.as_slice(), 0));
        work(&block, rows.start as u32, valid & ((1 << rows.len()) - 1))
    })
}

/// Calls `found` with each match in `rows`, until that breaks.
pub(super) fn select(
    (stream, kind): (&dyn Stream, Kind),
    rows: Range<usize>,
    region: AnyRegion,
    options: &Options,
    found: &mut dyn FnMut(u32) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let rows = if options.admits(DEFAULT_LAYERS) { rows } else { 0..0 };
    each_block((stream, kind), rows, options.level, &mut |block, first, valid| {
        let lanes = with_region!(region => {
            let (objects, scope) = (block.fields.as_slice(), region.scope());
            let decide = |lane| region.decide(&stream.shape_in(first + lane as u32));
            dispatch!(options.level, simd => region.test(simd, kind, objects, scope))
                .settle(valid.into(), decide)
        });
        set_bits(lanes)
            .map(|lane| block.ids[lane])
            .filter(|&id| options.accepts(id))
            .try_for_each(&mut *found)
    })
}

/// Offers `collector` every object in `rows` whose value may be within its limit.
pub(super) fn offer_all(
    (stream, kind): (&dyn Stream, Kind),
    rows: Range<usize>,
    collector: &mut Collector,
) {
    let (measure, level) = (collector.measure, collector.options.level);
    let rows = if collector.options.admits(DEFAULT_LAYERS) { rows } else { 0..0 };
    let _ = each_block((stream, kind), rows, level, &mut |block, first, valid| {
        with_measure!(measure => {
            let objects = (block.fields.as_slice(), 0);
            let limit = measure.floor_limit(collector.limit());
            let passed = dispatch!(level, simd => {
                floors(simd, kind, objects, measure, limit).1.bits()
            });
            set_bits(passed & valid).try_for_each(|lane| {
                let shape = stream.shape_in(first + lane as u32);
                if let Some(t) = measure.value(&shape) {
                    collector.offer(block.ids[lane], t, || shape);
                }
                if collector.is_done() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        })
    });
}
