//! The meshes on the map, as rays from straight above see them.

use cullet::{Queries, Ray, Scene};
use glam::{Vec3, dvec2};

use super::{Map, WIDTH, photo};
use crate::canvas::{Canvas, Color};
use crate::stage::Stage;

/// Draws the objects of `scene` to which `colors` gives a dark and a bright one.
pub fn draw(
    canvas: &mut Canvas,
    map: &Map,
    stage: &Stage,
    scene: &Scene,
    colors: &[Option<[Color; 2]>],
) {
    // This is under any sky box.
    let top = stage.center.y + 0.51 * stage.size.y;
    let is_drawn = |id: u32| colors[id as usize].is_some();
    let (query, mut hits) = (scene.query().parallel().filter(&is_drawn), Vec::new());
    for y in 0..map.height as usize {
        let pixels = (0..WIDTH as usize).map(|x| dvec2(x as f64, y as f64));
        let ray = |pixel| Ray::new(map.place(pixel + 0.5, top).as_vec3(), Vec3::NEG_Y);
        let rays: Vec<_> = pixels.clone().map(ray).collect();
        query.cast_surface_each(&rays, &mut hits);
        for ((pixel, ray), hit) in pixels.zip(&rays).zip(&hits) {
            if let Some(hit) = hit
                && let Some([dark, bright]) = colors[hit.id as usize]
            {
                // All floors face the same way, so only their heights tell them apart.
                let depth = (f64::from(hit.t) / stage.size.y).min(1.0) as f32;
                let color = photo::shade([dark, bright], ray, hit).lerp(dark, 0.9 * depth);
                canvas.rect(pixel, pixel + 1.0, color);
            }
        }
    }
}
