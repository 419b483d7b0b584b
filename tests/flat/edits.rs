//! A store behaves as a `Vec` of its shapes does, and its tiles keep up.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cullet::{Queries, Shape, Store};

use crate::common::{Order, Probe, Stored, World, check, numbered, placed, store};

for_each_store!(
    random_edits_follow_a_vec,
    an_invalid_object_hides_nothing_and_is_found_once_mended,
    refused_edits_change_nothing,
    a_store_keeps_what_it_took_before_a_panic,
    a_store_stops_where_its_iterator_first_ends,
);

fn bits<T: Stored>(shapes: impl IntoIterator<Item = T>) -> Vec<u32> {
    bytemuck::cast_slice(&shapes.into_iter().collect::<Vec<_>>()).to_vec()
}

fn assert_holds<T: Stored>(store: &Store<T>, model: &[Shape], probes: &[Probe]) {
    let stored = bits(model.iter().map(T::of));
    assert_eq!((store.len(), store.is_empty()), (model.len(), model.is_empty()));
    assert!(bits(store.iter()) == stored);
    assert!(bits((0..store.len() as u32 + 20).filter_map(|id| store.get(id))) == stored);
    check(store.query(), &numbered(model), probes, Order::ById);
}

fn random_edits_follow_a_vec<T: Stored>() {
    let mut world = World::new(1);
    let (mut store, mut model) = (Store::<T>::new(), Vec::new());
    for _ in 0..400 {
        // Each edit brings a tight cluster, so a tile's box that failed to grow would lose it.
        let (seed, center) = (world.rng.bits(), world.point());
        let mut cluster = World { center, scale: 3.0, ..World::new(seed) };
        let count = world.rng.pick(&[1, 1, 2, 17, 64, 255, 256, 300]);
        let mut shapes: Vec<_> = (0..count).map(|_| cluster.shape(T::FORM)).collect();
        if world.rng.one_in(6) {
            shapes[world.rng.below(count)] = cluster.nasty(T::FORM);
        }
        let elements = shapes.iter().map(T::of);
        match world.rng.below(16) {
            0 => {
                store.clear();
                model.clear();
            }
            1 => {
                // A filter hides the length.
                store.refill(elements.filter(|_| true));
                model = shapes;
            }
            2 => {
                store.refill(elements);
                model = shapes;
            }
            3 => store = store.clone(),
            4..7 => {
                store.extend(elements);
                model.extend(shapes);
            }
            7..10 => {
                for shape in shapes {
                    assert_eq!(store.push(T::of(&shape)) as usize, model.len());
                    model.push(shape);
                }
            }
            10..13 => {
                let (first, len) = (world.rng.below(model.len().max(1)), model.len());
                for (id, shape) in (first..len).zip(shapes) {
                    store.set(id as u32, T::of(&shape));
                    model[id] = shape;
                }
            }
            _ => {
                for _ in 0..count.min(model.len()) {
                    let id = world.rng.below(model.len());
                    let removed = T::of(&model.swap_remove(id));
                    assert_eq!(bits([store.swap_remove(id as u32)]), bits([removed]));
                }
            }
        }
        assert_holds(&store, &model, &[world.probes(1), cluster.probes(1)].concat());
    }
}

fn an_invalid_object_hides_nothing_and_is_found_once_mended<T: Stored>() {
    let mut world = World::new(2);
    let mut probes = world.probes(1);
    probes.push(Probe::Overlap(crate::common::EVERYWHERE.into()));
    let mut model = world.objects(T::FORM, 600, &probes);
    let mut store = store::<T>(&model);
    for id in [0, 254, 255, 256, 300, 599].repeat(4) {
        let bad = std::iter::repeat_with(|| world.nasty(T::FORM)).find(|shape| !shape.is_valid());
        for shape in [bad.unwrap(), placed(&model[id], world.point())] {
            store.set(id as u32, T::of(&shape));
            model[id] = shape;
            assert_holds(&store, &model, &probes);
        }
    }
}

fn refused_edits_change_nothing<T: Stored>() {
    type Edit<'a, T> = &'a dyn Fn(&mut Store<T>);
    let mut world = World::new(3);
    let probes = world.probes(1);
    for len in [0, 5, 256] {
        let model = world.objects(T::FORM, len, &probes);
        let (mut store, shape) = (store::<T>(&model), T::of(&world.shape(T::FORM)));
        let edits: [Edit<T>; 5] = [
            &|store| store.set(len as u32, shape),
            &|store| store.set(u32::MAX, shape),
            &|store| _ = store.swap_remove(len as u32),
            &|store| store.extend(std::iter::repeat(shape)),
            &|store| store.refill(std::iter::repeat(shape)),
        ];
        for edit in edits {
            assert!(catch_unwind(AssertUnwindSafe(|| edit(&mut store))).is_err());
            assert_holds(&store, &model, &probes);
        }
    }
}

fn a_store_keeps_what_it_took_before_a_panic<T: Stored>() {
    let mut world = World::new(4);
    let probes = world.probes(2);
    let shapes = world.objects(T::FORM, 700, &probes);
    for fails_at in [100, 101, 256, 600] {
        let mut store = store::<T>(&shapes[..100]);
        let rest = (100..700).inspect(|&id| assert_ne!(id, fails_at)).map(|id| T::of(&shapes[id]));
        assert!(catch_unwind(AssertUnwindSafe(|| store.extend(rest))).is_err());
        assert_eq!(store.len(), fails_at);
        assert_holds(&store, &shapes[..store.len()], &probes);
    }
}

fn a_store_stops_where_its_iterator_first_ends<T: Stored>() {
    let shapes = World::new(5).objects(T::FORM, 90, &[]);
    let until_gap =
        shapes.iter().zip(0..).map_while(|(shape, id)| (id != 40).then(|| T::of(shape)));
    assert_holds(&until_gap.collect::<Store<T>>(), &shapes[..40], &[]);
}
