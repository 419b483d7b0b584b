//! Ray-traces the worlds, from the very scenes that their bodies collide in.

use std::path::Path;
use std::{fs, io};

use cullet::{Queries, Ray, Shape, SurfaceHit};
use glam::{Vec3, vec3};

use crate::body::Form;
use crate::world::{GLASS, OPAQUE, World};

const HEIGHT: usize = 800;
/// A pixel is the mean of a square of rays, with this many along its side.
const SAMPLES: usize = 2;
/// The picture's height, at a distance of one from the eye.
const FIELD: f32 = 0.6;

/// Towards the sun. Colours are linear.
const SUN: Vec3 = vec3(-0.48, 0.8, 0.36);
const SUNLIGHT: Vec3 = vec3(0.85, 0.78, 0.66);
const SKY: Vec3 = vec3(0.55, 0.68, 0.88);
/// What glass lets through.
const TINT: Vec3 = vec3(0.76, 0.87, 0.9);

struct Camera {
    eye: Vec3,
    target: Vec3,
    /// In pixels.
    width: usize,
}

const STACK: Camera =
    Camera { eye: vec3(7.5, 15.0, 15.0), target: vec3(0.3, 5.2, 0.0), width: 400 };
const HEAP: Camera = Camera { eye: vec3(6.0, 9.0, 11.0), target: vec3(0.2, 0.2, 0.0), width: 1000 };

impl Camera {
    /// The rays of one row of pixels, pixel by pixel.
    fn rays(&self, row: usize) -> Vec<Ray> {
        let ahead = (self.target - self.eye).normalize();
        let right = ahead.cross(Vec3::Y).normalize();
        let down = ahead.cross(right);
        let offset = |pixel: usize, sample: usize, size: usize| {
            let from_edge = pixel as f32 + (sample as f32 + 0.5) / SAMPLES as f32;
            (from_edge - size as f32 / 2.0) * FIELD / HEIGHT as f32
        };
        let ray = |index: usize| {
            let x = offset(index / SAMPLES.pow(2), index % SAMPLES, self.width);
            let y = offset(row, index / SAMPLES % SAMPLES, HEIGHT);
            Ray::new(self.eye, ahead + right * x + down * y)
        };
        (0..self.width * SAMPLES.pow(2)).map(ray).collect()
    }
}

/// Writes a PNG, with the stack on the left and the heap on the right.
pub fn save(path: &Path, stack: &World, heap: &World) -> io::Result<()> {
    let mut pixels = Vec::new();
    for row in 0..HEIGHT {
        for (world, camera) in [(stack, STACK), (heap, HEAP)] {
            for samples in trace(world, &camera.rays(row)).chunks(SAMPLES.pow(2)) {
                let mean = samples.iter().sum::<Vec3>() / samples.len() as f32;
                pixels.extend(mean.powf(1.0 / 2.2).to_array().map(|c| (c * 255.0).round() as u8));
            }
        }
    }
    let mut file = Vec::new();
    let mut encoder =
        png::Encoder::new(&mut file, (STACK.width + HEAP.width) as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    fs::write(path, file)
}

/// The colour that each ray sees.
fn trace(world: &World, rays: &[Ray]) -> Vec<Vec3> {
    let [opaque, glass] = [OPAQUE, GLASS].map(|layer| world.scene.query().layers(layer));
    let (mut hits, mut panes, mut shaded) = (Vec::new(), Vec::new(), Vec::new());
    opaque.cast_surface_each(rays, &mut hits);
    glass.cast_each(rays, &mut panes);

    // A shadow ray starts just off the surface, or it would hit that at once.
    let to_sun =
        |hit: &SurfaceHit| Ray::new(Vec3::from(hit.point) + Vec3::from(hit.normal) * 1e-3, SUN);
    opaque.cast_any_each(&hits.iter().flatten().map(to_sun).collect::<Vec<_>>(), &mut shaded);

    let mut shaded = shaded.into_iter();
    let seen = hits.into_iter().zip(panes).map(|(hit, pane)| {
        let Some(hit) = hit else { return SKY };
        let normal = Vec3::from(hit.normal);
        let sun = if shaded.next() == Some(true) { 0.0 } else { normal.dot(SUN).max(0.0) };
        let color = paint(world, hit.id) * (SUNLIGHT * sun + SKY * (0.32 + 0.14 * normal.y));
        if pane.is_some_and(|pane| pane.t < hit.t) { color * TINT } else { color }
    });
    seen.collect()
}

/// A hue for each form, in a shade that tells neighbours apart.
fn paint(world: &World, id: u32) -> Vec3 {
    let Some(body) = world.bodies.get(id as usize) else {
        let is_funnel = matches!(world.scene.get(id), Some(Shape::Triangle(_)));
        return if is_funnel { vec3(0.3, 0.2, 0.13) } else { Vec3::splat(0.6) };
    };
    let hue = match body.form {
        Form::Sphere { .. } => vec3(0.9, 0.12, 0.1),
        Form::Box { .. } => vec3(0.95, 0.55, 0.1),
        Form::Capsule { .. } => vec3(0.15, 0.65, 0.25),
        Form::Cylinder { .. } => vec3(0.1, 0.35, 0.9),
        Form::Hull(_) => vec3(0.55, 0.25, 0.8),
    };
    hue * (1.0 - 0.15 * (id % 3) as f32)
}
