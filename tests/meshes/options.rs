//! Choosing triangles by layer, predicate and side, and listing crossings.

use cullet::{
    Frustum, Hits, Lists, Manifolds, Mesh, Pairs, Plane, Queries, Query, Ray, Scene, Shape,
};
use cullet::{Sphere, Sweep, Velocity, View, Visibility};
use glam::Vec3;

use crate::cases::Case;
use crate::faults::Faults;
use crate::soup::{Soup, scaling, shift};
use crate::{INFINITY, scene_of};

/// Squares at heights 0, 1 and 2, on layers 0, 1 and 2. They face up.
fn storeys() -> Mesh {
    let storey =
        |y| Soup::grid([2, 2], |x, z| Vec3::new(x as f32 * 8.0 - 4.0, y, z as f32 * 8.0 - 4.0));
    let mut mesh = storey(0.0).and(&storey(1.0)).and(&storey(2.0)).mesh();
    mesh.set_layers(&[1, 1, 2, 2, 4, 4]).unwrap();
    mesh
}

fn times(query: Query, ray: &Ray) -> Vec<f32> {
    let mut hits = Hits::new();
    query.crossings().cast_all(ray, &mut hits);
    hits.iter().map(|hit| hit.t).collect()
}

#[test]
fn layers_and_predicates_leave_the_mesh_of_the_other_triangles() {
    let (faults, mut found) = (&mut Faults::default(), Manifolds::new());
    for mut case in Case::alone(30) {
        let layers = Vec::from_iter(case.indices().map(|index| if index % 3 == 0 { 6 } else { 9 }));
        let (rest, mut mesh) = (Soup::of(case.soup.corners().step_by(3)).mesh(), case.mesh.clone());
        mesh.set_layers(&layers).unwrap();
        let (scene, is_wanted) =
            (scene_of(&mesh), |id, index: u32, _| id == 7 && index.is_multiple_of(3));
        let (other, is_third) = (scene_of(&rest), |id: u32| id.is_multiple_of(3));
        let queries = [
            (mesh.query().triangle_layers(2), rest.query()),
            (mesh.query().filter(&is_third), rest.query()),
            (scene.query().triangle_layers(4), other.query()),
            (scene.query().filter_triangles(&is_wanted), other.query()),
        ];
        for (query, rest) in queries.repeat(3) {
            let (ray, (sweep, _), shape) = (case.ray(), case.sweep(), &case.shape());
            let mut answers = |query: Query| {
                query.contacts(shape, case.world.scale / 9.0, &mut found);
                let hits = [
                    query.cast_surface(&ray),
                    query.cast_surface(&sweep),
                    query.nearest_surface(shape, INFINITY),
                ];
                (
                    hits.map(|it| it.map(|it| it.t)),
                    query.overlap_any(shape),
                    query.cast_any(&ray),
                    found.is_empty(),
                )
            };
            let (got, wanted) = (answers(query), answers(rest));
            // The bounds of the two differ, and no hit comes before them.
            let is_close = |k: usize| {
                got.0[k]
                    .zip(wanted.0[k])
                    .map_or(got.0[k] == wanted.0[k], |(a, b)| (a - b).abs() <= 1e-6 * a)
            };
            let is_same =
                (0..3).all(is_close) && (got.1, got.2, got.3) == (wanted.1, wanted.2, wanted.3);
            expect!(faults, is_same, "an answer differs", case, ray, sweep, shape, got, wanted);
        }
    }
}

