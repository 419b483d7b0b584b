//! Calls the exported functions as C does, and compares their answers with the Rust interface's.
//!
//! The structs' pointers are null, or lead to locals of a test that outlive the calls. The helpers
//! here rely on that.

mod arguments;
mod callbacks;
mod calls;
mod casts;
mod characters;
mod contacts;
mod detail;
mod finder;
mod frusta;
mod geometries;
#[cfg(target_pointer_width = "64")]
mod layout;
mod level;
mod memory;
mod options;
mod pairs;
mod released;
mod scheduler;
mod sets;
mod shapes;
#[cfg(target_pointer_width = "64")]
mod sizes;
mod stores;
mod sun;
mod surfaces;
mod views;
mod world;
mod worlds;
