//! Awkward input, built in bulk and one object at a time.

use glam::Vec3;

use super::common::{EVERYWHERE, Form, Probe, World, numbered, position, stepped};
use super::{QUERIES, built_both_ways, built_every_way, check, costs, cube, height, visits};
use crate::{Aabb, Frustum, Hits, Ids, Lists, Obb, Queries, Ray, Scene, Shape, Sphere, Sweep};
use crate::{Capsule, Cylinder, Hull, Triangle};

const INFINITY: f32 = f32::INFINITY;

/// Probes that find everything, and some that are aimed at a few of `objects`.
fn aimed(objects: &[(u32, Shape)]) -> Vec<Probe> {
    let mut probes = vec![
        Probe::Overlap(EVERYWHERE.into()),
        Probe::Cull(Frustum::from_planes(&[]).unwrap().into()),
    ];
    for (_, shape) in objects.iter().step_by(objects.len() / 6 + 1).chain(objects.last()) {
        let point = position(shape);
        probes.extend([
            Probe::Overlap(shape.clone()),
            Probe::Ray(Ray::new(point, Vec3::NEG_X)),
            Probe::Ray(Ray::from_points([1.0, 2.0, 3.0], point)),
            Probe::Sweep(Sweep::sphere(Sphere::new(point + Vec3::Y, 0.5), Vec3::NEG_Y)),
            Probe::Nearest { from: point.into(), count: 3, within: INFINITY },
        ]);
    }
    probes
}

#[test]
fn tiny_scenes_answer_every_query() {
    for (seed, len) in (0..).zip([0, 1, 2, 3, 15, 16, 17, 255, 256, 257]) {
        for form in Form::ALL {
            let mut world = World::new(seed);
            let mut probes = world.probes(3);
            let objects = numbered(&world.objects(form, len, &probes));
            probes.extend(aimed(&objects).into_iter().chain(world.nasty_probes(1)));
            built_every_way(&objects).iter().for_each(|scene| check(scene, &objects, &probes));
        }
    }
}

#[test]
fn identical_and_concentric_boxes_make_a_low_tree() {
    const LEN: u32 = 100_000;
    for growth in [0.0, 0.01, -1e-6] {
        let nested = |id: u32| (id, cube([5.0; 3], 1.0 + growth * id as f32));
        for mut scene in built_both_ways(&(0..LEN).map(nested).collect::<Vec<_>>()) {
            scene.validate();
            let (height, nodes) = (height(&scene), scene.node_counts()[0]);
            assert!(height <= 5 && nodes <= LEN as usize / 8, "{height} high, {nodes} nodes");
            let mut ids = Ids::new();
            scene.query().sorted().overlap([5.0; 3], &mut ids);
            assert!(ids.iter().copied().eq(0..LEN));
            assert!((0..LEN).all(|id| scene.edit().remove(id * 7919 % LEN)));
            check(&scene, &[], &aimed(&[]));
        }
    }
}

#[test]
fn rays_along_rows_of_points_find_them_all() {
    for width in [10_000, 100] {
        let point = |id: u32| (id, [(id % width) as f32, 0.0, (id / width) as f32].into());
        let objects: Vec<_> = (0..10_000).map(point).collect();
        let along = |row: u32| Ray::new([-1.0, 0.0, row as f32], Vec3::X);
        let across = |column: u32| Ray::new([column as f32, 0.0, 200.0], Vec3::NEG_Z);
        let rays = (0..20).map(along).chain((80..100).map(across));
        let probes: Vec<_> = rays.map(Probe::Ray).collect();
        for scene in built_every_way(&objects) {
            check(&scene, &objects, &probes);
            let mut hits = Hits::new();
            scene.cast_all(&along(0), &mut hits);
            assert_eq!(hits.len(), width as usize);
            let visits = visits(|| _ = scene.cast(&across(50)));
            assert!(visits <= 14, "{visits}");
        }
    }
}

/// A thread's default under musl. A batch takes up to 48 KiB, and twice that where the compiler puts
/// the baseline's kernel into the function that dispatches.
const SMALL_STACK: usize = 128 << 10;

