//! The ways in which other cullers have lost what was visible.

use cullet::{
    Aabb, Error, Frustum, Obb, Occluder, Plane, Properties, Queries, Scene, Shape, Sphere, View,
    Visibility,
};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Quat, Vec3};

use super::{SOLID, camera, checked, cube, frustum, keeps, looking, wall, wide_angle};

#[test]
fn a_slit_thinner_than_a_pixel_stays_open_as_the_camera_turns() {
    for (half, step) in
        [1e-3, 1e-6].into_iter().flat_map(|half| (-40..=40).map(move |step| (half, step)))
    {
        let walls = [
            Aabb::new([-99.0, -99.0, -10.0], [-half, 99.0, -10.0]),
            Aabb::new([half, -99.0, -10.0], [99.0, 99.0, -10.0]),
        ];
        let turn =
            Mat4::from_rotation_z(step as f32 * 0.07) * Mat4::from_rotation_y(step as f32 * 0.0113);
        let view = looking(wide_angle() * turn);
        assert!(keeps(&view, &walls, cube([0.0, 0.0, -30.0])), "{half} {step}");
        assert!(!keeps(&view, &walls, cube([2.0, 0.0, -30.0])), "{half} {step}");
    }
}

#[test]
fn nothing_is_hidden_by_its_own_occluder_or_by_its_twin() {
    for center in [[0.0, 0.0, -5.0], [9.0, 9.0, -10.0], [0.0, 0.0, -5000.0]] {
        for half in [[0.5; 3], [0.5, 0.5, 0.0], [900.0, 900.0, 0.0]] {
            let aabb = Aabb::from_center_half_size(center, half);
            let mut scene: Scene = [(0, aabb, SOLID), (1, aabb, SOLID)].into_iter().collect();
            assert_eq!(checked(&scene, &camera()), [0, 1]);
            scene.edit().set_occluder(1, wall(50.0, -1.0));
            assert_eq!(checked(&scene, &camera()), [0, 1]);
        }
    }
}

#[test]
fn a_poster_on_a_wall_is_kept() {
    for z in [-1.0, -16.0, -777.7] {
        assert!(keeps(&camera(), &[wall(1e4, z)], wall(0.1, z)));
    }
}

#[test]
fn an_orthographic_view_hides_along_parallel_lines() {
    let flat = looking(directx::orthographic(-10.0, 10.0, -10.0, 10.0, 0.1, 1000.0));
    let cubes = [cube([3.0, 0.0, -40.0]), cube([0.0, 0.0, -40.0])];
    assert_eq!(cubes.map(|cube| keeps(&flat, &[wall(2.0, -10.0)], cube)), [true, false]);
    assert_eq!(cubes.map(|cube| keeps(&camera(), &[wall(2.0, -10.0)], cube)), [false, false]);

    let reversed = directx::orthographic(-10.0, 10.0, -10.0, 10.0, 1000.0, 0.1);
    let reversed =
        Frustum::from_view_projection(reversed.as_ref(), cullet::DepthRange::OneToZero).unwrap();
    let view = View::frustum(reversed).with_occlusion().unwrap();
    assert_eq!(
        [-9.0, -11.0].map(|z| keeps(&view, &[wall(2.0, -10.0)], cube([0.0, 0.0, z]))),
        [true, false]
    );
}

#[test]
fn what_is_in_front_is_kept_though_it_is_farther_from_the_eye() {
    assert!(keeps(
        &camera(),
        &[wall(50.0, -10.0)],
        Aabb::new([8.5, -0.2, -9.5], [30.0, 0.2, -9.0])
    ));
}

