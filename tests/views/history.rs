//! When a shadow map can be kept.

use cullet::{Properties, Scene, Sphere, View, Visibility};

fn ball(x: f32) -> Sphere {
    Sphere::new([x, 0.0, 0.0], 0.25)
}

fn row() -> Scene {
    (0..100).map(|id| (id, ball(id as f32))).collect()
}

/// Sees the objects 9, 10 and 11 of the row.
fn lamp() -> View {
    View::sphere(Sphere::new([10.0, 0.0, 0.0], 1.0)).with_history()
}

fn changed(scene: &Scene, view: View, visibility: &mut Visibility) -> bool {
    scene.cull_views(&[view], visibility);
    visibility.views()[0].changed().unwrap()
}

#[test]
fn only_a_change_to_what_a_view_sees_spoils_its_picture() {
    let (mut scene, visibility) = (row(), &mut Visibility::new());
    assert!(changed(&scene, lamp(), visibility));
    assert!(!changed(&scene, lamp(), visibility));
    scene.edit().extend([(10, ball(10.0)), (50, ball(60.0))]);
    assert!(!changed(&scene, lamp(), visibility));
    scene.edit().set(10, ball(10.1));
    assert!(changed(&scene, lamp(), visibility));
    scene.edit().set_properties(10, Properties::new().with_layers(3));
    assert!(changed(&scene, lamp(), visibility));
    scene.edit().remove(9);
    assert!(changed(&scene, lamp(), visibility));
    assert_eq!(visibility.views()[0].left(), Some(&[9][..]));
    assert!(!changed(&scene, lamp(), visibility));
    assert!(changed(&scene, lamp().with_sphere(Sphere::new([10.1, 0.0, 0.0], 1.0)), visibility));
}

#[test]
fn a_moving_camera_spoils_a_shadow_map_only_by_changing_the_level_of_detail() {
    let (mut scene, visibility) = (row(), &mut Visibility::new());
    scene.edit().set_properties(10, Properties::new().with_range(0.0, 50.0));
    let from = |y| lamp().with_origin([10.0, y, 0.0]).with_order([10.0, y, 0.0]);
    let answers = [1.0, 2.0, 49.0, 51.0, 52.0].map(|y| changed(&scene, from(y), visibility));
    assert_eq!(answers, [true, false, false, true, false]);
}

#[test]
fn another_scene_under_the_same_ids_spoils_the_picture() {
    let (first, mut second, visibility) = (row(), row(), &mut Visibility::new());
    second.edit().set(10, ball(10.1));
    for scene in [&first, &second, &first] {
        assert!(changed(scene, lamp(), visibility));
    }
    assert_eq!(visibility.views()[0].entered(), Some(&[][..]));
}

#[test]
fn a_view_that_was_away_for_a_frame_starts_afresh() {
    let (scene, visibility) = (row(), &mut Visibility::new());
    changed(&scene, lamp(), visibility);
    scene.cull_views(&[], visibility);
    assert!(visibility.views().is_empty() && visibility.any().is_none());
    assert!(changed(&scene, lamp(), visibility));
    assert_eq!(visibility.views()[0].entered(), Some(&[9, 10, 11][..]));
}

#[test]
fn a_clone_or_a_rollback_spoils_a_picture_only_if_it_differs() {
    let (mut scene, visibility) = (row(), &mut Visibility::new());
    assert_eq!([(); 2].map(|()| changed(&scene.clone(), lamp(), visibility)), [true, false]);
    assert!(!changed(&row(), lamp(), visibility));
    let saved = scene.clone();
    scene.edit().set(50, ball(60.0));
    assert!(!changed(&scene, lamp(), visibility) && !changed(&saved, lamp(), visibility));

    // Both have had one edit since they parted.
    let mut other = saved.clone();
    other.edit().set(10, ball(10.1));
    let answers = [&other, &scene, &saved, &other].map(|scene| changed(scene, lamp(), visibility));
    assert_eq!(answers, [true, true, false, true]);
}

#[test]
fn no_number_of_edits_elsewhere_or_undone_spoils_a_picture() {
    let (mut scene, visibility) = (row(), &mut Visibility::new());
    changed(&scene, lamp(), visibility);
    for step in 1..=30 {
        scene.edit().set_all(|id| (id > 20).then(|| ball((id + step) as f32)));
    }
    assert!(!changed(&scene, lamp(), visibility));
    scene.edit().extend([(10, ball(10.1)), (10, ball(10.0))]);
    assert!(!changed(&scene, lamp(), visibility));
    let objects: Vec<_> = scene.iter().collect();
    scene.edit().clear();
    scene.edit().extend(objects);
    scene.shrink_to_fit();
    visibility.shrink_to_fit();
    assert!(!changed(&scene, lamp(), visibility));
    scene.edit().set_all(|id| (id == 10 || id > 20).then(|| ball(id as f32 + 0.1)));
    assert!(changed(&scene, lamp(), visibility));
}
