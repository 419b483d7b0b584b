//! Who shares a call's work: nobody, the library's pool, or the engine's own job system.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use cullet::{Edit, Jobs, PairOptions, Query, Scene};

use crate::flags::CULLET_PARALLEL;
use crate::pointer::{User, optional};
use crate::status::{Result, refuse};

/// Runs one of `jobs` that has not been started, if any is left.
pub type CulletJob = Option<unsafe extern "C" fn(jobs: *mut c_void)>;

/// Has `job(jobs)` called `count` times, on any threads, and returns once those calls have. Jobs
/// that it leaves are then run on the calling thread.
pub type CulletSchedule = Option<
    unsafe extern "C" fn(user: *mut c_void, count: usize, job: CulletJob, jobs: *mut c_void),
>;

/// An engine's own job system, to give in place of `CULLET_PARALLEL`. The results are the same. A
/// call may ask it several times, or not at all if there is little to do.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CulletScheduler {
    /// Hands out the jobs.
    pub schedule: CulletSchedule,
    /// Passed to `schedule`.
    pub user: *mut c_void,
}

pub(crate) enum Threads<F> {
    One,
    Pool,
    Engine(F),
}

/// # Safety
///
/// `jobs` leads to a `Mutex<Jobs>`.
unsafe extern "C" fn run_job(jobs: *mut c_void) {
    // SAFETY: this function's contract.
    let jobs = unsafe { &*jobs.cast::<Mutex<Jobs>>() };
    if let Some(job) = jobs.lock().ok().and_then(|mut jobs| jobs.next()) {
        // The call that made the job notices that it did not finish, and fails.
        let _ = catch_unwind(AssertUnwindSafe(|| job.run()));
    }
}

/// Looks at `CULLET_PARALLEL` alone among the `flags`.
///
/// # Safety
///
/// `scheduler` is null or valid, and keeps the header's rules on callbacks.
pub(crate) unsafe fn open(
    flags: u32,
    scheduler: *const CulletScheduler,
) -> Result<Threads<impl Fn(Jobs) + Sync>> {
    // SAFETY: this function's contract.
    Ok(match (flags & CULLET_PARALLEL != 0, unsafe { optional(scheduler) }) {
        (false, None) => Threads::One,
        (true, None) => Threads::Pool,
        (true, Some(_)) => refuse!(CULLET_ERROR_INVALID, "give CULLET_PARALLEL or a scheduler"),
        (false, Some(CulletScheduler { schedule: None, .. })) => {
            refuse!(CULLET_ERROR_NULL, "scheduler.schedule is null")
        }
        (false, Some(CulletScheduler { schedule: Some(schedule), user })) => {
            let user = User(user);
            Threads::Engine(move |jobs: Jobs| {
                let (count, jobs) = (jobs.len(), Mutex::new(jobs));
                let shared = (&raw const jobs).cast_mut().cast();
                // SAFETY: the scheduler is done with the jobs when it returns.
                unsafe { schedule(user.get(), count, Some(run_job), shared) }
            })
        }
    })
}

impl<F: Fn(Jobs) + Sync> Threads<F> {
    pub(crate) fn query<'a>(&'a self, query: Query<'a>) -> Query<'a> {
        match self {
            Self::One => query,
            Self::Pool => query.parallel(),
            Self::Engine(schedule) => query.scheduler(schedule),
        }
    }

    pub(crate) fn edit<'a>(&'a self, scene: &'a mut Scene) -> Edit<'a> {
        match self {
            Self::One => scene.edit(),
            Self::Pool => scene.edit().parallel(),
            Self::Engine(schedule) => scene.edit().scheduler(schedule),
        }
    }

    pub(crate) fn pair_options(&self) -> PairOptions<'_> {
        match self {
            Self::One => PairOptions::new(),
            Self::Pool => PairOptions::new().parallel(),
            Self::Engine(schedule) => PairOptions::new().scheduler(schedule),
        }
    }
}
