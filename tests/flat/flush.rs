//! Within the contract's range, flushing subnormal numbers to zero changes no answer.
//!
//! The expected answers are worked out in the default mode, and every container is built and asked
//! in the other. Two things do change, and are kept out of these worlds: a `t` below 1.2e-38, and a
//! view's sizes and distances below 1.1e-19.

use std::hint::black_box;

use bytemuck::Pod;
use cullet::{
    Aabb, Broadphase, Capsule, DepthRange, Frustum, Obb, PairFinder, PairOptions, Properties,
};
use cullet::{
    Queries, Ray, Scene, Shape, SimdLevel, Sphere, Sweep, Velocity, View, Visibility, reference,
};
use glam::Vec3;

use crate::common::{Expected, Form, Order, Probe, Rng, Stored, Table, World};
use crate::common::{numbered, sort_spatially, store};
use crate::float_mode::flushing;

const LEAST: f32 = 1e-15;
const MOST: f32 = 1e15;

/// The centre and the reach of each world. The first is a few floats wide, so that squares of
/// differences underflow.
const WORLDS: [(f32, f32); 6] =
    [(2e-15, 2e-21), (0.0, 1e-14), (0.0, 1e-12), (0.0, 100.0), (0.0, 3e14), (9e14, 1e10)];

fn worlds() -> impl Iterator<Item = World> {
    let world = |(seed, &(center, scale))| World {
        rng: Rng::new(seed),
        center: Vec3::splat(center),
        scale,
    };
    (0..).zip(WORLDS.iter().cycle().take(2 * WORLDS.len())).map(world)
}

/// `value`, with each of its floats brought into the range.
fn ranged<T: Pod>(mut value: T) -> T {
    for float in bytemuck::cast_slice_mut::<T, f32>(std::slice::from_mut(&mut value)) {
        if float.is_finite() {
            *float = if float.abs() < LEAST { 0.0 } else { float.clamp(-MOST, MOST) };
        }
    }
    value
}

fn ranged_shape(shape: Shape) -> Shape {
    match shape {
        Shape::Sphere(sphere) => ranged(sphere).into(),
        Shape::Aabb(aabb) => ranged(aabb).into(),
        Shape::Obb(obb) => ranged(obb).into(),
        Shape::Capsule(capsule) => ranged(capsule).into(),
        Shape::Triangle(triangle) => ranged(triangle).into(),
        Shape::Hull(placed) => placed.hull().placed(&ranged(*placed.transform())).into(),
        Shape::Cylinder(cylinder) => ranged(cylinder).into(),
        _ => unreachable!("a new kind of shape"),
    }
}

/// Of the world's own size, or from either end of the range.
fn velocity(world: &mut World) -> [f32; 3] {
    let speed = world.rng.pick(&[world.scale.max(10.0 * LEAST), 1.0, 10.0 * LEAST, MOST]);
    ranged((world.delta() / world.scale * speed).to_array())
}

fn probes(world: &mut World) -> Vec<Probe> {
    let mut probes = Vec::new();
    for probe in world.probes(2) {
        probes.extend(match probe {
            Probe::Overlap(shape) => Some(Probe::Overlap(ranged_shape(shape))),
            Probe::Nearest { from, count, within } => {
                Some(Probe::Nearest { from: ranged_shape(from), count, within: ranged(within) })
            }
            Probe::Contacts { shape, margin } => {
                Some(Probe::Contacts { shape: ranged_shape(shape), margin: ranged(margin) })
            }
            _ => None,
        });
    }
    for _ in 0..3 {
        let planes: Vec<_> = world.planes(3).into_iter().map(ranged).collect();
        let matrix = ranged(world.view_projection());
        let camera = Frustum::from_view_projection(&matrix, DepthRange::ZeroToOne);
        let frusta = [Frustum::from_planes(&planes), camera];
        probes.extend(frusta.into_iter().flatten().map(|frustum| Probe::Cull(frustum.into())));

        let ball = Sweep::sphere(ranged(world.sphere()), velocity(world));
        let block = Sweep::aabb(ranged(world.aabb()), velocity(world));
        let other = Sweep::new(ranged_shape(world.any_shape()), velocity(world));
        let sliding = world.rng.pick(&[&ball, &block, &other]).sliding();
        for sweep in [ball, block, other, sliding] {
            probes.push(Probe::Sweep(sweep.with_t_max(world.rng.pick(&[1.0, f32::INFINITY]))));
        }
    }
    // One packet, and enough others to be interleaved.
    let way = velocity(world);
    for index in 0..32 {
        let way = if index < 16 { way } else { velocity(world) };
        let ray = Ray::new(ranged(world.point().to_array()), way);
        probes.push(Probe::Ray(ray.with_t_max(world.rng.pick(&[1.0, f32::INFINITY]))));
    }
    probes
}

