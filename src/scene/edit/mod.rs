//! Changing a scene.

mod queue;

use core::fmt;

use self::queue::Queue;
use super::tree::{Object, Slot};
use super::{Properties, Scene};
use crate::shape::{Aabb, Shape};

/// A batch of changes to a [`Scene`]. Dropping it commits them.
///
/// A commit costs in proportion to what changed, and includes a share of the tree's upkeep, so
/// there is nothing to rebuild or tune. Setting what an object already has is no change.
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
    parallel: bool,
}

impl<'a> Edit<'a> {
    pub(super) fn new(scene: &'a mut Scene) -> Self {
        scene.editing = true;
        scene.changes.fit(scene.len());
        Self { scene, parallel: false }
    }

    /// Shares a large commit with the current rayon pool. The scene comes out the same.
    #[cfg(feature = "parallel")]
    #[must_use]
    pub fn parallel(mut self) -> Self {
        self.parallel = true;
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
        match self.scene.tree.slot_of(id) {
            Some(slot) => {
                let shape = shape.into();
                self.reshape(id, slot, &shape, &shape.leaf_box());
            }
            None => self.add(&Object { id, shape: shape.into(), properties: Properties::new() }),
        }
    }

    /// [`set`](Self::set), with properties.
    ///
    /// # Panics
    ///
    /// As [`set`](Self::set).
    pub fn set_with(&mut self, id: u32, shape: impl Into<Shape>, properties: Properties) {
        self.set(id, shape);
        self.set_properties(id, properties);
    }

    /// Asks `shape_of` about every object's id, and gives the object the shape that it returns.
    /// `None` leaves it as it is. Properties are kept.
    ///
    /// When most objects move this is several times as fast as [`set`](Self::set), because it goes
    /// through them in the tree's own order. If `shape_of` panics, every object has its old shape
    /// or its new one.
    pub fn set_all<S: Into<Shape>>(&mut self, mut shape_of: impl FnMut(u32) -> Option<S>) {
        let Scene { tree, changes, .. } = self.scene;
        tree.reshape_all(|id| shape_of(id).map(S::into), changes);
    }

    /// [`set_all`](Self::set_all) on the current rayon pool, with a [`parallel`](Self::parallel)
    /// commit. The scene comes out the same. Needs the `parallel` feature.
    ///
    /// `shape_of` may be asked twice about an id. In a scene that has held spheres or oriented
    /// boxes, it runs on the calling thread.
    ///
    /// ```
    /// use cullet::{Aabb, Scene};
    ///
    /// let cube = |id: u32, y| Aabb::from_center_half_size([id as f32, y, 0.0], [0.4; 3]);
    /// let mut scene: Scene = (0..50_000).map(|id| (id, cube(id, 0.0))).collect();
    /// scene.edit().par_set_all(|id| Some(cube(id, 0.1)));
    /// assert_eq!(scene.get(7), Some(cube(7, 0.1).into()));
    /// ```
    #[cfg(feature = "parallel")]
    pub fn par_set_all<S: Into<Shape>>(&mut self, shape_of: impl Fn(u32) -> Option<S> + Sync) {
        self.parallel = true;
        let Scene { tree, changes, .. } = self.scene;
        tree.reshape_all_shared(|id| shape_of(id).map(S::into), changes);
    }

    /// Replaces the properties of the object under `id`. Returns whether there is one.
    pub fn set_properties(&mut self, id: u32, properties: Properties) -> bool {
        let Some(slot) = self.scene.tree.slot_of(id) else { return false };
        if self.scene.tree.set_properties(slot, &properties) {
            self.scene.changes.record(id);
        }
        true
    }

    /// Removes the object under `id`, properties and all. Returns whether there was one.
    pub fn remove(&mut self, id: u32) -> bool {
        let removed = self.scene.tree.remove(id);
        if removed {
            self.scene.changes.record(id);
        }
        removed
    }

    /// [`remove`](Self::remove) for each of `ids`. Returns how many objects there were.
    pub fn remove_each(&mut self, ids: impl IntoIterator<Item = u32>) -> usize {
        ids.into_iter().filter(|&id| self.remove(id)).count()
    }

    /// Removes every object and keeps the memory, for a refill.
    pub fn clear(&mut self) {
        self.scene.tree.clear();
        self.scene.changes.record_all();
    }

    /// Makes the changes take effect, as dropping the guard does.
    pub fn commit(self) {}

    #[inline(always)]
    fn reshape(&mut self, id: u32, slot: Slot, shape: &Shape, leaf_box: &Aabb) {
        if self.scene.tree.reshape(slot, shape, leaf_box) {
            self.scene.changes.record(id);
        }
    }

    #[inline]
    fn add(&mut self, object: &Object) {
        assert!(
            self.scene.len() < Scene::MAX_LEN,
            "a scene holds at most {} objects",
            Scene::MAX_LEN
        );
        self.scene.tree.shelve(object);
        self.scene.changes.record(object.id);
    }
}

/// [`set`](Edit::set) for each id and shape, so the last of a repeated id stays, and too many
/// panic. It is faster than single calls, because it asks for the objects' memory some way ahead.
impl<S: Into<Shape>> Extend<(u32, S)> for Edit<'_> {
    fn extend<I: IntoIterator<Item = (u32, S)>>(&mut self, objects: I) {
        let objects = objects.into_iter();
        self.scene.tree.reserve(objects.size_hint().0.min(Scene::MAX_LEN));
        let mut queue = Queue::new(self);
        objects.for_each(|(id, shape)| queue.push(id, shape.into()));
    }
}

/// [`set_with`](Edit::set_with) for each id, shape and properties.
impl<S: Into<Shape>> Extend<(u32, S, Properties)> for Edit<'_> {
    fn extend<I: IntoIterator<Item = (u32, S, Properties)>>(&mut self, objects: I) {
        let objects = objects.into_iter();
        self.scene.tree.reserve(objects.size_hint().0.min(Scene::MAX_LEN));
        objects.for_each(|(id, shape, properties)| self.set_with(id, shape, properties));
    }
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        self.scene.commit(self.parallel);
    }
}

impl fmt::Debug for Edit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").field("parallel", &self.parallel).finish_non_exhaustive()
    }
}
