//! Frusta from matrices and planes, and picking rays.

use cullet::DepthRange::{self, NegOneToOne, OneToNegOne, OneToZero, ZeroToOne};
use cullet::{Aabb, Containment, Error, Frustum, Obb, Plane, Ray, Sphere};
use glam::camera::rh::proj::{directx, opengl, vulkan};
use glam::{Mat4, Quat, Vec3, Vec4};

use crate::assert_close;
use crate::common::{Rng, World};

const FOV: f32 = std::f32::consts::FRAC_PI_2;

/// A camera whose near plane is 2 away, and whose view is 20 wide and high at a distance of 10.
#[derive(Debug)]
struct Camera {
    matrix: Mat4,
    depth: DepthRange,
    /// From right, up and ahead to the world.
    placement: Mat4,
    /// Whether it has a far plane, which is 50 away.
    finite: bool,
}

impl Camera {
    fn frustum(&self) -> Frustum {
        Frustum::from_view_projection(self.matrix.as_ref(), self.depth).unwrap()
    }

    fn point(&self, x: f32, y: f32, ahead: f32) -> Vec3 {
        self.placement.transform_point3(Vec3::new(x, y, ahead))
    }

    /// The plane at a distance, which faces away from the eye or towards it.
    fn plane(&self, ahead: f32, facing: f32) -> Plane {
        let normal = self.placement.transform_vector3(Vec3::Z * facing);
        Plane::from_point_normal(self.point(0.0, 0.0, ahead), normal).unwrap()
    }

    /// Which of some points on the axis are kept.
    fn keeps(&self, frustum: &Frustum) -> [bool; 6] {
        [1.0, 1.8, 2.2, 45.0, 55.0, 1e4].map(|ahead| frustum.keeps(self.point(0.0, 0.0, ahead)))
    }
}

/// Every kind of projection, in both hands, placed near the origin and far from it.
fn cameras() -> Vec<Camera> {
    let to_opengl = Mat4::from_translation(-Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, 2.0));
    let reverse = Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    let perspective = directx::perspective(FOV, 1.0, 2.0, 50.0);
    let infinite = directx::perspective_infinite(FOV, 1.0, 2.0);
    let infinite_reverse = directx::perspective_infinite_reverse(FOV, 1.0, 2.0);
    let orthographic = directx::orthographic(-10.0, 10.0, -10.0, 10.0, 2.0, 50.0);
    let projections = [
        (perspective, ZeroToOne, true),
        (reverse * perspective, OneToZero, true),
        (reverse * perspective, ZeroToOne, true),
        (opengl::perspective(FOV, 1.0, 2.0, 50.0), NegOneToOne, true),
        (to_opengl * reverse * perspective, OneToNegOne, true),
        (to_opengl * reverse * perspective, NegOneToOne, true),
        (infinite, ZeroToOne, false),
        (to_opengl * infinite, NegOneToOne, false),
        (infinite_reverse, OneToZero, false),
        (infinite_reverse, ZeroToOne, false),
        (to_opengl * infinite_reverse, OneToNegOne, false),
        (orthographic, ZeroToOne, true),
        (reverse * orthographic, OneToZero, true),
        (opengl::orthographic(-10.0, 10.0, -10.0, 10.0, 2.0, 50.0), NegOneToOne, true),
        (to_opengl * reverse * orthographic, OneToNegOne, true),
    ];
    let (mut rng, mut cameras) = (Rng::new(1), Vec::new());
    let mirror = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    for (projection, depth, finite) in projections {
        for hand in [mirror, Mat4::IDENTITY] {
            for distance in [0.0, 30.0, 30.0, 1e4] {
                let (rotation, eye) = (rng.rotation(), rng.vector() * distance);
                let view = Mat4::from_quat(rotation.inverse()) * Mat4::from_translation(-eye);
                let matrix = projection * mirror * hand * view;
                let placement = Mat4::from_rotation_translation(rotation, eye) * hand;
                cameras.push(Camera { matrix, depth, placement, finite });
            }
        }
    }
    cameras
}

