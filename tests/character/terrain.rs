//! Stairs, ledges, ceilings and tight spots.

use glam::{Quat, Vec3};

use crate::stage::{BODIES, Block, Body, SKIN, block, floor, ramp, stages};

/// A floor, and eight steps from `x = 1` on.
fn stairs(riser: f32, tread: f32) -> Vec<Block> {
    let step = |k: u8| {
        block([1.0 + tread * f32::from(k), 0.0, -9.0], [19.0, riser * f32::from(k + 1), 9.0])
    };
    [floor()].into_iter().chain((0..8).map(step)).collect()
}

#[test]
fn it_keeps_its_speed_and_its_ground_up_and_down_stairs() {
    let flights = [(0.18, 0.28, 0.3), (0.29, 0.25, 0.3), (0.5, 1.0, 0.6)];
    for (stage, (riser, tread, limit)) in
        stages(&BODIES).into_iter().flat_map(|it| flights.map(|flight| (it, flight)))
    {
        for way in [[0.02, -0.01, 0.0], [0.1, -0.01, 0.05], [1.0, -0.01, 0.0]].map(Vec3::from) {
            let play = stage.play(&stairs(riser, tread), [0.0, 0.5, 0.0]);
            let mut play = play.with(|it, scale| it.with_step(limit * scale)).landed();
            let count = ((2.0 + 8.0 * tread) / way.x).ceil();
            for _ in 0..count as usize {
                assert!(play.repeat(1, way).character.is_grounded(), "{riser} {way}: {play:?}");
            }
            let top = play.position();
            assert!(top.x > 0.9 * count * way.x, "{riser} {way}: {play:?}");
            play.is_at([top.x, 8.0 * riser + SKIN, top.z], 1e-3);
            if way.x < tread / 2.0 {
                for _ in 0..count as usize {
                    play.repeat(1, way * Vec3::new(-1.0, 1.0, 0.0));
                    assert!(play.character.is_grounded(), "{riser} {way}: {play:?}");
                }
                play.is_at([play.position().x, SKIN, top.z], 1e-3);
            }
        }
    }
}

#[test]
fn it_climbs_along_a_wall_and_under_a_low_lintel() {
    let kerb = block([1.0, 0.0, -9.0], [9.0, 0.1, 9.0]);
    let (wall, lintel) =
        (block([-9.0, 0.0, 0.6], [9.0, 5.0, 1.0]), block([1.0, 2.15, -9.0], [1.3, 5.0, 9.0]));
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[floor(), kerb, wall, lintel], [0.0, 0.5, 0.0]).landed();
        play.repeat(60, [0.05, -0.01, 0.03]).is_at([3.0, 0.11, 0.09], 0.06);
    }
}

#[test]
fn it_steps_over_a_fin_and_a_ridge_but_not_into_a_space_that_is_too_low() {
    let fin = block([1.0, 0.0, -9.0], [1.0, 0.2, 9.0]);
    let ridge = block([-0.2, -0.2, -9.0], [0.2, 0.2, 9.0])
        .turned(Quat::from_rotation_z(0.6))
        .moved([1.0, -0.05, 0.0]);
    let tunnel = [
        floor(),
        block([1.0, 0.0, -9.0], [9.0, 0.25, 9.0]),
        block([1.0, 2.1, -9.0], [9.0, 5.0, 9.0]),
    ];
    for stage in stages(&BODIES) {
        for low in [fin, ridge] {
            let mut play = stage.play(&[floor(), low], [0.0, 0.5, 0.0]).landed();
            play.repeat(60, [0.05, -0.05, 0.0]).is_at([3.0, SKIN, 0.0], 0.15);
        }
        let mut play = stage.play(&tunnel, [0.0, 0.5, 0.0]).landed();
        assert!(play.repeat(60, [0.05, -0.05, 0.0]).position().x < 0.9, "{play:?}");
        play.repeat(20, [-0.05, -0.05, 0.0]);
        assert!(play.position().x < 0.0 && play.character.is_grounded(), "{play:?}");
    }
}

#[test]
fn without_steps_or_snapping_it_is_stopped_by_a_kerb_and_walks_off_one() {
    let level = [floor(), block([1.0, 0.0, -9.0], [9.0, 0.25, 9.0])];
    for stage in stages(&BODIES) {
        let mut play = stage.play(&level, [0.0, 0.5, 0.0]).with(|it, _| it.with_step(0.0)).landed();
        assert!(play.repeat(60, [0.05, -0.01, 0.0]).position().x < 0.7, "{play:?}");
        let mut play = stage.play(&level, [2.0, 0.5, 0.0]).with(|it, _| it.with_snap(0.0)).landed();
        play.repeat(20, [-0.2, 0.0, 0.0]).is_at([-2.0, 0.25, 0.0], 0.04);
        assert!(!play.character.is_grounded(), "{play:?}");
    }
}

