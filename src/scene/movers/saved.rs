//! Where the movers lie, as bytes. The objects are written apart, in the order of their handles.

use alloc::vec::Vec;

use super::plan::Plan;
use super::{Handle, Movers, Rows};
use crate::error::Error;
use crate::saved::{Reader, Writer, check};
use crate::scene::Object;
use crate::scene::kinds::{Shelf, Shelved, with_rows};

pub(super) const WHY: &str = "the scene's index does not hold each moving object once";

impl Movers {
    pub fn write(&self, writer: &mut Writer) {
        for shelf in Shelf::ALL {
            with_rows!(&self.rows, shelf, rows => {
                writer.list(rows.rows.iter().map(|row| [row.id, row.moved]));
                writer.put([rows.tidied as u32, rows.unsorted, rows.cursor as u32]);
            });
        }
        self.plan.write(writer);
    }

    /// Reads at `most` so many, which `next` gives.
    pub fn read(
        index: &mut Reader,
        most: usize,
        next: &mut dyn FnMut() -> Result<Object, Error>,
    ) -> Result<Self, Error> {
        let mut movers = Self::default();
        for shelf in Shelf::ALL {
            let stamps: Vec<[u32; 2]> = index.list()?;
            // A commit leaves fewer gaps than movers.
            check(movers.rows.count() + stamps.len() <= 2 * most, WHY)?;
            let Self { rows, handles, .. } = &mut movers;
            for (row, [id, moved]) in stamps.into_iter().enumerate() {
                if with_rows!(&mut *rows, shelf, rows => read_row(rows, [id, moved], next)?) {
                    check(handles.get(id).is_none(), WHY)?;
                    handles.set(id, Handle::new(shelf, row).0);
                }
            }
            let [tidied, unsorted, cursor] = index.get::<[u32; 3]>()?;
            with_rows!(rows, shelf, rows => {
                check(tidied as usize <= rows.rows.len() && cursor < 1 << Handle::ROW_BITS, WHY)?;
                (rows.tidied, rows.unsorted, rows.cursor) = (tidied as _, unsorted, cursor as _);
            });
        }
        movers.handles.settle();
        movers.plan = Plan::read(index, &movers.rows)?;
        Ok(movers)
    }
}

/// Adds a row, and returns whether it has an object.
fn read_row<T: Shelved>(
    rows: &mut Rows<T>,
    [id, moved]: [u32; 2],
    next: &mut dyn FnMut() -> Result<Object, Error>,
) -> Result<bool, Error> {
    if rows.push_if_gap([id, moved]) {
        return Ok(false);
    }
    let object = next()?;
    check(object.id == id && T::within(&object.shape).is_some(), WHY)?;
    rows.push(&object, moved);
    Ok(true)
}
