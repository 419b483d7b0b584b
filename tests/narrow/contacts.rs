//! `contact`: whether there is a manifold, and its normal, depth and points.

use cullet::{Cylinder, Shape, Triangle};

use crate::judge::{Pair, Solid, gap, rounding, wide};
use crate::seeds;
use crate::tally::Tally;
use crate::world::{Shown, World};

fn judge(tally: &mut Tally, a: &Shape, b: &Shape, margin: f32) {
    let found = a.contact(b, margin);
    let case = (Shown(a), Shown(b), margin, found);
    tally.holds("exists if within", found.is_some() == a.is_within(b, margin), &case);
    let Some(manifold) = found else { return };
    let points = manifold.points();
    let is_finite = points.iter().all(|it| it.depth.is_finite() && wide(it.point).is_finite());
    tally.holds("finite points", is_finite && !points.is_empty(), &case);
    if !tally.is_unit(manifold.normal, &case) || !is_finite || points.is_empty() {
        return;
    }
    let differ = (0..points.len()).all(|i| points[..i].iter().all(|it| it.id != points[i].id));
    tally.holds("ids differ", differ, &case);
    if [a, b].iter().any(|shape| matches!(shape, Shape::Sphere(_))) {
        tally.holds("one point on a sphere", points.len() == 1 && points[0].id == 0, &case);
    }

    let (normal, depth) = (wide(manifold.normal), f64::from(manifold.depth()));
    let pair = Pair::new([a, b], 0.0, depth.abs());
    let ([first, second], bound) = (&pair.solids, pair.depth_bound(depth) + f64::MIN_POSITIVE);
    if pair.is_2d {
        tally.holds("normal in the plane", normal.z == 0.0, &case);
    }
    let along = first.overlap(second, normal);
    tally.within("depth along the normal", (along - depth).abs(), bound, &case);
    let least = pair.depth();
    // Only a search that was cut off gets its allowance for the points.
    let cut_off = if depth - least > bound { pair.cut_off() } else { 0.0 };
    if least > 0.0 && pair.cut_off() > 0.0 {
        tally.within("least depth in a round shape", depth - least, bound + pair.cut_off(), &case);
    } else {
        tally.within("least depth", depth - least, bound, &case);
    }

    for contact in points {
        let (half, own) = (f64::from(contact.depth) / 2.0, rounding([contact.depth, 0.0, 0.0]));
        let bound = pair.bound() + 3.0 * own + f64::MIN_POSITIVE;
        tally.within("within the margin", -2.0 * half - f64::from(margin), bound, &case);
        for (solid, step) in [(first, -half), (second, half)] {
            let off = gap(&Solid::new(contact.point).moved(normal * step), solid).most;
            let slant = (2.0 * half.abs() + first.radius + second.radius) / 32.0;
            let bound = bound + 4.0 * pair.slop + slant + cut_off + 6.0 * rounding(contact.point);
            tally.within("point on each shape", off, bound, &case);
        }
    }
}

#[test]
fn manifolds_are_true_at_any_depth() {
    let mut tally = Tally::default();
    for seed in seeds(4900) {
        let mut world = World::new(seed);
        let [a, b] = world.placed_pair();
        let margin = world.scale * world.rng.pick(&[0.0, 0.02, 1.0]);
        let [a, b] = if world.rng.one_in(2) { [a, b] } else { [b, a] };
        judge(&mut tally, &a, &b, margin);
    }
    let round = ("least depth in a round shape", 400);
    tally.finish(&[("least depth", 2000), round, ("normal in the plane", 500)]);
}

#[test]
fn manifolds_are_true_where_they_begin() {
    let mut tally = Tally::default();
    for seed in seeds(1960) {
        let mut world = World::new(seed);
        let [a, b] = world.pair();
        let distance = world.scale * world.rng.pick(&[0.0, 0.0, 0.02]);
        let margin = distance.max(world.scale * world.rng.pick(&[0.0, 0.0, 0.05]));
        for a in world.edge(&a, |a| a.is_within(&b, distance)).iter().flatten() {
            judge(&mut tally, a, &b, margin);
        }
    }
    tally.finish(&[("least depth", 1500)]);
}

#[test]
fn points_lie_on_an_edge_that_runs_askew_along_a_cylinder() {
    let mut tally = Tally::default();
    let log = Cylinder::new([0.0; 3], [1.0, 0.0, 0.0], 0.2, 1.0).into();
    for step in 1..=20 {
        let z = 0.01 * step as f32;
        let blade = Triangle::new([-2.0, 0.99, -z], [2.0, 0.99, z], [0.0, 3.0, 0.0]).into();
        judge(&mut tally, &blade, &log, 0.02);
        judge(&mut tally, &log, &blade, 0.02);
    }
    tally.finish(&[("point on each shape", 120)]);
}

#[test]
fn a_normal_is_of_unit_length_at_any_scale() {
    let mut tally = Tally::default();
    for seed in seeds(4900) {
        let [a, b] = World::extreme(seed).placed_pair();
        let found = a.contact(&b, 0.0);
        let case = (Shown(&a), Shown(&b), found);
        tally.holds("exists if within", found.is_some() == a.overlaps(&b), &case);
        if let Some(manifold) = found {
            tally.is_unit(manifold.normal, &case);
            let mut numbers = manifold.points().iter().flat_map(|it| [it.point, [it.depth; 3]]);
            tally.holds("no NaN", numbers.all(|it| !wide(it).is_nan()), &case);
        }
    }
    tally.finish(&[("unit normal", 1500)]);
}
