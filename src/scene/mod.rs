//! One moving index for every query.

mod changes;
mod container;
mod edit;
mod id_map;
mod properties;
#[cfg(test)]
mod tests;

pub(crate) mod tree;
pub(crate) mod walk;

pub use edit::Edit;
pub use properties::Properties;

pub(crate) use changes::Bookmark;
pub(crate) use id_map::{IdMap, hash};

use core::fmt;

use crate::output::Thrift;
use crate::shape::Shape;
use changes::Changes;
use tree::Tree;

/// Spheres, boxes and oriented boxes under the caller's own ids, in one wide tree that keeps itself
/// in shape. It has all the [`Queries`](crate::Queries), at a cost that follows the result and not
/// the number of objects.
///
/// It holds up to [`MAX_LEN`](Self::MAX_LEN) objects, under any `u32` ids. Invalid shapes are kept
/// as they are, and match nothing.
///
/// A clone goes on exactly as its original would, order included, and so does a
/// [`Broadphase`](crate::Broadphase) or a [`Visibility`](crate::Visibility) that is handed the
/// clone in place of the original.
///
/// ```
/// use cullet::{Aabb, Queries, Ray, Scene, Sphere};
///
/// let mut scene = Scene::new();
/// let mut edit = scene.edit();
/// edit.set(7, Aabb::new([4.0, -1.0, -1.0], [5.0, 1.0, 1.0]));
/// edit.set(4_000_000_000, Sphere::new([10.0, 0.0, 0.0], 2.0));
/// edit.commit();
///
/// let ray = Ray::new([0.0; 3], [1.0, 0.0, 0.0]);
/// assert_eq!(scene.cast(&ray).map(|hit| hit.id), Some(7));
/// scene.edit().remove(7);
/// let hit = scene.cast(&ray).unwrap();
/// assert_eq!(ray.normal(scene.get(hit.id).unwrap()), Some([-1.0, 0.0, 0.0]));
/// ```
pub struct Scene {
    tree: Tree,
    changes: Changes,
    /// Still set after an [`Edit`] has gone only if that was leaked.
    editing: bool,
    thrift: Thrift,
}

impl Scene {
    /// The most objects in a scene: 2²⁷.
    pub const MAX_LEN: usize = 1 << 27;

    /// An empty scene. It allocates nothing until it is edited.
    pub fn new() -> Self {
        Self {
            tree: Tree::default(),
            changes: Changes::new(),
            editing: false,
            thrift: Thrift::new(),
        }
    }

    /// Starts a batch of changes, usually one a frame. They take effect together when the guard is
    /// committed or dropped, and until then it keeps every query out.
    pub fn edit(&mut self) -> Edit<'_> {
        Edit::new(self)
    }

    /// The number of objects, invalid ones included.
    pub fn len(&self) -> usize {
        self.tree.slots.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The shape under `id`, exactly as it was set.
    #[inline]
    pub fn get(&self, id: u32) -> Option<Shape> {
        self.tree.slot_of(id).map(|slot| self.tree.shape(slot))
    }

    /// The properties of the object under `id`.
    pub fn properties(&self, id: u32) -> Option<Properties> {
        self.tree.slot_of(id).map(|slot| self.tree.extras.properties(slot))
    }

    /// Every id with its shape, in an order that depends only on the edits made.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Shape)> + Clone {
        self.tree.object_slots().map(|slot| (self.tree.item(slot), self.tree.shape(slot)))
    }

    /// Gives back all memory that the objects do not need. It may build the tree anew, so like an
    /// edit it can change the order of results.
    ///
    /// A scene also gives memory back by itself, once 256 commits in a row have used less than a
    /// quarter of it.
    pub fn shrink_to_fit(&mut self) {
        self.edit().commit();
        self.tree.compact();
        self.release();
    }

    /// Frees spare memory, and changes nothing else.
    fn release(&mut self) {
        self.tree.release();
        self.changes.shrink_to_fit(self.len());
    }

    /// Ends an edit.
    fn commit(&mut self, parallel: bool) {
        let [used, _] = self.tree.node_bytes();
        self.tree.commit(parallel);
        self.changes.commit(self.len());
        self.editing = false;
        self.thrift.hold(self.tree.node_bytes()[1]);
        if self.thrift.review(used).is_some() {
            self.release();
        }
    }

    /// The tree, for a query.
    #[inline]
    #[track_caller]
    pub(crate) fn tree(&self) -> &Tree {
        assert!(!self.editing, "an edit of this scene was leaked: start and commit another one");
        &self.tree
    }

    pub(crate) fn changes(&self) -> &Changes {
        &self.changes
    }
}

/// Copies the objects and their tree, and no spare memory.
impl Clone for Scene {
    fn clone(&self) -> Self {
        let (tree, changes) = (self.tree.clone(), self.changes.for_clone(self.len()));
        Self { tree, changes, editing: self.editing, thrift: Thrift::new() }
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

/// Builds in bulk. Of several shapes under one id the last stays.
///
/// # Panics
///
/// If there are more than [`Scene::MAX_LEN`].
impl<S: Into<Shape>> FromIterator<(u32, S)> for Scene {
    fn from_iter<I: IntoIterator<Item = (u32, S)>>(objects: I) -> Self {
        let mut scene = Self::new();
        scene.edit().extend(objects);
        scene
    }
}

/// Builds in bulk, with properties.
impl<S: Into<Shape>> FromIterator<(u32, S, Properties)> for Scene {
    fn from_iter<I: IntoIterator<Item = (u32, S, Properties)>>(objects: I) -> Self {
        let mut scene = Self::new();
        scene.edit().extend(objects);
        scene
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
