//! A character on the stairs of real levels.

use cullet::{Capsule, Character, Controller, Manifolds, Mesh, Queries};
use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::meshes::read_mesh;

/// Walks to each of `stops` in turn at full speed, always on the ground, and returns the height at
/// the last.
fn follow(level: &Mesh, start: Vec3, stops: &[Vec2], speed: f32) -> f32 {
    let body = Capsule::new([0.0, 0.4, 0.0], [0.0, 1.4, 0.0], 0.4);
    let (person, contacts) =
        (Controller::new(body).unwrap().with_step(0.6).unwrap(), &mut Manifolds::new());
    let mut player = Character::new(start);
    person.step(level, &mut player, [0.0, -0.1, 0.0], contacts);
    for stop in stops {
        let left = |player: &Character| stop - Vec3::from(player.position()).xz();
        for _ in 0..(1.2 * left(&player).length() / speed) as usize + 1 {
            let way = left(&player).clamp_length_max(speed);
            person.step(level, &mut player, [way.x, -0.003, way.y], contacts);
            assert!(
                player.is_grounded() && !level.overlap_any(person.shape_of(&player)),
                "{speed}: {player:?}"
            );
        }
        assert!(left(&player).length() < 0.05, "{speed}: {player:?} is not at {stop}");
    }
    player.position()[1]
}

fn goes_up_and_down(name: &str, [foot, head]: [Vec3; 2], between: &[Vec2]) {
    let (level, mut stops) = (read_mesh(name).0, [&[foot.xz()], between, &[head.xz()]].concat());
    for (from, to) in [(foot, head), (head, foot)] {
        for speed in [0.004, 0.08, 0.3] {
            let height = follow(&level, from, &stops, speed);
            assert!((height - to.y).abs() < 0.02, "{name} at {speed}: {height} is not {}", to.y);
        }
        stops.reverse();
    }
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn a_character_takes_the_curved_stairs_of_the_dungeon() {
    let bend = (0..=12).map(|k| {
        vec2(-10.6, -10.0) + Vec2::from_angle((90.0 + 15.0 * k as f32).to_radians()) * 10.0
    });
    goes_up_and_down(
        "dungeon.mesh",
        [vec3(-11.0, 0.0, 0.0), vec3(0.0, 9.9982, -20.0)],
        &bend.collect::<Vec<_>>(),
    );
}

#[test]
#[ignore = "needs CULLET_SCENES"]
fn a_character_takes_the_bare_steps_of_the_arena() {
    goes_up_and_down("zdm2.mesh", [vec3(-11.0, 2.0, -11.0), vec3(-11.0, 6.0, -1.0)], &[]);
}
