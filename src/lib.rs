//! SIMD-batched collision queries: culling, rays, sweeps, overlaps, neighbours, pairs and
//! contacts, on thousands to millions of shapes a frame.
//!
//! ```
//! use cullet::{Aabb, Ids, Queries, Ray, Scene, Sphere};
//!
//! let mut scene = Scene::new();
//! let mut edit = scene.edit();
//! edit.set(1, Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]));
//! edit.set(2, Sphere::new([0.0, 1.0, 0.0], 1.0));
//! edit.commit();
//!
//! let hit = scene.cast(&Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0])).unwrap();
//! assert_eq!((hit.id, hit.t), (2, 3.0));
//!
//! let mut touching = Ids::new();
//! scene.query().sorted().overlap([0.0, 0.0, 0.0], &mut touching);
//! assert_eq!(*touching, [1, 2]);
//! ```
//!
//! | For | Start at |
//! |---|---|
//! | Objects that last from frame to frame | [`Scene`] |
//! | Objects that all change, or an engine's own arrays | [`Store`], [`Columns`], [`Instances`] |
//! | The queries of both, and their options | [`Queries`], [`Query`] |
//! | Levels and terrain | [`Mesh`], [`HeightField`] |
//! | Players and crowds that walk on them | [`Controller`], [`Crowd`] |
//! | Overlapping pairs | [`Broadphase`], [`PairFinder`] |
//! | Contacts, distances and times of impact | [`Manifold`], [`Closest`], [`Impact`] |
//! | Many cameras and lights at once | [`View`], [`Visibility`] |
//! | Occlusion culling | [`View::with_occlusion`], [`Occluder`] |
//! | Levels of detail, draws and cascades | [`Levels`], [`Draws`], [`Sun`] |
//! | Rollback, saving, streaming and a moving origin | [`Scene::to_bytes`], [`Edit::attach`], [`Scene::shift`] |
//! | An engine's own job system | [`Jobs`] |
//! | Single shapes | [`Shape`], [`Ray`], [`Sweep`], [`Frustum`], [`Plane`] |
//!
//! # The contract
//!
//! - Shapes are closed and solid: touching is a hit, and a ray that starts inside hits at zero. A mesh
//!   is only a surface, through which nothing slips.
//! - What truly touches is reported. Rounding errs towards a hit, by about a millionth of the
//!   magnitudes involved. Box against box is exact.
//! - The [`reference`](mod@reference), every instruction set and every thread count give the same
//!   bits. Ties go to the lowest id, after a sliding sweep's faces have come before its edges.
//! - A shape with a NaN or a negative size matches nothing, and hurts nothing else.
//! - Infinite, flat and point shapes are valid, and nothing assumes a unit of length.
//!
//! Vectors come in as anything that converts to `[f32; 3]`, and matrices as column arrays, so any
//! version of glam or nalgebra fits.
//!
//! # Conventions
//!
//! - A shape's `new` checks nothing, because an invalid shape is harmless; `try_new` names a fault.
//! - Shapes, views and properties are changed by `with_*`, and the options of a call have bare
//!   names. Giving either a second time replaces the first, except that filters add up.
//! - Every public trait is sealed. Only the items that its page shows are part of the API.
//!
//! # Features
//!
//! `std` detects the processor at run time, and `parallel` adds rayon and every method with
//! `parallel` in its name. Both are on by default. Without them the crate is `no_std`
//! with `alloc`. `serde` implements serde's traits for the value types, and for all that has
//! `to_bytes`.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![deny(unsafe_code)]

extern crate alloc;

// The scene's unit tests share helpers with `tests/`, which name the crate.
#[cfg(test)]
extern crate self as cullet;

// Each module imports only from those above it, except that a shape may be a mesh, and is saved.
mod counts;

mod error;

mod table;

mod shape;

mod saved;

mod simd;

mod kernel;

mod threads;

mod output;

mod bvh;

mod mesh;

mod query;

mod flat;

mod scene;

mod pairs;

mod view;

mod character;

#[cfg(feature = "serde")]
mod serial;

pub mod reference;

/// The iterators of containers and outputs.
pub mod iter {
    pub use crate::flat::Iter as FlatIter;
    pub use crate::output::{BitsIter, ListsIter};
    pub use crate::scene::Iter as SceneIter;
}

pub use character::{Character, Controller, Crowd, Stride, Touch};
pub use error::Error;
pub use flat::{Aabbs, Capsules, Columns, Element, Instances, Obbs, Spheres, Store};
pub use mesh::{HeightField, Mesh, PlacedMesh};
pub use output::{Bits, Classes, Hit, Hits, Ids, List, Lists, Manifolds, Pairs, SurfaceHit};
pub use pairs::{Broadphase, Events, PairFinder, PairOptions, PairSource};
pub use query::{CullOutput, Queries, Query, Selection};
pub use scene::{Edit, Levels, Properties, Scene};
pub use shape::{
    Aabb, Capsule, Cast, Circle, Closest, Contact, Containment, Cylinder, DepthRange, Frustum,
    Hull, Impact, IntoPoint, IntoShape, Line, Manifold, Obb, Occluder, OnTriangle, PlacedHull,
    Plane, Ray, Rect, Shape, Side, Sphere, Sweep, Triangle, Velocity,
};
pub use simd::SimdLevel;
pub use threads::{Job, Jobs};
pub use view::{Cascade, Draw, Draws, Reason, Seen, Sun, View, Visibility};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/game.md")]
mod game_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/queries.md")]
mod queries_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/geometry.md")]
mod geometry_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/pairs.md")]
mod pairs_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/contacts.md")]
mod contacts_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/views.md")]
mod views_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/occlusion.md")]
mod occlusion_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/meshes.md")]
mod meshes_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/characters.md")]
mod characters_guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/worlds.md")]
mod worlds_guide {}
