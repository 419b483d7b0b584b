//! The one place in a scene that tells the kinds of shape apart.
//!
//! Elsewhere an object is a box in a tree, or a row among the movers. All that matters there is
//! whether its box is the whole truth. Every `match` here names every kind, so the compiler shows
//! what a new one needs.

mod leaf;
mod slots;

pub(crate) use leaf::{Leaf, Tested};
pub(crate) use slots::{Kinds, Shapes};

use super::movers::Rows;
use crate::shape::{Aabb, Obb, Sphere};

/// The movers of each kind.
#[derive(Clone, Default)]
pub(super) struct RowsByKind {
    pub spheres: Rows<Sphere>,
    pub boxes: Rows<Aabb>,
    pub obbs: Rows<Obb>,
}

/// Evaluates `$body` with `$rows` bound to the rows of one `$kind`, borrowed as `$all` is.
macro_rules! with_rows {
    ($all:expr, $kind:expr, $rows:ident => $body:expr) => {{
        let $crate::scene::kinds::RowsByKind { spheres, boxes, obbs } = $all;
        match $kind {
            $crate::shape::Kind::Sphere => {
                let $rows = spheres;
                $body
            }
            $crate::shape::Kind::Aabb => {
                let $rows = boxes;
                $body
            }
            $crate::shape::Kind::Obb => {
                let $rows = obbs;
                $body
            }
        }
    }};
}
pub(super) use with_rows;