#[test]
fn an_occluder_that_crosses_the_near_plane_hides_its_own_side() {
    let side = Aabb::new([1.0, -50.0, -50.0], [1.0, 50.0, 5.0]);
    let corners = [[1.0, -50.0, 5.0], [1.0, 50.0, 5.0], [1.0, 50.0, -50.0], [1.0, -50.0, -50.0]];
    for occluder in [side.into(), Obb::from(side).into(), Occluder::polygon(corners).unwrap()] {
        let kept = [10.0, -10.0]
            .map(|x| keeps(&camera(), std::slice::from_ref(&occluder), cube([x, 0.0, -20.0])));
        assert_eq!(kept, [false, true]);
    }
}

#[test]
fn a_face_that_the_near_plane_cuts_away_hides_nothing() {
    let (cut, far) = (Aabb::new([-5.0, -5.0, -3.0], [5.0, 5.0, -0.05]), cube([0.0, 0.0, -20.0]));
    assert!(
        keeps(&camera(), &[cut], far)
            && keeps(&camera(), &[Sphere::new([0.0, 0.0, -2.0], 1.95)], far)
    );
    let unclipped = View::frustum(frustum(wide_angle()).without_near()).with_occlusion().unwrap();
    assert!(!keeps(&unclipped, &[cut], far));

    // It slopes through the near plane at x = 0, and is drawn only to the right of that.
    let slope = Obb::new([0.0, 0.0, -0.1], [9.0, 9.0, 0.0], Quat::from_rotation_y(0.5));
    assert_eq!(
        [-4.0, 4.0].map(|x| keeps(&camera(), &[slope], cube([x, 0.0, -20.0]))),
        [true, false]
    );

    let mirror = Plane::from_point_normal([0.0, 0.0, -12.0], [1.0, 0.0, -1.0]).unwrap();
    let oblique =
        View::frustum(frustum(wide_angle()).with_near(mirror).unwrap()).with_occlusion().unwrap();
    assert_eq!(
        [0.0, 12.0].map(|x| keeps(&oblique, &[wall(50.0, -10.0)], cube([x, 0.0, -20.0]))),
        [true, false]
    );
}

#[test]
fn an_occluder_around_the_eye_hides_nothing() {
    let room = Aabb::new([-5.0; 3], [5.0; 3]);
    for occluder in [Shape::from(room), Obb::from(room).into(), Sphere::new([0.0; 3], 5.0).into()] {
        assert!([-3.0, 0.0, -20.0].into_iter().all(|z| keeps(
            &camera(),
            std::slice::from_ref(&occluder),
            cube([0.0, 0.0, z])
        )));
    }
}

#[test]
fn a_concave_polygon_is_refused_and_its_convex_parts_leave_the_notch_open() {
    let polygon =
        |corners: &[[f32; 2]]| Occluder::polygon(corners.iter().map(|&[x, y]| [x, y, -10.0]));
    let notched = [[-4.0, -4.0], [4.0, -4.0], [4.0, 0.0], [0.0, 0.0], [0.0, 4.0], [-4.0, 4.0]];
    assert_eq!(polygon(&notched), Err(Error::Degenerate("the polygon is not convex")));
    let parts = [
        &[notched[0], notched[1], notched[2], notched[3]],
        &[notched[0], notched[5], notched[4], notched[3]],
    ];
    let parts = parts.map(|corners| polygon(corners).unwrap());
    assert_eq!(
        [2.0, -4.0].map(|at| keeps(&camera(), &parts, cube([at, at, -20.0]))),
        [true, false]
    );
}

