//! Batches take walks of their own. These are long enough for each, and for several runs of it.

use cullet::{Aabb, Hit, Hits, Lists, Properties, Queries, Query, Ray, Scene, Shape};
use cullet::{SimdLevel, Sphere, reference};
use glam::Vec3;

use crate::common::{Form, Order, Probe, World, borrowed, check, numbered, position};
use crate::cube;
use crate::model::{Mix, Model};

/// Either side of the shortest batch that is run together, and of the longest run.
const LENGTHS: [usize; 4] = [15, 16, 33, 1100];

/// Calls `test` on worn scenes, with no options and with each filter, and the objects let through.
fn for_each_query(mut test: impl FnMut(&mut World, Query, &[(u32, Shape)])) {
    for (seed, mix) in (0..).zip([Mix::BOXES, Mix { nasty: false, ..Mix::ALL }, Mix::ALL]) {
        let mut model = Model::new(World::varied(seed), mix, 400);
        let (scene, mut world) = (model.worn_scene(30), model.world.clone());
        test(&mut world, scene.query(), &model.shapes());
        let on_layers = model.shapes_where(|_, properties| properties.layers & (1 << 63 | 2) != 0);
        test(&mut world, scene.query().layers(1 << 63 | 2), &on_layers);
        let accepts = |id: u32| id % 3 == 1;
        test(&mut world, scene.query().filter(&accepts), &model.shapes_where(|id, _| accepts(id)));
    }
}

/// `len` queries from `make`, with a few of arbitrary bits among them.
fn batch<T: bytemuck::Pod>(world: &mut World, len: usize, make: fn(&mut World) -> T) -> Vec<T> {
    let one = |_| match make(world) {
        query if world.rng.one_in(40) => world.rng.spoil(query),
        query => query,
    };
    (0..len).map(one).collect()
}

/// Sixteen rays that are alike. They often share a zero component, and sometimes one is not alike.
fn packet(world: &mut World, target: Vec3) -> [Ray; 16] {
    let (direction, spread) = (world.delta(), world.rng.pick(&[0.0, 1e-6, 0.01, 0.1]));
    let width = world.scale * world.rng.pick(&[0.0, 0.01, 0.1]);
    let mut rays = [(); 16].map(|()| {
        let origin = target - direction + world.rng.vector() * width;
        let ray = Ray::new(origin, direction * (1.0 + world.rng.vector() * spread));
        ray.with_t_max(world.rng.pick(&[f32::INFINITY, f32::INFINITY, 1.0, 0.9, 0.0]))
    });
    let odd = &mut rays[world.rng.below(16)];
    match world.rng.below(10) {
        0 => *odd = world.rng.spoil(*odd),
        1 => odd.direction[world.rng.below(3)] *= world.rng.pick(&[0.0, -0.0, -1.0]),
        _ => {}
    }
    rays
}

fn ray_probes(rays: impl IntoIterator<Item = Ray>) -> Vec<Probe> {
    rays.into_iter().map(Probe::Ray).collect()
}

#[test]
fn batches_of_scattered_rays_agree_with_the_reference() {
    for_each_query(|world, query, objects| {
        for len in LENGTHS {
            check(query, objects, &ray_probes(batch(world, len, World::ray)), Order::Unspecified);
        }
    });
}

#[test]
fn batches_of_coherent_rays_agree_with_the_reference() {
    for_each_query(|world, query, objects| {
        let mut rays = Vec::new();
        for _ in 0..70 {
            let near = objects.get(world.rng.below(objects.len() + 1));
            let target = near.map_or(world.center, |object| position(&object.1));
            rays.extend(packet(world, target));
        }
        rays.truncate(rays.len() - 5);
        check(query, objects, &ray_probes(rays), Order::Unspecified);
    });
}

