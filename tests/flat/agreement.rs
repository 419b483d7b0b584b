//! Every level gives the reference's answer, wherever an object lies in its columns.

use std::ops::Bound;

use cullet::{Aabb, Bits, Columns, Error, Frustum, Instances, Queries, Ray, Shape, Sphere};
use glam::Vec3;

use crate::common::{EVERYWHERE, Expected, Form, Order, Probe, Stored, Table, World};
use crate::common::{check, grazing, numbered, placed, sort_spatially, store};

for_each_store!(
    every_length_agrees_with_the_reference,
    shuffled_and_sorted_objects_agree_with_the_reference,
    a_tile_never_decides_against_its_only_object,
    extreme_scales_agree_with_the_reference,
    arbitrary_bits_agree_with_the_reference,
    padding_and_removed_objects_never_match,
    columns_may_start_at_any_offset,
    ranges_keep_their_ids,
);

/// Checks a store, which has boxes around its tiles, and borrowed columns and instances, which have
/// none.
fn check_each<T: Stored>(shapes: &[Shape], probes: &[Probe]) {
    let expected = Expected::new(&numbered(shapes), probes);
    expected.check(store::<T>(shapes).query(), Order::ById);
    expected.check(Table::<T>::new(shapes, 1).columns().query(), Order::ById);
    expected
        .check(Instances::new(shapes.len(), |id| T::of(&shapes[id as usize])).query(), Order::ById);
}

/// Every case, but fewer for oriented boxes and capsules, whose scalar tests are slow.
fn share<T: Stored, I: Iterator>(cases: I) -> impl Iterator<Item = I::Item> {
    cases.step_by(match T::FORM {
        Form::Capsule => 5,
        Form::Obb => 3,
        _ => 1,
    })
}

fn every_length_agrees_with_the_reference<T: Stored>() {
    for len in share::<T, _>((0..=130).chain(254..=258).chain(4095..=4097)) {
        let mut world = World::varied(len as u64);
        let mut probes = world.probes(2);
        let shapes = world.objects(T::FORM, len, &probes);
        probes.extend(world.pairs(&numbered(&shapes), len));
        check_each::<T>(&shapes, &probes);
    }
}

fn shuffled_and_sorted_objects_agree_with_the_reference<T: Stored>() {
    for seed in share::<T, _>(0..6) {
        let mut world = World::varied(1000 + seed);
        let probes = world.probes(3);
        let mut shapes = world.objects(T::FORM, 2000, &probes);
        // Small objects make tiles that a query can skip or take whole.
        let mut small = World { scale: world.scale / 50.0, ..world.clone() };
        shapes.extend((0..8000).map(|_| placed(small.shape(T::FORM), world.point())));
        sort_spatially(&mut shapes[..2000]);
        sort_spatially(&mut shapes[2000..]);
        check_each::<T>(&shapes, &probes);
        world.rng.shuffle(&mut shapes);
        check_each::<T>(&shapes, &probes);
    }
}