#[test]
fn every_kind_of_matrix_gives_its_volume() {
    for camera in cameras() {
        let (frustum, endless) = (camera.frustum(), !camera.finite);
        assert_eq!(
            camera.keeps(&frustum),
            [false, false, true, true, endless, endless],
            "{camera:?}"
        );
        assert_eq!(frustum.planes().len(), 5 + usize::from(camera.finite), "{camera:?}");
        assert!(!frustum.keeps(camera.point(0.0, 0.0, -10.0)));
        let sides = [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)];
        for ((x, y), plane) in sides.into_iter().zip(frustum.planes()) {
            let [inside, outside] = [9.9, 10.1].map(|far| camera.point(x * far, y * far, 10.0));
            assert!(frustum.keeps(inside) && !frustum.keeps(outside), "{camera:?}");
            assert!(plane.signed_distance(inside) > 0.0 && plane.signed_distance(outside) < 0.0);
        }
    }
}

#[test]
fn the_near_and_far_planes_can_be_dropped_and_replaced() {
    for camera in cameras() {
        let (frustum, endless) = (camera.frustum(), !camera.finite);
        let (near, far) = (camera.plane(1.5, 1.0), camera.plane(60.0, -1.0));
        let changes = [
            (frustum.without_near(), [true, true, true, true, endless, endless]),
            (frustum.without_far(), [false, false, true, true, true, true]),
            (frustum.without_near().without_far().without_near(), [true; 6]),
            (frustum.with_near(near).unwrap(), [false, true, true, true, endless, endless]),
            (frustum.with_far(far).unwrap(), [false, false, true, true, true, false]),
            (frustum.without_near().with_far(far).unwrap(), [true, true, true, true, true, false]),
        ];
        for (index, (changed, kept)) in changes.into_iter().enumerate() {
            assert_eq!(camera.keeps(&changed), kept, "change {index} of {camera:?}");
        }
    }
}

#[test]
fn a_picking_ray_runs_from_the_near_plane_through_its_pixel() {
    for camera in cameras() {
        let ray =
            Ray::from_screen([600.0, 60.0], [800.0, 600.0], camera.matrix.as_ref(), camera.depth);
        let (ray, to_view) = (ray.unwrap(), camera.placement.inverse());
        assert!(ray.distance(camera.point(5.0, 8.0, 10.0)).unwrap() < 0.02, "{camera:?}");
        assert_close([Vec3::from(ray.direction).length()], [1.0]);
        let ahead = |point: [f32; 3]| to_view.transform_point3(point.into()).z;
        assert!((ahead(ray.origin) - 2.0).abs() < 0.02, "{camera:?}");
        assert_eq!(
            ray.end().map(|end| (ahead(end) - 50.0).abs() < 0.5),
            camera.finite.then_some(true)
        );
    }
}

#[test]
fn off_centre_flipped_and_oblique_projections_give_their_volumes() {
    let frustum = |matrix: Mat4| Frustum::from_view_projection(matrix.as_ref(), ZeroToOne).unwrap();
    let window = [directx::frustum, vulkan::frustum].map(|new| new(1.0, 2.0, -1.0, 1.0, 1.0, 50.0));
    for window in window.map(frustum) {
        let kept = [9.9, 10.1, 19.9, 20.1].map(|x| window.keeps([x, 0.0, -10.0]));
        assert_eq!(kept, [false, true, true, false]);
    }

    // A mirror's plane, x - z = 10, takes the place of the near one. At this scale the normals
    // alone would suggest reversed depth.
    let mut rows = directx::perspective(FOV, 1.0, 0.1, 50.0).transpose();
    rows.z_axis = Vec4::new(1.0, 0.0, -1.0, -10.0) * 0.25;
    let mirror = frustum(rows.transpose());
    assert!(mirror.keeps([3.0, 0.0, -8.0]) && !mirror.keeps([-3.0, 0.0, -12.0]));
    assert!(mirror.without_near().keeps([-3.0, 0.0, -12.0]));
}

