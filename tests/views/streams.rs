//! Views of objects that have no index: flat containers, and a scene's movers.

use cullet::{
    Aabb, Capsule, Instances, Obb, Properties, Queries, Query, Scene, Shape, SimdLevel, Sphere,
};
use cullet::{View, Visibility, reference};

use crate::common::{Form, Stored, Table, World, borrowed, numbered, sort_spatially, store};
use crate::model::set_moving;
use crate::spec::Spec;

/// Seeded views without an order, and some lights, whose faces share a sphere.
fn views(world: &mut World) -> Vec<View> {
    let mut views: Vec<_> =
        (0..8).map(|_| Spec { eye: None, ..Spec::random(world) }.view()).collect();
    for reach in [0.1, 0.6] {
        views.extend(View::point_light(world.point(), reach * world.scale).into_iter().flatten());
    }
    views
}

fn lists(query: Query, views: &[View]) -> Vec<Vec<u32>> {
    let mut visibility = Visibility::new();
    query.cull_views(views, &mut visibility);
    visibility.views().iter().map(|seen| seen.ids().to_vec()).collect()
}

fn expected(objects: &[(u32, Shape)], views: &[View]) -> Vec<Vec<u32>> {
    let objects = borrowed(objects).map(|(id, shape)| (id, shape, Properties::new()));
    views.iter().map(|view| reference::cull_view(objects.clone(), view)).collect()
}

#[test]
fn flat_containers_see_what_the_reference_does_in_the_order_of_their_ids() {
    fn check<T: Stored>(seed: u64, len: usize) -> usize {
        let mut world = if seed % 4 == 3 { World::extreme(seed) } else { World::varied(seed) };
        let (views, mut shapes) = (views(&mut world), world.objects(T::FORM, len, &[]));
        sort_spatially(&mut shapes[..len / 2]);
        let (objects, store, table) =
            (numbered(&shapes), store::<T>(&shapes), Table::<T>::new(&shapes, 1));
        let (columns, instances) =
            (table.columns(), Instances::new(len, |id| T::of(&shapes[id as usize])));
        let all = expected(&objects, &views);
        for query in [store.query(), columns.query(), instances.query()] {
            SimdLevel::available()
                .for_each(|level| assert!(lists(query.simd(level), &views) == all));
        }
        let odd: Vec<_> = objects.iter().filter(|object| object.0 % 2 == 1).cloned().collect();
        assert!(
            lists(instances.query().filter(&|id| id % 2 == 1), &views) == expected(&odd, &views)
        );
        assert!(
            lists(store.range(len as u32 / 3..).query(), &views)
                == expected(&objects[len / 3..], &views)
        );
        assert!(lists(store.query().layers(2), &views).iter().all(Vec::is_empty));
        all.iter().map(Vec::len).sum()
    }
    let lens = (0..).zip([0, 1, 15, 17, 63, 64, 65, 300, 1023, 1024, 1025, 2500]);
    let seen = lens.map(|(seed, len)| {
        check::<Sphere>(seed, len)
            + check::<Aabb>(seed, len)
            + check::<Obb>(seed, len)
            + check::<Capsule>(seed, len)
    });
    assert!(seen.sum::<usize>() > 20_000);
}

#[test]
fn a_flat_container_has_history_too() {
    let (mut balls, mut visibility) = (cullet::Spheres::new(), Visibility::new());
    balls.extend([1.0, 2.0, 9.0].map(|x| Sphere::new([x, 0.0, 0.0], 0.5)));
    let lamp =
        [View::sphere(Sphere::new([0.0; 3], 5.0)).with_history().with_order([9.0, 0.0, 0.0])];
    let mut frame = |balls: &cullet::Spheres| {
        balls.cull_views(&lamp, &mut visibility);
        let seen = &visibility.views()[0];
        (seen.ids().to_vec(), seen.changed().unwrap())
    };
    assert_eq!([frame(&balls), frame(&balls)], [(vec![1, 0], true), (vec![1, 0], false)]);
    balls.set(0, Sphere::new([3.0, 0.0, 0.0], 0.5));
    assert_eq!(frame(&balls), (vec![0, 1], true));
}

/// A scene of 40,000 objects of all kinds, most of them movers.
fn crowd(world: &mut World) -> (Scene, Vec<(u32, Shape)>) {
    let objects =
        numbered(&(0..40_000).map(|id| world.shape(Form::ALL[id % 7])).collect::<Vec<_>>());
    let mut scene = objects.iter().cloned().collect();
    set_moving(&mut scene, |id| id % 10 != 0);
    (scene, objects)
}

#[test]
fn movers_come_in_one_order_however_many_views_and_threads_there_are() {
    let mut world = World::new(1);
    let ((scene, objects), mut views) = (crowd(&mut world), views(&mut world));
    let alone = lists(scene.query(), &views);
    assert!(lists(scene.query().sorted(), &views) == expected(&objects, &views));

    let backwards = |jobs: cullet::Jobs| {
        jobs.collect::<Vec<_>>().into_iter().rev().step_by(2).for_each(|job| job.run())
    };
    assert!(lists(scene.query().scheduler(&backwards), &views) == alone);
    #[cfg(feature = "parallel")]
    assert!(crate::common::pool(3).install(|| lists(scene.query().parallel(), &views)) == alone);

    // With so many the scene takes the movers' tree.
    views.extend((0..200).map(|_| View::sphere(Sphere::new(world.point(), 0.0))));
    assert!(lists(scene.query(), &views)[..alone.len()] == alone);
}