#[test]
fn packets_along_faces_and_edges_give_ties_to_the_lowest_id() {
    let cell = |index: u32| [index % 8, index / 8 % 8, index / 64 % 8].map(|k| k as f32);
    let mut rays = Vec::new();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        for index in 0..256 {
            let mut origin = [-2.0 * sign + 3.0; 3];
            origin[(axis + 1) % 3] = (index % 16) as f32 * 0.5 - 0.5;
            origin[(axis + 2) % 3] = (index / 16) as f32 * 0.5;
            origin[axis] -= sign * (index / 128 * 9) as f32;
            let ray = Ray::new(origin, Vec3::AXES[axis] * sign);
            rays.push(if index % 5 == 0 { ray.with_t_max(6.5) } else { ray });
        }
    }
    for balls in [false, true] {
        // Each cell holds two objects, and touches its neighbours.
        let shape = |index: u32| match balls && index.is_multiple_of(3) {
            true => Sphere::new(cell(index), 0.5).into(),
            false => cube(cell(index), 0.5),
        };
        let mut shapes: Vec<_> = (0..1024).map(shape).collect();
        World::new(1).rng.shuffle(&mut shapes);
        let objects = numbered(&shapes);
        let scene: Scene = borrowed(&objects).collect();
        check(scene.query(), &objects, &ray_probes(rays.clone()), Order::Unspecified);
    }
}

#[test]
fn batches_of_sweeps_and_overlaps_agree_with_the_reference() {
    for_each_query(|world, query, objects| {
        for len in LENGTHS {
            let mut probes = world.nasty_probes(len / 100);
            probes.retain(|probe| !matches!(probe, Probe::Cull(_)));
            let any = |_| match world.rng.below(40) {
                0 => Probe::Overlap(world.unbounded(Form::Aabb)),
                1..10 => Probe::Overlap(world.point().into()),
                _ => Probe::Overlap(world.any_shape()),
            };
            probes.extend((0..len).map(any));
            probes.extend((0..len.min(100)).map(|_| Probe::Sweep(world.sweep())));
            world.rng.shuffle(&mut probes);
            check(query, objects, &probes, Order::Unspecified);
        }
    });
}

#[test]
fn batches_of_points_find_their_neighbours() {
    let bits = |hits: &[Hit]| hits.iter().map(|hit| (hit.id, hit.t.to_bits())).collect::<Vec<_>>();
    let mut lists = Lists::new();
    for_each_query(|world, query, objects| {
        let points = batch(world, 1100, |world| world.point().to_array());
        let nearest = |&at| reference::nearest(borrowed(objects), at, 17, f32::INFINITY);
        let expected: Vec<_> = points.iter().map(nearest).collect();
        for (count, len) in [0, 1, 2, 15, 16, 17].into_iter().flat_map(|n| LENGTHS.map(|l| (n, l)))
        {
            // One object is exactly at the limit, and many points have too few neighbours.
            let exact = expected[0].get(1).map_or(1.0, |hit| hit.t);
            let within = world.rng.pick(&[0.0, exact, exact, f32::INFINITY]);
            for level in SimdLevel::available() {
                query.simd(level).nearest_each(&points[..len], count, within, &mut lists);
                assert_eq!(lists.len(), len);
                for (found, all) in lists.iter().zip(&expected) {
                    let wanted = all.partition_point(|hit| hit.t <= within).min(count);
                    assert_eq!(bits(found), bits(&all[..wanted]), "{count} within {within}");
                }
            }
        }
    });
}

#[test]
fn a_refined_cast_finds_the_first_mesh() {
    for_each_query(|world, query, objects| {
        // A mesh lies some way behind its shape's surface, and a third of them are missed.
        let delay = |id: u32| (!id.is_multiple_of(3)).then_some((id % 7) as f32 * 0.1);
        let mesh = |id: u32, t: f32| Some(t + delay(id)?).filter(|t| t.is_finite());
        let hook = |id: u32, ray: &Ray| {
            let at = objects.binary_search_by_key(&id, |object| object.0).expect("it is let in");
            mesh(id, ray.with_t_max(f32::INFINITY).hit(&objects[at].1)?)
        };
        let rays: Vec<_> = (0..100).map(|_| world.ray()).collect();
        let meshes = |ray: &Ray| {
            let shapes = reference::cast_all(borrowed(objects), ray).into_iter();
            let hits = shapes.filter_map(|hit| Some(Hit { t: mesh(hit.id, hit.t)?, ..hit }));
            let mut hits: Vec<_> = hits.filter(|hit| hit.t <= ray.t_max).collect();
            hits.sort_by(|a, b| a.t.total_cmp(&b.t));
            hits
        };
        let expected: Vec<_> = rays.iter().map(meshes).collect();
        let (mut firsts, mut blocked, mut all) = (Vec::new(), Vec::new(), Hits::new());
        for level in SimdLevel::available() {
            let query = query.simd(level).refine(&hook).sorted();
            query.cast_each(&rays, &mut firsts);
            query.cast_any_each(&rays, &mut blocked);
            for (index, (ray, expected)) in rays.iter().zip(&expected).enumerate() {
                query.cast_all(ray, &mut all);
                assert_eq!(*all, **expected);
                assert_eq!([query.cast(ray), firsts[index]], [expected.first().copied(); 2]);
                assert_eq!([query.cast_any(ray), blocked[index]], [!expected.is_empty(); 2]);
            }
        }
    });
}

