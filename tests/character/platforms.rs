//! Ground that moves, and walls that push.

use cullet::{
    Aabb, Capsule, Character, Cylinder, Manifolds, Properties, Queries, Scene, Shape, Sphere,
    Triangle,
};
use glam::{Quat, Vec3};

use crate::soup::Soup;
use crate::stage::{BODIES, Body, SKIN, block, floor, stages};

#[test]
fn it_rides_a_platform_at_any_speed_and_in_any_direction() {
    let deck = block([-3.0, -0.1, -3.0], [3.0, 0.0, 3.0]);
    let ways =
        [[0.125, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, -4.0, 0.0], [8.0, 0.5, -2.0]].map(Vec3::from);
    for (stage, way) in stages(&BODIES).into_iter().flat_map(|it| ways.map(|way| (it, way))) {
        let mut play = stage.play(&[deck], [1.0, 0.5, 0.0]).landed();
        for count in (1..=20).map(|it| it as f32) {
            play.set(0, deck.moved(way * count));
            let stride = play.step([0.0, -0.01, 0.05]);
            play.is_at(way * count + Vec3::new(1.0, SKIN, 0.05 * count), 1e-3);
            assert!(
                stage.local_vector(stride.carried).abs_diff_eq(way, stage.slack(1e-3)),
                "{stride:?}"
            );
            assert!(play.character.is_grounded() && stride.turned.abs() < 1e-6, "{play:?}");
        }
    }
}

#[test]
fn it_goes_round_with_a_turntable_and_tilts_with_a_seesaw() {
    let deck = block([-5.0, -0.1, -5.0], [5.0, 0.0, 5.0]);
    for stage in stages(&BODIES) {
        let (mut play, mut turned) = (stage.play(&[deck], [3.0, 0.5, 0.0]).landed(), 0.0);
        for count in 1..=200 {
            let turn = Quat::from_rotation_y(0.05 * count as f32);
            play.set(0, deck.turned(turn));
            turned += play.step([0.0, -0.01, 0.0]).turned;
            play.is_at(turn * Vec3::new(3.0, SKIN, 0.0), 1e-3);
        }
        assert!((turned - 10.0).abs() < 1e-3, "{turned}");

        let mut play = stage.play(&[deck], [3.0, 0.5, 0.0]).landed();
        for count in 1..=120 {
            play.set(
                0,
                deck.turned(Quat::from_rotation_z(
                    0.4 * (count as f32 * std::f32::consts::TAU / 60.0).sin(),
                )),
            );
            assert!(play.repeat(1, [0.0, -0.01, 0.0]).character.is_grounded(), "{play:?}");
        }
        play.is_at([3.0, SKIN, 0.0], 0.15);
    }
}

#[test]
fn every_kind_of_shape_carries_it() {
    let grounds: [Shape; 5] = [
        Aabb::new([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0]).into(),
        Sphere::new([0.0, -9.0, 0.0], 9.0).into(),
        Capsule::new([-3.0, -2.0, 0.0], [3.0, -2.0, 0.0], 2.0).into(),
        Cylinder::new([0.0, -1.0, 0.0], Vec3::Y, 1.0, 3.0).into(),
        Triangle::new([-3.0, 0.0, -3.0], [3.0, 0.0, -3.0], [0.0, 0.0, 3.0]).into(),
    ];
    let (controller, way) = (stages(&[Body::Capsule])[0].controller(), Vec3::new(5.0, -3.0, 7.0));
    for ground in grounds {
        let (mut character, contacts) = (Character::new([0.0; 3]), &mut Manifolds::new());
        for shift in [Vec3::ZERO, way] {
            let scene: Scene = [(4, ground.translated(shift))].into_iter().collect();
            controller.step(&scene, &mut character, [0.0; 3], contacts);
        }
        assert!(
            Vec3::from(character.position()).abs_diff_eq(way + Vec3::Y * SKIN, 1e-4),
            "{ground:?}"
        );
    }
}

#[test]
fn a_wall_scrapes_it_off_a_platform_and_it_falls_when_its_ground_is_gone() {
    let deck = block([-3.0, -0.1, -3.0], [3.0, 0.0, 3.0]);
    for stage in stages(&BODIES) {
        let mut play =
            stage.play(&[deck, block([2.0, 0.1, -9.0], [2.0, 9.0, 9.0])], [0.0, 0.5, 0.0]).landed();
        play.set(0, deck.moved([4.0, 0.0, 0.0]));
        play.repeat(1, [0.0, -0.01, 0.0]).is_at([1.49, SKIN, 0.0], 1e-3);
        play.scene.edit().remove(0);
        play.repeat(1, [0.0, -0.5, 0.0]).is_at([1.49, SKIN - 0.5, 0.0], 1e-3);
        assert!(!play.character.is_grounded());
    }
}

