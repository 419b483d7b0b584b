//! One moving index for every query.
//!
//! A scene keeps [still](still) objects and [movers] apart, and learns which is which from the
//! edits. It goes by counts and never by the clock, so the same calls give the same scene.

mod changes;
mod chunks;
mod commit;
mod container;
mod detail;
mod edit;
mod id_map;
mod iter;
mod keyed;
mod kinds;
mod levels;
mod limits;
mod movers;
mod occluders;
mod packed;
mod paged;
mod pool;
mod properties;
mod remainders;
mod saved;
mod scattered;
mod search;
mod set_all;
mod shift;
mod stash;
mod still;
#[cfg(test)]
mod tests;
mod traits;
mod tree;

pub use edit::Edit;
pub use iter::Iter;
pub use levels::Levels;
pub use properties::Properties;

pub(crate) use changes::{Bookmark, FOLLOWED};
pub(crate) use detail::{Choice, Zoom};
pub(crate) use id_map::IdMap;
pub(crate) use kinds::Leaf;
pub(crate) use limits::{Limits, center_distance, center_distances};
pub(crate) use occluders::Hosted;
pub(crate) use packed::Packed;
pub(crate) use scattered::hash;
pub(crate) use search::{Form, Sight};
pub(crate) use tree::{Object, Objects, Tree};

use alloc::borrow::Cow;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use self::changes::Changes;
use self::chunks::Chunks;
use self::commit::Progress;
use self::keyed::Keyed;
use self::kinds::Shelf;
use self::movers::Movers;
use self::still::Still;
use crate::bvh::{Scratch, Slot};
use crate::output::Thrift;
use crate::query::Stream;
use crate::shape::{Aabb, Occluder, Shape};
use crate::threads::Threads;

/// Shapes of every kind under the caller's own ids, in an index that keeps itself in
/// shape. It has all the [`Queries`](crate::Queries), at a cost that follows the result and not
/// the number of objects.
///
/// It holds up to [`MAX_LEN`](Self::MAX_LEN) objects, under any `u32` ids. Invalid shapes are kept
/// as they are, and match nothing.
///
/// A clone goes on exactly as its original would, order included, and so does a
/// [`Broadphase`](crate::Broadphase) or a [`Visibility`](crate::Visibility) that is handed the
/// clone in place of the original. The two share all that stands still, but for the few kilobytes
/// around each change. So a clone saves a tick, and [`clone_from`](Clone::clone_from) restores it.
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
    /// `None` until there has been an object.
    still: Option<Arc<Still>>,
    /// Scenes with the same number have the same still objects, in the same order.
    still_version: usize,
    /// The working memory of their tree.
    scratch: Scratch<Objects>,
    movers: Movers,
    /// They go by id, so it is nothing to them where an object lies or how often it moves.
    occluders: Keyed<Hosted>,
    chunks: Chunks,
    total_shift: [f64; 3],
    changes: Changes,
    /// The number of commits, up to 2³¹ and round again.
    clock: u32,
    progress: Progress,
    /// The still objects that have shown themselves restless in this edit.
    restless: Vec<u32>,
    /// Still set after an [`Edit`] has gone only if that was leaked.
    editing: bool,
    thrift: Thrift,
}

impl Scene {
    /// The most objects in a scene: 2²⁷.
    pub const MAX_LEN: usize = 1 << 27;

    /// Well past zero, which is the stamp of an object that has never moved.
    const FIRST_COMMIT: u32 = 16;

    /// An empty scene. It allocates nothing until it is edited.
    pub fn new() -> Self {
        Self {
            still: None,
            still_version: 0,
            scratch: Scratch::default(),
            movers: Movers::default(),
            occluders: Keyed::default(),
            chunks: Chunks::default(),
            total_shift: [0.0; 3],
            changes: Changes::new(),
            clock: Self::FIRST_COMMIT,
            progress: Progress::default(),
            restless: Vec::new(),
            editing: false,
            thrift: Thrift::new(),
        }
    }

    /// An empty scene with room for so many boxes, or for [`MAX_LEN`](Self::MAX_LEN) if that is
    /// less. Other shapes, properties and movers take their memory as they come.
    pub fn with_capacity(objects: usize) -> Self {
        let mut scene = Self::new();
        scene.reserve(objects);
        scene
    }

