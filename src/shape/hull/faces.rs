//! A hull's faces, for manifolds.
//!
//! Rounding breaks a flat side into many triangles that are not quite in one plane. They are joined
//! again here. The shape itself stays the exact hull of its vertices.

use alloc::vec::Vec;
use core::ops::Range;

use glam::DVec3;

use super::wrap::{outline, turn};
use crate::error::Error;
use crate::saved::{Reader, Writer, check};
use crate::shape::convex::Face;
use crate::shape::float::{ROUNDING, magnitude, wide};

/// How far from a face its vertices may lie, relative to the hull's size, beyond their rounding:
/// 2⁻¹⁸.
const FLAT: f64 = 1.0 / (1 << 18) as f64;

const NO_EAR: [u16; 3] = [u16::MAX; 3];

#[derive(Default)]
pub(super) struct Faces {
    /// Each one's outward normal, of any length, and its place in `corners`.
    faces: Vec<(DVec3, Range<usize>)>,
    corners: Vec<u16>,
    /// The faces at each vertex, end to end, and where each vertex's start.
    adjacent: Vec<u16>,
    starts: Vec<usize>,
    /// Of a polygon that has too many corners for one face, each vertex between its two neighbours.
    ears: Vec<Option<[u16; 3]>>,
}

impl Faces {
    /// From a hull's `vertices` and the `triangles` of its surface. It is `half_size` large.
    /// Normals are for the hull scaled to one.
    pub fn new(vertices: &[[f32; 3]], triangles: &[[[f32; 3]; 3]], half_size: DVec3) -> Self {
        let largest =
            vertices.iter().fold(DVec3::ZERO, |most, &vertex| most.max(wide(vertex).abs()));
        let play = half_size * FLAT + largest * (4.0 * f64::from(ROUNDING));
        let scale = DVec3::select(half_size.cmpgt(DVec3::ZERO), half_size, DVec3::ONE);
        let area =
            |corners: &[[f32; 3]; 3]| DVec3::from([0, 1, 2].map(|axis| turn(*corners, axis)));
        let mut seeds: Vec<_> = triangles.iter().map(|it| (area(it), it.map(wide))).collect();
        // The largest triangle of a face tells its plane best.
        seeds.sort_by(|a, b| magnitude(a.0 * scale).total_cmp(&magnitude(b.0 * scale)));

        let (mut faces, mut faces_at) = (Self::default(), alloc::vec![Vec::new(); vertices.len()]);
        while let Some((normal, [origin, ..])) = seeds.pop() {
            let is_on = |point: DVec3| normal.dot(point - origin).abs() <= normal.abs().dot(play);
            let members: Vec<_> =
                (0..vertices.len()).filter(|&it| is_on(wide(vertices[it]))).collect();
            seeds.retain(|(other, corners)| {
                !(corners.iter().all(|&it| is_on(it)) && other.dot(normal) > 0.0)
            });
            if members.len() > 2 {
                let is_whole = members.len() == vertices.len();
                members.iter().for_each(|&member| faces_at[member].push(faces.faces.len() as u16));
                let corners = outline(vertices, members, normal.abs().max_position());
                if is_whole && corners.len() > Face::MAX_CORNERS {
                    faces.ears = ears(&corners, vertices.len());
                }
                faces.add(normal * scale, thinned(corners, vertices));
            }
        }
        // A segment or a point is its own face, and so is a vertex that rounding has left without.
        for (vertex, own) in faces_at.iter().enumerate() {
            faces.starts.push(faces.adjacent.len());
            faces.adjacent.extend(own);
            if own.is_empty() {
                faces.adjacent.push(faces.faces.len() as u16);
                faces.add(
                    DVec3::ZERO,
                    if vertices.len() == 2 { alloc::vec![0, 1] } else { alloc::vec![vertex] },
                );
            }
        }
        faces.starts.push(faces.adjacent.len());
        faces
    }