#[test]
fn a_wall_pushes_it_but_not_through_another_or_the_floor() {
    let (ground, sheet) =
        (block([-9.0, 0.0, -9.0], [9.0, 0.0, 9.0]), block([2.0, 0.0, -9.0], [2.0, 9.0, 9.0]));
    let (ram, press) =
        (block([-9.0, -1.0, -9.0], [-1.0, 9.0, 9.0]), block([-9.0, 2.5, -9.0], [9.0, 9.0, 9.0]));
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[ground, sheet, ram], [0.0, 0.5, 0.0]).landed();
        for shift in (1..=48).map(|count| 0.05 * count as f32) {
            play.set(2, ram.moved([shift, 0.0, 0.0]));
            play.step([0.0, -0.01, 0.0]);
            play.is_at([(shift - 0.49).clamp(0.0, 1.5), SKIN, 0.0], 0.011);
        }
        let mut play = stage.play(&[ground, press], [0.0, 0.2, 0.0]).landed();
        for count in 1..=25 {
            play.set(1, press.moved([0.0, -0.05 * count as f32, 0.0]));
            let crushed = play.step([0.0, -0.01, 0.0]).crushed / stage.scale;
            play.is_at([0.0, SKIN / 2.0, 0.0], 0.006);
            assert!(
                (crushed - (0.05 * count as f32 - 0.5).max(0.0)).abs() < stage.slack(SKIN),
                "{crushed} {play:?}"
            );
        }
    }
}

#[test]
fn a_copy_goes_on_as_the_original_did_and_a_teleport_is_not_carried() {
    let stage = stages(&[Body::Capsule])[1];
    let mut play = stage.play(&[floor()], [0.0, 0.5, 0.0]).landed();
    let saved = play.character;
    play.set(0, floor().moved([1.0, 0.0, 0.0]));
    let first = (play.step([0.1, 0.0, 0.0]), play.character);
    play.character = saved;
    assert_eq!((play.step([0.1, 0.0, 0.0]), play.character), first);
    assert!(size_of_val(&saved) <= 160, "{}", size_of_val(&saved));

    play.set(0, floor());
    play.character.teleport(stage.vector([5.0, SKIN, 0.0]));
    assert_eq!(play.step(Vec3::ZERO).carried, [0.0; 3]);
    play.is_at([5.0, SKIN, 0.0], 1e-4);
}

#[test]
fn it_is_left_behind_when_its_grounds_id_goes_to_an_object_far_away() {
    let (deck, far) = (block([-3.0, -0.1, -3.0], [3.0, 0.0, 3.0]), Vec3::X * 21.0);
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[deck], [0.0, 0.5, 0.0]).landed();
        play.set(0, deck.moved(far).turned(Quat::from_rotation_y(1.0)));
        let stride = play.step([0.0, -0.5, 0.0]);
        assert_eq!((stride.carried, stride.turned, play.character.ground()), ([0.0; 3], 0.0, None));
        play.is_at([0.0, SKIN - 0.5, 0.0], 1e-3);

        let play = stage.play(&[deck], [0.0, 0.5, 0.0]);
        let mut play = play.with(|it, _| it.with_carry(f32::INFINITY)).landed();
        play.set(0, deck.moved(far));
        play.repeat(1, [0.0, -0.5, 0.0]).is_at(far + Vec3::Y * SKIN, 1e-3);
    }
}

#[test]
fn a_floor_that_grows_does_not_carry_it() {
    for stage in stages(&[Body::Capsule]) {
        let mut play = stage.play(&[floor()], [0.0, 0.5, 0.0]).landed();
        play.set(0, block([-20.0, -1.0, -20.0], [50.0, 0.0, 20.0]));
        play.repeat(1, [0.0, -0.01, 0.0]).is_at([0.0, SKIN, 0.0], 1e-4);
    }
}

#[test]
fn it_stands_on_a_shelf_of_a_one_way_mesh_whose_next_shelf_goes_through_it() {
    let shelf = |y: f32| Soup::block([-3.0, y, -3.0], [3.0, y, 3.0]);
    let rack = shelf(0.0).and(&shelf(1.0)).and(&shelf(-4.0)).mesh();
    for stage in stages(&BODIES).into_iter().filter(|it| it.is_mesh) {
        let mut play = stage.play(&[], [0.0, 0.5, 0.0]).with(|it, _| Ok(it.with_one_way(2)));
        play.scene.edit().set_with(
            0,
            rack.placed(&stage.frame().to_cols_array()),
            Properties::new().with_layers(2),
        );
        for (way, count, height) in [(-0.1, 20, 0.0), (0.1, 14, 1.4), (-0.1, 20, 1.0)] {
            (0..count).for_each(|_| _ = play.step([0.0, way, 0.0]));
            play.is_at([0.0, height + SKIN, 0.0], 1e-3);
        }
        play.character.drop_through();
        (0..20).for_each(|_| _ = play.step([0.0, -0.1, 0.0]));
        play.is_at([0.0, SKIN, 0.0], 1e-3);

        // The caller's own predicate for triangles still counts.
        let query = play.scene.query().filter_triangles(&|_, index, _| index >= 12);
        play.controller.step(
            &query,
            &mut play.character,
            stage.vector([0.0, -9.0, 0.0]),
            &mut Manifolds::new(),
        );
        play.is_at([0.0, SKIN - 4.0, 0.0], 1e-3);
    }
}
