//! Ordinary but lopsided worlds cost about what their easy twins do.

use glam::{Quat, Vec3, vec3};

use super::common::Rng;
use super::{counted, holds, listed};
use crate::counts::visits;
use crate::{Aabb, Broadphase, Hits, Lists, Obb, Obbs, PairFinder, PairOptions, Pairs, Properties};
use crate::{Queries, Ray, Scene, Sphere, Spheres, View, Visibility};

const LEN: u32 = 40_000;

/// A fixed point in the cube from -1 to 1.
fn spot(id: u32) -> Vec3 {
    Rng::new(id.into()).vector()
}

fn cube(id: u32) -> Aabb {
    Aabb::from_center_half_size(spot(id) * 100.0, [0.25; 3])
}

fn cubes() -> Scene {
    (0..LEN).map(|id| (id, cube(id))).collect()
}

fn girder(id: u32) -> Obb {
    let along = (vec3(1.0, -1.0, 1.0) + 0.1 * spot(id)).normalize();
    Obb::new(spot(id) * 10.0, [100.0, 0.2, 0.2], Quat::from_rotation_arc(Vec3::X, along))
}

#[test]
fn an_oriented_query_costs_what_it_crosses_and_not_what_its_bounds_hold() {
    let scene = cubes();
    let hall = Obb::new([0.0; 3], [50.0; 3], Quat::from_rotation_y(0.5));
    for (query, most) in [(girder(0), 150), (hall, 900)] {
        let single = listed(|ids| scene.overlap(query, ids)).0;
        let batch = counted(|| scene.overlap_each(&[query], &mut Lists::new()));
        holds!(single.visits <= most && single.scalar <= 10, single);
        holds!(batch.visits <= 3 * most && batch.scalar <= 10, batch);
    }
}

#[test]
fn an_overlap_that_wants_any_object_stops_at_the_first() {
    let (scene, everything) = (cubes(), Sphere::new([0.0; 3], 500.0));
    let store: Spheres = (0..LEN).map(|id| Sphere::new(spot(id), 0.1)).collect();
    let counts = counted(|| {
        assert!(scene.overlap_any(everything) && store.overlap_any(cube(0).grown_to([0.0; 3])))
    });
    holds!(counts.visits <= 50 && counts.lanes <= 600, counts);
}

#[test]
fn a_few_girders_add_few_exact_tests_to_a_search_for_pairs() {
    let (mut scene, mut broadphase, options) = (cubes(), Broadphase::new(), PairOptions::new());
    let twin = counted(|| broadphase.update(&scene, &options).unwrap());
    scene.edit().extend((LEN..LEN + 50).map(|id| (id, girder(id))));
    // Their bounds hold 400,000 cubes.
    let whole = counted(|| Broadphase::new().update(&scene, &options).unwrap());
    holds!(whole.visits <= 2 * twin.visits && whole.lanes <= 60_000, whole, twin);
    let few = counted(|| broadphase.update(&scene, &options).unwrap());
    holds!(few.lanes <= 60_000 && few.scalar <= 100, few);
}

#[test]
fn slanted_sheets_are_told_apart_in_blocks() {
    let turn = Quat::from_rotation_arc(Vec3::Z, Vec3::ONE.normalize());
    let sheet = |id: u32| Obb::new(turn * Vec3::Z * (0.01 * id as f32), [20.0, 20.0, 0.001], turn);
    let (store, scene): (Obbs, Scene) =
        ((0..300).map(sheet).collect(), (0..300).map(|id| (id, sheet(id))).collect());
    let counts = counted(|| {
        assert!(PairFinder::new().find(&store, &PairOptions::new()).unwrap().is_empty());
        assert!(PairFinder::new().find(&scene, &PairOptions::new()).unwrap().is_empty());
        scene.filter_pairs(&[[0, 1]; 100], &mut Pairs::new());
    });
    holds!(counts.lanes >= 300 * 299 && counts.scalar == 0, counts);
}

/// A 2D game gives its boxes a great length along z, or none.
fn post(id: u32, height: f32, frame: u32) -> Aabb {
    let at = spot(id) * 200.0 + spot(id + LEN) * 0.25 * frame as f32;
    Aabb::new([at.x - 0.3, at.y - 0.3, -height], [at.x + 0.3, at.y + 0.3, height])
}

