//! Results as bitsets.

use alloc::vec::Vec;
use core::iter::Enumerate;
use core::{fmt, slice};

use super::{Ids, Thrift};
use crate::shape::Containment;
use crate::threads::{Once, once};

/// A reusable set of ids.
///
/// It is one bit an id where ids are dense, as a flat store's are and entity indices usually are.
/// Where they are far apart, as with a generation in their high bits, it is a sorted list, so that
/// time and memory follow the result. It keeps its memory as a [`List`](super::List) does.
///
/// ```
/// use cullet::{Bits, Queries, Sphere, Spheres};
///
/// let balls: Spheres = (0..9).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
/// let mut bits = Bits::new();
/// balls.overlap([2.5, 0.0, 0.0], &mut bits);
/// assert!(bits.contains(2) && !bits.contains(4));
/// assert_eq!(bits.words(), [0b1100]);
/// ```
#[derive(Default)]
pub struct Bits {
    /// The set is in one of these two, and the other is empty.
    words: Vec<u64>,
    sorted: Ids,
    /// The words of a sorted set, once they have been asked for.
    spread: Once<Vec<u64>>,
    thrift: Thrift,
}

/// The ids in some [`Bits`], in ascending order.
#[derive(Clone, Debug)]
pub struct Iter<'a> {
    words: Enumerate<slice::Iter<'a, u64>>,
    /// What is left of the word that starts with the id `first`.
    word: u64,
    first: u32,
    sorted: slice::Iter<'a, u32>,
}

impl Iterator for Iter<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        while self.word == 0 {
            let Some((index, &word)) = self.words.next() else {
                return self.sorted.next().copied();
            };
            (self.first, self.word) = (index as u32 * 64, word);
        }
        let bit = self.word.trailing_zeros();
        self.word &= self.word - 1;
        Some(self.first + bit)
    }
}

impl<'a> IntoIterator for &'a Bits {
    type Item = u32;
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

/// Ids below this are dense in any container: their words take 8 KiB.
const LOW: usize = 1 << 16;

impl Bits {
    /// An empty set. It allocates nothing until it is used.
    pub const fn new() -> Self {
        Self { words: Vec::new(), sorted: Ids::new(), spread: once(), thrift: Thrift::new() }
    }

    /// Whether `id` is in the set.
    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        match self.words.get(id as usize / 64) {
            Some(word) => word >> (id % 64) & 1 == 1,
            None => self.sorted.binary_search(&id).is_ok(),
        }
    }

