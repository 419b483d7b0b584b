//! One list of results for each query of a batch.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{Index, Range};

use bytemuck::Pod;

use super::{List, Thrift};
use crate::threads::{Part, Threads};

/// A reusable list of results for each query of a batch, in one buffer.
///
/// It keeps its memory as a [`List`] does.
///
/// ```
/// use cullet::{Lists, Queries, Sphere, Spheres};
///
/// let balls: Spheres = (0..9).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
/// let mut found = Lists::new();
/// balls.overlap_each(&[[2.5, 0.0, 0.0], [0.0, 7.0, 0.0]], &mut found);
/// assert_eq!(found[0], [2, 3]);
/// assert!(found[1].is_empty());
/// ```
pub struct Lists<T> {
    pub(crate) items: List<T>,
    /// Where each list ends in `items`.
    ends: Vec<usize>,
    /// What each part of a parallel query writes to.
    parts: Vec<Lists<T>>,
    thrift: Thrift,
}

impl<T> Lists<T> {
    /// No lists. It allocates nothing until it is used.
    pub const fn new() -> Self {
        Self { items: List::new(), ends: Vec::new(), parts: Vec::new(), thrift: Thrift::new() }
    }

    /// The number of lists, which is the number of queries.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The results of one query, or `None` past the last. Indexing panics there.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[T]> {
        (index < self.len()).then(|| &self[index])
    }

    /// The results of each query in turn.
    pub fn iter(&self) -> Iter<'_, T> {
        Iter { lists: self, indices: 0..self.len() }
    }

    /// The results of all queries, end to end.
    pub fn as_flattened(&self) -> &[T] {
        &self.items
    }

    /// Leaves no lists. See [`List::clear`].
    pub fn clear(&mut self) {
        let used = size_of_val(&*self.items) + size_of_val(&*self.ends);
        self.reset();
        if self.thrift.review(used).is_some() {
            self.shrink_to_fit();
        }
    }

    /// Gives back all memory that the results do not need.
    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
        self.ends.shrink_to_fit();
        self.parts = Vec::new();
    }

    fn reset(&mut self) {
        self.items.reset();
        self.ends.clear();
    }

    /// Makes a list of the items that were added since the last one.
    #[inline]
    pub(crate) fn end_list(&mut self) {
        self.end_list_at(self.items.len());
    }

    /// Makes a list of the items from the last one's end up to `end`.
    #[inline]
    pub(crate) fn end_list_at(&mut self, end: usize) {
        self.ends.push(end);
    }
}

impl Lists<u32> {
    pub(crate) fn sort_each(&mut self) {
        self.ends.iter().fold(0, |start, &end| {
            self.items[start..end].sort_unstable();
            end
        });
    }
}

impl<T: Pod + Send> Lists<T> {
    /// Appends the lists that `find` makes for each of `count` parts, in order.
    pub(crate) fn append_parts(
        &mut self,
        threads: Threads,
        count: usize,
        find: &(dyn Fn(Part, &mut Self) + Sync),
    ) {
        if count <= 1 {
            return find(Part::WHOLE, self);
        }
        self.parts.resize_with(count.max(self.parts.len()), Self::new);
        self.parts.iter_mut().for_each(Self::reset);
        threads.each_part(&mut self.parts[..count], find);
        for part in &self.parts[..count] {
            let start = self.items.len();
            self.items.extend(&part.items);
            self.ends.extend(part.ends.iter().map(|end| start + end));
        }
        self.items.trim_parts(&mut self.parts, |part| &mut part.items);
    }
}

/// Copies the results, and no spare memory.
impl<T: Clone> Clone for Lists<T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), ends: self.ends.clone(), ..Self::new() }
    }
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, index: usize) -> &[T] {
        let end = self.ends[index];
        &self.items[index.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }
}

impl<T: PartialEq> PartialEq for Lists<T> {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items && self.ends == other.ends
    }
}

impl<T: Eq> Eq for Lists<T> {}

impl<T: fmt::Debug> fmt::Debug for Lists<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The results of each query in some [`Lists`].
#[derive(Clone, Debug)]
pub struct Iter<'a, T> {
    lists: &'a Lists<T>,
    indices: Range<usize>,
}

impl<'a, T> Iterator for Iter<'a, T> {
    type Item = &'a [T];

    #[inline]
    fn next(&mut self) -> Option<&'a [T]> {
        self.indices.next().map(|index| &self.lists[index])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T> ExactSizeIterator for Iter<'_, T> {}

impl<'a, T> IntoIterator for &'a Lists<T> {
    type Item = &'a [T];
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}