#[test]
fn every_verb_of_a_scene_heeds_the_layers_of_triangles() {
    let ball = Shape::from(Sphere::new([1.0, 2.25, 0.0], 0.5));
    let scene: Scene = [(0, Shape::from(&storeys())), (1, ball.clone())].into_iter().collect();
    for (mask, top) in [(7, 2.0), (3, 1.0), (1, 0.0)] {
        let (both, touches) = (scene.query().triangle_layers(mask), mask == 7);
        let (query, gap) = (both.filter(&|id| id == 0), f32::max(1.75 - top, 0.0));
        let (mut hits, mut ids, mut lists) = (Vec::new(), Vec::new(), Lists::new());
        let rain =
            Vec::from_iter((0..40).map(|x| Ray::new([x as f32 / 40.0, 5.0, 1.0], Vec3::NEG_Y)));
        query.cast_each(&rain, &mut hits);
        assert!(hits.iter().all(|hit| hit.unwrap().t == 5.0 - top), "{mask}");
        query.overlap(&ball, &mut ids);
        query.overlap_each(&[&ball; 20], &mut lists);
        assert_eq!([ids.len(), lists[19].len()], [usize::from(touches); 2], "{mask}");
        let (mut near, mut surfaces) = (Lists::new(), Vec::new());
        query.nearest_each(&[[0.0, 5.0, 0.0]; 20], 1, INFINITY, &mut near);
        query.nearest_surface_each(&[[0.0, 5.0, 0.0]; 20], INFINITY, &mut surfaces);
        assert_eq!([near[19][0].t, surfaces[19].unwrap().t], [5.0 - top; 2], "{mask}");

        let (mut pairs, mut found, mut closest, mut impacts) =
            (Pairs::new(), Manifolds::new(), Vec::new(), Vec::new());
        both.filter_pairs(&[[0, 1]], &mut pairs);
        both.contacts_of(&[[1, 0]], 0.0, &mut found);
        assert_eq!([pairs.len(), found.len()], [usize::from(touches); 2], "{mask}");
        both.closest_of(&[[0, 1]], &mut closest);
        both.impacts_of(&[[1, 0]], |id| Velocity::new(Vec3::Y * -2.0 * id as f32), &mut impacts);
        assert_eq!(
            (closest[0].unwrap().distance, impacts[0].unwrap().t),
            (gap, gap / 2.0),
            "{mask}"
        );
    }
    assert_eq!(
        scene.query().triangle_layers(8).filter(&|id| id == 0).nearest_surface(&ball, INFINITY),
        None
    );
}

#[test]
fn a_cut_out_hides_nothing_behind_it() {
    let mesh = storeys();
    let is_solid = |_, index, weights: Option<[f32; 3]>| index < 4 || weights.unwrap()[0] > 0.5;
    for query in [mesh.query(), scene_of(&mesh).query()] {
        let hit = |x| {
            query
                .filter_triangles(&is_solid)
                .cast_surface(&Ray::new([x, 5.0, x], Vec3::NEG_Y))
                .unwrap()
        };
        assert_eq!(
            [-3.0, -1.0].map(|x| (hit(x).t, hit(x).triangle.unwrap().index)),
            [(3.0, 4), (4.0, 2)]
        );
    }
}

#[test]
fn back_faces_can_be_skipped_mirrored_or_not() {
    let cube = Soup::cube().mesh();
    let scenes =
        [[1.0; 3], [-1.0, 1.0, 1.0], [-1.0; 3]].map(|by| scene_of(cube.placed(&scaling(by))));
    for all in scenes.iter().map(Queries::query).chain([cube.query()]) {
        let (fronts, mut found) = (all.front_faces(), Manifolds::new());
        let (outside, inside) =
            (Ray::new([-3.0, 0.2, 0.1], Vec3::X), Ray::new([0.0, 0.2, 0.1], Vec3::X));
        assert_eq!((times(all, &outside), times(fronts, &outside)), (vec![2.0, 4.0], vec![2.0]));
        assert!(
            !fronts.cast_any(&inside)
                && !all.cast_surface(&inside).unwrap().triangle.unwrap().is_front
        );
        let ball = |x| Sphere::new([x, 0.0, 0.0], 0.5);
        let times =
            [-3.0, 0.0].map(|x| fronts.cast(&Sweep::new(ball(x), Vec3::X * 6.0)).map(|hit| hit.t));
        assert_eq!(times, [Some(0.25), None]);
        for (x, is_in_front) in [(1.25, true), (0.75, false)] {
            fronts.contacts(ball(x), 0.0, &mut found);
            assert_eq!([fronts.overlap_any(ball(x)), !found.is_empty()], [is_in_front; 2]);
            assert_eq!(fronts.nearest_surface(ball(x), 9.0).is_some(), is_in_front);
        }
    }
}

#[test]
fn crossings_list_each_mesh_at_every_time_and_other_shapes_once() {
    let mesh = storeys();
    let shapes = [
        Shape::from(&mesh),
        mesh.placed(&shift([0.0, -1.0, 0.0])).into(),
        Sphere::new([0.0, 3.0, 0.0], 0.5).into(),
    ];
    let (scene, ray): (Scene, _) =
        ((0..).zip(shapes).collect(), Ray::new([0.0, 5.0, 0.0], Vec3::NEG_Y));
    let wanted = [(2, 1.5), (0, 3.0), (0, 4.0), (1, 4.0), (0, 5.0), (1, 5.0), (1, 6.0)];
    let (mut hits, mut surfaces, mut lists) = (Hits::new(), Vec::new(), Lists::new());
    scene.query().crossings().cast_all(&ray, &mut hits);
    scene.query().crossings().cast_all_each(&[ray; 20], &mut lists);
    scene.query().crossings().cast_surface_all(&ray, &mut surfaces);
    assert_eq!(Vec::from_iter(hits.iter().map(|it| (it.id, it.t))), wanted);
    assert!(lists.iter().all(|list| *list == *hits));
    assert_eq!(Vec::from_iter(surfaces.iter().map(|it| (it.id, 5.0 - it.point[1]))), wanted);
    assert_eq!(times(scene.query(), &ray.with_t_max(4.0)).len(), 4);
    scene.cast_all(&ray, &mut hits);
    assert_eq!(hits.len(), 3);
}