/// About half are within a few floats of touching one of `probes`.
fn objects(world: &mut World, form: Form, count: usize, probes: &[Probe]) -> Vec<Shape> {
    world.objects(form, count, probes).into_iter().map(ranged_shape).collect()
}

fn mixed(world: &mut World, count: usize, probes: &[Probe]) -> Vec<(u32, Shape)> {
    numbered(
        &Form::ALL.map(|form| objects(world, form, count.div_ceil(7), probes)).concat()[..count],
    )
}

/// A scene that has been through a bulk build, moves of everything, and single inserts.
fn worn(objects: &[(u32, Shape)]) -> Scene {
    let (early, late) = objects.split_at(objects.len() * 3 / 4);
    let mut scene: Scene = early.iter().zip(early.iter().rev()).map(|(a, b)| (a.0, &b.1)).collect();
    scene.edit().set_all(|id| Some(&objects[id as usize].1));
    late.iter().for_each(|(id, shape)| scene.edit().set(*id, shape));
    scene
}

#[test]
fn the_mode_flushes_results_and_operands_and_then_ends() {
    let observe = || {
        let result = black_box(black_box(f32::MIN_POSITIVE) / 2.0);
        let operand = black_box(black_box(f32::from_bits(1)) * 1e30);
        [result, operand].map(|value| value.to_bits() == 0)
    };
    assert_eq!([observe(), flushing(observe), observe()], [[false; 2], [true; 2], [false; 2]]);
}

fn stores_agree<T: Stored>() {
    for mut world in worlds() {
        let mut probes = probes(&mut world);
        let mut shapes = objects(&mut world, T::FORM, 600, &probes);
        sort_spatially(&mut shapes);
        probes.extend(world.pairs(&numbered(&shapes), 200));
        if let Some(Probe::Bodies(bodies)) = probes.last_mut() {
            bodies.margin = ranged(bodies.margin);
            bodies.velocities.fill_with(|| Velocity::new(velocity(&mut world)));
        }
        let expected = Expected::new(&numbered(&shapes), &probes);
        flushing(|| {
            expected.check(store::<T>(&shapes).query(), Order::ById);
            expected.check(Table::<T>::new(&shapes, 0).columns().query(), Order::ById);
        });
    }
}
for_each_store!(stores_agree);

#[test]
fn scenes_agree() {
    for mut world in worlds() {
        let probes = probes(&mut world);
        let boxes = numbered(&objects(&mut world, Form::Aabb, 600, &probes));
        for objects in [boxes, mixed(&mut world, 600, &probes)] {
            let (expected, plain) = (Expected::new(&objects, &probes), worn(&objects));
            flushing(|| {
                expected.check(plain.query(), Order::Unspecified);
                expected.check(worn(&objects).query(), Order::Unspecified);
            });
        }
    }
}

/// The mover starts out in both, and the ball ranks one float later than zero.
#[test]
fn a_face_still_comes_first_for_a_sliding_box_that_starts_in_contact() {
    let local = Aabb::new(
        [-5.870_538_7e13, -5.292_59e13, -2.944_692e12],
        [6.031_676_5e12, 5.955_423_5e13, 7.5e13],
    );
    let transform = [
        [0.410_072_92, 0.518_633_4, -0.683_157_3f32],
        [0.629_868_3, -0.270_436, -0.276_453_23],
        [1.039_941_3, 0.248_197_44, -0.959_610_6],
        [-4.817_595e13, -9.437_651e13, 4.659_218e13],
    ];
    let mover = Obb::from_local(local, &bytemuck::cast(transform));
    let probes =
        [Probe::Sweep(Sweep::new(mover, [-0.695_531_55, 0.592_461_7, 0.733_878_1]).sliding())];
    let objects = numbered(&[
        Sphere::new([-1.942_184_6e13, -9.998_998_4e13, 2.909_566_5e13], 2.285_033e10).into(),
        Aabb::new(
            [4.051_760_6e13, -1.020_398_4e14, -4.918_983_3e13],
            [1.905_176e14, -5.771_403_4e13, 9.456_247e11],
        )
        .into(),
    ]);
    let (expected, scene) = (Expected::new(&objects, &probes), Scene::from_iter(objects.clone()));
    flushing(|| expected.check(scene.query(), Order::Unspecified));
}

