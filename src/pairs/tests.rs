//! Costs, by counted visits.

use alloc::vec::Vec;

use super::{Broadphase, PairFinder, PairOptions};
use crate::counts::visits;
use crate::{Aabb, Aabbs, Properties, Scene};

fn cube(corner: [f32; 3]) -> Aabb {
    Aabb::new(corner, corner.map(|v| v + 1.0))
}

/// A cube of a lattice in which each touches its neighbours.
fn cell(id: u32, side: u32, shift: f32) -> Aabb {
    cube([id % side, id / side % side, id / side / side].map(|v| v as f32 + shift))
}

fn lattice(side: u32, properties: Properties) -> Scene {
    let mut scene = Scene::new();
    let mut edit = scene.edit();
    (0..side.pow(3)).for_each(|id| edit.set_with(id, cell(id, side, 0.0), properties));
    edit.commit();
    scene
}

fn update(broadphase: &mut Broadphase, scene: &Scene, options: &PairOptions) -> usize {
    visits(|| broadphase.update(scene, options).unwrap())
}

#[test]
fn an_update_costs_what_moved() {
    for side in [12, 36] {
        let (mut scene, options) = (lattice(side, Properties::new()), PairOptions::new());
        let mut broadphase = Broadphase::new();
        let whole = update(&mut broadphase, &scene, &options);
        assert_eq!(update(&mut broadphase, &scene, &options), 0);
        for (movers, shift) in [(1, 0.1), (10, 0.2), (100, 0.3)] {
            let ids = (0..movers).map(|index| index * 7919 % side.pow(3));
            scene.edit().extend(ids.map(|id| (id, cell(id, side, shift))));
            let cost = update(&mut broadphase, &scene, &options);
            assert!(cost <= 24 * movers as usize, "{cost} visits for {movers} movers");
        }
        scene.edit().set_all(|id| Some(cell(id, side, 0.5)));
        let cost = update(&mut broadphase, &scene, &options);
        assert!(cost <= whole + whole / 4, "{cost} visits with all moving, and {whole} at first");
    }
}

#[test]
fn pairs_that_are_ruled_out_cost_nothing() {
    let plain = Properties::new();
    let options = PairOptions::new().separate(2, 2);
    for scenery in [plain.with_static(true), plain.with_layers(2)] {
        let mut scene = lattice(30, scenery);
        let cost = update(&mut Broadphase::new(), &scene, &options);
        assert!(cost <= 16, "{cost} visits for {scenery:?} alone");

        scene.edit().extend((0..10).map(|index| (100_000 + index, cell(index * 2711, 30, 0.5))));
        let mut broadphase = Broadphase::new();
        let cost = update(&mut broadphase, &scene, &options);
        assert!(broadphase.pairs().len() >= 40);
        assert!(cost <= 3_000, "{cost} visits for ten objects among {scenery:?}");
    }
}

#[test]
fn a_column_along_any_axis_costs_its_objects_and_pairs() {
    const COUNT: usize = 100_000;
    for axis in 0..3 {
        let along = |length: f32| core::array::from_fn(|k| if k == axis { length } else { 0.0 });
        let mut boxes: Vec<_> =
            (0..COUNT).map(|index| cube(along((index * 7919 % COUNT * 2) as f32))).collect();
        for pairs in [0, COUNT] {
            let store: Aabbs = boxes.iter().copied().collect();
            let scene: Scene = (0..).zip(boxes.iter().copied()).collect();
            let (mut finder, options) = (PairFinder::new(), PairOptions::new());
            let costs = [
                visits(|| assert_eq!(finder.find(&store, &options).unwrap().len(), pairs)),
                visits(|| assert_eq!(finder.find(&scene, &options).unwrap().len(), pairs)),
            ];
            assert!(costs.iter().all(|&cost| cost <= 2 * (COUNT + pairs)), "{costs:?}");
            boxes.push(Aabb::new([0.0; 3], along(1e6)));
        }
    }
}

#[test]
fn a_far_outlier_does_not_slow_a_search_from_scratch() {
    let mut boxes: Aabbs = (0..27_000).map(|index| cell(index * 7919 % 27_000, 30, 0.0)).collect();
    let cost = |boxes: &Aabbs| visits(|| _ = PairFinder::new().find(boxes, &PairOptions::new()));
    let alone = cost(&boxes);
    boxes.extend([cube([1e30; 3]), cube([-1e12; 3])]);
    assert!(cost(&boxes) <= 2 * alone);
}

#[test]
fn pairs_within_either_of_two_stores_cost_nothing() {
    let heap = |x| (0..20_000).map(|_| cube([x, 0.0, 0.0])).collect::<Aabbs>();
    let (mut finder, stores) = (PairFinder::new(), (&heap(0.0), &heap(5.0)));
    assert!(
        visits(|| assert!(finder.find(stores, &PairOptions::new()).unwrap().is_empty())) <= 20_000
    );
}