    /// The number of ids in the set. It counts them.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum::<usize>() + self.sorted.len()
    }

    /// The ids in ascending order.
    pub fn iter(&self) -> Iter<'_> {
        Iter { words: self.words.iter().enumerate(), first: 0, word: 0, sorted: self.sorted.iter() }
    }

    /// Id `i` is bit `i % 64` of word `i / 64`. Spare bits are zero. The words reach to a flat
    /// store's end, or to the highest id found in a scene.
    ///
    /// For dense ids this costs nothing. For others the words are made by the first call, at an
    /// eighth of a byte for every id up to the highest: use [`iter`](Self::iter) or
    /// [`contains`](Self::contains) there.
    pub fn words(&self) -> &[u64] {
        let Some(&last) = self.sorted.last() else { return &self.words };
        self.spread.call_once(|| {
            let mut words = alloc::vec![0; last as usize / 64 + 1];
            set(&mut words, &self.sorted);
            words
        })
    }

    /// Empties the set. See [`List::clear`](super::List::clear).
    pub fn clear(&mut self) {
        self.reset(0);
    }

    /// Gives back all memory that the set does not need.
    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.sorted.shrink_to_fit();
        self.spread = once();
    }

    /// Makes room for ids below `end`, with none of them set.
    pub(crate) fn reset(&mut self, end: usize) -> &mut [u64] {
        self.start();
        self.words.resize(end.div_ceil(64), 0);
        self.finish(0);
        &mut self.words
    }

    /// Becomes the union of `lists`, which were found among so many `objects`.
    pub(crate) fn assign<'a>(
        &mut self,
        objects: usize,
        lists: impl Iterator<Item = &'a [u32]> + Clone,
    ) {
        self.start();
        if !self.set_if_dense(objects, lists.clone()) {
            lists.for_each(|list| self.sorted.extend(list));
        }
        self.finish(self.sorted.len());
    }

    /// Becomes the set of the ids that `find` lists among so many `objects`.
    pub(crate) fn assign_found(&mut self, objects: usize, find: impl FnOnce(&mut Ids)) {
        self.start();
        // Taken out, lest a panic in a filter leave an unsorted set.
        let mut ids = core::mem::take(&mut self.sorted);
        find(&mut ids);
        let listed = ids.len();
        if self.set_if_dense(objects, core::iter::once(&*ids)) {
            ids.reset();
        }
        self.sorted = ids;
        self.finish(listed);
    }

    /// Ids are dense if there is at most a word for each that was found, or four bits an object.
    fn set_if_dense<'a>(
        &mut self,
        objects: usize,
        lists: impl Iterator<Item = &'a [u32]> + Clone,
    ) -> bool {
        let highest = lists.clone().filter_map(|list| list.iter().copied().max()).max();
        let len = highest.map_or(0, |id| id as usize / 64 + 1);
        let found: usize = lists.clone().map(<[u32]>::len).sum();
        let is_dense = len <= found.max(objects / 16).max(LOW / 64);
        if is_dense {
            self.words.resize(len, 0);
            lists.for_each(|list| set(&mut self.words, list));
        }
        is_dense
    }

    /// Starts a query, with an empty set.
    fn start(&mut self) {
        self.words.clear();
        self.sorted.reset();
        self.spread = once();
    }

    /// Ends a query that listed so many ids on the way.
    fn finish(&mut self, listed: usize) {
        self.sorted.sort_unstable();
        self.sorted.dedup_from(0);
        if self.thrift.review(size_of_val(&*self.words) + listed * size_of::<u32>()).is_some() {
            self.shrink_to_fit();
        }
    }
}

fn set(words: &mut [u64], ids: &[u32]) {
    for &id in ids {
        words[id as usize / 64] |= 1 << (id % 64);
    }
}

/// Copies the set, and no spare memory.
impl Clone for Bits {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), sorted: self.sorted.clone(), ..Self::new() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.start();
        self.words.extend_from_slice(&source.words);
        self.sorted.extend(&source.sorted);
        self.finish(source.sorted.len());
    }
}

/// Compares the ids, whatever the number of words.
impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Bits {}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// Whether each object is outside a frustum, crosses it or is inside. Reusable.
///
/// ```
/// use cullet::{Classes, Containment, Frustum, Plane, Queries, Sphere, Spheres};
///
/// let balls: Spheres = (0..3).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
/// let mut classes = Classes::new();
/// balls.cull(&Frustum::from_planes(&[Plane::new([1.0, 0.0, 0.0], 1.0)])?, &mut classes);
/// assert_eq!(classes.get(0), Containment::Outside);
/// assert_eq!(classes.get(1), Containment::Crossing);
/// assert_eq!(classes.get(2), Containment::Inside);
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Classes {
    pub(crate) kept: Bits,
    pub(crate) inside: Bits,
}

impl Classes {
    /// No results. It allocates nothing until it is used.
    pub const fn new() -> Self {
        Self { kept: Bits::new(), inside: Bits::new() }
    }

    /// The class of `id`. One that is absent, invalid or filtered out is outside.
    #[inline]
    pub fn get(&self, id: u32) -> Containment {
        match (self.kept.contains(id), self.inside.contains(id)) {
            (false, _) => Containment::Outside,
            (true, false) => Containment::Crossing,
            (true, true) => Containment::Inside,
        }
    }

    /// The objects that cross or are inside.
    pub fn kept(&self) -> &Bits {
        &self.kept
    }

    /// The objects that are inside.
    pub fn inside(&self) -> &Bits {
        &self.inside
    }

    /// Puts every object outside. See [`List::clear`](super::List::clear).
    pub fn clear(&mut self) {
        self.kept.clear();
        self.inside.clear();
    }

    /// Gives back all memory that the results do not need.
    pub fn shrink_to_fit(&mut self) {
        self.kept.shrink_to_fit();
        self.inside.shrink_to_fit();
    }
}
