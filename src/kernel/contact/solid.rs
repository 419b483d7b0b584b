//! Oriented boxes with right angles, as the contact kernels take them.

use super::class::Side;
use super::touches::EDGE;
use super::vector::Vector;
use crate::kernel::DOUBT;
use crate::shape::Triple;
use crate::shape::manifold::EDGE_FACTOR;
use crate::simd::{Register, RegisterMask, Simd};

/// A box by its ends along unit axes from its origin. It may be infinite.
pub(super) struct Stored<S: Simd> {
    pub origin: Vector<S>,
    pub axes: [Vector<S>; 3],
    pub low: Vector<S>,
    pub high: Vector<S>,
    /// The sum of its edges' lengths.
    pub size: Register<S>,
    /// The valid boxes whose axes are at right angles, and of a safe length.
    pub is_square: RegisterMask<S>,
}

impl<S: Simd> Stored<S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn read(simd: S, side: &Side, first: usize) -> Self {
        let (mut low, mut high) =
            (Vector::read(simd, side, 0, first), Vector::read(simd, side, 3, first));
        let origin = Vector::read(simd, side, 15, first);
        let (mut axes, mut is_square) = ([origin; 3], origin.magnitude().lt(1e15));
        for (k, axis) in axes.iter_mut().enumerate() {
            let column = Vector::read(simd, side, 6 + 3 * k, first);
            let scale = column.dot(column).sqrt();
            is_square =
                is_square & scale.gt(1e-15) & scale.lt(1e15) & (high.0[k] - low.0[k]).ge(0.0);
            *axis = column * (scale.filled(1.0) / scale);
            (low.0[k], high.0[k]) = (low.0[k] * scale, high.0[k] * scale);
        }
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            is_square = is_square & axes[i].dot(axes[j]).abs().lt(DOUBT);
        }
        Self { origin, axes, low, high, size: (high - low).sum(), is_square }
    }

    /// From its origin to its centre.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn middle(&self) -> Vector<S> {
        ((self.low + self.high) * self.size.filled(0.5)).through(&self.axes)
    }

    /// The part that matters to a shape within `reach` of the point at `shift` from its origin, relative
    /// to that point.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn near(&self, shift: Vector<S>, reach: Register<S>) -> Solid<S> {
        let local = shift.along(&self.axes);
        let (mut low, mut high) = (self.low - local, self.high - local);
        let mut outside = reach.filled(f32::NEG_INFINITY);
        for k in 0..3 {
            outside = low.0[k].max(-high.0[k]).max(outside);
        }
        let kept = (reach + outside.abs()) * 2.0;
        for k in 0..3 {
            (low.0[k], high.0[k]) = (low.0[k].max(-kept), high.0[k].min(kept));
        }
        let half = reach.filled(0.5);
        Solid {
            center: ((low + high) * half).through(&self.axes),
            axes: self.axes,
            half: (high - low) * half,
            bits: Triple([half.filled(1.0), half.filled(2.0), half.filled(4.0)]),
        }
    }
}

/// A finite box by its centre.
#[derive(Clone, Copy)]
pub(super) struct Solid<S: Simd> {
    pub center: Vector<S>,
    pub axes: [Vector<S>; 3],
    pub half: Vector<S>,
    /// What the high end of each axis adds to the number of a corner.
    pub bits: Vector<S>,
}

impl<S: Simd> Solid<S> {
    /// `self` where `mask` holds, and otherwise `other`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pick(&self, mask: RegisterMask<S>, other: &Self) -> Self {
        let [x, y, z] = self.axes;
        Self {
            center: self.center.pick(mask, other.center),
            axes: [
                x.pick(mask, other.axes[0]),
                y.pick(mask, other.axes[1]),
                z.pick(mask, other.axes[2]),
            ],
            half: self.half.pick(mask, other.half),
            bits: self.bits.pick(mask, other.bits),
        }
    }

    /// The same box, with its axes taken round so that the one with this `index` comes last.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn ending_with(&self, index: Register<S>) -> Self {
        self.rolled(1).pick(index.eq(0.0), &self.rolled(2).pick(index.eq(1.0), self))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn rolled(&self, by: usize) -> Self {
        let (i, j, k) = (by, (by + 1) % 3, (by + 2) % 3);
        Self {
            center: self.center,
            axes: [self.axes[i], self.axes[j], self.axes[k]],
            half: Triple([self.half.0[i], self.half.0[j], self.half.0[k]]),
            bits: Triple([self.bits.0[i], self.bits.0[j], self.bits.0[k]]),
        }
    }
}

/// The greatest of some values, and the index of the first that has it.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn greatest<S: Simd>(values: &[Register<S>]) -> [Register<S>; 2] {
    let (mut most, mut at) = (values[0].filled(f32::NEG_INFINITY), values[0].filled(0.0));
    for (index, &value) in values.iter().enumerate() {
        (most, at) = (value.max(most), value.gt(most).select(at.filled(index as f32), at));
    }
    [most, at]
}

/// The label of the edge from the corner with this `number`, along the axis with this `bit`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn edge_label<S: Simd>(number: Register<S>, bit: Register<S>) -> Register<S> {
    number * (f32::from(EDGE_FACTOR) + 1.0) + bit + EDGE
}
