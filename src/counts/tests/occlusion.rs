//! What is hidden, past its last level, or without a shadow is not opened.

use glam::Vec3;

use super::common::Form;
use super::{Counts, REACH, counted, holds, overview, scattered};
use crate::{Aabb, Levels, Properties, Scene, View, Visibility};

const LEN: usize = 30_000;

fn scene_with(properties: Properties) -> Scene {
    (0..).zip(scattered(Form::Aabb, LEN)).map(|(id, shape)| (id, shape, properties)).collect()
}

fn seen(scene: &Scene, view: View, visibility: &mut Visibility) -> (Counts, usize) {
    (counted(|| scene.cull_views(&[view], visibility)), visibility.views()[0].ids().len())
}

#[test]
fn hidden_subtrees_are_skipped_whole_behind_a_seam_too() {
    let (mut scene, view) =
        (scene_with(Properties::new()), View::frustum(overview()).with_occlusion().unwrap());
    let mut visibility = Visibility::new();
    let (open, all) = seen(&scene, view.clone(), &mut visibility);
    holds!(all == LEN && open.lanes >= LEN, open, all);

    let wall = |x: f32| {
        Aabb::new([x, -2.0 * REACH, 2.0 * REACH], [x + 2.0 * REACH, 2.0 * REACH, 2.0 * REACH])
    };
    scene.edit().extend(
        (LEN as u32..)
            .zip([-2.0 * REACH, 0.0])
            .map(|(id, x)| (id, wall(x), Properties::new().with_occludes(true))),
    );
    let (hidden, walls) = seen(&scene, view.clone(), &mut visibility);
    holds!(walls == 2 && hidden.lanes < LEN / 20 && hidden.scalar < 200, hidden, walls);
    let (again, walls) = seen(&scene, view, &mut visibility);
    holds!(walls == 2 && again.lanes == 0, again, walls);
}

#[test]
fn a_short_draw_distance_prunes_and_so_does_casting_no_shadow() {
    let view =
        View::frustum(overview()).with_origin(Vec3::ZERO).with_levels().with_casters_only(true);
    for properties in [
        Properties::new().with_levels(Levels::by_distance(&[5.0, 15.0]).unwrap()),
        Properties::new().with_levels(Levels::by_size(&[1.0, 0.3]).unwrap()),
        Properties::new().with_casts_shadow(false),
    ] {
        let (counts, len) = seen(&scene_with(properties), view.clone(), &mut Visibility::new());
        holds!(
            counts.visits < 30 && len < 200 && (len > 20) == properties.casts_shadow,
            counts,
            len
        );
    }
}
