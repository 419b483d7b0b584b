//! The objects of a level.

use cullet::{Aabb, Shape, Sphere};

/// A generated or loaded level.
#[derive(Debug)]
pub struct Level {
    pub name: String,
    pub objects: Objects,
    /// What the loader had to choose, approximate or leave out.
    pub notes: Vec<String>,
}

/// At least one shape. Any of them may be invalid.
#[derive(Debug, PartialEq)]
pub enum Objects {
    Boxes(Vec<Aabb>),
    Spheres(Vec<Sphere>),
    /// Placed meshes, and a box for each part that has no triangles to read.
    Meshes(Vec<Shape>),
}

impl Objects {
    /// Boxes alone stay boxes, which a flat store can hold.
    pub(super) fn of(shapes: Vec<Shape>) -> Self {
        let aabb = |shape: &Shape| if let Shape::Aabb(aabb) = *shape { Some(aabb) } else { None };
        shapes.iter().map(aabb).collect::<Option<_>>().map_or(Self::Meshes(shapes), Self::Boxes)
    }
}
