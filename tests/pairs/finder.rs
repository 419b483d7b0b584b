//! Pairs from scratch, in and between containers.

use std::ops::ControlFlow;

use cullet::{
    Aabb, Aabbs, Capsule, Error, Obb, PairFinder, PairOptions, PairSource, Properties, Shape,
    Sphere, reference,
};

use crate::common::{Form, Rng, Stored, Table, World, numbered, store};
use crate::model::{Mix, Model};
use crate::replay::{Pair, assert_pairs};

fn shapes(world: &mut World, form: Form, count: usize) -> Vec<Shape> {
    (0..count)
        .map(|_| if world.rng.one_in(20) { world.nasty(form) } else { world.shape(form) })
        .collect()
}

fn world(seed: usize) -> World {
    if seed % 5 == 4 { World::extreme(seed as u64) } else { World::varied(seed as u64) }
}

/// It is not symmetric, so it shows in which order it gets the ids.
fn predicate(a: u32, b: u32) -> bool {
    !(a + 2 * b).is_multiple_of(5)
}

/// Checks `find` and `visit`, with a predicate, a limit and an early stop.
#[track_caller]
fn check(
    finder: &mut PairFinder,
    source: impl PairSource + Copy,
    distance: f32,
    expected: &[Pair],
) {
    let options = PairOptions::new().contact_distance(distance);
    if let Some(limit) = expected.len().checked_sub(1) {
        let error = finder.find(source, &options.limit(limit)).unwrap_err();
        assert_eq!(error.to_string(), format!("more than {limit} pairs"));
    }
    let found = finder.find(source, &options.limit(expected.len())).unwrap().to_vec();
    assert_pairs(&found, expected, &format!("within {distance}"));

    for stop in [found.len() / 2, found.len()] {
        let mut visited = Vec::new();
        let broke = finder.visit(source, &options.limit(0), |pair| {
            if visited.len() == stop {
                return ControlFlow::Break(pair);
            }
            visited.push(pair);
            ControlFlow::Continue(())
        });
        assert_eq!((broke, &*visited), (Ok(found.get(stop).copied()), &found[..stop]));
    }

    let accepted: Vec<_> = found.iter().copied().filter(|&[a, b]| predicate(a, b)).collect();
    assert_eq!(finder.find(source, &options.filter(&predicate)).unwrap(), accepted);
    assert!(finder.find(source, &options.separate(1, 1)).unwrap().is_empty(), "all are on layer 0");
    assert_eq!(finder.find(source, &options.separate(!1, !0)).unwrap(), found);
}

fn within_one<T: Stored>() {
    let mut finder = PairFinder::new();
    for (seed, count) in
        [600, 0, 1, 2, 15, 16, 17, 33, 3, 100, 255, 257, 40, 90, 130].into_iter().enumerate()
    {
        let mut world = world(seed);
        let shapes = shapes(&mut world, T::FORM, count);
        let (store, table) = (store::<T>(&shapes), Table::<T>::new(&shapes, seed % 4));
        let (start, end) = (count as u32 / 3, count as u32 - count as u32 / 5);
        for distance in [0.0, world.scale * 0.05] {
            let mut expected = reference::pairs(numbered(&shapes), distance);
            check(&mut finder, &store, distance, &expected);
            check(&mut finder, &table.columns(), distance, &expected);
            expected.retain(|&[a, b]| a >= start && b < end);
            check(&mut finder, &store.range(start..end), distance, &expected);
        }
    }
}

#[test]
fn a_store_its_range_and_columns_have_the_pairs_of_the_double_loop() {
    within_one::<Sphere>();
    within_one::<Aabb>();
    within_one::<Obb>();
    within_one::<Capsule>();
}

fn between_two<A: Stored, B: Stored>() {
    let mut finder = PairFinder::new();
    let counts = [(0, 5), (5, 0), (1, 1), (17, 300), (300, 17), (64, 64), (280, 270), (1, 90)];
    for (seed, (first, second)) in counts.into_iter().enumerate() {
        let mut world = world(seed);
        let (a, b) = (shapes(&mut world, A::FORM, first), shapes(&mut world, B::FORM, second));
        let (left, right) = (store::<A>(&a), store::<B>(&b));
        for distance in [0.0, world.scale * 0.05] {
            let all = (0..first as u32).flat_map(|i| (0..second as u32).map(move |j| [i, j]));
            let mut expected: Vec<_> =
                all.filter(|&[i, j]| a[i as usize].is_within(&b[j as usize], distance)).collect();
            check(&mut finder, (&left, &right), distance, &expected);
            let starts = [first as u32 / 2, second as u32 / 3];
            expected.retain(|&[i, j]| i >= starts[0] && j >= starts[1]);
            let ranges = (&left.range(starts[0]..), &right.range(starts[1]..));
            check(&mut finder, ranges, distance, &expected);
        }
    }
}

#[test]
fn two_stores_have_the_pairs_of_the_double_loop_in_their_own_order() {
    between_two::<Aabb, Aabb>();
    between_two::<Aabb, Sphere>();
    between_two::<Sphere, Sphere>();
    between_two::<Sphere, Obb>();
    between_two::<Obb, Aabb>();
    between_two::<Obb, Obb>();
    between_two::<Capsule, Obb>();
    between_two::<Sphere, Capsule>();
}

#[test]
fn a_bad_contact_distance_is_refused() {
    let (boxes, mut finder) = (Aabbs::new(), PairFinder::new());
    let (negative, not_finite) =
        (Error::Negative("contact distance"), Error::NotFinite("contact distance"));
    for (distance, error) in [(-1.0, negative), (f32::NAN, not_finite), (f32::INFINITY, not_finite)]
    {
        let options = PairOptions::new().contact_distance(distance);
        assert_eq!(finder.find(&boxes, &options), Err(error));
        assert_eq!(finder.visit((&boxes, &boxes), &options, ControlFlow::Break), Err(error));
    }
    assert!(finder.find(&boxes, &PairOptions::new().contact_distance(-0.0)).is_ok());
}

#[test]
fn a_scene_pairs_with_another_scene_or_with_a_store() {
    let mut finder = PairFinder::new();
    for seed in 0..16 {
        let sizes = [[0, 9], [200, 7], [30, 400], [150, 150]][seed as usize % 4];
        let [(a, first), (b, second)] = [0, 1].map(|side| {
            let world = World { rng: Rng::new(2 * seed + side), ..World::varied(seed) };
            let mut model =
                Model::new(world, Mix { layers: false, ..Mix::CROWD }, sizes[side as usize]);
            (model.worn_scene(4), model)
        });
        let between = |first: &Model, second: &Model| {
            let meet = |a: &(Shape, Properties), b: &(Shape, Properties)| {
                !(a.1.is_static && b.1.is_static) && a.0.overlaps(&b.0)
            };
            let all = first.objects.iter().flat_map(|a| second.objects.iter().map(move |b| (a, b)));
            Vec::from_iter(all.filter(|(a, b)| meet(a.1, b.1)).map(|(a, b)| [*a.0, *b.0]))
        };
        check(&mut finder, (&a, &b), 0.0, &between(&first, &second));
        check(&mut finder, (&a, &a.clone()), 0.0, &between(&first, &first));

        let mut flat = second;
        let balls = shapes(&mut flat.world, Form::Sphere, 40);
        flat.objects = (0..).zip(balls.iter().map(|it| (it.clone(), Properties::new()))).collect();
        let balls = store::<Sphere>(&balls);
        check(&mut finder, (&a, &balls), 0.0, &between(&first, &flat));
        check(&mut finder, (&balls, &a), 0.0, &between(&flat, &first));
    }
}
