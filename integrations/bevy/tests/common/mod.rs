//! A headless app and random numbers, for the tests and the benchmark.

use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin};
use bevy_camera::CameraPlugin;
use bevy_image::Image;
use bevy_light::LightPlugin;
use bevy_math::{Quat, Vec3};
use bevy_mesh::MeshPlugin;
use bevy_transform::TransformPlugin;

/// Bevy's transforms, bounds, visibility and lights, without a renderer. The first app in a process fixes
/// the number of compute `threads`.
pub fn headless(threads: usize) -> App {
    let mut task_pool_options = TaskPoolOptions::default();
    task_pool_options.compute.min_threads = threads;
    task_pool_options.compute.max_threads = threads;
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin { task_pool_options },
        AssetPlugin::default(),
        MeshPlugin,
        TransformPlugin,
        CameraPlugin,
        LightPlugin,
    ))
    .init_asset::<Image>();
    app
}

/// A linear congruential generator, of which only the high bits are used.
#[derive(Clone)]
pub struct Rng(pub u64);

impl Rng {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * end as u64) >> 32) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(low, high)))
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_scaled_axis(self.vector(-3.0, 3.0))
    }
}
