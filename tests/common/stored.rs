//! Flat stores and borrowed columns, for tests that are generic over the shape.

use std::array::from_fn;
use std::marker::PhantomData;

use cullet::{Aabb, Capsule, Columns, Element, Obb, Shape, Sphere, Store};

use super::Form;

pub trait Stored: Element {
    const FORM: Form;

    /// Panics on another kind of shape.
    fn of(shape: &Shape) -> Self;

    fn borrow_columns<'a>(column: impl Fn(usize) -> &'a [f32]) -> Columns<'a, Self>;
}

macro_rules! stored {
    ($Shape:ident, $column:ident => $columns:expr) => {
        impl Stored for $Shape {
            const FORM: Form = Form::$Shape;

            fn of(shape: &Shape) -> Self {
                let Shape::$Shape(inner) = shape else { panic!("{shape:?} is of another kind") };
                *inner
            }

            fn borrow_columns<'a>($column: impl Fn(usize) -> &'a [f32]) -> Columns<'a, Self> {
                $columns.expect("the columns are of one length")
            }
        }
    };
}
stored!(Sphere, column => Columns::spheres(from_fn(&column), column(3)));
stored!(Aabb, column => Columns::aabbs(from_fn(&column), from_fn(|k| column(3 + k))));
stored!(Capsule, column => Columns::capsules(from_fn(&column), from_fn(|k| column(3 + k)), column(6)));
stored!(Obb, column => {
    Columns::obbs(from_fn(&column), from_fn(|k| column(3 + k)), from_fn(|k| column(6 + k)))
});

pub fn store<T: Stored>(shapes: &[Shape]) -> Store<T> {
    shapes.iter().map(T::of).collect()
}

/// Gives each shape its index as an id.
pub fn numbered(shapes: &[Shape]) -> Vec<(u32, Shape)> {
    (0..).zip(shapes.iter().cloned()).collect()
}

/// The objects as the reference and a scene take them.
pub fn borrowed(objects: &[(u32, Shape)]) -> impl Iterator<Item = (u32, &Shape)> + Clone {
    objects.iter().map(|(id, shape)| (*id, shape))
}

/// Columns as an engine keeps them. Each ends where its allocation does.
pub struct Table<T> {
    columns: Vec<Box<[f32]>>,
    skip: usize,
    element: PhantomData<T>,
}

impl<T: Stored> Table<T> {
    /// Each column starts `skip` floats into its allocation.
    pub fn new(shapes: &[Shape], skip: usize) -> Self {
        let shapes: Vec<T> = shapes.iter().map(T::of).collect();
        let (floats, width) = (bytemuck::cast_slice::<T, f32>(&shapes), size_of::<T>() / 4);
        let column = |field| {
            let values = floats.iter().copied().skip(field).step_by(width);
            std::iter::repeat_n(0.0, skip).chain(values).collect()
        };
        Self { columns: (0..width).map(column).collect(), skip, element: PhantomData }
    }

    pub fn columns(&self) -> Columns<'_, T> {
        T::borrow_columns(|field| &self.columns[field][self.skip..])
    }
}
