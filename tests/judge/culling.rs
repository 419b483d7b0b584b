//! Culling, plane by plane.

use std::array::from_fn;

use cullet::{Containment, DepthRange, Frustum, Shape};

use crate::bounds::cull_slack;
use crate::common::{Form, World};
use crate::exact::{Exact, Vector, exact, negated};
use crate::solid::Solid;
use crate::{at_the_edge, worlds};

/// The points with `normal · p + offset >= 0`.
type HalfSpace = (Vector, Exact);

/// A frustum from a matrix or from planes, and what it should be.
fn frustum(world: &mut World) -> Option<(Frustum, Vec<HalfSpace>)> {
    if world.rng.one_in(2) {
        let count = world.rng.pick(&[1, 6, 32]);
        let planes = world.planes(count);
        let halves = planes.iter().map(|plane| (plane.normal.map(exact), exact(-plane.distance)));
        return Some((Frustum::from_planes(&planes).ok()?, halves.collect()));
    }
    let matrix = world.view_projection();
    let (depth, low) = world.rng.pick(&[(DepthRange::ZeroToOne, 0), (DepthRange::NegOneToOne, 1)]);
    let frustum = Frustum::from_view_projection(&matrix, depth).ok()?;
    let clip = |(row, sign, w): (usize, i32, i32)| {
        let entry = |j: usize| {
            &(&exact(matrix[4 * j + row]) * &exact(sign)) + &(&exact(matrix[4 * j + 3]) * &exact(w))
        };
        (from_fn(entry), entry(3))
    };
    let sides = [(0, 1, 1), (0, -1, 1), (1, 1, 1), (1, -1, 1), (2, 1, low), (2, -1, 1)];
    Some((frustum, sides.map(clip).to_vec()))
}

fn judge(frustum: &Frustum, halves: &[HalfSpace], shape: &Shape, in_range: bool) {
    let solid = Solid::new(shape);
    let kept = |margin| halves.iter().all(|(normal, offset)| solid.reaches(normal, offset, margin));
    let leaves = |margin| {
        halves.iter().any(|(normal, offset)| solid.reaches(&negated(normal), &-offset, margin))
    };
    let right = match frustum.classify(shape) {
        Containment::Outside => !kept(0.0),
        Containment::Inside => !leaves(0.0),
        Containment::Crossing => !in_range || kept(cull_slack(shape)) && leaves(cull_slack(shape)),
    };
    assert!(right, "{:?}: {shape:?} {frustum:?}", frustum.classify(shape));
}

#[test]
fn culling_drops_nothing_and_stays_within_its_bound() {
    let mut judged = 0;
    for (mut world, in_range) in worlds(6000) {
        let Some((frustum, halves)) = frustum(&mut world) else { continue };
        for form in Form::BASIC {
            for class in [Containment::Outside, Containment::Inside] {
                let (shape, start) = (world.shape(form), world.point().lerp(world.center, 0.6));
                let test = |shape: &Shape| {
                    (frustum.classify(shape) == class) == (class == Containment::Inside)
                };
                for shape in at_the_edge(&mut world, &shape, start, test).into_iter().flatten() {
                    judge(&frustum, &halves, &shape, in_range);
                    judged += 1;
                }
            }
            let wild = world.nasty(form);
            if wild.is_valid() {
                judge(&frustum, &halves, &wild, false);
            }
        }
    }
    assert!(judged > 10_000);
}
