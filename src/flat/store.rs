//! Owned columns.

use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeBounds;

use bytemuck::Zeroable;

use super::element::{floats, from_floats};
use super::tiles::UNKNOWN;
use super::{Columns, Element, Iter, MAX_LEN, TILE, WORD};
use crate::kernel::{Bounds, EMPTY_BOUNDS, lane_aabb, set_lane_aabb};
use crate::output::Thrift;
use crate::query::{Queries, Query, Source};
use crate::shape::{Aabb, Capsule, Obb, Sphere};
use crate::simd::{LANES, Lanes};

/// A flat [`Store`] of spheres.
pub type Spheres = Store<Sphere>;

/// A flat [`Store`] of axis-aligned boxes.
pub type Aabbs = Store<Aabb>;

/// A flat [`Store`] of oriented boxes: local boxes with their transforms.
pub type Obbs = Store<Obb>;

/// A flat [`Store`] of capsules.
pub type Capsules = Store<Capsule>;

/// Shapes of one kind, field by field. An object's id is its index.
///
/// Filling one is little more than a copy, and a query goes through all of it, so it suits data
/// that all changes and is queried a few times. It has all the [`Queries`], and holds up to
/// `u32::MAX` objects. Invalid shapes are kept as they are, and match nothing.
///
/// It keeps its memory, until 256 refills or removals in a row have used less than a quarter of it.
///
/// ```
/// use cullet::{Sphere, Spheres};
///
/// struct Particle { position: glam::Vec3, size: f32 }
/// let particles = [Particle { position: glam::Vec3::X, size: 0.5 }];
///
/// let mut balls = Spheres::new();
/// balls.refill(particles.iter().map(|p| Sphere::new(p.position, p.size)));
/// let id = balls.push(Sphere::new([0.0; 3], 2.0));
/// assert_eq!(balls.get(id).map(|ball| ball.radius), Some(2.0));
/// ```
pub struct Store<T: Element> {
    /// All of one length, which is the capacity.
    pub(super) fields: T::Fields<Vec<Lanes>>,
    /// A box around each tile that is in use. It may be loose.
    tiles: Vec<Bounds>,
    pub(super) len: usize,
    /// Each change pays off a little of this, and fitting a box out of turn adds to it.
    debt: usize,
    thrift: Thrift,
}

