//! Rays and sweeps: their times, points and normals.

use std::fmt::Debug;

use cullet::{Impact, Ray, Shape, Sweep};
use glam::{DVec3, Vec3};

use crate::judge::{Pair, Solid, U, are_apart, as_box, gap, rounding, wide};
use crate::seeds;
use crate::tally::Tally;
use crate::world::{Shown, World};

/// A path without end is judged this far.
const FAR: f32 = 1024.0;

/// Judges the answer for the first of `shapes` moving by `t * delta`, up to `t_max`, while both also
/// move by `t * drift`.
pub fn judge(
    tally: &mut Tally,
    shapes: [&Shape; 2],
    (delta, t_max): (DVec3, f32),
    drift: DVec3,
    found: Option<Impact>,
    case: &dyn Debug,
) {
    let Some(Impact { t, point, normal, .. }) = found else {
        let way = delta * f64::from(t_max.min(FAR));
        let [a, b] = Pair::new(shapes, way.length(), 0.0).swept(DVec3::ZERO, way).solids;
        return tally.holds("no miss", are_apart(&a, &b, 0.0), case);
    };
    let is_sound = t.is_finite() && t.is_sign_positive() && t <= t_max && wide(point).is_finite();
    tally.holds("finite and in range", is_sound, case);
    if !tally.is_unit(normal, case) || !is_sound {
        return;
    }
    let (way, normal) = (delta * f64::from(t), wide(normal));
    let start = Pair::new(shapes, way.length(), 0.0);
    let (then, bound) = (start.swept(way, way), start.bound() + 16.0 * U * way.length());
    let ([a, b], bound) = (&then.solids, bound + f64::MIN_POSITIVE);
    tally.within("near at t", gap(a, b).most, bound, case);
    if t == 0.0 {
        return judge_start(tally, shapes, normal, case);
    }
    let before = start.swept(DVec3::ZERO, way * (1.0 - 4.0 * U));
    tally.holds("never late", before.is_shallow(normal), case);
    let off = |solid| gap(&Solid::new(point).moved(drift * f64::from(-t)), solid).most;
    let bound = bound + 4.0 * U * drift.length() * f64::from(t);
    tally.within("point on the shape", off(b), bound + rounding(point), case);
    tally.within("point on the mover", off(a), 2.0 * bound + rounding(point), case);
    // The contract gives a normal no accuracy of its own, so it is held to that of a manifold's.
    let across = 8.0 * U * (a.diagonal() + b.diagonal()) + bound + then.depth_bound(0.0);
    tally.within("normal parts them", a.overlap(b, normal), across, case);
    if before.is_2d {
        tally.holds("normal in the plane", normal.z == 0.0, case);
    }
}

/// How many of its axes have a length, if it is a box.
fn dimensions(shape: &Shape) -> Option<usize> {
    let obb = as_box(shape)?;
    let axes = obb.transform.chunks(3).zip(obb.local.size());
    Some(axes.filter(|&(column, size)| size > 0.0 && column != [0.0; 3]).count())
}

fn judge_start(tally: &mut Tally, shapes: [&Shape; 2], normal: DVec3, case: &dyn Debug) {
    let depth = shapes[0].contact(shapes[1], 0.0).map_or(0.0, |it| it.depth().abs().into());
    let pair = Pair::new(shapes, 0.0, depth);
    // A sphere or a box that lies in the plane or the line of a flat box gets a way out within it.
    let are_plain = shapes.iter().all(|it| matches!(it, Shape::Sphere(_)) || as_box(it).is_some());
    let flat = 1..if pair.is_2d { 2 } else { 3 };
    if are_plain && shapes.into_iter().filter_map(dimensions).any(|count| flat.contains(&count)) {
        return;
    }
    let ([a, b], least) = (&pair.solids, pair.depth());
    let bound = 2.0 * pair.depth_bound(least) + pair.cut_off() + rounding([0.0; 3]);
    tally.within("shortest way out", a.overlap(b, normal) - least, bound, case);
}

/// Where a mover starts, from a place on its path, and the path.
fn path(world: &mut World) -> (Vec3, Vec3, f32) {
    let delta = world.vector() * world.rng.pick(&[0.0, 1.0, 4.0, 4.0, 4.0, 16.0, 1e3]);
    let t_max = world.rng.pick(&[1.0, 1.0, 2.0, f32::INFINITY]);
    (delta * -world.rng.pick(&[0.0, 0.5, 0.5, 0.75, 1.0]), delta, t_max)
}

/// One place at random, and two between which the answer changes.
fn places(world: &mut World, mover: &Shape, hits: impl Fn(&Shape) -> bool) -> Vec<Shape> {
    let anywhere = mover.translated(world.center + world.vector() * 0.5);
    world.edge(mover, hits).into_iter().flatten().chain([anywhere]).collect()
}