#[test]
fn skewed_scenes_fit_a_small_stack() {
    let mut world = World::new(1);
    let powers = (-120..=120).map(|k| 2f32.powi(k)).map(|x| cube([x, 0.0, 0.0], x / 4.0));
    let cluster = (0..5000).map(|_| cube(world.point() * 1e-3, 1e-3));
    let outliers = cluster.chain([1e30, -1e30].map(|at| cube([at; 3], 1.0)));
    for shapes in [powers.collect::<Vec<_>>(), outliers.collect()] {
        let objects = numbered(&shapes);
        let probes = aimed(&objects);
        let work = || {
            for mut scene in built_every_way(&objects) {
                check(&scene, &objects, &probes);
                let points: Vec<_> = shapes.iter().map(position).collect();
                let rays: Vec<_> = points.iter().map(|&at| Ray::new(at, Vec3::ONE)).collect();
                scene.nearest_each(&points, 4, INFINITY, &mut Lists::new());
                scene.cast_each(&rays, &mut Vec::new());
                scene.cast_any_each(&rays, &mut Vec::new());
                scene.edit().set_all(|id| Some(&shapes[(id as usize + 1) % shapes.len()]));
                scene.validate();
            }
        };
        std::thread::scope(|scope| {
            std::thread::Builder::new().stack_size(SMALL_STACK).spawn_scoped(scope, work).unwrap();
        });
    }
}

#[test]
fn the_narrow_phase_fits_a_small_stack() {
    let mut world = World::new(4);
    let objects = numbered(&Form::ALL.map(|form| world.objects(form, 40, &[])).concat());
    let mut probes = vec![Probe::Bodies(world.bodies(&objects, 200))];
    for shape in Form::ALL.map(|form| world.shape(form)) {
        probes.extend([(); 3].map(|()| Probe::Sweep(Sweep::new(&shape, world.delta()).sliding())));
        probes.push(Probe::Nearest { from: shape.clone(), count: 3, within: INFINITY });
        probes.push(Probe::Contacts { shape, margin: 30.0 });
    }
    let work =
        || built_every_way(&objects).iter().for_each(|scene| check(scene, &objects, &probes));
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(SMALL_STACK).spawn_scoped(scope, work).unwrap();
    });
}

#[test]
fn centres_at_the_limits_of_precision_and_range_are_sorted_out() {
    let spread = |index: i64| (index - 500) as f32 * (f32::MAX / 500.0);
    let recipes: [&dyn Fn(i64) -> Shape; 7] = [
        &|index| cube([stepped(1.0, index), 1.0, 1.0], 0.0),
        &|index| cube([stepped(1e9, index % 2); 3], 1.0),
        &|index| cube([stepped(0.0, index - 500); 3], 0.0),
        &|index| cube([stepped(0.0, index % 2), 0.0, 0.0], 1e-45),
        &|index| cube([spread(index), spread(index * 7 % 1000), 0.0], 1.0),
        &|index| cube([spread(index) / 2.0; 3], 1e38),
        &|index| Sphere::new([spread(index); 3], f32::MAX).into(),
    ];
    for recipe in recipes {
        let objects = numbered(&(0..1000).map(recipe).collect::<Vec<_>>());
        for scene in built_every_way(&objects) {
            check(&scene, &objects, &aimed(&objects));
            assert!(height(&scene) <= 3);
        }
    }
}

