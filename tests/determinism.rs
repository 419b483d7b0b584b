//! One seeded run gives the same two hashes on every level and on any number of threads.
//!
//! The jobs in `.ci` read the lines that this prints, to learn which level ran.

extern crate alloc;

#[path = "determinism/mod.rs"]
mod seeded;

use cullet::SimdLevel;
use seeded::Setup;

#[test]
fn every_level_gives_the_pinned_hashes() {
    for level in SimdLevel::available() {
        seeded::check("serial", Setup { level, parallel: false }, |line| println!("{line}"));
    }
}

#[cfg(feature = "parallel")]
#[test]
fn every_number_of_threads_gives_the_pinned_hashes() {
    let setup = Setup { level: SimdLevel::best(), parallel: true };
    for threads in [1, 2, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let label = format!("pool of {threads}");
        pool.install(|| seeded::check(&label, setup, |line| println!("{line}")));
    }
}
