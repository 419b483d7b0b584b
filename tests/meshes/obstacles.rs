//! Hiding inner edges loses no true contact.

use cullet::{Aabb, Capsule, Hull, Manifold, Manifolds, Obb, Queries, Scene, Shape, Sphere, Sweep};
use glam::{Affine3A, Quat, Vec3};

use crate::common::Rng;
use crate::faults::Faults;
use crate::ghosts::{BODIES, body};
use crate::soup::{Soup, field, shift};
use crate::{is_near, scene_of};

const PLACES: [Vec3; 2] = [Vec3::ZERO, Vec3::new(1e4, 20.0, -7e3)];

/// A floor, and a block on it from `x = 1` on that is `height` high. They are one skin, two closed
/// boxes in one mesh, and two instances.
fn steps(height: f32, at: Vec3) -> [(&'static str, Scene); 3] {
    let profile = [[-6.0, 0.0], [-1.0, 0.0], [1.0, 0.0], [1.0, height], [6.0, height]];
    let skin = Soup::grid([5, 7], |x, z| {
        Vec3::new(profile[x as usize][0], profile[x as usize][1], z as f32 * 2.0 - 6.0)
    });
    let blocks = [
        Soup::block([-6.0, -1.0, -6.0], [6.0, 0.0, 6.0]),
        Soup::block([1.0, 0.0, -6.0], [6.0, height, 6.0]),
    ];
    let place = |soup: &Soup| soup.mesh().placed(&shift(at));
    [
        ("a skin", scene_of(place(&skin))),
        ("boxes", scene_of(place(&blocks[0].and(&blocks[1])))),
        ("instances", (0..).zip(blocks.iter().map(place)).collect()),
    ]
}

fn has(found: &[Manifold], normal: Vec3, depth: f32) -> bool {
    found.iter().any(|it| is_near(it.normal, normal, 0.02) && (it.depth() - depth).abs() < 6e-3)
}

#[test]
fn a_body_at_the_foot_of_a_wall_touches_it_and_the_floor() {
    let (faults, rng, mut found) = (&mut Faults::default(), &mut Rng::new(1), Manifolds::new());
    for (at, (level, scene)) in PLACES.into_iter().flat_map(|at| steps(3.0, at).map(|it| (at, it)))
    {
        for name in BODIES.repeat(12) {
            let [down, into] = [(); 2].map(|()| rng.pick(&[0.0, -0.02, 0.002, 0.03]));
            let shape = body(
                name,
                Affine3A::from_translation(at + Vec3::new(-1.0, -down, rng.range(-3.0, 3.0))),
                rng,
            );
            let shape = shape.translated(Vec3::X * (at.x + 1.0 - shape.bounds().max[0] + into));
            scene.contacts(&shape, 0.04, &mut found);
            expect!(
                faults,
                has(&found, Vec3::Y, down),
                "a {name} loses the floor of {level}",
                down,
                into,
                shape,
                found
            );
            expect!(
                faults,
                has(&found, Vec3::NEG_X, into),
                "a {name} loses the wall of {level}",
                down,
                into,
                shape,
                found
            );
            let is_true = |it: &Manifold| {
                [Vec3::Y, Vec3::NEG_X].iter().any(|&normal| is_near(it.normal, normal, 0.02))
            };
            expect!(
                faults,
                found.iter().all(is_true),
                "a {name} meets a ghost of {level}",
                down,
                into,
                shape,
                found
            );
        }
    }
}

#[test]
fn a_wall_or_a_kerb_stops_what_slides_over_the_floor() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(2));
    for (at, height) in
        PLACES.into_iter().flat_map(|at| [3.0, 0.3, 0.1, 0.04].map(|height| (at, height)))
    {
        let block = Aabb::new(at + Vec3::new(1.0, -1.0, -6.0), at + Vec3::new(6.0, height, 6.0));
        for (level, scene) in steps(height, at) {
            for name in BODIES.repeat(4) {
                let start = Vec3::new(
                    -1.5,
                    rng.pick(&[0.0, 0.0, 0.01, -0.002]),
                    rng.range(-2.0, 2.0).round(),
                );
                let shape = body(name, Affine3A::from_translation(at + start), rng);
                let sweep = Sweep::new(shape, [4.0, 0.0, rng.pick(&[0.0, 0.3, -2.0])]).sliding();
                let (hit, wanted) = (scene.cast_surface(&sweep), sweep.impact(block).unwrap());
                expect!(
                    faults,
                    hit.is_some_and(|it| (it.t - wanted.t).abs() < 2e-3),
                    "a {name} is not stopped by {level}",
                    height,
                    sweep,
                    hit,
                    wanted
                );
                expect!(
                    faults,
                    hit.is_none_or(|it| is_near(it.normal, wanted.normal, 0.05)),
                    "a {name} gets the wrong normal from {level}",
                    height,
                    sweep,
                    hit,
                    wanted
                );
            }
        }
    }
}

