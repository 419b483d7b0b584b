//! The plugin's picking back end beside Bevy's.
//!
//! `cargo bench --bench picking -- [THREADS]` sets Bevy's compute threads, by default one a core.
//! Two apps, which both cull with the plugin, take turns with the same ray. What is timed is their
//! whole `PreUpdate` schedule.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/common/pointers.rs"]
mod pointers;

use std::time::{Duration, Instant};

use bevy_app::{App, PreUpdate, Update};
use bevy_asset::Assets;
use bevy_camera::{Camera, Projection};
use bevy_cullet::{CulletPickingPlugin, CulletPlugin};
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec3};
use bevy_mesh::{Mesh, Mesh3d, Meshable};
use bevy_picking::mesh_picking::MeshPickingPlugin;
use bevy_shape::{Ray3d, Sphere};
use bevy_transform::components::Transform;

use common::{Rng, headless};

const WARM_UP: usize = 5;
const FRAMES: usize = 41;

/// Balls in a cube before the camera, so dense that a ray meets a few.
#[derive(Clone, Copy)]
struct Setting {
    entities: usize,
    /// The lines of latitude of their one mesh.
    rings: u32,
    /// The share of them that keeps moving.
    percent: usize,
}

#[derive(Component)]
struct Moving;

fn drift(mut movers: Query<&mut Transform, With<Moving>>) {
    movers.iter_mut().for_each(|mut transform| transform.translation.x += 0.01);
}

impl Setting {
    /// Half the side of the cube.
    fn reach(&self) -> f32 {
        ((self.entities - 1) as f32).sqrt() * 0.5
    }

    fn eye(&self) -> Vec3 {
        Vec3::Z * (2.0 * self.reach() + 4.0)
    }

    /// With its camera.
    fn app(&self, mesh: &Mesh, threads: usize, is_ours: bool) -> (App, Entity) {
        let mut app = headless(threads);
        app.add_plugins((CulletPlugin::default(), pointers::plugin)).add_systems(Update, drift);
        if is_ours {
            app.add_plugins(CulletPickingPlugin::default());
        } else {
            app.add_plugins(MeshPickingPlugin);
        }
        let (world, mut rng) = (app.world_mut(), Rng(1));
        let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(mesh.clone()));
        for _ in 0..self.entities {
            let at = Transform::from_translation(rng.vector(-1.0, 1.0) * self.reach());
            let mut ball = world.spawn((mesh.clone(), at.with_rotation(rng.rotation())));
            if rng.below(100) < self.percent {
                ball.insert(Moving);
            }
        }
        let eye = Transform::from_translation(self.eye());
        let camera = world.spawn((Camera::default(), Projection::default(), eye)).id();
        (app, camera)
    }
}

/// The microseconds that a pick takes after a frame, and what it finds.
fn pick((app, camera): &mut (App, Entity), ray: Ray3d) -> (f64, Vec<Entity>) {
    pointers::aim(app.world_mut(), []);
    app.update();
    let world = app.world_mut();
    pointers::aim(world, [(*camera, ray)]);
    let start = Instant::now();
    world.run_schedule(PreUpdate);
    let time = start.elapsed().as_secs_f64() * 1e6;
    let hits = pointers::take_hits(world);
    (time, hits.iter().flat_map(|it| &it.picks).map(|it| it.0).collect())
}

fn measure(setting: Setting, threads: usize) {
    let mesh = Sphere::new(1.0).mesh().uv(2 * setting.rings, setting.rings);
    let mut apps = [false, true].map(|is_ours| setting.app(&mesh, threads, is_ours));
    let (mut rng, mut times, mut picked) = (Rng(2), [Vec::new(), Vec::new()], 0);
    for frame in 0..WARM_UP + FRAMES {
        if frame == WARM_UP {
            // A large mesh is being built in the background.
            std::thread::sleep(Duration::from_micros(4 * mesh.count_vertices() as u64));
        }
        let target = rng.vector(-0.5, 0.5) * setting.reach().max(1.0);
        let ray = Ray3d::new(setting.eye(), Dir3::new(target - setting.eye()).unwrap());
        let [bevy, ours] = apps.each_mut().map(|app| pick(app, ray));
        assert_eq!(bevy.1.len(), ours.1.len(), "the two pick the same");
        picked += ours.1.len();
        times[0].push(bevy.0);
        times[1].push(ours.0);
    }
    let longest = times[1].iter().copied().fold(0.0, f64::max);
    let [bevy, ours] = times.map(|mut times| {
        times[WARM_UP..].sort_by(f64::total_cmp);
        times[WARM_UP + FRAMES / 2]
    });
    let Setting { entities, percent, .. } = setting;
    let (triangles, picked) =
        (mesh.indices().unwrap().len() / 3, picked as f64 / (WARM_UP + FRAMES) as f64);
    let times = format!("{bevy:.0} | {ours:.0} | {:.1} | {longest:.0}", bevy / ours);
    println!("| {entities} | {triangles} | {percent}% | {picked:.1} | {times} |");
}

fn main() {
    let threads = match std::env::args().skip(1).find(|it| it != "--bench") {
        Some(count) => count.parse().expect("the argument should be a number of threads"),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    };
    println!("{threads} compute threads, one pointer, medians in microseconds\n");
    println!("| Entities | Triangles | Moving | Picked | Bevy | Plugin | Speed-up | Its longest |");
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (entities, rings, percent) in [
        (1, 500, 0),
        (100, 16, 0),
        (1000, 100, 0),
        (100_000, 16, 0),
        (100_000, 16, 5),
        (100_000, 16, 100),
    ] {
        measure(Setting { entities, rings, percent }, threads);
    }
}