impl<T: Element> Store<T> {
    /// An empty store. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self {
            fields: T::fields(|_| Vec::new()),
            tiles: Vec::new(),
            len: 0,
            debt: 0,
            thrift: Thrift::new(),
        }
    }

    /// An empty store with room for so many objects.
    ///
    /// # Panics
    ///
    /// If that is more than `u32::MAX`.
    pub fn with_capacity(objects: usize) -> Self {
        let mut store = Self::new();
        store.reserve(objects);
        store
    }

    /// Makes room for at least so many `more` objects.
    ///
    /// # Panics
    ///
    /// If that would make more than `u32::MAX`. The store is then unchanged.
    pub fn reserve(&mut self, more: usize) {
        let objects = self.len.saturating_add(more);
        check_len(objects);
        if objects > self.capacity() {
            self.set_capacity(objects.max(self.len.saturating_mul(2).min(MAX_LEN)));
            self.thrift.hold(objects * size_of::<T>());
        }
    }

    /// The number of objects.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no objects.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Removes every object and keeps the memory, for a refill.
    pub fn clear(&mut self) {
        self.review();
        self.len = 0;
    }

    /// Gives back all memory that the objects do not need.
    pub fn shrink_to_fit(&mut self) {
        self.set_capacity(self.len);
    }

    #[inline]
    fn review(&mut self) {
        if let Some(bytes) = self.thrift.review(self.len * size_of::<T>()) {
            self.set_capacity(bytes / size_of::<T>());
        }
    }

    /// The object with this id, exactly as it was stored.
    #[inline]
    pub fn get(&self, id: u32) -> Option<T> {
        let (block, lane) = (id as usize / LANES, id as usize % LANES);
        ((id as usize) < self.len)
            .then(|| from_floats(|field| self.fields.as_ref()[field][block].0[lane]))
    }

    /// The objects in the order of their ids.
    pub fn iter(&self) -> Iter<'_, T> {
        self.columns().iter()
    }

    /// The objects whose ids are in `range`, for one of the caller's own threads. See
    /// [`Columns::range`].
    #[must_use]
    pub fn range(&self, range: impl RangeBounds<u32>) -> Columns<'_, T> {
        self.columns().range(range)
    }

    /// Adds an object and returns its id.
    ///
    /// # Panics
    ///
    /// If the store already holds `u32::MAX` objects.
    #[inline]
    pub fn push(&mut self, shape: impl Into<T>) -> u32 {
        let (id, shape) = (self.len, shape.into());
        if id == self.capacity() {
            self.grow();
        }
        if id % TILE == 0 {
            self.set_tile(id / TILE, &Aabb::EMPTY);
        }
        self.len += 1;
        self.put(id, shape, None);
        id as u32
    }

    /// Replaces the object with this id.
    ///
    /// # Panics
    ///
    /// If there is none. The store is then unchanged.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, id: u32, shape: impl Into<T>) {
        let old = self.get(id).map(|old| old.into().bounds());
        self.put(self.index(id), shape.into(), old);
    }

    /// Writes a shape in place of one with the `old` bounds, and keeps its tile's box tight.
    #[inline(always)]
    fn put(&mut self, index: usize, shape: T, old: Option<Aabb>) {
        /// One in this many changes can have its tile fitted, after a few for each tile.
        const PRICE: usize = 31;
        self.write(index, &shape);
        let (tile, bounds) = (index / TILE, shape.into().bounds());
        let around = lane_aabb(&self.tiles[tile / LANES], tile);
        self.debt = self.debt.saturating_sub(1);
        let may_shrink = old.is_some_and(|old| retreats(&old, &bounds, &around));
        if may_shrink && self.debt / PRICE <= 4 * self.len / TILE {
            self.debt += PRICE;
            self.fit_tile(tile);
        } else if (index + 1).is_multiple_of(TILE) {
            // So a pass over the store leaves every box tight.
            self.fit_tile(tile);
        } else {
            self.set_tile(tile, &if bounds.is_valid() { around.union(&bounds) } else { UNKNOWN });
        }
    }

    /// Removes and returns the object with this id. The last object takes its place, and its id.
    ///
    /// # Panics
    ///
    /// If there is none. The store is then unchanged.
    #[track_caller]
    pub fn swap_remove(&mut self, id: u32) -> T {
        let index = self.index(id);
        let (removed, last) = (self.columns().at(index), self.columns().at(self.len - 1));
        self.set(id, last);
        self.review();
        self.len -= 1;
        removed
    }

    /// Replaces all objects with `shapes`, in the memory that the store has. This is the fast way
    /// to take in an engine's own structs each frame.
    ///
    /// # Panics
    ///
    /// If there are more than `u32::MAX`. The store is then unchanged, if the iterator's size hint
    /// shows it.
    pub fn refill(&mut self, shapes: impl IntoIterator<Item = impl Into<T>>) {
        let shapes = shapes.into_iter().map(Into::into);
        check_len(shapes.size_hint().0);
        self.clear();
        self.append(shapes, true);
    }

    /// With `snug`, growth leaves no spare capacity behind.
    fn append(&mut self, shapes: impl Iterator<Item = T>, snug: bool) {
        let (mut shapes, capacity) = (shapes.fuse(), self.capacity());
        let expected = self.len.saturating_add(shapes.size_hint().0);
        check_len(expected);
        if snug && expected > capacity {
            self.set_capacity(expected);
        }
        while let Some(first) = shapes.next() {
            if self.len == self.capacity() {
                self.grow();
            }
            // Until it is fitted the tile must not vouch for anything: `shapes` may panic.
            let tile = self.len / TILE;
            self.set_tile(tile, &UNKNOWN);
            let room = self.len..((tile + 1) * TILE).min(self.capacity());
            let mut columns = self.fields.as_mut().iter_mut();
            let mut columns = T::scratch(|_| {
                let column: &mut [f32] =
                    bytemuck::cast_slice_mut(columns.next().expect("one a field"));
                &mut column[room.clone()]
            });
            let mut taken = Taken { count: 0, len: &mut self.len };
            let mut write = |shape: T| {
                for (column, &value) in columns.as_mut().iter_mut().zip(floats(&shape)) {
                    column[taken.count] = value;
                }
                taken.count += 1;
            };
            write(first);
            shapes.by_ref().take(room.len() - 1).for_each(write);
            drop((columns, taken));
            self.fit_tile(tile);
        }
        if snug && self.capacity() > capacity {
            self.set_capacity(self.len);
        }
    }

    #[inline]
    pub(super) fn columns(&self) -> Columns<'_, T> {
        Columns {
            fields: T::fields(|field| {
                &bytemuck::cast_slice(&self.fields.as_ref()[field])[..self.len]
            }),
            tiles: &self.tiles,
            ids: 0..self.len,
        }
    }

    #[inline]
    #[track_caller]
    fn index(&self, id: u32) -> usize {
        assert!((id as usize) < self.len, "id {id} is not in a store of {} objects", self.len);
        id as usize
    }

    #[inline(always)]
    fn write(&mut self, index: usize, shape: &T) {
        for (column, &value) in self.fields.as_mut().iter_mut().zip(floats(shape)) {
            column[index / LANES].0[index % LANES] = value;
        }
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        (self.fields.as_ref()[0].len() * LANES).min(MAX_LEN)
    }

    #[cold]
    fn grow(&mut self) {
        check_len(self.len + 1);
        self.set_capacity(self.len.saturating_mul(2).clamp(WORD, MAX_LEN));
    }

    pub(super) fn set_capacity(&mut self, objects: usize) {
        fn resize<X: Clone>(vec: &mut Vec<X>, len: usize, fill: X) {
            vec.reserve_exact(len.saturating_sub(vec.len()));
            vec.resize(len, fill);
            vec.shrink_to_fit();
        }
        resize(&mut self.tiles, objects.div_ceil(TILE * LANES), EMPTY_BOUNDS);
        for column in self.fields.as_mut() {
            resize(column, objects.div_ceil(LANES), Lanes::zeroed());
        }
    }

    #[inline]
    fn set_tile(&mut self, tile: usize, aabb: &Aabb) {
        set_lane_aabb(&mut self.tiles[tile / LANES], tile, aabb);
    }

    pub(super) fn fit_tile(&mut self, tile: usize) {
        let aabb =
            T::tile_bounds(&self.columns().within(tile * TILE..(tile * TILE).saturating_add(TILE)));
        self.set_tile(tile, &aabb);
    }
}

