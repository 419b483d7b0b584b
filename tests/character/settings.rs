//! Defaults, errors, filters and bad input.

use cullet::{
    Aabb, Aabbs, Capsule, Character, Controller, Error, HeightField, Manifolds, Properties,
};
use cullet::{Queries, Scene, Shape, Sphere};
use glam::Vec3;

use crate::common::{Form, Rng, World, usage};
use crate::soup::Soup;
use crate::stage::{Body, SKIN, block, floor, stages};

fn person() -> Controller {
    Controller::new(Capsule::new([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.5)).unwrap()
}

#[test]
fn defaults_follow_from_the_size() {
    for (scale, kerb, is_climbed) in
        [1e-3, 1.0, 1e3].into_iter().flat_map(|it| [(it, 0.3, true), (it, 0.31, false)])
    {
        // Its origin is at its middle.
        let body = Capsule::new(Vec3::Y * -0.5 * scale, Vec3::Y * 0.5 * scale, 0.5 * scale);
        let controller = Controller::new(body).unwrap();
        assert!((controller.skin() / scale - SKIN).abs() < 1e-6);
        let slab = |x: f32, y: f32| {
            Aabb::new(Vec3::new(x, -1.0, -9.0) * scale, Vec3::new(9.0, y, 9.0) * scale)
        };
        let level: Aabbs = [slab(-9.0, 0.0), slab(1.0, kerb)].into_iter().collect();
        let mut player = Character::new(Vec3::Y * scale);
        for _ in 0..40 {
            controller.step(
                &level,
                &mut player,
                Vec3::new(0.05, -0.01, 0.0) * scale,
                &mut Manifolds::new(),
            );
        }
        assert_eq!(player.ground().map(|it| it.id), Some(is_climbed.into()), "{scale} {kerb}");
    }
}

#[test]
fn errors_name_the_setting() {
    let says = |result: Result<Controller, Error>, word: &str| {
        let text = result.unwrap_err().to_string();
        assert!(text.contains(word), "{text}");
    };
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        says(person().with_skin(bad), "skin");
        says(person().with_step(bad), "step");
        says(person().with_snap(bad), "snap");
        says(person().with_tread(bad), "tread");
        says(person().with_slope(bad), "slope");
        says(Controller::new(Sphere::new([0.0; 3], bad)), "shape");
    }
    says(person().with_skin(0.0), "skin");
    says(person().with_skin(0.3), "skin");
    says(person().with_step(2.1), "step");
    says(person().with_slope(45.0), "radians");
    says(person().with_up([0.0; 3]), "up");
    says(person().with_up([f32::NAN; 3]), "up");
    says(person().with_step(1.5).unwrap().with_up([1.0, 0.0, 0.0]), "step");
    says(Controller::new([1.0; 3]), "point");
    for end in Vec3::AXES {
        says(Controller::new(Capsule::new([0.0; 3], end, 0.0)), "line");
    }
    says(person().with_carry(-1.0), "carry");
    says(person().with_carry(f32::NAN), "carry");
    says(Controller::new(&Soup::cube().mesh()), "mesh");
}

#[test]
fn a_shape_that_is_flat_in_y_walks_either_way_up() {
    let sheet = Controller::new(Aabb::new([-0.5, 0.0, 0.0], [0.5, 0.0, 2.0])).unwrap();
    for (controller, up) in [(sheet.clone().with_up(Vec3::Z).unwrap(), Vec3::Z), (sheet, Vec3::Y)] {
        let ground = Aabb::new([-9.0; 3], (Vec3::ONE - up) * 9.0);
        let level: Aabbs =
            [ground, Aabb::new([3.0, -9.0, -9.0], [4.0, 9.0, 9.0])].into_iter().collect();
        let mut player = Character::new(up);
        for _ in 0..40 {
            controller.step(&level, &mut player, (Vec3::X - up) * 0.1, &mut Manifolds::new());
        }
        let end = Vec3::X * (2.5 - SKIN) + up * SKIN;
        assert!(Vec3::from(player.position()).abs_diff_eq(end, 1e-4), "{player:?}");
        assert_eq!(player.ground().map(|it| it.id), Some(0));
    }
}

#[test]
fn layers_and_predicates_apply() {
    let stage = stages(&[Body::Capsule])[0];
    let wall = |x: f32| stage.shape(block([x, 0.0, -9.0], [x + 0.1, 9.0, 9.0]));
    let mut scene: Scene =
        [(0, stage.shape(floor())), (1, wall(2.0)), (2, wall(6.0))].into_iter().collect();
    scene.edit().set_with(3, wall(4.0), Properties::new().with_layers(2));
    let end = |query: cullet::Query| {
        let mut player = Character::new([0.0, SKIN, 0.0]).with_id(9);
        person().step(&query, &mut player, [9.0, -0.1, 0.0], &mut Manifolds::new());
        (player.position()[0] + 0.51).round()
    };
    let is_solid = |id| id != 1;
    let ends =
        [scene.query(), scene.query().filter(&is_solid), scene.query().layers(1).filter(&is_solid)]
            .map(end);
    assert_eq!(ends, [2.0, 4.0, 6.0]);
}

#[test]
fn it_walks_on_a_field_alone_without_allocating_and_names_its_triangle() {
    let heights: Vec<_> = (0..33 * 33).map(|index| ((index % 33) as f32 * 0.5).sin()).collect();
    let land = HeightField::new([33; 2], [1.0; 2], &heights).unwrap();
    let (person, contacts) = (person(), &mut Manifolds::new());
    let mut cross = || {
        let mut player = Character::new([1.0, 1.0, 1.0]);
        for _ in 0..300 {
            person.step(&land, &mut player, [0.1, -1.0, 0.07], contacts);
            let ground = player.ground().unwrap();
            assert!(
                Shape::from(land.triangle(ground.triangle.unwrap()).unwrap())
                    .is_within(ground.point, 0.05)
            );
        }
        assert!((player.position()[0] - 31.0).abs() < 0.01, "{player:?}");
    };
    cross();
    assert_eq!(usage(cross).calls, 0);
}

#[test]
fn any_bits_do_no_harm() {
    let (rng, contacts) = (&mut Rng::new(1), &mut Manifolds::new());
    let mut world = World::new(2);
    let mut scene: Scene =
        (0..40).map(|id| (id, world.shape(Form::ALL[id as usize % Form::ALL.len()]))).collect();
    scene.edit().set(40, Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY, -9.0, f32::INFINITY]));
    for _ in 0..3000 {
        let mut vector =
            || if rng.one_in(2) { rng.any_floats() } else { (rng.vector() * 10.0).into() };
        let (start, ways) = (vector(), [vector(), vector()]);
        let mut player = Character::new(start);
        for way in ways {
            person().step(&scene, &mut player, way, contacts);
        }
        assert_eq!(
            Vec3::from(player.position()).is_finite(),
            Vec3::from(start).is_finite(),
            "{start:?} {ways:?}"
        );
    }
    let mut play = stages(&[Body::Capsule])[0].play(&[floor()], [0.0, 0.5, 0.0]).landed();
    play.repeat(1, [f32::NAN, 1.0, 0.0]).is_at([0.0, SKIN, 0.0], 1e-5);
}
