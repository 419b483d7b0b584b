//! Levels of detail, shadow flags and draws.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use cullet::{
    Aabb, Aabbs, Draws, Error, Frustum, Levels, Properties, Queries, Reason, Scene, Sphere, View,
    Visibility,
};
use glam::Vec3;

use crate::common::{Rng, usage};

fn all_round() -> View {
    View::frustum(Frustum::from_planes(&[]).unwrap())
}

/// A box from x = 0 on, whose diagonal is 13.
fn statue(levels: Result<Levels, Error>) -> Scene {
    [(0, Aabb::new([0.0; 3], [3.0, 4.0, 12.0]), Properties::new().with_levels(levels.unwrap()))]
        .into_iter()
        .collect()
}

/// The level in each frame of a camera at those distances from the statue.
fn levels_at<const N: usize>(scene: &Scene, view: View, distances: [f32; N]) -> [Option<u8>; N] {
    let mut visibility = Visibility::new();
    distances.map(|distance| {
        scene.cull_views(&[view.clone().with_origin([-distance, 1.0, 1.0])], &mut visibility);
        visibility.views()[0].levels().unwrap().first().copied()
    })
}

#[test]
fn exactly_one_level_shows_up_to_the_draw_distance() {
    let (scene, view) =
        (statue(Levels::by_distance(&[10.0, 40.0, 90.0])), all_round().with_levels());
    let levels = levels_at(&scene, view, [-2.0, 10f32.next_down(), 10.0, 40.0, 89.9, 90.0]);
    assert_eq!(levels, [Some(0), Some(0), Some(1), Some(2), Some(2), None]);
    assert_eq!(
        scene.explain(0, &all_round().with_origin([-90.0, 0.0, 0.0])),
        Reason::PastLastLevel
    );
    assert_eq!(scene.explain(0, &all_round()), Reason::Kept);
    let endless = statue(Levels::by_distance(&[10.0, f32::INFINITY]));
    assert_eq!(levels_at(&endless, all_round().with_levels(), [3e38]), [Some(1)]);
}

#[test]
fn levels_by_size_follow_the_lens() {
    let (scene, view) = (statue(Levels::by_size(&[100.0, 10.0])), all_round().with_levels());
    let far = [-1.0, 12.0, 13.0, 129.0, 130.0];
    assert_eq!(
        levels_at(&scene, view.clone().with_focal_length(100.0), far),
        [Some(0), Some(0), Some(1), Some(1), None]
    );
    assert_eq!(levels_at(&scene, view.clone().with_focal_length(1100.0), far), [Some(0); 5]);
    assert_eq!(levels_at(&scene, view.with_magnification(2.0), far), [Some(1); 5]);
    assert_eq!(scene.explain(0, &all_round().with_magnification(0.5)), Reason::PastLastLevel);
}

#[test]
fn hysteresis_holds_a_level_near_its_end_and_not_past_the_draw_distance() {
    let scene = statue(Levels::by_distance(&[10.0, 40.0]));
    let levels = levels_at(
        &scene,
        all_round().with_hysteresis(0.2),
        [9.0, 12.4, 12.6, 8.4, 8.3, 39.0, 40.0, 10.1],
    );
    assert_eq!(levels, [Some(0), Some(0), Some(1), Some(1), Some(0), Some(1), None, Some(1)]);
}

#[test]
fn levels_are_checked_and_read_back() {
    for distances in
        [&[][..], &[0.0], &[-1.0], &[f32::NAN], &[2.0, 2.0], &[3.0, 2.0], &[f32::INFINITY; 2]]
    {
        assert!(Levels::by_distance(distances).is_err(), "{distances:?}");
    }
    for sizes in [&[][..], &[-1.0], &[f32::INFINITY], &[2.0, 3.0], &[0.0, -0.0]] {
        assert!(Levels::by_size(sizes).is_err(), "{sizes:?}");
    }
    let nine: [f32; 9] = std::array::from_fn(|index| 9.0 - index as f32);
    assert!(matches!(Levels::by_size(&nine), Err(Error::TooMany { limit: 8, .. })));
    for sizes in [&nine[1..], &[4.0, 0.0]] {
        let levels = statue(Levels::by_size(sizes)).properties(0).unwrap().levels;
        assert!(levels.is_by_size() && levels.ends().eq(sizes.iter().copied()));
    }
}

