//! The broadphase: which objects touch each other.

mod adjacency;
mod broadphase;
mod changed;
mod difference;
mod finder;
mod join;
mod options;
mod probe;
mod source;
#[cfg(test)]
mod tests;

pub use broadphase::{Broadphase, Events};
pub use finder::PairFinder;
pub use options::PairOptions;
pub use source::PairSource;

use core::ops::ControlFlow;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::Error;
use crate::output::Pairs;

/// Takes pairs a few hundred at a time, and says whether to go on.
type Sink<'a> = &'a mut dyn FnMut(&[[u32; 2]]) -> ControlFlow<()>;

/// Two ids as a pair: the lower first.
#[inline(always)]
fn ordered(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// Holds the parts of a search to one limit.
struct Quota {
    used: AtomicUsize,
    limit: usize,
}

impl Quota {
    /// Empties `out`, which is to take up to `limit` pairs, less those that are `kept` elsewhere.
    fn new(limit: usize, kept: usize, out: &mut Pairs) -> Self {
        out.reset();
        out.set_ceiling(limit);
        Self { used: AtomicUsize::new(kept), limit }
    }

    /// Appends `pairs` to `out`, unless that passes the limit.
    fn store(&self, pairs: &[[u32; 2]], out: &mut Pairs) -> ControlFlow<()> {
        if self.used.fetch_add(pairs.len(), Ordering::Relaxed) + pairs.len() > self.limit {
            return ControlFlow::Break(());
        }
        out.extend(pairs);
        ControlFlow::Continue(())
    }

    fn check(self) -> Result<(), Error> {
        let error = Error::TooMany { what: "pairs", limit: self.limit };
        (self.used.into_inner() <= self.limit).then_some(()).ok_or(error)
    }
}
