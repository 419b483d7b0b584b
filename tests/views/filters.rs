//! Each filter at its edge, and the reason that it gives.

use cullet::{Aabb, Frustum, Plane, Properties, Reason, Scene, Shape, Sphere, View, Visibility};

/// Its centre is 10 from the origin, and its diagonal is 7.
const CRATE: Aabb = Aabb { min: [9.0, -1.5, -3.0], max: [11.0, 1.5, 3.0] };
const PLAIN: Properties = Properties::new();

fn everything() -> View {
    View::frustum(Frustum::from_planes(&[]).unwrap())
}

/// Why `view` does or does not see the object, which culling must bear out.
#[track_caller]
fn reason(shape: impl Into<Shape>, properties: Properties, view: View) -> Reason {
    let (mut scene, mut visibility) = (Scene::new(), Visibility::new());
    scene.edit().set_with(4_000_000_000, shape, properties);
    assert_eq!(scene.explain(4, &view), Reason::Absent);
    let reason = scene.explain(4_000_000_000, &view);
    scene.cull_views(&[view], &mut visibility);
    assert_eq!(visibility.views()[0].ids() == [4_000_000_000], reason == Reason::Kept);
    reason
}

#[test]
fn the_first_filter_that_drops_an_object_is_the_reason() {
    let planes = [0.0, 20.0].map(|distance| Plane::new([1.0, 0.0, 0.0], distance));
    let view = |planes: &[Plane], radius| {
        let view = View::frustum(Frustum::from_planes(planes).unwrap()).with_origin([0.0; 3]);
        view.with_sphere(Sphere::new([0.0; 3], radius)).with_layers(1).with_min_size(8.0)
    };
    let (strict, near) = (view(&planes, 1.0), PLAIN.with_range(0.0, 5.0));
    let worst = near.with_layers(2).with_hidden(true);
    for never_culled in [false, true] {
        let why = |shape, properties: Properties| {
            reason(shape, properties.with_never_culled(never_culled), strict.clone())
        };
        assert_eq!(why(Aabb::EMPTY, worst), Reason::Invalid);
        assert_eq!(why(Aabb::EMPTY, PLAIN), Reason::Invalid);
        assert_eq!(why(CRATE, worst), Reason::Hidden);
        assert_eq!(why(CRATE, near.with_layers(2)), Reason::Layers);
        assert!(matches!(why(CRATE, near), Reason::Range { distance: 10.0, .. }));
    }
    assert_eq!(reason(CRATE, PLAIN.with_never_culled(true), strict.clone()), Reason::Kept);
    let behind = reason(CRATE, PLAIN, strict);
    assert!(matches!(behind, Reason::Plane { index: 1, plane, .. } if plane == planes[1]));
    assert_eq!(reason(CRATE, PLAIN, view(&[], 8.99)), Reason::Sphere);
    let small = reason(CRATE, PLAIN, view(&[], 9.0));
    assert!(matches!(small, Reason::Size { size: 7.0, min_size: 8.0, .. }));
}

#[test]
fn levels_of_detail_that_share_an_end_never_show_together() {
    let camera = everything().with_origin([0.0; 3]);
    let shows =
        |from, to| reason(CRATE, PLAIN.with_range(from, to), camera.clone()) == Reason::Kept;
    for end in [10f32.next_down(), 10.0, 10f32.next_up()] {
        assert_eq!([shows(0.0, end), shows(end, f32::INFINITY)], [end > 10.0, end <= 10.0]);
    }
    assert!(!shows(f32::NAN, 20.0) && !shows(0.0, f32::NAN));
    assert_eq!(reason(CRATE, PLAIN.with_range(0.0, 1.0), everything()), Reason::Kept);
}

#[test]
fn an_object_of_just_the_least_size_is_seen() {
    let kept = |view| reason(CRATE, PLAIN, view) == Reason::Kept;
    assert!(kept(everything().with_min_size(7.0)));
    assert!(!kept(everything().with_min_size(7f32.next_up())));
    let camera = everything().with_origin([10.0, 14.0, 0.0]);
    assert!(kept(camera.clone().with_min_angle(0.5)));
    assert!(!kept(camera.clone().with_min_angle(0.5f32.next_up())));
    assert!(kept(camera.with_min_angle(f32::NAN).with_min_size(f32::NAN)));
    assert!(kept(everything().with_min_angle(100.0)), "an angle needs an origin");
}

#[test]
fn an_invalid_sphere_sees_only_what_is_never_culled() {
    let blind = View::sphere(Sphere::new([10.0, 0.0, 0.0], -1.0));
    assert_eq!(reason(CRATE, PLAIN, blind.clone()), Reason::Sphere);
    assert_eq!(reason(CRATE, PLAIN.with_never_culled(true), blind), Reason::Kept);
}

#[test]
fn an_infinite_object_is_in_range_and_large_enough() {
    let ground = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, 0.0, f32::INFINITY]);
    let camera = everything().with_origin([0.0, 2.0, 0.0]).with_min_angle(0.01).with_min_size(1.0);
    assert_eq!(reason(ground, PLAIN, camera), Reason::Kept);
}

#[test]
fn a_range_is_measured_to_the_nearest_point_along_an_infinite_axis() {
    let inf = f32::INFINITY;
    let (sea, beam) =
        (Aabb::new([-inf; 3], [inf, -5.0, inf]), Aabb::new([0.0; 3], [inf, 2.0, 2.0]));
    let why = |shape, eye: [f32; 3]| {
        reason(shape, PLAIN.with_range(0.0, 200.0), everything().with_origin(eye))
    };
    for eye in [[20.0, 2.0, 20.0], [-1e9, 194.0, 0.0], [0.0, -1e9, 0.0]] {
        assert_eq!(why(sea, eye), Reason::Kept);
    }
    assert!(matches!(why(sea, [20.0, 195.0, 20.0]), Reason::Range { distance: 200.0, .. }));
    assert_eq!(why(beam, [1e9, 200.0, 1.0]), Reason::Kept);
    assert!(matches!(why(beam, [-300.0, 401.0, 1.0]), Reason::Range { distance: 500.0, .. }));
}

#[test]
fn of_levels_of_detail_that_share_an_anchor_exactly_one_shows() {
    let fine = Aabb::new([-3.0, 0.0, -1.0], [5.0, 9.0, 1.0]);
    let coarse = Aabb::new([-2.0, 0.0, -1.0], [2.0, 9.0, 1.0]);
    let trunk = PLAIN.with_anchor([0.0, 4.5, 0.0]);
    let levels =
        [(fine, trunk.with_range(0.0, 40.0)), (coarse, trunk.with_range(40.0, f32::INFINITY))];
    for x in [-40.5, -40.0, -39.5, 39.5, 40.0, 40.5f32] {
        let view = || everything().with_origin([x, 4.5, 0.0]);
        let shown = levels.map(|(shape, level)| reason(shape, level, view()) == Reason::Kept);
        assert_eq!(shown, [x.abs() < 40.0, x.abs() >= 40.0], "from {x}");
    }
}
