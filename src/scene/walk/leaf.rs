//! A region against the objects of one leaf, whatever their kinds.

use super::count_visit;
use crate::kernel::{Classified, Region, Scope};
use crate::output::Ids;
use crate::query::IdFilters;
use crate::scene::tree::{Marks, Slot, Tree};
use crate::shape::Kind;
use crate::simd::{Ints, Simd, compress, set_bits};

/// A leaf's number, and what is known of its objects.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub node: u32,
    pub marks: Marks,
}

/// The lanes of a leaf that may match, as bits.
#[derive(Clone, Copy)]
pub(crate) struct Tested {
    pub lanes: u32,
    /// The oriented boxes among them that their bounds do not settle.
    pub crossing: u32,
}

/// The objects among the `lanes` of `leaf` that may match.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn test_leaf<S: Simd>(
    simd: S,
    tree: &Tree,
    region: &impl Region,
    Leaf { node: leaf, marks }: Leaf,
    lanes: u32,
    scope: Scope,
) -> Tested {
    count_visit();
    let (spheres, obbs) = (lanes & u32::from(marks.spheres), lanes & u32::from(marks.obbs));
    let boxes = lanes & !(spheres | obbs);
    let decide = |lane| region.decide(&tree.shape(Slot::new(leaf, lane)));
    let mut matches = 0;
    if boxes != 0 {
        matches |= region
            .test(simd, Kind::Aabb, tree.node(leaf).bounds.as_slice(), scope)
            .settle(boxes.into(), decide);
    }
    if spheres != 0 {
        matches |= region
            .test(simd, Kind::Sphere, tree.extras.spheres(&marks).as_slice(), scope)
            .settle(spheres.into(), decide);
    }
    let mut tested = Tested { lanes: matches as u32, crossing: 0 };
    if obbs != 0 {
        let Classified { touched, held, centred } =
            region.classify(simd, &tree.node(leaf).bounds, scope);
        tested.lanes |= obbs & touched;
        tested.crossing = obbs & touched & !(held | centred & u32::from(marks.hold_origin));
    }
    tested
}

/// The objects that match, for a query that meets too few oriented boxes to pack them.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn settle(tree: &Tree, region: &impl Region, leaf: u32, tested: Tested) -> u32 {
    let misses = |lane| !region.decide(&tree.shape(Slot::new(leaf, lane)));
    set_bits(tested.crossing)
        .fold(tested.lanes, |lanes, lane| lanes ^ u32::from(misses(lane)) << lane)
}

/// Those `lanes` of `leaf` whose ids the filters accept.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn accepted(tree: &Tree, leaf: u32, mut lanes: u32, filters: &IdFilters) -> u32 {
    if !filters.is_empty() {
        for lane in set_bits(lanes) {
            let id = tree.item(Slot::new(leaf, lane));
            lanes ^= u32::from(!filters.all(|filter| filter(id))) << lane;
        }
    }
    lanes
}

/// Appends the ids in those `lanes` of `leaf`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn emit_ids<S: Simd>(simd: S, tree: &Tree, leaf: u32, lanes: u32, out: &mut Ids) {
    let count = compress(simd, Ints::load(simd, &tree.node(leaf).items), lanes, out.spare());
    out.advance(count);
}
