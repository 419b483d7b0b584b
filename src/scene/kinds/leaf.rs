//! A query against the objects of one leaf, whatever their kinds.

use super::Kinds;
use crate::bvh::Slot;
use crate::bvh::walk::count_visit;
use crate::kernel::{Blocks, Classified, Measure, Region, Scope, obbs_apart, spheres_in};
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
        for kind in Kind::ALL.into_iter().filter(|&kind| self.kinds.of(kind) != 0) {
            match kind {
                Kind::Sphere => prefetch(self.tree.cargo.shapes.spheres(&self.kinds)),
                Kind::Aabb => {}
                Kind::Obb => prefetch(&self.tree.node(self.node).bounds),
            }
        }
    }

    /// The objects among `lanes` that may match.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn test<S: Simd>(&self, simd: S, region: &impl Region, lanes: u32, scope: Scope) -> Tested {
        count_visit();
        let mut tested = Tested { lanes: 0, crossing: 0 };
        // Spelt out, for the compiler would not unroll a loop this large.
        let [first, second, third] = Kind::ALL;
        self.test_kind(simd, first, region, (lanes, scope), &mut tested);
        self.test_kind(simd, second, region, (lanes, scope), &mut tested);
        self.test_kind(simd, third, region, (lanes, scope), &mut tested);
        tested
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test_kind<S: Simd>(
        &self,
        simd: S,
        kind: Kind,
        region: &impl Region,
        (lanes, scope): (u32, Scope),
        tested: &mut Tested,
    ) {
        let (Self { tree, node, kinds }, lanes) = (*self, lanes & self.kinds.of(kind));
        if lanes == 0 {
            return;
        }
        let objects = match kind {
            Kind::Sphere => tree.cargo.shapes.spheres(&kinds).as_slice(),
            Kind::Aabb => tree.node(node).bounds.as_slice(),
            Kind::Obb => {
                let Classified { touched, held, centred } =
                    region.classify(simd, &tree.node(node).bounds, scope);
                tested.lanes |= lanes & touched;
                tested.crossing =
                    lanes & touched & !(held | centred & u32::from(kinds.hold_origin));
                return;
            }
        };
        let decide = move |lane| region.decide(&tree.shape(Slot::new(node, lane)));
        tested.lanes |= region.test(simd, kind, objects, scope).settle(lanes.into(), decide) as u32;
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
        match (shape, self.kinds.of(Kind::Obb)) {
            (Shape::Sphere(_) | Shape::Aabb(_), _) | (Shape::Obb(_), 0) => 0,
            (Shape::Obb(obb), lanes) => {
                lanes & obbs_apart(level, obb, self.tree.cargo.shapes.obbs(&self.kinds), distance)
            }
        }
    }

    /// The objects that their bounds alone show to be beyond `limit`. Half the rays that enter a
    /// sphere's bounds miss the sphere.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn clear_misses<S: Simd>(&self, simd: S, measure: &impl Measure, limit: f32) -> Mask<S> {
        let spheres = spheres_in(&self.tree.node(self.node).bounds.as_slice().fields(simd, 0));
        !measure.spheres(simd, &spheres, limit) & Mask::from_bits(simd, self.kinds.of(Kind::Sphere))
    }
}
