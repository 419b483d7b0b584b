//! Pairs from scratch, with no memory of the last frame.

use core::fmt;
use core::ops::ControlFlow;

use super::join::{PairJoin, joins};
use super::probe::{Probe, Seeker};
use super::source::{Erased, Flat};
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
/// processor. Within one container the lower id comes first. Between two stores, given as a tuple,
/// the id in the first store does.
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

    /// Lists the pairs. A tuple of one store twice gives both orders, and each object with itself.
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
        mut sink: Option<Sink>,
    ) -> Result<(), Error> {
        options.check()?;
        let Self { packed, loaded, tasks, pairs, thrift } = self;
        let used = core::mem::take(loaded) * Packed::BYTES_A_BOX + size_of_val(&**pairs);
        if thrift.review(used).is_some() {
            (*packed, *tasks, *pairs) = Default::default();
        }
        let quota = Quota::new(options.limit, 0, pairs);
        let mut join = |trees: [&Tree; 2]| {
            let join = PairJoin::new(trees, options);
            let Some(sink) = &mut sink else {
                join.collect(&quota, tasks, pairs);
                return ControlFlow::Continue(());
            };
            join.visit(sink)
        };
        match source {
            Erased::Scene(scene) => {
                scene.checked().mover_tree(options.threads);
                _ = joins(scene).try_for_each(join);
            }
            Erased::Within(flat) => _ = join([load(packed, loaded, flat, options)?; 2]),
            Erased::Between(a, b) => {
                // The larger store searches a tree of the smaller, so pairs within either cost
                // nothing.
                let swapped = a.ids().len() < b.ids().len();
                let (large, small) = if swapped { (b, a) } else { (a, b) };
                let (tree, ids) = (load(packed, loaded, small, options)?, large.ids());
                let seeker = |index| {
                    let shape = large.shape(ids.start + index);
                    Seeker {
                        bounds: shape.bounds(),
                        shape,
                        layers: DEFAULT_LAYERS,
                        is_static: false,
                    }
                };
                let report = |index: usize, found| {
                    let seeker = (ids.start + index) as u32;
                    Some(if swapped { [found, seeker] } else { [seeker, found] })
                        .filter(|&pair| options.accepts(pair))
                };
                let probe = Probe { tree, options, seeker, report };
                match sink {
                    Some(sink) => _ = probe.visit(0..ids.len(), sink),
                    None => probe.collect(ids.len(), &quota, pairs),
                }
            }
        }
        quota.check()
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