#[test]
fn pairs_agree() {
    fn assert_same(found: &[[u32; 2]], expected: &[[u32; 2]], world: &World) {
        let mut found = found.to_vec();
        found.sort_unstable();
        assert!(!expected.is_empty(), "at a scale of {:e}", world.scale);
        assert_eq!(found, expected, "at a scale of {:e}", world.scale);
    }
    fn flat<T: Stored>(world: &mut World, distance: f32) {
        let shapes = objects(world, T::FORM, 200, &[]);
        let expected = reference::pairs(numbered(&shapes), distance);
        for level in SimdLevel::available() {
            let options = PairOptions::new().contact_distance(distance).simd(level);
            let find = || PairFinder::new().find(&store::<T>(&shapes), &options).unwrap().to_vec();
            assert_same(&flushing(find), &expected, world);
        }
    }
    for mut world in worlds() {
        let distance = ranged(world.rng.pick(&[0.0, 0.1]) * world.scale);
        flat::<Sphere>(&mut world, distance);
        flat::<Aabb>(&mut world, distance);
        flat::<Obb>(&mut world, distance);
        flat::<Capsule>(&mut world, distance);

        let objects = mixed(&mut world, 300, &[]);
        let expected = reference::pairs(objects.iter().cloned(), distance);
        for level in SimdLevel::available() {
            let options = PairOptions::new().contact_distance(distance).simd(level);
            let mut broadphase = Broadphase::new();
            flushing(|| {
                // The first update joins the tree, and the second looks up the newcomers.
                let mut scene = worn(&objects[..280]);
                broadphase.update(&scene, &options).unwrap();
                scene.edit().extend(objects[280..].iter().cloned());
                broadphase.update(&scene, &options).unwrap();
            });
            assert_same(broadphase.pairs(), &expected, &world);
        }
    }
}

#[test]
fn views_agree() {
    for mut world in worlds() {
        let probes = probes(&mut world);
        let objects = mixed(&mut world, 600, &probes);
        let (eye, reach) = (ranged(world.point().to_array()), world.scale.max(LEAST));
        // A view squares sizes and distances in `f32`, so below 1.1e-19 they do flush to zero. In
        // a world that small they are measured from outside.
        let origin = if world.scale < LEAST { [0.0; 3] } else { eye };
        let seen = |level| {
            let mut scene = worn(&objects);
            let near_only = Properties::new().with_range(0.0, reach);
            (0..600).step_by(5).for_each(|id| _ = scene.edit().set_properties(id, near_only));

            let mut views = View::point_light(eye, reach).unwrap().to_vec();
            views.extend(probes.iter().filter_map(|probe| match probe {
                Probe::Cull(frustum) => Some(View::frustum((**frustum).clone())),
                Probe::Overlap(Shape::Sphere(sphere)) => Some(View::sphere(*sphere)),
                _ => None,
            }));
            let dress = |view: View| {
                let sized = view.clone().with_min_size((reach / 4.0).max(LEAST));
                [
                    sized,
                    view.clone().with_origin(origin).with_min_angle(0.2),
                    view.with_order(origin),
                ]
            };
            let views: Vec<_> = views.into_iter().flat_map(dress).collect();
            let mut visibility = Visibility::new();
            visibility.set_simd(level);
            scene.cull_views(&views, &mut visibility);
            let mut lists: Vec<_> = visibility.views().iter().map(|s| s.ids().to_vec()).collect();
            lists.chunks_mut(3).flat_map(|lists| &mut lists[..2]).for_each(|ids| ids.sort());
            (views, lists)
        };
        let (views, expected) = seen(SimdLevel::best());
        assert!(expected.iter().any(|ids| !ids.is_empty()));
        for level in SimdLevel::available() {
            let found = flushing(|| seen(level).1);
            for ((found, expected), view) in found.iter().zip(&expected).zip(&views) {
                assert_eq!(found, expected, "{view:?} on {level}");
            }
        }
    }
}
