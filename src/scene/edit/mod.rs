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
/// edit.set_all(|id| ball(id, 1.0));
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

    /// Gives every object the shape that `shape_of` returns for its id, and keeps its properties.
    ///
    /// When nearly everything moves this is several times as fast as [`set`](Self::set), because it
    /// goes through the objects in the tree's own order.
    pub fn set_all<S: Into<Shape>>(&mut self, mut shape_of: impl FnMut(u32) -> S) {
        let Scene { tree, changes, .. } = self.scene;
        tree.reshape_all(|id| shape_of(id).into(), changes);
    }

    /// [`set_all`](Self::set_all), shared with the current rayon pool where the scene holds only
    /// boxes. The scene comes out the same. `shape_of` may be asked twice about an id.
    #[cfg(feature = "parallel")]
    pub fn par_set_all<S: Into<Shape>>(&mut self, shape_of: impl Fn(u32) -> S + Sync) {
        let Scene { tree, changes, .. } = self.scene;
        tree.reshape_all_shared(|id| shape_of(id).into(), changes);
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

    /// Removes every object and keeps the memory.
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

/// [`set`](Edit::set) for each id and shape. It is faster than single calls, because it asks for the
/// objects' memory some way ahead.
impl<S: Into<Shape>> Extend<(u32, S)> for Edit<'_> {
    fn extend<I: IntoIterator<Item = (u32, S)>>(&mut self, objects: I) {
        let objects = objects.into_iter();
        self.scene.tree.reserve(objects.size_hint().0.min(Scene::MAX_LEN));
        let mut queue = Queue::new(self);
        objects.for_each(|(id, shape)| queue.push(id, shape.into()));
    }
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        self.scene.tree.commit(self.parallel);
        self.scene.changes.fit(self.scene.len());
        self.scene.editing = false;
    }
}

impl fmt::Debug for Edit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit").field("parallel", &self.parallel).finish_non_exhaustive()
    }
}
