//! The whole frame of a headless app, with and without the plugin.
//!
//! `cargo bench --bench frame -- [THREADS] [queries]` sets Bevy's compute threads, by default one a
//! core. With `queries` the plugin's app also has a system that can ask them, and never does.
//!
//! The two apps take turns, frame by frame, so that noise hits both and neither keeps the caches. The
//! visibility systems are timed in a second pair of apps, which have clocks around them.

#[path = "../tests/common/mod.rs"]
mod common;

use std::any::TypeId;
use std::time::{Duration, Instant};

use bevy_app::{App, PostUpdate, Update};
use bevy_asset::{Assets, RenderAssetUsages};
use bevy_camera::visibility::{
    CascadesVisibleEntities, CubemapVisibleEntities, VisibilitySystems, VisibleEntities,
};
use bevy_camera::{Camera, PerspectiveProjection, Projection};
use bevy_cullet::{CulletPlugin, SpatialQuery};
use bevy_ecs::prelude::*;
use bevy_light::{
    CascadeShadowConfigBuilder, DirectionalLight, PointLight, SimulationLightSystems,
};
use bevy_math::{Quat, Vec3};
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_transform::components::Transform;

use common::{Rng, headless};

const CAMERAS: usize = 4;
const WARM_UP: usize = 5;

#[derive(Clone, Copy)]
struct Setting {
    threads: usize,
    has_queries: bool,
    entities: usize,
    /// Whether they are spawned row by row, so that neighbours in memory are neighbours in space.
    is_sorted: bool,
    has_lights: bool,
}

impl Setting {
    /// Half the side of the world, in which there is a mesh for every 40 m².
    fn reach(&self) -> f32 {
        (self.entities as f32 * 10.0).sqrt()
    }
}

/// The time that the visibility systems have taken in this frame.
#[derive(Resource)]
struct Clock {
    start: Instant,
    total: Duration,
}

fn add_clock(app: &mut App) {
    use SimulationLightSystems::{CheckLightVisibility, UpdateLightFrusta};
    use VisibilitySystems::{CalculateBounds, CheckVisibility, UpdateFrusta, VisibilityPropagate};
    let start = |mut clock: ResMut<Clock>| clock.start = Instant::now();
    let stop = |mut clock: ResMut<Clock>| clock.total = clock.total + clock.start.elapsed();
    let clocks = (
        start
            .after(CalculateBounds)
            .after(UpdateFrusta)
            .after(VisibilityPropagate)
            .before(CheckVisibility),
        stop.after(CheckVisibility),
        start.after(UpdateLightFrusta).before(CheckLightVisibility),
        stop.after(CheckLightVisibility),
    );
    app.insert_resource(Clock { start: Instant::now(), total: Duration::ZERO })
        .add_systems(PostUpdate, clocks.chain());
}

#[derive(Component)]
struct Velocity(Vec3);

fn drift(mut movers: Query<(&mut Transform, &Velocity)>) {
    movers.par_iter_mut().for_each(|(mut transform, velocity)| transform.translation += velocity.0);
}

fn turn(mut cameras: Query<&mut Transform, With<Camera>>) {
    cameras.iter_mut().for_each(|mut transform| transform.rotate_y(0.01));
}

/// Turned boxes of 1 to 4 m, in a world 100 m high.
fn placements(setting: &Setting) -> Vec<Transform> {
    let mut rng = Rng(1);
    let mut place = || Transform {
        translation: rng.vector(-1.0, 1.0) * Vec3::splat(setting.reach()).with_y(50.0),
        rotation: rng.rotation(),
        scale: rng.vector(1.0, 4.0),
    };
    let mut placements: Vec<_> = (0..setting.entities).map(|_| place()).collect();
    if setting.is_sorted {
        placements.sort_by_key(|it| ((it.translation.z / 20.0) as i32, it.translation.x as i32));
    }
    placements
}

/// A sun whose four cascades go half way to the edge of the world, and eight lamps that reach a
/// tenth of the way. Those stand around the cameras, so that all are always seen.
fn spawn_lights(world: &mut World, reach: f32) {
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 4,
        maximum_distance: reach / 2.0,
        ..Default::default()
    };
    let sun = DirectionalLight { shadow_maps_enabled: true, ..Default::default() };
    world.spawn((
        sun,
        cascades.build(),
        Transform::default().looking_to(Vec3::new(-0.4, -0.8, -0.45), Vec3::Y),
    ));
    for step in 0..8 {
        let at = Quat::from_rotation_y(0.785 * step as f32) * Vec3::X * 0.08 * reach;
        let lamp =
            PointLight { shadow_maps_enabled: true, range: 0.1 * reach, ..Default::default() };
        world.spawn((lamp, Transform::from_translation(at)));
    }
}

