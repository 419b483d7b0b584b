//! What each query does on its walk through a tree of objects.

mod blockers;
mod least;
mod meshes;
mod overlaps;
mod packet;
mod reached;
mod sieve;

pub(super) use least::{MOST_NEIGHBOURS, Wanted, cast_ray, cast_rays, measure, neighbours};
pub(super) use meshes::any_mesh;
pub(super) use overlaps::{overlap_any, overlap_each};
pub(crate) use reached::Form;
pub(crate) use sieve::Sight;
pub(super) use sieve::overlap;

use super::Tree;
use crate::bvh::Slot;
use crate::query::IdFilters;
use crate::simd::set_bits;

/// Those `lanes` of `leaf` whose ids the filters accept.
#[cfg_attr(not(unoptimised), inline(always))]
fn accepted(tree: &Tree, leaf: u32, mut lanes: u32, filters: &IdFilters) -> u32 {
    if !filters.is_empty() {
        for lane in set_bits(lanes) {
            let id = tree.item(Slot::new(leaf, lane));
            lanes ^= u32::from(!filters.all(|filter| filter(id))) << lane;
        }
    }
    lanes
}
