//! Triangle meshes and height fields.
//!
//! An answer is the best that the scalar tests of [`Facet`](crate::shape::Facet) give for any one
//! triangle. A walk only chooses which to ask. Its kernels pass whatever those tests accept,
//! however a level rounds.
//!
//! A [`Shape`](crate::Shape) may hold a mesh, so this is the one module that `shape` calls back
//! into.

mod batches;
mod build;
mod casts;
mod contacts;
mod gaps;
mod geometry;
mod grid;
mod height_field;
mod inside;
mod node;
mod pairs;
mod parts;
mod placed;
mod ridges;
mod saved;
mod seams;
mod soup;
mod surface;
mod tree;
mod triangle_mesh;
mod walk;

pub use height_field::HeightField;
pub use placed::PlacedMesh;
pub use triangle_mesh::Mesh;

pub(crate) use batches::RUN;
pub(crate) use casts::{Course, Stop};
pub(crate) use geometry::Geometry;
pub(crate) use pairs::{MeshCast, MeshPair};
pub(crate) use parts::Part;
pub(crate) use surface::{Around, Party, Rules, Side, Surface, TriangleFilter};
pub(crate) use walk::DONE;

use crate::shape::float::mix;

/// The layers of a triangle that was given none: layer 0 alone.
const DEFAULT_TRIANGLE_LAYERS: u32 = 1;

/// Goes on from one hash over some `words`.
fn digest(start: u64, words: &[u32]) -> u64 {
    // Four chains do not wait for each other.
    let (blocks, rest) = words.as_chunks::<8>();
    let chains = blocks.iter().fold([start; 4], |chains, block| {
        let step = |k: usize| mix(chains[k] ^ u64::from(block[k]) << 32 ^ u64::from(block[k + 4]));
        [step(0), step(1), step(2), step(3)]
    });
    let all = chains.into_iter().chain(rest.iter().map(|&word| word.into()));
    all.fold(words.len() as u64 + 1, |hash, value| mix(hash ^ value))
}