#[test]
fn tall_and_endless_posts_cost_what_short_ones_do() {
    const POSTS: u32 = 10_000;
    let rays = |scene: &Scene| {
        let ray = |id| Ray::new(spot(id + 9 * LEN).with_z(0.0) * 150.0, spot(id).with_z(0.0));
        visits(|| (0..300).for_each(|id| _ = scene.cast(&ray(id))))
    };
    let twin = rays(&(0..POSTS).map(|id| (id, post(id, 0.3, 0))).collect());
    for height in [1000.0, 1e9, f32::INFINITY] {
        let mut scene = Scene::new();
        (0..POSTS).for_each(|id| scene.edit().set(id, post(id, height, 0)));
        holds!(rays(&scene) <= 2 * twin, height, rays(&scene), twin);
        // They wander in turns, and then all at once.
        for frame in 1..400 {
            let moves = |id: u32| frame > 300 || id % 20 == frame % 20;
            scene.edit().set_all(|id| moves(id).then(|| post(id, height, frame)));
            if frame % 100 == 99 {
                holds!(rays(&scene) <= 3 * twin, height, frame, rays(&scene), twin);
            }
        }
    }
}

fn bead(at: u32) -> Sphere {
    Sphere::new([at as f32, 0.0, 0.0], 0.1)
}

#[test]
fn the_far_end_of_a_sorted_store_is_as_near_as_any_place() {
    let beads: Spheres = (0..LEN).map(bead).collect();
    for x in [LEN, LEN / 3] {
        let (counts, found) =
            listed(|hits| beads.nearest([x as f32, 2.0, 0.0], 8, f32::INFINITY, hits));
        holds!(found == 8 && counts.scalar <= 2500, x, counts);
    }
    let counts = counted(|| _ = beads.cast(&Ray::new([LEN as f32, 0.0, 0.0], Vec3::NEG_X)));
    holds!(counts.scalar <= 2500, counts);
}

#[test]
fn a_sorted_store_recovers_from_objects_that_went_far_and_came_back() {
    let mut beads: Spheres = (0..LEN).map(bead).collect();
    let lanes = |beads: &Spheres| listed(|ids| beads.overlap([500.0, 0.0, 0.0], ids)).0.lanes;
    let fresh = lanes(&beads);
    for away in [Sphere::new([-1e6; 3], 1.0), Sphere::new([0.0; 3], f32::NAN)] {
        (0..LEN).step_by(200).for_each(|id| beads.set(id, away));
        (0..LEN).step_by(200).for_each(|id| beads.set(id, bead(id)));
        assert_eq!(lanes(&beads), fresh);
    }
}

#[test]
fn a_short_draw_distance_prunes_a_long_view() {
    let near = Properties::new().with_range(0.0, 8.0);
    for anchored in [false, true] {
        let properties = |id| if anchored { near.with_anchor(spot(id) * 101.0) } else { near };
        let scene: Scene = (0..LEN).map(|id| (id, cube(id), properties(id))).collect();
        let (views, mut visibility) = (
            [View::sphere(Sphere::new([0.0; 3], 1000.0)).with_origin([0.0; 3])],
            Visibility::new(),
        );
        let counts = counted(|| scene.cull_views(&views, &mut visibility));
        let seen = (0..LEN).filter(|&id| scene.explain(id, &views[0]) == crate::Reason::Kept);
        assert_eq!(visibility.views()[0].ids().len(), seen.count());
        holds!(counts.visits <= 30, anchored, counts);
    }
}

#[test]
fn a_pile_of_equal_boxes_is_not_searched_to_its_end() {
    let scene: Scene =
        (0..LEN).map(|id| (id * 7919 % LEN, Aabb::new([0.0; 3], [1.0; 3]))).collect();
    let (mut hits, mut lists) = (Hits::new(), Lists::new());
    let counts = counted(|| {
        scene.nearest([5.0; 3], 3, f32::INFINITY, &mut hits);
        scene.nearest_each(&[[0.5; 3]; 16], 3, f32::INFINITY, &mut lists);
        assert_eq!(scene.cast(&Ray::new([0.5; 3], Vec3::X)).map(|hit| hit.id), Some(0));
    });
    assert!(lists.iter().chain([&*hits]).all(|hits| hits.iter().map(|hit| hit.id).eq(0..3)));
    holds!(counts.visits <= 18 * 300, counts);
}

#[test]
fn a_limit_just_above_the_count_costs_nothing() {
    let big = |id, shift: f32| Aabb::from_center_half_size(spot(id) * 30.0 + shift, [0.5; 3]);
    let (mut scene, mut broadphase): (Scene, _) =
        ((0..LEN).map(|id| (id, big(id, 0.0))).collect(), Broadphase::new());
    broadphase.update(&scene, &PairOptions::new()).unwrap();
    scene.edit().extend((0..200).map(|id| (id, big(id, 0.001))));
    let options = PairOptions::new().limit(broadphase.pairs().len() + 50);
    let cost = visits(|| broadphase.update(&scene, &options).unwrap());
    holds!(cost <= 200 * 12, cost);
}
