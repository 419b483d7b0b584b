//! Building hulls.

use std::f64::consts::TAU;

use cullet::{Aabb, Error, Hull, Ray, Shape};
use glam::{DVec3, Vec3};

use crate::judge::{Solid, are_apart, gap};
use crate::rng::Rng;
use crate::seeds;
use crate::world::{World, cube};

fn vertices(points: impl IntoIterator<Item = Vec3>) -> Vec<[f32; 3]> {
    Hull::new(points).unwrap().vertices().to_vec()
}

fn grid(sides: [usize; 3]) -> impl Iterator<Item = Vec3> {
    let place = move |i| [i % sides[0], i / sides[0] % sides[1], i / sides[0] / sides[1]];
    (0..sides.iter().product()).map(move |i| place(i).map(|v| v as f32).into())
}

/// Every one of these is a corner, for up to some thousands.
fn polygon(count: usize, z: f32) -> impl Iterator<Item = Vec3> {
    let angles = (0..count).map(move |i| TAU * i as f64 / count as f64);
    angles.map(move |angle| Vec3::new(angle.cos() as f32, angle.sin() as f32, z))
}

/// Spread evenly over the unit sphere.
fn globe(count: usize) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |i| {
        let (z, angle) = ((2 * i + 1) as f64 / count as f64 - 1.0, 2.399963229728653 * i as f64);
        (DVec3::new(angle.cos(), angle.sin(), 0.0) * (1.0 - z * z).sqrt()).with_z(z).as_vec3()
    })
}

#[test]
fn points_inside_or_on_faces_and_edges_are_no_vertices() {
    for (sides, count) in [([10, 10, 10], 8), ([30, 1, 30], 4), ([1, 50, 1], 2), ([1, 1, 1], 1)] {
        let slanted = |p: Vec3| Vec3::new(p.x + p.y, p.y - 2.0 * p.z, p.x + p.y + 3.0 * p.z);
        for scale in [2f32.powi(-140), 2f32.powi(-20), 1.0, 2f32.powi(100)] {
            let twice = || grid(sides).chain(grid(sides));
            assert_eq!(vertices(twice().map(|p| p * scale)).len(), count, "{sides:?} {scale}");
            assert_eq!(vertices(twice().map(|p| slanted(p) * scale)).len(), count, "{sides:?}");
        }
    }
    assert_eq!(vertices([Vec3::ZERO, -Vec3::ZERO]).len(), 1);
    let square = Hull::new([[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [1.0, 1.0], [0.0, 2.0]]).unwrap();
    assert_eq!(square.vertices(), [[0.0; 3], [0.0, 2.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0]]);
}

/// Solid, flat or on a line, perhaps on a grid, and then turned and rounded.
fn cloud(world: &mut World) -> Vec<Vec3> {
    let squeeze = world.rng.pick(&[[1.0; 3], [1.0, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1e-3, 1e-7]]);
    let (turn, count) = (world.rng.rotation(), world.rng.pick(&[3, 5, 12, 40, 100]));
    (0..count).map(|_| world.center + turn * (world.vector() * Vec3::from(squeeze))).collect()
}

#[test]
fn a_hull_holds_its_points_in_whatever_order_they_come() {
    let (mut corners, mut probes) = (0, 0);
    for seed in seeds(245) {
        let mut world = World::new(seed);
        let mut points = cloud(&mut world);
        let hull = Hull::new(points.iter().copied()).unwrap();
        let (shape, kept) = (Shape::from(&hull), hull.vertices());
        assert!(kept.is_sorted_by(|a, b| a < b), "{points:?}");
        assert!(kept.iter().all(|&vertex| points.contains(&vertex.into())), "{points:?}");

        let solid = Solid::around(kept);
        for &point in &points {
            assert!(shape.overlaps(point), "{point:?} of {points:?}");
            let is_left_out = !kept.contains(&point.to_array());
            let is_outside = is_left_out && are_apart(&Solid::new(point), &solid, 0.0);
            assert!(!is_outside, "{point:?} of {points:?}");
        }
        for i in (0..kept.len()).filter(|_| kept.len() > 1).take(8) {
            let others = Solid::around(&[&kept[..i], &kept[i + 1..]].concat());
            assert!(are_apart(&Solid::new(kept[i]), &others, 0.0), "{:?} of {points:?}", kept[i]);
            corners += 1;
        }
        // A fault in its faces or edges would lead a search to the wrong vertex.
        for _ in 0..4 {
            let probe = world.center + world.rng.vector() * 2.0 * world.scale;
            let truth = gap(&Solid::new(probe), &solid).most;
            let error = (f64::from(shape.distance(probe).unwrap()) - truth).abs();
            assert!(error <= 3e-6 * f64::from(world.scale), "{probe:?} from {points:?}");
            probes += usize::from(truth > 0.0);
        }

        points.extend_from_within(..2);
        world.rng.shuffle(&mut points);
        assert_eq!(vertices(points.iter().copied()), kept, "{points:?}");
    }
    assert!(corners > 1000 && probes > 800, "{corners} {probes}");
}

#[test]
fn no_points_and_points_that_are_not_finite_are_refused() {
    assert!(matches!(Hull::new(Vec::<Vec3>::new()), Err(Error::Degenerate(_))));
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        for place in 0..24 {
            let mut points = cube();
            points[place / 3][place % 3] = bad;
            assert!(matches!(Hull::new(points), Err(Error::NotFinite(_))), "{points:?}");
        }
    }
}

