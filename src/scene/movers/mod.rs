//! The objects that keep moving.
//!
//! They lie in dense rows, so that a move is one write. Views go straight through the rows. Other
//! queries need a tree, which the first of them after a commit makes from a [`Plan`].

mod plan;
mod rows;
mod saved;

pub(super) use rows::{CACHED_ROWS, Row, Rows};

use alloc::borrow::Cow;
use alloc::boxed::Box;

use self::plan::{Index, Plan};
use super::kinds::{RowsByShelf, Shelf, Shelved, with_rows};
use super::remainders::EXACT;
use super::shift::Offset;
use super::{IdMap, Object, Packed, Properties, Tree};
use crate::output::Thrift;
use crate::query::Stream;
use crate::shape::Shape;
use crate::threads::{Lazy, Threads};

/// A mover that has not moved for this many commits goes back among the still objects.
const REST: u32 = 64;

/// A shelf and a row. Handles sort as the rows are streamed.
#[derive(Clone, Copy, Default)]
pub(super) struct Handle(pub u32);

impl Handle {
    const ROW_BITS: u32 = 29;

    #[inline(always)]
    pub fn new(shelf: Shelf, row: usize) -> Self {
        Self((shelf as u32) << Self::ROW_BITS | row as u32)
    }

    /// The next row of the same shelf.
    #[inline(always)]
    pub fn after(self) -> Self {
        Self(self.0 + 1)
    }

    #[inline(always)]
    pub fn shelf(self) -> Shelf {
        Shelf::ALL[(self.0 >> Self::ROW_BITS) as usize]
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.0 as usize % (1 << Self::ROW_BITS)
    }
}

#[derive(Default)]
pub(super) struct Movers {
    pub rows: RowsByShelf,
    handles: IdMap,
    /// The row after the one that was set last. Callers mostly come in the order of the rows.
    guess: usize,
    /// Whether the tree will be out of date after this commit.
    pub is_edited: bool,
    plan: Plan,
    index: Lazy<Box<Index>>,
    thrift: Thrift,
}

