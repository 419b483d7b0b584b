//! The verbs, their options, and splitting work over threads.

mod collector;
mod container;
mod filters;
mod options;
mod run;
mod verbs;

pub(crate) mod threads;

pub use options::Query;
pub use verbs::{CullOutput, Queries, Selection};

pub(crate) use collector::{Collector, Goal};
pub(crate) use container::{AnyMeasure, AnyRegion, Container, Costs, Points, Shapes};
pub(crate) use container::{cast_in_turn, nearest_in_turn, with_measure, with_region};
pub(crate) use filters::Filters;
pub(crate) use options::{DEFAULT_LAYERS, IdFilters, Options};
pub(crate) use run::append;
pub(crate) use verbs::sealed::Source;
