//! The whole frame of a headless app of 100,000 meshes, with and without the plugin.
//!
//! `cargo bench --bench frame -- [THREADS]` sets Bevy's compute threads, by default one a core.
//! The two apps take turns, frame by frame, so that noise hits both and neither keeps the caches.

#[path = "../tests/common/mod.rs"]
mod common;

use std::any::TypeId;
use std::time::Instant;

use bevy_app::{App, Update};
use bevy_asset::{Assets, RenderAssetUsages};
use bevy_camera::visibility::VisibleEntities;
use bevy_camera::{Camera, PerspectiveProjection, Projection};
use bevy_cullet::CulletPlugin;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_transform::components::Transform;

use common::{Rng, headless};

const ENTITIES: usize = 100_000;
const CAMERAS: usize = 4;
const WARM_UP: usize = 5;
const FRAMES: usize = 21;

#[derive(Component)]
struct Velocity(Vec3);

fn drift(mut movers: Query<(&mut Transform, &Velocity)>) {
    movers.par_iter_mut().for_each(|(mut transform, velocity)| transform.translation += velocity.0);
}

fn turn(mut cameras: Query<&mut Transform, With<Camera>>) {
    cameras.iter_mut().for_each(|mut transform| transform.rotate_y(0.01));
}

/// Turned boxes of 1 to 4 m, in a world 2 km wide and 100 m high. If `sorted`, they are spawned
/// row by row, so that neighbours in memory are neighbours in space.
fn placements(sorted: bool) -> Vec<Transform> {
    let mut rng = Rng(1);
    let mut place = || Transform {
        translation: rng.vector(-1.0, 1.0) * Vec3::new(1000.0, 50.0, 1000.0),
        rotation: rng.rotation(),
        scale: rng.vector(1.0, 4.0),
    };
    let mut placements: Vec<_> = (0..ENTITIES).map(|_| place()).collect();
    if sorted {
        placements.sort_by_key(|it| ((it.translation.z / 20.0) as i32, it.translation.x as i32));
    }
    placements
}

struct Stage {
    app: App,
    meshes: Vec<Entity>,
    cameras: [Entity; CAMERAS],
}

impl Stage {
    fn new(mut app: App, placements: &[Transform]) -> Self {
        let world = app.add_systems(Update, (drift, turn)).world_mut();
        let corners = vec![[-0.5f32, -0.5, -0.5], [0.5, 0.5, -0.5], [0.5, -0.5, 0.5]];
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners);
        let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(mesh));
        let meshes = placements.iter().map(|&at| world.spawn((mesh.clone(), at)).id()).collect();
        let cameras = std::array::from_fn(|index| {
            let lens = PerspectiveProjection { aspect_ratio: 16.0 / 9.0, ..Default::default() };
            let heading = Transform::from_rotation(Quat::from_rotation_y(1.57 * index as f32));
            world.spawn((Camera::default(), Projection::from(lens), heading)).id()
        });
        Self { app, meshes, cameras }
    }

    /// Sets `percent` of the meshes in motion. It can only grow.
    fn set_moving(&mut self, percent: usize) {
        let mut rng = Rng(2);
        for &mesh in &self.meshes {
            let (rank, velocity) = (rng.below(100), Velocity(rng.vector(-0.1, 0.1)));
            if rank < percent {
                self.app.world_mut().entity_mut(mesh).insert(velocity);
            }
        }
    }

    fn set_cameras(&mut self, count: usize) {
        for (index, &camera) in self.cameras.iter().enumerate() {
            self.app.world_mut().get_mut::<Camera>(camera).unwrap().is_active = index < count;
        }
    }

    /// Runs a frame and returns its milliseconds.
    fn frame(&mut self) -> f64 {
        let start = Instant::now();
        self.app.update();
        start.elapsed().as_secs_f64() * 1e3
    }

    fn seen(&self, cameras: usize) -> usize {
        let lists = |&camera| self.app.world().get::<VisibleEntities>(camera).unwrap();
        self.cameras[..cameras].iter().map(|it| lists(it).len(TypeId::of::<Mesh3d>())).sum()
    }
}

fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    let threads = match std::env::args().skip(1).find(|argument| argument != "--bench") {
        Some(count) => count.parse().expect("the argument should be a number of threads"),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    };
    println!("{ENTITIES} meshes, {threads} compute threads, median of {FRAMES} frames\n");
    println!("| Spawn order | Moving | Cameras | Seen | Bevy, ms | Plugin, ms | Speed-up |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (order, sorted) in [("random", false), ("by rows", true)] {
        let (placements, mut with_plugin) = (placements(sorted), headless(threads));
        with_plugin.add_plugins(CulletPlugin::default());
        let mut stages = [headless(threads), with_plugin].map(|app| Stage::new(app, &placements));
        for percent in [0, 5, 100] {
            stages.iter_mut().for_each(|stage| stage.set_moving(percent));
            for cameras in [1, CAMERAS] {
                stages.iter_mut().for_each(|stage| stage.set_cameras(cameras));
                let frames = (0..WARM_UP + FRAMES).map(|_| stages.each_mut().map(Stage::frame));
                let times: Vec<_> = frames.collect();
                let [bevy, ours] = [0, 1].map(|k| median(times[WARM_UP..].iter().map(|it| it[k])));
                let [expected, seen] = stages.each_ref().map(|stage| stage.seen(cameras));
                // Rounding may decide a box that grazes a plane either way.
                assert!(seen.abs_diff(expected) <= 2, "saw {seen} meshes, and Bevy {expected}");
                let ratio = bevy / ours;
                println!(
                    "| {order} | {percent}% | {cameras} | {seen} | {bevy:.2} | {ours:.2} | {ratio:.2} |"
                );
            }
        }
    }
}
