//! Calls the exported functions as C does, and compares their answers with the Rust interface's.
//!
//! The structs' pointers are null, or lead to locals of a test that outlive the calls. The helpers
//! here rely on that.

mod callbacks;
mod casts;
mod frusta;
#[cfg(target_pointer_width = "64")]
mod layout;
mod memory;
mod pairs;
mod shapes;
#[cfg(target_pointer_width = "64")]
mod sizes;
mod views;
mod world;
