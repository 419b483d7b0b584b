//! When memory that is kept for reuse should be given back.

/// How many calls in a row must use little before memory is given back.
const PATIENCE: u32 = 256;

/// Memory up to about this size is always kept.
const SMALL: usize = 16 << 10;

/// Follows how many bytes each call needs. A call uses little if that is under a quarter of the
/// peak.
///
/// A peak that returns after its memory was given back doubles the patience. So one that keeps
/// returning, however rarely, is soon left its memory.
#[derive(Debug)]
pub(crate) struct Thrift {
    peak: usize,
    /// The calls in a row that used little, and the most that one of them used.
    quiet: u32,
    recent: usize,
    patience: u32,
    /// The peak that was last given back, until it returns.
    given_back: usize,
}

impl Thrift {
    pub const fn new() -> Self {
        Self { peak: 0, quiet: 0, recent: 0, patience: PATIENCE, given_back: usize::MAX }
    }

    /// Notes memory that was taken ahead of its use.
    pub fn hold(&mut self, bytes: usize) {
        self.peak = self.peak.max(bytes);
    }

    /// Notes a call. If it is time to give memory back, returns the most that is still needed.
    #[inline]
    pub fn review(&mut self, used: usize) -> Option<usize> {
        if self.peak.max(used) <= SMALL { None } else { self.review_large(used) }
    }

    fn review_large(&mut self, used: usize) -> Option<usize> {
        if used >= self.given_back / 4 {
            (self.patience, self.given_back) = (self.patience.saturating_mul(2), usize::MAX);
        }
        if used >= self.peak / 4 {
            (self.peak, self.quiet, self.recent) = (self.peak.max(used), 0, 0);
            return None;
        }
        (self.quiet, self.recent) = (self.quiet + 1, self.recent.max(used));
        (self.quiet == self.patience).then(|| {
            (self.given_back, self.peak, self.quiet) = (self.peak, self.recent, 0);
            core::mem::take(&mut self.recent)
        })
    }
}

impl Default for Thrift {
    fn default() -> Self {
        Self::new()
    }
}

/// A clone has none of its original's spare memory, and so none of its history.
impl Clone for Thrift {
    fn clone(&self) -> Self {
        Self::new()
    }

    /// The memory stays where it is, and so does its history.
    fn clone_from(&mut self, _: &Self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    const PEAK: usize = 1 << 20;

    /// The calls after which memory is given back.
    fn due(loads: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut thrift = Thrift::new();
        loads.enumerate().filter_map(|(call, used)| thrift.review(used).map(|_| call)).collect()
    }

    #[test]
    fn memory_goes_after_the_stated_calls_that_use_under_a_quarter() {
        let after_peak = |used| due((0..2000).map(|call| if call == 0 { PEAK } else { used }));
        assert_eq!(after_peak(PEAK / 4 - 1), [256]);
        assert_eq!(after_peak(PEAK / 4), []);
    }

    #[test]
    fn a_peak_that_keeps_returning_keeps_its_memory() {
        let every =
            |period| due((0..100_000).map(|call| if call % period == 0 { PEAK } else { 9 }));
        assert_eq!(every(256), []);
        assert_eq!(every(1000), [256, 1512]);
    }
}
