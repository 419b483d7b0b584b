//! Seeded capsules, triangles, cylinders and hulls.

use std::sync::LazyLock;

use cullet::{Capsule, Cylinder, Hull, PlacedHull, Triangle};
use glam::{Affine3A, Vec3};

use super::{Rng, World};

/// A point, a segment, a polygon, a cube, and ever rounder solids. Each reaches about 1 from the origin.
static HULLS: LazyLock<[Hull; 8]> = LazyLock::new(|| {
    let mut rng = Rng::new(1);
    let mut round = |count| Vec::from_iter((0..count).map(|_| rng.vector().normalize()));
    let corner =
        |index: u32| Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let clouds = [
        vec![Vec3::ZERO],
        vec![Vec3::NEG_X, Vec3::X],
        round(7).into_iter().map(|point| point.with_z(0.0)).collect(),
        (0..8).map(corner).collect(),
        round(4),
        round(9),
        round(16),
        round(48),
    ];
    clouds.map(|points| Hull::new(points).expect("the points are finite"))
});

impl World {
    /// Sometimes a sphere or a segment, and often upright.
    pub fn capsule(&mut self) -> Capsule {
        let (center, half) = (self.point(), self.rng.rotation() * Vec3::Y * self.length());
        Capsule::new(center - half, center + half, self.length())
    }

    /// Sometimes its corners lie on a line, or at one point.
    pub fn triangle(&mut self) -> Triangle {
        let (center, turn) = (self.point(), self.rng.rotation());
        let (x, y) = (turn * Vec3::X * self.length(), turn * Vec3::Y * self.length());
        Triangle::new(
            center - x - y,
            center + x - y,
            center + y + x * self.rng.pick(&[-1.0, 0.0, 0.7]),
        )
    }

    /// Sometimes a disc or a segment. Its axis has any length.
    pub fn cylinder(&mut self) -> Cylinder {
        let axis = self.rng.rotation() * Vec3::Y * self.rng.pick(&[1.0, 1.0, -3.0, 1e-6]);
        Cylinder::new(self.point(), axis, self.length(), self.length())
    }

    /// Turned and unevenly scaled, and sometimes flattened, mirrored or sheared.
    pub fn hull(&mut self) -> PlacedHull {
        let scale = self.half_size() * self.rng.pick(&[1.0, 1.0, -1.0]);
        let mut transform =
            Affine3A::from_scale_rotation_translation(scale, self.rng.rotation(), self.point());
        if self.rng.one_in(6) {
            transform.matrix3.x_axis += transform.matrix3.y_axis * self.rng.range(-0.5, 0.5);
        }
        HULLS[self.rng.below(HULLS.len())].placed(&transform.to_cols_array())
    }

    /// `placed`, with arbitrary bits in its transform or in its first few vertices.
    pub(super) fn spoilt_hull(&mut self, placed: &PlacedHull) -> PlacedHull {
        if self.rng.one_in(3) {
            let points =
                placed.hull().vertices().iter().take(6).map(|&point| self.rng.spoil(point));
            if let Ok(hull) = Hull::new(points) {
                return hull.placed(placed.transform());
            }
        }
        placed.hull().placed(&self.rng.spoil(*placed.transform()))
    }
}
