//! A whole frame's visibility: many cameras and lights in one call.

mod lights;
mod results;
mod rules;
mod sieve;
mod visibility;

pub use results::Seen;
pub use rules::{Reason, View};
pub use visibility::{Job, Jobs, Visibility};
