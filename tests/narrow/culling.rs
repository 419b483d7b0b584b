//! `Frustum::keeps`, `Frustum::classify` and `bounds`.

use cullet::{Containment, Frustum, Plane, Shape};
use glam::DVec3;

use crate::judge::{EPSILON, Solid, U, is_below, wide};
use crate::seeds;
use crate::tally::Tally;
use crate::world::{Shown, World};

/// Every fourth is outside the range in which false hits are bounded.
fn worlds() -> impl Iterator<Item = (World, bool)> {
    seeds(2940).map(|seed| match seed % 4 {
        0 => (World::extreme(seed), false),
        _ => (World::new(seed), true),
    })
}

#[test]
fn a_shape_is_dropped_only_behind_a_plane_and_is_inside_only_in_front() {
    let mut tally = Tally::default();
    for (mut world, is_in_range) in worlds() {
        let [shape, _] = world.pair();
        let normal = world.vector() / world.scale * world.rng.pick(&[1.0, 0.01, 3.0]);
        let plane = Plane::new(normal, normal.dot(world.center));
        let Ok(frustum) = Frustum::from_planes(&[plane]) else { continue };
        let (normal, level) = (wide(normal), plane.distance);

        if let Some([kept, dropped]) = world.edge(&shape, |shape| frustum.keeps(shape)) {
            let case = (Shown(&kept), Shown(&dropped), plane);
            tally.holds("no miss", is_below(&Solid::new(&dropped), normal, level, true), &case);
            let classes = [&kept, &dropped].map(|it| frustum.classify(it) == Containment::Outside);
            tally.holds("calls agree", classes == [false, true], &case);
            let solid = Solid::new(&kept);
            let (m, s) = solid.magnitudes(&kept);
            let behind = (f64::from(level) - solid.reach(normal)) / normal.length();
            if is_in_range {
                let is_plain = matches!(kept, Shape::Sphere(_) | Shape::Aabb(_) | Shape::Obb(_));
                let slack = if is_plain { 4.0 } else { 16.0 } * EPSILON * m;
                tally.within("kept", behind, slack + 2.0 * U * s, &case);
            }
        }
        let crosses = |shape: &Shape| frustum.classify(shape) != Containment::Inside;
        if let Some([_, inside]) = world.edge(&shape, crosses) {
            let is_in_front = is_below(&Solid::new(&inside), -normal, -level, true);
            tally.holds("inside", is_in_front, &(Shown(&inside), plane));
        }
    }
    tally.finish(&[("no miss", 2000), ("kept", 1500), ("inside", 2000)]);
}

#[test]
fn bounds_hold_their_shape_and_little_more() {
    let mut tally = Tally::default();
    for (mut world, is_in_range) in worlds() {
        let shape = world.pair()[0].translated(world.center);
        if !shape.is_valid() {
            continue;
        }
        let (solid, bounds) = (Solid::new(&shape), shape.bounds());
        let case = (Shown(&shape), bounds);
        for (k, axis) in DVec3::AXES.into_iter().enumerate() {
            for (outwards, side) in [(axis, bounds.max[k]), (-axis, -bounds.min[k])] {
                tally.holds("hold", is_below(&solid, outwards, side, false), &case);
                let excess = f64::from(side) - solid.reach(outwards);
                if is_in_range && matches!(shape, Shape::Capsule(_) | Shape::Triangle(_)) {
                    tally.holds(
                        "least",
                        !is_below(&solid, outwards, side.next_down(), false),
                        &case,
                    );
                } else if is_in_range {
                    let bound = 12.0 * U * solid.magnitudes(&shape).0 + 2e-38;
                    tally.within("tight", excess, bound, &case);
                }
            }
        }
    }
    tally.finish(&[("hold", 15_000), ("least", 3000), ("tight", 8000)]);
}
