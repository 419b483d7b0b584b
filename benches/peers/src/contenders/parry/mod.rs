//! parry's binary BVH, its ray test for boxes, and its narrow phase.

mod broad_phase;
mod contacts;
mod meshes;
mod rollback;

use std::cell::RefCell;

use glam::Vec3A;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace, TraversalAction};
use parry3d::query::{Ray, RayCast};

use super::select;
use crate::bench::{Bench, Group};
use crate::workloads::{self, Frustum, Kind, Shape, T_MAX};
use broad_phase::BroadPhase;

const STRATEGIES: [(&str, BvhBuildStrategy); 2] =
    [("parry binned", BvhBuildStrategy::Binned), ("parry ploc", BvhBuildStrategy::Ploc)];

/// In units of the scene's size. Rapier's own is 0.04.
const MARGINS: [f32; 3] = [0.0, 0.04, 0.2];

pub fn run(bench: &Bench) {
    let scene = bench.scene;
    flat_rays(bench);
    if bench.wants(Group::Cull) {
        cull(bench, &scene.spheres);
        cull(bench, &scene.boxes);
    }
    if bench.wants(Group::Rays) {
        rays(bench, &scene.boxes);
        rays(bench, &scene.spheres);
    }
    pairs(bench);
    for margin in MARGINS {
        bench.frames(
            &format!("parry margin {margin}"),
            |boxes| BroadPhase::new(boxes, margin * scene.size),
            BroadPhase::step,
        );
    }
    if bench.wants(Group::Overlap) {
        overlap(bench);
    }
    if bench.wants(Group::Knn) {
        knn(bench);
    }
    if bench.wants(Group::Contacts) {
        contacts::run(bench);
    }
    meshes::run(bench);
    bench.rollback("parry", || rollback::Ring::new(&scene.boxes));
}

fn flat_rays(bench: &Bench) {
    let boxes: Vec<_> = bench.scene.boxes.iter().map(to_aabb).collect();
    bench.flat_into("parry", |ray, out| {
        let ray = to_ray(ray);
        select(&boxes, out, |aabb| aabb.intersects_local_ray(&ray, T_MAX))
    });
}

fn cull<S: Shape>(bench: &Bench, shapes: &[S]) {
    let mut tree = build(BvhBuildStrategy::Binned, shapes);
    tree.refit(&mut BvhWorkspace::default());
    bench.cull_into(S::KIND, "parry Bvh", |frustum, out| {
        let mut len = 0;
        visit_visible(&tree, shapes, frustum, |index| {
            out[len] = index;
            len += 1;
        });
        len
    });
}

/// Subtrees wholly inside the frustum are listed without further tests.
fn visit_visible<S: Shape>(
    tree: &Bvh,
    shapes: &[S],
    frustum: &Frustum,
    mut visit: impl FnMut(u32),
) {
    tree.traverse_indexed(None, |node, node_index| {
        let bounds = bounds_of(node);
        if !bounds.is_visible(frustum) {
            return TraversalAction::Prune;
        }
        if let Some(index) = node.leaf_data() {
            if S::KIND == Kind::Box || shapes[index as usize].is_visible(frustum) {
                visit(index);
            }
        } else if frustum.iter().all(|&plane| !bounds.reaches_inside(-plane)) {
            tree.traverse_indexed(Some(node_index), |descendant, _| {
                if let Some(index) = descendant.leaf_data() {
                    visit(index);
                }
                TraversalAction::Continue
            });
            return TraversalAction::Prune;
        }
        TraversalAction::Continue
    });
}

