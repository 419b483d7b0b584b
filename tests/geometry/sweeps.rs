//! Times of impact, normals and sliding.

use cullet::{Aabb, Circle, Obb, Ray, Rect, Shape, Sphere, Sweep};
use glam::{Quat, Vec3};

use crate::assert_close;
use crate::common::{Form, Probe, Rng, World, grazing, placed, position};

type Mover = fn(Vec3, f32, Vec3) -> Sweep;

/// A sphere and a cube, from their centre, half size and motion.
const MOVERS: [Mover; 2] = [
    |center, half, delta| Sweep::sphere(Sphere::new(center, half), delta),
    |center, half, delta| Sweep::aabb(Aabb::new(center - half, center + half), delta),
];

/// Shapes whose top is at the origin.
fn floors() -> [Shape; 6] {
    [
        Aabb::new([-9.0, -4.0, -9.0], [9.0, 0.0, 9.0]).into(),
        Aabb::new([-9.0, 0.0, -9.0], [9.0, 0.0, 9.0]).into(),
        Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, 0.0, f32::INFINITY]).into(),
        Obb::new([0.0, -2.0, 0.0], [9.0, 2.0, 9.0], Quat::from_rotation_y(0.5)).into(),
        Obb::new([0.0, -2.0, 0.0], [2.0, 9.0, 9.0], [0.0, 0.0, 1.0, 1.0]).into(),
        Sphere::new([0.0, -8.0, 0.0], 8.0).into(),
    ]
}

#[test]
fn a_sweep_from_contact_hits_at_once_unless_it_slides_along_or_away() {
    let (away, along, into) = (Vec3::new(1.0, 1.0, 0.0), Vec3::X, Vec3::new(1.0, -0.001, 0.0));
    for (floor, mover) in floors().iter().flat_map(|floor| MOVERS.map(|mover| (floor, mover))) {
        for height in [1.0, 0.75] {
            for delta in [away, along, Vec3::ZERO, into, -Vec3::Y] {
                let sweep = mover(Vec3::Y * height, 1.0, delta);
                assert_eq!(sweep.hit(floor), Some(0.0), "{sweep:?} {floor:?}");
                assert_close(sweep.normal(floor).unwrap(), [0.0, 1.0, 0.0]);
                let stopped = (delta.y < 0.0).then_some(0.0);
                assert_eq!(sweep.sliding().hit(floor), stopped, "{sweep:?} {floor:?}");
            }
        }
    }
}

#[test]
fn a_sweep_hits_at_once_whatever_it_barely_overlaps() {
    let mut judged = 0;
    for seed in 0..3000 {
        let mut world = World::varied(seed);
        let (mover, delta) = (world.any_shape(), world.delta());
        let sweep = Sweep::new(&mover, delta);
        let form = world.rng.pick(&Form::ALL);
        let shape = grazing(&mut world, form, &Probe::Overlap(mover.clone()));
        if let Some(shape) = &shape.filter(|shape| shape.overlaps(&mover)) {
            assert_eq!(sweep.hit(shape), Some(0.0), "{sweep:?} {shape:?}");
            judged += 1;
        }
    }
    assert!(judged > 1000);
}

#[test]
fn the_angle_that_counts_as_gliding_is_the_same_at_any_speed() {
    for mover in MOVERS {
        for speed in [1e-6, 1.0, 1e6] {
            let sweep = |dip: f32| mover(Vec3::Y, 1.0, Vec3::new(1.0, -dip, 0.0) * speed).sliding();
            assert_eq!([0.9e-6, 1.1e-6].map(|dip| sweep(dip).hit(&floors()[2])), [None, Some(0.0)]);
        }
    }
}

#[test]
fn a_falling_shape_lands_on_top_however_fast_it_is() {
    for (floor, mover) in floors().iter().flat_map(|floor| MOVERS.map(|mover| (floor, mover))) {
        for speed in [4.0, 8.0, 1e9] {
            let sweep = mover(Vec3::Y * 5.0, 1.0, -Vec3::Y * speed);
            for sweep in [&sweep, &sweep.sliding()] {
                let t = sweep.hit(floor).unwrap();
                assert_close(sweep.path().at(t), [0.0, 1.0, 0.0]);
                assert_close(sweep.normal(floor).unwrap(), [0.0, 1.0, 0.0]);
                assert_eq!(sweep.with_t_max(t * 0.999).hit(floor), None);
            }
        }
    }
}

