//! Every kind of query shape against every kind of object, through the verbs of the narrow phase.

use cullet::{Lists, Manifolds, Queries, Scene, Sweep};

use crate::common::{Expected, Form, Order, Probe, World, borrowed, numbered, usage};
use crate::model::{Mix, Model, check_scene, set_moving};

/// Each question that takes a shape.
fn probes(world: &mut World, form: Form) -> [Probe; 5] {
    [
        Probe::Overlap(world.shape(form)),
        Probe::Sweep(Sweep::new(world.shape(form), world.delta())),
        Probe::Sweep(Sweep::new(world.shape(form), world.delta()).sliding()),
        Probe::Nearest { from: world.shape(form), count: 20, within: world.scale / 4.0 },
        Probe::Contacts { shape: world.shape(form), margin: world.margin() },
    ]
}

#[test]
fn each_kind_grazes_each_other_as_the_reference_says() {
    for (seed, form) in (0..14).zip(Form::ALL.into_iter().cycle()) {
        let mut world = if seed % 3 == 0 { World::extreme(seed) } else { World::varied(seed) };
        let mut probes = probes(&mut world, form).to_vec();
        let objects = numbered(&Form::ALL.map(|form| world.objects(form, 30, &probes)).concat());
        probes.push(Probe::Bodies(world.bodies(&objects, 70)));
        let mut scene: Scene = borrowed(&objects).collect();
        check_scene(&scene, &objects, &probes);
        set_moving(&mut scene, |id| id % 4 != 0);
        check_scene(&scene, &objects, &probes);
    }
}

#[test]
fn layers_filters_and_threads_leave_the_answers_of_the_reference() {
    let mut model = Model::new(World::new(1), Mix { crowded: true, ..Mix::ALL }, 200);
    let (scene, all) = (model.worn_scene(10), model.shapes());
    let objects = model.shapes_where(|id, properties| id % 7 > 0 && properties.layers & 7 != 0);
    let world = &mut model.world;
    let mut probes = Form::ALL.map(|form| probes(world, form)).concat();
    probes.push(Probe::Bodies(world.bodies(&all, 500)));
    let expected = Expected::new(&objects, &probes);
    let query = scene.query().layers(7).filter(&|id| id % 7 > 0);
    #[cfg(feature = "parallel")]
    expected.check_threads(query, Order::Unspecified);
    #[cfg(not(feature = "parallel"))]
    expected.check(query, Order::Unspecified);
}

#[test]
fn a_batch_of_shapes_and_points_finds_the_neighbours_of_each() {
    let mut model = Model::new(World::new(2), Mix::ALL, 200);
    let (scene, objects, mut lists) = (model.worn_scene(10), model.shapes(), Lists::new());
    let from = |index| if index % 3 == 0 { model.world.point().into() } else { model.shape() };
    let from: Vec<_> = (0..70).map(from).collect();
    for (count, within) in [(1, f32::INFINITY), (17, 40.0)] {
        let nearest = |from| cullet::reference::nearest(borrowed(&objects), from, count, within);
        let expected: Vec<_> = from.iter().map(nearest).collect();
        for level in cullet::SimdLevel::available() {
            scene.query().simd(level).nearest_each(&from, count, within, &mut lists);
            assert!(lists.iter().eq(&expected), "{count} within {within} on {level}");
        }
    }
}

#[test]
fn a_long_batch_of_casts_has_the_surfaces_of_single_ones() {
    let mut model = Model::new(World::new(4), Mix::ALL, 200);
    let (scene, mut found) = (model.worn_scene(10), Vec::new());
    let rays: Vec<_> = (0..1100).map(|_| model.world.ray()).collect();
    let expected: Vec<_> = rays.iter().map(|ray| scene.cast_surface(ray)).collect();
    scene.cast_surface_each(&rays, &mut found);
    assert!(found == expected && found.iter().flatten().count() > 100);
    #[cfg(feature = "parallel")]
    for threads in [2, 8] {
        found.reverse();
        crate::common::pool(threads)
            .install(|| scene.query().parallel().cast_surface_each(&rays, &mut found));
        assert!(found == expected, "on {threads} threads");
    }
}

#[test]
fn warm_calls_allocate_nothing() {
    let mut model = Model::new(World::new(3), Mix { crowded: true, ..Mix::ALL }, 400);
    let (scene, objects, world) = (model.worn_scene(10), model.shapes(), &mut model.world);
    let (shapes, bodies) = (Form::ALL.map(|form| world.shape(form)), world.bodies(&objects, 200));
    let sweeps = shapes.each_ref().map(|shape| Sweep::new(shape, world.delta()).sliding());
    let (mut manifolds, mut lists) = (Manifolds::new(), Lists::new());
    let (mut surfaces, mut closest, mut impacts) = (Vec::new(), Vec::new(), Vec::new());
    let mut ask = || {
        for query in [scene.query(), scene.query().sorted().layers(3).filter(&|id| id % 2 == 0)] {
            shapes.iter().for_each(|shape| query.contacts(shape, 20.0, &mut manifolds));
            query.nearest_each(&shapes, 8, f32::INFINITY, &mut lists);
            query.cast_surface_each(&sweeps, &mut surfaces);
            assert_eq!(query.cast_surface(&sweeps[5]), surfaces[5]);
            query.contacts_of(&bodies.pairs, 20.0, &mut manifolds);
            query.closest_of(&bodies.pairs, &mut closest);
            query.impacts_of(&bodies.pairs, |id| bodies.velocity(id), &mut impacts);
        }
    };
    assert!(usage(&mut ask).calls > 0);
    assert_eq!(usage(ask).calls, 0);
}
