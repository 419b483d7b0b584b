//! Occluders that stand in for objects.

use cullet::{Aabb, Error, Obb, Occluder, Scene, Shape, Sphere};
use glam::{Quat, Vec3};

use super::{SOLID, camera, checked, cube, keeps, seen, wall};
use crate::model::set_moving;

/// Cubes 0 and 1, to the left and to the right, and a `host` under the id 2.
fn two_cubes(host: impl Into<Shape>) -> Scene {
    let mut scene: Scene = (0..).zip([-8.0, 8.0].map(|x| cube([x, 0.0, -20.0]))).collect();
    scene.edit().set(2, host);
    scene
}

fn shield(x: f32) -> Aabb {
    Aabb::new([x - 2.0, -2.0, -10.0], [x + 2.0, 2.0, -10.0])
}

#[test]
fn an_occluder_takes_the_place_of_its_object_and_goes_with_it() {
    let mut scene = two_cubes(wall(9.0, -10.0));
    scene.edit().set_properties(2, SOLID);
    assert_eq!(checked(&scene, &camera()), [2]);
    assert!(
        scene.edit().set_occluder(2, shield(-4.0)) && !scene.edit().set_occluder(3, shield(4.0))
    );
    let saved = scene.clone();
    assert_eq!(
        (checked(&scene, &camera()), scene.occluder(2)),
        (vec![1, 2], Some(shield(-4.0).into()))
    );
    assert!(scene.edit().remove_occluder(2) && !scene.edit().remove_occluder(2));
    assert_eq!((checked(&scene, &camera()), checked(&saved, &camera())), (vec![2], vec![1, 2]));

    for forget in
        [|scene: &mut Scene| _ = scene.edit().remove(2), |scene: &mut Scene| scene.edit().clear()]
    {
        let mut scene = saved.clone();
        forget(&mut scene);
        scene.edit().set(2, wall(9.0, -10.0));
        assert!(scene.occluder(2).is_none() && saved.occluder(2).is_some());
    }
}

#[test]
fn an_occluder_follows_its_object() {
    let at = |x: f32| Vec3::new(x, 0.0, -10.0);
    let spin = |angle| Obb::new(at(0.0), [1.0; 3], Quat::from_rotation_z(angle));
    let moves: [[Shape; 2]; 3] = [
        [-4.1, 3.9].map(|x| Aabb::from_center_half_size(at(x), [0.3; 3]).into()),
        [-4.1, 3.9].map(|x| Sphere::new(at(x), 0.3).into()),
        [spin(0.2).into(), spin(3.3).into()],
    ];
    let triangle =
        Occluder::polygon([[-7.0, -2.0, -10.0], [-1.0, -2.0, -10.0], [-4.0, 4.0, -10.0]]).unwrap();
    for occluder in [shield(-4.0).into(), Sphere::new(at(-4.0), 2.0).into(), triangle] {
        for [from, to] in &moves {
            let mut scene = two_cubes(from);
            scene.edit().set_occluder(2, occluder.clone());
            assert_eq!(seen(&scene, &camera()), [1, 2]);
            scene.edit().set(2, to);
            assert_eq!(seen(&scene, &camera()), [0, 2]);
            set_moving(&mut scene, |_| true);
            assert_eq!(seen(&scene, &camera()), [0, 2]);
            scene.edit().set(2, Aabb::from_center_half_size(at(-4.1), [0.2; 3]));
            assert_eq!(seen(&scene, &camera()), [0, 1, 2], "it has another size");
        }
    }
}

#[test]
fn a_box_that_is_scaled_flat_occludes_and_one_that_is_invalid_does_not() {
    let flat =
        Obb::from_local(cube([0.0, 0.0, 7.0]), &[4., 0., 0., 0., 4., 0., 0., 0., 0., 0., 0., -10.]);
    let far = cube([0.0, 0.0, -12.0]);
    assert!(!keeps(&camera(), &[flat], far) && keeps(&camera(), &[flat], cube([0.0, 0.0, -9.0])));
    let inverted = Aabb::new([9.0, 9.0, -5.0], [-9.0, -9.0, -6.0]);
    for invalid in [
        Shape::from(inverted),
        Obb::from(inverted).into(),
        Sphere::new([0.0, 0.0, -5.0], -3.0).into(),
    ] {
        let mut scene = two_cubes(wall(1.0, -5.0));
        scene.edit().set_occluder(2, invalid);
        assert_eq!(checked(&scene, &camera()), [0, 1, 2]);
    }
}

