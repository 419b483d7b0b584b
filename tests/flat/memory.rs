//! What stores and queries allocate.

use cullet::{Aabbs, Bits, Classes, Hit, Hits, Ids, Lists, Obb, Pairs, Queries, Query};
use cullet::{Closest, Impact, Manifolds, SimdLevel, Store, SurfaceHit};

use crate::common::{Form, Probe, Stored, Table, World, numbered, store, usage};

for_each_store!(
    warm_queries_allocate_nothing,
    warm_edits_allocate_nothing,
    a_store_filled_in_bulk_is_within_a_tenth_of_its_floats,
);

#[derive(Default)]
struct Outputs {
    ids: Ids,
    bits: Bits,
    classes: Classes,
    hits: Hits,
    pairs: Pairs,
    id_lists: Lists<u32>,
    hit_lists: Lists<Hit>,
    closest: Vec<Option<Hit>>,
    any: Vec<bool>,
    surfaces: Vec<Option<SurfaceHit>>,
    manifolds: Manifolds,
    gaps: Vec<Option<Closest>>,
    impacts: Vec<Option<Impact>>,
}

impl Outputs {
    fn ask(&mut self, query: Query, probe: &Probe) {
        match probe {
            Probe::Cull(frustum) => {
                query.cull(frustum, &mut self.ids);
                query.cull(frustum, &mut self.bits);
                query.cull(frustum, &mut self.classes);
            }
            Probe::Overlap(shape) => {
                query.overlap(shape, &mut self.ids);
                query.overlap(shape, &mut self.bits);
                query.overlap_each(&[shape; 3], &mut self.id_lists);
            }
            Probe::Ray(ray) => self.cast(query, ray),
            Probe::Sweep(sweep) => self.cast(query, sweep),
            &Probe::Nearest { ref from, count, within } => {
                query.nearest(from, count, within, &mut self.hits);
                query.nearest_each(&[from; 3], count, within, &mut self.hit_lists);
            }
            Probe::Contacts { shape, margin } => {
                query.contacts(shape, *margin, &mut self.manifolds)
            }
            Probe::Bodies(bodies) => {
                query.contacts_of(&bodies.pairs, bodies.margin, &mut self.manifolds);
                query.closest_of(&bodies.pairs, &mut self.gaps);
                query.impacts_of(&bodies.pairs, |id| bodies.velocity(id), &mut self.impacts);
            }
            Probe::Pairs(candidates) => query.filter_pairs(candidates, &mut self.pairs),
        }
        query.invalid(&mut self.ids);
    }

    fn cast(&mut self, query: Query, cast: &impl cullet::Cast) {
        let casts = [cast; 3].map(Clone::clone);
        assert_eq!(query.cast(cast).is_some(), query.cast_any(cast));
        assert_eq!(query.cast_surface(cast).is_some(), query.cast_any(cast));
        query.cast_surface_each(&casts, &mut self.surfaces);
        query.cast_all(cast, &mut self.hits);
        query.cast_each(&casts, &mut self.closest);
        query.cast_any_each(&casts, &mut self.any);
        query.cast_all_each(&casts, &mut self.hit_lists);
    }
}

fn warm_queries_allocate_nothing<T: Stored>() {
    let mut world = World::new(1);
    for len in [9, 1500] {
        let mut probes = world.probes(3);
        probes.extend((0..8).map(|_| world.narrow_probe()));
        let shapes = world.objects(T::FORM, len, &probes);
        probes.extend(world.pairs(&numbered(&shapes), 500));
        let (store, table) = (store::<T>(&shapes), Table::<T>::new(&shapes, 1));
        let (columns, mut outputs) = (table.columns(), Outputs::default());
        let mut ask_all = |query| probes.iter().for_each(|probe| outputs.ask(query, probe));
        assert!(usage(|| ask_all(store.query())).calls > 0);
        for level in SimdLevel::available() {
            for query in [store.query(), columns.query(), store.query().sorted()] {
                assert_eq!(usage(|| ask_all(query.simd(level))).calls, 0, "{query:?}");
            }
        }
    }
}

fn warm_edits_allocate_nothing<T: Stored>() {
    let mut world = World::new(2);
    let shapes: Vec<_> = (0..1000).map(|_| T::of(&world.shape(T::FORM))).collect();
    let mut store: Store<T> = shapes.iter().copied().collect();
    let edits = usage(|| {
        for len in [1000, 3, 0, 999, 1000] {
            store.refill(shapes[..len].iter().copied());
            store.refill(shapes[..len].iter().copied().filter(|_| true));
        }
        store.set(7, shapes[0]);
        store.swap_remove(3);
        store.push(shapes[1]);
        store.clear();
        store.extend(shapes.iter().copied());
    });
    assert_eq!(edits.calls, 0);
}

#[test]
fn warm_world_bounds_allocate_nothing() {
    let obbs = store::<Obb>(&World::new(3).objects(Form::Obb, 1000, &[]));
    let mut bounds = Aabbs::new();
    bounds.refill_bounds(&obbs);
    for end in [5, 1000] {
        assert_eq!(usage(|| bounds.refill_bounds(obbs.range(..end))).calls, 0);
    }
}

fn a_store_filled_in_bulk_is_within_a_tenth_of_its_floats<T: Stored>() {
    let shape = T::of(&World::new(4).shape(T::FORM));
    for len in [500, 1025, 4097, 70_000] {
        let (mut sized, mut hidden) = (Store::<T>::new(), Store::<T>::new());
        let shapes = || std::iter::repeat_n(shape, len);
        let floats = (len * size_of::<T>()) as isize;
        for used in [
            usage(|| sized = shapes().collect()),
            usage(|| hidden.refill(shapes().filter(|_| true))),
        ] {
            assert!((floats..=floats + floats / 10).contains(&used.bytes), "{len}: {used:?}");
        }
    }
}
