//! The meshes of glTF primitives, each built once however often it is placed.

use std::collections::HashMap;

use cullet::Mesh;
use gltf::json::mesh::Mode;
use gltf::json::validation::Checked::{Invalid, Valid};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::fault::{Budget, Fault};
use super::pose::{Pose, Source};

/// Past this many triangles, not counting shared ones again, primitives keep their bounds.
const MAX_TRIANGLES: u64 = 30_000_000;

pub struct Meshes {
    built: HashMap<Source, Result<Mesh, Fault>>,
    room: Budget,
}

impl Meshes {
    pub fn new() -> Self {
        Self { built: HashMap::new(), room: Budget::new(MAX_TRIANGLES, "triangles") }
    }

    /// The mesh of `pose`: in the world if skinned, or else in the node's space.
    pub fn get(&mut self, pose: &Pose, buffers: &Buffers, reads: &Budget) -> Result<Mesh, Fault> {
        let build = || build(pose, buffers, reads, &self.room);
        self.built.entry(pose.source()?).or_insert_with(build).clone()
    }
}

fn build(pose: &Pose, buffers: &Buffers, reads: &Budget, room: &Budget) -> Result<Mesh, Fault> {
    let mode = match pose.primitive.mode {
        Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
        Valid(_) => return Err(Fault::OutOfReach("points and lines have no triangles".into())),
        Invalid => return Err(Fault::malformed("a primitive has an unknown mode")),
    };
    pose.check_stored(buffers.document)?;
    let indices = pose.primitive.indices.map(|index| Elements::<1>::open(buffers, index, reads));
    let indices = indices.transpose()?;
    let corners = match &indices {
        Some(indices) => indices.backed_count()?,
        None => Elements::<3>::open_some(buffers, pose.positions, 0, reads)?.backed_count()?,
    };
    // As on a GPU, corners that complete no triangle are ignored.
    let count = if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) };
    if count == 0 {
        return Err(Fault::OutOfReach("there are fewer than three corners".into()));
    }
    room.spend(count as u64)?;

    let vertex = |corner: usize| match indices.as_ref().map(|indices| indices.get(corner)) {
        None => Ok(corner as u32),
        Some([index]) if index == f64::from(index as u32) => Ok(index as u32),
        Some([index]) => Err(Fault::malformed(format!("a primitive has the index {index}"))),
    };
    let triangle = |number: usize| {
        let [a, b, c] = corners_of(mode, number).map(vertex);
        Ok([a?, b?, c?])
    };
    let mut triangles = (0..count).map(triangle).collect::<Result<Vec<_>, Fault>>()?;

    // Many primitives may index one long accessor, so each takes only the vertices that it uses.
    let used = renumber(triangles.as_flattened_mut());
    let all = pose.vertices(buffers, used.len() as u64, reads)?;
    if let Some(index) = used.last().filter(|&&index| u64::from(index) >= all.count()) {
        let count = all.count();
        return Err(Fault::malformed(format!("index {index} is out of range of {count} vertices")));
    }
    let position = |&index: &u32| Ok(all.get(index as usize)?.as_vec3());
    let vertices = used.iter().map(position).collect::<Result<Vec<_>, Fault>>()?;
    Mesh::new(&vertices, &triangles).map_err(Fault::malformed)
}

/// Which of a primitive's corners make a triangle, counter-clockwise from its front.
fn corners_of(mode: Mode, triangle: usize) -> [usize; 3] {
    match mode {
        Mode::TriangleStrip => [0, 1 + triangle % 2, 2 - triangle % 2].map(|k| triangle + k),
        Mode::TriangleFan => [triangle + 1, triangle + 2, 0],
        _ => [0, 1, 2].map(|k| 3 * triangle + k),
    }
}

/// Gives the distinct `indices` in ascending order, and replaces each by its place among them.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|other| other < index) as u32;
    }
    used
}
