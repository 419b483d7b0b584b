//! Meshes among other shapes in a scene, held to the reference.

use cullet::{
    Broadphase, PairFinder, PairOptions, Properties, Queries, Ray, Scene, Shape, SimdLevel, Sweep,
    reference,
};
use glam::{Affine3A, Vec3};

use crate::cases::{KINDS, lopsided, placement};
use crate::common::{Expected, Order, Probe, World, borrowed, numbered};
use crate::soup::field;

/// A mesh or a height field that reaches about a fifth of the way through the world.
pub fn instance(world: &mut World, triangles: usize) -> Shape {
    let (size, at, rng) = (world.scale / 5.0, world.point(), &mut world.rng);
    let how = rng.pick(&["unmoved", "turned", "mirrored", "sheared", "flattened"]);
    let transform = Affine3A { translation: at.into(), ..placement(how, 0.0, rng) }.to_cols_array();
    if rng.one_in(4) {
        return field([4, 3], [size / 2.0; 2], |_, _| rng.range(0.0, size / 2.0))
            .placed(&transform)
            .into();
    }
    lopsided(rng.pick(&KINDS), triangles, rng).map(|it| it * size).mesh().placed(&transform).into()
}

fn objects(world: &mut World) -> Vec<(u32, Shape)> {
    let shape = |index| if index % 3 == 0 { instance(world, 12) } else { world.any_shape() };
    numbered(&Vec::from_iter((0..60).map(shape)))
}

/// Commits that move most objects make them movers. They end where they began.
fn stir(scene: &mut Scene, objects: &[(u32, Shape)], step: f32) {
    for frame in (0..8).rev() {
        let moved = |id: u32| {
            (id % 4 != 1).then(|| objects[id as usize].1.translated(Vec3::X * step * frame as f32))
        };
        scene.edit().set_all(|id| {
            if frame == 0 { moved(id).map(|_| objects[id as usize].1.clone()) } else { moved(id) }
        });
    }
}

/// Holds scenes, still and moving, to the reference on the `probes` of each.
fn check(seeds: std::ops::Range<u64>, probes: impl Fn(&mut World, &[(u32, Shape)]) -> Vec<Probe>) {
    for seed in seeds {
        let world = &mut World::varied(seed);
        let objects = objects(world);
        let probes = probes(world, &objects);
        let (expected, mut scene): (_, Scene) =
            (Expected::new(&objects, &probes), borrowed(&objects).collect());
        expected.check(scene.query(), Order::Unspecified);
        stir(&mut scene, &objects, world.scale / 50.0);
        expected.check(scene.query(), Order::Unspecified);
        #[cfg(feature = "parallel")]
        if seed % 4 == 0 {
            expected.check_threads(scene.query(), Order::Unspecified);
        }
    }
}

#[test]
fn culls_overlaps_and_neighbours_are_the_references() {
    check(0..6, |world, objects| {
        let mut probes = world.probes(4);
        probes.retain(|it| !matches!(it, Probe::Contacts { .. } | Probe::Sweep(_) | Probe::Ray(_)));
        let [pairs, _] = world.pairs(objects, 100);
        probes.extend([pairs, Probe::Overlap(instance(world, 8))]);
        probes.push(Probe::Nearest { from: instance(world, 3), count: 3, within: world.scale });
        probes
    });
}

#[test]
fn rays_are_the_references() {
    check(10..18, |world, objects| {
        let mut rays = Vec::from_iter((0..40).map(|_| world.ray()));
        for (_, mesh) in objects.iter().step_by(12) {
            // A fan, which a scene casts as packets.
            let (eye, target) = (world.point(), Vec3::from(mesh.bounds().center()));
            rays.extend(
                (0..32)
                    .map(|_| Ray::new(eye, target - eye + world.rng.vector() * world.scale / 20.0)),
            );
        }
        world.rng.shuffle(&mut rays[..60]);
        rays.into_iter().map(Probe::Ray).collect()
    });
}

#[test]
fn sweeps_are_the_references() {
    check(20..26, |world, _| {
        let mut sweeps = Vec::from_iter((0..24).map(|_| world.sweep()));
        sweeps.extend([(); 2].map(|()| Sweep::new(instance(world, 4), world.delta())));
        sweeps.push(Sweep::new(instance(world, 4), world.delta()).sliding());
        world.rng.shuffle(&mut sweeps);
        sweeps.into_iter().map(Probe::Sweep).collect()
    });
}

#[test]
fn contacts_are_the_references() {
    check(30..36, |world, _| {
        let contacts = |index| {
            let shape = if index == 0 { instance(world, 4) } else { world.any_shape() };
            Probe::Contacts { shape, margin: world.margin() }
        };
        (0..16).map(contacts).collect()
    });
}

#[test]
fn the_narrow_phase_of_pairs_is_the_references() {
    check(40..45, |world, objects| vec![Probe::Bodies(world.bodies(objects, 40))]);
}

#[test]
fn infinite_and_invalid_queries_are_the_references() {
    check(50..54, |world, _| {
        let mut probes = world.nasty_probes(3);
        probes.retain(|it| !matches!(it, Probe::Contacts { .. }));
        probes
    });
}

#[test]
fn pairs_are_the_references() {
    let sorted = |pairs: &[[u32; 2]]| {
        let mut pairs = pairs.to_vec();
        pairs.sort_unstable();
        pairs
    };
    for seed in 60..70 {
        let world = &mut World::varied(seed);
        let (mut objects, distance) = (objects(world), world.margin());
        let mut scene: Scene =
            borrowed(&objects).map(|(id, shape)| (id, shape, Properties::new())).collect();
        let (mut broadphase, options) =
            (Broadphase::new(), PairOptions::new().contact_distance(distance));
        for round in 0..3 {
            let wanted = reference::pairs(borrowed(&objects), distance);
            for options in SimdLevel::available().map(|level| options.simd(level)) {
                assert_eq!(
                    sorted(PairFinder::new().find(&scene, &options).unwrap()),
                    wanted,
                    "seed {seed}"
                );
            }
            broadphase.update(&scene, &options).unwrap();
            assert_eq!(sorted(broadphase.pairs()), wanted, "seed {seed}");
            if round == 1 {
                stir(&mut scene, &objects, world.scale / 50.0);
            }
            objects[3 * round].1 = instance(world, 12);
            scene.edit().set(3 * round as u32, &objects[3 * round].1);
        }
    }
}

#[test]
fn a_mesh_that_keeps_its_bounds_but_changes_its_triangles_is_noticed() {
    let mut ground = field([4, 4], [1.0; 2], |_, _| 0.0);
    let ball = Shape::from(cullet::Sphere::new([1.5, 0.0, 1.5], 0.2));
    let (mut scene, mut broadphase): (Scene, _) =
        ([(0, Shape::from(&ground)), (1, ball.clone())].into_iter().collect(), Broadphase::new());
    for is_open in [false, true, false] {
        ground.set_holes([1, 1], [1, 1], is_open).unwrap();
        scene.edit().set(0, &ground);
        broadphase.update(&scene, &PairOptions::new()).unwrap();
        assert_eq!(broadphase.pairs().is_empty(), is_open);
        assert_eq!(scene.query().filter(&|id| id == 0).overlap_any(&ball), !is_open);
    }
}
