//! Reusable results.
//!
//! A query overwrites its output and keeps the memory, so a warm query allocates nothing. What
//! has gone unused for long is given back.

mod bits;
mod list;
mod lists;
mod manifolds;
mod thrift;

pub use bits::{Bits, Classes, Iter as BitsIter};
pub use list::List;
pub use lists::{Iter as ListsIter, Lists};
pub use manifolds::Manifolds;

pub(crate) use thrift::Thrift;

use bytemuck::{Pod, Zeroable};

use crate::shape::{Impact, OnTriangle};

/// A [`List`] of the ids that a query found.
pub type Ids = List<u32>;

/// A [`List`] of the hits that a query found.
pub type Hits = List<Hit>;

/// A [`List`] of pairs of ids.
pub type Pairs = List<[u32; 2]>;

/// An object that a ray or a sweep met, or that is near a point or a shape.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    /// The object.
    pub id: u32,
    /// The `t` of the first contact, or the distance. Never negative or NaN.
    pub t: f32,
}

/// A [`Hit`] with its point and its normal, which are those of an [`Impact`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceHit {
    /// The object.
    pub id: u32,
    /// The `t` of the first contact, or the distance.
    pub t: f32,
    /// On the object's surface. A ray that starts inside gives its origin.
    pub point: [f32; 3],
    /// Of unit length, out of the object. From inside it is the shortest way out.
    pub normal: [f32; 3],
    /// Where on a mesh, if the object or the query is one. Its normal is on the side that was met.
    pub triangle: Option<OnTriangle>,
}

impl SurfaceHit {
    #[inline]
    pub(crate) fn new(id: u32, Impact { t, point, normal, triangle }: Impact) -> Self {
        Self { id, t, point, normal, triangle }
    }
}

impl Hit {
    /// Orders hits by `t`, and ties by id. The bits of a float without sign sort as it does.
    #[inline(always)]
    pub(crate) fn rank(&self) -> u64 {
        u64::from(self.t.to_bits()) << 32 | u64::from(self.id)
    }

    #[inline(always)]
    pub(crate) fn from_rank(rank: u64) -> Self {
        Self { id: rank as u32, t: f32::from_bits((rank >> 32) as u32) }
    }
}
