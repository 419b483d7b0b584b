//! A hull as a unit: its vertices, scaled to the cube from -1 to 1.

use alloc::vec::Vec;

use glam::DVec3;

use super::faces::Faces;
use super::wrap::Wrapped;
use crate::shape::Aabb;
use crate::shape::convex::{Cloud, Face, Facing, Unit};
use crate::shape::float::{mix, wide};

pub(super) struct Polytope {
    /// As they were given.
    pub vertices: Vec<[f32; 3]>,
    /// Of the box around them.
    pub middle: DVec3,
    pub half_size: DVec3,
    pub digest: u64,
    pub scaled: Cloud,
    pub faces: Faces,
}

impl Polytope {
    pub fn new(Wrapped { vertices, triangles }: Wrapped) -> Self {
        Self::with_faces(vertices, |vertices, half_size| {
            Faces::new(vertices, &triangles, half_size)
        })
    }

    /// `faces` is given the vertices and their half size.
    pub fn with_faces(
        vertices: Vec<[f32; 3]>,
        faces: impl FnOnce(&[[f32; 3]], DVec3) -> Faces,
    ) -> Self {
        let Aabb { min, max } =
            Aabb::from_points(vertices.iter().copied()).expect("they are finite");
        let (middle, half_size) = ((wide(max) + wide(min)) / 2.0, (wide(max) - wide(min)) / 2.0);
        let scale = |&vertex: &[f32; 3]| {
            DVec3::select(
                half_size.cmpgt(DVec3::ZERO),
                (wide(vertex) - middle) / half_size,
                DVec3::ZERO,
            )
        };
        Self {
            scaled: Cloud::new(vertices.iter().map(scale).collect()),
            digest: vertices
                .as_flattened()
                .iter()
                .fold(1, |hash, v| mix(hash ^ u64::from(v.to_bits()))),
            faces: faces(&vertices, half_size),
            vertices,
            middle,
            half_size,
        }
    }
}

impl Unit for Polytope {
    fn support(&self, x: f64, y: f64, z: f64) -> DVec3 {
        *self.scaled.point(self.scaled.farthest(0.0, DVec3::new(x, y, z)))
    }

    fn face(&self, facing: &Facing, face: &mut Face) {
        let top = self.scaled.farthest(0.0, facing.direction);
        let best = facing.best(self.faces.at(top), |it| self.faces.normal(it));
        let is_edge_on = |_: &_| facing.cosine(self.faces.normal(best)).abs() < 0.5;
        let ear = self.faces.ear(top).filter(is_edge_on);
        for &corner in ear.unwrap_or_else(|| self.faces.corners(best)) {
            face.push(*self.scaled.point(corner.into()), corner);
        }
    }
}
