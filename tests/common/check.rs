//! Holding a container to the reference.

use std::collections::HashMap;
use std::fmt::Debug;

use cullet::{
    Bits, Classes, Containment, Frustum, Hit, Hits, Ids, Lists, Manifold, Manifolds, Pairs,
};
use cullet::{
    Properties, Queries, Query, Shape, SimdLevel, SurfaceHit, View, Visibility, reference,
};

use super::{Bodies, Mover, Narrow, Probe, Words, borrowed};

/// How a container lists results that were not asked to be sorted.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    ById,
    /// In any order, but the same one on every level and number of threads.
    Unspecified,
}

/// Holds `query` to the reference on every level, through every verb and output, sorted and not.
///
/// `objects` are those that the query's options let through, and the invalid ones, in any order.
pub fn check(query: Query, objects: &[(u32, Shape)], probes: &[Probe], order: Order) {
    Expected::new(objects, probes).check(query, order);
}

/// A pool of its own, so that tests do not share threads.
#[cfg(feature = "parallel")]
pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}

/// How many casts of a batch are also asked for their points and normals. It is more than a packet.
const SURFACES: usize = 20;

/// An id, with the bits of its `t`, its class or its partner.
type Row = [u32; 2];

fn id_rows(ids: impl IntoIterator<Item = u32>) -> Vec<Row> {
    ids.into_iter().map(|id| [id, 0]).collect()
}

fn hit_rows<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> Vec<Row> {
    hits.into_iter().map(|hit| [hit.id, hit.t.to_bits()]).collect()
}

/// The reference's answer to one probe.
#[derive(Default)]
struct Answer {
    all: Vec<Row>,
    /// Of a cull, the objects inside. Of a cast, the closest hit.
    best: Vec<Row>,
    /// Of a cast, the impact of that hit.
    narrow: Narrow,
    /// Another mesh may cover that impact, which a single test cannot know.
    may_be_covered: bool,
}

/// The reference's answers, to hold several containers to.
pub struct Expected<'a> {
    shapes: HashMap<u32, Shape>,
    probes: &'a [Probe],
    answers: Vec<Answer>,
    invalid: Vec<Row>,
}

impl<'a> Expected<'a> {
    pub fn new(objects: &[(u32, Shape)], probes: &'a [Probe]) -> Self {
        Self::with_properties(objects, |_| Properties::new(), probes)
    }

    /// A cull must then find what a view with the same frustum sees.
    pub fn with_properties(
        objects: &[(u32, Shape)],
        properties: impl Fn(u32) -> Properties,
        probes: &'a [Probe],
    ) -> Self {
        fn cast(objects: &[(u32, Shape)], cast: &impl Mover) -> Answer {
            let all = reference::cast_all(borrowed(objects), cast);
            let met = || borrowed(objects).filter(|o| is_listed(&all, o.0) || is_mesh(o.1));
            assert_eq!(reference::cast_any(met(), cast), !all.is_empty());
            let best = reference::cast(met(), cast);
            let shape = best.and_then(|hit| met().find(|object| object.0 == hit.id));
            let impacts = vec![shape.and_then(|object| cast.impact(object.1))];
            let may_be_covered = shape.zip(impacts[0]).is_some_and(|((id, shape), impact)| {
                let is_met_too = |other| all.contains(&Hit { id: other, t: impact.t });
                let mut others = met().filter(|o| is_mesh(shape) && is_mesh(o.1) && o.0 != id);
                others.any(|o| is_met_too(o.0) || is_within_rounding([shape, o.1], impact.point))
            });
            Answer {
                all: hit_rows(&all),
                best: hit_rows(&best),
                narrow: Narrow { impacts, ..Narrow::default() },
                may_be_covered,
            }
        }
        fn is_mesh(shape: &Shape) -> bool {
            matches!(shape, Shape::Mesh(_))
        }
        /// Whether the bounds of the second mesh reach `point`, given the terms of both.
        fn is_within_rounding(meshes: [&Shape; 2], point: [f32; 3]) -> bool {
            let corners = meshes.map(|mesh| [mesh.bounds().min, mesh.bounds().max]);
            let terms: f32 = corners.as_flattened().as_flattened().iter().map(|v| v.abs()).sum();
            meshes[1].is_valid()
                && (terms.is_infinite()
                    || Shape::from(point).is_within(meshes[1].bounds(), 4e-6 * terms))
        }
        fn is_listed(hits: &[Hit], id: u32) -> bool {
            hits.binary_search_by_key(&id, |hit| hit.id).is_ok()
        }
        let mut objects = objects.to_vec();
        objects.sort_by_key(|object| object.0);
        let shapes: HashMap<_, _> = objects.iter().cloned().collect();
        let each = || borrowed(&objects);
        let only = |all| Answer { all, ..Answer::default() };
        let answer = |probe: &Probe| match probe {
            Probe::Cull(frustum) => {
                let classes = reference::classify(each(), frustum).into_iter();
                let shown = classes.filter(|class| !properties(class.0).hidden);
                let inside = shown.filter(|class| class.1 == Containment::Inside);
                let dressed = each().map(|(id, shape)| (id, shape, properties(id)));
                let seen = reference::cull_view(dressed, &View::frustum((**frustum).clone()));
                let all = id_rows(seen);
                Answer { best: id_rows(inside.map(|class| class.0)), ..only(all) }
            }
            Probe::Overlap(shape) => only(id_rows(reference::overlap(each(), shape))),
            Probe::Ray(ray) => cast(&objects, ray),
            Probe::Sweep(sweep) => cast(&objects, sweep),
            Probe::Nearest { from, count, within } => {
                only(hit_rows(&reference::nearest(each(), from, *count, *within)))
            }
            Probe::Contacts { shape, margin } => {
                let manifolds = reference::contacts(each(), shape, *margin);
                let all = id_rows(manifolds.iter().map(|manifold| manifold.ids[1]));
                Answer { narrow: Narrow { manifolds, ..Narrow::default() }, ..only(all) }
            }
            Probe::Bodies(bodies) => {
                Answer { narrow: bodies.answer(|id| shapes.get(&id)), ..Answer::default() }
            }
            Probe::Pairs(pairs) => only(reference::filter_pairs(|id| shapes.get(&id), pairs)),
        };
        let answers: Vec<_> = probes.iter().map(answer).collect();
        for (probe, Answer { narrow, .. }) in probes.iter().zip(&answers) {
            assert!(narrow.is_sound(), "{probe:?} gives {narrow:?}");
        }
        Self { answers, invalid: id_rows(reference::invalid(each())), shapes, probes }
    }

