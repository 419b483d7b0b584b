//! `Shape::impact` and `Velocity::bounds`.

use cullet::{Aabb, Capsule, Cylinder, Hull, Obb, Shape, Sphere, Triangle, Velocity};
use glam::{DVec3, Mat3, Vec3};

use crate::judge::{AXES, Pair, Solid, U, gap, rounding, wide};
use crate::tally::Tally;
use crate::world::{Shown, Style, World, columns, cube};
use crate::{casts, seeds};

/// At most one turn, about a pivot near `center`.
fn spinning(world: &mut World, center: Vec3) -> Velocity {
    let mut spin = world.rng.vector() * world.rng.pick(&[0.0, 1e-3, 0.3, 1.0, 3.6]);
    if world.style == Style::Planar {
        spin *= Vec3::Z;
    }
    let pivot = center + world.vector() * world.rng.pick(&[0.0, 1.0]);
    Velocity::new(world.vector() * world.rng.pick(&[0.0, 1.0, 4.0])).with_spin(spin, pivot)
}

#[test]
fn without_turning_it_is_a_sweep_of_the_relative_motion() {
    let mut tally = Tally::default();
    for seed in seeds(980) {
        let mut world = World::new(seed);
        let [a, b] = world.pair();
        let ways = [4.0, world.rng.pick(&[0.0, 1.0, 4.0])].map(|speed| world.vector() * speed);
        let [own, other] = ways.map(Velocity::new);
        world.center -= (ways[0] - ways[1]) * 0.6;
        for a in world.edge(&a, |a| a.impact(own, &b, other).is_some()).iter().flatten() {
            let found = a.impact(own, &b, other);
            let case = (Shown(a), ways[0], Shown(&b), ways[1], found);
            let (delta, drift) = (wide(ways[0]) - wide(ways[1]), wide(ways[1]));
            casts::judge(&mut tally, [a, &b], (delta, 1.0), drift, found, &case);
        }
    }
    tally.finish(&[("no miss", 700), ("never late", 500)]);
}

fn judge_turning(tally: &mut Tally, shapes: [&Shape; 2], velocities: [Velocity; 2], aim: f64) {
    let found = shapes[0].impact(velocities[0], shapes[1], velocities[1]);
    let case = (shapes.map(Shown), velocities, aim, found);
    let whole = shapes.map(Solid::new);
    let reach = [0, 1].map(|i| whole[i].extent(wide(velocities[i].pivot)));
    let ways = velocities.map(|velocity| wide(velocity.linear).length());
    let mut start = Pair::new(shapes, reach[0] + reach[1] + ways[0] + ways[1], 0.0);
    start.magnitude += ways[0] + ways[1];
    let at = |t: f64| {
        let mut pair = start.clone();
        pair.solids = [0, 1].map(|i| whole[i].at(&velocities[i], t));
        pair
    };

    let end = found.map_or(1.0, |it| f64::from(it.t) * (1.0 - 4.0 * U));
    let times = (0..=8).map(|step| end * f64::from(step) / 8.0).chain([aim]);
    if end > 0.0 {
        let way_out = found.map_or(DVec3::ZERO, |it| wide(it.normal));
        let is_clear = times.filter(|&t| t <= end).all(|t| at(t).is_shallow(way_out));
        tally.holds(if found.is_some() { "never late" } else { "no miss" }, is_clear, &case);
    }
    let Some(impact) = found.filter(|it| tally.is_unit(it.normal, &case)) else { return };
    let (t, [a, b]) = (f64::from(impact.t), at(impact.t.into()).solids);
    let path = t * (wide(velocities[0].linear) - wide(velocities[1].linear)).length();
    let bound = start.bound() + 16.0 * U * path + (reach[0] + reach[1]) / f64::from(1 << 18);
    tally.within("near at t", gap(&a, &b).most, bound, &case);
    let off = gap(&Solid::new(impact.point), &b).most;
    tally.within("point on the shape", off, bound + rounding(impact.point), &case);
    if t > 0.0 {
        let bound = bound + start.depth_bound(0.0);
        tally.within("normal parts them", a.overlap(&b, wide(impact.normal)), bound, &case);
    }
}

