//! Circles, spheres, rectangles and boxes.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use cullet::{Aabb, Circle, Error, Obb, Ray, Rect, Shape, Sphere};
use glam::{Affine2, Affine3A, Quat, Vec2};

use crate::assert_close;

const INF: f32 = f32::INFINITY;

#[test]
fn a_circle_and_a_sphere_hold_their_rim() {
    let (circle, sphere) = (Circle::new([0.0; 2], 5.0), Sphere::new([0.0; 3], 5.0));
    assert!(circle.contains([3.0, 4.0]) && !circle.contains([5.0, 5.0]));
    assert!(sphere.contains([3.0, 4.0, 0.0]) && !sphere.contains([5.0, 5.0, 0.0]));
    assert!(circle.overlaps(Circle::new([6.0, 8.0], 5.0)));
    assert!(!circle.overlaps(Circle::new([6.0, 8.0], 5f32.next_down())));
    assert_eq!(circle.bounds(), Rect::new([-5.0; 2], [5.0; 2]));
    assert_eq!(Circle::from_points([[3.0, 4.0], [-3.0, -4.0], [1.0, 1.0]]), Some(circle));
}

#[test]
fn a_circle_and_a_sphere_have_their_measures() {
    let (circle, sphere) = (Circle::new([1.0; 2], 3.0), Sphere::new([1.0; 3], 6.0));
    assert_close(
        [circle.diameter(), circle.circumference(), circle.area()],
        [6.0, 6.0 * PI, 9.0 * PI],
    );
    let measures = [sphere.diameter(), sphere.surface_area(), sphere.volume()];
    assert_close(measures, [12.0, 144.0 * PI, 288.0 * PI]);
}

#[test]
fn a_sheared_circle_takes_its_longest_axis() {
    let sheared =
        Circle::new([0.0, 1.0], 1.0).transformed(&[1.0, 0.0, 2.0, 1.0, 5.0, 0.0]).unwrap();
    assert_eq!(sheared.center, [7.0, 1.0]);
    assert!((1.0..1.01).contains(&(sheared.radius / (1.0 + SQRT_2))));
    let shrunk = Circle::new([0.0; 2], 1.0).transformed(&[0.1, 0.0, 0.0, 0.1, 0.0, 0.0]).unwrap();
    assert_close([shrunk.radius], [0.1]);
}

#[test]
fn a_rectangle_and_a_box_have_their_measures() {
    let (field, room) = (Rect::new([0.0; 2], [10.0, 5.0]), Aabb::new([0.0; 3], [10.0, 5.0, 8.0]));
    assert!(field.contains([4.0, 3.0]) && !field.contains([12.0, 3.0]));
    assert!(room.contains([7.0, 3.0, 8.0]) && !room.contains([7.0, 3.0, 9.0]));
    assert_eq!(room.closest_point([7.0, -3.0, 9.0]), Some([7.0, 0.0, 8.0]));
    assert_eq!(field.closest_point([12.0, 3.0]), Some([10.0, 3.0]));

    let rect = Rect::new([0.0; 2], [4.0, 2.0]);
    assert_eq!((rect.size(), rect.center()), ([4.0, 2.0], [2.0, 1.0]));
    assert_eq!(Rect::from_center_half_size([2.0, 1.0], [2.0, 1.0]), rect);
    assert_eq!(Rect::from_points([[4.0, 0.0], [0.0, 2.0]]), Some(rect));
    assert_eq!(
        Aabb::new([-INF, f32::MAX, 1.0], [INF, f32::MAX, 3.0]).center(),
        [0.0, f32::MAX, 2.0]
    );
}

#[test]
fn growing_starts_from_the_empty_box_and_ignores_invalid_shapes() {
    let rect = Rect::EMPTY.grown_to([4.0, 0.0]).grown_to(Rect::new([0.0, 1.0], [1.0, 2.0]));
    assert_eq!(rect, Rect::new([0.0; 2], [4.0, 2.0]));
    assert_eq!(rect.grown_to([f32::NAN, 9.0]), rect);
    let ball = Sphere::new([1.0; 3], 2.0);
    assert_eq!(Aabb::new([9.0; 3], [8.0; 3]).grown_to(ball), Aabb::new([-1.0; 3], [3.0; 3]));
}

