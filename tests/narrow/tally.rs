//! Counts what was judged, so that no test passes by judging nothing.

use std::collections::BTreeMap;
use std::fmt::Debug;

#[derive(Default)]
struct Row {
    count: usize,
    worst: f64,
    failures: usize,
    examples: Vec<String>,
}

/// The results of one test, by promise.
#[derive(Default)]
pub struct Tally(BTreeMap<&'static str, Row>);

impl Tally {
    /// Fails the test in the end unless `error <= bound`.
    pub fn within(&mut self, promise: &'static str, error: f64, bound: f64, case: &dyn Debug) {
        let row = self.0.entry(promise).or_default();
        row.count += 1;
        row.worst = row.worst.max(error / bound);
        if error.is_nan() || bound.is_nan() || error > bound {
            row.failures += 1;
            if row.examples.len() < 3 {
                row.examples.push(format!("{promise}: {error:e} exceeds {bound:e} in {case:?}"));
            }
        }
    }

    pub fn holds(&mut self, promise: &'static str, holds: bool, case: &dyn Debug) {
        self.within(promise, f64::from(u8::from(!holds)), 0.5, case);
    }

    /// Also says whether it is, for nothing else can be judged along a normal that is not.
    pub fn is_unit(&mut self, normal: [f32; 3], case: &dyn Debug) -> bool {
        let error = (crate::judge::wide(normal).length() - 1.0).abs();
        self.within("unit normal", error, 1e-6, case);
        error <= 1e-6
    }

    /// Fails if a promise was broken, or one of `least` was judged less often than that says.
    pub fn finish(self, least: &[(&str, usize)]) {
        for (promise, Row { count, worst, failures, examples }) in &self.0 {
            println!("{promise}: {failures} of {count} failed, worst share {worst:.3}");
            examples.iter().for_each(|example| println!("    {example}"));
        }
        assert!(self.0.values().all(|row| row.failures == 0), "a promise was broken");
        for &(promise, least) in least {
            let count = self.0.get(promise).map_or(0, |row| row.count);
            assert!(count >= least, "{promise} was judged only {count} times");
        }
    }
}
