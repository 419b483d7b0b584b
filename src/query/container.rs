//! What a container provides for the verbs.
//!
//! The trait is not generic, so each kernel is compiled once, in this crate, and not again in every
//! program that calls it.

use alloc::borrow::Cow;
use core::any::Any;
use core::ops::Range;

use super::{Collector, Goal, Options, Query, Stream};
use crate::kernel::{Cull, Nearest, Overlap};
use crate::mesh::{Geometry, PlacedMesh};
use crate::output::{Bits, Hit, Ids, Lists};
use crate::shape::{Aabb, Casts, Motion, Shape};
use crate::threads::Part;

/// Any of the kernels that say yes or no.
#[derive(Clone, Copy)]
pub enum AnyRegion<'a> {
    Cull(&'a Cull<'a>),
    Overlap(&'a Overlap),
}

/// Any of the kernels that give each object a value.
#[derive(Clone, Copy)]
pub enum AnyMeasure<'a> {
    Motion(&'a Motion<'a>),
    Nearest(&'a Nearest<'a>),
}

/// Evaluates `$body` with `$region` bound to the kernel that it holds.
macro_rules! with_region {
    ($region:ident => $body:expr) => {
        match $region {
            $crate::query::AnyRegion::Cull($region) => $body,
            $crate::query::AnyRegion::Overlap($region) => $body,
        }
    };
}
pub(crate) use with_region;

/// Evaluates `$body` with `$measure` bound to the kernel that it holds.
macro_rules! with_measure {
    ($measure:ident => $body:expr) => {
        match $measure {
            $crate::query::AnyMeasure::Motion($measure) => $body,
            $crate::query::AnyMeasure::Nearest($measure) => $body,
        }
    };
}
pub(crate) use with_measure;

/// Rough times on one thread, in nanoseconds. They decide only whether threads are used.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// Of a query that finds a good share of the objects.
    pub(crate) wide: usize,
    /// Of one that finds a few.
    pub(crate) narrow: usize,
}

/// How views get at a container's objects.
pub enum Contents<'a> {
    Flat(&'a dyn Stream),
    Mesh(&'a Geometry),
    /// A scene, which this module cannot name.
    Indexed(&'a dyn Any),
}

/// A way of choosing blocks. The provided methods are there for a container to beat.
pub trait Container: Sync {
    /// The number of objects.
    fn len(&self) -> usize;

    fn costs(&self) -> Costs;

    /// Does whatever the parts of a shared call would otherwise wait for.
    fn prepare(&self, _: &Options) {}

    fn contents(&self) -> Contents<'_>;

    /// The shape under `id`, if there is one on the layers that `options` want.
    fn shape(&self, id: u32, options: &Options) -> Option<Cow<'_, Shape>>;

    /// Appends the ids of the invalid shapes, in ascending order.
    fn invalid(&self, out: &mut Ids);

    /// Appends the matches in one part. The parts' outputs, joined, are the whole's.
    fn select(&self, region: AnyRegion, options: &Options, part: Part, out: &mut Ids);

    /// Overwrites `out` with the matches. `query` is on this container. With no region nothing
    /// matches.
    fn select_bits(&self, query: &Query, region: Option<AnyRegion>, out: &mut Bits) {
        out.assign_found(self.len(), |ids| query.append_ids(region, ids));
    }

    /// Whether anything overlaps `shape`.
    fn overlap_any(&self, shape: &Overlap, options: &Options) -> bool;

    /// Offers `collector` every object in one part whose value may be within its limit.
    fn measure(&self, part: Part, collector: &mut Collector);

    /// Whether `test` accepts one of the meshes that the options want, and whose bounds meet
    /// `near`.
    fn any_mesh(
        &self,
        _near: &Aabb,
        _: &Options,
        _test: &mut dyn FnMut(u32, &PlacedMesh) -> bool,
    ) -> bool {
        false
    }

    /// The closest hit of the one cast in `cast`, or with `any` just whether there is one: the
    /// hit's fields then mean nothing.
    fn cast(&self, cast: Casts, any: bool, options: &Options) -> Option<Hit> {
        cast_one(self, cast, any, options)
    }

    /// [`cast`](Self::cast) for each of `casts`.
    fn cast_each(&self, casts: Casts, any: bool, options: &Options, out: &mut [Option<Hit>]) {
        cast_in_turn(self, casts, any, options, out);
    }

    /// Appends a list of matches for each of `shapes(range)`.
    fn overlap_each(
        &self,
        shapes: Shapes,
        range: Range<usize>,
        options: &Options,
        out: &mut Lists<u32>,
    ) {
        overlap_in_turn(self, shapes, range, options, out);
    }

    /// Appends a list of neighbours for each of `shapes(range)`. `count` is not zero, and `within`
    /// is at least zero.
    fn nearest_each(
        &self,
        shapes: Shapes,
        range: Range<usize>,
        count: usize,
        within: f32,
        options: &Options,
        out: &mut Lists<Hit>,
    ) {
        nearest_in_turn(self, shapes, range, count, within, options, out);
    }
}

/// A batch of shapes of any type.
pub type Shapes<'a> = &'a (dyn Fn(usize) -> Shape + Sync);

/// [`Container::overlap_each`], one shape after another.
pub(crate) fn overlap_in_turn<C: Container + ?Sized>(
    container: &C,
    shapes: Shapes,
    range: Range<usize>,
    options: &Options,
    out: &mut Lists<u32>,
) {
    for index in range {
        if let Some(overlap) = Overlap::new(shapes(index)) {
            container.select(AnyRegion::Overlap(&overlap), options, Part::WHOLE, &mut out.items);
        }
        out.end_list();
    }
}

/// [`Container::cast_each`], one cast after another.
pub(crate) fn cast_in_turn<C: Container + ?Sized>(
    container: &C,
    casts: Casts,
    any: bool,
    options: &Options,
    out: &mut [Option<Hit>],
) {
    for (index, hit) in out.iter_mut().enumerate() {
        *hit = container.cast(casts.part(index..index + 1), any, options);
    }
}

/// [`Container::cast`], for any kind of cast and any options.
pub(crate) fn cast_one<C: Container + ?Sized>(
    container: &C,
    cast: Casts,
    any: bool,
    options: &Options,
) -> Option<Hit> {
    let motion = options.motion(cast, 0)?;
    let mut collector = Collector::of_motion(&motion, Goal::First { any }, options);
    container.measure(Part::WHOLE, &mut collector);
    collector.finish()
}

/// [`Container::nearest_each`], one shape after another.
pub(crate) fn nearest_in_turn<C: Container + ?Sized>(
    container: &C,
    shapes: Shapes,
    range: Range<usize>,
    count: usize,
    within: f32,
    options: &Options,
    out: &mut Lists<Hit>,
) {
    for index in range {
        if let Some(nearest) = Nearest::new(&shapes(index)) {
            let mut collector =
                Collector::of_nearest(&nearest, within, count, &mut out.items, options);
            container.measure(Part::WHOLE, &mut collector);
            collector.finish();
        }
        out.end_list();
    }
}
