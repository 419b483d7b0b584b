//! Asking rayon's workers for help, without waiting for those that are busy.
//!
//! A rayon scope returns only when every task in it has run, even one with nothing left to do. On a
//! pool that is loading assets, a cull of a tenth of a millisecond would take as long as they do.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

type Work<'a> = &'a (dyn Fn() + Sync);

/// A call for help.
struct Call {
    /// Helpers hold the read lock while they work. It is `None` once the caller has returned.
    work: RwLock<Option<Work<'static>>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Call {
    fn answer(&self) {
        if let Ok(work) = self.work.try_read()
            && let Some(work) = *work
            && let Err(panic) = catch_unwind(AssertUnwindSafe(work))
        {
            *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
        }
    }
}

/// Ends a call when it is dropped, after the helpers that have come.
struct Ending<'a>(&'a Call);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        *self.0.work.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// Runs `drain` here, and on up to `most - 1` workers if they come before it is over.
#[allow(unsafe_code, reason = "rayon cannot take back a task that borrows")]
pub(super) fn share(most: usize, drain: Work) {
    // Each task in a queue holds a clone, so that a pool that stays busy is not asked without end.
    thread_local!(static TICKET: Arc<()> = Arc::default());
    let threads = rayon::current_num_threads();
    let ticket = TICKET.try_with(Arc::clone).unwrap_or_default();
    let room = (64 * threads).saturating_sub(Arc::strong_count(&ticket));

    // SAFETY: only `Call::answer` reads the reference, and holds the read lock while it uses it.
    // `ending` takes it back under the write lock before this function returns or unwinds.
    let work = unsafe { core::mem::transmute::<Work<'_>, Work<'static>>(drain) };
    let call = Arc::new(Call { work: RwLock::new(Some(work)), panic: Mutex::new(None) });
    let ending = Ending(&call);
    for _ in 1..most.min(threads).min(room) {
        let (call, ticket) = (call.clone(), ticket.clone());
        rayon::spawn(move || {
            drop(ticket);
            call.answer();
        });
    }
    drain();
    drop(ending);
    if let Some(panic) = call.panic.lock().unwrap_or_else(PoisonError::into_inner).take() {
        resume_unwind(panic);
    }
}
