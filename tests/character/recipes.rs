//! The ways in which character movers are known to go wrong.

use glam::{Quat, Vec3};

use crate::stage::{BODIES, Body, SKIN, block, floor, ramp, stages};

#[test]
fn it_frees_itself_from_a_floor_and_a_wall() {
    for stage in stages(&BODIES) {
        let sheets =
            [block([-9.0, 0.0, -9.0], [9.0, 0.0, 9.0]), block([0.0, -9.0, -9.0], [0.0, 9.0, 9.0])];
        let mut play = stage.play(&sheets, [0.3, -0.1, 0.0]);
        play.step(Vec3::ZERO);
        play.is_at([0.51, 0.01, 0.0], SKIN / 4.0);
        assert!(play.character.is_grounded(), "{play:?}");
    }
}

#[test]
fn it_comes_to_rest_in_a_corner() {
    for (stage, degrees) in
        stages(&BODIES).into_iter().flat_map(|it| [(it, 15f32), (it, 60.0), (it, 75.0), (it, 85.0)])
    {
        // Where two walls are nearly one, a float across them is many along them.
        if degrees > 70.0 && stage.origin != Vec3::ZERO {
            continue;
        }
        let wall = |side: f32| {
            let slab = block([-1.0, -1.0, side.min(0.0)], [9.0, 5.0, side.max(0.0)]);
            slab.turned(Quat::from_rotation_y(-side * degrees.to_radians()))
        };
        let mut play = stage.play(&[floor(), wall(1.0), wall(-1.0)], [5.0, 0.5, 0.0]).landed();
        // In the widest corner a push that is more askew would slide out.
        let push = [-0.1, 0.0, if degrees < 80.0 { 0.02 } else { 0.005 }];
        let rest = play.repeat(200, push).position();
        if stage.body == Body::Capsule {
            play.is_at([0.51 / degrees.to_radians().sin(), SKIN, 0.0], 1e-3);
        }
        for _ in 0..100 {
            play.repeat(1, push).is_at(rest, 1e-5);
        }
    }
}

#[test]
fn it_does_not_stick_to_a_wall() {
    let panel = |x: i32| block([x as f32 - 2.0, -9.0, -1.0], [x as f32 - 1.0, 9.0, 0.0]);
    let wall: Vec<_> = (0..15).map(panel).collect();
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[&wall[..], &[floor()]].concat(), [0.0, 0.5, 0.51]).landed();
        play.repeat(100, [0.1, -0.01, -0.002]).is_at([10.0, SKIN, 0.51], 5e-3);
        let mut play = stage.play(&wall, [0.0, 0.0, 0.51]);
        play.repeat(100, [0.1, -0.01, -0.002]).is_at([10.0, -1.0, 0.51], 5e-3);
    }
}

#[test]
fn it_climbs_a_step_below_the_limit_and_no_other_at_any_speed() {
    let steps = [
        floor(),
        block([1.0, 0.0, -9.0], [9.0, 0.25, 9.0]),
        block([2.5, 0.0, -9.0], [9.0, 0.6, 9.0]),
    ];
    for (stage, speed) in
        stages(&BODIES).into_iter().flat_map(|it| [0.002, 0.05, 1.0].map(|speed| (it, speed)))
    {
        let mut play = stage.play(&steps, [0.0, 0.5, 0.0]).landed();
        for _ in 0..(3.0 / speed) as usize {
            play.repeat(1, [speed, -0.01, 0.0]);
            assert!(play.character.is_grounded(), "{speed}: {play:?}");
        }
        let end = play.position();
        assert!((1.98..2.06).contains(&end.x), "{speed}: {play:?}");
        play.is_at([end.x, 0.26, 0.0], 1e-3);
    }
}

#[test]
fn it_climbs_a_slope_below_the_limit_and_no_other() {
    let ways = [[0.05, -0.01, 0.0], [0.03, 0.0, 0.04], [0.004, -0.0002, 0.0], [0.7, -0.01, 0.1]]
        .map(Vec3::from);
    for (stage, way) in stages(&BODIES).into_iter().flat_map(|it| ways.map(|way| (it, way))) {
        let count = (3.0 / way.x) as usize;
        let mut play = stage.play(&[floor(), ramp(44.0)], [-1.0, 0.5, 0.0]).landed();
        let end = play.repeat(count, way).position();
        play.is_at([way.x * count as f32 - 1.0, end.y, way.z * count as f32], 0.01);
        assert!(end.y > 1.5 && play.character.is_grounded(), "{way}: {play:?}");

        let mut play = stage.play(&[floor(), ramp(46.0)], [-1.0, 0.5, 0.0]).landed();
        for _ in 0..count {
            assert!(play.repeat(1, way).position().y < stage.slack(SKIN + 1e-3), "{way}: {play:?}");
        }
        play.is_at([play.position().x, SKIN, way.z * count as f32], 0.01);
    }
}

#[test]
fn it_stands_still_on_a_ramp_and_stays_on_it_going_down() {
    for stage in stages(&BODIES) {
        let mut play = stage
            .play(&[ramp(30.0)], [5.0, 3.5, 0.0])
            .with(|it, scale| it.with_snap(0.2 * scale))
            .landed();
        let mut last = play.position();
        play.repeat(500, [0.0, -0.1, 0.0]).is_at(last, 1e-4);
        play.is_at([5.0, last.y, 0.0], 1e-4);
        for _ in 0..100 {
            play.repeat(1, [-0.1, 0.0, 0.0]).is_at(last - Vec3::new(0.1, 0.0577, 0.0), 2e-4);
            assert!(play.character.is_grounded(), "{play:?}");
            last = play.position();
        }
    }
}

#[test]
fn its_skin_does_not_wear_away() {
    let road = block([-260.0, -1.0, -9.0], [260.0, 0.0, 9.0]);
    for stage in stages(&[Body::Capsule, Body::Box]) {
        let mut play = stage.play(&[road], [-250.0, 0.5, 0.0]).landed();
        for _ in 0..10_000 {
            play.step([0.05, -0.001, 0.0]);
            assert!((play.gap() - SKIN).abs() <= stage.slack(1e-4), "{play:?}");
        }
        play.is_at([250.0, SKIN, 0.0], 1e-3);
    }
}

#[test]
fn it_tunnels_through_nothing() {
    for stage in stages(&BODIES) {
        let mut play = stage.play(&[block([-9.0, 0.0, -9.0], [9.0, 0.0, 9.0])], [0.0, 5.0, 0.0]);
        play.repeat(1, [0.0, -500.0, 0.0]).is_at([0.0, SKIN, 0.0], 1e-3);
        let wall = block([0.0, -9.0, -99.0], [0.0, 9.0, 99.0]);
        stage
            .play(&[wall], [3.0, 0.0, 0.0])
            .repeat(1, [-90.0, 0.0, 40.0])
            .is_at([0.51, 0.0, 40.0], 2e-3);
        let ground = block([-99.0, 0.0, -99.0], [99.0, 0.0, 99.0]);
        let mut play = stage.play(&[wall, ground], [3.0, 0.5, 0.0]).landed();
        play.repeat(1, [-90.0, 0.0, 40.0]).is_at([0.51, SKIN, 40.0], 2e-3);
    }
}
