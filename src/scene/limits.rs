//! The filters of a view, for one object and for a block.

use super::traits::Marks;
use super::{Properties, Tree, Zoom};
use crate::kernel::{Blocks, beyond};
use crate::shape::Aabb;
use crate::shape::float::{max, min};
use crate::simd::{Floats, Mask, Simd};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Limits {
    pub layers: Option<u64>,
    /// Ranges and angles are measured from here.
    pub origin: Option<[f32; 3]>,
    pub min_size: f32,
    pub min_angle: f32,
    pub casters_only: bool,
    pub zoom: Zoom,
    pub hysteresis: f32,
    /// Whether objects of a leaf that are past their last level are left for the caller to drop.
    pub leaves_levels: bool,
}

impl Limits {
    /// Whether sizes are tested at all.
    #[inline(always)]
    pub fn has_min_size(&self) -> bool {
        self.min_size > 0.0 || self.min_angle > 0.0
    }

    #[inline(always)]
    pub fn is_on_layers(&self, properties: &Properties) -> bool {
        self.layers.is_none_or(|layers| layers & properties.layers != 0)
    }

    /// Whether some properties would make it drop an object.
    pub fn reads_properties(&self) -> bool {
        self.layers.is_some()
            || self.origin.is_some()
            || self.casters_only
            || matches!(self.zoom, Zoom::Magnification(_))
    }

    #[inline(always)]
    pub fn lacks_shadow(&self, properties: &Properties) -> bool {
        self.casters_only & !properties.casts_shadow
    }

    /// The distance at which an object is, if that is out of its range.
    #[inline(always)]
    pub fn out_of_range(
        &self,
        properties: &Properties,
        bounds: impl FnOnce() -> Aabb,
    ) -> Option<f32> {
        let [from, to] = properties.range;
        let origin = self.origin.filter(|_| properties.range != Properties::new().range)?;
        let anchor = properties.anchor.map_or_else(bounds, |anchor| Aabb::new(anchor, anchor));
        Some(center_distance(&anchor, origin)).filter(|distance| !(from..to).contains(distance))
    }

    /// An object's size and the least that is seen, if it is too small.
    #[inline(always)]
    pub fn too_small(&self, bounds: &Aabb) -> Option<[f32; 2]> {
        let distance = self.origin.map_or(0.0, |origin| center_distance(bounds, origin));
        let (size, least) = (length(bounds.size()), max(distance * self.min_angle, self.min_size));
        (size < least).then_some([size, least])
    }

    #[inline(always)]
    fn shadowless(&self, marks: &Marks) -> u32 {
        if self.casters_only { marks.shadowless.into() } else { 0 }
    }

    /// The children of `node` under which something may pass, as bits.
    #[inline(always)]
    pub(super) fn enters<S: Simd>(&self, simd: S, tree: &Tree, node: u32, marks: &Marks) -> u32 {
        let mut lanes =
            tree.cargo.traits.on_layers(simd, node, self.layers) & !self.shadowless(marks);
        if let Some(origin) = self.origin.filter(|_| marks.ranged != 0) {
            let reach = self.reach(tree.cargo.traits.ranges(marks).as_slice().fields(simd, 0));
            let boxes = tree.node(node).bounds.as_slice().fields(simd, 0);
            lanes &= !(beyond(&boxes, origin, reach).bits() & u32::from(marks.ranged));
        }
        lanes
    }

    /// The objects of `leaf` that pass, as bits.
    #[inline(always)]
    pub(super) fn admits<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32, marks: &Marks) -> u32 {
        let mut lanes = tree.cargo.traits.on_layers(simd, leaf, self.layers)
            & !u32::from(marks.hidden)
            & !self.shadowless(marks);
        if !self.leaves_levels && lanes & u32::from(marks.levelled[0]) != 0 {
            lanes &= !self.choices(simd, tree, leaf).1;
        }
        if let Some(origin) = self.origin.filter(|_| lanes & u32::from(marks.ranged) != 0) {
            let [from, to] = tree.cargo.traits.ranges(marks).as_slice().fields(simd, 0);
            let distance = center_distances(&anchors(simd, tree, leaf, marks), origin);
            lanes &= (from.le(distance) & distance.lt(to)).bits() | !u32::from(marks.ranged);
        }
        if self.has_min_size() {
            let boxes: [_; 6] = tree.node(leaf).bounds.as_slice().fields(simd, 0);
            let size = lengths([boxes[3] - boxes[0], boxes[4] - boxes[1], boxes[5] - boxes[2]]);
            let distance = match self.origin {
                Some(origin) => center_distances(&boxes, origin),
                None => Floats::splat(simd, 0.0),
            };
            let too_small = size.lt((distance * self.min_angle).max(self.min_size));
            lanes &= !too_small.bits() | u32::from(marks.never_culled);
        }
        lanes
    }
}

/// From `point` to the centre of `bounds`, or to their nearest point along an axis on which they
/// are infinite. It is finite, and an axis with a NaN adds nothing. [`center_distances`] repeats
/// these operations in this order.
#[inline]
pub(crate) fn center_distance(bounds: &Aabb, point: [f32; 3]) -> f32 {
    let offset = |k: usize| {
        let (low, high) = (bounds.min[k], bounds.max[k]);
        let center = (low + high) * 0.5;
        let nearest = max(low - point[k], point[k] - high);
        max(if center.abs() < f32::INFINITY { (center - point[k]).abs() } else { nearest }, 0.0)
    };
    min(length([offset(0), offset(1), offset(2)]), f32::MAX)
}

#[inline]
pub(super) fn length([x, y, z]: [f32; 3]) -> f32 {
    // Rounding an `f64` root gives the correctly rounded `f32` one.
    crate::shape::float::sqrt((x * x + y * y + z * z).into()) as f32
}

/// The bounds in a leaf, with a point in place of those that have an anchor.
#[inline(always)]
fn anchors<S: Simd>(simd: S, tree: &Tree, leaf: u32, marks: &Marks) -> [Floats<S>; 6] {
    let mut boxes: [_; 6] = tree.node(leaf).bounds.as_slice().fields(simd, 0);
    if marks.anchored != 0 {
        let anchors: [_; 3] = tree.cargo.traits.anchors(marks).as_slice().fields(simd, 0);
        let anchored = Mask::from_bits(simd, marks.anchored.into());
        for (field, values) in boxes.iter_mut().enumerate() {
            *values = anchored.select(anchors[field % 3], *values);
        }
    }
    boxes
}

/// The operations of [`center_distance`], in its order.
#[inline(always)]
pub(crate) fn center_distances<S: Simd>(boxes: &[Floats<S>; 6], point: [f32; 3]) -> Floats<S> {
    let mut offset = [boxes[0]; 3];
    for k in 0..3 {
        let (low, high) = (boxes[k], boxes[k + 3]);
        let center = (low + high) * 0.5;
        let nearest = (low - point[k]).max(high.filled(point[k]) - high);
        let is_finite = center.abs().lt(f32::INFINITY);
        offset[k] = is_finite.select((center - point[k]).abs(), nearest).max(0.0);
    }
    lengths(offset).min(f32::MAX)
}

#[inline(always)]
pub(super) fn lengths<S: Simd>([x, y, z]: [Floats<S>; 3]) -> Floats<S> {
    (x * x + y * y + z * z).sqrt()
}
