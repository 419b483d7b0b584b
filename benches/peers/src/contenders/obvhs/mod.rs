//! obvhs's binary tree, `Bvh2`, and its compressed 8-wide tree, `CwBvh`.

mod broad_phase;
mod meshes;
mod trees;

use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::cwbvh::builder::build_cwbvh;
use obvhs::ploc::PlocBuilder;
use obvhs::ray::RayHit;

use crate::bench::{Bench, Group};
use crate::workloads::{Ray, Shape};
use broad_phase::BroadPhase;
use trees::{
    all_bounds, build_ploc, find_pairs, in_tree_order, search_binary, search_wide, to_aabb, to_ray,
};

const FASTEST: BvhBuildParams = BvhBuildParams::fastest_build();
const MEDIUM: BvhBuildParams = BvhBuildParams::medium_build();

/// In units of the scene's size.
const MARGINS: [f32; 2] = [0.05, 0.2];

pub fn run(bench: &Bench) {
    let scene = bench.scene;
    if bench.wants(Group::Rays) {
        rays(bench, &scene.boxes);
        rays(bench, &scene.spheres);
    }
    pairs(bench);
    for margin in MARGINS {
        bench.frames(
            &format!("obvhs margin {margin}"),
            |boxes| BroadPhase::new(boxes, margin * scene.size),
            BroadPhase::step,
        );
    }
    if bench.wants(Group::Overlap) {
        overlap(bench);
    }
    meshes::run(bench);
}

fn rays<S: Shape>(bench: &Bench, shapes: &[S]) {
    // The two trees have the same methods but share no trait.
    macro_rules! cast_rays {
        ($contender:expr, $tree:expr) => {{
            let ordered = in_tree_order(shapes, &$tree.primitive_indices);
            let closest = |ray: &Ray| {
                let mut hit = RayHit::none();
                $tree.ray_traverse(to_ray(ray), &mut hit, |_, slot| {
                    ordered[slot].entry_distance(ray)
                });
                hit.t
            };
            let any = |ray: &Ray| {
                !$tree.ray_traverse_miss(to_ray(ray), |_, slot| ordered[slot].entry_distance(ray))
            };
            bench.rays(S::KIND, $contender, closest, any);
        }};
    }

    macro_rules! cast_one {
        ($tree:expr) => {{
            let ray = &bench.one_ray().rays[0];
            $tree.ray_traverse(to_ray(ray), &mut RayHit::none(), |_, slot| {
                shapes[$tree.primitive_indices[slot] as usize].entry_distance(ray)
            })
        }};
    }

    let bounds = all_bounds(shapes);
    for (preset, params) in [("fastest", FASTEST), ("medium", MEDIUM)] {
        let contender = &format!("obvhs CwBvh {preset}");
        let wide = bench.build(
            S::KIND,
            contender,
            || build_cwbvh(&bounds, params, &mut Default::default()),
            |tree| cast_one!(tree),
        );
        cast_rays!(contender, wide);

        let contender = &format!("obvhs Bvh2 {preset}");
        let mut binary = bench.build(
            S::KIND,
            contender,
            || build_bvh2(&bounds, params, &mut Default::default()),
            |tree| cast_one!(tree),
        );
        cast_rays!(contender, binary);
        bench.refit(S::KIND, contender, || {
            refit(&mut binary, &bounds);
            cast_one!(binary)
        });
    }
}

fn refit(tree: &mut Bvh2, bounds: &[Aabb]) {
    for leaf in tree.nodes.iter_mut().filter(|node| node.is_leaf()) {
        let members =
            &tree.primitive_indices[leaf.first_index as usize..][..leaf.prim_count as usize];
        let enclose = |union: Aabb, &index: &u32| union.union(&bounds[index as usize]);
        leaf.set_aabb(members.iter().fold(Aabb::empty(), enclose));
    }
    tree.refit_all();
}

fn pairs(bench: &Bench) {
    let (mut builder, mut binary) = (PlocBuilder::new(), Bvh2::default());
    bench.pairs_into("obvhs Bvh2", |boxes, pairs| {
        build_ploc(&mut builder, &mut binary, &all_bounds(boxes));
        find_pairs(&binary, pairs);
    });

    bench.pairs_into("obvhs CwBvh", |boxes, pairs| {
        let wide = build_cwbvh(&all_bounds(boxes), FASTEST, &mut Default::default());
        let indices = &wide.primitive_indices;
        let ordered = in_tree_order(boxes, indices);
        for (slot, query) in ordered.iter().enumerate() {
            search_wide(&wide, &ordered, query, |other| {
                if slot < other {
                    pairs.push([indices[slot], indices[other]]);
                }
            });
        }
    });
}

fn overlap(bench: &Bench) {
    let boxes = &bench.scene.boxes;
    let bounds = all_bounds(boxes);

    let params = BvhBuildParams { max_prims_per_leaf: 1, ..MEDIUM };
    let mut binary = build_bvh2(&bounds, params, &mut Default::default());
    binary.reorder_in_stack_traversal_order();
    bench.overlap("obvhs Bvh2", |query, found| {
        search_binary(&binary, to_aabb(query), |index| found.push(index as usize));
    });

    let wide = build_cwbvh(&bounds, MEDIUM, &mut Default::default());
    let ordered = in_tree_order(boxes, &wide.primitive_indices);
    bench.overlap("obvhs CwBvh", |query, found| {
        search_wide(&wide, &ordered, query, |slot| {
            found.push(wide.primitive_indices[slot] as usize);
        });
    });
}