#[test]
fn a_sphere_rolls_round_the_edges_and_corners_of_a_box() {
    let cube = Aabb::new([-1.0; 3], [1.0; 3]);
    let ball =
        |y, z| Sweep::sphere(Sphere::new([-5.0, y, z], 1.0), Vec3::X).with_t_max(f32::INFINITY);
    for cube in &[Shape::from(cube), Obb::from(cube).into()] {
        assert_eq!(ball(1.8, 1.8).hit(cube), None);
        assert_close([ball(1.6, 0.0).hit(cube).unwrap()], [3.2]);
        assert_close(ball(1.6, 0.0).normal(cube).unwrap(), [-0.8, 0.6, 0.0]);
        assert_close([ball(1.48, 1.64).hit(cube).unwrap()], [3.4]);
        assert_close(ball(1.48, 1.64).normal(cube).unwrap(), [-0.6, 0.48, 0.64]);
    }
    let block = Sweep::aabb(cube, -Vec3::X * 10.0);
    let ball = Sphere::new([-5.0, 1.6, 0.0], 1.0);
    assert_close([block.hit(ball).unwrap()], [0.32]);
    assert_close(block.normal(ball).unwrap(), [0.8, -0.6, 0.0]);
}

#[test]
fn an_edge_faces_a_shape_that_arrives_and_gives_way_to_one_that_starts_there() {
    let ledge = Aabb::new([1.0, -9.0, -9.0], [9.0, -1.0, 9.0]);
    let normal = |start, delta| MOVERS[1](start, 1.0, delta).normal(ledge).map(Vec3::from);
    let (shallow, steep) = (Vec3::new(2.0, -1.0, 0.0), Vec3::new(1.0, -2.0, 0.0));
    assert_eq!([shallow, steep].map(|way| normal(-way, way)), [-Vec3::X, Vec3::Y].map(Some));
    assert_eq!([shallow, steep].map(|way| normal(Vec3::ZERO, way)), [Vec3::Y, -Vec3::X].map(Some));
    assert_eq!(normal(Vec3::ZERO, Vec3::new(2.0, 1.0, 0.0)), Some(Vec3::Y));
}

#[test]
fn the_normal_between_two_points_opposes_the_motion() {
    for x in [0.0, 4.0] {
        let point = Sphere::new([x, 0.0, 0.0], 0.0);
        assert_eq!(Ray::new(Vec3::ZERO, Vec3::X * 2.0).normal(point), Some([-1.0, 0.0, 0.0]));
    }
}

#[test]
fn a_swept_box_counts_its_offset_once() {
    let cube = |x: f32| Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]);
    let sweep = Sweep::aabb(cube(10.0), Vec3::X).with_t_max(f32::INFINITY);
    for target in &[Shape::from(cube(20.0)), Obb::from(cube(20.0)).into()] {
        assert_eq!((sweep.hit(target), sweep.normal(target)), (Some(9.0), Some([-1.0, 0.0, 0.0])));
    }
}

#[test]
fn a_shape_slides_out_of_one_with_the_same_centre() {
    let cube = Aabb::new([-2.0; 3], [2.0; 3]);
    for shape in &[Shape::from(cube), Obb::from(cube).into(), Sphere::new([0.0; 3], 2.0).into()] {
        for mover in MOVERS {
            assert_eq!(mover(Vec3::ZERO, 1.0, Vec3::X).sliding().hit(shape), None, "{shape:?}");
        }
    }
}

#[test]
fn in_two_dimensions_normals_lie_in_the_plane_and_walls_stop_a_slide() {
    let walls: [Shape; 5] = [
        Rect::new([5.0, -9.0], [7.0, 9.0]).into(),
        Rect::new([5.0, -9.0], [5.0, 9.0]).into(),
        Obb::new_2d([6.0, 0.0], [9.0, 1.0], std::f32::consts::FRAC_PI_2).into(),
        Obb::new_2d([5.0, 0.0], [9.0, 0.0], std::f32::consts::FRAC_PI_2).into(),
        Circle::new([7.0, 0.0], 2.0).into(),
    ];
    let (floor, delta) = (Rect::new([2.0, -3.0], [9.0, -1.0]), Vec3::X * 8.0);
    let movers = [
        Sweep::aabb(Rect::new([-1.0; 2], [1.0; 2]), delta),
        Sweep::sphere(Circle::new([0.0; 2], 1.0), delta),
    ];
    for wall in &walls {
        assert_close(Ray::new([0.0; 3], delta).normal(wall).unwrap(), [-1.0, 0.0, 0.0]);
        for sweep in movers.iter().flat_map(|sweep| [sweep.clone(), sweep.sliding()]) {
            assert_close([sweep.hit(wall).unwrap()], [0.5]);
            assert_close(sweep.normal(wall).unwrap(), [-1.0, 0.0, 0.0]);
            assert_eq!(sweep.sliding().hit(floor), None);
        }
    }
    let sunk = Sweep::sphere(Circle::new([5.5, 0.0], 1.0), Vec3::ZERO);
    assert_eq!(sunk.normal(&walls[0]), Some([-1.0, 0.0, 0.0]));
}

#[test]
fn a_sliding_shape_is_stopped_far_from_the_origin_and_however_small() {
    for (mover, half) in MOVERS.into_iter().flat_map(|mover| [(mover, 0.0), (mover, 0.5)]) {
        for (start, thickness) in [(0.0, 0.0), (1e6, 0.0), (1e6, 1.0)] {
            let wall = Aabb::new([start + 4.0, -9.0, -9.0], [start + 4.0 + thickness, 9.0, 9.0]);
            let sweep = mover(Vec3::X * start, half, Vec3::new(8.0, 1.0, 0.0)).sliding();
            for wall in &[Shape::from(wall), Obb::from(wall).into()] {
                assert_eq!(sweep.normal(wall), Some([-1.0, 0.0, 0.0]), "{sweep:?} {wall:?}");
            }
        }
    }
}