#[test]
fn a_ball_touches_the_nose_of_a_step() {
    let mut found = Manifolds::new();
    for (at, (level, scene)) in PLACES.into_iter().flat_map(|at| steps(0.2, at).map(|it| (at, it)))
    {
        for z in [0.0, 0.01, 0.7] {
            scene.contacts(Sphere::new(at + Vec3::new(0.6, 0.5, z), 0.5), 0.02, &mut found);
            let holds = has(&found, Vec3::Y, 0.0) && has(&found, Vec3::new(-0.8, 0.6, 0.0), 0.0);
            assert!(holds && found.len() == 2, "{level} at {at}, {z}: {found:?}");
        }
    }
}

#[test]
fn a_plank_leans_on_a_kerb() {
    let (faults, mut found) = (&mut Faults::default(), Manifolds::new());
    for (at, height) in PLACES.into_iter().flat_map(|at| [0.1, 0.3, 1.0].map(|height| (at, height)))
    {
        for (level, scene) in steps(height, at) {
            for (depth, z) in [(0.0, 0.0), (0.005, 0.9), (-0.01, 0.1), (0.005, 0.0)] {
                let turn = Quat::from_rotation_z((height / 1.5).atan());
                let foot = at + Vec3::new(-0.5, -depth, z);
                let frame = Affine3A::from_rotation_translation(turn, foot);
                let plank = Obb::from_local(
                    Aabb::new([0.0, 0.0, -0.3], [3.0, 0.1, 0.3]),
                    &frame.to_cols_array(),
                );
                let start = foot
                    + Vec3::new(-0.1 * (turn * Vec3::X).y / (1.0 + (turn * Vec3::X).x), 0.1, 0.0);
                let pole = Capsule::new(start, start + turn * Vec3::X * 3.0, 0.1);
                for (name, shape) in [("plank", Shape::from(plank)), ("pole", pole.into())] {
                    scene.contacts(&shape, 0.02, &mut found);
                    let normal = turn * Vec3::Y;
                    expect!(
                        faults,
                        has(&found, Vec3::Y, depth),
                        "a {name} loses the floor of {level}",
                        height,
                        shape,
                        found
                    );
                    expect!(
                        faults,
                        has(&found, normal, depth * normal.y),
                        "a {name} loses the kerb of {level}",
                        height,
                        shape,
                        found
                    );
                    expect!(
                        faults,
                        found.iter().all(|it| it.depth() < depth + 6e-3),
                        "a {name} is too deep in {level}",
                        height,
                        shape,
                        found
                    );
                }
            }
        }
    }
}

