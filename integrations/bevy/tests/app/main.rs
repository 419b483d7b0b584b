//! The plugin in real apps, beside Bevy's own results.

#[path = "../common/mod.rs"]
mod common;

mod churn;
mod edges;
mod guide;
mod lights;
mod occlusion;
mod queries;
mod schedule;
mod twins;