fn rays<S: Shape>(bench: &Bench, shapes: &[S]) {
    for (contender, strategy) in STRATEGIES {
        let cast = |tree: &Bvh, ray: &workloads::Ray| {
            let leaf = |index: u32, _| Some(shapes[index as usize].entry_distance(ray));
            let hit = tree.cast_ray(&to_ray(ray), T_MAX, leaf);
            hit.map_or(T_MAX, |(_, distance)| distance)
        };
        let cast_one = |tree: &Bvh| cast(tree, &bench.one_ray().rays[0]);
        let mut tree = bench.build(S::KIND, contender, || build(strategy, shapes), cast_one);
        let mut workspace = BvhWorkspace::default();
        bench.refit(S::KIND, contender, || {
            for (shape, index) in shapes.iter().zip(0..) {
                tree.insert_or_update_partially(to_aabb(&shape.bounds()), index, 0.0);
            }
            tree.refit(&mut workspace);
            cast_one(&tree)
        });

        let closest = |ray: &workloads::Ray| cast(&tree, ray);
        let any = |ray: &workloads::Ray| {
            // Reporting the first hit at distance zero prunes the rest of the tree.
            let leaf =
                |index: u32, _| (shapes[index as usize].entry_distance(ray) < T_MAX).then_some(0.0);
            tree.cast_ray(&to_ray(ray), T_MAX, leaf).is_some()
        };
        bench.rays(S::KIND, contender, closest, any);
    }
}

fn pairs(bench: &Bench) {
    for (contender, strategy) in STRATEGIES {
        let mut workspace = BvhWorkspace::default();
        bench.pairs_into(contender, |boxes, pairs| {
            let tree = build(strategy, boxes);
            tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| pairs.push([a, b]));
        });
    }
}

fn overlap(bench: &Bench) {
    let tree = build(BvhBuildStrategy::Binned, &bench.scene.boxes);
    bench.overlap("parry binned", |query, found| {
        found.extend(tree.intersect_aabb(&to_aabb(query)).map(|index| index as usize));
    });
}

fn knn(bench: &Bench) {
    let contender = "parry binned";
    let points: Vec<_> = bench.scene.points().collect();
    let as_box = |&point| workloads::Aabb::around(point, Vec3A::ZERO);
    let boxes: Vec<_> = points.iter().map(as_box).collect();
    let tree = bench.build(
        Kind::Points,
        contender,
        || build(BvhBuildStrategy::Binned, &boxes),
        |tree| kth_nearest::<1>(tree, &points, points[0]),
    );
    bench.knn(1, contender, |query| kth_nearest::<1>(&tree, &points, query));
    bench.knn(8, contender, |query| kth_nearest::<8>(&tree, &points, query));
}

/// The squared distance to the `K`-th nearest point.
///
/// parry has no such query, so `find_best` is given the `K`-th distance so far as a leaf's cost.
fn kth_nearest<const K: usize>(tree: &Bvh, points: &[Vec3A], query: Vec3A) -> f32 {
    let nearest = RefCell::new([(f32::MAX, 0); K]);
    let node_cost = |node: &BvhNode, _| squared_distance(node, query);
    tree.find_best(f32::MAX, node_cost, |index, _| {
        let mut nearest = nearest.borrow_mut();
        let distance = points[index as usize].distance_squared(query);
        if distance < nearest[K - 1].0 {
            let mut rank = K - 1;
            while rank > 0 && nearest[rank - 1].0 > distance {
                nearest[rank] = nearest[rank - 1];
                rank -= 1;
            }
            nearest[rank] = (distance, index);
        }
        Some(nearest[K - 1].0)
    });
    nearest.into_inner()[K - 1].0
}

fn build<S: Shape>(strategy: BvhBuildStrategy, shapes: &[S]) -> Bvh {
    let leaves = shapes.iter().map(|shape| to_aabb(&shape.bounds()));
    Bvh::from_iter(strategy, leaves.enumerate())
}

fn bounds_of(node: &BvhNode) -> workloads::Aabb {
    workloads::Aabb { min: node.mins().into(), max: node.maxs().into() }
}

fn squared_distance(node: &BvhNode, point: Vec3A) -> f32 {
    point.clamp(node.mins().into(), node.maxs().into()).distance_squared(point)
}

fn to_aabb(aabb: &workloads::Aabb) -> Aabb {
    Aabb::new(aabb.min.into(), aabb.max.into())
}

fn to_ray(ray: &workloads::Ray) -> Ray {
    Ray::new(ray.origin.into(), ray.direction.into())
}
