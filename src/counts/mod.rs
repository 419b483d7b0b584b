//! Counts of the work that a thread does, by which unit tests judge cost without a clock.
//!
//! A fast path that is switched off gives the same answers, so only a count can miss it.

#[cfg(test)]
mod tally;
#[cfg(test)]
pub(crate) mod tests;

#[cfg(test)]
pub(crate) use tally::{COUNTS, Counts, counted, visits};

/// Adds to fields of the thread's `Counts`. Outside unit tests it expands to nothing.
macro_rules! count {
    ($($field:ident += $amount:expr),+) => {
        #[cfg(test)]
        $crate::counts::COUNTS.with_borrow_mut(|counts| {
            $(counts.$field += $amount as usize;)+
        });
    };
}
pub(crate) use count;
