//! Oriented boxes that are huge, infinite or sheared.

use cullet::{Aabb, Obb, Ray, Shape, Sphere, Sweep};
use glam::{Affine3A, Quat, Vec3, vec3};

use crate::assert_close;

const SIZES: [f32; 7] = [1e3, 1e6, 1e7, 1e10, 1e15, f32::MAX, f32::INFINITY];

#[test]
fn a_huge_tilted_ground_ends_at_its_surface() {
    let tilts = [Quat::from_rotation_z(0.3), Quat::from_scaled_axis(vec3(0.2, 1.0, -0.4))];
    for (size, tilt) in SIZES.into_iter().flat_map(|size| tilts.map(|tilt| (size, tilt))) {
        let (ground, up) = (Obb::new(Vec3::ZERO, [size, 0.5, size], tilt), tilt * Vec3::Y);
        for (height, touches) in [(0.5001, false), (0.4999, true)] {
            let foot = tilt * vec3(3.0, height, -2.0);
            let ball = Sphere::new(foot + up, 1.0);
            let block = Aabb::from_points([foot, foot + up.signum()]).unwrap();
            let crate_ = Obb::new(foot + up, [1.0; 3], tilt * Quat::from_rotation_y(0.7));
            let along = tilt * Vec3::X * 10.0;
            let answers = [
                ground.contains(foot),
                ground.overlaps(ball),
                ground.overlaps(block),
                ground.overlaps(crate_),
                Shape::from(ground).is_within(foot + up, 1.0),
                Shape::from(ground).distance(foot) == Some(0.0),
                Ray::new(foot, up).hit(ground).is_some(),
                Ray::from_delta(foot, along).hit(ground).is_some(),
                Sweep::sphere(ball, along).hit(ground).is_some(),
                Sweep::aabb(block, along).hit(ground).is_some(),
            ];
            assert_eq!(answers, [touches; 10], "{height} over {ground:?}");
        }
    }
}

#[test]
fn an_upright_ground_has_no_skin_far_from_its_centre() {
    let ground = Obb::new(Vec3::ZERO, [1e7, 0.5, 1e7], Quat::from_rotation_y(0.4));
    let above = vec3(2e6, 0.5001, -1e6);
    assert!(!ground.contains(above) && !ground.overlaps(Sphere::new(above + Vec3::Y, 1.0)));
    assert_eq!(Ray::new(above, Vec3::X).hit(ground), None);
}

#[test]
fn an_infinite_slab_keeps_the_side_on_which_it_ends() {
    let (inf, turn) = (f32::INFINITY, Quat::from_scaled_axis(vec3(0.2, 1.0, -0.4)));
    let local = Aabb::new([0.0, -1.0, -inf], [inf, 0.0, inf]);
    let shelf = Obb::from_local(local, &Affine3A::from_quat(turn).to_cols_array());
    assert_eq!([0.001, -0.001].map(|x| shelf.contains(turn * vec3(x, -0.5, 9.0))), [true, false]);
    assert_close([Shape::from(shelf).distance(turn * vec3(-3.0, 4.0, 9.0)).unwrap()], [5.0]);
}

/// A cube, turned under a parent that is stretched along x.
#[test]
fn a_sheared_box_holds_its_own_points_and_no_others() {
    let placement = Affine3A::from_scale(vec3(8.0, 1.0, 1.0)) * Affine3A::from_rotation_z(0.5);
    let sheared = Obb::from_local(Aabb::new([-1.0; 3], [1.0; 3]), &placement.to_cols_array());
    for (x, y) in (-20..=20).flat_map(|x| (-20..=20).map(move |y| (x, y))) {
        let local = vec3(x as f32, y as f32, 0.0) * 0.15;
        let is_own = local.abs().max_element() <= 1.0;
        assert_eq!(sheared.contains(placement.transform_point3(local)), is_own, "{local}");
    }
}

#[test]
fn every_query_takes_a_sheared_box_as_it_is() {
    // Its corners are at (0, 0), (10, 0), (13, 4) and (3, 4). The left side faces (-0.8, 0.6).
    let transform = [1.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0];
    let leaning = Obb::from_local(Aabb::new([0.0, 0.0, -1.0], [10.0, 1.0, 1.0]), &transform);
    let (shape, beside) = (Shape::from(leaning), vec3(0.25, 2.0, 0.0));
    assert_close([shape.distance(beside).unwrap()], [1.0]);
    assert_close([shape.distance([16.0, 8.0, 0.0]).unwrap()], [5.0]);
    for (size, touches) in [(0.999, false), (1.001, true)] {
        let cube = Aabb::from_center_half_size(beside, [size / 1.4; 3]);
        let twin =
            Obb { transform, ..Obb::from(Aabb::new([-2.0, 0.0, 0.0], [size - 1.0, 1.0, 0.0])) };
        let answers = [
            leaning.overlaps(Sphere::new(beside, size)),
            leaning.overlaps(cube),
            leaning.overlaps(twin),
            shape.is_within(beside, size),
        ];
        assert_eq!(answers, [touches; 4]);
    }

    let (start, east) = (vec3(-5.0, 2.0, 0.0), Vec3::X * 10.0);
    let ray = Ray::new(start, east);
    assert_close(ray.entry_exit(leaning).unwrap(), [0.65, 1.65]);
    let ball = Sweep::sphere(Sphere::new(start, 1.0), east);
    let block = Sweep::aabb(Aabb::from_center_half_size(start, [1.0; 3]), east);
    let times = [ray.hit(leaning), ball.hit(leaning), block.hit(leaning)];
    assert_close(times.map(Option::unwrap), [0.65, 0.525, 0.475]);
    for normal in [ray.normal(leaning), ball.normal(leaning), block.normal(leaning)] {
        assert_close(normal.unwrap(), [-0.8, 0.6, 0.0]);
    }
    // Round the sharp corner at the origin.
    let low = Sweep::sphere(Sphere::new([-5.0, -0.6, 0.0], 1.0), east);
    assert_close([low.hit(leaning).unwrap()], [0.42]);
    assert_close(low.normal(leaning).unwrap(), [-0.8, -0.6, 0.0]);
}

#[test]
fn a_sliding_shape_lands_on_a_floor_of_any_size() {
    let turns = [Quat::IDENTITY, Quat::from_rotation_y(0.5)];
    for (size, turn) in SIZES.into_iter().flat_map(|size| turns.map(|turn| (size, turn))) {
        for (thickness, half) in [(0.5, 0.5), (0.0, 0.005), (0.0, 0.0)] {
            let floor = Obb::new(Vec3::ZERO, [size, thickness, size], turn);
            let step = vec3(0.01, -0.1, 0.0);
            let at = |frame: u32| Vec3::Y * 5.03 + step * frame as f32;
            let block =
                |frame| Sweep::aabb(Aabb::from_center_half_size(at(frame), [half; 3]), step);
            let ball = |frame| Sweep::sphere(Sphere::new(at(frame), half), step);
            let floors = [floor.into(), Shape::from(Aabb::new(floor.local.min, floor.local.max))];
            for floor in &floors {
                for mover in [&block as &dyn Fn(u32) -> Sweep, &ball] {
                    let mut steps = (0..200).map(|frame| mover(frame).sliding());
                    let landing = steps.find_map(|sweep| sweep.hit(floor).map(|t| (sweep, t)));
                    let (sweep, t) =
                        landing.unwrap_or_else(|| panic!("it falls through {floor:?}"));
                    assert_close([sweep.path().at(t)[1]], [thickness + half]);
                    assert_close(sweep.normal(floor).unwrap(), [0.0, 1.0, 0.0]);
                }
            }
        }
    }
}