struct Stage {
    app: App,
    meshes: Vec<Entity>,
    cameras: [Entity; CAMERAS],
}

impl Stage {
    fn new(setting: &Setting, has_plugin: bool, has_clock: bool) -> Self {
        let mut app = headless(setting.threads);
        if has_plugin {
            app.add_plugins(CulletPlugin::default());
        }
        if has_plugin && setting.has_queries {
            app.add_systems(Update, |_: SpatialQuery| {});
        }
        if has_clock {
            add_clock(&mut app);
        }
        let world = app.add_systems(Update, (drift, turn)).world_mut();
        if setting.has_lights {
            spawn_lights(world, setting.reach());
        }
        let corners = vec![[-0.5f32, -0.5, -0.5], [0.5, 0.5, -0.5], [0.5, -0.5, 0.5]];
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners);
        let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(mesh));
        let meshes =
            placements(setting).iter().map(|&at| world.spawn((mesh.clone(), at)).id()).collect();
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

    /// Runs a frame and returns its milliseconds, or those on its clock if it has one.
    fn frame(&mut self) -> f64 {
        let start = Instant::now();
        self.app.update();
        let clock = self.app.world_mut().get_resource_mut::<Clock>();
        clock.map_or(start.elapsed(), |mut clock| std::mem::take(&mut clock.total)).as_secs_f64()
            * 1e3
    }

    /// The meshes in the lists of the first `cameras`, and of the lights.
    fn seen(&mut self, cameras: usize) -> usize {
        let world = self.app.world_mut();
        let (mut suns, mut lamps) =
            (world.query::<&CascadesVisibleEntities>(), world.query::<&CubemapVisibleEntities>());
        let cascades = suns.iter(world).flat_map(|sun| sun.entities.values().flatten());
        let maps = cascades
            .chain(lamps.iter(world).flat_map(|lamp| lamp.iter()))
            .map(|map| map.entities.len());
        let lists =
            |&camera| world.get::<VisibleEntities>(camera).unwrap().len(TypeId::of::<Mesh3d>());
        self.cameras[..cameras].iter().map(lists).chain(maps).sum()
    }
}

fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// A row's moving share and cameras, what was seen, and the milliseconds of Bevy and of the plugin.
type Row = (usize, usize, usize, [f64; 2]);

fn measure(setting: &Setting, has_clock: bool) -> Vec<Row> {
    let frames = if setting.entities > 10_000 { 21 } else { 301 };
    let mut stages = [false, true].map(|has_plugin| Stage::new(setting, has_plugin, has_clock));
    let mut rows = Vec::new();
    for percent in [0, 5, 100] {
        stages.iter_mut().for_each(|stage| stage.set_moving(percent));
        for cameras in [1, CAMERAS] {
            stages.iter_mut().for_each(|stage| stage.set_cameras(cameras));
            let times: Vec<_> =
                (0..WARM_UP + frames).map(|_| stages.each_mut().map(Stage::frame)).collect();
            let [expected, seen] = stages.each_mut().map(|stage| stage.seen(cameras));
            // Rounding may decide a box that grazes a plane either way.
            assert!(seen.abs_diff(expected) <= 2, "saw {seen} meshes, and Bevy {expected}");
            rows.push((
                percent,
                cameras,
                seen,
                [0, 1].map(|k| median(times[WARM_UP..].iter().map(|it| it[k]))),
            ));
        }
    }
    rows
}

fn main() {
    let (flags, counts): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it == "--bench" || it == "queries");
    let threads = match counts.first() {
        Some(count) => count.parse().expect("the argument should be a number of threads"),
        None => std::thread::available_parallelism().map_or(1, usize::from),
    };
    let has_queries = flags.iter().any(|flag| flag == "queries");
    println!("{threads} compute threads, medians in milliseconds\n");
    println!(
        "| Entities | Spawn order | Moving | Cameras | Lights | Seen | Bevy's visibility | Plugin's visibility | Bevy, ms | Plugin, ms | Speed-up |"
    );
    println!("|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (entities, is_sorted) in [(100_000, false), (100_000, true), (1000, false)] {
        for has_lights in [false, true] {
            let setting = Setting { threads, has_queries, entities, is_sorted, has_lights };
            let (order, lights) =
                (if is_sorted { "by rows" } else { "random" }, if has_lights { 9 } else { 0 });
            let [whole, parts] = [false, true].map(|has_clock| measure(&setting, has_clock));
            for ((percent, cameras, seen, [bevy, ours]), (.., [a, b])) in
                whole.into_iter().zip(parts)
            {
                let times = format!("{a:.3} | {b:.3} | {bevy:.3} | {ours:.3} | {:.2}", bevy / ours);
                println!(
                    "| {entities} | {order} | {percent}% | {cameras} | {lights} | {seen} | {times} |"
                );
            }
        }
    }
}
