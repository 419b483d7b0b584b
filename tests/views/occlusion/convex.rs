//! Capsules, triangles, cylinders and hulls as occluders and as their hosts.

use cullet::{Capsule, Cylinder, Hull, Ray, Scene, Shape, Sphere, Triangle};
use glam::camera::rh::proj::directx::orthographic;
use glam::{Affine3A, Quat, Vec3, vec3};

use super::{SOLID, camera, checked, cube, keeps, looking, seen};
use crate::model::set_moving;

fn gem() -> Hull {
    Hull::new(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis])).unwrap()
}

/// One of each kind. Seen along z, each holds a disc of half the `size` around `at`, and none reaches
/// twice the `size` from there.
fn solids(at: Vec3, size: f32) -> [Shape; 5] {
    let to = |x: f32, y: f32| at + vec3(x, y, 0.0) * size;
    let transform = Affine3A::from_translation(at) * Affine3A::from_scale(Vec3::splat(1.3 * size));
    [
        Capsule::new(to(-0.5, -0.5), to(0.5, 0.5), size).into(),
        Triangle::new(to(-1.6, -0.9), to(1.6, -0.9), to(0.0, 1.8)).into(),
        Cylinder::new(at, Vec3::Z, size / 2.0, size).into(),
        Cylinder::new(at, Vec3::ONE.with_z(0.0), size, size).into(),
        gem().placed(&transform.to_cols_array()).into(),
    ]
}

#[test]
fn each_kind_hides_what_is_behind_it_and_nothing_beside_it_or_in_front() {
    let flat = looking(orthographic(-20.0, 20.0, -20.0, 20.0, 0.1, 1000.0));
    let cubes = [[0.0, 0.0, -30.0], [16.0, 0.0, -25.0], [0.0, 0.0, -4.0]].map(cube);
    for view in [camera(), flat] {
        for solid in solids(Vec3::NEG_Z * 10.0, 2.0) {
            let mut scene: Scene = (0..).zip(cubes).collect();
            scene.edit().set_with(3, &solid, SOLID);
            assert_eq!(checked(&scene, &view), [1, 2, 3], "{solid:?}");
            let kept = cubes.map(|cube| keeps(&view, std::slice::from_ref(&solid), cube));
            assert_eq!(kept, [false, true, true], "{solid:?}");
        }
    }
}

#[test]
fn a_point_is_hidden_only_if_the_line_to_it_meets_the_solid() {
    let grid =
        |index: u32| vec3((index % 60) as f32 - 29.5, (index / 60) as f32 - 29.5, -90.0) / 3.0;
    for solid in solids(vec3(0.3, -0.2, -10.0), 1.5) {
        let mut scene: Scene = (0..3600).map(|id| (id, grid(id))).collect();
        scene.edit().set_with(3600, &solid, SOLID);
        let kept = checked(&scene, &camera());
        let hidden: Vec<_> = (0..3600).filter(|id| kept.binary_search(id).is_err()).collect();
        let is_behind = |&id: &u32| Ray::from_points(Vec3::ZERO, grid(id)).hit(&solid).is_some();
        assert!(hidden.iter().all(is_behind), "{solid:?}");
        assert!(2 * hidden.len() > (0..3600).filter(is_behind).count(), "{solid:?}");
    }
}

#[test]
fn a_solid_around_the_eye_or_cut_by_the_near_plane_hides_nothing() {
    for at in [Vec3::ZERO, Vec3::NEG_Z * 0.05] {
        for solid in solids(at, 2.0) {
            assert!(
                keeps(&camera(), std::slice::from_ref(&solid), cube([0.0, 0.0, -20.0])),
                "{solid:?}"
            );
        }
    }
}

fn two_cubes(host: &Shape) -> Scene {
    let mut scene: Scene = (0..).zip([-8.0, 8.0].map(|x| cube([x, 0.0, -20.0]))).collect();
    scene.edit().set(2, host);
    scene
}

#[test]
fn each_kind_follows_a_host_of_each_kind_until_that_changes_size() {
    let (left, shift) = (vec3(-4.0, 0.0, -10.0), Vec3::X * 8.0);
    let hosts = |size| solids(left, size).into_iter().chain([Sphere::new(left, size).into()]);
    for (host, smaller) in hosts(0.3).zip(hosts(0.2)) {
        for occluder in solids(left, 2.0) {
            let mut scene = two_cubes(&host);
            scene.edit().set_occluder(2, occluder.clone());
            assert_eq!(seen(&scene, &camera()), [1, 2], "{occluder:?} on {host:?}");
            scene.edit().set(2, host.translated(shift));
            assert_eq!(seen(&scene, &camera()), [0, 2], "{occluder:?} on {host:?}");
            set_moving(&mut scene, |_| true);
            assert_eq!(seen(&scene, &camera()), [0, 2], "{occluder:?} on {host:?}");
            // A hull takes its occluder through any transform.
            if !matches!(host, Shape::Hull(_)) {
                scene.edit().set(2, &smaller);
                assert_eq!(seen(&scene, &camera()), [0, 1, 2], "{occluder:?} on {host:?}");
            }
        }
    }
}

#[test]
fn an_occluder_turns_with_a_hull_and_does_not_pass_to_another() {
    let turned = |hull: &Hull, angle| {
        let transform =
            Affine3A::from_rotation_translation(Quat::from_rotation_z(angle), Vec3::NEG_Z * 10.0);
        Shape::from(hull.placed(&transform.to_cols_array()))
    };
    let other = Hull::new([Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE]).unwrap();
    for occluder in solids(vec3(-4.0, 0.0, -10.0), 2.0) {
        let mut scene = two_cubes(&turned(&gem(), 0.2));
        scene.edit().set_occluder(2, occluder.clone());
        scene.edit().set(2, turned(&gem(), 3.3));
        assert_eq!(seen(&scene, &camera()), [0, 2], "{occluder:?}");
        scene.edit().set(2, turned(&other, 0.2));
        assert_eq!(seen(&scene, &camera()), [0, 1, 2], "{occluder:?}");
    }
}