#[test]
fn a_transformed_box_keeps_its_finite_ends() {
    let turn = Affine2::from_angle_translation(FRAC_PI_2, Vec2::X).to_cols_array();
    let turned = Rect::new([0.0; 2], [4.0, 2.0]).transformed(&turn);
    assert_close(bytemuck::cast::<Rect, [f32; 4]>(turned), [-1.0, 0.0, 1.0, 4.0]);

    let shift = Affine3A::from_translation([1.0, 2.0, 3.0].into()).to_cols_array();
    let moved = Aabb::new([-1.0, -INF, 0.0], [1e9, 0.0, INF]).transformed(&shift);
    assert_close([moved.min[0], moved.max[1], moved.min[2]], [0.0, 2.0, 3.0]);
    assert_eq!([moved.min[1], moved.max[2]], [-INF, INF]);
}

#[test]
fn an_oriented_box_is_tighter_than_its_bounds() {
    let diamond = Obb::new([0.0; 3], [1.0; 3], Quat::from_rotation_z(FRAC_PI_4));
    for diamond in [diamond, Obb::new_2d([0.0; 2], [1.0; 2], FRAC_PI_4)] {
        assert_close([diamond.bounds().min[0], diamond.bounds().max[1]], [-SQRT_2, SQRT_2]);
        assert!(diamond.contains([1.4, 0.0, 0.0]) && !diamond.contains([0.8, 0.8, 0.0]));
        assert!(diamond.overlaps(Circle::new([1.0; 2], 0.42)));
        assert!(!diamond.overlaps(Circle::new([1.0; 2], 0.41)));
        assert!(diamond.overlaps(Rect::new([0.7; 2], [2.0; 2])));
        assert!(!diamond.overlaps(Rect::new([0.71; 2], [2.0; 2])));

        let ray = Ray::new_2d([-5.0, 1.0], [1.0, 0.0]);
        assert_close(ray.entry_exit(diamond).unwrap(), [6.0 - SQRT_2, 4.0 + SQRT_2]);
        assert_close(ray.normal(diamond).unwrap(), [-FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0]);
        assert_close([Shape::from(diamond).distance([1.0, 1.0, 0.0]).unwrap()], [SQRT_2 - 1.0]);
    }
}

#[test]
fn an_infinite_oriented_box_keeps_its_thickness() {
    let slope = Obb::new([0.0; 3], [INF, 1.0, INF], Quat::from_rotation_z(FRAC_PI_4));
    assert!(slope.contains([1e3, 1e3 + 1.4, 1e9]) && !slope.contains([1e3, 1e3 + 1.5, 1e9]));
    assert!(!slope.overlaps(Aabb::new([-9.0, 2.0, 0.0], [0.0, 9.0, 0.0])));
    assert_close([Ray::new_2d([0.0, 9.0], [0.0, -1.0]).hit(slope).unwrap()], [9.0 - SQRT_2]);
}

#[test]
fn a_ray_enters_and_leaves_a_circle_and_a_box() {
    let circle = Shape::from(Circle::new([10.0, 0.0], 2.0));
    let rect = Shape::from(Rect::new([4.0, 1.0], [8.0, 5.0]));
    for (shape, y, [entry, exit]) in [(&circle, 0.0, [8.0, 12.0]), (&rect, 3.0, [4.0, 8.0])] {
        let from = |x| Ray::new_2d([x, y], [1.0, 0.0]);
        let answers = |ray: Ray| (ray.hit(shape), ray.entry_exit(shape));
        assert_eq!(answers(from(0.0)), (Some(entry), Some([entry, exit])));
        assert_eq!(answers(from(0.0).with_t_max(1.0)), (None, Some([entry, exit])));
        assert_eq!(answers(from(entry + 1.0)), (Some(0.0), Some([-1.0, 3.0])));
        assert_eq!(answers(from(exit + 1.0)), (None, Some([-5.0, -1.0])));
        assert_eq!(answers(Ray::new_2d([0.0, y], [0.0, 1.0])), (None, None));
        assert_eq!(answers(Ray::new_2d([entry, y], [0.0, 0.0])), (Some(0.0), Some([-INF, INF])));
        assert_eq!(from(0.0).normal(shape), Some([-1.0, 0.0, 0.0]));
    }
}

#[test]
fn a_chord_is_measured_in_multiples_of_the_direction() {
    let ray = Ray::new([0.0, 3.0, 0.0], [2.0, 0.0, 0.0]);
    let center = [10.0, 0.0, 0.0];
    assert_eq!(ray.entry_exit(Sphere::new(center, 5.0)), Some([3.0, 7.0]));
    assert_eq!(ray.entry_exit(Obb::new(center, [4.0; 3], Quat::IDENTITY)), Some([3.0, 7.0]));
}

#[test]
fn a_distance_that_a_float_can_hold_is_exact() {
    let cube = Aabb::new([-1.0; 3], [1.0; 3]);
    for shape in [Shape::from(cube), Obb::from(cube).into()] {
        assert_eq!(shape.distance([4.0, 5.0, 0.0]), Some(5.0));
    }
}

