//! The one keeper of the best hits, for single searches and for batches.

use crate::output::Hit;

/// The `count` least hits so far, out of room for `N`.
#[derive(Clone, Copy)]
pub(crate) struct Best<const N: usize> {
    /// Ascending [ranks](Hit::rank). Those not found yet are [`NOTHING`].
    ranks: [u64; N],
    count: u32,
}

const NOTHING: u64 = u64::MAX;

impl<const N: usize> Best<N> {
    /// `count` is from one to `N`.
    #[inline(always)]
    pub fn new(count: usize) -> Self {
        Self { ranks: [NOTHING; N], count: count as u32 }
    }

    #[inline(always)]
    fn count(&self) -> usize {
        if N == 1 { 1 } else { (self.count as usize).clamp(1, N) }
    }

    /// Takes in `hit` if it is `wanted`, without a branch: each place keeps the lesser rank and
    /// passes on the greater.
    #[inline(always)]
    pub fn offer(&mut self, hit: Hit, wanted: bool) {
        let (count, mut rank) =
            (self.count(), core::hint::select_unpredictable(wanted, hit.rank(), NOTHING));
        for kept in &mut self.ranks[..count] {
            (*kept, rank) = (rank.min(*kept), rank.max(*kept));
        }
    }

    /// The hit that another must beat. Until there are enough, its `t` is NaN.
    #[inline(always)]
    pub fn worst(&self) -> Hit {
        Hit::from_rank(self.ranks[self.count() - 1])
    }

    #[inline(always)]
    pub fn hits(&self) -> impl Iterator<Item = Hit> {
        let ranks = self.ranks[..self.count()].iter();
        ranks.take_while(|&&rank| rank != NOTHING).map(|&rank| Hit::from_rank(rank))
    }
}