/// From outside, the skin of a convex solid has its ridges and corners, and no others.
#[test]
fn a_convex_mesh_is_met_as_its_hull_is() {
    let (faults, rng, mut found) = (&mut Faults::default(), &mut Rng::new(3), Manifolds::new());
    let spike = Soup::ball(0).map(|it| it * Vec3::new(0.7, 3.0, 1.5));
    for (solid, soup) in
        [("cube", Soup::cube()), ("spike", spike), ("ball", Soup::ball(1).map(|it| it * 2.0))]
    {
        let (hull, mesh) = (Hull::new(soup.vertices.iter().copied()).unwrap(), soup.mesh());
        for name in BODIES.repeat(60) {
            let aim =
                rng.pick(&soup.vertices).lerp(rng.pick(&soup.vertices), rng.pick(&[0.0, 0.3]));
            let start = (aim.normalize() + rng.vector() * 0.5).normalize() * 7.0;
            let shape = body(name, Affine3A::from_rotation_translation(rng.rotation(), start), rng);
            let sweep = Sweep::new(&shape, (aim * 0.9 - Vec3::from(shape.bounds().center())) * 2.0);
            let Some(wanted) = sweep.impact(&hull) else { continue };
            for (sweep, how) in [(sweep.sliding(), "sliding"), (sweep.clone(), "plain")] {
                let hit = mesh.cast_surface(&sweep);
                expect!(
                    faults,
                    hit.is_some_and(|it| (it.t - wanted.t).abs() < 1e-4),
                    "a {how} {name} misses",
                    solid,
                    sweep,
                    hit,
                    wanted
                );
                expect!(
                    faults,
                    hit.is_none_or(|it| is_near(it.normal, wanted.normal, 0.02)),
                    "a {how} {name} gets the wrong normal",
                    solid,
                    sweep,
                    hit,
                    wanted
                );
            }
            let gap = rng.pick(&[0.02, 0.001, -0.002, -0.02]);
            let shape = shape.translated(
                Vec3::from(sweep.path().direction) * wanted.t + Vec3::from(wanted.normal) * gap,
            );
            let wanted = shape.contact(&hull, 0.04).unwrap();
            mesh.contacts(&shape, 0.04, &mut found);
            let is_like = |it: &Manifold| {
                is_near(it.normal, wanted.normal, 0.25) && it.depth() > wanted.depth() - 5e-3
            };
            expect!(
                faults,
                found.iter().any(is_like),
                "a {name} loses its contact",
                solid,
                gap,
                shape,
                found,
                wanted
            );
            expect!(
                faults,
                found.iter().all(|it| it.depth() < wanted.depth().max(0.0) * 2.0 + 0.01),
                "a {name} is too deep",
                solid,
                gap,
                shape,
                found,
                wanted
            );
        }
    }
}

/// Each step is a sliding sweep whose rest is turned along what it hit, as a character's is.
#[test]
fn nothing_slides_out_of_a_room() {
    let (faults, rng) = (&mut Faults::default(), &mut Rng::new(4));
    let rooms =
        [("box", Soup::cube().map(|it| it * 2.0)), ("dome", Soup::ball(1).map(|it| it * 3.0))];
    for ((room, soup), at) in rooms.iter().flat_map(|it| PLACES.map(|at| (it, at))) {
        for name in BODIES.repeat(2) {
            let frame = Affine3A::from_rotation_translation(rng.rotation(), at);
            let walls = soup.flipped().mesh().placed(&frame.to_cols_array());
            let (scene, mut shape) = (scene_of(walls.clone()), body(name, frame, rng));
            for _ in 0..12 {
                let mut delta = rng.vector() * 4.0;
                for _ in 0..3 {
                    let sweep = Sweep::new(&shape, delta).sliding();
                    let hit = scene.cast_surface(&sweep);
                    let (t, normal) = hit.map_or((1.0, Vec3::ZERO), |it| (it.t, it.normal.into()));
                    let next = shape.translated(delta * t);
                    let is_inside = walls.contains(next.bounds().center()).unwrap();
                    expect!(faults, is_inside, "a {name} leaves the {room}", walls, sweep, hit);
                    if is_inside {
                        shape = next;
                    }
                    delta = (delta - normal * delta.dot(normal)) * (1.0 - t);
                }
            }
        }
    }
}

