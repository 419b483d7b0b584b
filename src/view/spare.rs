//! Working memory.

use core::fmt;

/// Memory that is kept for reuse, and that a clone does without.
#[derive(Default)]
pub(super) struct Spare<T>(pub T);

impl<T: Default> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> fmt::Debug for Spare<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spare").finish_non_exhaustive()
    }
}
