//! The tests that look inside a scene: at its invariants, its size and the nodes that it visits.
//! Those of the public interface are in `tests/scene`.

#[allow(unreachable_patterns, reason = "it is written for use outside the crate")]
#[path = "../../../tests/scene/model.rs"]
pub(crate) mod model;

mod building;
mod edits;
mod upkeep;

use glam::Vec3;

use crate::counts::tests::common;
use crate::counts::visits;
use crate::{Aabb, Hits, Ids, Queries, Ray, Scene, Shape};
use common::{Probe, Rng, position};

fn cube(center: impl Into<[f32; 3]>, half: f32) -> Shape {
    Aabb::from_center_half_size(center, [half; 3]).into()
}

/// Validates the tree, and holds it to the reference.
fn check(scene: &Scene, objects: &[(u32, Shape)], probes: &[Probe]) {
    scene.tree.validate();
    model::check_scene(scene, objects, probes);
}

/// A scene built in bulk, and one built with a commit for each object.
fn built_both_ways(objects: &[(u32, Shape)]) -> [Scene; 2] {
    let mut grown = Scene::new();
    objects.iter().for_each(|&(id, shape)| grown.edit().set(id, shape));
    [objects.iter().copied().collect(), grown]
}

fn height(scene: &Scene) -> usize {
    scene.tree.root().map_or(0, |(_, height)| height)
}

/// How many queries of each kind [`costs`] runs.
const QUERIES: usize = 400;

/// The nodes visited by overlaps, by rays and by searches for neighbours, which all start within
/// `reach` of one of `near`.
fn costs(scene: &Scene, near: &[(u32, Shape)], reach: f32) -> [usize; 3] {
    let (mut rng, mut ids, mut hits) = (Rng::new(1), Ids::new(), Hits::new());
    let mut start = || position(&rng.pick(near).1) + rng.vector() * reach;
    let starts: Vec<Vec3> = (0..QUERIES).map(|_| start()).collect();
    [
        visits(|| starts.iter().for_each(|&at| scene.overlap(cube(at, reach), &mut ids))),
        visits(|| starts.iter().for_each(|&at| _ = scene.cast(&Ray::new(at, rng.vector())))),
        visits(|| starts.iter().for_each(|&at| scene.nearest(at, 4, f32::INFINITY, &mut hits))),
    ]
}

/// The greatest ratio of the scene's [`costs`] to those of a fresh build.
fn decay(scene: &Scene, reach: f32) -> f32 {
    scene.tree.validate();
    let objects: Vec<_> = scene.iter().collect();
    let fresh = costs(&objects.iter().copied().collect(), &objects, reach);
    let ratios = costs(scene, &objects, reach).into_iter().zip(fresh);
    ratios.map(|(worn, fresh)| worn as f32 / fresh as f32).fold(0.0, f32::max)
}