#[test]
fn it_falls_off_a_cliff_and_slides_down_what_is_too_steep() {
    for stage in stages(&BODIES) {
        let mut play =
            stage.play(&[block([-9.0, -9.0, -9.0], [0.0, 0.0, 9.0])], [-1.0, 0.5, 0.0]).landed();
        assert!(play.repeat(40, [0.05, -0.05, 0.0]).position().y < -0.4, "{play:?}");
        assert!(!play.character.is_grounded(), "{play:?}");

        // Pushing at it does not hold it up.
        let mut play = stage.play(&[floor(), ramp(60.0)], [1.0, 3.0, 0.0]);
        play.repeat(30, [0.1, -0.05, 0.0]);
        assert!(!play.character.is_grounded(), "{play:?}");
        assert!(play.repeat(60, [0.1, -0.05, 0.0]).position().y < 0.02, "{play:?}");
        assert_eq!(play.character.ground().map(|it| it.id), Some(0), "{play:?}");
    }
}

#[test]
fn it_jumps_and_hits_its_head() {
    for stage in stages(&BODIES) {
        let mut play = stage
            .play(&[floor(), block([-9.0, 2.5, -9.0], [9.0, 3.0, 9.0])], [0.0, 0.2, 0.0])
            .landed();
        play.repeat(1, [0.0, 0.005, 0.0]).is_at([0.0, 0.015, 0.0], 1e-4);
        assert!(!play.character.is_grounded(), "{play:?}");
        let stride = play.step([1.0, 1.0, 0.0]);
        play.is_at([1.0, 0.49, 0.0], 1e-3);
        assert!(
            stage
                .local_vector(stride.moved)
                .abs_diff_eq(Vec3::new(1.0, 0.475, 0.0), stage.slack(1e-3))
        );
        let [head] = stride.touches() else { panic!("{stride:?}") };
        assert_eq!((head.id, head.triangle.is_some()), (1, stage.is_mesh));
        assert!(
            (stage.turn.inverse() * Vec3::from(head.normal)).abs_diff_eq(Vec3::NEG_Y, 1e-3),
            "{head:?}"
        );
    }
}

#[test]
fn in_a_crevice_it_has_ground_to_walk_on_and_to_jump_from() {
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[ramp(60.0), ramp(-70.0)], [0.1, 3.0, 0.0]);
        let rest = play.repeat(60, [0.0, -0.1, 0.0]).position();
        let ground = play.character.ground().unwrap_or_else(|| panic!("{play:?}"));
        assert!((stage.turn.inverse() * Vec3::from(ground.normal)).y > 0.999, "{play:?}");
        play.repeat(40, [0.0, -0.1, 0.05]).is_at(rest + Vec3::Z * 2.0, 0.01);
        play.repeat(1, [0.0, 0.5, 0.0]).is_at(rest + Vec3::new(0.0, 0.5, 2.0), 0.01);
    }
}

#[test]
fn it_walks_through_a_passage_that_leaves_no_room_for_its_skin() {
    let side = |z: f32| block([-3.0, 0.0, z.min(2.0 * z)], [3.0, 3.0, z.max(2.0 * z)]);
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[floor(), side(0.505), side(-0.505)], [0.0, 0.5, 0.0]).landed();
        play.repeat(50, [0.05, -0.01, 0.0]).is_at([2.5, SKIN, 0.0], 1e-3);
        play.repeat(50, [0.05, -0.01, 0.0]).is_at([5.0, SKIN, 0.0], 0.05);
    }
}

#[test]
fn a_sloping_roof_stops_it_and_lets_it_go_again() {
    let roof = ramp(-12.0).moved([0.0, 3.5, 0.0]);
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[floor(), roof], [-1.0, 0.2, 0.0]).landed();
        let end = play.repeat(100, [0.1, -0.01, 0.01]).position();
        play.is_at([end.x, SKIN, 1.0], 0.01);
        assert!((1.5..2.3).contains(&end.x), "{play:?}");
        play.repeat(10, [-0.1, -0.01, 0.0]).is_at(end - Vec3::X, 0.01);
    }
}