#[test]
fn an_invalid_object_hides_nothing_and_is_found_once_mended() {
    let (nan, unit) = (f32::NAN, Aabb::new([0.0; 3], [1.0; 3]));
    let invalid: [Shape; 16] = [
        Capsule::new([0.0; 3], [INFINITY; 3], 1.0).into(),
        Capsule::new([0.0; 3], [1.0; 3], -1.0).into(),
        Triangle::new([0.0; 3], [1.0; 3], [nan, 0.0, 0.0]).into(),
        Cylinder::new([0.0; 3], [0.0; 3], 1.0, 1.0).into(),
        Hull::new(Vec3::AXES).unwrap().placed(&[INFINITY; 12]).into(),
        Sphere::new([0.0, nan, 0.0], 1.0).into(),
        Sphere::new([INFINITY, 0.0, 0.0], 1.0).into(),
        Sphere::new([0.0; 3], nan).into(),
        Sphere::new([0.0; 3], -1.0).into(),
        Aabb::new([nan, 0.0, 0.0], [1.0; 3]).into(),
        Aabb::new([0.0; 3], [1.0, 1.0, nan]).into(),
        Aabb::new([0.0, 2.0, 0.0], [1.0; 3]).into(),
        Aabb::new([INFINITY; 3], [INFINITY; 3]).into(),
        Aabb::EMPTY.into(),
        Obb::from_local(unit, &[nan; 12]).into(),
        Obb::from(Aabb::EMPTY).into(),
    ];
    let mut world = World::new(2);
    let good = numbered(&world.objects(Form::Aabb, 1000, &[]));
    let mut probes = world.probes(1);
    probes.extend(aimed(&[]));
    for (bad, place) in invalid.iter().flat_map(|bad| [0, 500, 999].map(|at| (bad, at))) {
        let (mut objects, id) = (good.clone(), place as u32);
        objects[place].1 = bad.clone();
        let [built, grown, _, moving] = built_every_way(&objects);
        let [mut set, mut set_all] = [(); 2].map(|()| good.iter().cloned().collect::<Scene>());
        set.edit().set(id, bad);
        set_all.edit().set_all(|id| Some(&objects[id as usize].1));
        for mut scene in [built, grown, moving, set, set_all] {
            check(&scene, &objects, &probes);
            scene.edit().set(id, &good[place].1);
            check(&scene, &good, &aimed(&[]));
        }
    }
}

#[test]
fn infinite_and_huge_objects_cost_only_their_own_results() {
    let mut world = World::new(3);
    let small = numbered(&(0..10_000).map(|_| cube(world.point(), 1.0)).collect::<Vec<_>>());
    let giants = [
        EVERYWHERE.into(),
        Aabb::new([-INFINITY; 3], [INFINITY, -100.0, INFINITY]).into(),
        Sphere::new([0.0; 3], INFINITY).into(),
        cube([0.0; 3], 1e30),
    ];
    let giants: Vec<_> = (10_000..).zip(giants).collect();
    let probes = world.probes(2);
    let alone = built_both_ways(&small);
    for objects in [[&giants[..], &small].concat(), [&small[..], &giants].concat()] {
        for (scene, alone) in built_both_ways(&objects).iter().zip(&alone) {
            check(scene, &objects, &probes);
            let [with, without] = [scene, alone].map(|scene| costs(scene, &small, 2.0));
            // Every query finds the giants, and must go down to their leaves for that.
            let extra = 2 * giants.len() * QUERIES;
            let cheap = with.iter().zip(without).all(|(&with, without)| with <= without + extra);
            assert!(cheap, "{with:?} visits against {without:?}");
            assert!(scene.node_counts()[0] <= alone.node_counts()[0] * 11 / 10);
        }
    }
}

#[test]
fn degenerate_rays_visit_few_nodes() {
    let cell = |id: u32| [id % 100, id / 100 % 100, id / 10_000].map(|k| k as f32);
    let scene: Scene = (0..1_000_000).map(|id| (id, cube(cell(id), 0.25))).collect();
    let (mut hits, mut firsts) = (Hits::new(), Vec::new());
    // From inside an object, from the plane of many faces, and from between the rows.
    for origin in [50.0, 50.25, 50.5].map(Vec3::splat) {
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let mut rays: Vec<_> = axes.chain([Vec3::ZERO]).map(|way| Ray::new(origin, way)).collect();
        rays.push(Ray::new(origin, Vec3::ONE).with_t_max(0.0));
        for ray in rays {
            assert!(visits(|| scene.cast_all(&ray, &mut hits)) <= 100, "{ray:?}");
            assert!(visits(|| scene.cast_each(&[ray; 32], &mut firsts)) <= 32 * 100, "{ray:?}");
        }
        let lost = Ray::new(origin, [1.0, f32::NAN, 0.0]);
        assert_eq!(visits(|| scene.cast_all(&lost, &mut hits)), 0);
        assert_eq!(visits(|| scene.cast_each(&[lost; 32], &mut firsts)), 0);
        assert!(hits.is_empty() && firsts == [None; 32]);
    }
}
