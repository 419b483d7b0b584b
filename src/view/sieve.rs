//! One view's walk through the tree, with its filters applied to whole blocks.

use super::View;
use crate::kernel::{Blocks, Cull, Overlap, Region, Scope, Split, Verdict};
use crate::output::Ids;
use crate::query::IdFilters;
use crate::query::threads::Part;
use crate::scene::tree::{Marks, Tree};
use crate::scene::walk::leaf::{Leaf, Tested, test_leaf};
use crate::scene::walk::region::{self, Sieve, split_node};
use crate::shape::{Kind, Shape};
use crate::simd::{Floats, Lanes, Mask, Simd, SimdLevel, dispatch};

/// How many parents of leaves are taken at once: many for a camera, and few for a light's face.
const PARENTS: usize = 8;

struct ViewSieve<'a> {
    view: &'a View,
    frustum: Cull<'a>,
    sphere: Option<Overlap>,
    /// Cleared by an invalid sphere, which leaves only what is never culled.
    volume: u32,
}

/// Overwrites `out` with what `view` sees.
pub(super) fn list(tree: &Tree, view: &View, level: SimdLevel, out: &mut Ids) {
    out.reset();
    let sphere = view.sphere.and_then(|sphere| Overlap::new(sphere.into()));
    let volume = if sphere.is_none() && view.sphere.is_some() { 0 } else { u32::MAX };
    let sieve = ViewSieve { view, frustum: Cull::new(&view.frustum), sphere, volume };
    dispatch!(level, simd => region::walk::<_, PARENTS>(simd, tree, &sieve, Part::WHOLE, out));
    out.keep_headroom();
}

impl Sieve for ViewSieve<'_> {
    #[inline(always)]
    fn scope(&self) -> Scope {
        self.frustum.scope()
    }

    #[inline(always)]
    fn split<S: Simd>(&self, simd: S, tree: &Tree, node: u32, scope: Option<Scope>) -> Split {
        let mut split = split_node(simd, tree, &self.frustum, node, scope);
        if let Some(sphere) = &self.sphere {
            let Split { touched, held, .. } = split_node(simd, tree, sphere, node, scope);
            (split.touched, split.held) = (split.touched & touched, split.held & held);
        }
        split.held &= self.volume;
        split.touched =
            split.touched & self.volume | u32::from(tree.extras.marks(node).never_culled);
        split.touched &= tree.lanes(node) & tree.extras.on_layers(simd, node, self.view.layers);
        split
    }

    #[inline(always)]
    fn admitted<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32) -> u32 {
        let view = self.view;
        let mut lanes = tree.lanes(leaf) & tree.extras.on_layers(simd, leaf, view.layers);
        let mut never_culled = 0;
        if tree.extras.has_properties() {
            let marks = tree.extras.marks(leaf);
            lanes &= !u32::from(marks.hidden);
            if let Some(origin) = view.origin.filter(|_| lanes & u32::from(marks.ranged) != 0) {
                let [from, to] = tree.extras.ranges(&marks).as_slice().fields(simd, 0);
                let distance = center_distances(&anchors(simd, tree, leaf, &marks), origin);
                lanes &= (from.le(distance) & distance.lt(to)).bits() | !u32::from(marks.ranged);
            }
            never_culled = marks.never_culled.into();
        }
        if view.has_min_size() {
            lanes &= !too_small(simd, tree, leaf, view) | never_culled;
        }
        lanes
    }

    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, tree: &Tree, leaf: Leaf, lanes: u32, scope: Scope) -> Tested {
        let never_culled = lanes & u32::from(leaf.marks.never_culled);
        let Tested { mut lanes, mut crossing } =
            test_leaf(simd, tree, &self.frustum, leaf, lanes & self.volume & !never_culled, scope);
        if let Some(sphere) = &self.sphere {
            let tested = test_leaf(simd, tree, sphere, leaf, lanes, scope);
            (lanes, crossing) = (tested.lanes, crossing & tested.lanes | tested.crossing);
        }
        Tested { lanes: lanes | never_culled, crossing }
    }

    #[inline(always)]
    fn test_obbs<S: Simd>(&self, simd: S, obbs: &[Lanes; 18], scope: Scope) -> Verdict {
        let verdict = self.frustum.test(simd, Kind::Obb, obbs.as_slice(), scope);
        match &self.sphere {
            Some(sphere) => verdict.and(sphere.test(simd, Kind::Obb, obbs.as_slice(), scope)),
            None => verdict,
        }
    }

    fn decide(&self, shape: &Shape) -> bool {
        self.frustum.decide(shape) && self.sphere.as_ref().is_none_or(|sphere| sphere.decide(shape))
    }

    #[inline(always)]
    fn filters(&self) -> &IdFilters<'_> {
        &IdFilters::NONE
    }

    #[inline(always)]
    fn takes_all(&self, tree: &Tree) -> bool {
        self.view.layers.is_none() && !self.view.has_min_size() && !tree.extras.has_properties()
    }
}

/// The bounds in a leaf, with a point in place of those that have an anchor.
#[inline(always)]
fn anchors<S: Simd>(simd: S, tree: &Tree, leaf: u32, marks: &Marks) -> [Floats<S>; 6] {
    let mut boxes: [_; 6] = tree.node(leaf).bounds.as_slice().fields(simd, 0);
    if marks.anchored != 0 {
        let anchors: [_; 3] = tree.extras.anchors(marks).as_slice().fields(simd, 0);
        let anchored = Mask::from_bits(simd, marks.anchored.into());
        for (field, values) in boxes.iter_mut().enumerate() {
            *values = anchored.select(anchors[field % 3], *values);
        }
    }
    boxes
}

/// The operations of `judge::center_distance`, in its order.
#[inline(always)]
fn center_distances<S: Simd>(boxes: &[Floats<S>; 6], point: [f32; 3]) -> Floats<S> {
    let mut offset = [boxes[0]; 3];
    for k in 0..3 {
        let (low, high) = (boxes[k], boxes[k + 3]);
        let center = (low + high) * 0.5;
        let nearest = (low - point[k]).max(high.filled(point[k]) - high);
        let is_finite = center.abs().lt(f32::INFINITY);
        offset[k] = is_finite.select((center - point[k]).abs(), nearest).max(0.0);
    }
    length(offset).min(f32::MAX)
}

#[inline(always)]
fn too_small<S: Simd>(simd: S, tree: &Tree, leaf: u32, view: &View) -> u32 {
    let boxes: [_; 6] = tree.node(leaf).bounds.as_slice().fields(simd, 0);
    let size = length([boxes[3] - boxes[0], boxes[4] - boxes[1], boxes[5] - boxes[2]]);
    let distance = match view.origin {
        Some(origin) => center_distances(&boxes, origin),
        None => Floats::splat(simd, 0.0),
    };
    size.lt((distance * view.min_angle).max(view.min_size)).bits()
}

#[inline(always)]
fn length<S: Simd>([x, y, z]: [Floats<S>; 3]) -> Floats<S> {
    (x * x + y * y + z * z).sqrt()
}
