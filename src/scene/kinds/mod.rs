//! The one place in a scene that tells the kinds of shape apart.
//!
//! Spheres, boxes and oriented boxes have kernels, and each has a *shelf* of its own. All other
//! shapes share one: kernels see their bounds, and the convex core or a mesh does the rest.
//! Elsewhere an object is a box in a tree, or a row among the movers. All that matters there is
//! whether its box is the whole truth.

mod leaf;
mod slots;

pub(crate) use leaf::{Leaf, Tested};
pub(crate) use slots::{Kinds, Shapes};

use alloc::borrow::Cow;

use super::movers::Rows;
use crate::flat::Element;
use crate::query::Block;
use crate::shape::float::identical;
use crate::shape::{Aabb, Form, Kind, Obb, Shape, Sphere};
use crate::simd::LANES;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shelf {
    Spheres,
    Boxes,
    Obbs,
    Others,
}

impl Shelf {
    /// In the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Spheres, Self::Boxes, Self::Obbs, Self::Others];

    #[inline(always)]
    pub fn of(shape: &Shape) -> Self {
        match shape.form() {
            Form::Sphere(_) => Self::Spheres,
            Form::Aabb(_) => Self::Boxes,
            Form::Obb(_) => Self::Obbs,
            Form::Convex(_) | Form::Mesh(_) => Self::Others,
        }
    }
}

/// What a shelf of movers holds.
pub(super) trait Shelved: Clone + Send + Sync {
    /// The kind of its blocks, or `None` if they hold only its bounds.
    const BLOCKS: Option<Kind>;

    /// See [`Element`].
    type Spacing: Copy + Send + Sync;

    /// The shape, if it belongs on this shelf.
    fn within(shape: &Shape) -> Option<&Self>;

    /// The same by value. It gives back any other.
    fn taken(shape: Shape) -> Result<Self, Shape>;

    fn shape(&self) -> Cow<'_, Shape>;

    /// Takes on another value, and returns whether that differs.
    fn replace(&mut self, other: &Self) -> bool;

    /// One that is invalid, and shares nothing.
    fn void() -> Self;

    fn fill<'a>(block: &mut Block, count: usize, shape: impl Fn(usize) -> &'a Self)
    where
        Self: 'a;
}

impl<T: Element> Shelved for T {
    const BLOCKS: Option<Kind> = Some(T::KIND);

    type Spacing = T::Alignment;

    #[inline(always)]
    fn within(shape: &Shape) -> Option<&Self> {
        T::held_in(shape)
    }

    #[inline(always)]
    fn taken(shape: Shape) -> Result<Self, Shape> {
        let Some(&own) = T::held_in(&shape) else { return Err(shape) };
        // It owns nothing. A call to drop it would keep it in memory, and reading it back stalls.
        core::mem::forget(shape);
        Ok(own)
    }

    #[inline(always)]
    fn shape(&self) -> Cow<'_, Shape> {
        Cow::Owned((*self).into())
    }

    #[inline(always)]
    fn replace(&mut self, other: &Self) -> bool {
        let differs = !identical(other, self);
        *self = *other;
        differs
    }

    fn void() -> Self {
        let mut void = [T::zeroed()];
        bytemuck::cast_slice_mut::<T, f32>(&mut void).fill(f32::NAN);
        void[0]
    }

    #[inline(always)]
    fn fill<'a>(block: &mut Block, count: usize, shape: impl Fn(usize) -> &'a Self) {
        block.fill(count, shape);
    }
}

impl Shelved for Shape {
    const BLOCKS: Option<Kind> = None;

    type Spacing = u32;

    #[inline(always)]
    fn within(shape: &Shape) -> Option<&Self> {
        (Shelf::of(shape) == Shelf::Others).then_some(shape)
    }

    #[inline(always)]
    fn taken(shape: Shape) -> Result<Self, Shape> {
        if Self::within(&shape).is_some() { Ok(shape) } else { Err(shape) }
    }

    #[inline(always)]
    fn shape(&self) -> Cow<'_, Shape> {
        Cow::Borrowed(self)
    }

    fn replace(&mut self, other: &Self) -> bool {
        let differs = !self.is_identical(other);
        if differs {
            self.clone_from(other);
        }
        differs
    }

    fn void() -> Self {
        Self::NONE
    }

    fn fill<'a>(block: &mut Block, count: usize, shape: impl Fn(usize) -> &'a Self) {
        let mut bounds = [Aabb::EMPTY; LANES];
        (0..count).for_each(|lane| bounds[lane] = shape(lane).bounds());
        block.fill(count, |lane| &bounds[lane]);
    }
}

/// The movers on each shelf.
#[derive(Default)]
pub(super) struct RowsByShelf {
    pub spheres: Rows<Sphere>,
    pub boxes: Rows<Aabb>,
    pub obbs: Rows<Obb>,
    pub others: Rows<Shape>,
}

/// Evaluates `$body` with `$rows` bound to the rows of one `$shelf`, borrowed as `$all` is.
macro_rules! with_rows {
    ($all:expr, $shelf:expr, $rows:ident => $body:expr) => {{
        let $crate::scene::kinds::RowsByShelf { spheres, boxes, obbs, others } = $all;
        match $shelf {
            $crate::scene::kinds::Shelf::Spheres => {
                let $rows = spheres;
                $body
            }
            $crate::scene::kinds::Shelf::Boxes => {
                let $rows = boxes;
                $body
            }
            $crate::scene::kinds::Shelf::Obbs => {
                let $rows = obbs;
                $body
            }
            $crate::scene::kinds::Shelf::Others => {
                let $rows = others;
                $body
            }
        }
    }};
}
pub(super) use with_rows;
