//! SIMD-batched collision queries.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![deny(unsafe_code)]

extern crate alloc;

// Each module imports only from those above it.
mod error;

mod shape;

mod simd;

mod kernel;

mod output;

mod query;

mod flat;

mod scene;

mod pairs;

mod view;

pub mod reference;

pub use error::Error;
pub use flat::{Aabbs, Columns, Element, Obbs, Spheres, Store};
pub use output::{Bits, Classes, Hit, Hits, Ids, List, Lists, Pairs};
pub use pairs::{Broadphase, Events, PairFinder, PairOptions, PairSource};
pub use query::{CullOutput, Queries, Query, Selection};
pub use scene::{Edit, Properties, Scene};
pub use shape::{
    Aabb, Cast, Circle, Containment, DepthRange, Frustum, Line, Obb, Plane, Ray, Rect, Shape, Side,
    Sphere, Sweep,
};
pub use simd::SimdLevel;
pub use view::{Job, Jobs, Reason, Seen, View, Visibility};

#[cfg(doctest)]
#[doc = include_str!("../docs/geometry.md")]
mod geometry_guide {}
