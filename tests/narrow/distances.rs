//! `distance` and `closest`.

use cullet::{Shape, Sphere};

use crate::judge::{Pair, Solid, U, gap, rounding, wide};
use crate::seeds;
use crate::tally::Tally;
use crate::world::{Shown, World};

fn judge(tally: &mut Tally, a: &Shape, b: &Shape) {
    let closest = a.closest(b).unwrap();
    let (case, distance) = ((Shown(a), Shown(b), closest), f64::from(closest.distance));
    let is_finite = distance.is_finite() && closest.points.iter().all(|&p| wide(p).is_finite());
    tally.holds("finite", is_finite, &case);
    if !is_finite {
        return;
    }
    let same = [a.distance(b), b.distance(a)] == [Some(closest.distance); 2];
    tally.holds("symmetry", same, &case);

    let pair = Pair::new([a, b], 0.0, distance);
    let truth = gap(&pair.solids[0], &pair.solids[1]);
    if truth.most <= 1e-24 * pair.size {
        tally.holds("zero in overlap", distance == 0.0, &case);
    }
    let bound = pair.bound() + 3.0 * U * distance + f64::MIN_POSITIVE;
    let error = (truth.most.max(0.0) - distance).max(distance - truth.least.max(0.0));
    tally.within(if distance > 0.0 { "distance" } else { "no distance" }, error, bound, &case);

    let [p, q] = closest.points;
    for (point, solid) in [p, q].into_iter().zip(&pair.solids) {
        let off = gap(&Solid::new(point), solid).most;
        tally.within("point on its shape", off, bound + rounding(point), &case);
    }
    let error = (wide(p).distance(wide(q)) - distance).abs();
    tally.within("points that far apart", error, bound + rounding(p) + rounding(q), &case);
}

#[test]
fn distances_and_closest_points_are_true() {
    let mut tally = Tally::default();
    for seed in seeds(3920) {
        let [a, b] = World::new(seed).placed_pair();
        judge(&mut tally, &a, &b);
    }
    tally.finish(&[("distance", 1200), ("zero in overlap", 1200)]);
}

#[test]
fn they_are_true_of_shapes_that_barely_touch() {
    let mut tally = Tally::default();
    for seed in seeds(980) {
        let mut world = World::new(seed);
        let [a, b] = world.pair();
        world.edge(&a, |a| a.overlaps(&b)).iter().flatten().for_each(|a| judge(&mut tally, a, &b));
    }
    tally.finish(&[("finite", 1400)]);
}

#[test]
fn a_sphere_as_large_as_the_distance_from_a_point_overlaps() {
    let mut tally = Tally::default();
    for seed in seeds(4900) {
        let mut world = World::new(seed);
        let ([_, shape], point) = (world.pair(), world.center + world.vector() * 3.0);
        let ball = Sphere::new(point, shape.distance(point).unwrap());
        let promise = if ball.radius > 0.0 { "outside" } else { "inside" };
        tally.holds(promise, shape.overlaps(ball), &(Shown(&shape), ball));
    }
    tally.finish(&[("outside", 3000)]);
}
