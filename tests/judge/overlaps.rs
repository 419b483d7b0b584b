//! Overlaps and distances.

use cullet::{Aabb, Obb, Shape, Sphere};
use glam::{DAffine3, Vec3};

use crate::bounds::{U, both_slacks, overlap_slack};
use crate::common::{Form, World, position};
use crate::solid::Solid;
use crate::{at_the_edge, worlds};

#[test]
fn overlaps_miss_nothing_and_stay_within_their_bound() {
    for forms in Form::BASIC.into_iter().flat_map(|a| Form::BASIC.map(|b| [a, b])) {
        let mut judged = 0;
        for (mut world, in_range) in worlds(1200) {
            let [a, b] = &forms.map(|form| world.shape(form));
            let Some([hit, miss]) = &at_the_edge(&mut world, b, position(a), |b| a.overlaps(b))
            else {
                continue;
            };
            assert!(hit.overlaps(a) && !miss.overlaps(a), "not symmetric: {a:?} {hit:?}");
            let within = |margin, b| Solid::new(a).is_within(margin, &Solid::new(b));
            assert!(!within(0.0, miss), "false miss: {a:?} {miss:?}");
            if in_range {
                assert!(within(overlap_slack(a, hit), hit), "false hit: {a:?} {hit:?}");
                judged += 1;
            }
        }
        assert!(judged > 300, "{judged} of {forms:?}");
    }
}

#[test]
fn the_slack_of_a_huge_or_infinite_box_follows_what_it_meets() {
    let mut judged = 0;
    for seed in 0..4000 {
        let mut world = World::varied(seed);
        let (huge, small) = &(Shape::from(world.stretched()), world.basic_shape());
        let Some([hit, miss]) =
            &at_the_edge(&mut world, small, position(huge), |b| huge.overlaps(b))
        else {
            continue;
        };
        let within = |margin, b| Solid::new(huge).is_within(margin, &Solid::new(b));
        assert!(!within(0.0, miss), "false miss: {huge:?} {miss:?}");
        assert!(within(overlap_slack(huge, hit), hit), "false hit: {huge:?} {hit:?}");
        judged += 1;
    }
    assert!(judged > 2000, "{judged}");
}

#[test]
fn a_box_is_hit_wherever_its_unrounded_rotation_would_put_it() {
    let mut judged = 0;
    for (mut world, _) in worlds(2000) {
        let (half, rotation, other) =
            (world.half_size(), world.rng.rotation(), world.basic_shape());
        let (obb, start) = (Obb::new(Vec3::ZERO, half, rotation), position(&other));
        if let Some([_, miss]) = at_the_edge(&mut world, &obb.into(), start, |b| other.overlaps(b))
        {
            let (rotation, center) = (rotation.as_dquat().normalize(), position(&miss).as_dvec3());
            let transform = DAffine3::from_rotation_translation(rotation, center).to_cols_array();
            // Only `f64` rounds that rotation.
            let core = Solid::transformed(&Aabb::new(-half, half), transform);
            assert!(!core.is_within(0.0, &Solid::new(&other)), "false miss: {other:?} {miss:?}");
            judged += 1;
        }
    }
    assert!(judged > 1000);
}

#[test]
fn infinite_and_wild_shapes_miss_nothing() {
    let mut judged = 0;
    for seed in 0..12_000 {
        let mut world = World::varied(seed);
        let form = world.rng.pick(&Form::BASIC);
        let (a, b, start) = (&world.nasty(form), &world.basic_shape(), world.point());
        let edge = at_the_edge(&mut world, b, start, |b| a.overlaps(b));
        let b = edge.as_ref().map_or(b, |ends| &ends[1]);
        if a.is_valid() && !a.overlaps(b) {
            assert!(!Solid::new(a).is_within(0.0, &Solid::new(b)), "false miss: {a:?} {b:?}");
            judged += 1;
        }
    }
    assert!(judged > 3000);
}

#[test]
fn distances_are_within_their_bound() {
    for (mut world, in_range) in worlds(5000) {
        let (shape, anywhere) = (&world.basic_shape(), world.point());
        let edge =
            at_the_edge(&mut world, &anywhere.into(), position(shape), |p| shape.overlaps(p));
        let point =
            edge.filter(|_| world.rng.one_in(2)).map_or(anywhere, |ends| position(&ends[1]));
        let distance = shape.distance(point).unwrap();
        assert!(shape.overlaps(Sphere::new(point, distance)), "{shape:?} {point}");

        let within = |margin| Solid::new(shape).is_within(margin, &Solid::new(point));
        let (distance, slack) = (f64::from(distance), both_slacks(shape, &point.into()));
        if in_range {
            assert!(within(distance + slack), "too near: {shape:?} {point}");
        }
        if in_range && distance > 0.0 {
            let least = (distance * (1.0 - 3.0 * U) - slack).max(0.0);
            assert!(least == 0.0 || !within(least), "too far: {shape:?} {point}");
        }
    }
}

#[test]
fn a_sphere_of_the_distance_reaches_across_a_gap_that_f64_rounds_away() {
    let wall = Aabb::new([1e-15, -1.0, -1.0], [1.0; 3]);
    let shapes: [Shape; 3] =
        [wall.into(), Obb::from(wall).into(), Sphere::new([2e-15, 0.0, 0.0], 1e-15).into()];
    for (shape, x) in shapes.iter().flat_map(|shape| [(shape, -1.0), (shape, -1e3)]) {
        let distance = shape.distance([x, 0.0, 0.0]).unwrap();
        assert_eq!(distance, f32::next_up(-x));
        assert!(shape.overlaps(Sphere::new([x, 0.0, 0.0], distance)));
    }
}
