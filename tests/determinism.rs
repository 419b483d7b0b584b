//! One seeded run gives the same two hashes on every level and on any number of threads.
//!
//! The jobs in `.ci` read the lines that this prints, to learn which level ran. The slow ones pick
//! tests by name.

extern crate alloc;

#[path = "determinism/mod.rs"]
mod seeded;

use cullet::SimdLevel;
use seeded::Setup;

mod levels {
    use super::*;

    fn check(level: SimdLevel) {
        seeded::check("serial", Setup { level, parallel: false }, |line| println!("{line}"));
    }

    #[test]
    fn the_lowest_gives_the_pinned_hashes() {
        check(SimdLevel::available().last().unwrap());
    }

    #[test]
    fn the_others_give_the_pinned_hashes() {
        let lowest = SimdLevel::available().last();
        SimdLevel::available().filter(|&level| Some(level) != lowest).for_each(check);
    }
}

#[cfg(feature = "parallel")]
mod threads {
    use super::*;

    fn check(threads: usize) {
        let setup = Setup { level: SimdLevel::best(), parallel: true };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let label = format!("pool of {threads}");
        pool.install(|| seeded::check(&label, setup, |line| println!("{line}")));
    }

    #[test]
    fn one_and_two_give_the_pinned_hashes() {
        check(1);
        check(2);
    }

    #[test]
    fn eight_give_the_pinned_hashes() {
        check(8);
    }
}
