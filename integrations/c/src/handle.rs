//! What all handles share.

use crate::status::{Result, refuse};

/// A value that is out of reach once a change to it has panicked.
#[derive(Default)]
pub(crate) struct Handle<T> {
    value: T,
    broken: bool,
}

impl<T> Handle<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value, broken: false }
    }

    pub(crate) fn set(&mut self, value: T) -> Result {
        self.get()?;
        self.value = value;
        Ok(())
    }

    pub(crate) fn get(&self) -> Result<&T> {
        if self.broken {
            refuse!(CULLET_ERROR_INTERNAL, "an earlier panic has broken this handle: free it");
        }
        Ok(&self.value)
    }

    pub(crate) fn change(&mut self, change: impl FnOnce(&mut T) -> Result) -> Result {
        self.get()?;
        self.broken = true;
        let result = change(&mut self.value);
        self.broken = false;
        result
    }
}

pub(crate) fn new<T: Default + Send + Sync>() -> *mut T {
    Box::into_raw(Box::default())
}

/// # Safety
///
/// `handle` is null, or came from a box, as in [`new`], and is never used again.
pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: this function's contract.
        drop(unsafe { Box::from_raw(handle) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{CULLET_ERROR_INTERNAL, CULLET_ERROR_NULL, CULLET_OK, boundary};

    #[test]
    fn a_panic_breaks_a_handle_and_an_error_does_not() {
        let mut handle = Handle::<u32>::default();
        let refused = boundary(|| handle.change(|_| refuse!(CULLET_ERROR_NULL, "no")));
        assert_eq!(refused, CULLET_ERROR_NULL);
        assert_eq!(boundary(|| handle.change(|_| Ok(()))), CULLET_OK);

        assert_eq!(boundary(|| handle.change(|_| panic!())), CULLET_ERROR_INTERNAL);
        assert_eq!(boundary(|| handle.change(|_| Ok(()))), CULLET_ERROR_INTERNAL);
        assert!(handle.get().is_err());
    }
}
