//! Pairs from scratch, with no memory of the last frame.

use core::fmt;
use core::ops::ControlFlow;

use super::join::{PairJoin, joins};
use super::probe::{Probe, Seeker};
use super::source::{Erased, Flat, Side};
use super::{PairOptions, PairSource, Quota, Sink};
use crate::Error;
use crate::output::{Pairs, Thrift};
use crate::query::DEFAULT_LAYERS;
use crate::scene::{Packed, Properties, Scene, Tree};

/// Finds all pairs in one call, for data that changes completely each frame. It keeps only working
/// memory, so that a warm serial search allocates nothing, and gives that back once 256 searches in
/// a row have used less than a quarter of it.
///
/// Each pair appears once, judged on the true shapes, in an order that is the same on every
/// processor. Within one container the lower id comes first. Between two, given as a tuple, the id
/// in the first does. Those may be scenes, stores or one of each, and may use the same ids.
///
/// ```
/// use cullet::{PairFinder, PairOptions, Sphere, Spheres};
///
/// let row = |y| (0..3).map(move |x| Sphere::new([x as f32, y, 0.0], 0.5));
/// let (lower, upper): (Spheres, Spheres) = (row(0.0).collect(), row(1.0).skip(2).collect());
/// let (mut finder, options) = (PairFinder::new(), PairOptions::new());
/// assert_eq!(finder.find(&lower, &options)?, [[0, 1], [1, 2]]);
/// assert_eq!(finder.find((&lower, &upper), &options)?, [[2, 0]]);
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Default)]
pub struct PairFinder {
    packed: Packed,
    /// How many objects the last search packed.
    loaded: usize,
    tasks: Pairs,
    pairs: Pairs,
    thrift: Thrift,
}

impl PairFinder {
    /// A finder. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists the pairs. A tuple of one container twice gives both orders, and each object with
    /// itself.
    ///
    /// # Errors
    ///
    /// If there are more than the [limit](PairOptions::limit), a store holds more than
    /// [`Scene::MAX_LEN`] objects, or the contact distance is bad. The finder stays usable.
    pub fn find(
        &mut self,
        source: impl PairSource,
        options: &PairOptions,
    ) -> Result<&[[u32; 2]], Error> {
        self.search(source.source(), options, None)?;
        Ok(&self.pairs)
    }

    /// Calls `visitor` with each pair, in the order of [`find`](Self::find), until it breaks, and
    /// returns what it broke with. Nothing is stored, so there is no limit. The visitor runs on the
    /// calling thread.
    ///
    /// ```
    /// use cullet::{Aabb, Aabbs, PairFinder, PairOptions};
    /// use std::ops::ControlFlow;
    ///
    /// let heap: Aabbs = (0..100_000).map(|_| Aabb::new([0.0; 3], [1.0; 3])).collect();
    /// let first = PairFinder::new().visit(&heap, &PairOptions::new(), ControlFlow::Break)?;
    /// assert_eq!(first, Some([0, 1])); // of five billion
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a store holds more than [`Scene::MAX_LEN`] objects, or the contact distance is bad.
    pub fn visit<B>(
        &mut self,
        source: impl PairSource,
        options: &PairOptions,
        mut visitor: impl FnMut([u32; 2]) -> ControlFlow<B>,
    ) -> Result<Option<B>, Error> {
        let mut broke = None;
        let mut sink = |pairs: &[[u32; 2]]| {
            pairs.iter().try_for_each(|&pair| visitor(pair)).map_break(|value| broke = Some(value))
        };
        self.search(source.source(), options, Some(&mut sink))?;
        Ok(broke)
    }

    /// Gives back all memory.
    pub fn shrink_to_fit(&mut self) {
        *self = Self::new();
    }

