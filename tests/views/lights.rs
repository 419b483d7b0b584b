//! The views of lights lose nothing that is lit, by geometry worked out here in `f64`.

use std::f32::consts::{FRAC_PI_2, PI};
use std::f64::consts::TAU;

use cullet::{Aabb, Error, Obb, Reason, Scene, Shape, Sphere, View, Visibility};
use glam::{Affine3A, DVec3, Vec3};

use crate::common::World;

/// Often along an axis, and of any length.
fn direction(world: &mut World) -> Vec3 {
    let along = world.rng.rotation() * world.rng.pick(&Vec3::AXES);
    along * world.rng.pick(&[1.0, -1.0, 1e-30, -1e30])
}

/// The point itself, and solids that hold it at their very edge.
fn holding(world: &mut World, point: Vec3) -> [Shape; 4] {
    let aabb = Aabb::from_points([point, world.point()]).unwrap();
    let local = Aabb::new(Vec3::ZERO, world.half_size());
    let transform = Affine3A::from_rotation_translation(world.rng.rotation(), point);
    let center = world.point();
    let radius = (center.as_dvec3().distance(point.as_dvec3()) as f32).next_up();
    let obb = Obb::from_local(local, &transform.to_cols_array());
    [point.into(), aabb.into(), obb.into(), Sphere::new(center, radius).into()]
}

#[track_caller]
fn assert_sees(view: &View, points: &[Vec3], world: &mut World) {
    let shapes = points.iter().flat_map(|&point| holding(world, point));
    let (scene, mut visibility): (Scene, _) = ((0..).zip(shapes).collect(), Visibility::new());
    scene.cull_views(std::slice::from_ref(view), &mut visibility);
    for (id, shape) in scene.iter() {
        assert_eq!(scene.explain(id, view), Reason::Kept, "{shape:?} in {view:?}");
    }
    assert_eq!(visibility.views()[0].ids().len(), scene.len());
}

fn sees(view: &View, point: Vec3) -> bool {
    Scene::from_iter([(0, point)]).explain(0, view) == Reason::Kept
}

/// A share that is often at or very near the whole.
fn share(world: &mut World) -> f64 {
    let any = world.rng.range(0.0, 1.0).into();
    world.rng.pick(&[any, any, 1.0, 1.0 - 1e-7, 1.0 - 1e-5])
}

#[test]
fn a_spot_light_sees_all_of_its_cone() {
    let mut lit_in_all = 0;
    for seed in 0..200 {
        let mut world = World::varied(seed);
        let (position, direction, range) = (world.point(), direction(&mut world), world.scale);
        let angles = [0.0, 1e-4, 0.3, 0.8, 1.5, FRAC_PI_2.next_down(), FRAC_PI_2, 2.5, PI];
        let angle = world.rng.pick(&angles);
        let view = View::spot_light(position, direction, angle, range).unwrap();
        let (apex, axis) = (position.as_dvec3(), direction.as_dvec3().normalize());
        let (right, up) = axis.any_orthonormal_pair();
        let sample = |_| {
            let off = f64::from(angle) * share(&mut world);
            let around = TAU * world.rng.below(32) as f64 / 32.0;
            let ray = axis * off.cos() + (right * around.cos() + up * around.sin()) * off.sin();
            (apex + ray * f64::from(range) * share(&mut world)).as_vec3()
        };
        let is_lit = |point: &Vec3| {
            let ray = point.as_dvec3() - apex;
            ray.length() <= range.into()
                && ray.cross(axis).length().atan2(ray.dot(axis)) <= angle.into()
        };
        let lit: Vec<_> = (0..60).map(sample).filter(is_lit).chain([position]).collect();
        lit_in_all += lit.len();
        assert_sees(&view, &lit, &mut world);
    }
    assert!(lit_in_all > 5_000);
}

#[test]
fn a_spot_light_sees_little_more_than_its_cone() {
    let view = View::spot_light([0.0; 3], [0.0, 0.0, 2.0], 0.5, 10.0).unwrap();
    for degrees in 0..360 {
        let (y, x) = (degrees as f32).to_radians().sin_cos();
        assert!(!sees(&view, (Vec3::new(x, y, 0.0) * 0.5f32.tan() * 1.09).with_z(1.0)));
    }
    assert!(!sees(&view, Vec3::Z * 10.001) && !sees(&view, Vec3::Z * -0.001));
}

