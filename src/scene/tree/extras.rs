//! What a plain box does not need: exact shapes, layers, flags, ranges and anchors.
//!
//! Each table stays empty until an object uses it. In an inner node a lane sums up its subtree.
//! Lanes that are not in use hold anything.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use super::Slot;
use super::pool::{Loan, Pool};
use crate::query::DEFAULT_LAYERS;
use crate::scene::Properties;
use crate::shape::float::identical;
use crate::shape::{Obb, Shape};
use crate::simd::{Ints, LANES, Lanes, Simd, prefetch, set_bits};

/// Flags of a node's lanes, as bits, and the blocks that it has been lent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub spheres: u16,
    pub obbs: u16,
    /// Of the oriented boxes, those that [hold their own origin](Obb::holds_origin).
    pub hold_origin: u16,
    /// In an inner node: everything below is static.
    pub statics: u16,
    pub hidden: u16,
    /// In an inner node: something below is never culled.
    pub never_culled: u16,
    pub ranged: u16,
    pub anchored: u16,
    sphere_block: Loan,
    obb_block: Loan,
    range_block: Loan,
    anchor_block: Loan,
}

/// The low and the high halves of 16 layer masks.
type Layers = [[u32; LANES]; 2];

#[derive(Clone, Default)]
pub(crate) struct Extras {
    /// One for each node, or none.
    marks: Vec<Marks>,
    /// One for each node, or none.
    layers: Vec<Layers>,
    spheres: Pool<[Lanes; 4]>,
    /// Object by object: in a leaf their bounds settle most tests, and a move touches two cache
    /// lines where columns would touch eighteen.
    obbs: Pool<[Obb; LANES]>,
    ranges: Pool<[Lanes; 2]>,
    anchors: Pool<[Lanes; 3]>,
    has_properties: bool,
    has_hidden: bool,
    /// The tree's number of nodes, and its capacity.
    nodes: [usize; 2],
}

fn put(bits: &mut u16, lane: usize, value: bool) {
    *bits = *bits & !(1 << lane) | u16::from(value) << lane;
}

fn has(bits: u16, lane: usize) -> bool {
    bits >> lane & 1 == 1
}

fn cover<T: Clone>(table: &mut Vec<T>, [len, capacity]: [usize; 2], fill: T) {
    table.reserve_exact(capacity - table.len());
    table.resize(len, fill);
}

const DEFAULT_BLOCK: Layers =
    [[DEFAULT_LAYERS as u32; LANES], [(DEFAULT_LAYERS >> 32) as u32; LANES]];

