//! The shapes that flat stores hold.

use core::fmt::Debug;

use bytemuck::Pod;

use super::Columns;
use crate::query::Container;
use crate::shape::{Aabb, Capsule, Kind, Obb, Shape, Sphere};

/// What a [`Store`](super::Store) holds: a [`Sphere`], an [`Aabb`], an [`Obb`] or a [`Capsule`].
/// The trait is sealed.
pub trait Element: Copy + Debug + Into<Shape> + Send + Sync + sealed::Layout {}

pub(super) mod sealed {
    use super::{Columns, Container, Kind, Pod, Shape};

    pub trait Layout: Pod {
        const KIND: Kind;

        /// Has the alignment that keeps the shape and two numbers in as few cache lines as can be.
        type Alignment: Copy + Send + Sync;

        /// The shape, if it is of this kind.
        fn held_in(shape: &Shape) -> Option<&Self>;

        /// One `X` for each `f32` of the shape.
        type Fields<X: Clone + Send + Sync>: AsRef<[X]> + AsMut<[X]> + Clone + Send + Sync;

        /// The same, for values that are neither cloned nor shared.
        fn scratch<X>(field: impl FnMut(usize) -> X) -> impl AsMut<[X]>;

        fn fields<X: Clone + Send + Sync>(field: impl FnMut(usize) -> X) -> Self::Fields<X>;

        /// Not generic, so that the kernels are compiled in this crate.
        fn container<'a>(columns: &'a Columns<Self>) -> &'a dyn Container
        where
            Self: super::Element;

        /// Not generic either.
        fn store_container(store: &crate::flat::Store<Self>) -> &dyn Container
        where
            Self: super::Element;

        /// Not generic either.
        fn tile_bounds(columns: &Columns<Self>) -> crate::shape::Aabb
        where
            Self: super::Element;
    }
}

macro_rules! element {
    ($Shape:ident, $fields:literal, $Alignment:ty) => {
        impl Element for $Shape {}
        impl sealed::Layout for $Shape {
            const KIND: Kind = Kind::$Shape;

            type Alignment = $Alignment;
            type Fields<X: Clone + Send + Sync> = [X; $fields];

            #[inline(always)]
            fn held_in(shape: &Shape) -> Option<&Self> {
                if let Shape::$Shape(shape) = shape { Some(shape) } else { None }
            }

            #[inline(always)]
            fn fields<X: Clone + Send + Sync>(field: impl FnMut(usize) -> X) -> [X; $fields] {
                core::array::from_fn(field)
            }

            #[inline(always)]
            fn scratch<X>(field: impl FnMut(usize) -> X) -> impl AsMut<[X]> {
                core::array::from_fn::<X, $fields, _>(field)
            }

            #[inline(never)]
            fn container<'a>(columns: &'a Columns<Self>) -> &'a dyn Container {
                columns
            }

            #[inline(never)]
            fn store_container(store: &super::Store<Self>) -> &dyn Container {
                store
            }

            #[inline(never)]
            fn tile_bounds(columns: &Columns<Self>) -> Aabb {
                super::tiles::enclose_all(columns)
            }
        }
    };
}
element!(Sphere, 4, u32);
element!(Aabb, 6, HalfLine);
element!(Obb, 18, u32);
element!(Capsule, 7, u32);

#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct HalfLine;

#[inline(always)]
pub(super) fn floats<T: Element>(shape: &T) -> &[f32] {
    bytemuck::cast_slice(core::slice::from_ref(shape))
}

#[inline(always)]
pub(super) fn from_floats<T: Element>(mut field: impl FnMut(usize) -> f32) -> T {
    let mut shape = T::zeroed();
    let floats: &mut [f32] = bytemuck::cast_slice_mut(core::slice::from_mut(&mut shape));
    for (index, value) in floats.iter_mut().enumerate() {
        *value = field(index);
    }
    shape
}
