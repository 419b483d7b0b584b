//! The lines that `docs/bevy.md` shows.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;

use crate::common::headless;
use crate::twins::cube;

#[derive(Component)]
struct Enemy;

// The guide's lines begin.
use bevy_cullet::cullet::{Ray, Sphere};
use bevy_cullet::{CulletPlugin, Filter, SpatialQuery};

fn plugin(app: &mut App) {
    app.add_plugins(CulletPlugin::default()).add_systems(Update, fire);
}

fn fire(mut enemies: SpatialQuery<With<Enemy>>, mut commands: Commands) {
    let shot = Ray::new([0.0, 1.0, 0.0], [0.0, 0.0, -1.0]);
    let Some(hit) = enemies.cast(&shot, Filter::ALL) else { return };
    for enemy in enemies.overlap(Sphere::new(shot.at(hit.t), 5.0), Filter::ALL) {
        commands.entity(enemy).despawn();
    }
}
// The guide's lines end.

#[test]
fn the_shot_takes_the_enemies_around_its_hit() {
    let mut app = headless(2);
    app.add_plugins(plugin);
    let enemies = [0.0, 3.0, 30.0].map(|x| {
        app.world_mut().spawn((Enemy, Transform::from_xyz(x, 1.0, -20.0), cube(1.0))).id()
    });
    app.update();
    app.update();
    assert_eq!(enemies.map(|it| app.world().get_entity(it).is_ok()), [false, false, true]);
}

// The guide's lines begin.
use bevy_cullet::Walker;
use bevy_cullet::cullet::{Capsule, Controller};

fn spawn_player(mut commands: Commands) -> Result {
    let person = Controller::new(Capsule::new([0.0, 0.4, 0.0], [0.0, 1.4, 0.0], 0.4))?;
    commands.spawn((Walker::new(person, Vec3::Y), Transform::default()));
    Ok(())
}

fn walk(mut level: SpatialQuery, mut players: Query<(Entity, &mut Walker, &mut Transform)>) {
    for (player, mut walker, mut transform) in &mut players {
        level.step(player, &mut walker, Vec3::new(0.05, -0.1, 0.0), Filter::ALL);
        transform.translation = walker.position();
    }
}
// The guide's lines end.

#[test]
fn the_player_falls_to_the_floor_and_walks_along_it() {
    let mut app = headless(2);
    app.add_plugins(CulletPlugin::default());
    app.add_systems(bevy_app::Startup, spawn_player).add_systems(Update, walk);
    app.world_mut().spawn((Transform::from_xyz(0.0, -9.0, 0.0), cube(9.0)));
    (0..20).for_each(|_| app.update());
    let mut players = app.world_mut().query_filtered::<&Transform, With<Walker>>();
    let at = players.single(app.world()).unwrap().translation;
    assert!(at.abs_diff_eq(Vec3::X, 0.02), "{at}");
}

#[test]
fn the_guide_shows_these_lines() {
    let guide = std::fs::read_to_string("../../docs/bevy.md").unwrap();
    for rest in include_str!("guide.rs").split("lines begin.\n").skip(1) {
        let (lines, _) = rest.split_once("// The guide's").unwrap();
        assert!(guide.contains(lines), "docs/bevy.md should show:\n{lines}");
    }
}
