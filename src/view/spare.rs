//! Working memory, and clones that keep it.

use core::fmt;

/// Memory that is kept for reuse, and that a clone does without.
#[derive(Default)]
pub(super) struct Spare<T>(pub T);

impl<T: Default> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<T> fmt::Debug for Spare<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spare").finish_non_exhaustive()
    }
}

/// Implements `Clone` as `derive` would, but with a `clone_from` that reuses each field's memory.
macro_rules! clone_by_fields {
    ($Type:ident { $($field:ident),* $(,)? }) => {
        impl Clone for $Type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(super) use clone_by_fields;
