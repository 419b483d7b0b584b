//! Parts of a call, as an engine's scheduler gets them.

use core::fmt;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::{Mutex, Part};

/// Runs the next part that nobody has taken, and says whether there was one.
type RunNext<'a> = &'a (dyn Fn() -> bool + Sync);

/// Work for an engine's own scheduler, which may run the jobs on any threads and in any order. The
/// results are always the same.
///
/// A call may ask its scheduler several times, or not at all if there is little to do. Jobs that
/// are left when the scheduler returns are run on the calling thread.
///
/// ```
/// use cullet::{Ids, Jobs, Queries, Sphere, Spheres};
///
/// let on_threads = |jobs: Jobs| {
///     std::thread::scope(|scope| jobs.for_each(|job| drop(scope.spawn(|| job.run()))));
/// };
/// let balls: Spheres = (0..300_000).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
/// let mut ids = Ids::new();
/// balls.query().scheduler(&on_threads).overlap([2.5, 0.0, 0.0], &mut ids);
/// assert_eq!(*ids, [2, 3]);
/// ```
pub struct Jobs<'a> {
    run_next: RunNext<'a>,
    left: usize,
}

impl Jobs<'_> {
    /// Runs parts until none is left.
    pub(super) fn drain(&self) {
        while (self.run_next)() {}
    }
}

impl<'a> Iterator for Jobs<'a> {
    type Item = Job<'a>;

    fn next(&mut self) -> Option<Job<'a>> {
        self.left = self.left.checked_sub(1)?;
        Some(Job(self.run_next))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Jobs<'_> {}

/// One of some [`Jobs`]. It can be sent to another thread.
pub struct Job<'a>(RunNext<'a>);

impl Job<'_> {
    /// Does the work.
    pub fn run(self) {
        (self.0)();
    }
}

/// Calls `work` once for each of `outputs`: in the jobs that `schedule` runs, or else here.
pub(crate) fn offer_parts<T: Send>(
    outputs: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(Part, T) + Sync,
    schedule: impl FnOnce(Jobs),
) {
    let (count, finished) = (outputs.len(), AtomicUsize::new(0));
    let outputs = Mutex::new(outputs.enumerate());
    let run_next = || {
        let Some((index, output)) = outputs.lock().next() else { return false };
        work(Part { index, count }, output);
        finished.fetch_add(1, Ordering::Relaxed);
        true
    };
    let jobs = || Jobs { run_next: &run_next, left: count };
    schedule(jobs());
    jobs().drain();
    assert!(finished.into_inner() == count, "a job panicked, and its scheduler went on");
}

impl fmt::Debug for Jobs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jobs").field("len", &self.left).finish_non_exhaustive()
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}
