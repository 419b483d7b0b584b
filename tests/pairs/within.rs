//! `Shape::is_within`, against distances found by projecting to and fro in `f64`.

use cullet::{Aabb, Obb, Shape, Sphere};
use glam::{DMat3, DVec3, Vec3};

use crate::common::{EVERYWHERE, Form, World};

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

/// The point of `shape` nearest to `point`. An oriented box must have right angles.
fn project(shape: &Shape, point: DVec3) -> DVec3 {
    match shape {
        Shape::Sphere(Sphere { center, radius }) => {
            wide(*center) + (point - wide(*center)).clamp_length_max(f64::from(*radius))
        }
        Shape::Aabb(aabb) => point.clamp(wide(aabb.min), wide(aabb.max)),
        Shape::Obb(Obb { local, transform }) => {
            let transform = transform.map(f64::from);
            let (axes, origin) =
                (DMat3::from_cols_slice(&transform), DVec3::from_slice(&transform[9..]));
            axes * (axes.inverse() * (point - origin)).clamp(wide(local.min), wide(local.max))
                + origin
        }
        _ => unreachable!("a new kind of shape"),
    }
}

/// No shape reaches farther along the unit vector `direction`.
fn support(shape: &Shape, direction: DVec3) -> f64 {
    let of_box = |aabb: &Aabb, along: DVec3| {
        (wide(aabb.min) * along).max(wide(aabb.max) * along).element_sum()
    };
    match shape {
        Shape::Sphere(sphere) => wide(sphere.center).dot(direction) + f64::from(sphere.radius),
        Shape::Aabb(aabb) => of_box(aabb, direction),
        Shape::Obb(Obb { local, transform }) => {
            let transform = transform.map(f64::from);
            of_box(local, DMat3::from_cols_slice(&transform).transpose() * direction)
                + DVec3::from_slice(&transform[9..]).dot(direction)
        }
        _ => unreachable!("a new kind of shape"),
    }
}

/// Bounds on the distance: the width of a slab between the two, and a segment that joins them.
fn distance(a: &Shape, b: &Shape) -> [f64; 2] {
    let on_b = (0..200).fold(DVec3::ZERO, |point, _| project(b, project(a, point)));
    let gap = on_b - project(a, on_b);
    let slab = gap.try_normalize().map_or(0.0, |across| -support(b, -across) - support(a, across));
    [slab, gap.length()]
}

fn solid(world: &mut World, form: Form) -> Shape {
    if form == Form::Obb { world.obb().into() } else { world.shape(form) }
}

#[test]
fn shapes_are_within_their_distance_and_not_within_less() {
    let mut world = World::new(1);
    for (first, second) in Form::BASIC.into_iter().flat_map(|a| Form::BASIC.map(|b| (a, b))) {
        let forms = [first, second];
        let mut judged = 0;
        for _ in 0..1000 {
            let (a, b) = (solid(&mut world, first), solid(&mut world, second));
            let [least, most] = distance(&a, &b);
            let enough = (most as f32).next_up();
            assert!(a.is_within(&b, enough), "{a:?} and {b:?} are {most} apart");
            let short = (least - 1e-5 * f64::from(world.scale)) as f32;
            if short > 0.0 {
                assert!(!a.is_within(&b, short), "{a:?} and {b:?} are {least} apart");
                judged += 1;
            }
        }
        assert!(judged > 900, "only {judged} of {forms:?} were apart");
    }
}

#[test]
fn nearness_is_mutual_grows_with_the_distance_and_includes_overlap() {
    for seed in 0..300 {
        let mut world = if seed % 3 == 0 { World::extreme(seed) } else { World::varied(seed) };
        for _ in 0..100 {
            let [a, b] = [(); 2].map(|()| {
                let form = world.rng.pick(&Form::ALL);
                if world.rng.one_in(8) { world.nasty(form) } else { world.shape(form) }
            });
            let distances = [0.0, 1e-6, 0.1, 0.5, 1.0, 3.0].map(|share| share * world.scale);
            let near = distances.map(|distance| a.is_within(&b, distance));
            assert_eq!(near, distances.map(|distance| b.is_within(&a, distance)), "{a:?} {b:?}");
            assert!(near.is_sorted() && near[0] == a.overlaps(&b), "{near:?}: {a:?} {b:?}");
            assert!(a.is_valid() && b.is_valid() || !near[5], "{a:?} {b:?}");
        }
    }
}

#[test]
fn an_exact_distance_counts_and_a_bad_one_does_not() {
    let cube = Shape::from(Aabb::new([0.0; 3], [1.0; 3]));
    let five_away: [Shape; 4] = [
        Aabb::new([4.0, 5.0, 0.0], [9.0; 3]).into(),
        Aabb::new([4.0, 5.0, f32::NEG_INFINITY], [f32::INFINITY; 3]).into(),
        Sphere::new([7.0, 9.0, 0.5], 5.0).into(),
        Obb::from(Aabb::new([6.0, 0.0, 0.0], [9.0; 3])).into(),
    ];
    for other in five_away {
        assert!(cube.is_within(&other, 5.0) && !cube.is_within(&other, 4.999), "{other:?}");
    }
    assert!(Shape::from(EVERYWHERE).is_within(EVERYWHERE, 1.0));
    for distance in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(!cube.is_within(&cube, distance));
    }
}
