//! A caller's predicates, all of which must hold.

/// The most filters on one query or one search for pairs. They are borrowed, and options are
/// `Copy`, so they cannot go to the heap.
const MOST: usize = 4;

/// Up to [`MOST`] predicates, in the order in which they were given.
#[derive(Clone, Copy)]
pub(crate) struct Filters<F>([Option<F>; MOST]);

impl<F: Copy> Filters<F> {
    pub const NONE: Self = Self([None; MOST]);

    #[inline]
    #[track_caller]
    pub fn push(&mut self, filter: F) {
        let count = self.len();
        assert!(count < MOST, "more than {MOST} filters: join some of them in one closure");
        self.0[count] = Some(filter);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.iter().flatten().count()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0[0].is_none()
    }

    /// Asks each in turn, until one says no.
    #[inline(always)]
    pub fn all(&self, ask: impl Fn(F) -> bool) -> bool {
        self.is_empty() || self.0.iter().map_while(|&filter| filter).all(ask)
    }
}

impl<F: Copy> Default for Filters<F> {
    #[inline]
    fn default() -> Self {
        Self::NONE
    }
}