#[test]
fn a_wall_that_stopped_other_rays_stops_only_those_that_reach_it() {
    let mut world = World::new(7);
    let (center, reach) = (world.center, world.scale);
    let wall = |axis: Vec3| Aabb::from_center_half_size(center, (1.0 - axis) * reach * 0.6);
    let mut objects = numbered(&Vec3::AXES.map(|axis| Shape::from(wall(axis))));
    objects.extend((3..400).map(|id| (id, cube(world.point().to_array(), reach / 100.0))));
    let on_layer =
        |(id, shape): (u32, _)| (id, shape, Properties::new().with_layers(1 << (id % 2)));
    let scene: Scene = borrowed(&objects).map(on_layer).collect();

    let rays = (0..1500).map(|_| Ray::from_points(world.point(), world.point()));
    let probes = ray_probes(rays);
    let stopped = probes.iter().filter(|probe| probe.matches(&objects[0].1)).count();
    assert!((150..1000).contains(&stopped), "{stopped} rays reach the first wall");
    check(scene.query(), &objects, &probes, Order::Unspecified);
    objects.retain(|object| object.0 % 2 == 1);
    check(scene.query().layers(2), &objects, &probes, Order::Unspecified);
}

#[test]
fn a_packet_finds_a_box_whose_time_overflows() {
    let far = Aabb::new([1e38, f32::MIN, f32::MIN], [f32::MAX; 3]);
    let scene: Scene = [(5, far)].into_iter().collect();
    let (rays, mut hits) = ([Ray::new([0.0; 3], [1e-3; 3]); 16], Vec::new());
    scene.cast_each(&rays, &mut hits);
    assert_eq!(hits, [Some(Hit { id: 5, t: f32::MAX }); 16]);
}

/// A box that is entered just past a ray's end counts as hit at the end, and so ties with a sphere.
/// By their sizes the spheres come first, then boxes that are missed, and then the walls.
#[test]
fn packets_break_ties_at_their_very_end_by_id() {
    let wall = Aabb::new([1f32.next_up(), -90.0, -90.0], [90.0; 3]);
    let aside = |y: f32| Aabb::new([1.0, y - 0.9, -1.0], [3.0, y + 0.9, 1.0]);
    let ball = Sphere::new([1.0 + 1.0 / 1024.0, 0.0, 0.0], 1.0 / 1024.0);
    let mut shapes = vec![Shape::from(wall); 14];
    shapes.extend([aside(1.0), aside(-1.0)].repeat(7).into_iter().map(Shape::from));
    shapes.extend([ball; 14].map(Shape::from));
    let scene: Scene = numbered(&shapes).into_iter().collect();
    let mut hits = Vec::new();
    scene.cast_each(&[Ray::from_delta([0.0; 3], Vec3::X); 16], &mut hits);
    assert_eq!(hits, [Some(Hit { id: 0, t: 1.0 }); 16]);
}

#[test]
fn spheres_tie_where_a_time_underflows() {
    for first in [1, 100] {
        let ball =
            |id: u32| Sphere::new([(id.abs_diff(first - 1) + 1) as f32 * 1e-10, 0.0, 0.0], 2e-11);
        let scene: Scene = (0..100).map(|id| (id, ball(id))).collect();
        let mut hits = Vec::new();
        scene.cast_each(&[Ray::new([0.0; 3], [1e38, 0.0, 0.0]); 16], &mut hits);
        assert_eq!(hits, [Some(Hit { id: 0, t: 0.0 }); 16]);
    }
}
