//! Seeded placements of meshes and height fields.

use std::sync::LazyLock;

use cullet::{HeightField, Mesh, PlacedMesh};
use glam::Vec3;

use super::{Rng, World};

/// A triangle, a closed solid, a soup of several leaves, and a bumpy and a flat field with a hole.
/// Each reaches about 1 from the origin.
static SURFACES: LazyLock<[PlacedMesh; 5]> = LazyLock::new(|| {
    let mut rng = Rng::new(2);
    let points = Vec::from_iter((0..30).map(|_| rng.vector()));
    let mesh = |triangles: &[[u32; 3]]| {
        PlacedMesh::from(&Mesh::new(&points, triangles).expect("the indices are in range"))
    };
    let field = |heights: &[f32]| {
        let mut field = HeightField::new([4, 3], [0.5; 2], heights).expect("there are twelve");
        field.set_holes([1, 1], [1, 1], true).expect("there is such a cell");
        PlacedMesh::from(&field)
    };
    [
        mesh(&[[0, 1, 2]]),
        mesh(&[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
        mesh(&Vec::from_iter((0..20).map(|first| [first, first + 1, first + 10]))),
        field(&Vec::from_iter(points[..12].iter().map(|point: &Vec3| point.y))),
        field(&[0.0; 12]),
    ]
});

impl World {
    /// A mesh or a height field, placed as a [hull](Self::hull) is.
    pub fn mesh(&mut self) -> PlacedMesh {
        let transform = *self.hull().transform();
        with_transform(&SURFACES[self.rng.below(SURFACES.len())], &transform)
    }
}

/// The same mesh or height field, under another `transform`.
pub(super) fn with_transform(placed: &PlacedMesh, transform: &[f32; 12]) -> PlacedMesh {
    let mesh = placed.mesh().map(|mesh| mesh.placed(transform));
    mesh.or_else(|| Some(placed.height_field()?.placed(transform))).expect("it is one of the two")
}
