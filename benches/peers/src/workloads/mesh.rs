//! Triangle meshes, and their files.

use std::path::Path;

use glam::Vec3A;

use super::{Aabb, Probes, Scene, Surface, Triangle, file};

pub struct Mesh {
    pub vertices: Vec<Vec3A>,
    /// Not empty, and all within `vertices`.
    pub indices: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        let corner = |index| self.vertices[index as usize];
        self.indices.iter().map(move |corners| Triangle(corners.map(corner)))
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::enclosing(self.triangles().map(|triangle| triangle.bounds()))
    }
}

/// The scene's objects are the bounds of the triangles, so its rays are made as for boxes.
pub fn load(path: &Path) -> Result<Scene, String> {
    let ([vertex_count, _], words) =
        file::read_counted(path, |vertices, triangles| 3 * (vertices + triangles))?;
    let (vertices, indices) = words.as_chunks::<3>().0.split_at(vertex_count);
    let mesh = Mesh {
        vertices: vertices.iter().map(|vertex| vertex.map(f32::from_bits).into()).collect(),
        indices: indices.to_vec(),
    };
    if let Some(index) = mesh.vertices.iter().position(|vertex| !vertex.is_finite()) {
        return Err(format!("vertex {index} is not finite"));
    }
    if let Some(index) = indices.as_flattened().iter().find(|&&it| it as usize >= vertex_count) {
        return Err(format!("a triangle has the vertex {index}, of {vertex_count}"));
    }
    let probes = Probes::new(&mesh)?;
    let scene = file::of_triangles(path, &mesh)?;
    Ok(Scene { surface: Some(Surface::Mesh(mesh, probes)), ..scene })
}
