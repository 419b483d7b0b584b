//! The sieve of a plain query: one region, with its options.

use super::leaf::{Leaf, Tested, test_leaf};
use super::region::{Sieve, split_node};
use crate::kernel::{Region, Scope, Split, Verdict};
use crate::query::{Options, Predicate};
use crate::scene::tree::Tree;
use crate::shape::{Kind, Shape};
use crate::simd::{Lanes, Simd};

/// Lists the matches of a region.
pub(crate) struct Select<'a, R> {
    pub region: &'a R,
    pub options: &'a Options<'a>,
}

impl<R: Region> Sieve for Select<'_, R> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn scope(&self) -> Scope {
        self.region.scope()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn split<S: Simd>(&self, simd: S, tree: &Tree, node: u32, scope: Option<Scope>) -> Split {
        let mut split = split_node(simd, tree, self.region, node, scope);
        split.touched &= tree.lanes(node) & tree.extras.on_layers(simd, node, self.options.layers);
        split
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn admitted<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32) -> u32 {
        tree.lanes(leaf) & tree.extras.on_layers(simd, leaf, self.options.layers)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd>(&self, simd: S, tree: &Tree, leaf: Leaf, lanes: u32, scope: Scope) -> Tested {
        test_leaf(simd, tree, self.region, leaf, lanes, scope)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test_obbs<S: Simd>(&self, simd: S, obbs: &[Lanes; 18], scope: Scope) -> Verdict {
        self.region.test(simd, Kind::Obb, obbs.as_slice(), scope)
    }

    fn decide(&self, shape: &Shape) -> bool {
        self.region.decide(shape)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn predicate(&self) -> Option<Predicate<'_>> {
        self.options.predicate
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn takes_all(&self, _: &Tree) -> bool {
        self.options.layers.is_none() && self.options.predicate.is_none()
    }
}
