//! Results as bitsets.

use alloc::vec::Vec;
use core::fmt;

use super::Ids;
use crate::shape::Containment;
use crate::simd::set_bits;

/// A reusable set of ids, one bit each.
///
/// A flat store sizes it to its length, and a scene to the highest id found. That is an eighth of
/// a byte for every lower id, so with ids in the billions ask for [`Ids`].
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
#[derive(Clone, Default)]
pub struct Bits {
    words: Vec<u64>,
    /// For containers that find ids in no order.
    scratch: Ids,
}

impl Bits {
    /// An empty set. It allocates nothing until it is used.
    pub const fn new() -> Self {
        Self { words: Vec::new(), scratch: Ids::new() }
    }

    /// Whether `id` is in the set. One past the last word is not.
    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.words.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    /// The number of ids in the set. It counts them.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The ids in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let ids = |(index, &word): (usize, &u64)| {
            set_bits(word).map(move |bit| index as u32 * 64 + bit as u32)
        };
        self.words.iter().enumerate().flat_map(ids)
    }

    /// Id `i` is bit `i % 64` of word `i / 64`. Spare bits are zero.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Makes room for ids below `end`, with none of them set.
    pub(crate) fn reset(&mut self, end: usize) -> &mut [u64] {
        self.words.clear();
        self.words.resize(end.div_ceil(64), 0);
        &mut self.words
    }

    /// Becomes the set of `ids`.
    pub(crate) fn assign(&mut self, ids: &[u32]) {
        self.words.clear();
        self.insert(ids);
    }

    pub(crate) fn insert(&mut self, ids: &[u32]) {
        let len = ids.iter().max().map_or(0, |&id| id as usize / 64 + 1);
        self.words.resize(len.max(self.words.len()), 0);
        for &id in ids {
            self.words[id as usize / 64] |= 1 << (id % 64);
        }
    }

    /// Becomes the set of the ids that `find` lists.
    pub(crate) fn assign_found(&mut self, find: impl FnOnce(&mut Ids)) {
        let mut ids = core::mem::take(&mut self.scratch);
        ids.clear();
        find(&mut ids);
        self.assign(&ids);
        self.scratch = ids;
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
}
