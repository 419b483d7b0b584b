//! Whole tiles are culled in passes of their own, which give up if any object is in doubt. So these
//! tiles hold one grazing object each, among others that are clear.

use cullet::{DepthRange, Frustum, Plane, Queries, Shape};
use glam::Vec3;

use crate::common::{Expected, Order, Probe, Stored, Table, World};
use crate::common::{grazing, numbered, placed, store};

for_each_store!(one_grazing_object_in_a_tile_agrees_with_the_reference);

/// A camera whose planes mirror each other, nearly do, or do not.
fn camera(world: &mut World) -> Frustum {
    let exact = Frustum::from_view_projection(&world.view_projection(), DepthRange::ZeroToOne);
    let error = world.rng.pick(&[0.0, 0.0, 1e-7, 5e-7, 2e-6, 1e-5, 0.1]);
    let turned = |plane: Plane| {
        Plane::new(Vec3::from(plane.normal) + world.rng.vector() * error, plane.distance)
    };
    let mut planes: Vec<_> = exact.unwrap().planes().map(turned).collect();
    let extra = world.rng.pick(&[0, 0, 0, 1, 2, 4]);
    planes.extend(world.planes(extra));
    Frustum::from_planes(&planes).unwrap()
}

/// The same box of space, seen from `distance` away, so that the planes' offsets are large and
/// cancel.
fn from_afar(world: &mut World, distance: f32) -> Frustum {
    let rotation = world.rng.rotation();
    let [right, up, ahead] = Vec3::AXES.map(|axis| rotation * axis);
    let (eye, edge) = (world.center - ahead * distance, world.scale * 0.5);
    let slope = world.rng.pick(&[edge / distance, 1.0]);
    // A wide view is shifted, so that only one side passes through the world.
    let eye = if slope == 1.0 { eye - right * distance } else { eye };
    let side = |axis: Vec3| Plane::from_point_normal(eye, ahead * slope + axis);
    let end = |way: Vec3| Plane::from_point_normal(world.center - way * edge, way);
    let planes = [side(right), side(-right), side(up), side(-up), end(ahead), end(-ahead)];
    Frustum::from_planes(&planes.map(Result::unwrap)).unwrap()
}

fn one_grazing_object_in_a_tile_agrees_with_the_reference<T: Stored>() {
    let mut outcomes = [0; 2];
    for seed in 0..1200 {
        // The doubt of cancelling offsets must keep in proportion, however small the world.
        let tiny = World { scale: 1e-9, ..World::new(seed) };
        let mut world = if seed < 600 { World::varied(seed) } else { tiny };
        let distance = world.scale * world.rng.pick(&[1.0, 30.0, 1000.0]);
        let frustum =
            if seed % 3 == 0 { from_afar(&mut world, distance) } else { camera(&mut world) };
        let probes = [Probe::Cull(frustum.into())];
        let Some(shape) = grazing(&mut world, T::FORM, &probes[0]) else { continue };
        outcomes[usize::from(probes[0].matches(&shape))] += 1;

        let others: Vec<_> = (0..8).map(|_| placed(world.shape(T::FORM), world.point())).collect();
        let mut shapes: Vec<Shape> = others.into_iter().cycle().take(256).collect();
        shapes[world.rng.below(256)] = shape;
        let expected = Expected::new(&numbered(&shapes), &probes);
        expected.check(store::<T>(&shapes).query(), Order::ById);
        expected.check(Table::<T>::new(&shapes, 1).columns().query(), Order::ById);
    }
    assert!(outcomes.iter().all(|&count| count > 60), "misses and hits: {outcomes:?}");
}
