//! Everywhere that a case's shapes are put: each container, lane and level.

use std::slice::from_ref;

use cullet::{Aabb, Broadphase, Obb, PairFinder, PairOptions, Queries, Query};
use cullet::{Scene, Shape, SimdLevel, Sphere, View, Visibility};
use glam::Vec3;

use crate::common::{Expected, Order, Probe, Stored, Table, World, check, numbered, store};

/// Every lane of a word of four blocks, and a tail.
pub const PLACES: usize = 70;

/// Calls `visit` with every container that can hold `shapes`, which are of one kind, under their
/// indices.
fn for_each_container(shapes: &[Shape], visit: &dyn Fn(Query, Order)) {
    fn flat<T: Stored>(shapes: &[Shape], visit: &dyn Fn(Query, Order)) {
        visit(store::<T>(shapes).query(), Order::ById);
        visit(Table::<T>::new(shapes, 1).columns().query(), Order::ById);
    }
    match shapes[0] {
        Shape::Sphere(_) => flat::<Sphere>(shapes, visit),
        Shape::Aabb(_) => flat::<Aabb>(shapes, visit),
        _ => flat::<Obb>(shapes, visit),
    }
    visit(Scene::from_iter(numbered(shapes)).query(), Order::Unspecified);
}

/// Puts `shapes` side by side among others, in every place of every container. Each container is
/// held to the reference, and given to `judge` on each level with the first shape's id.
pub fn everywhere(shapes: &[Shape], probes: &[Probe], judge: impl Fn(Query, u32)) {
    let mut world = World::new(1);
    let alike = |other: &Shape| std::mem::discriminant(other) == std::mem::discriminant(&shapes[0]);
    let others = std::iter::repeat_with(|| world.any_shape()).filter(alike);
    let others: Vec<_> = others.take(PLACES - 1).collect();
    for place in 0..PLACES {
        let all = [&others[..place], shapes, &others[place..]].concat();
        let expected = Expected::new(&numbered(&all), probes);
        for_each_container(&all, &|query, order| {
            expected.check(query, order);
            SimdLevel::available().for_each(|level| judge(query.simd(level), place as u32));
        });
    }
}

/// Holds a scene of `shape` and a thousand others to the reference, where the case is and far from
/// there. `probes` gets the shift.
pub fn in_a_tall_tree(shape: &Shape, probes: impl Fn(Vec3) -> Vec<Probe>) {
    for shift in [Vec3::ZERO, Vec3::splat(1e5)] {
        let mut world = World { center: shift, ..World::new(3) };
        let others = (0..1000).map(|_| world.any_shape());
        let objects: Vec<_> =
            (0..).zip([shape.translated(shift)].into_iter().chain(others)).collect();
        let scene: Scene = objects.iter().cloned().collect();
        assert_eq!(scene.len(), objects.len());
        check(scene.query(), &objects, &probes(shift), Order::Unspecified);
    }
}

/// [`in_a_tall_tree`], with `shape` as the query.
pub fn overlap_in_a_tall_tree(object: &Shape, shape: &Shape) {
    in_a_tall_tree(object, |shift| vec![Probe::Overlap(shape.translated(shift))]);
}

/// A scene of `shapes`, under the ids from zero, among others of every kind.
fn crowd(shapes: &[Shape]) -> Scene {
    let mut world = World::new(1);
    let others = (0..PLACES).map(|_| world.any_shape());
    (0..).zip(shapes.iter().cloned().chain(others)).collect()
}

/// Tells `judge` whether `view` sees `shape`, on each level.
pub fn in_a_view(shape: &Shape, view: View, judge: impl Fn(bool)) {
    let (scene, views) = (crowd(from_ref(shape)), [view]);
    for level in SimdLevel::available() {
        let mut visibility = Visibility::new();
        visibility.set_simd(level);
        scene.cull_views(&views, &mut visibility);
        judge(visibility.views()[0].ids().contains(&0));
    }
}

/// Tells `judge` whether the two are a pair, by each way of finding pairs and on each level.
pub fn as_a_pair(a: &Shape, b: &Shape, judge: impl Fn(bool)) {
    fn flat<A: Stored, B: Stored>(pair: &[Shape], options: &PairOptions, judge: &dyn Fn(bool)) {
        let mut finder = PairFinder::new();
        judge(
            finder.find((&store::<A>(&pair[..1]), &store::<B>(&pair[1..])), options).unwrap()
                == [[0, 0]],
        );
        if A::FORM == B::FORM {
            judge(finder.find(&store::<A>(pair), options).unwrap() == [[0, 1]]);
        }
    }
    let pair = [a.clone(), b.clone()];
    for options in SimdLevel::available().map(|level| PairOptions::new().simd(level)) {
        match (a, b) {
            (Shape::Sphere(_), Shape::Sphere(_)) => flat::<Sphere, Sphere>(&pair, &options, &judge),
            (Shape::Sphere(_), _) => flat::<Sphere, Aabb>(&pair, &options, &judge),
            (_, Shape::Sphere(_)) => flat::<Aabb, Sphere>(&pair, &options, &judge),
            (Shape::Aabb(_), _) => flat::<Aabb, Aabb>(&pair, &options, &judge),
            _ => flat::<Obb, Obb>(&pair, &options, &judge),
        }
        // The first update joins the whole tree, and the last follows one mover.
        let (mut scene, mut broadphase) = (crowd(&pair), Broadphase::new());
        let mut paired = |scene: &Scene| {
            broadphase.update(scene, &options).unwrap();
            broadphase.pairs().contains(&[0, 1])
        };
        judge(paired(&scene));
        scene.edit().remove(0);
        assert!(!paired(&scene));
        scene.edit().set(0, a);
        judge(paired(&scene));
    }
}
