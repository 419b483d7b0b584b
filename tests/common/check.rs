//! Holding a container to the reference.

use std::fmt::Debug;

use cullet::{Bits, Classes, Frustum, Hit, Hits, Ids, Lists, Manifold, Manifolds};
use cullet::{Pairs, Queries, Query, Shape, SimdLevel, SurfaceHit, View, Visibility};

use super::expected::{Answer, Expected, Row, hit_rows, id_rows};
use super::{Bodies, Mover, Narrow, Probe, Words};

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

impl Expected<'_> {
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
