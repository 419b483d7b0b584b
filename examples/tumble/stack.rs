//! The first claim: a stack of ten boxes stands.

use cullet::{Aabb, Error};
use glam::{Quat, Vec3, Vec3Swizzles, vec3};

use crate::body::{Body, Form};
use crate::random::Random;
use crate::trial::Trial;
use crate::world::{OPAQUE, World};

const BOXES: usize = 10;
const STEPS: usize = 1000;
/// A box's edge, in metres.
const SIDE: f32 = 1.0;

pub fn run() -> Result<Trial, Error> {
    let mut random = Random(1);
    // Some boxes are square with the world and some askew. All are off centre, and drop a little.
    let place = |level| {
        let [x, z] = [(); 2].map(|()| random.between(-0.05, 0.05));
        let position = SIDE * vec3(x, 1.01 * (level as f32 + 0.5), z);
        let yaw = if random.chance(0.5) { random.between(-0.6, 0.6) } else { 0.0 };
        let form = Form::Box { half_size: Vec3::splat(SIDE / 2.0) };
        Body::new(form, position, Quat::from_rotation_y(yaw))
    };
    let boxes: Vec<_> = (0..BOXES).map(place).collect();
    let start = boxes[BOXES - 1].position;
    let ground = Aabb::new([-500.0, -1.0, -500.0], [500.0, 0.0, 500.0]);

    let mut trial = Trial::run(World::new(boxes, [(ground.into(), OPAQUE)]), STEPS)?;

    let top = &trial.world.bodies[BOXES - 1];
    let drift = top.position.xz().distance(start.xz());
    let sag = (SIDE * (BOXES as f32 - 0.5) - top.position.y).abs();
    let up = top.rotation * Vec3::Y;
    let tilt = up.xz().length().atan2(up.y).to_degrees();
    trial.note("drift of the top box", drift * 1e3, "mm", Some(10.0));
    trial.note("sag of the top box", sag * 1e3, "mm", Some(20.0));
    trial.note("tilt of the top box", tilt, "°", Some(0.1));
    Ok(trial)
}

#[test]
fn ten_boxes_stand() {
    let trial = run().unwrap();
    assert!(trial.passed(), "{trial}");
}
