//! The sieve of a plain query: one region, with its options.

use super::leaf::{Leaf, Tested, test_leaf};
use super::region::{Sieve, split_node};
use crate::kernel::{Cull, Overlap, Region, Scope, Split, Verdict};
use crate::query::{IdFilters, Options};
use crate::scene::tree::{Marks, Tree};
use crate::shape::{Kind, Shape};
use crate::simd::{Lanes, Simd};

/// Lists the matches of a region.
pub(crate) struct Select<'a, R> {
    region: &'a R,
    options: &'a Options<'a>,
    /// The lanes, all or none, in which hidden objects are dropped.
    hides: u32,
    /// The lanes in which objects that are never culled match wherever they are.
    spares: u32,
}

impl<'a> Select<'a, Cull<'a>> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cull(region: &'a Cull, options: &'a Options) -> Self {
        let spares = if region.wants_inside() { 0 } else { u32::MAX };
        Self { region, options, hides: u32::MAX, spares }
    }
}

impl<'a> Select<'a, Overlap> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn overlap(region: &'a Overlap, options: &'a Options) -> Self {
        Self { region, options, hides: 0, spares: 0 }
    }
}

impl<R> Select<'_, R> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn spared(&self, marks: &Marks) -> u32 {
        u32::from(marks.never_culled) & self.spares
    }
}

impl<R: Region> Sieve for Select<'_, R> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn scope(&self) -> Scope {
        self.region.scope()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, tree: &Tree, node: u32, scope: Option<Scope>) -> Split {
        let mut split = split_node(simd, tree, self.region, node, scope);
        split.touched |= self.spared(&tree.extras.marks(node));
        split.touched &= tree.lanes(node) & tree.extras.on_layers(simd, node, self.options.layers);
        split
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn admitted<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32) -> u32 {
        let hidden = u32::from(tree.extras.marks(leaf).hidden) & self.hides;
        tree.lanes(leaf) & tree.extras.on_layers(simd, leaf, self.options.layers) & !hidden
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd>(&self, simd: S, tree: &Tree, leaf: Leaf, lanes: u32, scope: Scope) -> Tested {
        let spared = lanes & self.spared(&leaf.marks);
        let tested = test_leaf(simd, tree, self.region, leaf, lanes & !spared, scope);
        Tested { lanes: tested.lanes | spared, ..tested }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test_obbs<S: Simd>(&self, simd: S, obbs: &[Lanes; 18], scope: Scope) -> Verdict {
        self.region.test(simd, Kind::Obb, obbs.as_slice(), scope)
    }

    fn decide(&self, shape: &Shape) -> bool {
        self.region.decide(shape)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn filters(&self) -> &IdFilters<'_> {
        &self.options.filters
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_all(&self, tree: &Tree) -> bool {
        let may_hide = self.hides != 0 && tree.extras.has_hidden();
        self.options.layers.is_none() && self.options.filters.is_empty() && !may_hide
    }
}
