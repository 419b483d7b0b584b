//! Both trees over obvhs's own triangles, which are stored in the tree's order.

use std::hint::black_box;

use obvhs::BvhBuildParams;
use obvhs::bvh2::builder::build_bvh2_from_tris;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;

use super::trees::to_ray;
use super::{FASTEST, MEDIUM};
use crate::bench::Bench;
use crate::workloads::{self, Kind, Ray};

/// Unlike the faster presets, it splits large triangles.
const SLOWEST: BvhBuildParams = BvhBuildParams::very_slow_build();

pub fn run(bench: &Bench) {
    let Some((mesh, _)) = bench.mesh() else { return };

    // The two trees have the same methods but share no trait.
    macro_rules! measure {
        ($contender:expr, $builder:ident, $params:expr) => {{
            let build = || {
                let triangles: Vec<_> = mesh.triangles().map(to_triangle).collect();
                let tree = $builder(&triangles, $params, &mut Default::default());
                let prepare = |&index: &u32| RtTriangle::from(&triangles[index as usize]);
                let ordered: Vec<_> = tree.primitive_indices.iter().map(prepare).collect();
                (tree, ordered)
            };
            let (tree, ordered) = bench.build(Kind::Mesh, $contender, build, |(tree, ordered)| {
                let ray = to_ray(&bench.one_ray().rays[0]);
                tree.ray_traverse(ray, &mut RayHit::none(), |ray, slot| {
                    ordered[slot].intersect(ray)
                })
            });
            let closest = |ray: &Ray| {
                let mut hit = RayHit::none();
                tree.ray_traverse(to_ray(ray), &mut hit, |ray, slot| ordered[slot].intersect(ray));
                black_box(tree.primitive_indices.get(hit.primitive_id as usize).copied());
                hit.t
            };
            let any = |ray: &Ray| {
                !tree.ray_traverse_miss(to_ray(ray), |ray, slot| ordered[slot].intersect(ray))
            };
            bench.rays(Kind::Mesh, $contender, closest, any);
        }};
    }

    for (preset, params) in [("fastest", FASTEST), ("medium", MEDIUM), ("slowest", SLOWEST)] {
        measure!(&format!("obvhs CwBvh {preset}"), build_cwbvh_from_tris, params);
        measure!(&format!("obvhs Bvh2 {preset}"), build_bvh2_from_tris, params);
    }
}

fn to_triangle(triangle: workloads::Triangle) -> Triangle {
    let [v0, v1, v2] = triangle.0.map(|corner| corner.to_array().into());
    Triangle { v0, v1, v2 }
}