impl Extras {
    /// Whether every object since the last build has been a box with the default properties.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.marks.is_empty() & self.layers.is_empty()
    }

    /// Whether some object has had other properties than the defaults.
    #[inline(always)]
    pub fn has_properties(&self) -> bool {
        self.has_properties
    }

    /// Whether some object has been hidden.
    #[inline(always)]
    pub fn has_hidden(&self) -> bool {
        self.has_hidden
    }

    /// Whether some object has been something else than a box.
    #[inline(always)]
    pub fn has_shapes(&self) -> bool {
        !(self.spheres.is_unused() && self.obbs.is_unused())
    }

    /// Whether some object has been a sphere.
    #[inline(always)]
    pub fn has_spheres(&self) -> bool {
        !self.spheres.is_unused()
    }

    /// Whether some object has been an oriented box.
    #[inline(always)]
    pub fn has_obbs(&self) -> bool {
        !self.obbs.is_unused()
    }

    #[inline(always)]
    pub fn is_static(&self, slot: Slot) -> bool {
        has(self.marks(slot.node()).statics, slot.lane())
    }

    /// The lanes that may pair with an object whose layers meet `partners`, as bits.
    #[inline(always)]
    pub fn pairable<S: Simd>(
        &self,
        simd: S,
        node: u32,
        partners: Option<u64>,
        is_static: bool,
    ) -> u32 {
        let statics = if is_static { self.marks(node).statics.into() } else { 0u32 };
        self.on_layers(simd, node, partners) & !statics
    }

    #[inline(always)]
    pub fn has_layers(&self) -> bool {
        !self.layers.is_empty()
    }

    #[inline(always)]
    pub fn marks(&self, node: u32) -> Marks {
        self.marks.get(node as usize).copied().unwrap_or_default()
    }

    /// The spheres of a leaf that has some.
    #[inline(always)]
    pub fn spheres(&self, marks: &Marks) -> &[Lanes; 4] {
        self.spheres.block(marks.sphere_block)
    }

    #[inline(always)]
    pub fn prefetch_marks(&self, node: u32) {
        self.marks.get(node as usize).inspect(|marks| prefetch(*marks));
    }

    /// Starts loading the shapes of `leaf` that are not boxes.
    #[inline(always)]
    pub fn prefetch_shapes(&self, leaf: u32) {
        let marks = self.marks(leaf);
        if marks.spheres != 0 {
            prefetch(self.spheres(&marks));
        }
        if marks.obbs != 0 {
            prefetch(self.obbs.block(marks.obb_block));
        }
    }

    /// Starts loading the shape at `slot`, unless it is a box.
    #[inline(always)]
    pub fn prefetch_shape(&self, slot: Slot) {
        let marks = self.marks(slot.node());
        if has(marks.spheres, slot.lane()) {
            prefetch(self.spheres(&marks));
        } else if has(marks.obbs, slot.lane()) {
            prefetch(self.obb(slot));
        }
    }

    /// The oriented box at a `slot` that has one.
    #[inline(always)]
    pub fn obb(&self, slot: Slot) -> &Obb {
        &self.obbs.block(self.marks[slot.node() as usize].obb_block)[slot.lane()]
    }

    /// The ranges of a leaf that has some.
    #[inline(always)]
    pub fn ranges(&self, marks: &Marks) -> &[Lanes; 2] {
        self.ranges.block(marks.range_block)
    }

    /// The anchors of a leaf that has some.
    #[inline(always)]
    pub fn anchors(&self, marks: &Marks) -> &[Lanes; 3] {
        self.anchors.block(marks.anchor_block)
    }

    /// The lanes that are on one of the `wanted` layers, as bits. `None` wants all.
    #[inline(always)]
    pub fn on_layers<S: Simd>(&self, simd: S, node: u32, wanted: Option<u64>) -> u32 {
        let Some(wanted) = wanted else { return u32::MAX };
        let [low, high] = self.layers.get(node as usize).unwrap_or(&DEFAULT_BLOCK);
        let shared =
            Ints::load(simd, low) & wanted as u32 | Ints::load(simd, high) & (wanted >> 32) as u32;
        !shared.eq(0).bits()
    }

    #[inline(always)]
    pub fn layers(&self, slot: Slot) -> u64 {
        let [low, high] = self.layers.get(slot.node() as usize).unwrap_or(&DEFAULT_BLOCK);
        u64::from(high[slot.lane()]) << 32 | u64::from(low[slot.lane()])
    }

    /// The shape at `slot`, unless it is a box.
    #[inline(always)]
    pub fn shape(&self, slot: Slot) -> Option<Shape> {
        let (marks, lane) = (self.marks.get(slot.node() as usize)?, slot.lane());
        if has(marks.spheres, lane) {
            Some(Shape::Sphere(self.spheres.get(marks.sphere_block, lane)))
        } else {
            has(marks.obbs, lane).then(|| Shape::Obb(*self.obb(slot)))
        }
    }

    pub fn properties(&self, slot: Slot) -> Properties {
        let (marks, lane) = (self.marks(slot.node()), slot.lane());
        Properties {
            layers: self.layers(slot),
            is_static: has(marks.statics, lane),
            hidden: has(marks.hidden, lane),
            never_culled: has(marks.never_culled, lane),
            range: match has(marks.ranged, lane) {
                true => self.ranges.get(marks.range_block, lane),
                false => Properties::new().range,
            },
            anchor: has(marks.anchored, lane).then(|| self.anchors.get(marks.anchor_block, lane)),
        }
    }

    /// Returns whether this changed the kind of shape, or the bits of one that is not a box.
    #[inline(always)]
    pub(super) fn set_shape(&mut self, slot: Slot, shape: &Shape) -> bool {
        !(self.marks.is_empty() && matches!(shape, Shape::Aabb(_))) && self.store_shape(slot, shape)
    }

    #[inline]
    fn store_shape(&mut self, slot: Slot, shape: &Shape) -> bool {
        if self.marks.is_empty() {
            cover(&mut self.marks, self.nodes, Marks::default());
        }
        let (marks, lane) = (&mut self.marks[slot.node() as usize], slot.lane());
        let kinds = (marks.spheres, marks.obbs);
        put(&mut marks.spheres, lane, matches!(shape, Shape::Sphere(_)));
        put(&mut marks.obbs, lane, matches!(shape, Shape::Obb(_)));
        let changed = match shape {
            Shape::Sphere(sphere) => self.spheres.set(&mut marks.sphere_block, lane, sphere),
            Shape::Obb(obb) => {
                put(&mut marks.hold_origin, lane, obb.holds_origin());
                let old =
                    core::mem::replace(&mut self.obbs.block_mut(&mut marks.obb_block)[lane], *obb);
                !identical(&old, obb)
            }
            Shape::Aabb(_) => false,
        };
        changed | (kinds != (marks.spheres, marks.obbs))
    }

    #[inline(always)]
    pub(super) fn set_properties(&mut self, slot: Slot, properties: &Properties) {
        if self.has_properties || *properties != Properties::new() {
            self.store_properties(slot, properties);
        }
    }

    fn store_properties(&mut self, slot: Slot, properties: &Properties) {
        let (node, lane) = (slot.node() as usize, slot.lane());
        self.has_properties = true;
        self.has_hidden |= properties.hidden;
        if self.layers.is_empty() && properties.layers != DEFAULT_LAYERS {
            cover(&mut self.layers, self.nodes, DEFAULT_BLOCK);
        }
        if let Some([low, high]) = self.layers.get_mut(node) {
            (low[lane], high[lane]) = (properties.layers as u32, (properties.layers >> 32) as u32);
        }
        if self.marks.is_empty() && properties.with_layers(DEFAULT_LAYERS) != Properties::new() {
            cover(&mut self.marks, self.nodes, Marks::default());
        }
        if let Some(marks) = self.marks.get_mut(node) {
            let ranged = properties.range != Properties::new().range;
            put(&mut marks.statics, lane, properties.is_static);
            put(&mut marks.hidden, lane, properties.hidden);
            put(&mut marks.never_culled, lane, properties.never_culled);
            put(&mut marks.ranged, lane, ranged);
            if ranged {
                self.ranges.set(&mut marks.range_block, lane, &properties.range);
            }
            put(&mut marks.anchored, lane, properties.anchor.is_some());
            if let Some(anchor) = &properties.anchor {
                self.anchors.set(&mut marks.anchor_block, lane, anchor);
            }
        }
    }

    #[inline(always)]
    pub(super) fn copy(&mut self, from: Slot, to: Slot) {
        if !self.is_plain() {
            self.set_shape(to, &self.shape(from).unwrap_or(Shape::Aabb(Zeroable::zeroed())));
        }
        if self.has_properties {
            self.store_properties(to, &self.properties(from));
        }
    }

    /// What a parent's lane says about the `lanes` of `node`.
    pub(super) fn summary(&self, node: u32, lanes: u32) -> Properties {
        let marks = self.marks(node);
        let layers = match self.has_layers() {
            true => set_bits(lanes).fold(0, |all, lane| all | self.layers(Slot::new(node, lane))),
            false => DEFAULT_LAYERS,
        };
        Properties::new()
            .with_layers(layers)
            .with_static(lanes & !u32::from(marks.statics) == 0)
            .with_never_culled(lanes & u32::from(marks.never_culled) != 0)
    }

    /// Keeps the tables that are in use as long as the tree.
    #[inline]
    pub(super) fn cover(&mut self, nodes: usize, capacity: usize) {
        self.nodes = [nodes, capacity];
        if !self.marks.is_empty() {
            cover(&mut self.marks, self.nodes, Marks::default());
        }
        if !self.layers.is_empty() {
            cover(&mut self.layers, self.nodes, DEFAULT_BLOCK);
        }
    }

    /// Takes back what a node that is being freed was lent.
    pub(super) fn release(&mut self, node: u32) {
        if let Some(marks) = self.marks.get_mut(node as usize).map(core::mem::take) {
            self.spheres.release(marks.sphere_block);
            self.obbs.release(marks.obb_block);
            self.ranges.release(marks.range_block);
            self.anchors.release(marks.anchor_block);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.nodes[1] = self.nodes[0];
        self.marks.shrink_to_fit();
        self.layers.shrink_to_fit();
        self.spheres.shrink_to_fit();
        self.obbs.shrink_to_fit();
        self.ranges.shrink_to_fit();
        self.anchors.shrink_to_fit();
    }

    pub(super) fn clear(&mut self) {
        self.nodes[0] = 0;
        self.marks.clear();
        self.layers.clear();
        self.spheres.clear();
        self.obbs.clear();
        self.ranges.clear();
        self.anchors.clear();
        (self.has_properties, self.has_hidden) = (false, false);
    }
}