impl Movers {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.handles.len()
    }

    #[inline(always)]
    pub fn handle_of(&self, id: u32) -> Option<Handle> {
        self.handles.get(id).map(Handle)
    }

    #[inline(always)]
    pub fn object(&self, handle: Handle) -> Object {
        with_rows!(&self.rows, handle.shelf(), rows => rows.object(handle.row()))
    }

    pub fn properties(&self, handle: Handle) -> Properties {
        with_rows!(&self.rows, handle.shelf(), rows => rows.properties_in(handle.row()))
    }

    #[inline(always)]
    pub fn shape(&self, handle: Handle) -> Cow<'_, Shape> {
        with_rows!(&self.rows, handle.shelf(), rows => rows.rows[handle.row()].shape.shape())
    }

    /// The first object from `handle` on.
    pub fn next_from(&self, handle: Handle) -> Option<Handle> {
        Shelf::ALL[handle.shelf() as usize..].iter().find_map(|&shelf| {
            let first = if shelf == handle.shelf() { handle.row() } else { 0 };
            let row = with_rows!(&self.rows, shelf, rows => {
                rows.rows[first..].iter().position(|row| !row.is_gap())
            });
            Some(Handle::new(shelf, first + row?))
        })
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> {
        let first = self.next_from(Handle::default());
        core::iter::successors(first, |it| self.next_from(it.after())).map(|it| self.object(it))
    }

    /// The rows of each shelf, with their properties unless all are the defaults.
    pub fn streams(&self) -> [(&dyn Stream, &[Properties]); Shelf::ALL.len()] {
        Shelf::ALL.map(
            |shelf| with_rows!(&self.rows, shelf, rows => (rows as &dyn Stream, &*rows.properties)),
        )
    }

    /// The tree, unless there are no movers. If it has yet to be made, that uses `threads`.
    #[inline]
    pub fn tree(&self, threads: Threads) -> Option<&Tree> {
        let make =
            |index: &mut Box<Index>| self.plan.pack(&self.rows, index, threads.unscheduled());
        (self.len() > 0).then(|| &self.index.get(make).packed.tree)
    }

    /// Gets ready for so many more, whose ids come in any order.
    pub fn expect(&mut self, more: usize) {
        self.handles.expect(self.len() + more);
    }

    pub fn add(&mut self, object: &Object, now: u32) {
        let shelf = Shelf::of(&object.shape);
        let row = with_rows!(&mut self.rows, shelf, rows => rows.push(object, now));
        self.handles.set(object.id, Handle::new(shelf, row).0);
        self.is_edited = true;
    }

    /// Returns whether the shape differs from the old one, or `None` if there is no such mover.
    #[inline(always)]
    pub fn set(&mut self, id: u32, shape: &Shape, now: u32) -> Option<bool> {
        #[inline(always)]
        fn set_in<T: Shelved>(
            rows: &mut Rows<T>,
            row: usize,
            id: u32,
            shape: &Shape,
            now: u32,
        ) -> Option<bool> {
            let row = rows.rows.get_mut(row).filter(|row| row.id == id && !row.is_gap())?;
            Some(row.set(T::within(shape)?, now))
        }
        let mut set = |row| with_rows!(&mut self.rows, Shelf::of(shape), rows => set_in(rows, row, id, shape, now));
        let (mut row, mut differs) = (self.guess, set(self.guess));
        if differs.is_none() {
            row = Handle(self.handles.get(id)?).row();
            differs = set(row);
        }
        let differs = differs.unwrap_or_else(|| self.change_kind(id, shape, now));
        self.guess = row + 1;
        self.is_edited |= differs;
        Some(differs)
    }

    #[cold]
    fn change_kind(&mut self, id: u32, shape: &Shape, now: u32) -> bool {
        let old = self.remove(id).expect("it is a mover");
        self.add(&Object { shape: shape.clone(), ..old }, now);
        true
    }

    pub fn set_properties(&mut self, handle: Handle, properties: &Properties) {
        with_rows!(&mut self.rows, handle.shelf(), rows => {
            rows.set_properties(handle.row(), properties)
        });
        self.is_edited = true;
    }

    pub fn remove(&mut self, id: u32) -> Option<Object> {
        let handle = Handle(self.handles.remove(id)?);
        let object = self.object(handle);
        with_rows!(&mut self.rows, handle.shelf(), rows => rows.remove(handle.row()));
        self.is_edited = true;
        Some(object)
    }

    /// It does not count as a move, so objects at rest still retire.
    pub fn shift(&mut self, offset: Offset) {
        fn shift_in<T: Shelved>(rows: &mut Rows<T>, offset: Offset) {
            for row in rows.rows.iter_mut().filter(|row| !row.is_gap()) {
                let shape = offset.move_shape(&row.shape.shape(), &mut { EXACT });
                row.shape.replace(T::within(&shape).expect("it keeps its kind"));
            }
            rows.properties.iter_mut().for_each(|it| offset.move_anchor(it, &mut { EXACT }));
        }
        for shelf in Shelf::ALL {
            with_rows!(&mut self.rows, shelf, rows => shift_in(rows, offset));
        }
        self.plan.follow(offset.0);
        self.is_edited |= self.len() > 0;
    }

    /// Looks through one in [`REST`] of the rows, and hands over the objects that are at rest.
    pub fn retire(&mut self, now: u32, mut take: impl FnMut(Object)) {
        for shelf in Shelf::ALL {
            let len = with_rows!(&self.rows, shelf, rows => rows.rows.len());
            for _ in 0..len.min(len / REST as usize + 16) {
                let (id, rests) = with_rows!(&mut self.rows, shelf, rows => {
                    rows.cursor = if rows.cursor + 1 < len { rows.cursor + 1 } else { 0 };
                    let row = &rows.rows[rows.cursor];
                    (row.id, !row.is_gap() && now.wrapping_sub(row.moved) << 1 >= REST << 1)
                });
                if rests {
                    take(self.remove(id).expect("it is a mover"));
                }
            }
        }
    }

    pub fn commit(&mut self, threads: Threads) {
        if self.is_edited {
            let index = expire(&mut self.index);
            if self.plan.is_due(&self.rows, self.handles.len()) {
                for shelf in Shelf::ALL {
                    let moved = |id, row| self.handles.set(id, Handle::new(shelf, row).0);
                    with_rows!(&mut self.rows, shelf, rows => rows.tidy(moved));
                }
                self.handles.settle();
                self.plan.renew(&self.rows, index.get_or_insert_default(), threads);
            }
            self.is_edited = false;
        }
        self.review();
    }

    /// Becomes a copy of `source`, in its own memory.
    pub fn clone_from(&mut self, source: &Self) {
        let RowsByShelf { spheres, boxes, obbs, others } = &source.rows;
        self.rows.spheres.clone_from(spheres);
        self.rows.boxes.clone_from(boxes);
        self.rows.obbs.clone_from(obbs);
        self.rows.others.clone_from(others);
        self.handles.clone_from(&source.handles);
        self.plan.clone_from(&source.plan);
        self.is_edited = source.is_edited;
        expire(&mut self.index);
        self.review();
    }

    fn review(&mut self) {
        if self.thrift.review(self.len() * Packed::BYTES_A_BOX).is_some() {
            self.release();
        }
    }

    /// Removes every object and keeps the memory.
    pub fn clear(&mut self) {
        Shelf::ALL
            .into_iter()
            .for_each(|shelf| with_rows!(&mut self.rows, shelf, rows => rows.clear()));
        self.handles.clear();
        self.plan.clear();
        self.is_edited = true;
    }

    /// Frees spare memory, and changes nothing else.
    fn release(&mut self) {
        let mut lean = Self::default();
        lean.clone_from(self);
        lean.handles.shrink_to_fit();
        *self = Self { thrift: core::mem::take(&mut self.thrift), ..lean };
    }
}

/// Marks the tree as out of date, and returns the place of its memory.
fn expire(index: &mut Lazy<Box<Index>>) -> &mut Option<Box<Index>> {
    let index = index.expire();
    // The old tree must not keep a hull alive.
    index.iter_mut().for_each(|index| index.packed.tree.cargo.shapes.clear());
    index
}