/// The mover's height is a rounded sum, as in a game, so it is often a step inside the floor.
#[test]
fn a_sliding_shape_crosses_seams_and_is_stopped_by_a_low_step() {
    let mut rng = Rng::new(1);
    for _ in 0..2000 {
        let corner = rng.vector() * Vec3::new(rng.pick(&[1.0, 1e4]), 3.0, 1.0);
        let (half, turned) = (rng.range(0.1, 0.9), rng.one_in(2));
        let tile = |index: f32, rise: f32| {
            let min = corner + Vec3::new(2.0 * index, rise - 1.0, -2.0);
            let tile = Aabb::new(min, corner + Vec3::new(2.0 * index + 2.0, rise, 2.0));
            let size = Vec3::from(tile.size());
            let obb =
                Obb::new(tile.center(), [2.0, size.y / 2.0, size.x / 2.0], [0.0, 1.0, 0.0, 1.0]);
            if turned { obb.into() } else { Shape::from(tile) }
        };
        for mover in MOVERS {
            let delta = Vec3::new(7.0, 0.0, rng.range(-1.0, 1.0));
            let sweep = mover(corner + Vec3::new(1.0, half, 0.0), half, delta).sliding();
            for tile in &[0.0, 1.0, 2.0, 3.0].map(|index| tile(index, 0.0)) {
                assert_eq!(sweep.hit(tile), None, "{sweep:?} {tile:?}");
            }
            let step = &tile(2.0, 1e-4);
            assert!(sweep.normal(step).is_some_and(|normal| normal[0] < 0.0), "{sweep:?} {step:?}");
        }
    }
}

#[test]
fn a_sliding_shape_at_the_origin_is_forgiven_the_rounding_of_its_size() {
    let tile = Aabb::new([2.0, -3.0, -9.0], [9.0, -1.0, 9.0]);
    for mover in MOVERS {
        let stopped = |half| mover(Vec3::ZERO, half, Vec3::X * 4.0).sliding().hit(tile).is_some();
        assert_eq!([1f32.next_up(), 1.0 + 1e-6].map(stopped), [false, true]);
    }
}

#[test]
fn a_sliding_sphere_crosses_the_seams_of_a_ramp() {
    let mut rng = Rng::new(2);
    for _ in 0..2000 {
        let (rotation, origin, radius) = (rng.rotation(), rng.vector() * 50.0, rng.range(0.1, 0.9));
        let place = |x, y| origin + rotation * Vec3::new(x, y, 0.0);
        let ball = Sphere::new(place(0.0, 0.5 + radius), radius);
        let sweep = Sweep::sphere(ball, rotation * Vec3::X * 7.0).sliding();
        for tile in [0.0, 2.0, 4.0].map(|x| Obb::new(place(x, 0.0), [1.0, 0.5, 2.0], rotation)) {
            assert_eq!(sweep.hit(tile), None, "{sweep:?} {tile:?}");
        }
    }
}

#[test]
fn a_normal_separates_the_shapes_and_opposes_the_motion() {
    let mut judged = 0;
    for seed in 0..20_000 {
        let mut world = World::new(seed);
        let (start, half, mover) = (world.point(), world.length(), world.rng.pick(&MOVERS));
        let shape = &match world.rng.below(3) {
            0 => Shape::from(world.sphere()),
            1 => world.aabb().into(),
            _ => world.obb().into(),
        };
        let delta = (position(shape) + world.rng.vector() * 10.0 - start) * 2.0;
        let sweep = mover(start, half, delta);
        let Some(t) = sweep.hit(shape).filter(|&t| t > 0.0) else { continue };
        let (normal, contact) = (Vec3::from(sweep.normal(shape).unwrap()), sweep.path().at(t));
        assert_close([normal.length()], [1.0]);
        assert!(normal.dot(delta.normalize()) < 1e-5, "{sweep:?} {shape:?}");
        // Lifted off along a true normal, the mover can go any way that does not descend.
        let (lifted, (u, v)) = (Vec3::from(contact) + normal * 0.01, normal.any_orthonormal_pair());
        for way in [u, -u, v, -v, u + v, u - v] {
            assert_eq!(mover(lifted, half, way).hit(shape), None, "{sweep:?} {shape:?}");
        }
        if normal.dot(delta.normalize()) < -0.3 && half > 0.1 {
            assert_eq!(sweep.sliding().hit(shape), Some(t), "{sweep:?} {shape:?}");
        }
        assert_eq!(sweep.normal(placed(shape, Vec3::splat(1e4))), None);
        judged += 1;
    }
    assert!(judged > 10_000);
}
