//! Splitting work over threads.
//!
//! Work is cut into parts whose outputs are joined in order, so the result never depends on how
//! many there are.

use core::ops::Range;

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

/// How many parts suit work that takes about `nanoseconds` on one thread.
#[inline]
pub(crate) fn part_count(parallel: bool, nanoseconds: usize) -> usize {
    /// Waking a sleeping worker takes some tens of microseconds. A fuzzer's scenes are small, so it
    /// shares anything longer than one search of a tree, which cannot be split.
    #[allow(unexpected_cfgs, reason = "fuzzers set it")]
    const WORTH_SHARING: usize = if cfg!(fuzzing) { 250 } else { 100_000 };
    const SMALLEST_PART: usize = WORTH_SHARING / 5;
    if !parallel || nanoseconds < WORTH_SHARING || thread_count() == 1 {
        return 1;
    }
    (nanoseconds / SMALLEST_PART).min(MAX_PARTS)
}

fn thread_count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    return 1;
}

/// Calls `work` once for each of `outputs`, with its part.
///
/// The calling thread starts at once, and the pool's workers take parts as they wake.
pub(crate) fn for_each_part<T: Send>(
    outputs: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(Part, T) + Sync,
) {
    let outputs = outputs.into_iter();
    let count = outputs.len();
    let parts = outputs.enumerate().map(|(index, output)| (Part { index, count }, output));
    #[cfg(feature = "parallel")]
    if count > 1 {
        crate::counts::count!(shared += count);
        let parts = std::sync::Mutex::new(parts);
        let next = || parts.lock().expect("taking a part cannot panic").next();
        return share(count, &|| {
            core::iter::from_fn(next).for_each(|(part, output)| work(part, output))
        });
    }
    parts.for_each(|(part, output)| work(part, output));
}

/// Runs `drain` here and on up to `most - 1` workers, and waits for all of them.
#[cfg(feature = "parallel")]
fn share(most: usize, drain: &(dyn Fn() + Sync)) {
    rayon::in_place_scope(|scope| {
        for _ in 1..most.min(thread_count()) {
            scope.spawn(|_| drain());
        }
        drain();
    });
}

/// Runs both, on two threads if `parallel` is set and a worker is free.
pub(crate) fn join(parallel: bool, a: impl FnOnce() + Send, b: impl FnOnce() + Send) {
    if cfg!(feature = "parallel") && parallel {
        crate::counts::count!(forks += 1);
        #[cfg(feature = "parallel")]
        rayon::join(a, b);
    } else {
        a();
        b();
    }
}
