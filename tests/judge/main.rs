//! The scalar tests against exact arithmetic: no false miss, and no false hit beyond the bounds of
//! `docs/contract.md`.
//!
//! Bisection finds two neighbouring floats between which the library's answer changes, and both
//! are judged. The judge shares no formula with the library: it measures every gap with one
//! general algorithm, on numbers that never round.

#[path = "../common/mod.rs"]
mod common;

mod bounds;
mod casts;
mod culling;
mod exact;
mod overlaps;
mod solid;
mod transforms;

use common::{World, edge, placed};
use cullet::Shape;
use glam::Vec3;

/// Worlds inside the exact range, and every fourth one outside it, where only misses are judged.
fn worlds(count: u64) -> impl Iterator<Item = (World, bool)> {
    (0..count).map(|seed| match seed % 4 {
        0 => (World::extreme(seed), false),
        _ => (World::varied(seed), true),
    })
}

/// `shape` at the last place that passes `test` and at the first that does not, going from `start`
/// along a random axis.
fn at_the_edge(
    world: &mut World,
    shape: &Shape,
    start: Vec3,
    test: impl Fn(&Shape) -> bool,
) -> Option<[Shape; 2]> {
    let axis = world.rng.below(3);
    let at = |value: f32| {
        let mut target = start;
        target[axis] = value;
        placed(shape, target)
    };
    let far = start[axis] + world.scale * world.rng.pick(&[-2.0, 2.0]);
    let ends = edge(start[axis], far, |value| test(&at(value)))?.map(at);
    ends.iter().all(Shape::is_valid).then_some(ends)
}
