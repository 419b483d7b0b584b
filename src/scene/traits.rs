//! The [`Properties`] in a tree's nodes, laid out for tests of whole blocks.
//!
//! In an inner node a lane sums up its subtree. Lanes that are not in use hold anything.

use super::limits::length;
use super::paged::{Paged, has, put};
use super::pool::{Loan, Pool};
use super::{Levels, Limits, Properties};
use crate::bvh::Slot;
use crate::kernel::{Bounds, lane_aabb};
use crate::query::DEFAULT_LAYERS;
use crate::shape::Shape;
use crate::shape::float::{max, min};
use crate::simd::{Ints, LANES, Lanes, Simd, set_bits};

/// Flags of a node's lanes, as bits, and the blocks that it has been lent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    /// In an inner node: everything below is static.
    pub statics: u16,
    pub hidden: u16,
    /// In an inner node: something below is never culled.
    pub never_culled: u16,
    /// In an inner node the range is the [two reaches](Traits::summary) of what is below.
    pub ranged: u16,
    pub anchored: u16,
    /// In an inner node: nothing below casts a shadow.
    pub shadowless: u16,
    pub occluding: u16,
    /// For each half of the ends of levels, the lanes that use it.
    pub levelled: [u16; 2],
    level_blocks: [Loan; 2],
    range_block: Loan,
    anchor_block: Loan,
}

/// The low and the high halves of 16 layer masks.
#[derive(Clone, Copy)]
struct Layers([[u32; LANES]; 2]);

const DEFAULT_BLOCK: Layers =
    Layers([[DEFAULT_LAYERS as u32; LANES], [(DEFAULT_LAYERS >> 32) as u32; LANES]]);

impl Default for Layers {
    fn default() -> Self {
        DEFAULT_BLOCK
    }
}

#[derive(Clone, Default)]
pub(crate) struct Traits {
    marks: Paged<Marks>,
    layers: Paged<Layers>,
    ranges: Pool<[Lanes; 2]>,
    anchors: Pool<[Lanes; 3]>,
    levels: Pool<[Lanes; Levels::MAX / 2]>,
    has_hidden: bool,
    has_shadowless: bool,
    has_ranges: bool,
}

impl Traits {
    /// Whether some object has had other properties than the defaults.
    #[inline(always)]
    pub fn has_any(&self) -> bool {
        !(self.marks.is_unused() & self.layers.is_unused())
    }

    /// Whether some object has had properties for which a view with these `limits` may drop it,
    /// layers aside.
    #[inline(always)]
    pub fn may_drop(&self, limits: &Limits) -> bool {
        self.has_hidden
            || self.has_shadowless && limits.casters_only
            || self.has_levels() && !limits.leaves_levels
            || self.has_ranges && limits.origin.is_some()
    }

    #[inline(always)]
    pub fn has_levels(&self) -> bool {
        !self.levels.is_unused()
    }

    #[inline(always)]
    pub fn has_layers(&self) -> bool {
        !self.layers.is_unused()
    }

    #[inline(always)]
    pub fn marks(&self, node: u32) -> Marks {
        self.marks.get(node).copied().unwrap_or_default()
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

    /// The ranges of a node that has some.
    #[inline(always)]
    pub fn ranges(&self, marks: &Marks) -> &[Lanes; 2] {
        self.ranges.block(marks.range_block)
    }

    /// The anchors of a leaf that has some.
    #[inline(always)]
    pub fn anchors(&self, marks: &Marks) -> &[Lanes; 3] {
        self.anchors.block(marks.anchor_block)
    }

    /// One half of the ends of levels, in a leaf that uses it.
    #[inline(always)]
    pub fn level_ends(&self, marks: &Marks, half: usize) -> &[Lanes; Levels::MAX / 2] {
        self.levels.block(marks.level_blocks[half])
    }

    /// The lanes that are on one of the `wanted` layers, as bits. `None` wants all.
    #[inline(always)]
    pub fn on_layers<S: Simd>(&self, simd: S, node: u32, wanted: Option<u64>) -> u32 {
        let Some(wanted) = wanted else { return u32::MAX };
        let Layers([low, high]) = self.layers.get(node).unwrap_or(&DEFAULT_BLOCK);
        let shared =
            Ints::load(simd, low) & wanted as u32 | Ints::load(simd, high) & (wanted >> 32) as u32;
        !shared.eq(0).bits()
    }

    #[inline(always)]
    pub fn layers(&self, slot: Slot) -> u64 {
        let Layers([low, high]) = self.layers.get(slot.node()).unwrap_or(&DEFAULT_BLOCK);
        u64::from(high[slot.lane()]) << 32 | u64::from(low[slot.lane()])
    }

    pub fn get(&self, slot: Slot) -> Properties {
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
            levels: self.levels_in(&marks, lane),
            occludes: has(marks.occluding, lane),
            casts_shadow: !has(marks.shadowless, lane),
        }
    }

