//! No option is dropped or ignored.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cullet::{Aabbs, Classes, Containment, Frustum, Hits, Ids, Lists, Pairs, Plane, Properties};
use cullet::{Manifolds, Queries, Query, Ray, Scene, Shape, Sphere, Velocity, reference};
use glam::Vec3;

use crate::common::{Form, Order, World, check, numbered};

#[test]
fn every_filter_applies() {
    let mut world = World::new(1);
    let probes = world.probes(4);
    let mut objects = numbered(&world.objects(Form::Aabb, 900, &probes));
    let scene: Scene = objects.iter().cloned().collect();
    let store: Aabbs = objects.iter().map(|object| object.1.bounds()).collect();
    let filters = [2, 3, 5, 7].map(|divisor| move |id: u32| !id.is_multiple_of(divisor));
    let mut queries = [scene.query(), store.query()];
    for filter in &filters {
        objects.retain(|object| filter(object.0));
        queries = queries.map(|query| query.filter(filter));
        queries.iter().for_each(|&query| check(query, &objects, &probes, Order::Unspecified));
    }
}

#[test]
#[should_panic(expected = "more than 4 filters")]
fn a_fifth_filter_is_refused() {
    let _ = (0..5).fold(Scene::new().query(), |query, _| query.filter(&|_| true));
}

#[test]
fn nearest_measures_to_what_the_hook_finds() {
    let mut world = World::new(2);
    let meshes = world.objects(Form::Obb, 900, &[]);
    let scene: Scene = (0..).zip(meshes.iter().map(Shape::bounds)).collect();
    let store: Aabbs = meshes.iter().map(Shape::bounds).collect();
    let solid = |id: u32| !id.is_multiple_of(5);
    let hook = |id: u32, point| meshes[id as usize].distance(point).filter(|_| solid(id));
    let points = [(); 40].map(|()| world.point());
    let (mut hits, mut lists) = (Hits::new(), Lists::new());
    for query in [scene.query(), store.query()].map(|query| query.refine_distance(&hook)) {
        for (count, within) in [(1, f32::INFINITY), (8, 15.0), (50, f32::INFINITY)] {
            query.nearest_each(&points, count, within, &mut lists);
            for (&point, list) in points.iter().zip(lists.iter()) {
                let meshes = numbered(&meshes).into_iter().filter(|mesh| solid(mesh.0));
                let expected = reference::nearest(meshes, point, count, within);
                query.nearest(point, count, within, &mut hits);
                assert_eq!((&*hits, list), (&*expected, &*expected));
            }
        }
    }
}

#[test]
fn a_refined_distance_is_kept_between_the_shape_and_the_limit() {
    let scene: Scene = [(0, Sphere::new([3.0, 0.0, 0.0], 1.0))].into_iter().collect();
    let refined = |distance: f32| {
        let mut hits = Hits::new();
        scene.query().refine_distance(&|_, _| Some(distance)).nearest([0.0; 3], 1, 5.0, &mut hits);
        hits.first().map(|hit| hit.t)
    };
    assert_eq!([3.0, 5.0, 1.0, -1.0].map(refined), [3.0, 5.0, 2.0, 2.0].map(Some));
    assert_eq!([5.1, f32::NAN].map(refined), [None; 2]);
}

#[test]
fn a_verb_refuses_a_hook_that_it_cannot_use() {
    const AT: [f32; 3] = [0.0; 3];
    const RAY: Ray = Ray { origin: AT, direction: AT, t_max: 0.0 };
    let casts: [fn(Query); 6] = [
        |query| _ = query.cast(&RAY),
        |query| _ = query.cast_any(&RAY),
        |query| query.cast_all(&RAY, &mut Hits::new()),
        |query| query.cast_each(&[RAY], &mut Vec::new()),
        |query| query.cast_any_each(&[RAY], &mut Vec::new()),
        |query| query.cast_all_each(&[RAY], &mut Lists::new()),
    ];
    let distances: [fn(Query); 2] = [
        |query| query.nearest(AT, 1, 1.0, &mut Hits::new()),
        |query| query.nearest_each(&[AT], 1, 1.0, &mut Lists::new()),
    ];
    let others: [fn(Query); 11] = [
        |query| _ = query.cast_surface(&RAY),
        |query| query.cast_surface_each(&[RAY], &mut Vec::new()),
        |query| query.contacts(AT, 0.0, &mut Manifolds::new()),
        |query| query.contacts_of(&[], 0.0, &mut Manifolds::new()),
        |query| query.closest_of(&[], &mut Vec::new()),
        |query| query.impacts_of(&[], |_| Velocity::default(), &mut Vec::new()),
        // The hook measures from a point.
        |query| query.nearest(Sphere::new(AT, 1.0), 1, 1.0, &mut Hits::new()),
        |query| query.cull(&Frustum::from_planes(&[]).unwrap(), &mut Ids::new()),
        |query| query.overlap(AT, &mut Ids::new()),
        |query| query.overlap_each(&[AT], &mut Lists::new()),
        |query| query.filter_pairs(&[], &mut Pairs::new()),
    ];
    let scene = Scene::new();
    let for_casts = scene.query().refine(&|_, _| None);
    let queries = [
        for_casts,
        scene.query().refine_distance(&|_, _| None),
        for_casts.refine_distance(&|_, _| None),
    ];
    let runs = |verb: fn(Query)| {
        queries.map(|query| catch_unwind(AssertUnwindSafe(|| verb(query))).is_ok())
    };
    assert_eq!(casts.map(runs), [[true, false, true]; 6]);
    assert_eq!(distances.map(runs), [[false, true, true]; 2]);
    assert_eq!(others.map(runs), [[false; 3]; 11]);
    let mixed = |query: Query| {
        query.nearest_each(
            &[Shape::from(AT), Sphere::new(AT, 1.0).into()],
            1,
            1.0,
            &mut Lists::new(),
        )
    };
    assert_eq!(runs(mixed), [false; 3]);
}

#[test]
fn a_cull_drops_what_is_hidden_and_keeps_what_is_never_culled() {
    let (ahead, behind, plain) = (Vec3::X * 5.0, Vec3::X * -5.0, Properties::new());
    let (hidden, always) = (plain.with_hidden(true), plain.with_never_culled(true));
    let objects =
        [(ahead, hidden), (behind, always), (ahead, always), (behind, always.with_hidden(true))];
    let scene: Scene = (0..).zip(objects).map(|(id, (at, flags))| (id, at, flags)).collect();
    let frustum = Frustum::from_planes(&[Plane::new(Vec3::X, 0.0)]).unwrap();
    let (mut ids, mut classes) = (Ids::new(), Classes::new());
    scene.query().sorted().cull(&frustum, &mut ids);
    assert_eq!(*ids, [1, 2]);
    scene.cull(&frustum, &mut classes);
    let expected =
        [Containment::Outside, Containment::Crossing, Containment::Inside, Containment::Outside];
    assert_eq!([0, 1, 2, 3].map(|id| classes.get(id)), expected);
    scene.query().sorted().overlap(ahead, &mut ids);
    assert_eq!(*ids, [0, 2]);
}
