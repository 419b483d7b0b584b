//! What a view or an overlap asks of each node. A cull is a view with nothing else asked.

use alloc::borrow::Cow;

use super::reached::{Form, Listing};
use crate::bvh::Slot;
use crate::bvh::walk::{count_visit, region};
use crate::kernel::{Ball, Cull, Overlap, Region, Scope, Split, Verdict};
use crate::output::Ids;
use crate::query::Options;
use crate::scene::kinds::{Leaf, Tested};
use crate::scene::{Limits, Tree};
use crate::shape::{Kind, Shape, Sphere};
use crate::simd::{Lanes, Simd, dispatch, set_bits};
use crate::threads::Part;

/// A view, prepared.
pub(crate) struct Sight<'a> {
    cull: &'a Cull<'a>,
    sphere: Option<Ball>,
    /// All lanes, or none if an invalid sphere leaves only what is never culled.
    volume: u32,
    limits: Limits,
}

impl<'a> Sight<'a> {
    pub fn new(cull: &'a Cull, sphere: Option<Sphere>, limits: Limits) -> Self {
        let ball = sphere.filter(Sphere::is_valid).map(Ball);
        let volume = if ball.is_none() && sphere.is_some() { 0 } else { u32::MAX };
        Self { cull, sphere: ball, volume, limits }
    }

    /// Appends the ids of what it sees in one part of `tree`.
    pub fn list(&self, tree: &Tree, options: &Options, part: Part, out: &mut Ids) {
        self.list_as(Form::Ids, tree, options, part, out);
    }

    pub fn list_as(&self, form: Form, tree: &Tree, options: &Options, part: Part, out: &mut Ids) {
        /// How many parents of leaves are taken at once.
        const PARENTS: usize = 16;
        let sieve = Sieve { tree, region: self.cull, sight: Some(self), options };
        dispatch!(options.level, simd => {
            let mut listing = Listing::<_, PARENTS>::new(sieve, form, out);
            region::walk(simd, tree, self.cull.scope(), part, &mut listing);
        });
    }

    /// For a walk in another order: which entries of `node` it may see, and which of those are
    /// wholly in its volume. Of a leaf's objects only the caller's filters are left to ask.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn entries<S: Simd>(
        &self,
        simd: S,
        (tree, node): (&Tree, u32),
        is_held: bool,
        options: &Options,
    ) -> [u32; 2] {
        let sieve = Sieve { tree, region: self.cull, sight: Some(self), options };
        let scope = (!is_held).then(|| self.cull.scope());
        if tree.height(node) > 0 {
            let Split { touched, held, .. } = sieve.split(simd, node, scope);
            return [touched & tree.lanes(node), held];
        }
        let lanes = sieve.admitted(simd, node);
        let Some(scope) = scope else { return [lanes, 0] };
        let Tested { lanes, crossing } =
            sieve.test(simd, &Leaf::new(tree, node), lanes, scope, false);
        let misses =
            set_bits(crossing).filter(|&lane| !self.decide(&tree.shape(Slot::new(node, lane))));
        [misses.fold(lanes, |lanes, lane| lanes ^ 1 << lane), 0]
    }

    /// Which of a block of valid objects are in the volume, with `shape` for the doubtful ones. Without
    /// a `kind`, the block holds only their bounds.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn holds<'s, S: Simd>(
        &self,
        simd: S,
        kind: Option<Kind>,
        objects: &[Lanes],
        lanes: u32,
        shape: impl Fn(usize) -> Cow<'s, Shape>,
    ) -> u32 {
        let mut verdict = self.test(simd, kind.unwrap_or(Kind::Aabb), objects, self.cull.scope());
        if kind.is_none() {
            verdict = Verdict { hit: 0, unsure: verdict.hit | verdict.unsure };
        }
        verdict.settle((lanes & self.volume).into(), |lane| self.decide(&shape(lane))) as u32
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn test<S: Simd>(&self, simd: S, kind: Kind, objects: &[Lanes], scope: Scope) -> Verdict {
        let verdict = self.cull.test(simd, kind, objects, scope);
        match &self.sphere {
            Some(sphere) => verdict.and(sphere.test(simd, kind, objects, scope)),
            None => verdict,
        }
    }

    fn decide(&self, shape: &Shape) -> bool {
        self.cull.decide(shape) && self.sphere.as_ref().is_none_or(|sphere| sphere.decide(shape))
    }

    /// The lanes that are seen wherever they are.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn spared(&self, tree: &Tree, node: u32) -> u32 {
        if self.cull.wants_inside() { 0 } else { tree.cargo.traits.marks(node).never_culled.into() }
    }
}

