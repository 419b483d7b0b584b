//! Bounds that must hold a shape.

use std::array::from_fn;

use cullet::{Aabb, Obb, Shape, Sphere};
use glam::{DMat3, Vec3};

use crate::bounds::{E, U, wide};
use crate::common::{Form, Stored};
use crate::exact::{Exact, Vector, determinant, dot, exact, negated, scaled, sum};
use crate::solid::Solid;
use crate::worlds;

#[test]
fn transformed_boxes_hold_every_corner_and_little_more() {
    for (mut world, in_range) in worlds(8000) {
        let wild = world.rng.one_in(3);
        let obb = Obb::of(&if wild { world.nasty(Form::Obb) } else { world.shape(Form::Obb) });
        if !obb.is_valid() {
            assert_eq!(obb.bounds(), Aabb::EMPTY);
            continue;
        }
        let (solid, bounds) = (Solid::new(obb), obb.local.transformed(&obb.transform));
        for (i, sign) in (0..3).flat_map(|i| [(i, 1.0), (i, -1.0)]) {
            let end = if sign > 0.0 { bounds.max[i] } else { -bounds.min[i] };
            let axis = from_fn(|k| exact(if k == i { sign } else { 0.0 }));
            let tight = dot(&solid.farthest(&axis), &axis);
            assert!(end == f32::INFINITY || exact(end) >= tight, "too small: {obb:?}");
            if in_range && !wild {
                let term = |j: usize| {
                    let scale = f64::from(obb.transform[3 * j + i]) * sign;
                    (scale * f64::from(obb.local.min[j])).max(scale * f64::from(obb.local.max[j]))
                };
                let terms = (0..3).map(|j| term(j).abs()).sum::<f64>();
                let bound = 12.0 * U * (terms + f64::from(obb.transform[9 + i]).abs()) + 2e-38;
                assert!(exact(end) <= &tight + &exact(bound), "too large: {obb:?}");
            }
        }
    }
}

/// The least `f64` that is no shorter than `vector`, or zero.
fn length_above(vector: &Vector) -> Exact {
    let (square, mut bits) = (dot(vector, vector), [1e-200, 1e200].map(f64::to_bits));
    while bits[1] - bits[0] > 1 {
        let middle = bits[0].midpoint(bits[1]);
        let length = exact(f64::from_bits(middle));
        bits[usize::from(&length * &length >= square)] = middle;
    }
    if square.sign().is_eq() { square } else { exact(f64::from_bits(bits[1])) }
}

/// Whether `radius` times the matrix stretches no unit vector beyond `limit`: all principal minors
/// of `limit² - radius² MᵀM` are at least zero.
fn stretches_within(columns: &[Vector], radius: f32, limit: &Exact) -> bool {
    let columns: Vec<_> = columns.iter().map(|column| scaled(column, &exact(radius))).collect();
    let entry = |i: usize, j: usize| {
        &(if i == j { limit * limit } else { exact(0) }) - &dot(&columns[i], &columns[j])
    };
    let minor = |choice: usize| {
        let chosen = || (0..3).filter(move |k| choice >> k & 1 == 1);
        determinant(&chosen().map(|i| chosen().map(|j| entry(i, j)).collect()).collect::<Vec<_>>())
    };
    limit.sign().is_ge() && (1..8).all(|choice| minor(choice).sign().is_ge())
}

#[test]
fn transformed_spheres_hold_the_ellipsoid_and_little_more() {
    for (mut world, in_range) in worlds(4000) {
        let (local, transform) = (world.sphere(), Obb::of(&world.shape(Form::Obb)).transform);
        let ball = local.transformed(&transform).unwrap();
        let columns: [Vector; 4] = from_fn(|j| from_fn(|i| exact(transform[3 * j + i])));
        let step = |center, j: usize| sum(&center, &scaled(&columns[j], &exact(local.center[j])));
        let error = sum(&(0..3).fold(columns[3].clone(), step), &negated(&ball.center.map(exact)));

        let room = &exact(ball.radius) - &length_above(&error);
        assert!(stretches_within(&columns[..3], local.radius, &room), "{local:?} {transform:?}");

        let linear = DMat3::from_cols_array(&from_fn(|k| f64::from(transform[k]).abs()));
        let terms =
            linear * wide(local.center).abs() + wide(Vec3::from_slice(&transform[9..])).abs();
        let rounding = 2.0 * U * wide(ball.center).length() + 2.0 * E * terms.element_sum();
        let least = (f64::from(ball.radius) - rounding) / 1.005;
        let loose = least > 0.0 && stretches_within(&columns[..3], local.radius, &exact(least));
        assert!(!(in_range && loose), "too large: {local:?} {transform:?}");
    }
}

#[test]
fn bounds_of_spheres_are_the_least_that_hold_them() {
    for (mut world, _) in worlds(4000) {
        let (ball, k) = (world.sphere(), world.rng.below(3));
        let (center, radius, bounds) = (exact(ball.center[k]), exact(ball.radius), ball.bounds());
        let (low, high) = (&center - &radius, &center + &radius);
        assert!(exact(bounds.min[k]) <= low && low < exact(bounds.min[k].next_up()), "{ball:?}");
        assert!(
            exact(bounds.max[k].next_down()) < high && high <= exact(bounds.max[k]),
            "{ball:?}"
        );
    }
}

#[test]
fn shapes_around_points_contain_them() {
    let lopsided = vec![Vec3::new(-1e-10, 0.0, 0.0), Vec3::new(2e10, 0.0, 0.0)];
    let clouds = worlds(3000)
        .map(|(mut world, _)| (0..1 + world.rng.below(5)).map(|_| world.point()).collect());
    for points in clouds.chain([lopsided]) {
        let sphere = Sphere::from_points(points.iter().copied()).unwrap();
        let aabb = Aabb::from_points(points.iter().copied()).unwrap();
        for shape in [Shape::from(sphere), aabb.into()] {
            assert!(points.iter().all(|&point| shape.overlaps(point)), "{shape:?} {points:?}");
        }
    }
}
