//! The objects to fly through.

use cullet::{Aabb, Sphere};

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
}
