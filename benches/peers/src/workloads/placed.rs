//! The scene's boxes as meshes: a local box under a transform.

use glam::{Affine3A, Quat, Vec3A};

use super::Scene;
use super::rng::Rng;

/// A box around its local origin, and where it stands.
#[derive(Clone, Copy)]
pub struct Placed {
    pub half_extents: Vec3A,
    pub transform: Affine3A,
}

impl Scene {
    /// Each box with its centre and size, turned about a random axis.
    pub fn tumbled(&self) -> Vec<Placed> {
        self.placed(|rng| rng.direction())
    }

    /// Each box with its centre and size, turned about the y axis.
    pub fn turned(&self) -> Vec<Placed> {
        self.placed(|_| Vec3A::Y)
    }

    fn placed(&self, mut axis: impl FnMut(&mut Rng) -> Vec3A) -> Vec<Placed> {
        let mut rng = Rng::new(self.len() as u64);
        let place = |aabb: &super::Aabb| {
            let turn =
                Quat::from_axis_angle(axis(&mut rng).into(), rng.unit() * std::f32::consts::TAU);
            Placed {
                half_extents: aabb.half_extents(),
                transform: Affine3A::from_rotation_translation(turn, aabb.center().into()),
            }
        };
        self.boxes.iter().map(place).collect()
    }
}
