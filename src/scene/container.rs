//! The verbs on a scene: which search serves which.

use alloc::borrow::Cow;
use core::ops::Range;

use super::search::{self, MOST_NEIGHBOURS, Wanted};
use super::{Limits, Scene, Sight};
use crate::kernel::Overlap;
use crate::mesh::PlacedMesh;
use crate::output::{Hit, Ids, Lists};
use crate::query::{
    AnyRegion, Collector, Container, Contents, Costs, Options, Queries, Query, Shapes, Source,
};
use crate::query::{cast_in_turn, cast_one, nearest_in_turn, overlap_in_turn};
use crate::shape::{Aabb, Casts, Shape};
use crate::threads::{Part, Threads};

/// A smaller batch does not repay setting up its searches together.
const LEAST_BATCH: usize = 16;

impl Queries for Scene {}
impl Source for Scene {
    #[inline]
    fn source(&self) -> Query<'_> {
        Query::new(self.checked())
    }
}

impl Scene {
    /// Appends the movers that `sight` sees, in the order of their streams.
    pub(crate) fn list_movers(&self, sight: &Sight, options: &Options, out: &mut Ids) {
        let start = out.len();
        self.mover_tree(Threads::One).inspect(|tree| sight.list(tree, options, Part::WHOLE, out));
        let ids = &mut out[start..];
        ids.iter_mut().for_each(|id| *id = self.movers.handle_of(*id).expect("it is a mover").0);
        ids.sort_unstable();
        ids.iter_mut().for_each(|id| *id = self.movers.object(super::movers::Handle(*id)).id);
    }
}

impl Container for Scene {
    fn len(&self) -> usize {
        self.len()
    }

    fn costs(&self) -> Costs {
        Costs { wide: (self.len() - self.movers.len()) / 8, narrow: 200 }
    }

    fn prepare(&self, options: &Options) {
        self.mover_tree(options.threads);
    }

    fn contents(&self) -> Contents<'_> {
        Contents::Indexed(self)
    }

    fn shape(&self, id: u32, options: &Options) -> Option<Cow<'_, Shape>> {
        let is_wanted = options.layers.is_none() || options.admits(self.properties(id)?.layers);
        self.shape(id).filter(|_| is_wanted)
    }

    fn invalid(&self, out: &mut Ids) {
        let start = out.len();
        if let Some(tree) = self.still_tree() {
            tree.invalid_slots().for_each(|slot| out.push(tree.item(slot)));
        }
        self.movers
            .objects()
            .filter(|mover| !mover.shape.is_valid())
            .for_each(|it| out.push(it.id));
        out[start..].sort_unstable();
    }

    fn select(&self, region: AnyRegion, options: &Options, part: Part, out: &mut Ids) {
        if let (AnyRegion::Overlap(overlap), false) = (region, options.rules.is_open()) {
            let query = Query { container: self, options: *options };
            return query
                .sifting(overlap.shape(), |options| self.select(region, options, part, out));
        }
        // The still objects are shared out, and the movers follow in the last part.
        let movers = (part.index + 1 == part.count).then(|| self.mover_tree(options.threads));
        for (tree, part) in [(self.still_tree(), part), (movers.flatten(), Part::WHOLE)] {
            match (tree, region) {
                (Some(tree), AnyRegion::Cull(cull)) => {
                    Sight::new(cull, None, Limits::default()).list(tree, options, part, out)
                }
                (Some(tree), AnyRegion::Overlap(shape)) => {
                    search::overlap(tree, shape, options, part, out)
                }
                (None, _) => {}
            }
        }
    }

    fn overlap_any(&self, shape: &Overlap, options: &Options) -> bool {
        let any =
            |options: &Options| self.trees().any(|tree| search::overlap_any(tree, shape, options));
        match options.rules.is_open() {
            true => any(options),
            false => Query { container: self, options: *options }.sifting(shape.shape(), any),
        }
    }

    fn any_mesh(
        &self,
        near: &Aabb,
        options: &Options,
        test: &mut dyn FnMut(u32, &PlacedMesh) -> bool,
    ) -> bool {
        let mut roots = self.trees().filter_map(|tree| Some((tree, tree.root()?.0)));
        roots.any(|root| search::any_mesh(root, near, options, test))
    }

    fn measure(&self, part: Part, collector: &mut Collector) {
        debug_assert_eq!(part.count, 1, "one search is never worth sharing");
        search::measure(self, collector.measure, collector);
    }

    fn cast(&self, cast: Casts, any: bool, options: &Options) -> Option<Hit> {
        match cast {
            Casts::Rays([ray]) if options.refine.is_none() => {
                search::cast_ray(ray, &Wanted { scene: self, options, count: 1, any })
            }
            Casts::Rays(_) | Casts::Sweeps(_) => cast_one(self, cast, any, options),
        }
    }

    fn cast_each(&self, casts: Casts, any: bool, options: &Options, out: &mut [Option<Hit>]) {
        match casts {
            Casts::Rays(rays) if rays.len() >= LEAST_BATCH && options.refine.is_none() => {
                search::cast_rays(rays, &Wanted { scene: self, options, count: 1, any }, out)
            }
            Casts::Rays(_) | Casts::Sweeps(_) => cast_in_turn(self, casts, any, options, out),
        }
    }

    fn overlap_each(
        &self,
        shapes: Shapes,
        range: Range<usize>,
        options: &Options,
        out: &mut Lists<u32>,
    ) {
        match options.rules.is_open() {
            true => search::overlap_each(self, shapes, range, options, out),
            false => overlap_in_turn(self, shapes, range, options, out),
        }
    }

    fn nearest_each(
        &self,
        shapes: Shapes,
        range: Range<usize>,
        count: usize,
        within: f32,
        options: &Options,
        out: &mut Lists<Hit>,
    ) {
        let is_lean = range.len() >= LEAST_BATCH && count <= MOST_NEIGHBOURS;
        let are_points = || range.clone().all(|index| shapes(index).as_point().is_some());
        if !(is_lean && options.refine_distance.is_none() && are_points()) {
            return nearest_in_turn(self, shapes, range, count, within, options, out);
        }
        search::neighbours(
            (shapes, range),
            within,
            &Wanted { scene: self, options, count, any: false },
            out,
        );
    }
}
