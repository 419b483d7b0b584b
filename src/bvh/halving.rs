//! Sharing a build from the top down among threads.

use alloc::vec;
use alloc::vec::Vec;

use crate::threads::Threads;

/// Some items that are halved again and again.
pub(crate) trait Halving: Sized + Send {
    fn len(&self) -> usize;

    /// Returns the halves that are to be halved in turn.
    fn halve(self) -> [Option<Self>; 2];

    fn finish(self) {
        self.halve().into_iter().flatten().for_each(Self::finish);
    }

    /// [`finish`](Self::finish), with the same result.
    fn finish_on(self, threads: Threads) {
        const NANOSECONDS_AN_ITEM: usize = 60;
        let parts = threads.parts(self.len().saturating_mul(NANOSECONDS_AN_ITEM));
        if parts == 1 {
            return self.finish();
        }
        let large = 2 * (self.len() / parts).max(2048);
        // Each round halves what is still large, and the last one finishes the pieces.
        let mut tasks = vec![self];
        while tasks.len() < parts && tasks.iter().any(|task| task.len() > large) {
            let mut pairs: Vec<_> = tasks.into_iter().map(|task| [Some(task), None]).collect();
            threads.each_part(&mut pairs, |_, pair| {
                if let Some(task) = pair[0].take_if(|task| task.len() > large) {
                    *pair = task.halve();
                }
            });
            tasks = pairs.into_iter().flatten().flatten().collect();
        }
        threads.each_part(tasks, |_, task| task.finish());
    }
}
