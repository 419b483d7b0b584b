//! A whole frame's visibility: many cameras and lights in one call.

mod history;
mod judge;
mod lights;
mod results;
mod settings;
mod sieve;
mod visibility;

pub use judge::Reason;
pub use results::Seen;
pub use settings::View;
pub use visibility::{Job, Jobs, Visibility};