#[test]
fn sweeps_are_true() {
    let mut tally = Tally::default();
    for seed in seeds(1960) {
        let mut world = World::new(seed);
        let ([a, b], (back, delta, t_max)) = (world.pair(), path(&mut world));
        world.center += back;
        let sweep = |a: &Shape| Sweep::new(a, delta).with_t_max(t_max);
        for a in places(&mut world, &a, |a| sweep(a).hit(&b).is_some()) {
            let (sweep, found) = (sweep(&a), sweep(&a).impact(&b));
            let case = (Shown(&a), Shown(&b), delta, t_max, found);
            let parts = sweep.hit(&b).zip(sweep.normal(&b));
            tally.holds("calls agree", parts == found.map(|it| (it.t, it.normal)), &case);
            judge(&mut tally, [&a, &b], (wide(delta), t_max), DVec3::ZERO, found, &case);
        }
    }
    tally.finish(&[("no miss", 1200), ("never late", 1200), ("shortest way out", 400)]);
}

fn ray_from(point: &Shape, direction: Vec3) -> Ray {
    Ray::new(point.bounds().min, direction)
}

#[test]
fn rays_are_true() {
    let mut tally = Tally::default();
    for seed in seeds(1960) {
        let mut world = World::new(seed);
        let ([_, b], (back, delta, t_max)) = (world.pair(), path(&mut world));
        world.center += back;
        let ray = |a: &Shape| ray_from(a, delta).with_t_max(t_max);
        for a in places(&mut world, &Vec3::ZERO.into(), |a| ray(a).hit(&b).is_some()) {
            let (ray, found) = (ray(&a), ray(&a).impact(&b));
            let case = (ray, Shown(&b), found);
            if let Some(impact) =
                found.filter(|it| it.t == 0.0 && b.distance(ray.origin) == Some(0.0))
            {
                tally.holds("starts inside", impact.point == ray.origin, &case);
            }
            let parts = ray.hit(&b).zip(ray.normal(&b));
            tally.holds("calls agree", parts == found.map(|it| (it.t, it.normal)), &case);
            judge(&mut tally, [&a, &b], (wide(delta), t_max), DVec3::ZERO, found, &case);
        }
    }
    tally.finish(&[("no miss", 1000), ("never late", 800), ("shortest way out", 200)]);
}

#[test]
fn a_line_is_in_a_shape_from_its_entry_to_its_exit() {
    let mut tally = Tally::default();
    for seed in seeds(980) {
        let mut world = World::new(seed);
        let ([_, b], delta) = (world.pair(), world.vector() * 4.0);
        world.center += delta * world.rng.pick(&[-1.0, 0.0, 1.0]);
        let passes = |a: &Shape| ray_from(a, delta).entry_exit(&b);
        for a in places(&mut world, &Vec3::ZERO.into(), |a| passes(a).is_some()) {
            let (case, delta) = ((ray_from(&a, delta), Shown(&b), passes(&a)), wide(delta));
            let far = delta * f64::from(FAR);
            let whole = Pair::new([&a, &b], far.length(), 0.0);
            let Some([entry, exit]) = passes(&a) else {
                let [line, shape] = whole.swept(-far, far).solids;
                tally.holds("no miss", are_apart(&line, &shape, 0.0), &case);
                continue;
            };
            tally.holds("in order", entry <= exit, &case);
            for (t, outwards) in [(entry, -1.0), (exit, 1.0)] {
                if t.abs() < FAR {
                    let way = delta * f64::from(t);
                    let then = Pair::new([&a, &b], way.length(), 0.0).swept(way, way);
                    let bound = then.bound() + 16.0 * U * way.length() + f64::MIN_POSITIVE;
                    tally.within("near", gap(&then.solids[0], &then.solids[1]).most, bound, &case);
                    let past = way + delta * outwards * 4.0 * U * f64::from(t.abs());
                    let beyond = whole.swept(past, far * outwards);
                    tally.holds("clear beyond", beyond.is_shallow(delta * outwards), &case);
                }
            }
        }
    }
    tally.finish(&[("no miss", 500), ("clear beyond", 1200)]);
}

#[test]
fn no_cast_misses_at_any_scale() {
    let mut tally = Tally::default();
    for seed in seeds(1960) {
        let mut world = World::extreme(seed);
        let ([a, b], delta, is_ray) = (world.pair(), world.vector() * 2.0, world.rng.one_in(3));
        world.center -= delta / 2.0;
        let a = if is_ray { Vec3::ZERO.into() } else { a };
        let hits = |a: &Shape| match is_ray {
            true => ray_from(a, delta).with_t_max(1.0).hit(&b).is_some(),
            false => Sweep::new(a, delta).hit(&b).is_some(),
        };
        if let Some([_, miss]) = world.edge(&a, hits) {
            let case = (Shown(&miss), Shown(&b), delta, is_ray);
            judge(&mut tally, [&miss, &b], (wide(delta), 1.0), DVec3::ZERO, None, &case);
        }
    }
    tally.finish(&[("no miss", 1000)]);
}