#[test]
fn near_and_far_are_told_apart_where_the_eye_rounds_onto_the_near_plane() {
    let mut rng = Rng::new(2);
    for (at_zero, at_one) in [(0.01, 1.0), (1.0, 0.01)].repeat(50) {
        let projection = directx::perspective(FOV, 1.0, at_zero, at_one);
        let (rotation, eye) = (rng.rotation(), rng.vector() * 1e7);
        let matrix = projection * Mat4::from_rotation_translation(rotation, eye).inverse();
        let frustum = Frustum::from_view_projection(matrix.as_ref(), ZeroToOne).unwrap();
        let distant = eye - rotation * Vec3::Z * 1e5;
        assert!(frustum.without_far().keeps(distant) && !frustum.without_near().keeps(distant));
    }
}

#[test]
fn an_explicit_far_plane_outreaches_a_rounded_matrix() {
    let matrix = directx::perspective(1.0, 1.0, 0.05, 1e6);
    let frustum = Frustum::from_view_projection(matrix.as_ref(), ZeroToOne).unwrap();
    let mended = frustum.with_far(Plane::new([0.0, 0.0, 1.0], -1e6)).unwrap();
    assert_eq!([6e5, 9.9e5, 1.1e6].map(|far| mended.keeps([0.0, 0.0, -far])), [true, true, false]);
}

#[test]
fn a_shape_is_outside_crossing_or_inside_by_its_reach() {
    let wall = Frustum::from_planes(&[Plane::new([2.0, 0.0, 0.0], 2.0)]).unwrap();
    let (outside, crossing) = (Containment::Outside, Containment::Crossing);
    for (x, class) in
        [(-1.01, outside), (-1.0, crossing), (2.99, crossing), (3.01, Containment::Inside)]
    {
        let center = [x, 7.0, 0.0];
        assert_eq!(wall.classify(Sphere::new(center, 2.0)), class);
        assert_eq!(wall.classify(Aabb::from_center_half_size(center, [2.0, 9.0, 0.0])), class);
        assert_eq!(
            wall.classify(Obb::new(center, [9.0, 2.0, 0.0], Quat::from_rotation_z(FOV))),
            class
        );
    }
}

#[test]
fn a_shape_that_just_touches_a_slanted_plane_crosses_it() {
    // Their lengths are whole numbers, so the contacts are exact and the unit normals are not.
    for normal in [[3.0, 4.0, 0.0], [2.0, -3.0, 6.0], [4.0, 4.0, -7.0]].map(Vec3::from) {
        let wall = |distance| Frustum::from_planes(&[Plane::new(normal, distance)]);
        for point in (-20..20).map(|steps| normal * steps as f32) {
            let ball = Sphere::new(point, point.length());
            assert_eq!(wall(0.0).unwrap().classify(ball), Containment::Crossing, "{ball:?}");
            let through = wall(normal.dot(point)).unwrap();
            assert_eq!(through.classify(point), Containment::Crossing, "{point}");
        }
    }
}

#[test]
fn a_frustum_prints_its_planes() {
    let planes = [Plane::new(Vec3::X, 2.0)];
    let frustum = Frustum::from_planes(&planes).unwrap();
    assert_eq!(format!("{frustum:?}"), format!("Frustum {planes:?}"));
}

