//! A hull as a unit: its vertices, scaled to the cube from -1 to 1.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use glam::{DVec3, Vec4, Vec4Swizzles};

use super::faces::Faces;
use super::wrap::Wrapped;
use crate::shape::Aabb;
use crate::shape::convex::{Face, Facing, Unit};
use crate::shape::float::{ROUNDING, max, mix, narrow, wide};

/// The vertices that are looked through at once.
const GROUP: usize = 16;

/// Scaled vertices in `f32`.
struct Group {
    /// The x, y and z of four at a time, padded with the hull's first.
    quads: [[Vec4; 3]; GROUP / 4],
    /// Those that are no padding, as bits.
    members: u32,
}

pub(super) struct Polytope {
    /// As they were given.
    pub vertices: Vec<[f32; 3]>,
    /// Of the box around them.
    pub middle: DVec3,
    pub half_size: DVec3,
    pub digest: u64,
    scaled: Vec<DVec3>,
    rough: Vec<Group>,
    faces: Faces,
}

impl Polytope {
    pub fn new(Wrapped { vertices, triangles }: Wrapped) -> Self {
        let Aabb { min: low, max: high } =
            Aabb::from_points(vertices.iter().copied()).expect("they are finite");
        let (middle, half_size) = ((wide(high) + wide(low)) / 2.0, (wide(high) - wide(low)) / 2.0);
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
        let group = |first: usize| Group {
            quads: core::array::from_fn(|at| [0, 1, 2].map(|k| quad(first + 4 * at, k))),
            members: (1 << GROUP.min(scaled.len() - first)) - 1,
        };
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
        let [group] = &self.rough[..] else { return self.farthest_of_many(direction) };
        let rest = contenders(group, direction, &mut { f32::NEG_INFINITY });
        if rest.is_power_of_two() {
            return rest.trailing_zeros() as usize;
        }
        self.farthest_among(0, rest, direction, (0, f64::NEG_INFINITY)).0
    }

    #[inline(never)]
    fn farthest_of_many(&self, direction: DVec3) -> usize {
        let (mut best, mut top) = ((0, f64::NEG_INFINITY), f32::NEG_INFINITY);
        for (group, first) in self.rough.iter().zip((0..).step_by(GROUP)) {
            best =
                self.farthest_among(first, contenders(group, direction, &mut top), direction, best);
        }
        best.0
    }

    /// The `best` index and height, after the vertices that are the `rest` of the group at `first`.
    #[inline(always)]
    fn farthest_among(
        &self,
        first: usize,
        mut rest: u32,
        direction: DVec3,
        mut best: (usize, f64),
    ) -> (usize, f64) {
        while rest != 0 {
            let index = first + rest.trailing_zeros() as usize;
            let height = self.scaled[index].dot(direction);
            best = (select_unpredictable(height > best.1, index, best.0), max(height, best.1));
            rest &= rest - 1;
        }
        best
    }
}

/// The vertices of a group that may lie farthest along `direction`, as bits. `top` is the greatest height
/// so far.
#[inline(always)]
fn contenders(group: &Group, direction: DVec3, top: &mut f32) -> u32 {
    let way = Vec4::new(direction.x as f32, direction.y as f32, direction.z as f32, 0.0);
    let [x, y, z] = [way.xxxx(), way.yyyy(), way.zzzz()];
    let height = |[xs, ys, zs]: &[Vec4; 3]| xs * x + ys * y + zs * z;
    let heights = [
        height(&group.quads[0]),
        height(&group.quads[1]),
        height(&group.quads[2]),
        height(&group.quads[3]),
    ];
    *top = max(heights[0].max(heights[1]).max(heights[2].max(heights[3])).max_element(), *top);
    // Doubling overflows before a height can, and then nothing is ruled out.
    let size = x.abs() + y.abs() + z.abs();
    let bar = Vec4::splat(*top) - ((size + size) * (6.0 * ROUNDING) + f32::MIN_POSITIVE);
    let low = |quad: usize| heights[quad].cmplt(bar).bitmask() << (4 * quad);
    !(low(0) | low(1) | low(2) | low(3)) & group.members
}

impl Unit for Polytope {
    fn support(&self, x: f64, y: f64, z: f64) -> DVec3 {
        self.scaled[self.farthest(DVec3::new(x, y, z))]
    }

    fn face(&self, facing: &Facing, face: &mut Face) {
        let best =
            facing.best(self.faces.at(self.farthest(facing.direction)), |it| self.faces.normal(it));
        for &corner in self.faces.corners(best) {
            face.push(self.scaled[usize::from(corner)], corner);
        }
    }
}