#[inline]
fn check_len(objects: usize) {
    assert!(objects <= MAX_LEN, "a store holds at most {MAX_LEN} objects");
}

/// Whether an object has become valid, or has drawn back from a face of the box `around` its tile.
#[inline(always)]
fn retreats(old: &Aabb, new: &Aabb, around: &Aabb) -> bool {
    let leaves_face = |k: usize| {
        let rim = (around.max[k] - around.min[k]).min(f32::MAX) / 1024.0;
        (old.min[k] <= around.min[k] + rim) & (new.min[k] > old.min[k])
            | (old.max[k] >= around.max[k] - rim) & (new.max[k] < old.max[k])
    };
    new.is_valid() & (!old.is_valid() | leaves_face(0) | leaves_face(1) | leaves_face(2))
}

impl<'a, T: Element> IntoIterator for &'a Store<T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

/// Objects that have been written past a store's end. They join it when this is dropped, so a panic
/// in an iterator loses none.
struct Taken<'a> {
    count: usize,
    len: &'a mut usize,
}

impl Drop for Taken<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.len += self.count;
    }
}

impl<T: Element> Queries for Store<T> {}
impl<T: Element> Source for Store<T> {
    #[inline]
    fn source(&self) -> Query<'_> {
        Query::new(T::store_container(self))
    }
}

impl<'a, T: Element> From<&'a Store<T>> for Columns<'a, T> {
    fn from(store: &'a Store<T>) -> Self {
        store.columns()
    }
}

/// Copies the objects, and no spare memory.
impl<T: Element> Clone for Store<T> {
    fn clone(&self) -> Self {
        Self {
            fields: T::fields(|field| {
                self.fields.as_ref()[field][..self.len.div_ceil(LANES)].into()
            }),
            tiles: self.tiles[..self.len.div_ceil(TILE * LANES)].into(),
            len: self.len,
            debt: 0,
            thrift: Thrift::new(),
        }
    }
}

impl<T: Element> Default for Store<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Element, S: Into<T>> FromIterator<S> for Store<T> {
    fn from_iter<I: IntoIterator<Item = S>>(shapes: I) -> Self {
        let mut store = Self::new();
        store.refill(shapes);
        store
    }
}

impl<T: Element, S: Into<T>> Extend<S> for Store<T> {
    fn extend<I: IntoIterator<Item = S>>(&mut self, shapes: I) {
        self.append(shapes.into_iter().map(Into::into), false);
    }
}

impl<T: Element> fmt::Debug for Store<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
