//! The compiled half of the Python package, `cullet._native`.
//!
//! The Python half checks and broadcasts the arguments, and allocates the results whose size is
//! known. This half reads and writes those arrays in place, without the GIL.

mod arrays;
mod casts;
mod edits;
mod index;
mod nearest;
mod overlaps;
mod pieces;
mod rays;
mod shapes;
mod threads;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn refused(error: cullet::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        casts::{cast, cast_all, cast_any, sweep},
        edits::{empty_scene, new_mesh, with_objects, without_objects},
        index::{Index, load},
        nearest::{closest, contains, nearest, signed_distance},
        overlaps::{contacts, contacts_of, cull, overlap, pairs},
        threads::cores,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