/// Appends the objects in one part of `tree` that overlap a shape.
pub(in crate::scene) fn overlap(
    tree: &Tree,
    shape: &Overlap,
    options: &Options,
    part: Part,
    out: &mut Ids,
) {
    /// Most shapes meet few leaves.
    const PARENTS: usize = 2;
    let sieve = Sieve { tree, region: shape, sight: None, options };
    dispatch!(options.level, simd => {
        let mut listing = Listing::<_, PARENTS>::new(sieve, Form::Ids, out);
        region::walk(simd, tree, shape.scope(), part, &mut listing);
    });
}

/// A region, with all else that decides what it finds in one tree.
pub(super) struct Sieve<'a, R> {
    pub tree: &'a Tree,
    region: &'a R,
    sight: Option<&'a Sight<'a>>,
    pub options: &'a Options<'a>,
}

impl<R: Region> Sieve<'_, R> {
    /// The compiler knows when there is none.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn sight(&self) -> Option<&Sight<'_>> {
        self.sight.filter(|_| R::IS_CULL)
    }

    /// The frustum, if that is all there is to the volume.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn mere_cull(&self) -> Option<&Cull<'_>> {
        self.sight().filter(|it| it.sphere.is_none() && it.volume != 0).map(|it| it.cull)
    }

    /// Which children of an inner node to enter. `scope` is `None` in a subtree that is held.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn split<S: Simd>(&self, simd: S, node: u32, scope: Option<Scope>) -> Split {
        count_visit();
        let (tree, bounds) = (self.tree, &self.tree.node(node).bounds);
        let mut split = match scope {
            Some(scope) => self.region.split(simd, bounds, scope),
            None => Split::new(u32::MAX, u32::MAX),
        };
        if let Some(sight) = self.sight() {
            if let Some((sphere, scope)) = sight.sphere.as_ref().zip(scope) {
                let Split { touched, held, .. } = sphere.split(simd, bounds, scope);
                (split.touched, split.held) = (split.touched & touched, split.held & held);
            }
            split.held &= sight.volume;
            split.touched = split.touched & sight.volume | sight.spared(tree, node);
            split.touched &= sight.limits.enters(simd, tree, node, &tree.cargo.traits.marks(node));
        }
        split.touched &= tree.cargo.traits.on_layers(simd, node, self.options.layers);
        split
    }

    /// The objects of a leaf that pass all filters but the caller's own, as bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn admitted<S: Simd>(&self, simd: S, leaf: u32) -> u32 {
        let (tree, traits) = (self.tree, &self.tree.cargo.traits);
        let lanes = tree.lanes(leaf) & traits.on_layers(simd, leaf, self.options.layers);
        match self.sight() {
            Some(sight) => lanes & sight.limits.admits(simd, tree, leaf, &traits.marks(leaf)),
            None => lanes,
        }
    }

    /// Which of those `lanes` may match, in a leaf that is not held. With `is_bare` the tree is
    /// known to hold nothing but plain boxes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn test<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf,
        lanes: u32,
        scope: Scope,
        is_bare: bool,
    ) -> Tested {
        let Some(sight) = self.sight() else { return leaf.test(simd, self.region, lanes, scope) };
        let spared = if is_bare { 0 } else { lanes & sight.spared(self.tree, leaf.node) };
        let Tested { mut lanes, mut crossing } =
            leaf.test(simd, self.region, lanes & sight.volume & !spared, scope);
        if let Some(sphere) = &sight.sphere {
            let tested = leaf.test(simd, sphere, lanes, scope);
            (lanes, crossing) = (tested.lanes, crossing & tested.lanes | tested.crossing);
        }
        Tested { lanes: lanes | spared, crossing }
    }

    /// Tests oriented boxes that are [crossing](Tested::crossing).
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn test_obbs<S: Simd>(&self, simd: S, obbs: &[Lanes], scope: Scope) -> Verdict {
        match self.sight() {
            Some(sight) => sight.test(simd, Kind::Obb, obbs, scope),
            None => self.region.test(simd, Kind::Obb, obbs, scope),
        }
    }

    /// The reference's answer for one of those.
    pub fn decide(&self, shape: &Shape) -> bool {
        self.sight().map_or_else(|| self.region.decide(shape), |sight| sight.decide(shape))
    }

    /// Whether there are no filters, so that every object in a subtree that is held matches.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn takes_all(&self) -> bool {
        let traits = &self.tree.cargo.traits;
        let is_open = |Sight { limits, .. }: &Sight| {
            limits.layers.is_none() && !(limits.has_min_size() || traits.may_drop(limits))
        };
        self.options.layers.is_none()
            && self.options.filters.is_empty()
            && self.sight().is_none_or(is_open)
    }
}
