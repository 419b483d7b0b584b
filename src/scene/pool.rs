//! Blocks that are lent to the leaves that need them.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};

use crate::simd::Lanes;
use crate::table::Table;

/// One more than the index of a block in a pool, or zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Loan(u32);

impl Loan {
    #[inline(always)]
    pub fn is_made(self) -> bool {
        self.0 != 0
    }
}

/// A block as it is before it is first lent.
pub(super) trait Blank: Clone {
    fn blank() -> Self;
}

impl<T: Zeroable + Clone, const N: usize> Blank for [T; N] {
    fn blank() -> Self {
        Self::zeroed()
    }
}

/// Blocks for only those leaves that need one.
#[derive(Clone)]
pub(super) struct Pool<B> {
    blocks: Table<B>,
    free: Vec<Loan>,
}

impl<B> Default for Pool<B> {
    fn default() -> Self {
        Self { blocks: Table::default(), free: Vec::new() }
    }
}

/// Blocks that are field by field, for kernels.
impl<const N: usize> Pool<[Lanes; N]> {
    #[inline(always)]
    pub fn get<T: Pod>(&self, loan: Loan, lane: usize) -> T {
        let block = self.block(loan);
        let values: [f32; N] = core::array::from_fn(|field| block[field].0[lane]);
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values))
    }

    #[inline(always)]
    pub fn set<T: Pod>(&mut self, loan: &mut Loan, lane: usize, value: &T) {
        let values: &[f32] = bytemuck::cast_slice(core::slice::from_ref(value));
        for (field, &value) in self.block_mut(loan).iter_mut().zip(values) {
            field.0[lane] = value;
        }
    }
}

impl<B: Blank> Pool<B> {
    #[inline(always)]
    pub fn block(&self, loan: Loan) -> &B {
        &self.blocks[loan.0 as usize - 1]
    }

    /// Lends a block first, if there is no loan yet.
    #[inline(always)]
    pub fn block_mut(&mut self, loan: &mut Loan) -> &mut B {
        if !loan.is_made() {
            *loan = self.lend();
        }
        &mut self.blocks[loan.0 as usize - 1]
    }

    fn lend(&mut self) -> Loan {
        self.free.pop().unwrap_or_else(|| {
            if self.blocks.len() == self.blocks.capacity() {
                // Blocks are most of an object's memory, so they do not double.
                self.blocks.reserve(self.blocks.len() + self.blocks.len() / 8 + 1);
            }
            self.blocks.push(B::blank());
            if self.blocks.is_own_and_whole() {
                // Giving blocks back must not allocate.
                self.free.reserve_exact(self.blocks.capacity());
            }
            Loan(self.blocks.len() as u32)
        })
    }

    pub fn release(&mut self, loan: Loan) {
        if loan.is_made() {
            self.free.push(loan);
        }
    }

    pub fn is_unused(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
        self.free.shrink_to(self.blocks.len());
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.free.clear();
    }
}
