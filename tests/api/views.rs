//! Cameras and lights.

use cullet::{Aabb, Cascade, Circle, DepthRange, Draw, Draws, Frustum};
use cullet::{Job, Jobs, Levels, Occluder, Properties, Reason, Scene};
use cullet::{Seen, SimdLevel, Sun, View, Visibility, reference};

use crate::{EAST, IDENTITY, ORIGIN, Outcome, UP, ball, balls, beyond};

#[test]
fn views() -> Outcome {
    let mut scene: Scene = balls().collect();
    let camera = View::frustum(beyond())
        .with_sphere(Circle::new([0.0; 2], 99.0))
        .with_layers(1)
        .with_origin(ORIGIN)
        .with_min_angle(0.01)
        .with_min_size(0.1)
        .with_bits()
        .with_history()
        .with_order([99.0, 0.0, 0.0]);
    let mut views = vec![camera.clone(), View::sphere(ball(2)), View::cascade([ORIGIN], UP)?];
    views.push(View::spot_light(ORIGIN, UP, 0.5, 1.0)?);
    views.extend::<[View; 6]>(View::point_light(ORIGIN, 1.0)?);

    let mut visibility = Visibility::new();
    visibility.set_any(true);
    visibility.set_simd(SimdLevel::default());
    #[cfg(feature = "parallel")]
    visibility.set_parallel(true);
    scene.cull_views(&views, &mut visibility);
    visibility.shrink_to_fit();
    let seen: &Seen = &visibility.views()[0];
    assert_eq!(
        (seen.ids(), seen.entered(), seen.left()),
        (&[2, 1][..], Some(&[1, 2][..]), Some(&[][..]))
    );
    assert_eq!((seen.changed(), seen.bits()), (Some(true), visibility.any()));
    scene.cull_views_with(&views, &mut Visibility::default(), |jobs: Jobs| {
        assert_eq!(jobs.len(), 10);
        jobs.for_each(Job::run);
    });

    let why = |id, view: &View| scene.explain(id, view);
    assert_eq!(
        [why(1, &camera), why(7, &camera), why(0, &views[1])],
        [Reason::Kept, Reason::Absent, Reason::Sphere]
    );
    assert_eq!(why(1, &camera.clone().with_layers(2)), Reason::Layers);
    assert!(
        matches!(why(0, &camera), Reason::Plane { index: 0, plane, .. } if plane.normal == EAST)
    );
    let strict = camera.clone().with_min_size(9.0);
    assert!(matches!(why(1, &strict), Reason::Size { size, min_size, .. } if size < min_size));
    let (hidden, near) =
        (Properties::new().with_hidden(true), Properties::new().with_range(0.0, 1.0));
    scene.edit().extend([(1, ball(1), hidden), (2, ball(2), near)]);
    scene.edit().set(0, Aabb::EMPTY);
    assert_eq!([0, 1].map(|id| scene.explain(id, &camera)), [Reason::Invalid, Reason::Hidden]);
    assert!(matches!(scene.explain(2, &camera), Reason::Range { distance: 9.0, .. }));
    Ok(())
}

#[test]
fn occlusion_levels_and_draws() -> Outcome {
    let levels = Levels::by_distance(&[1.0, 9.0])?;
    assert!(
        levels.ends().count() <= Levels::MAX
            && Levels::by_size(&[1.0])?.is_by_size()
            && Levels::default() == Levels::ONE
    );
    let solid = Properties::new().with_levels(levels).with_occludes(true).with_casts_shadow(true);
    let Properties { levels, occludes, casts_shadow, .. } = solid;
    assert!(occludes && casts_shadow);
    let mut scene: Scene = balls().map(|(id, ball)| (id, ball, solid)).collect();
    let fence = Occluder::polygon([ORIGIN, EAST, UP].into_iter().take(Occluder::MAX_CORNERS))?;
    assert!(scene.edit().set_occluder(0, fence.clone()) && fence.bounds().is_valid());
    assert!(scene.occluder(0) == Some(fence) && scene.edit().remove_occluder(0));

    let lamp = View::spot_light(ORIGIN, EAST, 0.5, 99.0)?
        .with_occlusion()?
        .with_origin(ORIGIN)
        .with_casters_only(true);
    let lamp = lamp
        .with_magnification(1.0)
        .with_focal_length(1.0)
        .with_levels()
        .with_hysteresis(0.1)
        .with_history_key(7);
    assert_eq!(
        (scene.explain(2, &lamp), lamp.level(ball(0), &levels)),
        (Reason::Occluded, Some(1))
    );
    assert_eq!(
        reference::cull_view_with_occluders([(0, ball(0), solid)], |id| scene.occluder(id), &lamp),
        [0]
    );
    let (mut visibility, mut draws) = (Visibility::new(), Draws::new());
    scene.cull_views(&[lamp], &mut visibility);
    visibility.views()[0].group_by(|_| 5u8, &mut draws);
    draws.shrink_to_fit();
    let draw @ Draw { key, level, offset, count, .. } = draws.draws()[0];
    assert_eq!((key, level, offset, count, &draws.ids()[draw.range()]), (5, 1, 0, 2, &[0, 1][..]));
    assert_eq!(visibility.views()[0].levels(), Some(&[1, 1][..]));
    assert_ne!(draws, Draws::new());
    draws.clear();
    assert_eq!(draws, Draws::new());

    let camera =
        Frustum::from_view_projection(&IDENTITY, DepthRange::ZeroToOne)?.translated(EAST)?;
    let sun = Sun::new(UP, scene.bounds(), DepthRange::ZeroToOne)?.with_resolution(1024);
    let Cascade { view, matrix, .. } =
        sun.cascades(&camera, &[0.0, 1.0])?.next().ok_or("there is one")?;
    assert!(matrix[15] == 1.0 && view.with_occlusion_from(&camera).is_ok());
    let _ = [Reason::CastsNoShadow, Reason::PastLastLevel];
    Ok(())
}
