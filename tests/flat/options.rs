//! Filters, layers and the refining hook.

use cullet::{Aabb, Aabbs, Hit, Hits, Queries, Ray, Shape, SimdLevel, Sphere, Sweep, reference};

use crate::common::{Form, Order, Probe, Stored, World, check, numbered, sort_spatially, store};

for_each_store!(a_filtered_object_is_as_good_as_absent, a_flat_store_is_on_layer_zero);

fn fixture<T: Stored>() -> (Vec<Shape>, Vec<Probe>) {
    let mut world = World::new(1);
    let mut probes = world.probes(6);
    let mut shapes = world.objects(T::FORM, 1100, &probes);
    sort_spatially(&mut shapes);
    probes.push(Probe::Overlap(crate::common::EVERYWHERE.into()));
    probes.extend(world.pairs(&numbered(&shapes), 500));
    (shapes, probes)
}

fn a_filtered_object_is_as_good_as_absent<T: Stored>() {
    let (shapes, probes) = fixture::<T>();
    let filters: [fn(u32) -> bool; 3] = [|id| id % 3 == 1, |id| id > 1090, |_| false];
    for filter in filters {
        let mut objects = numbered(&shapes);
        objects.retain(|object| filter(object.0));
        check(store::<T>(&shapes).query().filter(&filter), &objects, &probes, Order::ById);
    }
}

fn a_flat_store_is_on_layer_zero<T: Stored>() {
    let (shapes, probes) = fixture::<T>();
    let store = store::<T>(&shapes);
    check(store.query().layers(0b101), &numbered(&shapes), &probes, Order::ById);
    check(store.query().layers(!1), &[], &probes, Order::ById);
    check(store.query().layers(0), &[], &probes, Order::ById);
}

#[test]
fn refining_bounds_finds_the_shapes_inside_them() {
    let mut world = World::new(2);
    let meshes = world.objects(Form::Obb, 900, &[]);
    let boxes: Aabbs = meshes.iter().map(Shape::bounds).collect();
    let (mut hits, mut count) = (Hits::new(), 0);
    for ray in (0..200).map(|_| world.ray()) {
        let hook = |id: u32, _: &Ray| ray.hit(&meshes[id as usize]);
        let expected = reference::cast_all(numbered(&meshes), &ray);
        for level in SimdLevel::available() {
            let query = boxes.query().simd(level).refine(&hook);
            query.cast_all(&ray, &mut hits);
            assert_eq!(*hits, expected);
            assert_eq!(query.cast(&ray), reference::cast(numbered(&meshes), &ray));
            assert_eq!(query.cast_any(&ray), !expected.is_empty());
        }
        count += expected.len();
    }
    assert!(count > 200);
}

#[test]
fn a_refined_time_is_kept_within_the_shape_and_the_ray() {
    let boxes: Aabbs = [Aabb::new([2.0; 3], [9.0; 3])].into_iter().collect();
    let refined = |t_max: f32, t: f32| {
        let ray = Ray::new([0.0; 3], [1.0; 3]).with_t_max(t_max);
        boxes.query().refine(&move |_, _| Some(t)).cast(&ray).map(|hit| hit.t)
    };
    assert_eq!([3.0, 5.0, 1.0, -1.0].map(|t| refined(5.0, t)), [3.0, 5.0, 2.0, 2.0].map(Some));
    assert_eq!([5.1, f32::NAN].map(|t| refined(5.0, t)), [None; 2]);
    assert_eq!(refined(f32::INFINITY, f32::INFINITY), None);
}

#[test]
fn the_hook_sees_the_path_shortened_to_the_closest_hit() {
    let boxes: Aabbs = [Aabb::new([2.0; 3], [9.0; 3]); 3].into_iter().collect();
    let sweep = Sweep::sphere(Sphere::new([0.0; 3], 0.5), [1.0; 3]).with_t_max(8.0);
    let hook = |id: u32, path: &Ray| {
        assert_eq!(*path, sweep.path().with_t_max(8.0 - id as f32));
        Some(path.t_max - 1.0)
    };
    assert_eq!(boxes.query().refine(&hook).cast(&sweep), Some(Hit { id: 2, t: 5.0 }));
}
