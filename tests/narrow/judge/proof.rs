//! Misses, in arithmetic that never rounds.

use glam::DVec3;

use super::double::{Double, Point};
use super::gap::gap_until;
use super::{AXES, Solid};
use crate::exact::{Exact, Vector, dot, exact};

fn vector(vector: DVec3) -> Vector {
    vector.to_array().map(exact)
}

fn number(value: Double) -> Exact {
    let part = |part: f64| exact(if part.is_normal() { part } else { 0.0 });
    &part(value.0) + &part(value.1)
}

/// No less than the root of `above / below`, which is near `guess`.
fn root(above: &Exact, below: &Exact, guess: Double, size: f64) -> Exact {
    let padded = [0.0, 1e-29, 1e-26].into_iter().map(|pad| number(guess + (pad * size).into()));
    padded.into_iter().find(|root| &(root * root) * below >= *above).expect("a root near the guess")
}

/// No less than `direction · p` for any point of `solid`.
fn reach(solid: &Solid, direction: Point) -> Exact {
    let greatest = |along: &Vector, points: &[DVec3]| {
        let heights = points.iter().map(|&point| dot(along, &vector(point)));
        heights.reduce(|a, b| if b > a { b } else { a }).unwrap()
    };
    let (along, length) = (direction.0.map(number), direction.length());
    let (local, square) =
        ([0, 1, 2].map(|k| dot(&along, &vector(solid.linear.col(k)))), dot(&along, &along));
    let mut terms = vec![
        greatest(&local, &solid.locals),
        greatest(&along, &[solid.translation]),
        greatest(&along, &solid.path),
        &exact(solid.radius) * &root(&square, &exact(1.0), length, length.0),
    ];
    if let Some(drum) = solid.drum {
        let (axis, unit) = (vector(drum.axis), Point::from(drum.axis).unit());
        let (below, height) = (dot(&axis, &axis), dot(&axis, &along));
        let (upwards, cosine) = (&height * &height, unit.dot(direction));
        let outwards = &(&square * &below) - &upwards;
        let cosine = if cosine.0 < 0.0 { -cosine } else { cosine };
        let sine = unit.cross(direction).length();
        terms.push(&exact(drum.half_height) * &root(&upwards, &below, cosine, length.0));
        terms.push(&exact(drum.radius) * &root(&outwards, &below, sine, length.0));
    }
    terms.into_iter().sum()
}

/// Whether `direction · p` is less than `level` for all points of `solid`, or else at most equal.
pub fn is_below(solid: &Solid, direction: DVec3, level: f32, strictly: bool) -> bool {
    let (reach, level) = (reach(solid, direction.into()), exact(level));
    reach < level || (!strictly && reach == level)
}

/// Whether some axis proves the solids to be more than `distance` apart.
pub fn are_apart(a: &Solid, b: &Solid, distance: f32) -> bool {
    let proves = |axis: Point| {
        let length = root(
            &dot(&axis.0.map(number), &axis.0.map(number)),
            &exact(1.0),
            axis.length(),
            axis.length().0,
        );
        [reach(a, -axis), reach(b, axis), &exact(distance) * &length].into_iter().sum::<Exact>()
            < exact(0.0)
    };
    // Bounds can be apart by a single subnormal float, which is too little for the search.
    let found = gap_until(a, b, |gap| gap.least > gap.most.midpoint(distance.into()));
    proves(found.axis) || AXES.iter().any(|&axis| proves(axis.into()))
}

#[test]
fn touching_is_not_apart_and_one_float_is() {
    let barrel = Solid::new(cullet::Cylinder::new([0.0; 3], [0.0, 3.0, 0.0], 1.0, 5.0));
    assert!(!are_apart(&barrel, &Solid::new([3.0, 0.5, 4.0]), 0.0));
    assert!(are_apart(&barrel, &Solid::new([3f32.next_up(), 0.5, 4.0]), 0.0));
    assert!(!are_apart(&barrel, &Solid::new([6.0, 0.5, 8.0]), 5.0));
    assert!(are_apart(&barrel, &Solid::new([6.0, 0.5, 8.0]), 5f32.next_down()));
}
