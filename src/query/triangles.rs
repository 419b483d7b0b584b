//! The verbs on a mesh or a height field alone, whose objects are its triangles.

use alloc::borrow::Cow;
use core::ops::Range;

use super::{AnyMeasure, AnyRegion, Block, Collector, Container, Contents, Costs, DEFAULT_LAYERS};
use super::{Options, Queries, Query, Source, Stream, cast_in_turn, cast_one};
use crate::kernel::{Measure, Nearest, Overlap, Region};
use crate::mesh::{
    DONE, Geometry, HeightField, Mesh, MeshCast, Party, RUN, Rules, Side, Stop, Surface,
};
use crate::output::{Hit, Ids};
use crate::shape::{Aabb, Casts, Kind, Shape};
use crate::simd::LANES;
use crate::threads::Part;

impl Queries for Mesh {}
impl Source for Mesh {
    #[inline]
    fn source(&self) -> Query<'_> {
        Query::new(&*self.0)
    }
}

impl Queries for HeightField {}
impl Source for HeightField {
    #[inline]
    fn source(&self) -> Query<'_> {
        Query::new(&*self.0)
    }
}

impl Geometry {
    /// Calls `work` with those of its triangles that `options` want, unless they want no layer of
    /// its.
    #[inline]
    pub(super) fn seen<T>(&self, options: &Options, work: impl FnOnce(&Surface) -> T) -> Option<T> {
        let both = |id, index, weights| {
            options.accepts(id) && options.rules.filters[0].is_none_or(|it| it(id, index, weights))
        };
        let filter =
            if options.filters.is_empty() { options.rules.filters[0] } else { Some(&both as _) };
        let surface = Surface {
            geometry: self,
            transform: None,
            level: options.level,
            rules: Rules { filters: [filter, options.rules.filters[1]], ..options.rules },
            id: None,
            around: None,
            side: Side::EITHER,
        };
        options.admits(DEFAULT_LAYERS).then(|| work(&surface))
    }
}

/// Shows `test` each triangle as a shape, with its index, and before that the boxes around it.
fn any_shape(surface: &Surface, mut test: impl FnMut(Shape, Option<u32>) -> bool) -> bool {
    surface.any_facet(&mut |body, facet| match facet.map(|facet| facet.index) {
        Some(index) => test(surface.geometry.shape_in(index).into_owned(), Some(index)),
        None => test(body.bounds().into(), None),
    })
}

fn hit_of(Stop { t, index, .. }: Stop) -> Hit {
    Hit { id: index, t }
}

/// Offers `collector` each triangle once, where the distance is from a mesh.
fn offer_singly(surface: &Surface, nearest: &Nearest, collector: &mut Collector) {
    let surface = surface.met_from(&nearest.shape().bounds());
    any_shape(&surface, |shape, index| {
        let distance = nearest.value(&shape).filter(|&t| t <= collector.limit());
        index.zip(distance).inspect(|&(index, t)| collector.offer_ranked(index, t, t));
        index.is_none() && distance.is_some()
    });
}

impl Container for Geometry {
    fn len(&self) -> usize {
        self.len()
    }

    fn costs(&self) -> Costs {
        Costs { wide: 0, narrow: 200 }
    }

    fn contents(&self) -> Contents<'_> {
        Contents::Mesh(self)
    }

    fn shape(&self, id: u32, options: &Options) -> Option<Cow<'_, Shape>> {
        Some(Cow::Owned(self.seen(options, |surface| surface.triangle(id))??.into()))
    }

    fn invalid(&self, _: &mut Ids) {}

    fn select(&self, region: AnyRegion, options: &Options, part: Part, out: &mut Ids) {
        debug_assert_eq!(part.count, 1, "one search is never worth sharing");
        let start = out.len();
        self.seen(options, |surface| match region {
            AnyRegion::Cull(cull) => any_shape(surface, |shape, index| {
                index.filter(|_| cull.decide(&shape)).inspect(|&index| out.push(index));
                index.is_none() && cull.may_keep_part_of(&shape)
            }),
            AnyRegion::Overlap(overlap) => {
                surface.any_within(&Party::new(overlap.shape()), 0.0, &mut |index| {
                    out.push(index);
                    false
                })
            }
        });
        out[start..].sort_unstable();
        out.dedup_from(start);
    }

    fn overlap_any(&self, overlap: &Overlap, options: &Options) -> bool {
        self.seen(options, |surface| surface.is_within(&Party::new(overlap.shape()), 0.0))
            == Some(true)
    }

    fn measure(&self, part: Part, collector: &mut Collector) {
        debug_assert_eq!(part.count, 1, "one search is never worth sharing");
        let (measure, most) = (collector.measure, collector.limit());
        self.seen(collector.options, |surface| match measure {
            AnyMeasure::Motion(motion) => MeshCast::at(motion, *surface, 0.0, |cast| {
                surface.stops(&cast.course, most, &mut |stop| {
                    collector.offer_ranked(stop.index, stop.t, stop.precedence);
                    if collector.is_done() { DONE } else { collector.limit() }
                })
            }),
            AnyMeasure::Nearest(nearest) => match &*nearest.shape() {
                Shape::Mesh(_) => offer_singly(surface, nearest, collector),
                shape => surface.distances(&Party::new(shape), most, |index, distance| {
                    collector.offer_ranked(index, distance, distance);
                    collector.limit()
                }),
            },
        });
    }

    fn cast(&self, cast: Casts, any: bool, options: &Options) -> Option<Hit> {
        let motion = options.motion(cast, 0)?;
        if options.refine.is_some() {
            return cast_one(self, cast, any, options);
        }
        let first = |it: &MeshCast| it.surface.first(&it.course, motion.path.t_max, any);
        self.seen(options, |surface| MeshCast::at(&motion, *surface, 0.0, first))?.map(hit_of)
    }

    fn cast_each(&self, casts: Casts, any: bool, options: &Options, out: &mut [Option<Hit>]) {
        if options.refine.is_some() || options.crossings {
            return cast_in_turn(self, casts, any, options, out);
        }
        let cast = |surface: &Surface| {
            for (out, start) in out.chunks_mut(RUN).zip((0..).step_by(RUN)) {
                match casts.part(start..start + out.len()) {
                    Casts::Rays(rays) => surface.first_of_rays(rays, any, out),
                    Casts::Sweeps(sweeps) => surface.first_of_sweeps(sweeps, any, out),
                }
            }
        };
        self.seen(options, cast).unwrap_or_else(|| out.fill(None));
    }
}

/// For views. An open cell's triangles are invalid.
impl Stream for Geometry {
    fn kind(&self) -> Option<Kind> {
        None
    }

    fn rows(&self) -> Range<usize> {
        0..self.len()
    }

    fn pick(&self, rows: &[u32], _: &[u32], block: &mut Block) {
        let mut bounds = [Aabb::EMPTY; LANES];
        bounds.iter_mut().zip(rows).for_each(|(aabb, &row)| *aabb = self.shape_in(row).bounds());
        block.fill(rows.len(), |lane| &bounds[lane]);
    }

    fn shape_in(&self, row: u32) -> Cow<'_, Shape> {
        Cow::Owned(self.triangle(row).map_or(Shape::NONE, Shape::from))
    }
}
