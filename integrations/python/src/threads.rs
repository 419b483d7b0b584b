//! Sharing a batch among threads, and stopping it on a signal.
//!
//! Threads live for one call. There is no pool, so a forked process has none to miss.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Builder, Scope};
use std::time::{Duration, Instant};

use cullet::Jobs;
use pyo3::prelude::*;

/// The most queries in a part. Their working memory stays in the cache.
pub const LONGEST_PART: usize = 1024;
/// Parts grow while they take less than this, and shrink while they take more.
const PART_TIME: Duration = Duration::from_millis(4);
/// A call that is over by then starts no thread.
const ALONE_TIME: Duration = Duration::from_micros(200);
/// Looking for signals takes the GIL, which a busy thread gives up only every 5 ms.
const SIGNAL_TIME: Duration = Duration::from_millis(50);

/// What one call may use.
#[derive(Clone, Copy, FromPyObject)]
pub struct Settings {
    pub threads: usize,
    pub max_bytes: usize,
}

/// How many threads this process can run at once.
#[pyfunction]
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// A panic in another thread is raised when the scope ends, so its poison can be ignored.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts as many of `count` threads as the system allows.
fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, count: usize, work: &'scope (dyn Fn() + Sync)) {
    for _ in 0..count {
        if Builder::new().spawn_scoped(scope, work).is_err() {
            break;
        }
    }
}

/// Runs part after part until `step` has no more, and calls `between` after each.
fn pace(longest: usize, step: &dyn Fn(usize) -> bool, between: &mut dyn FnMut()) {
    let mut size = 1;
    loop {
        let start = Instant::now();
        if !step(size) {
            return;
        }
        size = if start.elapsed() < PART_TIME { size * 4 } else { size / 2 }.clamp(1, longest);
        between();
    }
}

impl Settings {
    /// A scheduler for the library's own jobs.
    pub fn scheduler(self) -> impl Fn(Jobs) + Sync {
        move |jobs| {
            let jobs = Mutex::new(jobs.collect::<Vec<_>>().into_iter());
            let helpers = self.threads.min(lock(&jobs).len()).saturating_sub(1);
            let drain = || std::iter::from_fn(|| lock(&jobs).next()).for_each(|job| job.run());
            thread::scope(|scope| {
                spawn(scope, helpers, &drain);
                drain();
            });
        }
    }

    /// Calls `work` on parts of `0..len`, each of at most `longest` rows, without the GIL.
    ///
    /// `claim` is called in the order of the parts, with the length of each, and gives the place
    /// for its results. The first error, or a signal's, ends the batch.
    pub fn share<T>(
        self,
        py: Python,
        [len, longest]: [usize; 2],
        claim: impl FnMut(usize) -> T + Send,
        work: impl Fn(Range<usize>, T) -> PyResult<()> + Sync,
    ) -> PyResult<()> {
        let (next, error) = (Mutex::new((0usize, claim)), OnceLock::new());
        let step = |size: usize| {
            let mut guard = lock(&next);
            // Parts end at multiples of their size, which keeps packets of 16 rays whole.
            let rows = guard.0..len.min((guard.0 + 1).next_multiple_of(size));
            if rows.is_empty() || error.get().is_some() {
                return false;
            }
            guard.0 = rows.end;
            let place = guard.1(rows.len());
            drop(guard);
            work(rows, place).map_err(|cause| error.set(cause)).is_ok()
        };
        let left = || len - lock(&next).0;
        py.detach(|| self.drive(longest.clamp(1, LONGEST_PART), &step, &left, &error));
        error.into_inner().map_or(Ok(()), Err)
    }

    fn drive(
        self,
        longest: usize,
        step: &(dyn Fn(usize) -> bool + Sync),
        left: &dyn Fn() -> usize,
        error: &OnceLock<PyErr>,
    ) {
        let help = || pace(longest, step, &mut || ());
        let (start, mut helpers) = (Instant::now(), self.threads.saturating_sub(1));
        let mut looked = start;
        thread::scope(|scope| {
            pace(longest, step, &mut || {
                let elapsed = start.elapsed();
                if helpers > 0 && elapsed > ALONE_TIME {
                    // A long batch takes on more threads as it goes.
                    let earned = elapsed.div_duration_f32(ALONE_TIME) as usize;
                    let count = helpers.min(earned).min(left());
                    spawn(scope, count, &help);
                    helpers -= count;
                }
                if looked.elapsed() > SIGNAL_TIME {
                    if let Some(Err(cause)) = Python::try_attach(|py| py.check_signals()) {
                        error.get_or_init(|| cause);
                    }
                    looked = Instant::now();
                }
            });
        });
    }
}
