//! The clock, and the rule for how many samples to take.

use std::hint::black_box;
use std::time::Instant;

/// Returns the seconds that `run` took, and its result, which is dropped off the clock.
pub fn timed<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(run());
    (start.elapsed().as_secs_f64(), result)
}

/// Durations in seconds, in ascending order.
#[derive(Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn push(&mut self, seconds: f64) {
        let position = self.0.partition_point(|&sample| sample < seconds);
        self.0.insert(position, seconds);
    }

    /// The slower the samples, the fewer are needed.
    pub fn are_enough(&self) -> bool {
        let total: f64 = self.0.iter().sum();
        match self.len() {
            0..3 => false,
            3..7 => total > 0.6,
            7..101 => total > 0.25,
            _ => true,
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn min(&self) -> f64 {
        self.0[0]
    }

    pub fn median(&self) -> f64 {
        self.0[self.len() / 2]
    }
}
