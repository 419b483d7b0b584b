//! The queries that are timed.

use cullet::{Bits, Classes, Hit, Hits, Ids, Lists, Pairs, Queries, Query};
use cullet::{Closest, Impact, Manifolds, SurfaceHit, Velocity};

use crate::world::{BATCH, Probes};

/// How many objects `nearest` asks for.
const NEIGHBOURS: usize = 8;
const MARGIN: f32 = 0.02;
const ANYWHERE: f32 = f32::INFINITY;

/// Reused buffers for every kind of result.
#[derive(Default)]
pub struct Outputs {
    ids: Ids,
    bits: Bits,
    classes: Classes,
    hit: Option<Hit>,
    any: bool,
    hits: Hits,
    hit_each: Vec<Option<Hit>>,
    any_each: Vec<bool>,
    id_lists: Lists<u32>,
    hit_lists: Lists<Hit>,
    pairs: Pairs,
    surfaces: Vec<Option<SurfaceHit>>,
    manifolds: Manifolds,
    closest: Vec<Option<Closest>>,
    impacts: Vec<Option<Impact>>,
}

/// A single query takes the probe at the index, which changes each time so that the branch
/// predictor cannot learn the answer. A batch takes them all.
type Run = fn(Query, &Probes, usize, &mut Outputs);

/// One timed call.
pub struct Case {
    pub name: &'static str,
    /// How many queries the call makes.
    pub queries: usize,
    pub run: Run,
}

const fn one(name: &'static str, run: Run) -> Case {
    Case { name, queries: 1, run }
}

const fn batch(name: &'static str, run: Run) -> Case {
    Case { name, queries: BATCH, run }
}

pub const CASES: &[Case] = &[
    one("cull_ids", |q, p, i, out| q.cull(&p.frusta[i], &mut out.ids)),
    one("cull_bits", |q, p, i, out| q.cull(&p.frusta[i], &mut out.bits)),
    one("cull_classes", |q, p, i, out| q.cull(&p.frusta[i], &mut out.classes)),
    one("cast", |q, p, i, out| out.hit = q.cast(&p.rays[i])),
    one("cast_any", |q, p, i, out| out.any = q.cast_any(&p.segments[i])),
    one("cast_all", |q, p, i, out| q.cast_all(&p.rays[i], &mut out.hits)),
    batch("cast_each", |q, p, _, out| q.cast_each(&p.rays, &mut out.hit_each)),
    batch("cast_any_each", |q, p, _, out| q.cast_any_each(&p.segments, &mut out.any_each)),
    batch("cast_all_each", |q, p, _, out| q.cast_all_each(&p.rays, &mut out.hit_lists)),
    one("overlap_point", |q, p, i, out| q.overlap(p.points[i], &mut out.ids)),
    one("overlap_sphere", |q, p, i, out| q.overlap(p.spheres[i], &mut out.ids)),
    one("overlap_box", |q, p, i, out| q.overlap(p.boxes[i], &mut out.ids)),
    batch("overlap_point_each", |q, p, _, out| q.overlap_each(&p.points, &mut out.id_lists)),
    batch("overlap_sphere_each", |q, p, _, out| q.overlap_each(&p.spheres, &mut out.id_lists)),
    batch("overlap_box_each", |q, p, _, out| q.overlap_each(&p.boxes, &mut out.id_lists)),
    one("nearest", |q, p, i, out| q.nearest(p.points[i], NEIGHBOURS, ANYWHERE, &mut out.hits)),
    batch("nearest_each", |q, p, _, out| {
        q.nearest_each(&p.points, NEIGHBOURS, ANYWHERE, &mut out.hit_lists);
    }),
    one("sweep_sphere", |q, p, i, out| out.hit = q.cast(&p.sphere_sweeps[i])),
    one("sweep_box", |q, p, i, out| out.hit = q.cast(&p.box_sweeps[i])),
    batch("sweep_sphere_each", |q, p, _, out| q.cast_each(&p.sphere_sweeps, &mut out.hit_each)),
    batch("sweep_box_each", |q, p, _, out| q.cast_each(&p.box_sweeps, &mut out.hit_each)),
    one("filter_pairs", |q, p, _, out| q.filter_pairs(&p.candidates, &mut out.pairs)),
    batch("cast_surface_each", |q, p, _, out| q.cast_surface_each(&p.rays, &mut out.surfaces)),
    one("overlap_capsule", |q, p, i, out| q.overlap(p.capsules[i], &mut out.ids)),
    one("sweep_capsule", |q, p, i, out| out.hit = q.cast(&p.capsule_sweeps[i])),
    one("nearest_capsule", |q, p, i, out| {
        q.nearest(p.capsules[i], NEIGHBOURS, ANYWHERE, &mut out.hits)
    }),
    one("contacts", |q, p, i, out| q.contacts(p.capsules[i], MARGIN, &mut out.manifolds)),
    one("contacts_of", |q, p, _, out| q.contacts_of(&p.candidates, MARGIN, &mut out.manifolds)),
    one("closest_of", |q, p, _, out| q.closest_of(&p.candidates, &mut out.closest)),
    one("impacts_of", |q, p, _, out| q.impacts_of(&p.candidates, closing, &mut out.impacts)),
];

/// Along the rows of cells, one way or the other.
fn closing(id: u32) -> Velocity {
    Velocity::new([if id.is_multiple_of(2) { 0.5 } else { -0.5 }, 0.0, 0.0])
}