    /// Starts a batch of changes, usually one a frame. They take effect together when the guard is
    /// committed or dropped, and until then it keeps every query out.
    pub fn edit(&mut self) -> Edit<'_> {
        Edit::new(self)
    }

    /// The number of objects, invalid ones included.
    #[inline]
    pub fn len(&self) -> usize {
        self.still_tree().map_or(0, Tree::object_count) + self.movers.len()
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether there is an object under `id`.
    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.still_slot(id).is_some() || self.is_mover(id)
    }

    /// The shape under `id`, exactly as it was set.
    #[inline]
    pub fn get(&self, id: u32) -> Option<Shape> {
        self.shape(id).map(Cow::into_owned)
    }

    #[inline(always)]
    fn shape(&self, id: u32) -> Option<Cow<'_, Shape>> {
        match self.still_slot(id) {
            Some((tree, slot)) => Some(tree.shape(slot)),
            None => Some(self.movers.shape(self.movers.handle_of(id)?)),
        }
    }

    /// The properties of the object under `id`.
    pub fn properties(&self, id: u32) -> Option<Properties> {
        match self.still_slot(id) {
            Some((tree, slot)) => Some(tree.cargo.traits.get(slot)),
            None => Some(self.movers.properties(self.movers.handle_of(id)?)),
        }
    }

    /// The occluder that stands in for the object under `id`, as it was [set](Edit::set_occluder).
    pub fn occluder(&self, id: u32) -> Option<Occluder> {
        Some(self.occluders.get(id)?.get().into_owned().1)
    }

    /// The box around the bounds of all valid objects, or [`Aabb::EMPTY`] if there are none.
    pub fn bounds(&self) -> Aabb {
        self.checked().trees().fold(Aabb::EMPTY, |all, tree| all.union(&tree.bounds()))
    }

    /// Every id with its shape, in an order that depends only on the edits made.
    pub fn iter(&self) -> Iter<'_> {
        Iter::new(self)
    }

    /// Gives back all memory that the objects do not need. It takes them all to stand still, and
    /// may build their tree anew, so like an edit it can change the order of results.
    ///
    /// A scene also gives memory back by itself, once 256 commits in a row have used less than a
    /// quarter of it.
    pub fn shrink_to_fit(&mut self) {
        self.settle_all();
    }

    /// The scene, for a query.
    #[inline]
    #[track_caller]
    pub(crate) fn checked(&self) -> &Self {
        assert!(!self.editing, "an edit of this scene was leaked: start and commit another one");
        self
    }

    pub(crate) fn object(&self, id: u32) -> Option<Object> {
        match self.still_slot(id) {
            Some((tree, slot)) => Some(tree.object(slot)),
            None => Some(self.movers.object(self.movers.handle_of(id)?)),
        }
    }

    #[inline(always)]
    pub(crate) fn still_tree(&self) -> Option<&Tree> {
        self.still.as_ref().map(|still| &still.tree)
    }

    pub(crate) fn still_version(&self) -> usize {
        self.still_version
    }

    #[inline(always)]
    pub(crate) fn still_slot(&self, id: u32) -> Option<(&Tree, Slot)> {
        let tree = self.still_tree()?;
        Some((tree, tree.slot_of(id)?))
    }

    pub(crate) fn mover_count(&self) -> usize {
        self.movers.len()
    }

    pub(crate) fn mover_ids(&self) -> impl Iterator<Item = u32> {
        self.movers.objects().map(|mover| mover.id)
    }

    #[inline]
    pub(crate) fn is_mover(&self, id: u32) -> bool {
        self.movers.handle_of(id).is_some()
    }

    /// The movers on each shelf, with their properties unless all are the defaults.
    pub(crate) fn mover_streams(&self) -> [(&dyn Stream, &[Properties]); Shelf::ALL.len()] {
        self.movers.streams()
    }

    /// The movers' tree, if there are any. If it has yet to be made, that uses `threads`.
    #[inline(always)]
    pub(crate) fn mover_tree(&self, threads: Threads) -> Option<&Tree> {
        self.movers.tree(threads)
    }

    /// The trees that have a valid object. Together they hold each such object once.
    #[inline(always)]
    pub(crate) fn trees(&self) -> impl Iterator<Item = &Tree> + Clone {
        let trees = [self.still_tree(), self.mover_tree(Threads::One)];
        trees.into_iter().flatten().filter(|tree| tree.root().is_some())
    }

    #[inline(always)]
    pub(crate) fn occluders(&self) -> &Keyed<Hosted> {
        &self.occluders
    }

    pub(crate) fn changes(&self) -> &Changes {
        &self.changes
    }
}

/// Copies the movers, and shares the rest.
impl Clone for Scene {
    fn clone(&self) -> Self {
        let mut clone = Self::new();
        clone.clone_from(self);
        // It would keep alive what this scene is about to give back.
        if self.scratch.has_shrunk_to(self.len()) {
            clone.release();
        }
        clone
    }

    /// Allocates nothing, if this scene has held as many movers and objects before.
    fn clone_from(&mut self, source: &Self) {
        let Self { still, movers, occluders, chunks, changes, restless, .. } = source;
        self.still.clone_from(still);
        self.movers.clone_from(movers);
        self.occluders.clone_from(occluders);
        self.chunks.clone_from(chunks);
        self.total_shift = source.total_shift;
        self.changes.follow(changes, source.len());
        self.restless.clone_from(restless);
        (self.still_version, self.clock) = (source.still_version, source.clock);
        (self.progress, self.editing) = (source.progress, source.editing);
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
