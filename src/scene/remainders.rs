//! What rounding has left out of the coordinates of still objects that were shifted.
//!
//! A coordinate and its remainder together have 48 bits. Queries see only the coordinate, and the
//! next shift starts from both, so errors do not add up.

use super::paged::Paged;
use super::pool::{Loan, Pool};
use crate::bvh::Slot;
use crate::shape::Shape;
use crate::simd::Lanes;

/// Of one object: those of the points that place its shape, and then that of its anchor.
pub(crate) type Remainder = [[f32; 3]; ANCHOR + 1];

pub(super) const ANCHOR: usize = Shape::MOST_POINTS;

pub(super) const EXACT: Remainder = [[0.0; 3]; _];

/// A leaf is lent a block for a point once that is inexact in some lane.
#[derive(Clone, Default)]
pub(crate) struct Remainders {
    loans: Paged<[Loan; ANCHOR + 1]>,
    blocks: Pool<[Lanes; 3]>,
}

impl Remainders {
    /// Whether some object has had one.
    #[inline(always)]
    pub fn has_any(&self) -> bool {
        !self.loans.is_unused()
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Remainder {
        let Some(loans) = self.loans.get(slot.node()) else { return EXACT };
        loans.map(|loan| if loan.is_made() { self.blocks.get(loan, slot.lane()) } else { [0.0; 3] })
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, remainder: &Remainder) {
        if self.has_any() || *remainder != EXACT {
            remainder.iter().enumerate().for_each(|(point, it)| self.set_point(slot, point, it));
        }
    }

    /// Makes some `points` exact, as they are when the caller has just given them.
    #[inline(always)]
    pub fn forget(&mut self, slot: Slot, points: core::ops::Range<usize>) {
        if self.has_any() {
            points.for_each(|point| self.set_point(slot, point, &[0.0; 3]));
        }
    }

    fn set_point(&mut self, slot: Slot, point: usize, values: &[f32; 3]) {
        if let Some(block) = self.block_mut(slot.node(), point, *values != [0.0; 3]) {
            (0..3).for_each(|k| block[k].0[slot.lane()] = values[k]);
        }
    }

    /// One point in all lanes of a leaf. `None` stands for zeroes, which are lent first if the block is
    /// `needed`.
    #[inline(always)]
    pub fn block_mut(&mut self, leaf: u32, point: usize, needed: bool) -> Option<&mut [Lanes; 3]> {
        let mut loan = self.loans.get(leaf).map_or(Loan::default(), |loans| loans[point]);
        if !loan.is_made() {
            needed.then_some(())?;
            *self.blocks.block_mut(&mut loan) = bytemuck::Zeroable::zeroed();
            self.loans.get_mut(leaf, true)?[point] = loan;
        }
        Some(self.blocks.block_mut(&mut loan))
    }

    /// Takes back what a leaf that is being freed was lent.
    pub fn release(&mut self, leaf: u32) {
        let loans = self.loans.get_mut(leaf, false).map(core::mem::take);
        loans.into_iter().flatten().for_each(|loan| self.blocks.release(loan));
    }

    pub fn shrink_to_fit(&mut self) {
        self.loans.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        self.loans.clear();
        self.blocks.clear();
    }
}
