//! Contacts in a flat container, whose blocks go to the kernels as they lie.

use cullet::{Instances, Manifolds, Queries, Shape};

use crate::common::{Bodies, Expected, Order, Probe, Stored, Table, World};
use crate::common::{grazing, numbered, store};

for_each_store!(
    pairs_at_the_edge_of_the_margin_agree_with_single_calls,
    a_bad_margin_finds_nothing,
);

#[cfg(feature = "parallel")]
for_each_store!(many_contacts_are_alike_on_any_number_of_threads);

fn pairs_at_the_edge_of_the_margin_agree_with_single_calls<T: Stored>() {
    let mut outcomes = [0; 2];
    for seed in 0..24 {
        let mut world = if seed % 4 == 0 { World::extreme(seed) } else { World::varied(seed) };
        let (bodies, mut shapes) = (world.bodies(&[], 0), Vec::new());
        for _ in 0..40 {
            let shape = world.shape(T::FORM);
            let probe = Probe::Contacts { shape: shape.clone(), margin: bodies.margin };
            if let Some(other) = grazing(&mut world, T::FORM, &probe) {
                let touches = shape.contact(&other, bodies.margin).is_some();
                assert_eq!(touches, probe.matches(&other), "{probe:?} and {other:?}");
                outcomes[usize::from(touches)] += 1;
                shapes.extend([shape, other]);
            }
        }
        let pairs = (0..shapes.len() as u32).map(|id| [id, id ^ 1]).collect();
        let probes = [Probe::Bodies(Bodies { pairs, ..bodies })];
        let expected = Expected::new(&numbered(&shapes), &probes);
        expected.check(store::<T>(&shapes).query(), Order::ById);
        let instances = Instances::new(shapes.len(), |id| T::of(&shapes[id as usize]));
        expected.check(instances.query(), Order::ById);
    }
    assert!(outcomes.iter().all(|&count| count > 200), "misses and hits: {outcomes:?}");
}

fn a_bad_margin_finds_nothing<T: Stored>() {
    let shape = World::new(1).shape(T::FORM);
    let table = Table::<T>::new(&vec![shape.clone(); 20], 1);
    let (columns, mut found) = (table.columns(), Manifolds::new());
    for bad in [-1.0, -1e-45, f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for (margin, count) in [(-0.0, 20), (bad, 0)] {
            columns.contacts(&shape, margin, &mut found);
            assert_eq!(found.len(), count, "{margin}");
        }
        for (margin, count) in [(-0.0, 20), (bad, 0)] {
            columns.contacts_of(&[[0, 1]; 20], margin, &mut found);
            assert_eq!(found.len(), count, "{margin}");
        }
        assert_eq!(Shape::contact(&shape, &shape, bad), None);
    }
}

#[cfg(feature = "parallel")]
fn many_contacts_are_alike_on_any_number_of_threads<T: Stored>() {
    use crate::common::{Words, pool};

    let mut world = World::new(2);
    let shapes = world.objects(T::FORM, 1500, &[]);
    let (store, pairs) = (store::<T>(&shapes), world.bodies(&numbered(&shapes), 12_000).pairs);
    let ball = cullet::Sphere::new([0.0; 3], 90.0);
    let expected = [
        cullet::reference::contacts_of(|id| shapes.get(id as usize), &pairs, 2.0),
        cullet::reference::contacts(numbered(&shapes), ball, 2.0),
    ];
    let mut found = [Manifolds::new(), Manifolds::new()];
    for threads in [1, 2, 8] {
        pool(threads).install(|| {
            store.query().parallel().contacts_of(&pairs, 2.0, &mut found[0]);
            store.query().parallel().contacts(ball, 2.0, &mut found[1]);
        });
        for (found, expected) in found.iter().zip(&expected) {
            assert!(
                found.len() > 100
                    && found.iter().map(Words::words).eq(expected.iter().map(Words::words))
            );
        }
    }
}
