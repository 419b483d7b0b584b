//! One list of results.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::Thrift;
use crate::threads::{Part, Threads};

/// A reusable list of results. It derefs to a slice.
///
/// It keeps its memory, until 256 queries in a row have used less than a quarter of it.
///
/// ```
/// use cullet::{Ids, Queries, Sphere, Spheres};
///
/// let balls: Spheres = (0..9).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
/// let mut ids = Ids::new();
/// balls.overlap([2.5, 0.0, 0.0], &mut ids);
/// assert_eq!(*ids, [2, 3]);
/// ```
pub struct List<T> {
    /// Initialised past `len`, so that kernels can store whole registers in safe code.
    slots: Vec<T>,
    len: usize,
    /// What each part of a parallel query writes to.
    parts: Vec<List<T>>,
    /// The most values that it will be asked to hold, past which it makes no room in advance.
    ceiling: usize,
    thrift: Thrift,
}

/// The most that a kernel writes at once.
const HEADROOM: usize = 256 + 16;

impl<T> List<T> {
    /// An empty list. It allocates nothing until it is used.
    pub const fn new() -> Self {
        Self {
            slots: Vec::new(),
            len: 0,
            parts: Vec::new(),
            ceiling: usize::MAX,
            thrift: Thrift::new(),
        }
    }

    /// Empties the list. A query does that itself, so this is for a frame that skips the query, and
    /// it counts as one that found nothing.
    #[inline]
    pub fn clear(&mut self) {
        let used = core::mem::take(&mut self.len) * size_of::<T>();
        if self.thrift.review(used).is_some() {
            self.shrink_to_fit();
        }
    }

    /// Gives back all memory that the results do not need.
    pub fn shrink_to_fit(&mut self) {
        self.slots.truncate(self.len);
        self.slots.shrink_to_fit();
        self.parts = Vec::new();
    }

    /// The results, in the same memory.
    pub fn into_vec(mut self) -> Vec<T> {
        self.slots.truncate(self.len);
        self.slots
    }

    /// An empty list in the memory of `vec`.
    pub(crate) fn reusing(vec: Vec<T>) -> Self {
        Self { slots: vec, ..Self::new() }
    }

    /// Empties a list whose owner decides when memory is given back.
    #[inline]
    pub(crate) fn reset(&mut self) {
        self.len = 0;
    }

    pub(crate) fn set_ceiling(&mut self, ceiling: usize) {
        self.ceiling = ceiling;
    }

    /// Exchanges the values, and leaves each list its parts.
    pub(crate) fn swap_values(&mut self, other: &mut Self) {
        core::mem::swap(&mut self.slots, &mut other.slots);
        core::mem::swap(&mut self.len, &mut other.len);
    }

    /// Frees those `parts` of this list that hold far more than they used, if together they hold
    /// far more than it does. Otherwise a crowd that wanders would leave its peak in every part.
    pub(super) fn trim_parts<P>(&self, parts: &mut [P], list: impl Fn(&mut P) -> &mut Self) {
        let held: usize = parts.iter_mut().map(|part| list(part).slots.len()).sum();
        if held > self.slots.len() * 3 / 2 + parts.len() * 4 * HEADROOM {
            for part in parts.iter_mut().map(list) {
                if part.slots.len() > part.len * 3 / 2 + 4 * HEADROOM {
                    *part = Self::new();
                }
            }
        }
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Takes in `count` values that were written to [`spare`](Self::spare).
    #[inline(always)]
    pub(crate) fn advance(&mut self, count: usize) {
        self.len += count;
    }
}

impl<T: Pod> List<T> {
    /// The next `N` slots.
    #[inline(always)]
    pub(crate) fn spare<const N: usize>(&mut self) -> &mut [T; N] {
        self.spare_slice(N).first_chunk_mut().expect("room was made")
    }

    /// At least the next `count` slots.
    #[inline(always)]
    pub(crate) fn spare_slice(&mut self, count: usize) -> &mut [T] {
        if self.slots.len() < self.len + count {
            self.grow(count);
        }
        &mut self.slots[self.len..]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let needed = self.len + count + HEADROOM;
        let len = (needed + needed / 2).min(self.ceiling.saturating_add(HEADROOM)).max(needed);
        let len = if needed - HEADROOM <= self.slots.capacity() {
            len.min(self.slots.capacity())
        } else {
            len
        };
        self.slots.reserve_exact(len - self.slots.len());
        self.slots.resize(len, T::zeroed());
    }

    /// Makes sure that a later result of the same length fits, wherever its last store falls.
    #[inline]
    pub(crate) fn keep_headroom(&mut self) {
        self.spare_slice(HEADROOM);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) {
        *self.spare() = [value];
        self.len += 1;
    }

    #[inline]
    pub(crate) fn extend(&mut self, values: &[T]) {
        self.spare_slice(values.len())[..values.len()].copy_from_slice(values);
        self.len += values.len();
    }
}

impl<T: Pod + Send> List<T> {
    /// Appends what `find` lists for each of `count` parts, in order.
    #[inline]
    pub(crate) fn append_parts(
        &mut self,
        threads: Threads,
        count: usize,
        find: impl Fn(Part, &mut Self) + Sync,
    ) {
        if count == 1 { find(Part::WHOLE, self) } else { self.append_shared(threads, count, &find) }
    }

    fn append_shared(
        &mut self,
        threads: Threads,
        count: usize,
        find: &(dyn Fn(Part, &mut Self) + Sync),
    ) {
        let mut parts = core::mem::take(&mut self.parts);
        parts.resize_with(count.max(parts.len()), Self::new);
        parts.iter_mut().for_each(Self::reset);
        threads.each_part(&mut parts[..count], find);
        self.spare_slice(parts.iter().map(|part| part.len).sum());
        parts[..count].iter().for_each(|part| self.extend(part));
        self.trim_parts(&mut parts, |part| part);
        self.parts = parts;
    }
}

impl List<u32> {
    /// Drops the repeats from `start` on, where it is sorted.
    pub(crate) fn dedup_from(&mut self, start: usize) {
        let mut kept = self.len.min(start + 1);
        for index in start + 1..self.len {
            self.slots[kept] = self.slots[index];
            kept += usize::from(self.slots[kept] != self.slots[kept - 1]);
        }
        self.len = kept;
    }
}

/// Copies the results, and no spare memory.
impl<T: Clone> Clone for List<T> {
    fn clone(&self) -> Self {
        Self { slots: self.to_vec(), len: self.len, ..Self::new() }
    }

    /// Keeps its own memory, as if a query had given these results.
    fn clone_from(&mut self, source: &Self) {
        self.clear();
        let kept = source.len.min(self.slots.len());
        self.slots[..kept].clone_from_slice(&source[..kept]);
        self.slots.extend_from_slice(&source[kept..]);
        self.len = source.len;
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.slots[..self.len]
    }
}

impl<T> DerefMut for List<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.slots[..self.len]
    }
}

impl<T> AsRef<[T]> for List<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = alloc::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.into_vec().into_iter()
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for List<T> {}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
