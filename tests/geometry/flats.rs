//! Rays, lines and planes.

use cullet::{Error, Frustum, Line, Obb, Plane, Ray, Rect, Side};

use crate::assert_close;
use crate::common::Rng;

#[test]
fn a_segment_has_its_delta_midpoint_and_end() {
    let segment = Ray::from_points([0.0, 10.0, 0.0], [5.0, 0.0, 0.0]);
    assert_eq!(segment, Ray::from_delta([0.0, 10.0, 0.0], [5.0, -10.0, 0.0]));
    assert_eq!(segment, Ray::from_points_2d([0.0, 10.0], [5.0, 0.0]));
    assert_eq!((segment.at(0.5), segment.end()), ([2.5, 5.0, 0.0], Some([5.0, 0.0, 0.0])));

    let ray = Ray::new_2d([0.0, 0.0], [1.0, 0.5]);
    assert_eq!((ray.at(3.0), ray.end()), ([3.0, 1.5, 0.0], None));
}

#[test]
fn on_a_normalised_ray_t_is_a_distance() {
    let unit = Ray::from_delta([1.0; 3], [0.0, 3.0, 4.0]).normalized().unwrap();
    assert_eq!(unit, Ray::new([1.0; 3], [0.0, 0.6, 0.8]).with_t_max(5.0));
    for speed in [1e-44, 3e38] {
        let unit = Ray::new([0.0; 3], [speed, 0.0, 0.0]).normalized();
        assert_eq!(unit, Some(Ray::new([0.0; 3], [1.0, 0.0, 0.0])));
    }
    assert_eq!(Ray::new([0.0; 3], [0.0; 3]).normalized(), None);
}

#[test]
fn the_distance_to_a_segment_stops_at_its_ends() {
    let segment = Ray::from_points_2d([0.0, 0.0], [10.0, 0.0]);
    let distances =
        [[4.0, 3.0, 0.0], [13.0, 4.0, 0.0], [-6.0, 8.0, 0.0]].map(|p| segment.distance(p));
    assert_eq!(distances, [3.0, 5.0, 10.0].map(Some));
    assert_eq!(segment.with_t_max(f32::INFINITY).distance([13.0, 4.0, 0.0]), Some(4.0));
    assert_eq!(Ray::new([0.0; 3], [0.0; 3]).distance([3.0, 4.0, 0.0]), Some(5.0));
}

#[test]
fn a_line_converts_between_its_forms() {
    let line = Line::from_point_direction([2.0, 1.0], [4.0, 3.0]).unwrap();
    assert_eq!(line, Line::try_new([3.0, -4.0], 2.0 * 3.0 - 1.0 * 4.0).unwrap());
    assert_eq!(Line::from_points([2.0, 1.0], [6.0, 4.0]), Ok(line));
    assert_eq!(line.normalized(), Line::try_new([0.6, -0.8], 0.4).ok());
    assert_eq!(line.slope_intercept(), Some((0.75, -0.5)));
    assert_eq!(Line::from_slope_intercept(0.75, -0.5).unwrap().normalized(), line.normalized());

    let (point, direction) = line.point_direction().unwrap();
    assert_close(point, [0.24, -0.32]);
    assert_eq!(direction, [4.0, 3.0]);
    assert_eq!(Line::from_points([2.0, 0.0], [2.0, 5.0]).unwrap().slope_intercept(), None);
}

#[test]
fn the_right_of_a_line_is_positive() {
    let line = Line::from_points([0.0, 0.0], [10.0, 0.0]).unwrap();
    let sides = [-3.0, 0.0, 3.0].map(|y| line.side([4.0, y]));
    assert_eq!(sides, [Side::Positive, Side::On, Side::Negative].map(Some));
    assert_eq!(line.normalized().unwrap().signed_distance([4.0, 3.0]), -3.0);
}

#[test]
fn a_plane_faces_the_side_from_which_its_points_run_anticlockwise() {
    let [a, b, c] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let (plane, third) = (Plane::from_points(a, b, c).unwrap(), 3f32.sqrt().recip());
    assert_close(bytemuck::cast::<Plane, [f32; 4]>(plane), [third; 4]);
    assert_close(Plane::from_points(a, c, b).unwrap().normal, [-third; 3]);
    assert_eq!(Plane::from_point_normal(a, [5.0; 3]), Ok(plane));
    assert_eq!(Plane::try_new([5.0; 3], 5.0).unwrap().normalized(), Some(plane));
}

#[test]
fn the_signed_distance_is_negative_behind_a_plane() {
    let ground = Plane::try_new([0.0, 1.0, 0.0], 0.0).unwrap();
    assert_eq!([5.0, -2.0].map(|y| ground.signed_distance([3.0, y, 0.0])), [5.0, -2.0]);
    let sides = [5.0, 0.0, -1e-30, f32::NAN].map(|y| ground.side([3.0, y, 0.0]));
    assert_eq!(sides, [Some(Side::Positive), Some(Side::On), Some(Side::Negative), None]);
}

