//! cullet on one thread and on rayon's. No rival runs these rows.

use cullet::{Aabbs, Broadphase, Ids, PairFinder, PairOptions, Queries, Query, Spheres};

use super::pairs::take_in;
use super::{scene, to_aabb, to_frustum, to_ray, to_sphere};
use crate::bench::{Bench, Check, Group};
use crate::workloads::{Kind, T_MAX};

const FLAT_RAYS: usize = 256;

pub fn run(bench: &Bench) {
    let spheres: Spheres = bench.scene.spheres.iter().map(to_sphere).collect();
    let boxes: Aabbs = bench.scene.boxes.iter().map(to_aabb).collect();
    let tree = scene::of_boxes(&bench.scene.boxes);
    for parallel in [false, true] {
        let name = |container| {
            format!("cullet {container} {}", if parallel { "parallel" } else { "serial" })
        };
        let on = |query| if parallel { Query::parallel(query) } else { query };
        for (kind, query) in [(Kind::Sphere, spheres.query()), (Kind::Box, boxes.query())] {
            bench.cull(kind, &name("flat"), &mut Ids::new(), |ids, planes| {
                on(query).cull(&to_frustum(planes), ids);
                ids
            });
        }
        rays(bench, &name("flat"), on(boxes.query()), FLAT_RAYS);
        rays(bench, &name("scene"), on(tree.query()), bench.scene.random_rays.len());

        let options = if parallel { PairOptions::new().parallel() } else { PairOptions::new() };
        bench.pairs(
            &name("flat"),
            &mut (Aabbs::new(), PairFinder::new()),
            |(store, finder), boxes| {
                store.refill(boxes.iter().map(to_aabb));
                finder.find(&*store, &options).expect("the pairs are within the limit")
            },
        );
        let start = |boxes: &[_]| (scene::of_boxes(boxes), Broadphase::new());
        bench.frames(&name("scene"), start, |(scene, broadphase), boxes, moved| {
            match (parallel, moved.len() == boxes.len()) {
                (true, true) => scene.edit().par_set_all(|id| Some(to_aabb(&boxes[id as usize]))),
                (true, false) => take_in(scene.edit().parallel(), boxes, moved),
                (false, _) => take_in(scene.edit(), boxes, moved),
            }
            broadphase.update(scene, &options).expect("the pairs are within the limit");
            broadphase.pairs()
        });
    }
}

fn rays(bench: &Bench, name: &str, query: Query, count: usize) {
    if bench.wants(Group::Rays) && bench.scene.has(Kind::Box) {
        let rays: Vec<_> = bench.scene.random_rays[..count].iter().map(to_ray).collect();
        let mut hits = Vec::new();
        bench.measure(&format!("ray-batch-{count}"), name, 1, count, || {
            query.cast_each(&rays, &mut hits);
            Check::of_closest_hits(hits.iter().map(|hit| hit.map_or(T_MAX, |hit| hit.t)))
        });
    }
}
