//! The yardstick's storage: one aligned column per field.

use std::array::from_fn;

use glam::Vec4;

use crate::bench::SPARE_SLOTS;

/// Columns are padded to a multiple of this many objects.
pub const BLOCK: usize = 64;

/// Fails every comparison and has its sign bit set, so both kinds of kernel cull it.
const PADDING: f32 = -f32::NAN;

#[repr(C, align(64))]
struct Block([f32; BLOCK]);

/// `K` fields of `len` objects.
pub struct Columns<const K: usize> {
    columns: [Vec<Block>; K],
    len: usize,
}

impl<const K: usize> Columns<K> {
    pub fn new<T: Copy>(items: &[T], fields: impl Fn(T) -> [f32; K]) -> Self {
        let columns = from_fn(|field| {
            let value = |item: Option<&T>| item.map_or(PADDING, |&item| fields(item)[field]);
            let to_block = |chunk: &[T]| Block(from_fn(|lane| value(chunk.get(lane))));
            items.chunks(BLOCK).map(to_block).collect()
        });
        Self { columns, len: items.len() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Each column's start: aligned to 64 bytes, and readable up to `len` rounded up to `BLOCK`.
    pub fn starts(&self) -> [*const f32; K] {
        self.columns.each_ref().map(|column| column.as_ptr().cast())
    }

    /// Panics unless `out` has a slot for every object, padding included.
    pub fn assert_room(&self, out: &[u32]) {
        const { assert!(BLOCK <= SPARE_SLOTS) };
        assert!(out.len() >= self.len + SPARE_SLOTS);
    }
}

impl Columns<6> {
    /// The columns of the box corner that lies farthest along the normal of `plane`.
    pub fn innermost_corner(&self, plane: Vec4) -> [*const f32; 3] {
        let starts = self.starts();
        from_fn(|axis| starts[if plane[axis] >= 0.0 { axis + 3 } else { axis }])
    }
}
