//! The flat stores and their borrowed views.
//!
//! A store is plain columns, and a query visits its blocks in order. Beside the columns it keeps a
//! box around each *tile* of 256 objects, which costs 0.6% more memory at most. Where neighbours in
//! the store are neighbours in space, as in most levels, whole tiles are skipped or taken untested.
//! In any order, a tile's box vouches that its objects are valid and bounds their rounding.

mod columns;
mod container;
mod element;
mod instances;
mod measure;
mod select;
mod store;
mod streamed;
mod tiles;
mod world_bounds;

pub use columns::{Columns, Iter};
pub use element::Element;
pub use instances::Instances;
pub use store::{Aabbs, Capsules, Obbs, Spheres, Store};

use crate::kernel::TILE;
use crate::simd::LANES;

/// The objects that a kernel takes at once, and the bits of a word.
const WORD: usize = 4 * LANES;

/// The most objects in a store: ids are `u32`.
const MAX_LEN: usize = u32::MAX as usize;
