//! What probes need to know of a mesh's extent, worked out once.

use glam::{BVec3A, Vec3A};

use super::RayProbe;
use crate::shape::Aabb;
use crate::shape::float::{SLACK, sqrt};

/// A query is near a mesh within this many times its size.
const FAR: f32 = 64.0;

#[derive(Clone, Copy, Default)]
pub(in crate::mesh) struct Ground {
    /// The least of its bounds, and the greatest magnitude in them.
    pub corner: [f32; 3],
    pub reach: f32,
    /// How far from the corner a query is near. Negative if the mesh is too large or small for the
    /// kernels.
    pub range: f32,
    /// More than the scalar tests allow a query that is near.
    pub slack: f32,
    /// A solid whose half length is this share of the mesh's size spans many triangles.
    pub long_share: f64,
    /// That length, where there is no transform.
    pub long: f32,
}

impl Ground {
    pub fn new(bounds: &Aabb, triangles: usize) -> Self {
        let (low, high) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        let (reach, long_share) =
            (low.abs().max(high.abs()).max_element(), 16.0 / sqrt(triangles as f64));
        let ([least, most], [x, y, z]) = (RayProbe::RANGE, bounds.size());
        Self {
            corner: bounds.min,
            reach,
            range: if (least..most).contains(&reach) {
                FAR * (high - low).max_element()
            } else {
                -1.0
            },
            slack: 64.0 * SLACK as f32 * (1.0 + FAR) * reach,
            long_share,
            long: long_share as f32 * (x + y + z),
        }
    }

    /// On each axis. NaN is not.
    #[inline(always)]
    pub fn is_near(&self, point: Vec3A) -> BVec3A {
        (point - Vec3A::from(self.corner)).abs().cmple(Vec3A::splat(self.range))
    }
}
