//! A frame's camera, shadow cascades and point lights.

use std::array::from_fn;

use glam::{Vec3A, Vec4};

use super::{Aabb, Frustum, Scene};

const CASCADES: usize = 4;
const LIGHTS: usize = 8;

/// The id lists of a frame: the camera's, the cascades', and six for each light.
pub const VIEW_COUNT: usize = 1 + CASCADES + 6 * LIGHTS;

/// The place of the near plane in a [`Frustum`].
pub const NEAR: usize = 4;

/// The direction in which sunlight travels.
const SUN: Vec3A = Vec3A::new(-0.4, -0.8, -0.45);

/// The views of one frame.
pub struct Views {
    pub camera: Frustum,
    /// Their near planes are to be ignored.
    pub cascades: [Frustum; CASCADES],
    pub lights: [PointLight; LIGHTS],
}

#[derive(Clone, Copy)]
pub struct PointLight {
    pub position: Vec3A,
    pub range: f32,
}

impl PointLight {
    /// The faces of the cube map, in the order +x, −x, +y, −y, +z, −z.
    pub fn faces(&self) -> [Frustum; 6] {
        from_fn(|face| {
            let [ahead, right, up] = from_fn(|turn| Vec3A::AXES[(face / 2 + turn) % 3]);
            let ahead = if face % 2 == 0 { ahead } else { -ahead };
            pyramid(self.position, [right, up, ahead], 0.0, self.range)
        })
    }
}

/// What stays the same from frame to frame.
pub struct Rig {
    eye: Vec3A,
    /// Half the world's longest side.
    reach: f32,
    lights: [PointLight; LIGHTS],
}

impl Rig {
    pub fn new(scene: &Scene) -> Self {
        let union = |a: Aabb, b: Aabb| Aabb { min: a.min.min(b.min), max: a.max.max(b.max) };
        let world = scene.boxes.iter().copied().reduce(union).expect("a scene has objects");
        let reach = world.half_extents().max_element();
        let lights = from_fn(|light| PointLight {
            position: scene.boxes[light * scene.len() / LIGHTS].center(),
            range: reach / 8.0,
        });
        Self { eye: world.center(), reach, lights }
    }

    /// The camera looks level and turns by a degree a frame. It sees 60 degrees high, at 16:9.
    pub fn views(&self, frame: usize) -> Views {
        let (sin, cos) = (frame as f32).to_radians().sin_cos();
        let ahead = Vec3A::new(sin, 0.0, -cos);
        let half_height = 30f32.to_radians().tan();
        let (right, up) =
            (ahead.cross(Vec3A::Y) * (half_height * 16.0 / 9.0), Vec3A::Y * half_height);
        let ends = [1000.0, 27.0, 9.0, 3.0, 1.0].map(|divisor| self.reach / divisor);
        let cascade = |slice: usize| {
            around(from_fn(|corner| {
                let sign = |bit: usize| if corner >> bit & 1 == 0 { -1.0 } else { 1.0 };
                self.eye + (ahead + right * sign(0) + up * sign(1)) * ends[slice + corner / 4]
            }))
        };
        Views {
            camera: pyramid(self.eye, [right, up, ahead], ends[0], self.reach),
            cascades: from_fn(cascade),
            lights: self.lights,
        }
    }
}

/// The view from `eye` of the rectangle `ahead ± right ± up`, where `ahead` is a unit vector.
fn pyramid(eye: Vec3A, [right, up, ahead]: [Vec3A; 3], near: f32, far: f32) -> Frustum {
    let plane = |normal: Vec3A, offset: f32| normal.extend(offset - normal.dot(eye));
    let side = |axis: Vec3A| plane((ahead * axis.length_squared() + axis).normalize(), 0.0);
    [side(right), side(-right), side(up), side(-up), plane(ahead, -near), plane(-ahead, far)]
}

/// The box around `corners` that lies along the sunlight, with one side level.
fn around(corners: [Vec3A; 8]) -> Frustum {
    let ahead = SUN.normalize();
    let right = ahead.cross(Vec3A::Y).normalize();
    let up = right.cross(ahead);
    let touching = |normal: Vec3A| -> Vec4 {
        normal.extend(corners.iter().map(|&corner| -normal.dot(corner)).fold(f32::MIN, f32::max))
    };
    [right, -right, up, -up, ahead, -ahead].map(touching)
}
