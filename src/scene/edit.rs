//! Changing a scene.

use core::fmt;

use super::{Properties, Scene};
use crate::error::Error;
use crate::shape::{IntoPoint, Occluder, Shape};
use crate::threads::{Jobs, Threads};

/// A batch of changes to a [`Scene`]. Dropping it commits them.
///
/// A commit costs in proportion to what changed, and includes a share of the upkeep, so there is
/// nothing to rebuild or tune. Setting what an object already has is no change. An object that
/// keeps moving is soon stored apart, where a move is one write.
///
/// For many objects, [`extend`](Extend::extend) it with `(id, shape)` or `(id, shape, properties)`.
///
/// If the guard is leaked, queries panic until another edit has been committed.
///
/// ```
/// use cullet::{Scene, Sphere};
///
/// let ball = |id: u32, y| Sphere::new([id as f32, y, 0.0], 0.5);
/// let mut scene: Scene = (0..100).map(|id| (id, ball(id, 0.0))).collect();
///
/// let mut edit = scene.edit();
/// edit.remove_each(50..100);
/// edit.set_all(|id| (id < 10).then(|| ball(id, 1.0)));
/// edit.commit();
/// assert_eq!((scene.len(), scene.get(3)), (50, Some(ball(3, 1.0).into())));
/// ```
pub struct Edit<'a> {
    scene: &'a mut Scene,
    threads: Threads<'a>,
}

impl<'a> Edit<'a> {
    pub(super) fn new(scene: &'a mut Scene) -> Self {
        scene.editing = true;
        scene.changes.fit(scene.len());
        Self { scene, threads: Threads::One }
    }

    /// Shares a large commit with the current rayon pool. The scene comes out the same.
    #[cfg(feature = "parallel")]
    #[must_use]
    pub fn parallel(mut self) -> Self {
        self.threads = Threads::Pool;
        self
    }

    /// Shares a large commit with an engine's own scheduler, in place of the rayon pool.
    #[must_use]
    pub fn scheduler(mut self, schedule: &'a (dyn Fn(Jobs) + Sync)) -> Self {
        self.threads = Threads::Scheduler(schedule);
        self
    }

    /// The shape under `id`, with this edit's changes so far.
    pub fn get(&self, id: u32) -> Option<Shape> {
        self.scene.get(id)
    }

    /// The properties of the object under `id`, with this edit's changes so far.
    pub fn properties(&self, id: u32) -> Option<Properties> {
        self.scene.properties(id)
    }

    /// Adds an object with the default [`Properties`], or gives the one under `id` a new shape of
    /// any kind and keeps its properties.
    ///
    /// # Panics
    ///
    /// If the scene would pass [`Scene::MAX_LEN`]. It is then unchanged.
    #[inline]
    pub fn set(&mut self, id: u32, shape: impl Into<Shape>) {
        self.scene.set(id, &shape.into(), &Properties::new());
    }

    /// [`set`](Self::set), with properties.
    ///
    /// # Panics
    ///
    /// As [`set`](Self::set).
    pub fn set_with(&mut self, id: u32, shape: impl Into<Shape>, properties: Properties) {
        if self.scene.set(id, &shape.into(), &properties) {
            self.set_properties(id, properties);
        }
    }

    /// Asks `shape_of` about every object's id, and gives the object the shape that it returns.
    /// `None` leaves it as it is. Properties are kept.
    ///
    /// When most objects move this is faster than [`set`](Self::set), because it looks none of them
    /// up. If `shape_of` panics, every object has its old shape or its new one.
    pub fn set_all<S: Into<Shape>>(&mut self, mut shape_of: impl FnMut(u32) -> Option<S>) {
        self.scene.set_all(
            #[inline(always)]
            |id| shape_of(id).map(S::into),
        );
    }

    /// [`set_all`](Self::set_all) on the edit's [`scheduler`](Self::scheduler). Without one it
    /// makes the edit `parallel`, if that feature is on. The scene comes out the same.
    ///
    /// ```
    /// use cullet::{Aabb, Scene};
    ///
    /// let cube = |id: u32, y| Aabb::from_center_half_size([id as f32, y, 0.0], [0.4; 3]);
    /// let mut scene: Scene = (0..50_000).map(|id| (id, cube(id, 0.0))).collect();
    /// scene.edit().par_set_all(|id| Some(cube(id, 0.1)));
    /// assert_eq!(scene.get(7), Some(cube(7, 0.1).into()));
    /// ```
    pub fn par_set_all<S: Into<Shape>>(&mut self, shape_of: impl Fn(u32) -> Option<S> + Sync) {
        #[cfg(feature = "parallel")]
        if self.threads.is_one() {
            self.threads = Threads::Pool;
        }
        self.scene.set_all_shared(
            #[inline(always)]
            |id| shape_of(id).map(S::into),
            self.threads,
        );
    }