    fn add(&mut self, normal: DVec3, corners: Vec<usize>) {
        let start = self.corners.len();
        self.corners.extend(corners.into_iter().map(|corner| corner as u16));
        self.faces.push((normal / magnitude(normal), start..self.corners.len()));
    }

    pub fn at(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.adjacent[self.starts[vertex]..self.starts[vertex + 1]].iter().map(|&face| face.into())
    }

    pub fn normal(&self, face: usize) -> DVec3 {
        self.faces[face].0
    }

    /// The polygon's true edges at `vertex`, if its face leaves some out.
    pub fn ear(&self, vertex: usize) -> Option<&[u16]> {
        Some(self.ears.get(vertex)?.as_ref()?)
    }

    pub fn corners(&self, face: usize) -> &[u16] {
        &self.corners[self.faces[face].1.clone()]
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.count(self.faces.len());
        for (face, (normal, _)) in self.faces.iter().enumerate() {
            // A point or a segment has none.
            writer.put(if normal.is_finite() { *normal + 0.0 } else { DVec3::ZERO }.to_array());
            writer.list(self.corners(face).iter().copied());
        }
        for vertex in 0..self.starts.len() - 1 {
            writer.list(self.at(vertex).map(|face| face as u16));
        }
        writer.list(self.ears.iter().map(|ear| ear.unwrap_or(NO_EAR)));
    }

    /// Any faces that pass are harmless: a manifold always has the nearest points to fall back on.
    pub fn read(reader: &mut Reader, vertices: usize) -> Result<Self, Error> {
        const WHY: &str = "a hull's faces do not fit its vertices";
        let are_below = |list: &[u16], end: usize| list.iter().all(|&it| usize::from(it) < end);
        let mut faces = Self::default();
        for _ in 0..reader.count(32)? {
            let (normal, corners) = (DVec3::from_array(reader.get()?), reader.list::<u16>()?);
            check((1..=Face::MAX_CORNERS).contains(&corners.len()), WHY)?;
            check(are_below(&corners, vertices) && magnitude(normal) < 2.0, WHY)?;
            let start = faces.corners.len();
            faces.corners.extend(corners);
            let normal = if normal == DVec3::ZERO { DVec3::NAN } else { normal };
            faces.faces.push((normal, start..faces.corners.len()));
        }
        faces.starts.push(0);
        for _ in 0..vertices {
            let adjacent = reader.list::<u16>()?;
            check(!adjacent.is_empty() && are_below(&adjacent, faces.faces.len()), WHY)?;
            faces.adjacent.extend(adjacent);
            faces.starts.push(faces.adjacent.len());
        }
        let ears = reader.list::<[u16; 3]>()?.into_iter();
        faces.ears = ears.map(|ear| Some(ear).filter(|&ear| ear != NO_EAR)).collect();
        check(faces.ears.iter().flatten().all(|ear| are_below(ear, vertices)), WHY)?;
        Ok(faces)
    }
}

fn ears(outline: &[usize], count: usize) -> Vec<Option<[u16; 3]>> {
    let mut ears = alloc::vec![None; count];
    for first in 0..outline.len() {
        let ear = [0, 1, 2].map(|step| outline[(first + step) % outline.len()] as u16);
        ears[usize::from(ear[1])] = Some(ear);
    }
    ears
}

/// Drops the corners that add the least area, until a [`Face`] has room for the rest.
fn thinned(mut corners: Vec<usize>, vertices: &[[f32; 3]]) -> Vec<usize> {
    while corners.len() > Face::MAX_CORNERS {
        let at = |index: usize| wide(vertices[corners[index % corners.len()]]);
        let loss = |index: usize| {
            (at(index) - at(index - 1)).cross(at(index + 1) - at(index)).length_squared()
        };
        let losses = (1..=corners.len()).map(|index| (index % corners.len(), loss(index)));
        let least = losses.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are corners").0;
        corners.remove(least);
    }
    corners
}
