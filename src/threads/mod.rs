//! Sharing work between threads.
//!
//! Work is cut into parts whose outputs are joined in order, so the result never depends on how
//! many there are, or on who runs them.

mod jobs;
mod lazy;
#[cfg(feature = "parallel")]
mod pool;

pub use jobs::{Job, Jobs};

pub(crate) use jobs::offer_parts;
pub(crate) use lazy::Lazy;

use core::fmt;
use core::ops::Range;

/// What a thread does while it waits for a lock.
#[cfg(feature = "std")]
type Relax = spin::relax::Yield;
#[cfg(not(feature = "std"))]
type Relax = spin::relax::Spin;

type Mutex<T> = spin::mutex::SpinMutex<T, Relax>;

/// A value that the first thread to ask works out. Its users keep it whole through a panic.
pub(crate) type Once<T> = core::panic::AssertUnwindSafe<spin::once::Once<T, Relax>>;

pub(crate) const fn once<T>() -> Once<T> {
    core::panic::AssertUnwindSafe(spin::once::Once::new())
}

/// The most parts that work is cut into.
pub(crate) const MAX_PARTS: usize = 64;

/// One of `count` equal shares of some work.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Part {
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };

    /// This part's share of `0..len`.
    #[inline]
    pub(crate) fn of(self, len: usize) -> Range<usize> {
        if self.count == 1 {
            return 0..len;
        }
        let size = len.div_ceil(self.count);
        (self.index * size).min(len)..((self.index + 1) * size).min(len)
    }
}

/// Who runs the parts of a call.
#[derive(Clone, Copy, Default)]
pub(crate) enum Threads<'a> {
    #[default]
    One,
    /// The current rayon pool, and the calling thread.
    #[cfg(feature = "parallel")]
    Pool,
    Scheduler(&'a (dyn Fn(Jobs) + Sync)),
}

impl Threads<'_> {
    #[inline]
    pub fn is_one(self) -> bool {
        matches!(self, Self::One)
    }

    /// For work that others may be waiting on. An engine's scheduler could run one of those while
    /// it waits for the work, which would never end.
    pub fn unscheduled(self) -> Self {
        if matches!(self, Self::Scheduler(_)) { Self::One } else { self }
    }

    /// How many parts suit work that takes about `nanoseconds` on one thread.
    #[inline]
    pub fn parts(self, nanoseconds: usize) -> usize {
        /// Waking a sleeping worker takes some tens of microseconds. A fuzzer's scenes are small,
        /// so it shares anything longer than one search of a tree, which cannot be split.
        #[allow(unexpected_cfgs, reason = "fuzzers set it")]
        const WORTH_SHARING: usize = if cfg!(fuzzing) { 250 } else { 100_000 };
        const SMALLEST_PART: usize = WORTH_SHARING / 5;
        match self {
            _ if nanoseconds < WORTH_SHARING => 1,
            Self::One => 1,
            #[cfg(feature = "parallel")]
            Self::Pool if rayon::current_num_threads() == 1 => 1,
            _ => (nanoseconds / SMALLEST_PART).min(MAX_PARTS),
        }
    }

    /// Calls `work` once for each of `outputs`, with its part.
    pub fn each_part<T: Send>(
        self,
        outputs: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
        work: impl Fn(Part, T) + Sync,
    ) {
        let outputs = outputs.into_iter();
        let count = outputs.len();
        if count > 1 && !self.is_one() {
            offer_parts(outputs, work, |jobs| self.hand_out(jobs));
        } else {
            outputs.enumerate().for_each(|(index, output)| work(Part { index, count }, output));
        }
    }

    /// Runs some or all of `jobs`.
    pub fn hand_out(self, jobs: Jobs) {
        crate::counts::count!(shared += if self.is_one() { 0 } else { jobs.len() });
        match self {
            Self::One => {}
            #[cfg(feature = "parallel")]
            Self::Pool => pool::share(jobs.len(), &|| jobs.drain()),
            Self::Scheduler(schedule) => schedule(jobs),
        }
    }
}

impl fmt::Debug for Threads<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::One => "one",
            #[cfg(feature = "parallel")]
            Self::Pool => "pool",
            Self::Scheduler(_) => "scheduler",
        })
    }
}