fn a_tile_never_decides_against_its_only_object<T: Stored>() {
    let mut outcomes = [0; 2];
    for seed in 0..1500 {
        let mut world = if seed % 3 == 0 { World::extreme(seed) } else { World::varied(seed) };
        for probe in world.probes(1) {
            if let Some(shape) = grazing(&mut world, T::FORM, &probe) {
                outcomes[usize::from(probe.matches(&shape))] += 1;
                let shapes = [shape];
                check(store::<T>(&shapes).query(), &numbered(&shapes), &[probe], Order::ById);
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 3000), "misses and hits: {outcomes:?}");
}

fn extreme_scales_agree_with_the_reference<T: Stored>() {
    for seed in share::<T, _>(0..80) {
        let mut world = World::extreme(seed);
        let mut probes = world.probes(2);
        let shapes = world.objects(T::FORM, 150, &probes);
        probes.extend(world.pairs(&numbered(&shapes), 200));
        check_each::<T>(&shapes, &probes);
    }
}

fn arbitrary_bits_agree_with_the_reference<T: Stored>() {
    for seed in share::<T, _>(0..200) {
        let mut world = World::varied(seed);
        let mut probes = world.probes(1);
        let mut shapes = world.objects(T::FORM, 30, &probes);
        shapes.extend((0..70).map(|_| world.nasty(T::FORM)));
        world.rng.shuffle(&mut shapes);
        if seed % 2 == 0 {
            // A tile of valid objects keeps its box, however wild they are.
            shapes.retain(Shape::is_valid);
        }
        probes.extend(world.nasty_probes(3));
        probes.extend(world.pairs(&numbered(&shapes), 200));
        check_each::<T>(&shapes, &probes);
    }
}

fn padding_and_removed_objects_never_match<T: Stored>() {
    let mut world = World::new(1);
    let probes = [
        Probe::Overlap(Sphere::new([0.0; 3], 1.0).into()),
        Probe::Overlap(EVERYWHERE.into()),
        Probe::Ray(Ray::new([0.0; 3], [0.0; 3])),
        Probe::Cull(Frustum::from_planes(&[]).unwrap().into()),
        Probe::Nearest { from: [0.0; 3].into(), count: usize::MAX, within: f32::INFINITY },
    ];
    let at_origin = std::iter::repeat_with(|| placed(world.shape(T::FORM), Vec3::ZERO));
    let hit = at_origin.take(99).find(|shape| probes[2].matches(shape)).unwrap();
    for len in share::<T, _>(0..=257) {
        let mut shapes = vec![placed(&hit, Vec3::splat(1e4)); len];
        shapes.last_mut().into_iter().for_each(|last| *last = hit.clone());
        check_each::<T>(&shapes, &probes);

        let mut shrunk = store::<T>(&[&shapes[..], &vec![hit.clone(); 70]].concat());
        (0..70).for_each(|_| _ = shrunk.swap_remove(len as u32));
        check(shrunk.query(), &numbered(&shapes), &probes, Order::ById);

        let mut bits = Bits::new();
        shrunk.overlap(EVERYWHERE, &mut bits);
        assert_eq!((bits.words().len(), bits.count()), (len.div_ceil(64), len));
    }
}

fn columns_may_start_at_any_offset<T: Stored>() {
    let mut world = World::new(2);
    let probes = world.probes(2);
    for len in [1, 15, 63, 64, 65, 300] {
        let shapes = world.objects(T::FORM, len, &probes);
        let expected = Expected::new(&numbered(&shapes), &probes);
        for skip in 0..16 {
            expected.check(Table::<T>::new(&shapes, skip).columns().query(), Order::ById);
        }
    }
}

fn ranges_keep_their_ids<T: Stored>() {
    let mut world = World::new(3);
    let mut probes = world.probes(1);
    for len in [40, 333, 4400] {
        let mut shapes = world.objects(T::FORM, len, &probes);
        sort_spatially(&mut shapes);
        shapes[len / 2] = world.nasty(T::FORM);
        let objects = numbered(&shapes);
        probes.extend(world.pairs(&objects, 100));
        let (store, table) = (store::<T>(&shapes), Table::<T>::new(&shapes, 3));
        for _ in 0..25 {
            let [start, end] = [(); 2].map(|()| {
                let anywhere = world.rng.below(len + 9);
                world.rng.pick(&[anywhere, anywhere, anywhere / 64 * 64, 0, len]) as u32
            });
            let part = objects.get(start as usize..len.min(end as usize)).unwrap_or_default();
            let expected = Expected::new(part, &probes);
            expected.check(store.range(start..end).query(), Order::ById);
            let twice = table.columns().range(start..).range(..end);
            expected.check(twice.query(), Order::ById);
            assert_eq!((twice.len(), twice.iter().len()), (part.len(), part.len()));
        }
    }
}

#[test]
fn every_kind_of_range_bound_is_understood() {
    let balls: cullet::Spheres = (0..9).map(|x| Sphere::new([x as f32; 3], 1.0)).collect();
    let ids = |part: Columns<Sphere>| (0..20).filter(|&id| part.get(id).is_some()).collect();
    let got: [Vec<u32>; 3] = [
        ids(balls.range(2..=4)),
        ids(balls.range((Bound::Excluded(6), Bound::Included(u32::MAX)))),
        ids(balls.range((Bound::Excluded(u32::MAX), Bound::Unbounded))),
    ];
    assert_eq!(got, [vec![2, 3, 4], vec![7, 8], vec![]]);
}

#[test]
fn columns_of_unequal_length_are_refused() {
    let (long, short) = (&[0.0; 3][..], &[0.0; 2][..]);
    assert_eq!(Columns::spheres([long; 3], short).err(), Some(Error::UnequalColumns));
    assert_eq!(Columns::aabbs([short, long, long], [long; 3]).err(), Some(Error::UnequalColumns));
    assert_eq!(Columns::obbs([long; 3], [long; 3], [short; 12]).err(), Some(Error::UnequalColumns));
    assert_eq!(Columns::capsules([long; 3], [long; 3], short).err(), Some(Error::UnequalColumns));
}

#[test]
fn ties_go_to_the_lowest_id() {
    let cubes: cullet::Aabbs =
        (0..600).map(|id| Aabb::new([if id < 70 { 2.0 } else { 1.0 }; 3], [3.0; 3])).collect();
    assert_eq!(cubes.cast(&Ray::new([0.0; 3], [1.0; 3])).map(|hit| hit.id), Some(70));
    let mut hits = cullet::Hits::new();
    for count in [3, 100] {
        cubes.nearest([0.0; 3], count, f32::INFINITY, &mut hits);
        assert!(hits.iter().map(|hit| hit.id).eq((70..).take(count)));
    }
}
