//! A whole frame's visibility: many cameras and lights in one call.

mod calls;
mod cascades;
mod draws;
mod history;
mod judge;
mod keys;
mod lights;
mod listed;
mod occlusion;
mod results;
mod settings;
mod shifted;
mod sorter;
mod spare;
mod stream;
mod visibility;
mod world;

pub use cascades::{Cascade, Sun};
pub use draws::{Draw, Draws};
pub use judge::Reason;
pub use results::Seen;
pub use settings::View;
pub use visibility::Visibility;

pub(crate) use occlusion::list_naively;