#[test]
fn an_occluder_that_has_gone_hides_nothing_in_the_very_next_call() {
    let changes: [fn(&mut Scene); 7] = [
        |scene| _ = scene.edit().remove(1),
        |scene| scene.edit().set(1, wall(5.0, -30.0)),
        |scene| scene.edit().set(1, Aabb::EMPTY),
        |scene| _ = scene.edit().set_properties(1, Properties::new()),
        |scene| _ = scene.edit().set_properties(1, SOLID.with_hidden(true)),
        |scene| _ = scene.edit().set_occluder(1, wall(0.1, -10.0)),
        |scene| *scene = [(0, cube([0.0, 0.0, -20.0]))].into_iter().collect(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut scene: Scene = [(0, cube([0.0, 0.0, -20.0]), SOLID), (1, wall(5.0, -10.0), SOLID)]
            .into_iter()
            .collect();
        let (views, mut visibility) = ([camera().with_history()], Visibility::new());
        (0..2).for_each(|_| scene.cull_views(&views, &mut visibility));
        assert_eq!(visibility.views()[0].ids(), [1]);
        change(&mut scene);
        scene.cull_views(&views, &mut visibility);
        assert_eq!(visibility.views()[0].entered(), Some(&[0][..]), "{index}");
    }
}

#[test]
fn an_object_occludes_only_in_views_that_list_it() {
    let hides = |properties, view: View| {
        let scene: Scene = [(0, cube([0.0, 0.0, -20.0]), SOLID), (1, wall(5.0, -10.0), properties)]
            .into_iter()
            .collect();
        !checked(&scene, &view).contains(&0)
    };
    let short = cullet::Levels::by_distance(&[9.0]).unwrap();
    for (properties, view) in [
        (SOLID.with_layers(2), camera().with_layers(1)),
        (SOLID.with_range(11.0, 99.0), camera().with_origin(Vec3::ZERO)),
        (SOLID.with_levels(short), camera().with_origin(Vec3::ZERO)),
        (SOLID.with_casts_shadow(false), camera().with_casters_only(true)),
        (SOLID, camera().with_sphere(Sphere::new([0.0, 0.0, -20.0], 3.0))),
    ] {
        assert!(hides(properties, camera()) && !hides(properties, view), "{properties:?}");
    }

    let scene: Scene =
        [(0, cube([0.0, 0.0, -20.0]), SOLID), (1, wall(5.0, -10.0), SOLID)].into_iter().collect();
    let mut visibility = Visibility::new();
    scene.query().filter(&|id| id != 1).cull_views(&[camera()], &mut visibility);
    assert_eq!(visibility.views()[0].ids(), [0]);
}

#[test]
fn what_is_never_culled_is_never_hidden() {
    let spared = |id| Properties::new().with_never_culled(id == 700);
    let mut scene: Scene =
        (1..999).map(|id| (id, cube([0.0, 0.0, -20.0 - id as f32]), spared(id))).collect();
    scene.edit().set_with(0, wall(50.0, -10.0), SOLID);
    assert_eq!(checked(&scene, &camera()), [0, 700]);
}

#[test]
fn lights_and_portals_have_occlusion_and_views_without_a_screen_refuse_it() {
    let receivers = [[-9.0, -9.0, -30.0], [9.0, 9.0, -30.0]];
    let portal = View::sphere(Sphere::new([0.0, 0.0, -15.0], 9.0));
    for view in [
        View::spot_light(Vec3::ZERO, Vec3::NEG_Z, 0.6, 50.0).unwrap().with_occlusion(),
        View::point_light(Vec3::ZERO, 50.0).unwrap()[5].clone().with_occlusion(),
        View::cascade(receivers, Vec3::NEG_Z).unwrap().with_occlusion(),
        portal.clone().with_occlusion_from(&frustum(wide_angle())),
    ] {
        let view = view.unwrap();
        assert_eq!(
            [0.0, 5.0].map(|x| keeps(&view, &[wall(2.0, -10.0)], cube([x, 0.0, -20.0]))),
            [false, true]
        );
    }
    let planes = View::frustum(Frustum::from_planes(&[]).unwrap());
    let spots =
        [0.0, 1.5706, 2.0].map(|angle| View::spot_light(Vec3::ZERO, Vec3::X, angle, 9.0).unwrap());
    for view in
        [portal, planes, View::cascade([Vec3::ONE], Vec3::X).unwrap()].into_iter().chain(spots)
    {
        assert!(matches!(view.with_occlusion(), Err(Error::Degenerate(_))));
    }
}