    /// Hands the pairs to `sink`, or stores them if there is none.
    fn search(
        &mut self,
        source: Erased,
        options: &PairOptions,
        sink: Option<Sink>,
    ) -> Result<(), Error> {
        options.check()?;
        let Self { packed, loaded, tasks, pairs, thrift } = self;
        let used = core::mem::take(loaded) * Packed::BYTES_A_BOX + size_of_val(&**pairs);
        if thrift.review(used).is_some() {
            (*packed, *tasks, *pairs) = Default::default();
        }
        let quota = Quota::new(options.limit, 0, pairs);
        let mut search = Search { options, quota: &quota, sink, tasks, pairs };
        let _ = match source {
            Erased::Within(Side::Scene(scene)) => {
                scene.mover_tree(options.threads);
                joins(scene).try_for_each(|trees| search.join(trees, false))
            }
            Erased::Within(Side::Flat(flat)) => {
                search.join([load(packed, loaded, flat, options)?; 2], false)
            }
            Erased::Between(Side::Scene(a), Side::Scene(b)) => {
                a.mover_tree(options.threads);
                b.mover_tree(options.threads);
                let mut trees = a.trees().flat_map(|a| b.trees().map(move |b| [a, b]));
                trees.try_for_each(|trees| search.join(trees, true))
            }
            Erased::Between(first @ Side::Scene(scene), Side::Flat(flat))
            | Erased::Between(first @ Side::Flat(flat), Side::Scene(scene)) => {
                scene.mover_tree(options.threads);
                let is_first = matches!(first, Side::Flat(_));
                scene.trees().try_for_each(|tree| search.probe(flat, is_first, tree))
            }
            Erased::Between(Side::Flat(a), Side::Flat(b)) => {
                // The larger store searches a tree of the smaller, so pairs within either cost
                // nothing.
                let is_first = a.ids().len() >= b.ids().len();
                let (large, small) = if is_first { (a, b) } else { (b, a) };
                search.probe(large, is_first, load(packed, loaded, small, options)?)
            }
        };
        quota.check()
    }
}

/// Where the pairs of one search go.
struct Search<'a, 's> {
    options: &'a PairOptions<'a>,
    quota: &'a Quota,
    /// Without one they are stored.
    sink: Option<Sink<'s>>,
    tasks: &'a mut Pairs,
    pairs: &'a mut Pairs,
}

impl Search<'_, '_> {
    fn join(&mut self, trees: [&Tree; 2], is_between: bool) -> ControlFlow<()> {
        let join = PairJoin::new(trees, is_between, self.options);
        match &mut self.sink {
            Some(sink) => join.visit(sink)?,
            None => join.collect(self.quota, self.tasks, self.pairs),
        }
        ControlFlow::Continue(())
    }

    /// Has each object of `flat`, whose ids may be the first of a pair, search `tree`.
    fn probe(&mut self, flat: &dyn Flat, is_first: bool, tree: &Tree) -> ControlFlow<()> {
        let (ids, options) = (flat.ids(), self.options);
        let seeker = |index| {
            let shape = flat.shape(ids.start + index);
            Seeker { bounds: shape.bounds(), shape, layers: DEFAULT_LAYERS, is_static: false }
        };
        let report = |index: usize, found| {
            let seeker = (ids.start + index) as u32;
            Some(if is_first { [seeker, found] } else { [found, seeker] })
                .filter(|&pair| options.accepts(pair))
        };
        let probe = Probe { tree, options, seeker: &seeker, report: &report };
        match &mut self.sink {
            Some(sink) => probe.visit(0..ids.len(), sink)?,
            None => probe.collect(ids.len(), self.quota, self.pairs),
        }
        ControlFlow::Continue(())
    }
}

fn load<'a>(
    packed: &'a mut Packed,
    loaded: &mut usize,
    flat: &dyn Flat,
    options: &PairOptions,
) -> Result<&'a Tree, Error> {
    let ids = flat.ids();
    if ids.len() > Scene::MAX_LEN {
        return Err(Error::TooMany { what: "objects", limit: Scene::MAX_LEN });
    }
    *loaded = ids.len();
    let load = |id: u32| (flat.shape(id as usize), Properties::new());
    packed.start(ids.len());
    packed.finish(
        ids.len(),
        &|start, items| flat.bounds(ids.start + start, items),
        (!flat.holds_boxes()).then_some(&load),
        options.threads,
    );
    Ok(&packed.tree)
}

/// A finder has nothing but working memory, so this is a new one.
impl Clone for PairFinder {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl fmt::Debug for PairFinder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PairFinder").finish_non_exhaustive()
    }
}