fn is_too_many(points: impl IntoIterator<Item = Vec3>) -> bool {
    matches!(Hull::new(points), Err(Error::TooMany { limit: Hull::MAX_VERTICES, .. }))
}

#[test]
fn the_limit_counts_vertices_and_not_points() {
    let limit = Hull::MAX_VERTICES;
    let inner = || globe(20_000).map(|point| point * 0.9);
    assert_eq!(vertices(inner().chain(globe(limit))).len(), limit);
    assert!(is_too_many(globe(limit + 1)));
    assert_eq!(vertices(polygon(limit, 0.0)).len(), limit);
    assert!(is_too_many(polygon(limit + 1, 0.0)));
    assert_eq!(vertices(inner().chain(cube())).len(), 8);
}

#[test]
fn a_million_points_on_a_sphere_are_refused() {
    assert!(is_too_many(globe(1_000_000)));
}

#[test]
fn a_prism_on_a_polygon_of_2000_corners_is_as_round_as_that() {
    let hull = Hull::new(polygon(2000, -1.0).chain(polygon(2000, 1.0))).unwrap();
    assert_eq!(hull.vertices().len(), 4000);
    let (prism, mut rng) = (Shape::from(&hull), Rng::new(1));
    for side in polygon(97, 0.0) {
        let height = Vec3::Z * rng.range(-0.9, 0.9);
        assert!((prism.distance(side * 3.0 + height).unwrap() - 2.0).abs() < 3e-6);
        assert!((prism.distance(side * 4.0 + Vec3::Z * 5.0).unwrap() - 5.0).abs() < 3e-6);
        assert!((Ray::new(side * 3.0 + height, -side).hit(&prism).unwrap() - 2.0).abs() < 4e-6);
    }
    let manifold = prism.contact(Aabb::new([-5.0; 3], [5.0, 5.0, -0.99]), 0.0).unwrap();
    assert_eq!((manifold.normal, manifold.points().len()), ([0.0, 0.0, 1.0], 4));
    assert!((manifold.depth() - 0.01).abs() < 1e-5);
    let middle: Vec3 = manifold.points().iter().map(|it| Vec3::from(it.point) / 4.0).sum();
    assert!(middle.truncate().length() < 0.3, "{manifold:?}");
}