    #[inline(always)]
    fn levels_in(&self, marks: &Marks, lane: usize) -> Levels {
        let mut levels = Levels::ONE;
        for (half, ends) in
            levels.ends.as_chunks_mut::<{ Levels::MAX / 2 }>().0.iter_mut().enumerate()
        {
            if has(marks.levelled[half], lane) {
                *ends = self.levels.get(marks.level_blocks[half], lane);
            }
        }
        levels
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, properties: &Properties) {
        if self.has_any() || *properties != Properties::new() {
            self.has_hidden |= properties.hidden;
            self.has_shadowless |= !properties.casts_shadow;
            self.has_ranges |= properties.range != Properties::new().range;
            self.store(slot, properties);
        }
    }

    /// [`set`](Self::set), for a [summary](Self::summary) or a copy, which are no news of any
    /// object.
    pub fn store(&mut self, slot: Slot, properties: &Properties) {
        let (node, lane) = (slot.node(), slot.lane());
        let layers = properties.layers;
        if let Some(Layers([low, high])) = self.layers.get_mut(node, layers != DEFAULT_LAYERS) {
            (low[lane], high[lane]) = (layers as u32, (layers >> 32) as u32);
        }
        let is_marked = properties.with_layers(DEFAULT_LAYERS) != Properties::new();
        if let Some(marks) = self.marks.get_mut(node, is_marked) {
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
            put(&mut marks.occluding, lane, properties.occludes);
            put(&mut marks.shadowless, lane, !properties.casts_shadow);
            let halves = properties.levels.ends.as_chunks::<{ Levels::MAX / 2 }>().0;
            for (half, ends) in halves.iter().enumerate() {
                let is_used = ends.iter().any(|end| end.is_finite());
                put(&mut marks.levelled[half], lane, is_used);
                if is_used {
                    self.levels.set(&mut marks.level_blocks[half], lane, ends);
                }
            }
        }
    }

    /// What a parent's lane says about the `lanes` of `node`, which has these `bounds`.
    ///
    /// Its range is two reaches. Nothing is seen from farther outside the bounds than the first
    /// times the view's focal length, or than the second, whichever is more.
    pub fn summary(&self, (node, is_leaf): (u32, bool), bounds: &Bounds, lanes: u32) -> Properties {
        let marks = self.marks(node);
        let layers = match self.layers.get(node) {
            Some(_) => {
                set_bits(lanes).fold(0, |all, lane| all | self.layers(Slot::new(node, lane)))
            }
            None => DEFAULT_LAYERS,
        };
        let reach = |lane| {
            let (mut by_distance, aabb) = (f32::INFINITY, lane_aabb(bounds, lane));
            if has(marks.ranged, lane) {
                let range: [f32; 2] = self.ranges.get(marks.range_block, lane);
                if !is_leaf {
                    return range;
                }
                by_distance = range[1];
                if has(marks.anchored, lane) {
                    let anchor: [f32; 3] = self.anchors.get(marks.anchor_block, lane);
                    by_distance += Shape::Aabb(aabb).distance(anchor).unwrap_or(f32::INFINITY);
                }
            }
            match self.levels_in(&marks, lane).ends[0] {
                last if last > 0.0 => [0.0, min(last, by_distance)],
                last if last < 0.0 && by_distance == f32::INFINITY => {
                    [length(aabb.size()) / -last, 0.0]
                }
                _ => [0.0, by_distance],
            }
        };
        let [by_size, by_distance] = match lanes & !u32::from(marks.ranged | marks.levelled[0]) {
            0 => set_bits(lanes)
                .map(reach)
                .fold([0.0; 2], |most, reach| [0, 1].map(|k| max(reach[k], most[k]))),
            _ => [0.0, f32::INFINITY],
        };
        Properties::new()
            .with_layers(layers)
            .with_static(lanes & !u32::from(marks.statics) == 0)
            .with_never_culled(lanes & u32::from(marks.never_culled) != 0)
            .with_casts_shadow(lanes & !u32::from(marks.shadowless) != 0)
            .with_range(by_size, by_distance)
    }

    /// Gives a node that is being freed the defaults, and takes back what it was lent.
    pub fn release(&mut self, node: u32) {
        self.layers.get_mut(node, false).map(core::mem::take);
        if let Some(marks) = self.marks.get_mut(node, false).map(core::mem::take) {
            self.ranges.release(marks.range_block);
            self.anchors.release(marks.anchor_block);
            marks.level_blocks.into_iter().for_each(|loan| self.levels.release(loan));
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.marks.shrink_to_fit();
        self.layers.shrink_to_fit();
        self.ranges.shrink_to_fit();
        self.anchors.shrink_to_fit();
        self.levels.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.layers.clear();
        self.ranges.clear();
        self.anchors.clear();
        self.levels.clear();
        (self.has_hidden, self.has_shadowless, self.has_ranges) = Default::default();
    }
}
