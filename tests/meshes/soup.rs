//! Lists of triangles to build meshes from.

use cullet::{HeightField, Mesh};
use glam::Vec3;

#[derive(Clone, Debug, Default)]
pub struct Soup {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// Its triangles share no vertex by index.
    pub fn of<V: Into<Vec3>>(triangles: impl IntoIterator<Item = [V; 3]>) -> Self {
        let vertices: Vec<Vec3> = triangles.into_iter().flatten().map(Into::into).collect();
        let firsts = (0..vertices.len() as u32).step_by(3);
        Self { vertices, triangles: firsts.map(|first| [first, first + 1, first + 2]).collect() }
    }

    /// Quads between the points of some columns and rows, cut and numbered as a height field's are.
    pub fn grid([columns, rows]: [u32; 2], mut point: impl FnMut(u32, u32) -> Vec3) -> Self {
        let places =
            |less| (0..rows - less).flat_map(move |z| (0..columns - less).map(move |x| (x, z)));
        let quad = |(x, z)| {
            let [near, far] = [z * columns + x, (z + 1) * columns + x];
            [[near, far, near + 1], [far + 1, near + 1, far]]
        };
        Self {
            vertices: places(0).map(|(x, z)| point(x, z)).collect(),
            triangles: places(1).flat_map(quad).collect(),
        }
    }

    /// A closed box that faces outwards.
    pub fn block(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        let ends = [min.into(), max.into()];
        let corner = |bits: usize| Vec3::from([0, 1, 2].map(|k| ends[bits >> k & 1][k]));
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self {
            vertices: (0..8).map(corner).collect(),
            triangles: faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
        }
    }

    pub fn cube() -> Self {
        Self::block([-1.0; 3], [1.0; 3])
    }

    /// A closed, convex mesh in the unit sphere: an octahedron whose triangles are quartered
    /// `splits` times.
    pub fn ball(splits: u32) -> Self {
        let octant = |bits: u32| {
            let [x, y, z] = [0, 1, 2].map(|k| Vec3::AXES[k] * (1.0 - (bits >> k & 1) as f32 * 2.0));
            if bits.count_ones().is_multiple_of(2) { [x, y, z] } else { [x, z, y] }
        };
        let quarters = |[a, b, c]: [Vec3; 3]| {
            let [ab, bc, ca] = [a + b, b + c, c + a].map(Vec3::normalize);
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        (0..splits)
            .fold(Self::of((0..8).map(octant)), |it, _| Self::of(it.corners().flat_map(quarters)))
    }

    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> + Clone {
        self.triangles.iter().map(|corners| corners.map(|index| self.vertices[index as usize]))
    }

    pub fn map(&self, change: impl FnMut(Vec3) -> Vec3) -> Self {
        Self { vertices: self.vertices.iter().copied().map(change).collect(), ..self.clone() }
    }

    pub fn unwelded(&self) -> Self {
        Self::of(self.corners())
    }

    pub fn flipped(&self) -> Self {
        Self::of(self.corners().map(|[a, b, c]| [a, c, b]))
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::of(self.corners().chain(other.corners()))
    }

    pub fn mesh(&self) -> Mesh {
        Mesh::new(&self.vertices, &self.triangles).unwrap()
    }
}

pub fn field(
    size: [usize; 2],
    spacing: [f32; 2],
    mut height: impl FnMut(usize, usize) -> f32,
) -> HeightField {
    let heights = (0..size[0] * size[1]).map(|index| height(index % size[0], index / size[0]));
    HeightField::new(size, spacing, &heights.collect::<Vec<_>>()).unwrap()
}

pub fn shift(by: impl Into<Vec3>) -> [f32; 12] {
    glam::Affine3A::from_translation(by.into()).to_cols_array()
}

pub fn scaling(by: impl Into<Vec3>) -> [f32; 12] {
    glam::Affine3A::from_scale(by.into()).to_cols_array()
}
