//! Writing bytes that are the same on every processor.

use alloc::vec::Vec;

use super::Wire;
use crate::shape::Aabb;

#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.0.reserve(bytes);
    }

    #[inline(always)]
    pub fn put<T: Wire>(&mut self, value: T) {
        let start = self.0.len();
        self.0.resize(start + T::SIZE, 0);
        value.encode(&mut self.0[start..]);
    }

    /// A box that was worked out. Processors differ in the signs of its zeroes, and in its NaNs.
    pub fn aabb(&mut self, aabb: &Aabb) {
        let canonical =
            |value: f32| if value.is_nan() { 0x7fc0_0000 } else { (value + 0.0).to_bits() };
        self.put([aabb.min.map(canonical), aabb.max.map(canonical)]);
    }

    pub fn count(&mut self, count: usize) {
        self.put(count as u64);
    }

    pub fn list<T: Wire>(&mut self, values: impl IntoIterator<Item = T>) {
        self.counted(T::SIZE, |writer| values.into_iter().for_each(|value| writer.put(value)));
    }

    pub fn index(&mut self, layout: u32, index: impl FnOnce(&mut Self)) {
        self.put(layout);
        self.counted(1, index);
    }

    /// What `write` writes, after its length in some `unit`.
    fn counted(&mut self, unit: usize, write: impl FnOnce(&mut Self)) {
        self.count(0);
        let start = self.0.len();
        write(self);
        let count = ((self.0.len() - start) / unit) as u64;
        count.encode(&mut self.0[start - u64::SIZE..start]);
    }
}
