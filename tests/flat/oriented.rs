//! World bounds and the narrow phase, against the scalar tests.

use cullet::{Aabb, Aabbs, Obb, Queries, Shape};
use glam::{Quat, Vec3};

use crate::common::{Form, Order, Probe, Table, World};
use crate::common::{check, edge, numbered, placed, position, stepped, store};

#[test]
fn world_bounds_have_the_bits_of_the_scalar_ones() {
    let mut bounds = Aabbs::new();
    for len in (0..=70).chain([255, 256, 257, 700, 3]) {
        let mut world = if len % 4 == 0 { World::extreme(len) } else { World::varied(len) };
        let shape = |_| match world.rng.one_in(3) && len % 2 == 1 {
            true => world.nasty(Form::Obb),
            false => world.shape(Form::Obb),
        };
        let shapes: Vec<_> = (0..len).map(shape).collect();
        let (obbs, table) = (store::<Obb>(&shapes), Table::<Obb>::new(&shapes, 1));
        let (start, probes) = (world.rng.below(shapes.len() + 1), world.probes(1));
        let sources = [(obbs.range(..), 0), (table.columns().range(start as u32..), start)];
        for (source, start) in sources {
            let expected: Vec<_> = shapes[start..].iter().map(Shape::bounds).collect();
            bounds.refill_bounds(source);
            let bits = bytemuck::cast::<Aabb, [u32; 6]>;
            assert!(bounds.iter().map(bits).eq(expected.iter().copied().map(bits)));
            let objects: Vec<_> = (0..).zip(expected.into_iter().map(Shape::from)).collect();
            check(bounds.query(), &objects, &probes, Order::ById);
        }
    }
}

/// Moves the second box of each pair to some distance from touching, from one step to far beyond
/// the kernel's doubt, and filters the pairs.
fn check_pairs(make: impl Fn(&mut World) -> [Obb; 2]) {
    let mut outcomes = [0; 2];
    for seed in 0..40 {
        let mut world = if seed % 5 == 0 { World::extreme(seed) } else { World::varied(seed) };
        let mut shapes = Vec::new();
        for _ in 0..100 {
            let [a, b] = make(&mut world).map(Shape::from);
            let (start, way) = (position(&a), world.rng.vector() * world.scale);
            let at = |t: f32| placed(&b, start + way * t);
            let t = edge(0.0, 3.0, |t| a.overlaps(at(t))).map_or(1.0, |ends| ends[0]);
            let b = at(stepped(t, world.rng.pick(&[-1, 1]) << world.rng.below(22)));
            outcomes[usize::from(a.overlaps(&b))] += 1;
            shapes.extend([a, b]);
        }
        let pairs = (0..100).flat_map(|k| [[2 * k, 2 * k + 1], [2 * k + 1, 2 * k], [k, k]]);
        let probes = [Probe::Pairs(pairs.collect())];
        check(store::<Obb>(&shapes).query(), &numbered(&shapes), &probes, Order::ById);
    }
    assert!(outcomes.iter().all(|&count| count > 500), "misses and hits: {outcomes:?}");
}

#[test]
fn pairs_of_turned_mirrored_and_flat_boxes_agree() {
    check_pairs(|world| [world.obb(), world.obb()]);
}

#[test]
fn pairs_of_upright_boxes_agree() {
    check_pairs(|world| {
        [(); 2].map(|()| Obb::new(world.point(), world.half_size(), Quat::IDENTITY))
    });
}

#[test]
fn pairs_of_parallel_and_nearly_parallel_boxes_agree() {
    check_pairs(|world| {
        let rotation = world.rng.rotation();
        let tilt = world.rng.vector() * world.rng.pick(&[0.0, 1e-7, 1e-6, 1e-5, 1e-3]);
        let tilted = rotation * Quat::from_vec4(tilt.extend(1.0));
        [rotation, tilted].map(|rotation| Obb::new(world.point(), world.half_size(), rotation))
    });
}

#[test]
fn pairs_of_needles_that_cross_at_a_small_angle_agree() {
    check_pairs(|world| {
        let (rotation, tilt) = (world.rng.rotation(), world.rng.vector() * 4e-4);
        let twist = Quat::from_rotation_x(world.rng.range(0.0, 3.0));
        let needle = Vec3::new(1.0, 1e-5, 1e-5) * world.scale;
        [rotation, rotation * Quat::from_vec4(tilt.extend(1.0)) * twist]
            .map(|rotation| Obb::new(Vec3::ZERO, needle, rotation))
    });
}

#[test]
fn pairs_of_needles_side_by_side_agree() {
    check_pairs(|world| {
        let mut half = Vec3::splat(1e-6 * world.scale);
        half[world.rng.below(3)] = world.scale;
        [Obb::new(Vec3::ZERO, half, world.rng.rotation()); 2]
    });
}

#[test]
fn pairs_of_sheared_and_slightly_sheared_boxes_agree() {
    check_pairs(|world| [world.sheared(), world.obb()]);
    check_pairs(|world| {
        [world.obb(), world.obb()].map(|mut obb| {
            let shear = world.rng.pick(&[3e-7, 9e-7, 3e-6, 1e-4]);
            obb.transform[..9].iter_mut().for_each(|v| *v *= 1.0 + world.rng.range(-shear, shear));
            obb
        })
    });
}

#[test]
fn pairs_with_an_infinite_box_agree() {
    check_pairs(|world| {
        let mut endless = world.obb();
        endless.local.max[world.rng.below(3)] = f32::INFINITY;
        endless.local.min[world.rng.below(3)] = f32::NEG_INFINITY;
        [endless, world.obb()]
    });
}
