//! Loading, shifting, streaming and rolling back, and the first three done by plain edits.

use std::hint::black_box;

use cullet::{Aabb, Ids, Queries, Scene};
use glam::Vec3A;

use super::scene::{NAME, caster, of_boxes};
use super::{to_aabb, to_frustum, to_ray};
use crate::bench::{Bench, Check, Group, RayBatch, RayQuery, Rollback, TICKS};
use crate::workloads::{self, Ray};

const REBUILD: &str = "cullet rebuild";

pub fn run(bench: &Bench) {
    if bench.wants(Group::Worlds) {
        load(bench);
        shift(bench);
        stream(bench);
        bench.rollback(NAME, || {
            let scene = of_boxes(&bench.scene.boxes);
            Ring { saved: vec![scene.clone(); TICKS], scene }
        });
    }
}

/// Casts the one ray, and counts the objects.
fn finish(bench: &Bench, scene: &Scene) -> Check {
    black_box(scene.cast(&to_ray(&bench.one_ray().rays[0])));
    Check { count: scene.len() as u64, sum: 0.0 }
}

fn load(bench: &Bench) {
    let boxes = &bench.scene.boxes;
    let bytes = of_boxes(boxes).to_bytes();
    bench.measure("load", NAME, 1, boxes.len(), || {
        finish(bench, &Scene::from_bytes(&bytes).expect("they have just been saved"))
    });
    bench.measure("load", REBUILD, 1, boxes.len(), || finish(bench, &of_boxes(boxes)));
}

/// The origin goes along the scene's diagonal and back, and the camera with it.
fn shift(bench: &Bench) {
    let (boxes, mut ids) = (&bench.scene.boxes, Ids::new());
    let (mut scene, camera) = (of_boxes(boxes), to_frustum(&bench.scene.frusta[0]));
    let diagonal = Vec3A::from(scene.bounds().size());
    let mut cull = |scene: &Scene, total: Vec3A| {
        scene.cull(&camera.translated(total).expect("the scene is finite"), &mut ids);
        finish(bench, scene)
    };
    let mut total = Vec3A::ZERO;
    bench.measure("shift", NAME, 1, boxes.len(), || {
        scene.shift(diagonal - 2.0 * total).expect("the scene is finite");
        total = diagonal - total;
        cull(&scene, total)
    });
    bench.measure("shift", REBUILD, 1, boxes.len(), || {
        total = diagonal - total;
        let mut edit = scene.edit();
        edit.clear();
        edit.extend((0..).zip(boxes.iter().map(|it| Aabb::new(it.min + total, it.max + total))));
        edit.commit();
        cull(&scene, total)
    });
}

/// The chunk is the eighth of the objects that lie farthest along x, around an origin of its own.
fn stream(bench: &Bench) {
    let mut objects: Vec<_> = (0..).zip(bench.scene.boxes.iter().map(to_aabb)).collect();
    let mut places: Vec<_> = objects.iter().map(|it| it.1.center()[0]).collect();
    let border = *places.select_nth_unstable_by(objects.len() * 7 / 8, f32::total_cmp).1;
    let part: Vec<_> = objects.extract_if(.., |it| it.1.center()[0] >= border).collect();
    let offset = Vec3A::from(part[0].1.center());
    let local =
        |aabb: &Aabb| Aabb::new(Vec3A::from(aabb.min) - offset, Vec3A::from(aabb.max) - offset);
    let chunk: Scene = part.iter().map(|(id, aabb)| (*id, local(aabb))).collect();

    let mut scene: Scene = objects.iter().copied().collect();
    bench.measure("stream", NAME, 1, part.len(), || {
        scene.edit().attach(0, &chunk, offset).expect("the ids are free");
        let check = finish(bench, &scene);
        scene.edit().detach(0);
        check
    });
    let mut scene: Scene = objects.into_iter().collect();
    bench.measure("stream", "cullet edits", 1, part.len(), || {
        scene.edit().extend(part.iter().copied());
        let check = finish(bench, &scene);
        scene.edit().remove_each(part.iter().map(|it| it.0));
        check
    });
}

struct Ring {
    scene: Scene,
    saved: Vec<Scene>,
}

impl Rollback for Ring {
    fn set(&mut self, moves: &[(u32, workloads::Aabb)]) {
        self.scene.edit().extend(moves.iter().map(|(id, aabb)| (*id, to_aabb(aabb))));
    }

    fn save(&mut self, slot: usize) {
        self.saved[slot].clone_from(&self.scene);
    }

    fn restore(&mut self, slot: usize) {
        self.scene.clone_from(&self.saved[slot]);
    }

    fn cast(&mut self, rays: &[Ray]) -> Check {
        caster(&self.scene)(RayBatch { rays, query: RayQuery::Closest, coherent: false })
    }
}