#[test]
fn each_face_of_a_point_light_sees_its_part_of_the_range_and_no_other_point() {
    for seed in 0..60 {
        let mut world = World::varied(seed);
        let (position, range) = (world.point(), world.scale);
        let faces = View::point_light(position, range).unwrap();
        let sample = |_| {
            let edge = Vec3::from([(); 3].map(|()| world.rng.pick(&[-1.0, 0.0, 1.0])));
            let ray = if world.rng.one_in(2) { edge } else { world.rng.vector() };
            let length = share(&mut world) * world.rng.pick(&[1.0, 1.0, 1.2]) * f64::from(range);
            (position.as_dvec3() + ray.as_dvec3().normalize_or_zero() * length).as_vec3()
        };
        let points: Vec<_> = (0..100).map(sample).collect();
        let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        for (face, ahead) in faces.iter().zip(axes) {
            let depth = |point: &Vec3| {
                let ray = point.as_dvec3() - position.as_dvec3();
                (ray.dot(ahead) - ray.abs().max_element()).min(f64::from(range) - ray.length())
            };
            let lit: Vec<_> = points.iter().copied().filter(|point| depth(point) >= 0.0).collect();
            assert_sees(face, &lit, &mut world);
            let rounding = 1e-6 * f64::from(position.length() + range);
            assert!(points.iter().all(|point| depth(point) > -rounding || !sees(face, *point)));
        }
    }
}

#[test]
fn a_cascade_sees_whatever_lies_between_its_receivers_and_the_light() {
    for seed in 0..150 {
        let mut world = World::varied(seed);
        let count = world.rng.pick(&[1, 2, 8, 8]);
        let receivers: Vec<_> = (0..count).map(|_| world.point()).collect();
        let direction = direction(&mut world);
        let view = View::cascade(receivers.iter().copied(), direction).unwrap();
        assert_sees(&view, &receivers, &mut world);

        let ahead = direction.as_dvec3().normalize();
        let mut scene = Scene::new();
        for _ in 0..50 {
            let [a, b] = [(); 2].map(|()| world.rng.pick(&receivers).as_dvec3());
            let height = f64::from(world.scale * world.rng.pick(&[0.0, 0.1, 3.0, 1e4]));
            let caster = (a.lerp(b, share(&mut world)) - ahead * height).as_vec3();
            // The least box that surely holds the point before it was rounded.
            scene.edit().set(0, Aabb::new(caster.map(f32::next_down), caster.map(f32::next_up)));
            assert_eq!(scene.explain(0, &view), Reason::Kept, "{caster} in {view:?}");
        }
        let beside = ahead.any_orthonormal_vector();
        for away in [ahead, beside, -beside] {
            assert!(!sees(&view, receivers[0] + away.as_vec3() * world.scale * 6.0));
        }
    }
}

#[test]
fn a_light_may_reach_everywhere_or_nowhere() {
    let endless = View::spot_light([0.0; 3], [1.0, 0.0, 0.0], 0.1, f32::INFINITY).unwrap();
    assert!(sees(&endless, Vec3::X * 1e30) && !sees(&endless, Vec3::Y));
    for face in View::point_light([1.0; 3], 0.0).unwrap() {
        assert!(sees(&face, Vec3::ONE) && !sees(&face, Vec3::ONE * 1.001));
    }
}

#[test]
fn a_bad_light_is_an_error_that_names_the_cause() {
    let (zero, down, bad) = ([0.0; 3], [0.0, -1.0, 0.0], [0.0, f32::INFINITY, 0.0]);
    let none: [[f32; 3]; 0] = [];
    let point_light = |position, range| View::point_light(position, range).map(|[face, ..]| face);
    let zero_direction = Error::Degenerate("the direction is zero");
    let cases = [
        (View::spot_light(bad, down, 0.5, 1.0), Error::NotFinite("position")),
        (View::spot_light(zero, bad, 0.5, 1.0), Error::NotFinite("direction")),
        (View::spot_light(zero, zero, 0.5, 1.0), zero_direction),
        (View::spot_light(zero, down, -0.5, 1.0), Error::Negative("angle")),
        (View::spot_light(zero, down, f32::NAN, 1.0), Error::NotFinite("angle")),
        (View::spot_light(zero, down, 0.5, -1.0), Error::Negative("range")),
        (View::spot_light(zero, down, 0.5, f32::NAN), Error::NotFinite("range")),
        (point_light([f32::NAN; 3], 1.0), Error::NotFinite("position")),
        (point_light(zero, -1.0), Error::Negative("range")),
        (point_light(zero, f32::NAN), Error::NotFinite("range")),
        (View::cascade([zero, bad], down), Error::NotFinite("point")),
        (View::cascade([zero], bad), Error::NotFinite("direction")),
        (View::cascade([zero], zero), zero_direction),
        (View::cascade(none, down), Error::Degenerate("there are no points")),
    ];
    for (result, error) in cases {
        assert_eq!(result, Err(error));
    }
}
