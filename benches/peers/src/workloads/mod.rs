//! Seeded scenes and queries.
//!
//! Results stay comparable between revisions only while these stay the same, bit for bit. That
//! includes the order in which the generators draw random numbers.

mod camera;
pub mod contacts;
mod file;
mod heights;
mod mesh;
mod outlooks;
mod placed;
mod probes;
mod rng;
mod shapes;
mod synthetic;
mod triangle;
mod views;
mod walk;

use std::path::Path;

use glam::Vec3A;

pub use heights::Heights;
pub use mesh::Mesh;
pub use outlooks::Outlook;
pub use placed::Placed;
pub use probes::{Probes, Upright};
pub use shapes::{Aabb, Frustum, Kind, Ray, Shape, Sphere};
use synthetic::Layout;
pub use triangle::Triangle;
pub use views::{NEAR, Rig, VIEW_COUNT, Views};

pub use walk::Walk;

/// The length of every ray.
pub const T_MAX: f32 = 1e9;

/// The number of rays in a set, and of query boxes.
const QUERIES: usize = 100_000;

/// The most objects that a generated scene may have.
const MAX_OBJECTS: usize = 100_000_000;

/// What the `meshes` group runs on.
pub enum Surface {
    Mesh(Mesh, Probes),
    Heights(Heights),
}

/// Objects, as boxes and as spheres, and the queries to run on them.
pub struct Scene {
    pub name: String,
    /// The kind of shape that a scene file does not hold. Its rows are skipped.
    lacks: Option<Kind>,
    /// A typical object's edge. Contenders scale their margins by it.
    pub size: f32,
    pub boxes: Vec<Aabb>,
    pub spheres: Vec<Sphere>,
    pub frusta: Vec<Frustum>,
    /// Incoherent rays that start among the objects.
    pub random_rays: Vec<Ray>,
    /// A 400 × 250 pinhole camera outside the world, in row-major tiles of 8 × 2 pixels.
    pub camera_rays: Vec<Ray>,
    /// Each has an edge of twice `size` and lies near a random object.
    pub query_boxes: Vec<Aabb>,
    /// Each object's step per frame: up to 3% of `size` on each axis.
    pub velocities: Vec<Vec3A>,
    /// Empty unless a table of them lies beside the scene's file.
    pub outlooks: Vec<Outlook>,
    /// If there is one, the objects are the bounds of its triangles.
    pub surface: Option<Surface>,
}

impl Scene {
    /// Generates `uniform-N`, `clustered-N` or `sorted-N`, or loads a file.
    pub fn from_name(name: &str) -> Result<Self, String> {
        let path = Path::new(name);
        let loaded = match path.extension().and_then(|extension| extension.to_str()) {
            Some("aabb") => Some(file::load_boxes(path)),
            Some("sphere") => Some(file::load_spheres(path)),
            Some("mesh") => Some(mesh::load(path)),
            Some("heights") => Some(heights::load(path)),
            _ => None,
        };
        if let Some(scene) = loaded {
            return scene.map_err(|reason| format!("scene `{name}`: {reason}"));
        }

        let (layout, count) = match name.split_once('-') {
            Some(("uniform", count)) => (Layout::Uniform, count),
            Some(("clustered", count)) => (Layout::Clustered, count),
            Some(("sorted", count)) => (Layout::Sorted, count),
            _ => {
                return Err(format!(
                    "unknown scene `{name}`: expected uniform-N, clustered-N, sorted-N, \
                     or a .aabb, .sphere, .mesh or .heights file"
                ));
            }
        };
        match count.parse() {
            Ok(count @ 1..=MAX_OBJECTS) => Ok(synthetic::generate(layout, count)),
            _ => Err(format!("scene `{name}`: N must be a whole number from 1 to {MAX_OBJECTS}")),
        }
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.boxes.len()
    }

    /// Whether rows about this kind of shape are measured.
    pub fn has(&self, kind: Kind) -> bool {
        self.lacks != Some(kind)
    }

    /// The spheres' centres, which nearest-neighbour queries search.
    pub fn points(&self) -> impl Iterator<Item = Vec3A> {
        self.spheres.iter().map(Sphere::center)
    }
}
