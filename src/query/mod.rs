//! The verbs and their options.

mod best;
mod collector;
mod container;
mod filters;
mod meshes;
mod narrow;
mod options;
mod run;
mod selection;
mod stream;
mod surfaces;
mod triangles;
mod verbs;

pub use options::Query;
pub use selection::{CullOutput, Selection};
pub use verbs::Queries;

pub(crate) use best::Best;
pub(crate) use collector::{Collector, Goal};
pub(crate) use container::{AnyMeasure, AnyRegion, Container, Contents, Costs, Shapes};
pub(crate) use container::{
    cast_in_turn, cast_one, nearest_in_turn, overlap_in_turn, with_measure, with_region,
};
pub(crate) use filters::Filters;
pub(crate) use options::{DEFAULT_LAYERS, IdFilters, Options};
pub(crate) use stream::{Block, Stream};
pub(crate) use verbs::sealed::Source;
