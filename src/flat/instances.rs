//! An engine's own objects, read where they lie.

use alloc::borrow::Cow;
use core::fmt;
use core::ops::{ControlFlow, Range};

use super::{Element, MAX_LEN, streamed};
use crate::kernel::Overlap;
use crate::output::Ids;
use crate::query::{
    AnyRegion, Block, Collector, Container, Contents, Costs, DEFAULT_LAYERS, Options, Queries,
    Query, Source, Stream,
};
use crate::shape::{Kind, Shape};
use crate::simd::LANES;
use crate::threads::Part;

/// Shapes of one kind that a function makes from an engine's own arrays, whatever their layout. An
/// object's id is its index.
///
/// Nothing is copied or kept, so there is nothing to update. Every query reads every object, and
/// [`cull_views`](Self::cull_views) does that once for all of a frame's views. That is the fastest
/// way to cull a world in which everything moves. It has all the other [`Queries`] too.
///
/// ```
/// use cullet::{Aabb, Instances, Obb, Sphere, View, Visibility};
/// use glam::{Affine3A, Vec3};
///
/// let transforms = [2.0, 30.0].map(|x| Affine3A::from_translation(Vec3::X * x));
/// let local_bounds = [Aabb::new([-1.0; 3], [1.0; 3]); 2];
///
/// let meshes = Instances::new(transforms.len(), |id| {
///     Obb::from_local(local_bounds[id as usize], &transforms[id as usize].to_cols_array())
/// });
/// let mut visibility = Visibility::new();
/// meshes.cull_views(&[View::sphere(Sphere::new([0.0; 3], 5.0))], &mut visibility);
/// assert_eq!(visibility.views()[0].ids(), [0]);
/// ```
#[derive(Clone, Copy)]
pub struct Instances<F> {
    len: usize,
    shape_of: F,
}

impl<T: Element, F: Fn(u32) -> T + Sync> Instances<F> {
    /// The objects with ids below `len`. A query may ask `shape_of` about an id several times, and
    /// must get the same answer.
    ///
    /// # Panics
    ///
    /// If `len` is more than `u32::MAX`.
    #[track_caller]
    pub fn new(len: usize, shape_of: F) -> Self {
        assert!(u32::try_from(len).is_ok(), "there can be at most {MAX_LEN} instances");
        Self { len, shape_of }
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The object with this id.
    pub fn get(&self, id: u32) -> Option<T> {
        ((id as usize) < self.len).then(|| (self.shape_of)(id))
    }
}

impl<T: Element, F: Fn(u32) -> T + Sync> Stream for Instances<F> {
    fn kind(&self) -> Option<Kind> {
        Some(T::KIND)
    }

    fn rows(&self) -> Range<usize> {
        0..self.len
    }

    /// All shapes are made before any is read.
    #[inline(never)]
    fn pick(&self, rows: &[u32], _: &[u32], block: &mut Block) {
        let mut shapes = [T::zeroed(); LANES];
        shapes.iter_mut().zip(rows).for_each(|(shape, &id)| *shape = (self.shape_of)(id));
        block.fill(rows.len(), |lane| &shapes[lane]);
    }

    fn shape_in(&self, row: u32) -> Cow<'_, Shape> {
        Cow::Owned((self.shape_of)(row).into())
    }
}

impl<T: Element, F: Fn(u32) -> T + Sync> Container for Instances<F> {
    fn len(&self) -> usize {
        self.len
    }

    fn costs(&self) -> Costs {
        let scan = self.len / 16 * size_of::<T>();
        Costs { wide: scan, narrow: scan + 50 }
    }

    fn contents(&self) -> Contents<'_> {
        Contents::Flat(self)
    }

    fn shape(&self, id: u32, options: &Options) -> Option<Cow<'_, Shape>> {
        self.get(id).filter(|_| options.admits(DEFAULT_LAYERS)).map(|it| Cow::Owned(it.into()))
    }

    fn invalid(&self, out: &mut Ids) {
        (0..self.len as u32)
            .filter(|&id| !self.shape_in(id).is_valid())
            .for_each(|id| out.push(id));
    }

    fn select(&self, region: AnyRegion, options: &Options, part: Part, out: &mut Ids) {
        let _ = streamed::select((self, T::KIND), part.of(self.len), region, options, &mut |id| {
            out.push(id);
            ControlFlow::Continue(())
        });
    }

    fn overlap_any(&self, shape: &Overlap, options: &Options) -> bool {
        let stop = &mut |_| ControlFlow::Break(());
        streamed::select((self, T::KIND), 0..self.len, AnyRegion::Overlap(shape), options, stop)
            .is_break()
    }

    fn measure(&self, part: Part, collector: &mut Collector) {
        streamed::offer_all((self, T::KIND), part.of(self.len), collector);
    }
}

impl<T: Element, F: Fn(u32) -> T + Sync> Queries for Instances<F> {}
impl<T: Element, F: Fn(u32) -> T + Sync> Source for Instances<F> {
    #[inline]
    fn source(&self) -> Query<'_> {
        Query::new(self)
    }
}

impl<F> fmt::Debug for Instances<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instances").field("len", &self.len).finish_non_exhaustive()
    }
}
