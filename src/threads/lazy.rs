//! A value that is brought up to date by the first thread that needs it.

use core::panic::AssertUnwindSafe;

use super::{Mutex, Once, once};

/// It keeps its memory while it is out of date.
pub(crate) struct Lazy<T> {
    ready: Once<T>,
    stale: AssertUnwindSafe<Mutex<Option<T>>>,
}

impl<T: Default> Lazy<T> {
    /// The value, after `renew` if it is out of date. Other threads wait for that.
    #[inline]
    pub fn get(&self, renew: impl FnOnce(&mut T)) -> &T {
        self.ready.call_once(|| {
            let mut value = self.stale.lock().take().unwrap_or_default();
            renew(&mut value);
            value
        })
    }

    /// Marks the value as out of date, and returns the place of its memory.
    #[inline]
    pub fn expire(&mut self) -> &mut Option<T> {
        let stale = self.stale.get_mut();
        if self.ready.is_completed() {
            *stale = core::mem::replace(&mut self.ready, once()).0.try_into_inner();
        }
        stale
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { ready: once(), stale: AssertUnwindSafe(Mutex::new(None)) }
    }
}

/// A clone works the value out again.
impl<T> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