    /// Replaces the properties of the object under `id`. Returns whether there is one.
    pub fn set_properties(&mut self, id: u32, properties: Properties) -> bool {
        self.scene.set_properties(id, &properties)
    }

    /// Makes the object under `id` hide what `occluder` does, whether or not it
    /// [`occludes`](Properties::occludes) by its own shape. Returns whether there is such an
    /// object.
    ///
    /// Give it in the world, where the object is now. It then follows the object: an oriented box
    /// or a hull through any transform, and other shapes from place to place. While the object has
    /// another kind, size, local box or hull than now, it hides nothing. For that, the occluder
    /// keeps the object's hull alive until it is replaced or removed.
    pub fn set_occluder(&mut self, id: u32, occluder: impl Into<Occluder>) -> bool {
        self.scene.set_occluder(id, occluder.into())
    }

    /// Undoes [`set_occluder`](Self::set_occluder). Returns whether there was one.
    pub fn remove_occluder(&mut self, id: u32) -> bool {
        self.scene.remove_occluder(id)
    }

    /// Removes the object under `id`, properties and all. Returns whether there was one.
    pub fn remove(&mut self, id: u32) -> bool {
        self.scene.remove(id)
    }

    /// [`remove`](Self::remove) for each of `ids`. Returns how many objects there were.
    pub fn remove_each(&mut self, ids: impl IntoIterator<Item = u32>) -> usize {
        ids.into_iter().filter(|&id| self.remove(id)).count()
    }

    /// Adds all objects of `chunk`, moved by `offset`, as the chunk under `key`. It replaces any
    /// that was there. Their tree is taken over as it is, so build or load it on another thread.
    ///
    /// They keep their ids, properties and occluders, and are then objects like any others. One
    /// that is removed is no longer part of the chunk. Chunks within `chunk` become part of this
    /// one.
    ///
    /// ```
    /// use cullet::{Aabb, Error, Scene};
    ///
    /// let chunk: Scene = [(70, Aabb::new([0.0; 3], [1.0; 3]))].into_iter().collect();
    /// let mut world = Scene::new();
    /// world.edit().attach(7, &chunk, [64.0, 0.0, 0.0])?;
    /// assert_eq!(world.bounds().min, [64.0, 0.0, 0.0]);
    /// let again = world.edit().attach(8, &chunk, [0.0; 3]);
    /// assert!(matches!(again, Err(Error::IdInUse { id: 70, .. })));
    /// assert!(world.edit().detach(7) && world.is_empty());
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If one of the ids is in use outside the chunk that it replaces, the scene would pass
    /// [`Scene::MAX_LEN`], or the offset would not do for a [shift](Scene::shift). Nothing has then
    /// changed.
    pub fn attach<D>(
        &mut self,
        key: u32,
        chunk: &Scene,
        offset: impl IntoPoint<D>,
    ) -> Result<(), Error> {
        self.scene.attach(key, chunk, offset.into_point())
    }

    /// Removes the objects of the chunk under `key`, wherever they have moved. Returns whether
    /// there was such a chunk.
    pub fn detach(&mut self, key: u32) -> bool {
        self.scene.detach(key)
    }

    /// Removes every object and chunk, and keeps the memory, for a refill.
    pub fn clear(&mut self) {
        self.scene.clear();
    }

    /// Makes the changes take effect, as dropping the guard does.
    pub fn commit(self) {}
}

/// [`set`](Edit::set) for each id and shape, so the last of a repeated id stays, and too many
/// panic.
impl<S: Into<Shape>> Extend<(u32, S)> for Edit<'_> {
    fn extend<I: IntoIterator<Item = (u32, S)>>(&mut self, objects: I) {
        self.scene.set_each(objects.into_iter(), |shape| (shape.into(), None));
    }
}

/// [`set_with`](Edit::set_with) for each id, shape and properties.
impl<S: Into<Shape>> Extend<(u32, S, Properties)> for Edit<'_> {
    fn extend<I: IntoIterator<Item = (u32, S, Properties)>>(&mut self, objects: I) {
        let objects = objects.into_iter().map(|(id, shape, properties)| (id, (shape, properties)));
        self.scene.set_each(objects, |(shape, properties)| (shape.into(), Some(properties)));
    }
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        self.scene.commit(self.threads);
    }
}

impl fmt::Debug for Edit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").field("threads", &self.threads).finish_non_exhaustive()
    }
}
