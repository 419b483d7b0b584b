//! The view from the camera.

use cullet::{Queries, Scene};
use glam::{DVec2, Vec3, dvec2};

use super::canvas::Canvas;
use super::{GROUND, KEPT, LIT_GROUND};
use crate::camera::Camera;

pub const SIZE: DVec2 = dvec2(768.0, 432.0);

/// Draws what `camera` sees of `scene`, from `corner` rightwards and down.
pub fn draw(canvas: &mut Canvas, corner: DVec2, scene: &Scene, camera: &Camera) {
    let sun = Vec3::new(-0.35, 0.8, 0.5).normalize();
    let photograph = camera.photograph(scene.query().parallel(), SIZE.y as usize);
    for (pixel, (ray, hit)) in photograph.rays.iter().zip(&photograph.hits).enumerate() {
        let color = hit.map_or(if ray.direction[1] < 0.0 { LIT_GROUND } else { GROUND }, |hit| {
            let normal = scene.get(hit.id).and_then(|shape| ray.normal(shape)).unwrap_or_default();
            // Neighbours differ a little, so that their roofs can be told apart.
            let light = 0.5 + 0.5 * Vec3::from(normal).dot(sun) - 0.2 * (hit.id % 3) as f32 / 2.0;
            KEPT[0].lerp(KEPT[1], (2.6 * light - 1.4).clamp(-0.15, 1.0))
        });
        let at =
            corner + dvec2((pixel % photograph.width) as f64, (pixel / photograph.width) as f64);
        canvas.rect(at, at + 1.0, color);
    }
}
