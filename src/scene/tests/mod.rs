//! The tests that look inside a scene: at its invariants, its size and the nodes that it visits.
//! Those of the public interface are in `tests/scene`.

#[allow(unreachable_patterns, reason = "it is written for use outside the crate")]
#[path = "../../../tests/scene/model/mod.rs"]
pub(crate) mod model;

mod building;
mod chunks;
mod edits;
mod movers;
mod upkeep;

use glam::Vec3;

use crate::counts::tests::common;
use crate::counts::visits;
use crate::{Aabb, Hits, Ids, Queries, Ray, Scene, Shape};
use common::{Probe, Rng, position};

impl Scene {
    /// Panics unless both trees are sound, and hold each object once.
    fn validate(&self) {
        if let Some(tree) = self.still_tree() {
            tree.validate(&|slot, height| match height {
                0 => assert_eq!(tree.slot_of(tree.item(slot)), Some(slot)),
                _ => {
                    let (child, traits) = (tree.item(slot), &tree.cargo.traits);
                    let summary = traits.summary(
                        (child, tree.height(child) == 0),
                        &tree.node(child).bounds,
                        tree.lanes(child),
                    );
                    assert_eq!(traits.get(slot), summary);
                }
            });
            assert_eq!(tree.object_count(), tree.cargo.slots.len());
            assert!(self.mover_ids().all(|id| tree.slot_of(id).is_none()));
        }
        let mut ids = Vec::new();
        for tree in self.trees() {
            for slot in tree.object_slots().filter(|&slot| tree.aabb(slot).is_valid()) {
                let object = self.object(tree.item(slot)).expect("it is in the scene");
                assert!(tree.shape(slot).is_identical(&object.shape));
                assert_eq!(tree.aabb(slot), object.shape.bounds());
                assert_eq!(tree.cargo.traits.get(slot).to_bits(), object.properties.to_bits());
                ids.push(object.id);
            }
        }
        let mut valid: Vec<_> = self.iter().filter(|it| it.1.is_valid()).map(|it| it.0).collect();
        ids.sort_unstable();
        valid.sort_unstable();
        assert!(ids == valid);
    }

    /// The nodes of the still objects' tree that are in use, and those that there is memory for.
    fn node_counts(&self) -> [usize; 2] {
        self.still_tree().map_or([0; 2], |tree| tree.node_counts())
    }
}

fn cube(center: impl Into<[f32; 3]>, half: f32) -> Shape {
    Aabb::from_center_half_size(center, [half; 3]).into()
}

/// Validates the tree, and holds it to the reference.
fn check(scene: &Scene, objects: &[(u32, Shape)], probes: &[Probe]) {
    scene.validate();
    model::check_scene(scene, objects, probes);
}

/// A scene built in bulk, and one built with a commit for each object.
fn built_both_ways(objects: &[(u32, Shape)]) -> [Scene; 2] {
    let mut grown = Scene::new();
    objects.iter().for_each(|(id, shape)| grown.edit().set(*id, shape));
    [objects.iter().cloned().collect(), grown]
}

/// Those, one in which every other object is a mover, and one in which all are.
fn built_every_way(objects: &[(u32, Shape)]) -> [Scene; 4] {
    let [built, grown] = built_both_ways(objects);
    let [mixed, moving] = [2, 1].map(|step| {
        let mut scene = built.clone();
        model::set_moving(&mut scene, |id| id % step == 0);
        scene
    });
    [built, grown, mixed, moving]
}

fn height(scene: &Scene) -> usize {
    scene.trees().filter_map(|tree| tree.root()).map(|(_, height)| height).max().unwrap_or(0)
}

/// How many queries of each kind [`costs`] runs.
const QUERIES: usize = 400;

/// The nodes visited by overlaps, by rays and by searches for neighbours, which all start within
/// `reach` of one of `near`.
fn costs(scene: &Scene, near: &[(u32, Shape)], reach: f32) -> [usize; 3] {
    let (mut rng, mut ids, mut hits) = (Rng::new(1), Ids::new(), Hits::new());
    let mut start = || position(&near[rng.below(near.len())].1) + rng.vector() * reach;
    let starts: Vec<Vec3> = (0..QUERIES).map(|_| start()).collect();
    [
        visits(|| starts.iter().for_each(|&at| scene.overlap(cube(at, reach), &mut ids))),
        visits(|| starts.iter().for_each(|&at| _ = scene.cast(&Ray::new(at, rng.vector())))),
        visits(|| starts.iter().for_each(|&at| scene.nearest(at, 4, f32::INFINITY, &mut hits))),
    ]
}

/// The greatest ratio of the scene's [`costs`] to those of a fresh build.
fn decay(scene: &Scene, reach: f32) -> f32 {
    scene.validate();
    let objects: Vec<_> = scene.iter().collect();
    let fresh = costs(&objects.iter().cloned().collect(), &objects, reach);
    let ratios = costs(scene, &objects, reach).into_iter().zip(fresh);
    ratios.map(|(worn, fresh)| worn as f32 / fresh as f32).fold(0.0, f32::max)
}