#[test]
fn each_of_thirty_two_planes_counts_and_one_more_is_refused() {
    let outwards = |k: usize| Quat::from_rotation_y(k as f32 * FOV / 8.0) * Vec3::X;
    let planes: Vec<_> = (0..32).map(|k| Plane::new(-outwards(k), -1.0)).collect();
    let drum = Frustum::from_planes(&planes).unwrap();
    assert!((0..32).all(|k| drum.keeps(outwards(k) * 0.999) && !drum.keeps(outwards(k) * 1.001)));
    assert_eq!((drum.without_near(), drum.without_far()), (drum.clone(), drum.clone()));

    let almost = Frustum::from_planes(&planes[..31]).unwrap().with_near(planes[31]).unwrap();
    assert!(almost.with_near(planes[0]).is_ok());
    let too_many = Frustum::from_planes(&World::new(1).planes(33));
    for refused in [too_many, drum.with_near(planes[0]), almost.with_far(planes[0])] {
        assert!(matches!(refused, Err(Error::TooMany { what: "planes", limit: 32, .. })));
    }
}

#[test]
fn bad_matrices_and_planes_are_refused() {
    let good = directx::perspective(FOV, 1.0, 1.0, 9.0).to_cols_array();
    for (index, value) in (0..16).zip([f32::NAN, f32::INFINITY].into_iter().cycle()) {
        let mut matrix = good;
        matrix[index] = value;
        assert_eq!(
            Frustum::from_view_projection(&matrix, ZeroToOne),
            Err(Error::NotFinite("matrix"))
        );
    }
    let flat = Plane { normal: [0.0; 3], distance: 0.0 };
    let too_deep = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::ZERO, Vec4::new(0.0, 0.0, 2.0, 1.0));
    let errors = [
        Frustum::from_view_projection(too_deep.as_ref(), ZeroToOne).err(),
        Frustum::from_view_projection(&[0.0; 16], ZeroToOne).err(),
        Frustum::from_planes(&[flat]).err(),
        Frustum::from_planes(&[]).unwrap().with_far(flat).err(),
        Ray::from_screen([0.0; 2], [0.0, 9.0], &good, ZeroToOne).err(),
        Ray::from_screen([0.0; 2], [9.0; 2], &[0.0; 16], ZeroToOne).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Degenerate(_)))), "{errors:?}");
}

/// A reflection's near plane is the water, and its far plane tilts round behind the eye.
#[test]
fn a_picking_ray_under_an_oblique_near_plane_is_the_part_that_is_seen() {
    let projection = directx::perspective(1.0, 1.0, 0.5, 500.0);
    let mut outcomes = [0; 2];
    // In the second the eye has crossed the water.
    for water in [Vec4::new(0.0, 0.9, -0.436, -1.5), Vec4::new(0.0, 0.9, -0.436, 1.5)] {
        let mut rows = projection.transpose();
        rows.z_axis = water / water.dot(projection.inverse() * Vec4::ONE);
        let matrix = rows.transpose();
        let frustum = Frustum::from_view_projection(matrix.as_ref(), ZeroToOne).unwrap();
        for row in 1..100 {
            let sight = Vec3::new(0.0, (1.0 - row as f32 / 50.0) * 0.5f32.tan(), -1.0).normalize();
            let ray = Ray::from_screen([50.0, row as f32], [100.0; 2], matrix.as_ref(), ZeroToOne);
            let start = ray.map_or(f32::INFINITY, |ray| sight.dot(ray.origin.into()));
            let end = ray.map_or(0.0, |ray| start + ray.t_max);
            for distance in (-9..40).map(|power| 1.37f32.powi(power)) {
                let is_seen = frustum.keeps(sight * distance);
                assert_eq!((start..end).contains(&distance), is_seen, "row {row} at {distance}");
            }
            match ray {
                Ok(ray) => {
                    assert!(start > 0.0, "row {row} starts behind the eye");
                    assert_close(ray.direction, sight.into());
                }
                Err(error) => assert!(matches!(error, Error::Degenerate(_))),
            }
            outcomes[usize::from(ray.is_ok())] += 1;
        }
    }
    assert!(outcomes[0] > 0 && outcomes[1] > 150, "{outcomes:?}");
}
