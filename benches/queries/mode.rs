//! The SIMD levels and thread counts that each query runs with.

use std::cell::OnceCell;
use std::fmt;
use std::num::NonZero;

use cullet::{Query, SimdLevel};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// One way to run a query.
pub enum Mode {
    /// On the calling thread.
    Serial(SimdLevel),
    /// At the best level, on a pool of this many threads that starts on first use.
    Parallel(usize, OnceCell<ThreadPool>),
}

impl Mode {
    /// Every level, then pools of 1, 2, 4 and so on, and of all the machine's threads.
    pub fn all() -> Vec<Self> {
        let most = std::thread::available_parallelism().map_or(1, NonZero::get);
        let counts = (1..=most).filter(|&count| count.is_power_of_two() || count == most);
        let pools = counts.map(|count| Self::Parallel(count, OnceCell::new()));
        SimdLevel::available().map(Self::Serial).chain(pools).collect()
    }

    /// Calls `measure` with `query` in this mode. It runs inside the pool, as an engine's job
    /// would, so the hand-over to the pool is not timed.
    pub fn run<'a>(&self, query: Query<'a>, measure: impl FnOnce(Query<'a>) + Send) {
        match self {
            Self::Serial(level) => measure(query.simd(*level)),
            Self::Parallel(threads, pool) => {
                let builder = ThreadPoolBuilder::new().num_threads(*threads);
                let pool = pool.get_or_init(|| builder.build().expect("threads can start"));
                pool.install(|| measure(query.parallel()));
            }
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Serial(level) => level.fmt(f),
            Self::Parallel(threads, _) => write!(f, "threads-{threads}"),
        }
    }
}
