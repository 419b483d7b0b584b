//! A scene's regions and views cost what their surfaces cross.

use std::sync::LazyLock;

use super::common::Form;
use super::{Counts, REACH, camera, counted, holds, listed, overview, scattered, scene};
use crate::{Frustum, Properties, Queries, Scene, SimdLevel, Sphere, View, Visibility};

const LEN: usize = 60_000;

static SCENES: LazyLock<[(Form, Scene); 3]> =
    LazyLock::new(|| Form::BASIC.map(|form| (form, scene(&scattered(form, LEN)))));

fn on_each_scene(check: impl Fn(Form, &Scene, SimdLevel)) {
    for (form, scene) in &*SCENES {
        SimdLevel::available().for_each(|level| check(*form, scene, level));
    }
}

fn seen(scene: &Scene, level: SimdLevel, view: View) -> (Counts, usize) {
    let mut visibility = Visibility::new();
    visibility.set_simd(level);
    (counted(|| scene.cull_views(&[view], &mut visibility)), visibility.views()[0].ids().len())
}

/// Each way to ask for what lies in `frustum`, or in or about `ball`, with its cost and its yield.
fn each_way(
    scene: &Scene,
    level: SimdLevel,
    frustum: Frustum,
    ball: Sphere,
) -> [(&'static str, (Counts, usize)); 5] {
    let query = scene.query().simd(level);
    [
        ("cull", listed(|ids| query.cull(&frustum, ids))),
        ("ball", listed(|ids| query.overlap(ball, ids))),
        ("box", listed(|ids| query.overlap(ball.bounds(), ids))),
        ("camera", seen(scene, level, View::frustum(frustum))),
        ("lamp", seen(scene, level, View::sphere(ball))),
    ]
}

#[test]
fn subtrees_outside_are_pruned() {
    on_each_scene(|form, scene, level| {
        let (frustum, ball) = (camera(0.3, 0.5 * REACH), Sphere::new([20.0; 3], 10.0));
        for (way, (counts, found)) in each_way(scene, level, frustum, ball) {
            let cheap = counts.visits <= 150 && counts.lanes <= LEN / 20;
            holds!(found > 10 && cheap, way, form, level, found, counts);
        }
    });
}

#[test]
fn subtrees_inside_are_taken_untested() {
    on_each_scene(|form, scene, level| {
        let ball = Sphere::new([0.0; 3], 2.0 * REACH);
        for (way, (counts, found)) in each_way(scene, level, overview(), ball) {
            // Nor are the parents of leaves opened, of which there is one to some 200 objects.
            let cheap = counts.lanes <= 64 && counts.visits <= LEN / 500;
            holds!(found == LEN && cheap, way, form, level, found, counts);
        }
    });
}

#[test]
fn a_large_volume_tests_only_what_is_near_its_surface() {
    on_each_scene(|form, scene, level| {
        let (frustum, ball) = (camera(2.4, 4.0 * REACH), Sphere::new([-REACH; 3], 1.9 * REACH));
        for (way, (counts, found)) in each_way(scene, level, frustum, ball) {
            holds!(found > LEN / 3 && counts.lanes <= LEN * 2 / 3, way, form, level, found, counts);
            holds!(counts.oriented <= LEN / 30, way, form, level, counts);
            // A box is doubted in proportion to its size, and this one is as large as the world.
            holds!(
                counts.scalar <= if (way, form) == ("box", Form::Obb) { 200 } else { 30 },
                way,
                form,
                level,
                counts
            );
        }
    });
}

#[test]
fn subtrees_on_other_layers_are_pruned() {
    let mut scene = SCENES[1].1.clone();
    let rare = Properties::new().with_layers(2);
    (0..5).for_each(|id| assert!(scene.edit().set_properties(id, rare)));
    let frustum = camera(2.4, 4.0 * REACH);
    for level in SimdLevel::available() {
        for (counts, found) in [
            listed(|ids| scene.query().simd(level).layers(2).cull(&frustum, ids)),
            seen(&scene, level, View::frustum(frustum.clone()).with_layers(2)),
        ] {
            holds!(found > 0 && counts.visits <= 30, level, found, counts);
        }
    }
}
