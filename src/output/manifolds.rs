//! The manifolds that a query found.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::{Ids, List};
use crate::shape::Manifold;

/// A reusable list of [`Manifold`]s. It derefs to a slice, and keeps its memory as a [`List`] does.
#[derive(Default)]
pub struct Manifolds {
    pub(crate) list: List<Manifold>,
    /// The objects near a shape.
    pub(crate) near: Ids,
}

impl Manifolds {
    /// An empty list. It allocates nothing until it is used.
    pub const fn new() -> Self {
        Self { list: List::new(), near: Ids::new() }
    }

    /// Empties the list. See [`List::clear`].
    pub fn clear(&mut self) {
        self.list.clear();
        self.near.clear();
    }

    /// Gives back all memory that the results do not need.
    pub fn shrink_to_fit(&mut self) {
        self.list.shrink_to_fit();
        self.near = Ids::new();
    }
}

/// Copies the results, and no spare memory.
impl Clone for Manifolds {
    fn clone(&self) -> Self {
        Self { list: self.list.clone(), near: Ids::new() }
    }
}

impl Deref for Manifolds {
    type Target = [Manifold];

    #[inline]
    fn deref(&self) -> &[Manifold] {
        &self.list
    }
}

impl DerefMut for Manifolds {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Manifold] {
        &mut self.list
    }
}

impl<'a> IntoIterator for &'a Manifolds {
    type Item = &'a Manifold;
    type IntoIter = core::slice::Iter<'a, Manifold>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Manifolds {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl fmt::Debug for Manifolds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list.fmt(f)
    }
}