#[test]
fn a_point_is_on_a_plane_however_its_terms_round() {
    let (plane, mut rng) = (Plane::new([1.0; 3], 1.0), Rng::new(2));
    for aside in (0..100).map(|_| rng.range(-1e-10, 1e-10)) {
        assert_eq!(plane.side([1.0, aside, -aside]), Some(Side::On), "{aside}");
    }
}

#[test]
fn a_fitted_plane_suits_warped_concave_and_distant_polygons() {
    let warped = [[0.0, 0.0, 1.1], [1.0, 0.0, 0.9], [1.0, 1.0, 1.1], [0.0, 1.0, 0.9]];
    // Its first three points turn the other way.
    let concave = [[2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0], [0.0, 0.0], [2.0, 0.0]];
    let distant = concave.map(|[x, y]| [x + 1e7, y - 1e7, 1.0]);
    for polygon in [&warped[..], &concave.map(|[x, y]| [x, y, 1.0]), &distant] {
        let plane = Plane::from_polygon(polygon.iter().copied()).unwrap();
        assert_close(bytemuck::cast::<Plane, [f32; 4]>(plane), [0.0, 0.0, 1.0, 1.0]);
    }
}

#[test]
fn a_polygon_that_retraces_its_steps_has_no_plane() {
    let mut rng = Rng::new(1);
    for _ in 0..100 {
        let [a, b, c, d] = [(); 4].map(|()| rng.vector() * rng.pick(&[1e-9, 1e-3, 1.0, 1e9]));
        let plane = Plane::from_polygon([a, b, c, d, c, b]);
        assert!(matches!(plane, Err(Error::Degenerate(_))), "{a} {b} {c} {d}");
    }
}

#[test]
fn a_ray_hits_a_plane_from_either_side() {
    let plane = Plane::try_new([0.0, 2.0, 0.0], 2.0).unwrap();
    let hit = |y, climb, t_max| plane.hit(&Ray::new_2d([0.0, y], [1.0, climb]).with_t_max(t_max));
    assert_eq!(
        [hit(5.0, -2.0, 9.0), hit(-3.0, 2.0, 2.0), hit(1.0, 0.0, 0.0)],
        [2.0, 2.0, 0.0].map(Some)
    );
    assert_eq!([hit(5.0, 2.0, 9.0), hit(5.0, 0.0, f32::INFINITY), hit(5.0, -2.0, 1.99)], [None; 3]);
}

#[test]
fn a_computed_zero_has_no_sign() {
    let line = Line::from_point_direction([0.0, 1e-30], [1e-30, -0.0]).unwrap();
    let plane = Plane::from_point_normal([0.0; 3], [-1.0; 3]).unwrap();
    let frustum = Frustum::from_planes(&[Plane { distance: -0.0, ..plane }]).unwrap();
    let zeros: [&[f32]; 7] = [
        &Ray::new_2d([0.0; 2], [-1.0; 2]).entry_exit(Rect::from([0.0; 2])).unwrap(),
        &Obb::new_2d([0.0; 2], [1.0; 2], 0.0).transform[1..4],
        &Ray::new([0.0; 3], [-1e-30; 3]).at(1e-30),
        &[line.normal[0], line.distance, line.slope_intercept().unwrap().1],
        &line.point_direction().unwrap().0,
        &[plane.distance, plane.signed_distance([0.0; 3])],
        &[frustum.planes().next().unwrap().distance],
    ];
    assert!(zeros.concat().iter().all(|zero| zero.to_bits() == 0), "{zeros:?}");
}

#[test]
fn degenerate_input_defines_no_line_or_plane() {
    let planes = [
        Plane::try_new([0.0; 3], 1.0),
        Plane::from_point_normal([1.0; 3], [0.0; 3]),
        Plane::from_points([0.0; 3], [1.0, 2.0, 3.0], [3.0, 6.0, 9.0]),
        Plane::from_points([1.0; 3], [1.0; 3], [2.0, 0.0, 0.0]),
        Plane::from_polygon([[0f32; 3]; 0]),
        Plane::from_polygon([[0.0; 3], [1.0; 3]]),
        Line::try_new([0.0; 2], 1.0).map(Plane::from),
        Line::from_points([1.0; 2], [1.0; 2]).map(Plane::from),
    ];
    for plane in planes {
        assert!(matches!(plane, Err(Error::Degenerate(_))), "{plane:?}");
    }
    assert_eq!(Plane::try_new([f32::NAN; 3], 0.0), Err(Error::NotFinite("normal")));
    assert_eq!(Plane { normal: [0.0; 3], distance: 1.0 }.normalized(), None);
    assert!(matches!(Line::from_slope_intercept(f32::INFINITY, 0.0), Err(Error::NotFinite(_))));
}
