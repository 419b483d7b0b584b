//! Height fields, their files and their rays.

use std::path::Path;

use glam::Vec3A;

use super::rng::Rng;
use super::{Mesh, QUERIES, Ray, Scene, Surface, file};

/// A grid of square cells that starts at the origin.
pub struct Heights {
    /// The samples along x and z, at least two each.
    pub size: [usize; 2],
    /// A cell's side.
    pub spacing: f32,
    /// Row by row, each along x.
    pub samples: Vec<f32>,
}

impl Heights {
    /// Two triangles a cell, facing up. All contenders cut cells from (x + 1, z) to (x, z + 1).
    pub fn to_mesh(&self) -> Mesh {
        let [columns, rows] = self.size.map(|count| count as u32);
        let place = |step: u32| step as f32 * self.spacing;
        let vertex = |(&y, index)| Vec3A::new(place(index % columns), y, place(index / columns));
        let cells = (0..columns * (rows - 1)).filter(|first| first % columns < columns - 1);
        let halves = |first: u32| {
            let next_row = first + columns;
            [[first, next_row, first + 1], [first + 1, next_row, next_row + 1]]
        };
        Mesh {
            vertices: self.samples.iter().zip(0..).map(vertex).collect(),
            indices: cells.flat_map(halves).collect(),
        }
    }
}

/// The scene's random rays start 2 to 500 above the ground, and point below the horizon.
pub fn load(path: &Path) -> Result<Scene, String> {
    let (size, words) = file::read_counted(path, |columns, rows| 1 + columns * rows)?;
    let mut samples: Vec<_> = words.into_iter().map(f32::from_bits).collect();
    if !samples.iter().all(|float| float.is_finite()) {
        return Err("a number is not finite".into());
    }
    let spacing = samples.remove(0);
    if spacing <= 0.0 || size.contains(&1) {
        return Err("expected one or more cells, of a positive size".into());
    }
    let heights = Heights { size, spacing, samples };
    let mesh = heights.to_mesh();

    let triangles: Vec<_> = mesh.triangles().collect();
    let mut rng = Rng::new(triangles.len() as u64);
    let ray = |_| {
        let ground = rng.pick(&triangles).random_point(&mut rng);
        let origin = ground + Vec3A::Y * (2.0 + 498.0 * rng.unit());
        let direction = rng.direction();
        Ray::new(origin, direction.with_y(-direction.y.abs()))
    };
    Ok(Scene {
        random_rays: (0..QUERIES).map(ray).collect(),
        surface: Some(Surface::Heights(heights)),
        ..file::of_triangles(path, &mesh)?
    })
}
