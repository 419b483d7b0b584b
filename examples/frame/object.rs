//! What a level is a list of: boxes, spheres, or shapes of any kind.

use cullet::Shape;

pub trait Object: Clone + Into<Shape> {
    fn shape(&self) -> Shape {
        self.clone().into()
    }

    /// How many triangles it has, if it is a mesh, and otherwise zero.
    fn triangles(&self) -> usize {
        let Shape::Mesh(placed) = self.shape() else { return 0 };
        placed.mesh().map_or(0, |mesh| mesh.len())
    }
}

impl<T: Clone + Into<Shape>> Object for T {}