/// The two are placed so that their tips overlap by a little at some time, which may be all that they
/// ever touch.
#[test]
fn with_turning_it_is_never_late() {
    let mut tally = Tally::default();
    for seed in seeds(1470) {
        let mut world = World::new(seed);
        let [a, b] = world.pair();
        if world.style == Style::Ground && matches!(b, Shape::Aabb(_) | Shape::Obb(_)) {
            continue;
        }
        let center = world.center;
        let (own, mut other) = (spinning(&mut world, Vec3::ZERO), spinning(&mut world, center));
        if world.rng.one_in(2) {
            other = Velocity::default().with_spin([0.0; 3], center);
        }
        let aim = f64::from(world.rng.range(0.2, 1.0));
        let axis = wide(world.vector()).normalize_or(DVec3::X);
        let tips =
            [Solid::new(&a).at(&own, aim).tip(-axis), Solid::new(&b).at(&other, aim).tip(axis)];
        let sunk = world.scale * world.rng.pick(&[-1e-3, 1e-6, 1e-4, 1e-2, 0.3]);
        let place = (tips[1] - tips[0] - axis * f64::from(sunk)).as_vec3();
        let own = own.with_spin(own.angular, Vec3::from(own.pivot) + place);
        judge_turning(&mut tally, [&a.translated(place), &b], [own, other], aim);
    }
    tally.finish(&[("never late", 500), ("no miss", 100)]);
}

#[test]
fn a_tumbling_bullet_meets_a_trigger_of_no_thickness() {
    let (size, sheet) = (1e-3, Aabb::new([0.0, -1.0, -1.0], [0.0, 1.0, 1.0]));
    let grain = Hull::new(cube().map(|corner| corner * size)).unwrap();
    let bullets: [Shape; 5] = [
        Sphere::new([0.0; 3], 0.0).into(),
        Capsule::new([-size, 0.0, 0.0], [size, 0.0, 0.0], size).into(),
        Cylinder::new([0.0; 3], Vec3::X, size, size).into(),
        Obb::new([0.0; 3], [size; 3], [1.0, 2.0, 3.0, 4.0]).into(),
        (&grain).into(),
    ];
    let flattened = columns(Mat3::from_diagonal(Vec3::new(0.0, 1e3, 1e3)));
    let triggers: [Shape; 5] = [
        sheet.into(),
        Obb::from(sheet).into(),
        Triangle::new([0.0, -1.0, -1.0], [0.0, 1.0, -1.0], [0.0, 0.0, 1.0]).into(),
        Cylinder::new([0.0; 3], Vec3::X, 0.0, 1.0).into(),
        grain.placed(&flattened).into(),
    ];
    for (bullet, trigger) in bullets.iter().flat_map(|it| triggers.iter().map(move |to| (it, to))) {
        for (speed, spin) in [(40.0, 0.0), (40.0, 6.0), (1e6, 0.0), (1e6, 6.0), (40.0, 500.0)] {
            let start = Vec3::new(-10.0, 0.1, 0.2);
            let shot = Velocity::new(Vec3::X * speed).with_spin(Vec3::Z * spin, start);
            let found = bullet.translated(start).impact(shot, trigger, Velocity::default());
            let way = found.map_or(f32::NAN, |it| it.t * speed);
            let case = (Shown(bullet), Shown(trigger), shot, found);
            assert!((9.997..=10.00001).contains(&way), "{case:?}");
        }
    }
}

#[test]
fn a_velocity_bounds_all_that_a_shape_passes() {
    let mut tally = Tally::default();
    for seed in seeds(980) {
        let mut world = World::new(seed);
        let center = world.center;
        let (shape, velocity) = (world.pair()[0].translated(center), spinning(&mut world, center));
        let (solid, bounds) = (Solid::new(&shape), velocity.bounds(&shape));
        let sides = [0, 1, 2].map(|k| [bounds.max[k], -bounds.min[k]]);
        let rounding = 1e-15 * (solid.extent(DVec3::ZERO) + f64::from(world.scale));
        let holds = (0..=16).all(|step| {
            let then = solid.at(&velocity, f64::from(step) / 16.0);
            let mut sides = AXES.iter().zip(sides.as_flattened());
            sides.all(|(&axis, &side)| then.reach(axis) <= f64::from(side) + rounding)
        });
        let case = (Shown(&shape), velocity, bounds);
        tally.holds("holds", holds, &case);
        let widest = 4.0 * solid.extent(wide(velocity.pivot)) + wide(velocity.linear).length();
        let bound = widest + 64.0 * U * solid.magnitudes(&shape).0 + 1e-5 * f64::from(world.scale);
        tally.within("is not huge", wide(bounds.size()).max_element(), bound, &case);
    }
    tally.finish(&[("holds", 900)]);
}
