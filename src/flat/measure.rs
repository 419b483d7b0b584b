//! Casts and distances over columns.

use super::tiles::pieces;
use super::{Columns, Element, WORD};
use crate::kernel::{self, Blocks, Measure};
use crate::query::Collector;
use crate::shape::Kind;
use crate::simd::{Floats, LANES, Simd, set_bits};

/// Offers `collector` every object whose value may be within its limit.
#[inline(always)]
pub(super) fn offer_all<S: Simd, T: Element>(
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
                        collector.offer(id as u32, t, || columns.at(id).into());
                        if collector.is_done() {
                            return;
                        }
                    }
                }
            }
        }
    }
}
