//! Sharing work on Bevy's task pool.

use std::sync::{Mutex, PoisonError};

use bevy_tasks::{ComputeTaskPool, TaskPool};

fn pool() -> &'static ComputeTaskPool {
    ComputeTaskPool::get_or_init(TaskPool::default)
}

/// How many threads suit work that takes about `nanoseconds` on one.
pub(crate) fn count_for(nanoseconds: usize) -> usize {
    /// Waking a thread takes about this long.
    const WORTH_A_THREAD: usize = 50_000;
    (nanoseconds / WORTH_A_THREAD).clamp(1, pool().thread_num().max(1))
}

/// A scheduler for cullet.
pub(crate) fn schedule(jobs: cullet::Jobs) {
    pool().scope(|scope| jobs.for_each(|job| scope.spawn(async move { job.run() })));
}

/// Gives each of `items` to one of `workers`. The first works on this thread.
pub(crate) fn share<W: Send, T>(
    workers: &mut [W],
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut W, T) + Sync,
) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = |worker: &mut W| core::iter::from_fn(next).for_each(|item| work(worker, item));
    match workers {
        [] => {}
        [only] => drain(only),
        [first, others @ ..] => {
            let drain = &drain;
            pool().scope(|scope| {
                others.iter_mut().for_each(|worker| scope.spawn(async move { drain(worker) }));
                drain(first);
            });
        }
    }
}
