//! The lines that `docs/bevy.md` shows.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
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

#[test]
fn the_guide_shows_these_lines() {
    let (_, rest) = include_str!("guide.rs").split_once("lines begin.\n").unwrap();
    let (lines, _) = rest.split_once("// The guide's").unwrap();
    let guide = std::fs::read_to_string("../../docs/bevy.md").unwrap();
    assert!(guide.contains(lines), "docs/bevy.md should show:\n{lines}");
}