#[test]
fn the_views_of_lights_leave_out_what_casts_no_shadow() {
    let scene: Scene =
        [(0, Vec3::X, Properties::new().with_casts_shadow(false))].into_iter().collect();
    let [face, ..] = View::point_light(Vec3::ZERO, 9.0).unwrap();
    let [narrow, wide] =
        [0.5, 2.0].map(|angle| View::spot_light(Vec3::ZERO, Vec3::X, angle, 9.0).unwrap());
    for view in [face, narrow, wide, View::cascade([Vec3::X], Vec3::Y).unwrap()] {
        assert_eq!(scene.explain(0, &view), Reason::CastsNoShadow);
        assert_eq!(scene.explain(0, &view.with_casters_only(false)), Reason::Kept);
    }
    assert_eq!(scene.explain(0, &all_round()), Reason::Kept);
}

#[test]
fn draws_hold_each_id_once_under_its_key_and_level_in_the_order_of_the_view() {
    let (mut rng, levels) = (Rng::new(1), Levels::by_distance(&[30.0, 60.0, 120.0]).unwrap());
    let scene: Scene = (0..3000)
        .map(|id| {
            (id, Sphere::new(rng.vector() * 99.0, 1.0), Properties::new().with_levels(levels))
        })
        .collect();
    let (mut visibility, mut draws) = (Visibility::new(), Draws::new());
    scene.cull_views(
        &[all_round().with_origin(Vec3::ZERO).with_levels().with_order(Vec3::X)],
        &mut visibility,
    );
    let seen = &visibility.views()[0];
    for key_of in
        [|id| u64::from(id) << 40, |id| u64::from(id % 7), |_| u64::MAX] as [fn(u32) -> u64; 3]
    {
        let mut expected = BTreeMap::<_, Vec<u32>>::new();
        for (&id, &level) in seen.ids().iter().zip(seen.levels().unwrap()) {
            expected.entry((key_of(id), level)).or_default().push(id);
        }
        seen.group_by(key_of, &mut draws);
        assert_eq!(usage(|| seen.group_by(key_of, &mut draws)).calls, 0);
        let found = draws
            .draws()
            .iter()
            .map(|draw| ((draw.key, draw.level), draws.ids()[draw.range()].to_vec()));
        assert!(found.eq(expected) && draws.ids().len() == seen.ids().len());
    }

    let boxes: Aabbs = [Aabb::new([0.0; 3], [1.0; 3]); 3].into_iter().collect();
    boxes.cull_views(&[all_round(), View::sphere(Sphere::new([9.0; 3], 1.0))], &mut visibility);
    visibility.views()[0].group_by(|id| id != 1, &mut draws);
    assert_eq!((draws.ids(), draws.draws().len()), (&[1, 0, 2][..], 2));
    visibility.views()[1].group_by(|id| id, &mut draws);
    assert!(draws.ids().is_empty() && draws.draws().is_empty());
}

#[test]
fn a_filter_that_panics_leaves_nothing_behind() {
    let (mut rng, levels) = (Rng::new(4), Levels::by_distance(&[9.0, 999.0]).unwrap());
    let properties = Properties::new().with_levels(levels).with_occludes(true);
    let scene: Scene =
        (0..20_000).map(|id| (id, Sphere::new(rng.vector() * 99.0, 1.0), properties)).collect();
    let lamp = View::spot_light(Vec3::X * 120.0, Vec3::NEG_X, 1.0, 999.0)
        .unwrap()
        .with_occlusion()
        .unwrap();
    for view in [all_round(), lamp]
        .map(|view| [view.with_origin(Vec3::ZERO).with_hysteresis(0.1).with_order(Vec3::X)])
    {
        let ([mut used, mut fresh], calls) =
            ([(); 2].map(|()| Visibility::new()), AtomicUsize::new(0));
        let filter = |_| calls.fetch_add(1, Ordering::Relaxed) < 6000 || panic!("on purpose");
        assert!(
            catch_unwind(AssertUnwindSafe(|| scene
                .query()
                .filter(&filter)
                .cull_views(&view, &mut used)))
            .is_err()
        );
        [&mut used, &mut fresh]
            .into_iter()
            .for_each(|visibility| scene.cull_views(&view, visibility));
        let [used, fresh] = [&used, &fresh].map(|it| (it.views()[0].ids(), it.views()[0].levels()));
        assert!(used == fresh);
    }
}
