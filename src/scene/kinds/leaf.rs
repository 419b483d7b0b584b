//! A query against the objects of one leaf, whatever their kinds.

use super::{Kinds, Shelf};
use crate::bvh::Slot;
use crate::bvh::walk::count_visit;
use crate::kernel::{Blocks, Classified, Measure, Region, Scope, Verdict, obbs_apart, spheres_in};
use crate::scene::Tree;
use crate::shape::{Kind, Shape};
use crate::simd::{Mask, Simd, SimdLevel, prefetch, set_bits};

/// A leaf of a tree, and the kinds in it.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub tree: &'a Tree,
    pub node: u32,
    pub kinds: Kinds,
}

/// The lanes of a leaf that may match, as bits.
#[derive(Clone, Copy)]
pub(crate) struct Tested {
    pub lanes: u32,
    /// The oriented boxes among them that their bounds do not settle.
    pub crossing: u32,
}

impl<'a> Leaf<'a> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(tree: &'a Tree, node: u32) -> Self {
        Self { tree, node, kinds: tree.cargo.shapes.kinds(node) }
    }

    /// Starts loading what a test reads, unless it holds boxes. Of those a plane reads only half
    /// the fields.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn prefetch(&self) {
        if self.kinds.of(Shelf::Spheres) != 0 {
            prefetch(self.tree.cargo.shapes.spheres(&self.kinds));
        }
        if self.kinds.exact() != self.kinds.of(Shelf::Spheres) {
            prefetch(&self.tree.node(self.node).bounds);
        }
    }

    /// The objects among `lanes` that may match.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn test<S: Simd>(&self, simd: S, region: &impl Region, lanes: u32, scope: Scope) -> Tested {
        count_visit();
        let Self { tree, node, kinds } = *self;
        let (bounds, mut tested) = (&tree.node(node).bounds, Tested { lanes: 0, crossing: 0 });
        let decide = move |lane| region.decide(&tree.shape(Slot::new(node, lane)));
        let [spheres, boxes, obbs, others] = Shelf::ALL.map(|shelf| lanes & kinds.of(shelf));
        if spheres != 0 {
            let verdict = region.test(
                simd,
                Kind::Sphere,
                tree.cargo.shapes.spheres(&kinds).as_slice(),
                scope,
            );
            tested.lanes = verdict.settle(spheres.into(), decide) as u32;
        }
        if boxes != 0 {
            let verdict = region.test(simd, Kind::Aabb, bounds.as_slice(), scope);
            tested.lanes |= verdict.settle(boxes.into(), decide) as u32;
        }
        if obbs | others != 0 {
            let Classified { touched, held, centred } = region.classify(simd, bounds, scope);
            let by_bounds = Verdict { hit: held.into(), unsure: (touched & !held).into() };
            tested.lanes |= obbs & touched | by_bounds.settle(others.into(), decide) as u32;
            tested.crossing = obbs & touched & !(held | centred & u32::from(kinds.hold_origin));
        }
        tested
    }

    /// The objects that match, for a query that meets too few oriented boxes to pack them.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn settle(&self, region: &impl Region, tested: Tested) -> u32 {
        let misses = |lane| !region.decide(&self.tree.shape(Slot::new(self.node, lane)));
        set_bits(tested.crossing)
            .fold(tested.lanes, |lanes, lane| lanes ^ u32::from(misses(lane)) << lane)
    }

    /// Some objects that are more than `distance` from `shape`, found for a whole block at once.
    pub fn apart(&self, level: SimdLevel, shape: &Shape, distance: f32) -> u32 {
        match (shape, self.kinds.of(Shelf::Obbs)) {
            (Shape::Obb(obb), lanes @ 1..) => {
                lanes & obbs_apart(level, obb, self.tree.cargo.shapes.obbs(&self.kinds), distance)
            }
            _ => 0,
        }
    }

    /// The objects that their bounds alone show to be beyond `limit`. Half the rays that enter a
    /// sphere's bounds miss the sphere.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn clear_misses<S: Simd>(&self, simd: S, measure: &impl Measure, limit: f32) -> Mask<S> {
        let spheres = spheres_in(&self.tree.node(self.node).bounds.as_slice().fields(simd, 0));
        !measure.spheres(simd, &spheres, limit)
            & Mask::from_bits(simd, self.kinds.of(Shelf::Spheres))
    }
}