#[test]
fn polygons_are_checked() {
    let ring = |corners: usize, skip: usize| {
        (0..corners).map(move |step| {
            Quat::from_rotation_z((step * skip) as f32 * std::f32::consts::TAU / corners as f32)
                * Vec3::X
        })
    };
    let why =
        |corners: &[[f32; 3]]| Occluder::polygon(corners.iter().copied()).unwrap_err().to_string();
    assert_eq!(why(&[]), "the corners enclose no area");
    assert_eq!(why(&[[0.0; 3], [1.0; 3], [2.0; 3]]), "the corners enclose no area");
    assert_eq!(why(&[[0.0; 3], [1.0; 3], [f32::NAN; 3]]), "the corner is not finite");
    assert_eq!(
        why(&[[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.1], [0.0, 1.0, 0.0]]),
        "the polygon is not flat"
    );
    assert!(Occluder::polygon(ring(5, 2)).is_err(), "a star is not convex");
    assert!(matches!(
        Occluder::polygon(ring(usize::MAX, 1)),
        Err(Error::TooMany { limit: 64, .. })
    ));

    let (turn, far) = (Quat::from_rotation_x(0.7), Vec3::splat(3e4));
    assert!(Occluder::polygon(ring(64, 1).map(|corner| far + turn * corner)).is_ok());
    assert_eq!(Occluder::polygon(ring(3, 1).chain([Vec3::X])), Occluder::polygon(ring(3, 1)));
    // A ring that goes round twice has each corner on the inner side of each edge.
    let twice = Occluder::polygon(ring(8, 2).map(|corner| corner * 3.0 - Vec3::Z * 10.0)).unwrap();
    assert_eq!(
        [0.0, 4.5].map(|at| keeps(&camera(), std::slice::from_ref(&twice), cube([at, at, -20.0]))),
        [false, true]
    );
}

#[test]
fn a_speck_hides_nothing_wherever_it_is() {
    for (z, size) in [5.0, -0.2, -5.0]
        .into_iter()
        .flat_map(|z| [0.0, 1e-30, 1e-16, 1e-14, 1e-8].map(|size| (z, size)))
    {
        let at = Vec3::new(0.0, 0.0, z);
        let specks: [Shape; 3] = [
            Sphere::new(at, size).into(),
            Aabb::from_center_half_size(at, [size; 3]).into(),
            Obb::new(at, [size; 3], Quat::from_rotation_x(1.0)).into(),
        ];
        for speck in specks {
            let mut scene = two_cubes(wall(1.0, -5.0));
            scene.edit().set_occluder(2, speck.clone());
            assert_eq!(checked(&scene, &camera()), [0, 1, 2], "{speck:?}");
        }
    }
}

#[test]
fn an_occluder_shrinks_with_its_object_down_to_nothing() {
    let shutter = |y: f32| {
        Obb::from_local(
            Aabb::new([-5.0; 3], [5.0; 3]),
            &[1., 0., 0., 0., y, 0., 0., 0., 1., 0., 0., -20.],
        )
    };
    let mut scene: Scene =
        [(0, Shape::from(cube([0.0, 3.0, -40.0]))), (1, shutter(1.0).into())].into_iter().collect();
    scene.edit().set_occluder(1, Aabb::new([-4.0, -4.0, -24.0], [4.0, 4.0, -16.0]));
    for (scale, expected) in [(0.9, &[1][..]), (1e-6, &[0, 1]), (0.0, &[0, 1]), (-1.0, &[1])] {
        scene.edit().set(1, shutter(scale));
        assert_eq!(seen(&scene, &camera()), expected, "{scale}");
    }
}
