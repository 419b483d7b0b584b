//! Casts and distances over columns.

use core::ops::Range;

use super::{Columns, Element, TILE, WORD};
use crate::kernel::{self, Blocks, Measure, Tile};
use crate::query::Collector;
use crate::shape::{Kind, Shape};
use crate::simd::{Floats, LANES, Mask, Simd, set_bits};

/// The blocks in a word.
const BLOCKS: u32 = (WORD / LANES) as u32;

/// The floors of a block of objects, and those that may be within `limit`. Only a box's floor means
/// anything.
#[inline(always)]
pub(super) fn floors<S: Simd>(
    simd: S,
    kind: Kind,
    (objects, block): (impl Blocks, usize),
    measure: &impl Measure,
    limit: f32,
) -> (Floats<S>, Mask<S>) {
    match kind {
        Kind::Sphere => {
            (Floats::splat(simd, 0.0), measure.spheres(simd, &objects.fields(simd, block), limit))
        }
        Kind::Aabb => measure.block_floors(simd, objects, block, limit),
        Kind::Obb | Kind::Capsule => {
            measure.floors(simd, &kernel::bounds(simd, kind, objects, block), limit)
        }
    }
}

/// Offers `collector` every object whose value may be within its limit.
///
/// In a sorted store each object can be a little better than the one before, so that all are
/// offered. Once that shows, the rest of the tiles are taken in a scattered order, each backwards.
#[inline(always)]
pub(super) fn offer_all<S: Simd, T: Element>(
    simd: S,
    columns: &Columns<T>,
    measure: &impl Measure,
    collector: &mut Collector,
) {
    let (mut blocks, mut scattered) = (columns.tile_blocks(), None);
    let mut offers = 0;
    loop {
        let tiles = match &mut scattered {
            None => blocks.next(),
            Some(rest) => Iterator::next(rest).map(|ids| columns.tiles_of(ids)),
        };
        let Some(tiles) = tiles else { return };
        let limit = measure.floor_limit(collector.limit());
        let touched = measure.block_floors(simd, tiles.bounds.as_slice(), 0, limit).1.bits();
        for tile in set_bits(touched & tiles.lanes) {
            let (ids, is_backwards) = (tiles.ids(tile), scattered.is_some());
            let mut likely = likely_blocks(simd, columns, &ids, measure, collector.limit());
            while likely != 0 {
                let next = if is_backwards { likely.ilog2() } else { likely.trailing_zeros() };
                let in_word = likely & ((1 << BLOCKS) - 1) << (next / BLOCKS * BLOCKS);
                likely ^= in_word;
                let start_of = |block: u32| ids.start / TILE * TILE + block as usize * LANES;
                let end = start_of(in_word.ilog2()).saturating_add(LANES);
                let ids = start_of(in_word.trailing_zeros()).max(ids.start)..end.min(ids.end);
                offers += offer_word(simd, columns, ids, tiles.is_clean(tile), measure, collector);
                if collector.is_done() {
                    return;
                }
            }
            if offers >= TILE && scattered.is_none() && !collector.lists_all() {
                scattered = Some(scatter(ids.end..columns.ids.end));
                break;
            }
        }
    }
}

/// The blocks of one tile in which one of the `ids` may be within `limit`, as bits. Most have none,
/// and one plain loop over a whole tile finds that sooner.
#[inline(always)]
fn likely_blocks<S: Simd, T: Element>(
    simd: S,
    columns: &Columns<T>,
    ids: &Range<usize>,
    measure: &impl Measure,
    limit: f32,
) -> u32 {
    if ids.len() < TILE {
        return (2 << ((ids.end - 1) % TILE / LANES)) - (1 << (ids.start % TILE / LANES));
    }
    let tile = Tile { columns: columns.fields.as_ref(), first: ids.start };
    let (limit, mut blocks) = (measure.floor_limit(limit), 0);
    for block in 0..Tile::COUNT {
        blocks |= u32::from(floors(simd, T::KIND, (tile, block), measure, limit).1.any()) << block;
    }
    blocks
}

/// Cuts `ids`, which start with a tile, into tiles. They come last first, and then ever more
/// finely spread.
fn scatter(ids: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let count = ids.len().div_ceil(TILE);
    let steps = (0..=count.next_power_of_two().ilog2()).rev().map(|level| 1usize << level);
    let from_back =
        core::iter::once(0).chain(steps.flat_map(move |step| (step..count).step_by(2 * step)));
    from_back.take(count).map(move |back| {
        let first = ids.start + (count - 1 - back) * TILE;
        first..first.saturating_add(TILE).min(ids.end)
    })
}

/// Takes `ids` that lie in one word, and returns how many objects it looked at.
#[inline(always)]
fn offer_word<S: Simd, T: Element>(
    simd: S,
    columns: &Columns<T>,
    ids: Range<usize>,
    is_clean: bool,
    measure: &impl Measure,
    collector: &mut Collector,
) -> usize {
    let window = columns.window(ids);
    let (objects, limit) = (window.blocks(), measure.floor_limit(collector.limit()));
    let (mut all, mut candidates) = ([[0.0; LANES]; WORD / LANES], 0);
    let [first, last] = [window.lanes.trailing_zeros(), window.lanes.ilog2()];
    let blocks = first as usize / LANES..last as usize / LANES + 1;
    for (block, all) in blocks.clone().zip(&mut all[blocks]) {
        let (some, passed) = floors(simd, T::KIND, (objects, block), measure, limit);
        *all = some.to_array();
        candidates |= u64::from(passed.bits()) << (LANES * block);
    }
    if candidates & window.lanes == 0 {
        return 0;
    }
    candidates &= if is_clean { window.lanes } else { window.valid(simd) };
    for lane in set_bits(candidates) {
        let id = window.first + lane;
        let known = measure.exact(all.as_flattened()[lane]).filter(|_| T::KIND == Kind::Aabb);
        if let Some(t) = known.or_else(|| measure.value(&columns.at(id).into())) {
            collector.offer(id as u32, t, || Into::<Shape>::into(columns.at(id)));
            if collector.is_done() {
                break;
            }
        }
    }
    candidates.count_ones() as usize
}
