//! Layouts whose pairs can be counted by hand.

use cullet::{Aabb, Aabbs, Broadphase, PairFinder, PairOptions, Scene};
use glam::Vec3;

use crate::common::EVERYWHERE;
use crate::replay::{assert_pairs, sorted};

/// Checks that every way finds `count` pairs among `boxes`, each once.
#[track_caller]
fn assert_count(boxes: &[Aabb], count: usize) {
    let (store, options): (Aabbs, _) = (boxes.iter().copied().collect(), PairOptions::new());
    let pairs = sorted(PairFinder::new().find(&store, &options).unwrap());
    assert_eq!(pairs.len(), count);
    assert!(pairs.is_sorted_by(|a, b| a < b) && pairs.iter().all(|[a, b]| a < b));

    let mut scene: Scene = (0..).zip(boxes.iter().copied()).collect();
    let mut broadphase = Broadphase::new();
    broadphase.update(&scene, &options).unwrap();
    assert_pairs(broadphase.events().began, &pairs, "at first");

    // A few leave and come back together, so that both ends of some pairs are movers.
    let movers = boxes.len() as u32 - (boxes.len() as u32 / 20).min(50)..boxes.len() as u32;
    let theirs: Vec<_> = pairs.iter().copied().filter(|pair| movers.contains(&pair[1])).collect();
    scene.edit().remove_each(movers.clone());
    broadphase.update(&scene, &options).unwrap();
    assert_pairs(broadphase.events().ended, &theirs, "on leaving");
    scene.edit().extend(movers.map(|id| (id, boxes[id as usize])));
    broadphase.update(&scene, &options).unwrap();
    assert_pairs(broadphase.events().began, &theirs, "on coming back");
    assert_pairs(broadphase.pairs(), &pairs, "at last");
}

fn cube(corner: Vec3) -> Aabb {
    Aabb::new(corner, corner + 1.0)
}

#[test]
fn identical_boxes_pair_once() {
    assert_count(&[cube(Vec3::ZERO); 1000], 499_500);
    assert_count(&[Aabb::new([3.0; 3], [3.0; 3]); 100], 4_950);
    assert_count(&[EVERYWHERE; 100], 4_950);
}

#[test]
fn cubes_that_touch_at_a_face_an_edge_or_a_corner_pair_once() {
    let corner = |index: u32| Vec3::from([1, 10, 100].map(|step| (index / step % 10) as f32));
    assert_count(&Vec::from_iter((0..1000).map(corner).map(cube)), 10_476);
}

#[test]
fn a_column_along_any_axis_pairs_only_with_its_pole() {
    for axis in Vec3::AXES {
        let mut boxes: Vec<_> = (0..20_000).map(|index| cube(axis * 2.0 * index as f32)).collect();
        assert_count(&boxes, 0);
        boxes.push(Aabb::new(Vec3::ZERO, axis * 1e6));
        assert_count(&boxes, 20_000);
    }
}

#[test]
fn outliers_at_every_scale_hide_no_pair() {
    let chain = (0..2000).map(|index| cube(Vec3::X * index as f32));
    let far = (20..127).map(|power| Vec3::splat(-(2f32.powi(power))));
    let twins = far.flat_map(|point| [Aabb::new(point, point); 2]);
    assert_count(&Vec::from_iter(chain.chain(twins)), 1999 + 107);
}
