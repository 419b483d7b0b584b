//! Worked cases of kinds that collision libraries are known to get wrong.

use cullet::{Aabb, Capsule, Hull, Ray, Shape, Sphere, Sweep, Triangle};
use glam::Vec3;

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, 1e-6), "{found} is not {expected}");
}

/// The normal, once the depth is found to be as expected in either order.
#[track_caller]
fn way_out(a: impl Into<Shape>, b: impl Into<Shape>, depth: f32) -> Vec3 {
    let (a, b) = (a.into(), b.into());
    let manifolds = [a.contact(&b, 0.0).unwrap(), b.contact(&a, 0.0).unwrap()];
    for manifold in manifolds {
        assert!((manifold.depth() - depth).abs() < 1e-6, "{manifold:?}");
        assert!((Vec3::from(manifold.normal).length() - 1.0).abs() < 1e-6, "{manifold:?}");
    }
    manifolds[0].normal.into()
}

#[test]
fn capsules_that_are_parallel_or_of_no_length() {
    let post = Shape::from(Capsule::new([0.0; 3], [0.0, 4.0, 0.0], 1.0));
    for (low, high, gap) in [(1.0, 2.0, 1.0), (8.0, 9.0, 3.0), (2.0, 2.0, 1.0)] {
        let other = Shape::from(Capsule::new([3.0, low, 0.0], [3.0, high, 0.0], 1.0));
        assert_eq!([post.distance(&other), other.distance(&post)], [Some(gap); 2]);
        assert!((post.contact(&other, 4.0).unwrap().depth() + gap).abs() < 1e-6);
    }
}

#[test]
fn a_capsule_whose_axis_pierces_a_shape() {
    let floor = Triangle::new([-50.0, 0.0, -50.0], [50.0, 0.0, -50.0], [0.0, 0.0, 50.0]);
    let post = Capsule::new([0.0, -0.25, 0.0], [0.0, 2.0, 0.0], 0.5);
    assert_near(way_out(post, floor, 0.75), Vec3::Y);
    let spit = Capsule::new([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0], 0.5);
    let normal = way_out(spit, Aabb::new([-1.0; 3], [1.0; 3]), 1.5).abs();
    assert_near(normal, if normal.y > normal.z { Vec3::Y } else { Vec3::Z });
}

#[test]
fn a_sphere_whose_centre_is_inside() {
    let block = Aabb::new([-2.0, -1.0, -3.0], [2.0, 1.0, 3.0]);
    assert_near(way_out(Sphere::new([1.75, 0.0, 0.0], 0.5), block, 0.75), Vec3::X);
    let ball = Sphere::new([1.0, 2.0, 3.0], 1.0);
    way_out(ball, ball, 2.0);
}

#[test]
fn upright_capsules_that_barely_touch() {
    let upright = |x, radius| Shape::from(Capsule::new([x, 0.0, 0.0], [x, 2.0, 0.0], radius));
    for x in [3f32.next_down(), 3.0, 3f32.next_up()] {
        let found = upright(x, 1.0).contact(upright(0.0, 2.0), 0.0);
        assert!(found.is_some() || x > 3.0);
        if let Some(manifold) = found {
            assert!(manifold.depth().abs() < 1e-6, "{manifold:?}");
            assert_near(manifold.normal, Vec3::X);
        }
    }
}

#[test]
fn a_ray_meets_a_triangle_of_any_size() {
    for size in (-6..=6).map(|power| 10f32.powi(power)) {
        let triangle = Triangle::new([0.0; 3], [size, 0.0, 0.0], [0.0, size, 0.0]);
        let from = |at: f32| Ray::new([at, at, 2.0], Vec3::NEG_Z).hit(triangle);
        assert_eq!((from(size / 4.0), from(size)), (Some(2.0), None), "{size}");
    }
}

#[test]
fn a_triangle_that_is_a_segment_or_a_point() {
    let point = [2.0, 3.0, 4.0];
    for corners in [[0.0, 1.0, 4.0], [2.0; 3]] {
        let [a, b, c] = corners.map(|x| [x, 0.0, 0.0]);
        let triangle = Shape::from(Triangle::new(a, b, c));
        let closest = triangle.closest(point).unwrap();
        assert_eq!((closest.distance, closest.points), (5.0, [[2.0, 0.0, 0.0], point]));
        assert!(!triangle.overlaps(Sphere::new(point, 4.9)));
        assert_near(way_out(Sphere::new(point, 5.5), triangle, 0.5), [0.0, 0.6, 0.8]);
    }
}

#[test]
fn a_sphere_swept_at_a_triangles_edge_or_along_its_face() {
    let triangle = Triangle::new([0.0; 3], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]);
    for (start, delta, t, normal) in [
        ([2.0, 3.0, -0.3], [0.0, -4.0, 0.0], 0.65, [0.0, 0.8, -0.6]),
        ([2.0, 0.0, -3.0], [0.0, 0.0, 5.0], 0.5, [0.0, 0.0, -1.0]),
        ([1.0, 0.25, 1.0], [5.0, 0.0, 0.0], 0.0, [0.0, 1.0, 0.0]),
    ] {
        let impact = Sweep::new(Sphere::new(start, 0.5), delta).impact(triangle).unwrap();
        assert!((impact.t - t).abs() < 1e-6, "{impact:?}");
        assert_near(impact.normal, normal);
    }
}

/// The triangle's edge closes in on the sheet's at 6e-8 radians, and only its corner arrives.
#[test]
fn a_sweep_that_grazes_with_its_last_corner_hits() {
    let low = (-0.5f32).next_down();
    let corners = [[-1.0, 0.5, -f32::EPSILON / 2.0], [1.0, 0.5, low], [1.0, -0.5, -1.0]];
    let rim = [[-1.0, 0.0, -0.5], [-1.0, 0.0, 0.5], [1.0, 0.0, -0.5], [1.0, 0.0, 0.5]];
    for speed in [1.0, 3.0, 1000.0] {
        let sweep = Sweep::new(Triangle { corners }, Vec3::new(-0.5, 1.0, 1.0) * speed);
        assert!(sweep.hit(&Hull::new(rim).unwrap()).is_some(), "{speed}");
    }
}
