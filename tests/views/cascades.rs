//! Cascades from a camera and a sun.

use cullet::{Aabb, Cascade, DepthRange, Frustum, Reason, Scene, Sun, View, Visibility};
use glam::camera::rh::proj::directx;
use glam::{DMat4, Mat4, Quat, Vec3};

use crate::common::{EVERYWHERE, Rng};

const SPLITS: [f32; 4] = [0.0, 8.0, 30.0, 120.0];

fn camera(projection: Mat4, turn: Quat, eye: Vec3) -> Frustum {
    let matrix = projection * Mat4::from_quat(turn.inverse());
    Frustum::from_view_projection(matrix.as_ref(), DepthRange::ZeroToOne)
        .unwrap()
        .translated(eye)
        .unwrap()
}

fn on_map(cascade: &Cascade, point: Vec3) -> Vec3 {
    DMat4::from_cols_array(&cascade.matrix.map(f64::from))
        .project_point3(point.as_dvec3())
        .as_vec3()
}

#[test]
fn a_matrix_holds_its_slice_and_its_view_sees_all_that_shades_it() {
    use DepthRange::{NegOneToOne, OneToNegOne, OneToZero, ZeroToOne};
    let mut rng = Rng::new(8);
    for round in 0..200 {
        let (eye, turn, is_flat) =
            (rng.vector() * rng.pick(&[0.0, 3e4]), rng.rotation(), round % 3 == 0);
        let light = if round % 5 == 0 { Vec3::NEG_Y } else { rng.rotation() * Vec3::X };
        let (depth, near, far) = rng.pick(&[
            (ZeroToOne, 0.0, 1.0),
            (NegOneToOne, -1.0, 1.0),
            (OneToZero, 1.0, 0.0),
            (OneToNegOne, 1.0, -1.0),
        ]);
        let projection = match is_flat {
            true => directx::orthographic(-20.0, 20.0, -10.0, 10.0, 0.0, 500.0),
            false => directx::perspective_infinite_reverse(2.0 * 0.5f32.atan(), 2.0, 0.1),
        };
        let sun = Sun::new(light, Aabb::from_center_half_size(eye, [999.0; 3]), depth).unwrap();
        let sun = if rng.one_in(2) { sun.with_resolution(rng.pick(&[0, 1024])) } else { sun };
        for (cascade, ends) in
            sun.cascades(&camera(projection, turn, eye), &SPLITS).unwrap().zip(SPLITS.windows(2))
        {
            for _ in 0..10 {
                let at = (rng.vector() * 3.0).clamp(Vec3::NEG_ONE, Vec3::ONE) * 0.998;
                let z = ends[0] + (ends[1] - ends[0]) * (at.z + 1.0) / 2.0;
                let half = if is_flat { 10.0 } else { z / 2.0 };
                let receiver = eye + turn * Vec3::new(2.0 * at.x * half, at.y * half, -z);
                let caster = receiver - light * 700.0;
                let [low, high] = [receiver, caster].map(|point| on_map(&cascade, point));
                let [low_z, high_z] = [low, high].map(|point| (point.z - near) / (far - near));
                assert!(
                    low.truncate().abs().max_element() <= 1.0
                        && 0.0 <= high_z
                        && high_z < low_z
                        && low_z <= 1.0,
                    "{round}"
                );
                assert!(low.truncate().distance(high.truncate()) < 0.01);
                let scene: Scene =
                    (0..).zip([receiver, caster, receiver + light * 999.0]).collect();
                assert_eq!(
                    [0, 1, 2].map(|id| scene.explain(id, &cascade.view) == Reason::Kept),
                    [true, true, false]
                );
            }
            let [x, y] =
                [0, 1].map(|row| Mat4::from_cols_array(&cascade.matrix).row(row).truncate());
            assert!(x.cross(y).dot(light) < 0.0 && 2.0 / x.length() < 4.0 * ends[1].max(20.0));
        }
    }
}

#[test]
fn with_a_resolution_the_texels_stay_where_they_are_as_the_camera_moves() {
    let (mut rng, projection) = (Rng::new(2), directx::perspective(1.0, 1.8, 0.1, 500.0));
    let sun = Sun::new([0.3, -1.0, 0.2], EVERYWHERE, DepthRange::ZeroToOne)
        .unwrap()
        .with_resolution(1000);
    let mut texels = || {
        let cascade = sun
            .cascades(&camera(projection, rng.rotation(), rng.vector() * 9.0), &SPLITS)
            .unwrap()
            .nth(1)
            .unwrap();
        on_map(&cascade, Vec3::new(1.0, 2.0, 3.0)).truncate() * 500.0
    };
    let first = texels();
    for shift in (0..100).map(|_| texels() - first) {
        assert!(
            shift != glam::Vec2::ZERO && (shift - shift.round()).abs().max_element() < 0.01,
            "{shift}"
        );
    }
}

#[test]
fn a_sun_names_what_it_cannot_use() {
    assert!(
        [Vec3::ZERO, Vec3::NAN].iter().all(|&light| Sun::new(
            light,
            EVERYWHERE,
            DepthRange::ZeroToOne
        )
        .is_err())
    );
    let sun = Sun::new(Vec3::X, Aabb::EMPTY, DepthRange::ZeroToOne).unwrap();
    let camera = camera(directx::perspective(1.0, 1.0, 0.1, 9.0), Quat::IDENTITY, Vec3::ZERO);
    for splits in
        [&[][..], &[1.0], &[2.0, 2.0], &[-1.0, 2.0], &[1.0, f32::INFINITY], &[1.0, f32::NAN]]
    {
        assert!(sun.cascades(&camera, splits).is_err(), "{splits:?}");
    }
    assert!(sun.cascades(&Frustum::from_planes(&[]).unwrap(), &SPLITS).is_err());
    assert!(
        sun.cascades(&camera, &SPLITS)
            .unwrap()
            .all(|cascade| cascade.matrix.iter().all(|v| v.is_finite()))
    );
}

#[test]
fn a_map_is_out_of_date_when_its_matrix_is_and_not_when_casters_stir() {
    let camera = camera(directx::perspective(1.0, 1.0, 0.1, 99.0), Quat::IDENTITY, Vec3::ZERO);
    let (scene, mut visibility) = (Scene::new(), Visibility::new());
    let mut changed = |view: View| {
        scene.cull_views(&[view.with_history()], &mut visibility);
        visibility.views()[0].changed().unwrap()
    };
    let under = |top: f32| {
        let sun =
            Sun::new(Vec3::NEG_Y, Aabb::new([0.0; 3], [top; 3]), DepthRange::ZeroToOne).unwrap();
        sun.with_resolution(512).cascades(&camera, &SPLITS).unwrap().next().unwrap().view
    };
    assert_eq!([50.0, 50.1, 500.0].map(under).map(&mut changed), [true, false, true]);
    let around =
        |top: f32| View::cascade([Vec3::ZERO, Vec3::new(1.0, top, 1.0)], Vec3::NEG_Y).unwrap();
    assert_eq!([1.0, 9.0].map(around).map(changed), [true, false]);
}
