//! The flat stores.

use cullet::{Aabbs, Hits, Ids, Obbs, Queries, Spheres};

use super::{to_aabb, to_frustum, to_obb, to_ray, to_sphere};
use crate::bench::Bench;
use crate::workloads::Kind;

pub const NAME: &str = "cullet flat";

pub fn run(bench: &Bench) {
    let spheres: Spheres = bench.scene.spheres.iter().map(to_sphere).collect();
    let boxes: Aabbs = bench.scene.boxes.iter().map(to_aabb).collect();
    for (kind, query) in [(Kind::Sphere, spheres.query()), (Kind::Box, boxes.query())] {
        bench.cull(kind, NAME, &mut Ids::new(), |ids, planes| {
            query.cull(&to_frustum(planes), ids);
            ids
        });
    }

    let obbs: Obbs = bench.scene.tumbled().iter().map(to_obb).collect();
    bench.cull_oriented(NAME, &mut Ids::new(), |ids, planes| {
        obbs.cull(&to_frustum(planes), ids);
        ids
    });

    bench.flat(NAME, &mut (Hits::new(), Vec::new()), |(hits, ids), ray| {
        boxes.cast_all(&to_ray(ray), hits);
        ids.clear();
        ids.extend(hits.iter().map(|hit| hit.id));
        ids
    });
}
