//! The camera's lap of the stage, and the rays that it fires.

use std::f64::consts::TAU;

use cullet::{Error, Frustum, Ray};
use glam::{DQuat, dvec3};

use crate::camera::Camera;
use crate::object::Object;
use crate::random::Random;
use crate::stage::Stage;

/// The rays of one frame.
pub const RAYS: usize = 64;

const VERTICAL_FOV: f32 = 0.56;

/// Where on its lap the camera starts, in turns: at the left of the picture.
const START: f64 = 0.45;

/// The queries of one frame.
pub struct Frame {
    pub frustum: Frustum,
    pub rays: Vec<Ray>,
    pub camera: Camera,
}

/// The reference tests every ray against every object, so large levels get fewer frames.
pub fn frame_count<T: Object>(objects: &[T]) -> usize {
    let tests: usize = objects.iter().map(|object| object.triangles().max(1)).sum();
    (1_000_000 / tests.max(1)).clamp(3, 60)
}

/// One lap just above the skyline, looking across the stage. A model is circled from afar.
pub fn plan(stage: &Stage, frames: usize) -> Result<Vec<Frame>, Error> {
    let mut random = Random(1);
    let turns = (0..frames).map(|index| START + index as f64 / frames as f64);
    turns.map(|turn| frame(stage, turn * TAU, &mut random)).collect()
}

fn frame(stage: &Stage, angle: f64, random: &mut Random) -> Result<Frame, Error> {
    let span = stage.size.x.max(stage.size.z);
    let on_lap = |angle: f64, radius: f64, height: f64| {
        (stage.center + radius * stage.size * dvec3(angle.cos(), 0.0, angle.sin())).with_y(height)
    };
    let (eye, target, far) = if stage.is_model {
        let distance = 1.3 * stage.size.length();
        let back = dvec3(angle.cos(), 0.6, angle.sin()).normalize();
        (stage.center + distance * back, stage.center, 1.4 * distance)
    } else {
        let eye = on_lap(angle, 0.4, stage.skyline + 0.02 * span);
        let target = on_lap(angle + 0.44 * TAU, 0.1, stage.middle);
        (eye, target, (1.15 * eye.distance(target)).max(0.3 * span))
    };

    let ahead = (target - eye).normalize().as_vec3();
    let camera = Camera {
        eye: eye.as_vec3(),
        ahead,
        height: VERTICAL_FOV,
        near: (far / 500.0) as f32,
        far: far as f32,
    };
    let half_width = f64::from(camera.halves()[0].length());

    // A fan that dips into the level at all distances: rays through random pixels would mostly go
    // to the sky or the nearest roof.
    let ahead = (target - eye).with_y(0.0).normalize();
    let ray = |index: usize| {
        let across = (2 * index + 1) as f64 / RAYS as f64 - 1.0;
        let heading = DQuat::from_rotation_y(0.92 * across * half_width.atan()) * ahead;
        let distance = far * f64::from(random.between(0.35, 0.95));
        let direction = (heading * distance).with_y(stage.middle - eye.y).normalize();
        Ray::new(eye.as_vec3(), direction.as_vec3()).with_t_max(far as f32)
    };
    Ok(Frame { frustum: camera.frustum()?, rays: (0..RAYS).map(ray).collect(), camera })
}
