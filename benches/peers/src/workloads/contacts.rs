//! Pairs of convex shapes that touch or nearly touch.

use std::array;

use glam::{Affine3A, Quat, Vec3};

use super::rng::Rng;
use super::{Aabb, Scene};

/// Shapes that are at most this far apart are in contact.
pub const MARGIN: f32 = 0.02;
pub const SPHERE_RADIUS: f32 = 0.5;
/// Half the length of a capsule's axis, which lies along its local y.
pub const CAPSULE_HALF_AXIS: f32 = 0.4;
pub const CAPSULE_RADIUS: f32 = 0.3;
pub const BOX_HALF_EXTENTS: Vec3 = Vec3::new(0.5, 0.3, 0.4);

const CLOUDS: usize = 32;
const CLOUD_RADIUS: f32 = 0.6;
const SWEEP_LENGTH: f32 = 3.0;

/// The points of a hull. They lie on a sphere around the local origin, so each is a vertex.
pub type Cloud = [Vec3; 16];

/// Where a shape stands in the world.
#[derive(Clone, Copy)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }
}

/// Two shapes of one kind. Every workload uses the same poses.
#[derive(Clone, Copy)]
pub struct ContactPair {
    pub poses: [Pose; 2],
    /// Each side's index into [`Contacts::clouds`], when the shapes are hulls.
    pub hulls: [usize; 2],
    /// In a sweep, the second shape starts here, with its own rotation. The first stands still.
    pub sweep_start: Vec3,
    /// The second shape's whole move, in world space.
    pub sweep_delta: Vec3,
}

/// The input of the `contacts` group.
pub struct Contacts {
    pub clouds: [Cloud; CLOUDS],
    pub pairs: Vec<ContactPair>,
}

impl Scene {
    /// One pair for each object, with its first shape at the object's centre.
    pub fn contacts(&self) -> Contacts {
        let mut rng = Rng::new(self.len() as u64);
        let clouds =
            array::from_fn(|_| array::from_fn(|_| (rng.direction() * CLOUD_RADIUS).into()));
        let indices: [usize; CLOUDS] = array::from_fn(|index| index);
        let pair = |aabb: &Aabb| {
            let center = Vec3::from(aabb.center());
            let offset = Vec3::from(rng.direction()) * (0.8 + 0.4 * rng.unit());
            let poses = [center, center + offset]
                .map(|position| Pose { position, rotation: rng.rotation() });
            let hulls = array::from_fn(|_| *rng.pick(&indices));
            let heading = (Vec3::from(rng.direction()) - 3.0 * offset).normalize();
            ContactPair {
                poses,
                hulls,
                sweep_start: center + 3.0 * offset,
                sweep_delta: heading * SWEEP_LENGTH,
            }
        };
        Contacts { clouds, pairs: self.boxes.iter().map(pair).collect() }
    }
}
