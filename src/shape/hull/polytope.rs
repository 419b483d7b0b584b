//! A hull as a unit: its vertices, scaled to the cube from -1 to 1.

use alloc::vec::Vec;

use glam::{DVec3, Vec4};

use super::faces::Faces;
use super::wrap::Wrapped;
use crate::shape::Aabb;
use crate::shape::convex::{Face, Facing, Unit};
use crate::shape::float::{ROUNDING, mix, narrow, wide};

/// The vertices that are looked through at once.
const GROUP: usize = 16;

pub(super) struct Polytope {
    /// As they were given.
    pub vertices: Vec<[f32; 3]>,
    /// Of the box around them.
    pub middle: DVec3,
    pub half_size: DVec3,
    pub digest: u64,
    scaled: Vec<DVec3>,
    /// The same in `f32`, as x, y and z of four vertices at a time. The last group is padded with the
    /// first vertex.
    rough: Vec<[[Vec4; 3]; GROUP / 4]>,
    faces: Faces,
}

impl Polytope {
    pub fn new(Wrapped { vertices, triangles }: Wrapped) -> Self {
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
        let scaled: Vec<_> = vertices.iter().map(scale).collect();
        let quad = |first: usize, k: usize| {
            Vec4::from(
                [0, 1, 2, 3].map(|lane| narrow(*scaled.get(first + lane).unwrap_or(&scaled[0]))[k]),
            )
        };
        let group =
            |first: usize| core::array::from_fn(|at| [0, 1, 2].map(|k| quad(first + 4 * at, k)));
        Self {
            rough: (0..scaled.len()).step_by(GROUP).map(group).collect(),
            digest: vertices
                .as_flattened()
                .iter()
                .fold(1, |hash, v| mix(hash ^ u64::from(v.to_bits()))),
            faces: Faces::new(&vertices, &triangles, half_size),
            vertices,
            middle,
            half_size,
            scaled,
        }
    }

    /// The first of the vertices that lie farthest along `direction`. Heights in `f32` rule out all but
    /// one as a rule, and `f64` decides between the rest.
    #[inline(always)]
    fn farthest(&self, direction: DVec3) -> usize {
        let [x, y, z] = [direction.x as f32, direction.y as f32, direction.z as f32];
        let doubt = (x.abs() + y.abs() + z.abs()) * (12.0 * ROUNDING) + f32::MIN_POSITIVE;
        let (mut best, mut most, mut bar) = (0, f64::NEG_INFINITY, f32::NEG_INFINITY);
        for (group, first) in self.rough.iter().zip((0..).step_by(GROUP)) {
            let heights = group.map(|[xs, ys, zs]| xs * x + ys * y + zs * z);
            bar = bar.max(
                heights[0].max(heights[1]).max(heights[2].max(heights[3])).max_element() - doubt,
            );
            // Where `f32` overflows, nothing is ruled out.
            let limit = Vec4::splat(if doubt < 1e30 { bar } else { f32::NAN });
            let low = |quad: usize| heights[quad].cmplt(limit).bitmask() << (4 * quad);
            let mut rest = (low(0) | low(1) | low(2) | low(3)) ^ 0xffff;
            if self.rough.len() == 1 && rest.is_power_of_two() {
                return rest.trailing_zeros() as usize;
            }
            while let Some(vertex) =
                self.scaled.get(first + rest.trailing_zeros() as usize).filter(|_| rest != 0)
            {
                if vertex.dot(direction) > most {
                    (best, most) = (first + rest.trailing_zeros() as usize, vertex.dot(direction));
                }
                rest &= rest - 1;
            }
        }
        best
    }
}

impl Unit for Polytope {
    fn support(&self, direction: DVec3) -> DVec3 {
        self.scaled[self.farthest(direction)]
    }

    fn face(&self, facing: &Facing, face: &mut Face) {
        let best =
            facing.best(self.faces.at(self.farthest(facing.direction)), |it| self.faces.normal(it));
        for &corner in self.faces.corners(best) {
            face.push(self.scaled[usize::from(corner)], corner);
        }
    }
}
