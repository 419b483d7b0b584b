//! The verbs on a scene: which walk serves which.

use core::ops::Range;

use super::Scene;
use super::tree::Tree;
use super::walk::blockers::Blockers;
use super::walk::boxes::Frontier;
use super::walk::ordered::Trail;
use super::walk::region;
use super::walk::searches::{FirstHits, MOST_NEIGHBOURS, Neighbours, Single, Wanted};
use super::walk::select::Select;
use super::walk::{interleaved, ordered, overlaps, packet};
use crate::kernel::{Nearest, Overlap};
use crate::output::{Hit, Ids, Lists, Pairs};
use crate::query::threads::Part;
use crate::query::{
    AnyMeasure, AnyRegion, Collector, Container, Costs, Options, Points, Queries, Query, Shapes,
    Source,
};
use crate::query::{cast_in_turn, nearest_in_turn, with_measure};
use crate::shape::Casts;
use crate::simd::{LANES, dispatch, set_bits};

/// A smaller batch does not repay setting up its searches together.
const LEAST_BATCH: usize = 16;

/// How many parents of leaves a frustum takes at once, and a shape.
const WIDE: usize = 16;
const NARROW: usize = 2;

impl Queries for Scene {}
impl Source for Scene {
    #[inline]
    fn source(&self) -> Query<'_> {
        Query::new(self.tree())
    }
}

impl Container for Tree {
    fn len(&self) -> usize {
        self.slots.len()
    }

    fn costs(&self) -> Costs {
        Costs { wide: self.slots.len() / 8, narrow: 200 }
    }

    fn invalid(&self, out: &mut Ids) {
        let start = out.len();
        self.invalid_slots().for_each(|slot| out.push(self.item(slot)));
        out[start..].sort_unstable();
    }

    fn select(&self, region: AnyRegion, options: &Options, part: Part, out: &mut Ids) {
        match region {
            AnyRegion::Cull(region) => dispatch!(options.level, simd => {
                region::walk::<_, WIDE>(simd, self, &Select::cull(region, options), part, out)
            }),
            AnyRegion::Overlap(region) => dispatch!(options.level, simd => {
                region::walk::<_, NARROW>(simd, self, &Select::overlap(region, options), part, out)
            }),
        }
    }

    fn measure(&self, measure: AnyMeasure, part: Part, collector: &mut Collector) {
        debug_assert_eq!(part.count, 1, "one search is never worth sharing");
        with_measure!(measure => dispatch!(collector.options.level, simd => {
            ordered::walk(simd, self, &mut { Trail::NEW }, &mut Single { measure, collector })
        }));
    }

    fn filter_pairs(&self, pairs: &[[u32; 2]], options: &Options, out: &mut Pairs) {
        let shape = |id| {
            let slot = self.slot_of(id)?;
            (options.admits(self.extras.layers(slot)) && options.accepts(id))
                .then(|| self.shape(slot))
        };
        let overlap =
            |[a, b]: &&[u32; 2]| shape(*a).zip(shape(*b)).is_some_and(|(a, b)| a.overlaps(b));
        pairs.iter().filter(overlap).for_each(|pair| out.push(*pair));
    }

    fn cast_each(&self, casts: Casts, any: bool, options: &Options, out: &mut [Option<Hit>]) {
        let rays = match casts {
            Casts::Rays(rays) if rays.len() >= LEAST_BATCH && options.refine.is_none() => rays,
            _ => return cast_in_turn(self, casts, any, options, out),
        };
        const RUN: usize = 64 * LANES;
        let wanted = Wanted { options, count: 1, any };
        for (rays, out) in rays.chunks(RUN).zip(out.chunks_mut(RUN)) {
            let packed =
                dispatch!(options.level, simd => packet::cast_runs(simd, self, rays, &wanted, out));
            let indices = set_bits(!packed)
                .flat_map(|packet| packet * LANES..((packet + 1) * LANES).min(rays.len()));
            dispatch!(options.level, simd => {
                let blockers = Blockers::new(simd, self);
                let mut batch = FirstHits { rays, indices, wanted: &wanted, out, blockers };
                interleaved::run(simd, self, &mut batch);
            });
        }
    }

    fn overlap_each(
        &self,
        shapes: Shapes,
        range: Range<usize>,
        options: &Options,
        out: &mut Lists<u32>,
    ) {
        let (mut frontier, mut queries) = (Frontier::new(), [const { None }; LANES]);
        for start in range.clone().step_by(LANES) {
            let queries = &mut queries[..LANES.min(range.end - start)];
            for (query, index) in queries.iter_mut().zip(start..) {
                *query = Overlap::new(shapes(index));
            }
            dispatch!(options.level, simd => {
                overlaps::list(simd, self, &mut frontier, queries, options, out)
            });
        }
    }

    fn nearest_each(
        &self,
        points: Points,
        range: Range<usize>,
        count: usize,
        within: f32,
        options: &Options,
        out: &mut Lists<Hit>,
    ) {
        if range.len() < LEAST_BATCH || count > MOST_NEIGHBOURS || options.refine_distance.is_some()
        {
            return nearest_in_turn(self, points, range, count, within, options, out);
        }
        const RUN: usize = 1024;
        let wanted = Wanted { options, count, any: false };
        for start in range.clone().step_by(RUN) {
            let (len, mut counts) = (RUN.min(range.end - start), [0; RUN]);
            let points =
                (0..len).filter_map(|index| Some((index, Nearest::new(points(start + index))?)));
            let room = out.items.spare_slice(len * count);
            let mut batch =
                Neighbours { points, within, wanted: &wanted, out: room, counts: &mut counts };
            dispatch!(options.level, simd => interleaved::run(simd, self, &mut batch));
            // Close the gaps left by points with too few neighbours.
            let mut gap = 0;
            for &found in &counts[..len] {
                let found = usize::from(found);
                if gap > 0 {
                    out.items.spare_slice(0).copy_within(gap..gap + found, 0);
                }
                out.items.advance(found);
                out.end_list();
                gap += count - found;
            }
        }
    }
}
