//! Frusta and primary rays.

use glam::Vec3A;

use super::{Frustum, QUERIES, Ray};

const IMAGE_WIDTH: usize = 400;
const IMAGE_HEIGHT: usize = QUERIES / IMAGE_WIDTH;
const TILE_WIDTH: usize = 8;
const TILE_HEIGHT: usize = 2;
/// In pixels.
const FOCAL_LENGTH: f32 = 300.0;

/// The shape of a frustum.
pub struct Lens {
    /// The tangent of half the horizontal field of view.
    pub half_width: f32,
    /// The tangent of half the vertical field of view.
    pub half_height: f32,
    pub near: f32,
    pub far: f32,
}

impl Lens {
    /// The view from `eye` along the unit vector `forward`.
    pub fn frustum(&self, eye: Vec3A, forward: Vec3A) -> Frustum {
        let (right, up) = forward.any_orthonormal_pair();
        let plane = |normal: Vec3A, offset: f32| normal.extend(offset - normal.dot(eye));
        let side = |axis: Vec3A, tangent: f32| plane((forward * tangent + axis).normalize(), 0.0);
        [
            side(right, self.half_width),
            side(-right, self.half_width),
            side(up, self.half_height),
            side(-up, self.half_height),
            plane(forward, -self.near),
            plane(-forward, self.far),
        ]
    }
}

/// One ray per pixel, tile by tile, from outside a world that extends `reach` from `center`.
pub fn primary_rays(center: Vec3A, reach: f32) -> Vec<Ray> {
    const TILE_PIXELS: usize = TILE_WIDTH * TILE_HEIGHT;
    const TILES_ACROSS: usize = IMAGE_WIDTH / TILE_WIDTH;

    let offset = Vec3A::new(1.1, 0.7, 2.2) * reach;
    let forward = -offset.normalize();
    let (right, up) = forward.any_orthonormal_pair();
    (0..QUERIES)
        .map(|index| {
            let (tile, pixel) = (index / TILE_PIXELS, index % TILE_PIXELS);
            let column = tile % TILES_ACROSS * TILE_WIDTH + pixel % TILE_WIDTH;
            let row = tile / TILES_ACROSS * TILE_HEIGHT + pixel / TILE_WIDTH;
            let x = column as f32 - (IMAGE_WIDTH - 1) as f32 / 2.0;
            let y = row as f32 - (IMAGE_HEIGHT - 1) as f32 / 2.0;
            let direction = forward * FOCAL_LENGTH + right * x + up * y;
            Ray::new(offset + center, direction.normalize())
        })
        .collect()
}
