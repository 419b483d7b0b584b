//! The plugin in real apps, beside Bevy's own results.

#[path = "../common/mod.rs"]
mod common;

#[path = "../common/pointers.rs"]
mod pointers;

mod churn;
mod edges;
mod guide;
mod lights;
mod meshes;
mod occlusion;
mod picking;
mod queries;
mod schedule;
mod twins;
mod walkers;
