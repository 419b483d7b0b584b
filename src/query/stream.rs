//! Objects of one kind in a row, however they are laid out.

use alloc::borrow::Cow;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::kernel::transpose;
use crate::shape::{Kind, Shape};
use crate::simd::{LANES, Lanes};

/// Objects that are gone through without an index. Each has a row, and an id.
pub trait Stream: Sync {
    /// `None` if the blocks hold only the objects' bounds.
    fn kind(&self) -> Option<Kind>;

    fn rows(&self) -> Range<usize>;

    /// Fills `block` with the objects in up to 16 `rows`. Lanes after the last hold anything.
    /// Unless a stream says otherwise, an object's id is its row.
    fn load(&self, rows: Range<usize>, block: &mut Block) {
        block.number(rows.start);
        self.pick(&{ block.ids }[..rows.len()], &[], block);
    }

    /// Fills the fields of `block` from up to 16 `rows`. It may ask for the memory of those `next`.
    fn pick(&self, rows: &[u32], next: &[u32], block: &mut Block);

    fn shape_in(&self, row: u32) -> Cow<'_, Shape>;
}

/// Sixteen objects of any one kind, field by field.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    pub(crate) fields: [Lanes; 18],
    pub(crate) ids: [u32; LANES],
}

impl Block {
    /// Fills the fields from `count` shapes in memory.
    #[inline(always)]
    pub(crate) fn fill<'a, T: Pod>(&mut self, count: usize, shape: impl Fn(usize) -> &'a T) {
        transpose(&mut self.fields, count, shape);
    }

    /// Sets the ids to count up from `first`.
    #[inline(always)]
    pub(crate) fn number(&mut self, first: usize) {
        self.ids = core::array::from_fn(|lane| (first as u32).wrapping_add(lane as u32));
    }
}