#[test]
fn a_line_that_grazes_a_corner_enters_and_leaves_there() {
    let rect = Rect::new([1.0, 0.0], [2.0, 1f32.next_down()]);
    for way in [1.0, -1.0] {
        assert_eq!(Ray::new_2d([0.0; 2], [way; 2]).entry_exit(rect), Some([way; 2]));
    }
}

#[test]
fn an_endless_ray_misses_an_endless_box_beside_it() {
    let beam = Aabb::new([5.0, 1.0, -1.0], [INF, 2.0, 1.0]);
    for zero in [0.0, -0.0] {
        let hit = |y| Ray::new_2d([0.0, y], [1.0, zero]).hit(beam);
        assert_eq!([0.5, 1.0, 2.0, 2.5].map(hit), [None, Some(5.0), Some(5.0), None]);
    }
}

#[test]
fn a_segment_hits_a_box_whose_distance_overflows() {
    let segment = Ray::new_2d([-3e38, 0.0], [1e10, 0.0]).with_t_max(1e29);
    assert!(segment.hit([3e38, 0.0, 0.0]).is_some_and(|t| t <= 6e28));
}

/// The gap is within the slack of the large sphere, but a tree would not get past its bounds.
#[test]
fn a_sphere_that_misses_the_bounds_of_another_misses_it() {
    let (small, large) = (Circle::new([-1e-10, 0.0], 1.0), Circle::new([1e6 + 1.0, 0.0], 1e6));
    assert!(!small.overlaps(large.bounds()));
    assert!(!small.overlaps(large) && !large.overlaps(small));
}

#[test]
fn a_ray_in_the_plane_of_a_rectangle_gets_the_normal_of_its_side() {
    let rect = Rect::new([4.0, 1.0], [8.0, 5.0]);
    for shape in &[Shape::from(rect), Obb::new_2d([6.0, 3.0], [2.0; 2], 0.0).into()] {
        assert_eq!(Ray::new_2d([0.0, 2.0], [1.0, 0.3]).normal(shape), Some([-1.0, 0.0, 0.0]));
        assert_eq!(Ray::new_2d([6.0, 9.0], [0.1, -1.0]).normal(shape), Some([0.0, 1.0, 0.0]));
        for speed in [1e-9, 1.0] {
            let from_above = Ray::new([6.0, 3.0, 5.0], [0.1 * speed, 0.0, -speed]);
            assert_eq!(from_above.normal(shape), Some([0.0, 0.0, 1.0]));
        }
    }
}

#[test]
fn checked_constructors_name_the_cause() {
    let (zero, nan) = ([0.0; 3], [f32::NAN; 3]);
    assert_eq!(Sphere::try_new(nan, 1.0), Err(Error::NotFinite("centre")));
    assert_eq!(Sphere::try_new(zero, -1.0), Err(Error::Negative("radius")));
    assert_eq!(Aabb::try_new([1.0; 3], zero), Err(Error::Inverted));
    assert_eq!(Aabb::try_new([INF; 3], [INF; 3]), Err(Error::NotFinite("corner")));
    assert_eq!(Obb::try_new(zero, [-1.0; 3], Quat::IDENTITY), Err(Error::Negative("half size")));
    assert!(matches!(Obb::try_new(zero, [1.0; 3], [0.0; 4]), Err(Error::Degenerate(_))));
    assert_eq!(Ray::try_new(zero, nan), Err(Error::NotFinite("direction")));
    assert_eq!(Circle::try_new([0.0, INF], 1.0), Err(Error::NotFinite("centre")));
    assert_eq!(Circle::try_new([0.0; 2], -1.0), Err(Error::Negative("radius")));
    assert_eq!(Rect::try_new([0.0, 1.0], [0.0; 2]), Err(Error::Inverted));
    assert_eq!(Rect::try_new([0.0; 2], [1.0, f32::NAN]), Err(Error::NotFinite("corner")));
}

#[test]
fn no_points_or_a_bad_point_give_no_shape() {
    for points in [&[][..], &[[0.0; 3], [0.0, f32::NAN, 0.0]], &[[INF; 3]]] {
        assert_eq!(Sphere::from_points(points.iter().copied()), None);
        assert_eq!(Aabb::from_points(points.iter().copied()), None);
        let flat = points.iter().map(|&[x, y, _]| [x, y]);
        assert_eq!((Circle::from_points(flat.clone()), Rect::from_points(flat)), (None, None));
    }
}