#[test]
#[should_panic = "crossings"]
fn a_sweep_has_no_crossings() {
    storeys().query().crossings().cast_all(&Sweep::new([0.0; 3], Vec3::Y), &mut Hits::new());
}

#[test]
#[should_panic = "whole objects"]
fn culling_takes_no_option_for_triangles() {
    let above = Frustum::from_planes(&[Plane::new(Vec3::Y, 0.5)]).unwrap();
    scene_of(&storeys()).query().triangle_layers(1).cull(&above, &mut Vec::new());
}

#[test]
fn views_see_the_triangles_that_a_filter_leaves() {
    let (mesh, mut visibility, mut ids) = (storeys(), Visibility::new(), Vec::new());
    let above = Frustum::from_planes(&[Plane::new(Vec3::Y, 0.5)]).unwrap();
    let views = [View::frustum(above.clone()), View::sphere(Sphere::new([0.0; 3], 1.5))];
    for (gone, wanted) in [(9, [&[2, 3, 4, 5][..], &[0, 1, 2, 3]]), (1, [&[4, 5], &[0, 1]])] {
        let is_wanted = |id| id / 2 != gone;
        let query = mesh.query().filter(&is_wanted);
        query.cull(&above, &mut ids);
        query.cull_views(&views, &mut visibility);
        assert_eq!(ids, wanted[0]);
        assert_eq!([0, 1].map(|view| visibility.views()[view].ids().to_vec()), wanted);
    }
    // A lamp within a closed mesh that reaches none of its triangles does not see it.
    let lamps = [0.5, 1.0].map(|radius| View::sphere(Sphere::new([0.0; 3], radius)));
    scene_of(&Soup::cube().mesh()).cull_views(&lamps, &mut visibility);
    assert_eq!([0, 1].map(|view| visibility.views()[view].ids().len()), [0, 1]);
}

#[test]
fn two_predicates_for_triangles_add_up() {
    let (mesh, ray) = (storeys(), Ray::new([0.3, 9.0, 0.1], [0.0, -1.0, 0.0]));
    let (scene, is_any) = (scene_of(&mesh), |_| true);
    let height = |index: u32| mesh.triangle(index).unwrap().corners[0][1];
    let [not_top, not_middle] = [2.0, 1.0].map(|y| move |_, index, _| height(index) != y);
    for query in [mesh.query(), mesh.query().filter(&is_any), scene.query()] {
        let hit = query.filter_triangles(&not_top).filter_triangles(&not_middle).cast(&ray);
        assert_eq!(hit.map(|it| it.t), Some(9.0));
    }
}

#[test]
fn the_reach_of_a_mesh_is_that_of_its_farthest_vertex() {
    let (soup, rng) = (Soup::ball(3), &mut crate::common::Rng::new(1));
    let shape = Shape::from(soup.mesh().placed(&scaling([1.0, -3.0, 2.0])));
    for way in (0..50).map(|_| rng.vector()) {
        let reaches =
            soup.vertices.iter().map(|&it| (it * Vec3::new(1.0, -3.0, 2.0)).dot(way.normalize()));
        assert!((shape.reach(way).unwrap() - reaches.fold(0.0, f32::max)).abs() < 1e-5);
    }
    assert_eq!((shape.reach([0.0; 3]), Shape::from([f32::NAN; 3]).reach(Vec3::X)), (None, None));
}

#[test]
fn sorted_contacts_of_a_mesh_go_by_triangle_and_not_by_depth() {
    let corners = [[0.0; 3], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0], [0.0, 0.0, 9.0]];
    let nook = cullet::Mesh::new(&corners, &[[0u32, 2, 3], [0, 3, 1], [0, 1, 2]]).unwrap();
    let (ball, mut found) = (cullet::Sphere::new([0.9, 0.8, 0.7], 1.0), cullet::Manifolds::new());
    for (query, ids) in [(nook.query(), [2, 1, 0]), (nook.query().sorted(), [0, 1, 2])] {
        query.contacts(ball, 0.0, &mut found);
        assert!(found.iter().map(|manifold| manifold.ids[1]).eq(ids));
    }
}