    /// See [`check`].
    pub fn check(&self, query: Query, order: Order) {
        self.check_levels(query, order);
    }

    /// [`check`](Self::check), serially and on 1, 2 and 8 threads.
    #[cfg(feature = "parallel")]
    pub fn check_threads(&self, query: Query, order: Order) {
        let serial = self.check_levels(query, order);
        for threads in [1, 2, 8] {
            let listed = pool(threads).install(|| self.check_levels(query.parallel(), order));
            assert!(listed == serial, "the order changes on {threads} threads");
        }
    }

    /// Returns the lists whose order is unspecified.
    fn check_levels(&self, query: Query, order: Order) -> Vec<Row> {
        let run = |query, sorted| {
            let mut run = Run { expected: self, query, order, sorted, listed: Vec::new() };
            run.all_verbs();
            run.listed
        };
        run(query.sorted(), true);
        let mut levels = SimdLevel::available().map(|level| (level, run(query.simd(level), false)));
        let (_, best) = levels.next().expect("some level runs");
        levels.for_each(|(level, listed)| assert!(listed == best, "the order changes on {level}"));
        best
    }
}

/// One pass through all verbs. Outputs are reused, so stale results would show.
struct Run<'a> {
    expected: &'a Expected<'a>,
    query: Query<'a>,
    order: Order,
    sorted: bool,
    listed: Vec<Row>,
}