#[test]
fn a_fin_that_is_met_edge_on_stops_what_slides() {
    let (faults, rng, mut found) = (&mut Faults::default(), &mut Rng::new(5), Manifolds::new());
    let floor = Soup::grid([9, 9], |x, z| Vec3::new(x as f32 - 4.0, 0.0, z as f32 - 4.0));
    for (at, height) in PLACES.into_iter().flat_map(|at| [2.0, 0.2].map(|height| (at, height))) {
        let fin = Soup::grid([3, 2], |x, y| Vec3::new(1.0 + x as f32, y as f32 * height, 0.0));
        let sheet = Aabb::new(at + Vec3::X, at + Vec3::new(3.0, height, 0.0));
        let scene = scene_of(floor.and(&fin).mesh().placed(&shift(at)));
        for name in BODIES.repeat(8) {
            let start = Vec3::new(-1.5, rng.pick(&[0.0, 0.01, -0.002]), rng.pick(&[0.0, 0.1]));
            let shape = body(name, Affine3A::from_translation(at + start), rng);
            let sweep = Sweep::new(&shape, Vec3::X * 4.0).sliding();
            let (hit, wanted) = (scene.cast_surface(&sweep), sweep.impact(sheet).unwrap());
            expect!(
                faults,
                hit.is_some_and(|it| (it.t - wanted.t).abs() < 2e-3),
                "a {name} passes",
                height,
                sweep,
                hit,
                wanted
            );
            expect!(
                faults,
                hit.is_none_or(|it| is_near(it.normal, wanted.normal, 0.05)),
                "a {name} gets the wrong normal",
                height,
                sweep,
                hit,
                wanted
            );
            let shape = shape.translated(Vec3::X * (4.0 * wanted.t - 0.01));
            let wanted = shape.contact(sheet, 0.04).unwrap();
            scene.contacts(&shape, 0.04, &mut found);
            expect!(
                faults,
                has(&found, wanted.normal.into(), wanted.depth()),
                "a {name} loses the fin",
                height,
                shape,
                found,
                wanted
            );
        }
    }
}

/// A body just above it has a contact at the nearest triangle, and slides as far as a plain sweep
/// goes.
#[test]
fn rough_ground_hides_no_contact() {
    let (faults, rng, mut found) = (&mut Faults::default(), &mut Rng::new(6), Manifolds::new());
    for (spacing, height) in [(1.0, 0.1), (1.0, 1.0), (0.3, 0.05), (0.3, 0.5), (3.0, 2.0)] {
        let ground = field([30, 30], [spacing; 2], |_, _| rng.range(-height, height).max(0.0));
        for name in BODIES.repeat(12) {
            let start = (rng.vector() + 14.5 * spacing).with_y(height + 2.5);
            let shape = body(name, Affine3A::from_rotation_translation(rng.rotation(), start), rng);
            let fall = ground.cast(&Sweep::new(&shape, Vec3::NEG_Y * 9.0)).unwrap().t * 9.0;
            let shape = shape.translated(Vec3::Y * (rng.pick(&[1e-3, 0.02]) - fall));
            let gap = shape.distance(&ground).unwrap();
            ground.contacts(&shape, 0.04, &mut found);
            expect!(
                faults,
                found.first().is_some_and(|it| (it.depth() + gap).abs() < 3e-3),
                "a {name} has the wrong depth",
                spacing,
                height,
                shape,
                gap,
                found
            );

            let sweep = Sweep::new(&shape, rng.vector() * Vec3::new(2.0, 0.1, 2.0));
            let (wanted, hit) =
                (ground.cast_surface(&sweep), ground.cast_surface(&sweep.sliding()));
            let is_same = hit.zip(wanted).map_or(hit == wanted, |(a, b)| (a.t - b.t).abs() < 1e-3);
            expect!(faults, is_same, "a {name} slides on", spacing, height, sweep, hit, wanted);
        }
    }
}

#[test]
fn an_edge_that_meets_a_kerb_at_an_inner_vertex_gets_the_normal_of_its_nose() {
    let [(_, skin), ..] = steps(0.3, Vec3::ZERO);
    let prow = [
        [0.4, 0.0, 0.0],
        [0.6, 0.7, 0.0],
        [0.0, 0.0, 0.4],
        [0.0, 0.0, -0.4],
        [0.0, 0.7, 0.6],
        [0.0, 0.7, -0.6],
    ];
    for z in [2.0, 1.0] {
        let hull = Hull::new(prow).unwrap().placed(&shift([-1.5, 0.01, z]));
        let sweep = Sweep::new(hull, Vec3::X * 4.0);
        for hit in [&sweep, &sweep.sliding()].map(|it| skin.cast_surface(it).unwrap()) {
            assert!(is_near(hit.normal, Vec3::new(-0.7, 0.2, 0.0).normalize(), 1e-3), "{hit:?}");
        }
    }
}
