//! How a view chooses levels of detail, for one object and for a block.
//!
//! The two repeat the same operations in the same order.

use bytemuck::{Pod, Zeroable};

use super::limits::{length, lengths};
use super::traits::Marks;
use super::{Levels, Limits, Tree};
use crate::kernel::Blocks;
use crate::shape::Aabb;
use crate::shape::float::{max, min};
use crate::simd::{Floats, Ints, Mask, Simd, prefetch};

/// How large things are on a view's screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Zoom {
    /// Their size times this, over their distance.
    FocalLength(f32),
    /// Their size times this.
    Magnification(f32),
}

impl Default for Zoom {
    fn default() -> Self {
        Self::FocalLength(1.0)
    }
}

/// An object's level, then the finest and the coarsest at which hysteresis may hold it, a byte
/// each.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Choice(u32);

/// The upper bytes of a choice without hysteresis: no level lies from one to zero.
const NO_PLAY: u32 = 1 << 8;

impl Choice {
    #[inline(always)]
    pub fn level(self) -> u8 {
        self.0 as u8
    }

    /// The choice for an object that had the level `before`.
    #[inline(always)]
    pub fn after(self, before: u8) -> Self {
        let [level, finest, coarsest, _] = self.0.to_le_bytes();
        let level = if (finest..=coarsest).contains(&before) { before } else { level };
        Self(u32::from_le_bytes([level, finest, coarsest, 0]))
    }
}

impl Limits {
    /// What `levels` are compared with. NaN if the view lacks the origin that it takes.
    #[inline(always)]
    fn measure(&self, levels: &Levels, bounds: &Aabb) -> f32 {
        let distance = self.origin.map_or(f32::NAN, |point| {
            let gap = |k: usize| max(max(bounds.min[k] - point[k], point[k] - bounds.max[k]), 0.0);
            min(length([gap(0), gap(1), gap(2)]), f32::MAX)
        });
        match self.zoom {
            _ if !levels.is_by_size() => distance,
            Zoom::FocalLength(factor) => -(length(bounds.size()) * factor / distance),
            Zoom::Magnification(factor) => -(length(bounds.size()) * factor),
        }
    }

    #[inline(always)]
    pub fn is_past(&self, levels: &Levels, bounds: impl FnOnce() -> Aabb) -> bool {
        levels.ends[0] < f32::INFINITY && levels.are_past(self.measure(levels, &bounds()))
    }

    #[inline]
    pub fn choose(&self, levels: &Levels, bounds: &Aabb) -> Choice {
        let measure = self.measure(levels, bounds);
        let play = measure.abs() * self.hysteresis;
        let [level, finest, coarsest] =
            [measure, measure - play, min(measure + play, f32::MAX)].map(|value| levels.at(value));
        Choice(u32::from_le_bytes([
            level,
            finest,
            if measure.is_finite() { coarsest } else { 0 },
            0,
        ]))
    }

    #[inline(always)]
    fn measures<S: Simd>(&self, last_ends: Floats<S>, boxes: &[Floats<S>; 6]) -> Floats<S> {
        let mut distance = last_ends.filled(f32::NAN);
        if let Some(point) = self.origin {
            let mut gap = [distance; 3];
            for k in 0..3 {
                gap[k] =
                    (boxes[k] - point[k]).max(distance.filled(point[k]) - boxes[k + 3]).max(0.0);
            }
            distance = lengths(gap).min(f32::MAX);
        }
        let by_size = last_ends.le(0.0);
        if !by_size.any() {
            return distance;
        }
        let size = lengths([boxes[3] - boxes[0], boxes[4] - boxes[1], boxes[5] - boxes[2]]);
        let on_screen = match self.zoom {
            Zoom::FocalLength(factor) => size * factor / distance,
            Zoom::Magnification(factor) => size * factor,
        };
        by_size.select(-on_screen, distance)
    }

    /// Starts loading what [`choices`](Self::choices) reads beside the leaf.
    #[inline(always)]
    pub fn prefetch_levels(tree: &Tree, leaf: u32) {
        let marks = tree.cargo.traits.marks(leaf);
        if marks.levelled[0] != 0 {
            prefetch(tree.cargo.traits.level_ends(&marks, 0));
        }
    }

    /// The [`Choice`] for each object of `leaf`, and those that are past their last level, as bits.
    #[inline(always)]
    pub fn choices<S: Simd>(&self, simd: S, tree: &Tree, leaf: u32) -> (Ints<S>, u32) {
        let marks = tree.cargo.traits.marks(leaf);
        if marks.levelled[0] == 0 {
            return (Ints::splat(simd, 0), 0);
        }
        let last_ends = tree.cargo.traits.level_ends(&marks, 0).as_slice().load(simd, 0, 0);
        let measure = self.measures(last_ends, &tree.node(leaf).bounds.as_slice().fields(simd, 0));
        let mut choices = levels_at(simd, tree, &marks, measure);
        if self.hysteresis > 0.0 {
            let play = measure.abs() * self.hysteresis;
            let most =
                measure.abs().lt(f32::INFINITY).select((measure + play).min(f32::MAX), f32::NAN);
            choices = choices
                | levels_at(simd, tree, &marks, measure - play) << 8
                | levels_at(simd, tree, &marks, most) << 16;
        } else {
            choices = choices | Ints::splat(simd, NO_PLAY);
        }
        (choices, measure.ge(last_ends).bits() & u32::from(marks.levelled[0]))
    }

    /// From how far a subtree can be seen, given its [two reaches](super::traits::Traits::summary).
    #[inline(always)]
    pub(super) fn reach<S: Simd>(&self, [by_size, by_distance]: [Floats<S>; 2]) -> Floats<S> {
        let factor = match self.zoom {
            Zoom::FocalLength(factor) => max(factor, 1e-30),
            Zoom::Magnification(_) => f32::INFINITY,
        };
        // Zero times infinity is NaN, which loses.
        (by_size * factor).max(by_distance)
    }
}

/// [`Levels::at`], for the objects of a leaf with these `marks`.
#[inline(always)]
fn levels_at<S: Simd>(simd: S, tree: &Tree, marks: &Marks, measure: Floats<S>) -> Ints<S> {
    let mut levels = Ints::splat(simd, 0);
    for half in 0..1 + usize::from(marks.levelled[1] != 0) {
        let measure = Mask::from_bits(simd, marks.levelled[half].into()).select(measure, f32::NAN);
        for ends in &tree.cargo.traits.level_ends(marks, half)[1 - half..] {
            levels = levels - measure.ge(Floats::load(simd, &ends.0)).to_ints();
        }
    }
    levels
}
