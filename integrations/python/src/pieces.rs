//! Results whose size is known only at the end.

use std::sync::Mutex;

use numpy::{Element, PyArray1};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::threads::{Settings, lock};

/// A flat array that is handed to Python.
pub type Column<'py, T> = Bound<'py, PyArray1<T>>;

pub fn too_large(max_bytes: usize) -> PyErr {
    PyMemoryError::new_err(format!(
        "the result needs more than {max_bytes} bytes: ask for less at a time, \
         or raise cullet.settings.max_bytes"
    ))
}

/// An empty vector with room for `len` items, or a `MemoryError`.
pub fn reserve<T>(len: usize) -> PyResult<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|error| PyMemoryError::new_err(error.to_string()))?;
    Ok(items)
}

/// How many queries a part may have if each can find all of `objects`. The library aborts if it
/// cannot allocate, so what it is asked for at once must be bounded.
pub fn longest_part(objects: usize) -> usize {
    (1 << 24) / objects.max(1)
}

/// The first row of a part, and what that part has found.
type Piece<T> = (usize, Vec<T>);

/// What the parts of a batch have found.
pub struct Pieces<T> {
    /// How many items there are, and the pieces that hold them.
    found: Mutex<(usize, Vec<Piece<T>>)>,
    max_bytes: usize,
    item_bytes: usize,
}

impl<T: Copy + Send> Pieces<T> {
    /// `final_bytes` is what an item takes in the columns that are made of it.
    pub fn new(Settings { max_bytes, .. }: Settings, final_bytes: usize) -> Self {
        Self { found: Mutex::default(), max_bytes, item_bytes: size_of::<T>() + final_bytes }
    }

    pub fn add(&self, first_row: usize, items: &[T]) -> PyResult<()> {
        if items.is_empty() {
            return Ok(());
        }
        let mut piece = reserve(items.len())?;
        piece.extend_from_slice(items);
        let mut found = lock(&self.found);
        found.0 += items.len();
        if found.0 > self.max_bytes / self.item_bytes {
            return Err(too_large(self.max_bytes));
        }
        found.1.push((first_row, piece));
        Ok(())
    }

    /// The `values` of each item, in the order of the rows.
    pub fn column<'py, U: Element, const N: usize>(
        &self,
        py: Python<'py>,
        values: impl Fn(T) -> [U; N] + Sync,
    ) -> PyResult<Column<'py, U>> {
        let column = py.detach(|| {
            let (len, pieces) = &mut *lock(&self.found);
            pieces.sort_unstable_by_key(|piece| piece.0);
            let mut column = reserve(*len)?;
            for (_, piece) in pieces {
                column.extend(piece.iter().map(|&item| values(item)));
            }
            PyResult::Ok(column.into_flattened())
        })?;
        Ok(PyArray1::from_vec(py, column))
    }
}
