//! Borrowed columns.

use core::fmt;
use core::ops::{Bound, Range, RangeBounds};

use super::element::from_floats;
use super::{Element, MAX_LEN};
use crate::Error;
use crate::kernel::Bounds;
use crate::query::{Queries, Query, Source};
use crate::shape::{Aabb, Capsule, Obb, Sphere};

/// Objects in borrowed columns: an engine's own slices, or a range of a [`Store`](super::Store).
/// It has all the [`Queries`], and copies nothing.
///
/// The slices may have any length and alignment. An object's id is its index in them, also in a
/// [`range`](Self::range).
///
/// ```
/// use cullet::{Columns, Ids, Queries};
///
/// let (x, zeros, radius) = ([0.0, 3.0, 6.0], [0.0; 3], [1.0, 1.0, 2.0]);
/// let balls = Columns::spheres([&x, &zeros, &zeros], &radius)?;
/// let mut ids = Ids::new();
/// balls.overlap([4.0, 0.0, 0.0], &mut ids);
/// assert_eq!(*ids, [1, 2]);
/// # Ok::<(), cullet::Error>(())
/// ```
pub struct Columns<'a, T: Element> {
    /// Whole columns of equal length, whatever the range.
    pub(super) fields: T::Fields<&'a [f32]>,
    /// A store's tiles. Empty for an engine's columns.
    pub(super) tiles: &'a [Bounds],
    pub(super) ids: Range<usize>,
}

impl<'a> Columns<'a, Sphere> {
    /// Spheres from the columns x, y and z of their centres, and their radii.
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or are longer than `u32::MAX`.
    pub fn spheres([x, y, z]: [&'a [f32]; 3], radius: &'a [f32]) -> Result<Self, Error> {
        Self::checked([x, y, z, radius])
    }
}

impl<'a> Columns<'a, Aabb> {
    /// Boxes from the columns x, y and z of their lowest and highest corners.
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or are longer than `u32::MAX`.
    pub fn aabbs(min: [&'a [f32]; 3], max: [&'a [f32]; 3]) -> Result<Self, Error> {
        Self::checked([min[0], min[1], min[2], max[0], max[1], max[2]])
    }
}

impl<'a> Columns<'a, Obb> {
    /// Oriented boxes from the corners of their local boxes, and the twelve numbers of
    /// [`Obb::transform`].
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or are longer than `u32::MAX`.
    pub fn obbs(
        min: [&'a [f32]; 3],
        max: [&'a [f32]; 3],
        transform: [&'a [f32]; 12],
    ) -> Result<Self, Error> {
        Self::checked(core::array::from_fn(|field| match field {
            0..3 => min[field],
            3..6 => max[field - 3],
            _ => transform[field - 6],
        }))
    }
}

impl<'a> Columns<'a, Capsule> {
    /// Capsules from the columns x, y and z of their two ends, and their radii.
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or are longer than `u32::MAX`.
    pub fn capsules(
        a: [&'a [f32]; 3],
        b: [&'a [f32]; 3],
        radius: &'a [f32],
    ) -> Result<Self, Error> {
        Self::checked([a[0], a[1], a[2], b[0], b[1], b[2], radius])
    }
}

impl<'a, T: Element> Columns<'a, T> {
    fn checked(fields: T::Fields<&'a [f32]>) -> Result<Self, Error> {
        let len = fields.as_ref()[0].len();
        if fields.as_ref().iter().any(|column| column.len() != len) {
            return Err(Error::UnequalColumns);
        }
        if u32::try_from(len).is_err() {
            return Err(Error::TooMany { what: "objects", limit: MAX_LEN });
        }
        Ok(Self { fields, tiles: &[], ids: 0..len })
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The object with this id, if it is in the range.
    #[inline]
    pub fn get(&self, id: u32) -> Option<T> {
        self.ids.contains(&(id as usize)).then(|| self.at(id as usize))
    }

    /// The objects whose ids are in `range` too. They keep their ids, so ranges that the caller's
    /// own threads query give lists that join into the whole's. A range that reaches past the
    /// end is cut, and a backward one is empty.
    ///
    /// ```
    /// use cullet::{Ids, Queries, Sphere, Spheres};
    ///
    /// let balls: Spheres = (0..900).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
    /// let mut found = [Ids::new(), Ids::new()];
    /// std::thread::scope(|scope| {
    ///     for (range, ids) in [0..512, 512..900].into_iter().zip(&mut found) {
    ///         let part = balls.range(range);
    ///         scope.spawn(move || part.overlap([511.5, 0.0, 0.0], ids));
    ///     }
    /// });
    /// assert_eq!((&*found[0], &*found[1]), (&[511][..], &[512][..]));
    /// ```
    #[must_use]
    pub fn range(&self, range: impl RangeBounds<u32>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&id) => id as usize,
            Bound::Excluded(&id) => (id as usize).saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&id) => (id as usize).saturating_add(1),
            Bound::Excluded(&id) => id as usize,
            Bound::Unbounded => usize::MAX,
        };
        self.within(start..end)
    }

    pub(super) fn within(&self, range: Range<usize>) -> Self {
        let start = range.start.clamp(self.ids.start, self.ids.end);
        Self { ids: start..range.end.clamp(start, self.ids.end), ..self.clone() }
    }

    /// The objects in the order of their ids.
    pub fn iter(&self) -> Iter<'a, T> {
        Iter(self.clone())
    }

    /// Just the objects with those ids, numbered from zero. A loop over them needs no bounds
    /// checks.
    #[inline(always)]
    pub(crate) fn cut(&self, ids: Range<usize>) -> Self {
        let fields = T::fields(|field| &self.fields.as_ref()[field][ids.start..][..ids.len()]);
        Self { fields, tiles: &[], ids: 0..ids.len() }
    }

    pub(crate) fn ids(&self) -> Range<usize> {
        self.ids.clone()
    }

    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> T {
        from_floats(|field| self.fields.as_ref()[field][index])
    }
}

impl<T: Element> Queries for Columns<'_, T> {}
impl<T: Element> Source for Columns<'_, T> {
    #[inline]
    fn source(&self) -> Query<'_> {
        Query::new(T::container(self))
    }
}

// Deriving it would show private types in the documentation.
impl<T: Element> Clone for Columns<'_, T> {
    #[inline]
    fn clone(&self) -> Self {
        Self { fields: self.fields.clone(), tiles: self.tiles, ids: self.ids.clone() }
    }
}

impl<T: Element> fmt::Debug for Columns<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.ids.clone().zip(self.iter())).finish()
    }
}

/// The shapes of a [`Store`](super::Store) or of [`Columns`], in the order of their ids.
#[derive(Clone, Debug)]
pub struct Iter<'a, T: Element>(Columns<'a, T>);

impl<T: Element> Iterator for Iter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.ids.next().map(|index| self.0.at(index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.ids.size_hint()
    }
}

impl<T: Element> ExactSizeIterator for Iter<'_, T> {}

impl<'a, T: Element> IntoIterator for &Columns<'a, T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T: Element> IntoIterator for Columns<'a, T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        Iter(self)
    }
}
