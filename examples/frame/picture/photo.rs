//! The view from the camera.

use cullet::{Queries, Ray, Scene, SurfaceHit};
use glam::{DVec2, Vec3, dvec2};

use super::{GROUND, KEPT, LIT_GROUND};
use crate::camera::Camera;
use crate::canvas::{Canvas, Color};

pub const SIZE: DVec2 = dvec2(768.0, 432.0);

/// Draws what `camera` sees of `scene`, from `corner` rightwards and down.
pub fn draw(canvas: &mut Canvas, corner: DVec2, scene: &Scene, camera: &Camera) {
    let (rays, mut hits) = (camera.pixel_rays(SIZE.y as usize), Vec::new());
    scene.query().parallel().cast_surface_each(&rays, &mut hits);
    for (pixel, (ray, hit)) in rays.iter().zip(&hits).enumerate() {
        let empty = if ray.direction[1] < 0.0 { LIT_GROUND } else { GROUND };
        let at = corner + dvec2((pixel % SIZE.x as usize) as f64, (pixel / SIZE.x as usize) as f64);
        canvas.rect(at, at + 1.0, hit.map_or(empty, |hit| shade(KEPT, ray, &hit)));
    }
}

/// The colour of the surface that `ray` met: from a little below `dark`, up to `bright`.
pub fn shade([dark, bright]: [Color; 2], ray: &Ray, hit: &SurfaceHit) -> Color {
    let normal = Vec3::from(hit.normal);
    let sun = 0.5 + 0.5 * normal.dot(Vec3::new(-0.35, 0.8, 0.5).normalize());
    // Neighbours differ a little, so that their roofs can be told apart.
    let tint = 0.1 * (hit.id % 3) as f32;
    let light = match hit.triangle {
        // Triangles face every way, so a lamp at the eye gives shape to those in the shade.
        Some(_) => {
            let lamp = -normal.dot(Vec3::from(ray.direction).normalize());
            0.85 * sun * sun + 0.55 * lamp * lamp - 0.25 - 0.5 * tint
        }
        None => 2.6 * (sun - tint) - 1.4,
    };
    dark.lerp(bright, light.clamp(-0.15, 1.0))
}