#[test]
fn it_climbs_no_dome_whose_side_is_too_steep() {
    for stage in stages(&[Body::Capsule, Body::Box]).into_iter().filter(|it| !it.is_mesh) {
        let mut play = stage.play(&[floor()], [0.0, 0.5, 0.0]).landed();
        let center = stage.origin + stage.vector([11.0, -6.0, 0.0]);
        play.scene.edit().set(1, cullet::Sphere::new(center, 10.0 * stage.scale));
        assert!(play.repeat(200, [0.05, -0.01, 0.0]).position().y < 0.02, "{play:?}");
    }
}

#[test]
fn it_gets_out_of_the_very_middle_of_a_post_or_a_sheet() {
    let obstacles =
        [block([-0.2, -5.0, -0.2], [0.2, 7.0, 0.2]), block([0.0, -9.0, -9.0], [0.0, 9.0, 9.0])];
    for (stage, obstacle) in
        stages(&BODIES).into_iter().flat_map(|it| obstacles.map(|obstacle| (it, obstacle)))
    {
        // A post of triangles is hollow, and its sides push against each other.
        if !(stage.is_mesh && obstacle.0.size()[0] > 0.0) {
            let mut play = stage.play(&[floor(), obstacle], [0.0, SKIN, 0.0]);
            play.step(Vec3::ZERO);
            assert!(play.gap() > SKIN / 2.0 && play.position().length() < 0.8, "{play:?}");
        }
    }
}

#[test]
fn the_seams_of_a_tiled_wall_are_neither_ground_nor_ceiling() {
    let tile = |y: i32| block([0.51, y as f32, -3.0], [1.5, y as f32 + 1.0, 3.0]);
    for stage in stages(&BODIES) {
        let mut play = stage.play(&Vec::from_iter((-2..6).map(tile)), [0.0, 1.05, 0.0]);
        for way in [[0.0, -0.004, 0.0], [0.02, 0.004, 0.0]].into_iter().flat_map(|way| [way; 30]) {
            let stride = play.step(way);
            let is_level =
                |it: &cullet::Touch| (stage.turn.inverse() * Vec3::from(it.normal)).y.abs() < 0.2;
            assert!(
                !play.character.is_grounded() && stride.touches().iter().all(is_level),
                "{stride:?} {play:?}"
            );
        }
        play.is_at([0.0, 1.05, 0.0], 2e-3);
    }
}

#[test]
fn narrow_ledges_are_no_ladder() {
    for (stage, depth) in
        stages(&BODIES).into_iter().flat_map(|it| [0.02, 0.05, 0.11].map(|depth| (it, depth)))
    {
        let course = |k: u8| {
            block([1.0 + depth * f32::from(k), 0.0, -9.0], [9.0, 0.25 * f32::from(k + 1), 9.0])
        };
        let wall = Vec::from_iter((0..12).map(course).chain([floor()]));
        let mut play = stage.play(&wall, [0.0, 0.5, 0.0]).landed();
        assert!(play.repeat(40, [0.07, -0.01, 0.0]).position().y < 0.02, "{depth}: {play:?}");
        if stage.body == Body::Box && depth > 0.1 {
            let mut play = play.with(|it, scale| it.with_tread(depth * scale));
            assert!(play.repeat(40, [0.07, -0.01, 0.0]).position().y > 3.0, "{play:?}");
        }
    }
}

#[test]
fn it_stays_on_the_ground_over_a_sharp_ridge_and_beside_a_skirting() {
    let ridge = block([-9.0, -9.0, -9.0], [0.0, 0.0, 9.0])
        .turned(Quat::from_rotation_z(std::f32::consts::FRAC_PI_4));
    let skirting = [
        floor(),
        block([1.0, 0.0, -9.0], [3.0, 0.2, 9.0]),
        block([1.125, 0.0, -9.0], [3.0, 4.0, 9.0]),
    ];
    for stage in stages(&BODIES) {
        let peak = [ridge];
        let over = (0..8).map(|start| {
            (&peak[..], [-2.0 - start as f32 / 17.0, -0.9, 0.0], [0.45, -0.01, 0.0], 12)
        });
        for (level, start, way, count) in
            over.chain([(&skirting[..], [0.0, 0.5, 0.0], [0.06, -0.01, 0.06], 60)])
        {
            let mut play = stage.play(level, start);
            play.step([0.0, -3.0, 0.0]);
            for _ in 0..count {
                assert!(play.repeat(1, way).character.is_grounded(), "{start:?} {play:?}");
            }
        }
    }
}