impl Run<'_> {
    fn all_verbs(&mut self) {
        let (query, expected) = (self.query, self.expected);
        let (mut ids, mut bits, mut classes) = (Ids::new(), Bits::new(), Classes::new());
        let (mut hits, mut pairs, mut lists) = (Hits::new(), Pairs::new(), Lists::new());
        let (mut shapes, mut rays, mut sweeps) = (Vec::new(), Vec::new(), Vec::new());
        let (mut vec, mut visibility, mut manifolds) =
            (vec![7; 3], Visibility::new(), Manifolds::new());
        for (probe, answer) in expected.probes.iter().zip(&expected.answers) {
            match probe {
                Probe::Cull(frustum) => {
                    query.cull(frustum, &mut ids);
                    self.same_set("cull", probe, id_rows(ids.iter().copied()), &answer.all);
                    query.cull(frustum, &mut bits);
                    self.same_bits("cull to bits", probe, &bits, &answer.all);
                    query.cull(frustum, &mut classes);
                    self.same_bits("kept class", probe, classes.kept(), &answer.all);
                    self.same_bits("inside class", probe, classes.inside(), &answer.best);
                    query.cull_views(&[View::frustum(Frustum::clone(frustum))], &mut visibility);
                    let seen = id_rows(visibility.views()[0].ids().iter().copied());
                    self.same_set("view", probe, seen, &answer.all);
                }
                Probe::Overlap(shape) => {
                    query.overlap(shape, &mut ids);
                    self.same_set("overlap", probe, id_rows(ids.iter().copied()), &answer.all);
                    query.overlap(shape, &mut bits);
                    self.same_bits("overlap to bits", probe, &bits, &answer.all);
                    query.overlap(shape, &mut vec);
                    assert_eq!(vec, *ids);
                    assert_eq!(query.overlap_any(shape), !ids.is_empty(), "{probe:?}");
                    if let (Shape::Sphere(ball), Order::ById) = (shape, self.order) {
                        query.cull_views(&[View::sphere(*ball)], &mut visibility);
                        let seen = id_rows(visibility.views()[0].ids().iter().copied());
                        self.same("lamp", probe, &seen, &answer.all);
                    }
                    shapes.push((shape, answer));
                }
                Probe::Ray(ray) => rays.push((*ray, answer)),
                Probe::Sweep(sweep) => sweeps.push((sweep.clone(), answer)),
                &Probe::Nearest { ref from, count, within } => {
                    query.nearest(from, count, within, &mut hits);
                    self.same("nearest", probe, &hit_rows(&hits), &answer.all);
                    query.nearest_each(
                        &[from, &[f32::NAN; 3].into(), from],
                        count,
                        within,
                        &mut lists,
                    );
                    assert_eq!(lists.len(), 3);
                    for (list, rows) in lists.iter().zip([&answer.all[..], &[], &answer.all]) {
                        self.same("nearest_each", probe, &hit_rows(list), rows);
                    }
                }
                Probe::Contacts { shape, margin } => {
                    query.contacts(shape, *margin, &mut manifolds);
                    let ids = id_rows(manifolds.iter().map(|manifold| manifold.ids[1]));
                    self.same_set("contacts", probe, ids, &answer.all);
                    manifolds.sort_by_key(|manifold| manifold.ids);
                    self.same_words("contacts", &manifolds, &answer.narrow.manifolds, |at| {
                        (probe, self.shapes(manifolds[at].ids))
                    });
                }
                Probe::Bodies(bodies) => self.bodies(bodies, &answer.narrow, &mut manifolds),
                Probe::Pairs(candidates) => {
                    query.filter_pairs(candidates, &mut pairs);
                    self.same("filter_pairs", &candidates.len(), &pairs, &answer.all);
                }
            }
        }
        self.overlap_each(&shapes);
        self.casts(&rays);
        self.casts(&sweeps);
        query.invalid(&mut ids);
        self.same("invalid", &(), &id_rows(ids.iter().copied()), &expected.invalid);
    }

    fn overlap_each(&mut self, probes: &[(&Shape, &Answer)]) {
        let shapes: Vec<_> = probes.iter().map(|probe| probe.0).collect();
        let mut lists = Lists::new();
        self.query.overlap_each(&shapes[shapes.len() / 2..], &mut lists);
        self.query.overlap_each(&shapes, &mut lists);
        assert_eq!(lists.len(), shapes.len());
        for ((shape, answer), list) in probes.iter().zip(lists.iter()) {
            self.same_set("overlap_each", shape, id_rows(list.iter().copied()), &answer.all);
        }
    }

    fn bodies(&self, bodies: &Bodies, wanted: &Narrow, manifolds: &mut Manifolds) {
        let (query, Bodies { pairs, margin, .. }) = (self.query, bodies);
        query.contacts_of(pairs, *margin, manifolds);
        let ids = |list: &[Manifold]| Vec::from_iter(list.iter().map(|manifold| manifold.ids));
        self.same("contacts_of", bodies, &ids(manifolds), &ids(&wanted.manifolds));
        self.same_words("contacts_of", manifolds, &wanted.manifolds, |at| {
            (margin, self.shapes(manifolds[at].ids))
        });

        // They start out with answers that are stale.
        let mut closest = Vec::from_iter(wanted.closest.iter().rev().copied().chain([None]));
        let mut impacts = Vec::from_iter(wanted.impacts.iter().skip(1).copied());
        query.closest_of(pairs, &mut closest);
        self.same_words("closest_of", &closest, &wanted.closest, |at| self.shapes(pairs[at]));
        query.impacts_of(pairs, |id| bodies.velocity(id), &mut impacts);
        self.same_words("impacts_of", &impacts, &wanted.impacts, |at| {
            (self.shapes(pairs[at]), pairs[at].map(|id| bodies.velocity(id)))
        });
    }

    fn casts<C: Mover>(&mut self, probes: &[(C, &Answer)]) {
        let query = self.query;
        let casts: Vec<_> = probes.iter().map(|probe| probe.0.clone()).collect();
        let (mut closest, mut any) = (vec![Some(Hit { id: 7, t: 7.0 }); 3], vec![true; 3]);
        let (mut hits, mut lists) = (Hits::new(), Lists::new());
        query.cast_each(&casts, &mut closest);
        query.cast_any_each(&casts, &mut any);
        query.cast_all_each(&casts, &mut lists);
        assert_eq!([closest.len(), any.len(), lists.len()], [casts.len(); 3]);
        let (mut surfaces, few) = (vec![None; 3], casts.len().min(SURFACES));
        query.cast_surface_each(&casts[..few], &mut surfaces);
        assert_eq!(surfaces.len(), few);
        for (index, (cast, answer)) in probes.iter().enumerate() {
            query.cast_all(cast, &mut hits);
            self.same_set("cast_all", cast, hit_rows(&hits), &answer.all);
            self.same_set("cast_all_each", cast, hit_rows(&lists[index]), &answer.all);
            self.same("cast", cast, &hit_rows(&query.cast(cast)), &answer.best);
            self.same("cast_each", cast, &hit_rows(&closest[index]), &answer.best);
            if let Some(&surface) = surfaces.get(index) {
                self.same_surface("cast_surface_each", cast, surface, answer);
            }
            if index + 1 == few {
                self.same_surface("cast_surface", cast, query.cast_surface(cast), answer);
            }
            let blocked = [!answer.all.is_empty(); 2];
            assert_eq!([query.cast_any(cast), any[index]], blocked, "{cast:?} on {query:?}");
        }
    }

    fn shapes(&self, ids: [u32; 2]) -> [Option<&Shape>; 2] {
        ids.map(|id| self.expected.shapes.get(&id))
    }

    fn same_surface(&self, verb: &str, cast: &dyn Debug, got: Option<SurfaceHit>, answer: &Answer) {
        self.same(verb, cast, got.map(|hit| [hit.id, hit.t.to_bits()]).as_slice(), &answer.best);
        let wanted = answer.narrow.impacts[0];
        let words = |t: f32, point, normal| {
            (t.to_bits(), bytemuck::cast::<[[f32; 3]; 2], [u32; 6]>([point, normal]))
        };
        assert!(
            answer.may_be_covered
                || got.map(|it| words(it.t, it.point, it.normal))
                    == wanted.map(|it| words(it.t, it.point, it.normal)),
            "{verb} of {cast:?} on {:?} gives {got:?} and not {wanted:?}",
            self.query
        );
    }

    /// `about` describes the question at a place.
    fn same_words<T: Words, D: Debug>(
        &self,
        verb: &str,
        got: &[T],
        wanted: &[T],
        about: impl Fn(usize) -> D,
    ) {
        assert_eq!(got.len(), wanted.len(), "{verb} on {:?}", self.query);
        for (place, (got, wanted)) in got.iter().zip(wanted).enumerate() {
            assert!(
                got.words() == wanted.words(),
                "{verb} differs at place {place}\n about: {:?}\n query: {:?}\n   got: {got:?}\nwanted: {wanted:?}",
                about(place),
                self.query,
            );
        }
    }

    fn same_bits(&self, verb: &str, probe: &dyn Debug, bits: &Bits, rows: &[Row]) {
        self.same(verb, probe, &id_rows(bits.iter()), rows);
        assert!(bits.count() == rows.len() && rows.iter().all(|row| bits.contains(row[0])));
    }

    /// Compares a list whose order depends on the container and on `sorted`.
    fn same_set(&mut self, verb: &str, probe: &dyn Debug, mut got: Vec<Row>, rows: &[Row]) {
        if self.sorted {
            assert!(got.is_sorted_by_key(|&[id, t]| (t, id)), "{verb} of {probe:?} is not sorted");
            got.sort_unstable();
        } else if self.order == Order::Unspecified {
            self.listed.extend(&got);
            got.sort_unstable();
        }
        self.same(verb, probe, &got, rows);
    }

    fn same(&self, verb: &str, probe: &dyn Debug, got: &[Row], rows: &[Row]) {
        if got == rows {
            return;
        }
        let place = got.iter().zip(rows).take_while(|(a, b)| a == b).count();
        let show = |rows: &[Row]| {
            let shape = |id| self.expected.shapes.get(&id);
            let row = rows.get(place).map(|&[id, bits]| (id, f32::from_bits(bits), shape(id)));
            format!("{} results, with {row:?}", rows.len())
        };
        panic!(
            "{verb} differs at place {place}\n probe: {probe:?}\n query: {:?}\n   got: {}\nwanted: {}",
            self.query,
            show(got),
            show(rows),
        );
    }
}
