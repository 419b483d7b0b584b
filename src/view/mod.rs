//! A whole frame's visibility: many cameras and lights in one call.

mod calls;
mod history;
mod judge;
mod lights;
mod results;
mod settings;
mod stream;
mod visibility;
mod world;

pub use judge::Reason;
pub use results::Seen;
pub use settings::View;
pub use visibility::Visibility;
