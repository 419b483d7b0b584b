//! `overlaps` and `is_within`, on both sides of the float at which their answer changes.

use cullet::{Obb, Shape};
use glam::{Quat, Vec3};

use crate::judge::{EPSILON, Pair, U, are_apart, gap};
use crate::seeds;
use crate::tally::Tally;
use crate::world::{Shown, World};

fn judge(tally: &mut Tally, mut world: World, is_in_range: bool) {
    let [a, b] = world.pair();
    let distance = world.scale * world.rng.pick(&[0.0, 0.0, 0.0, 1e-4, 0.5]);
    let Some([hit, miss]) = world.edge(&a, |a| a.is_within(&b, distance)).filter(|_| b.is_valid())
    else {
        return;
    };
    for (a, answer) in [(&hit, true), (&miss, false)] {
        let case = (Shown(a), Shown(&b), distance);
        let agrees = distance > 0.0 || (a.overlaps(&b) == answer && b.overlaps(a) == answer);
        tally.holds("symmetry", agrees && b.is_within(a, distance) == answer, &case);

        let (pair, limit) = (Pair::new([a, &b], 0.0, distance.into()), f64::from(distance));
        let [first, second] = &pair.solids;
        if !answer {
            tally.holds("no miss", are_apart(first, second, distance), &case);
        } else if is_in_range {
            let excess = gap(first, second).most - limit;
            if distance == 0.0 {
                tally.within("overlap", excess, pair.bound() + f64::MIN_POSITIVE, &case);
            } else {
                let bound = limit * EPSILON + pair.bound() + 4.0 * U * pair.size;
                tally.within("within", excess, bound, &case);
            }
        }
    }
}

#[test]
fn nothing_is_missed_and_a_false_hit_is_near() {
    let mut tally = Tally::default();
    seeds(4900).for_each(|seed| judge(&mut tally, World::new(seed), true));
    tally.finish(&[("no miss", 3500), ("overlap", 2000), ("within", 1400)]);
}

#[test]
fn nothing_is_missed_at_any_scale() {
    let mut tally = Tally::default();
    seeds(2450).for_each(|seed| judge(&mut tally, World::extreme(seed), false));
    tally.finish(&[("no miss", 1500)]);
}

/// No face and no pair of edges gives the direction between two corners.
#[test]
fn turned_boxes_are_as_far_apart_as_their_corners() {
    for seed in seeds(200) {
        let World { mut rng, scale, .. } = World::new(seed);
        let turn = rng.rotation();
        let other = turn * Quat::from_vec4((rng.vector() * 0.1).extend(1.0)).normalize();
        let (half, step) = (Vec3::splat(scale), turn * Vec3::splat(scale));
        let a = Shape::from(Obb::new(-step, half, turn));
        let b = Obb::new(step + other * half, half, other);
        let distance = scale * 3f32.sqrt();
        assert!(a.is_within(b, distance * 1.00001), "{a:?} {b:?}");
        assert!(!a.is_within(b, distance * 0.99999), "{a:?} {b:?}");
    }
}
