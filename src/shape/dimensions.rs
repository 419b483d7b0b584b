//! Taking points in two dimensions or in three.
//!
//! One trait cannot be given to all that converts to `[f32; 2]` and to all that converts to
//! `[f32; 3]`, since a type might do both. So each has a parameter, which the compiler infers.

use super::Shape;
use super::float::lift;

/// Anything that converts to `[f32; 3]`, or to `[f32; 2]` as a point at `z = 0`. The compiler
/// infers `D`. The trait is sealed.
pub trait IntoPoint<D>: sealed::Point<D> {}

/// Anything that converts to a [`Shape`], or to `[f32; 2]` as a point at `z = 0`. The compiler
/// infers `D`. The trait is sealed.
pub trait IntoShape<D>: sealed::Solid<D> {}

mod sealed {
    pub trait Point<D> {
        #[doc(hidden)]
        fn into_point(self) -> [f32; 3];
    }

    pub trait Solid<D> {
        #[doc(hidden)]
        fn into_shape(self) -> super::Shape;
    }
}

impl<P: Into<[f32; 3]>> IntoPoint<[f32; 3]> for P {}
impl<P: Into<[f32; 3]>> sealed::Point<[f32; 3]> for P {
    #[inline]
    fn into_point(self) -> [f32; 3] {
        self.into()
    }
}

impl<P: Into<[f32; 2]>> IntoPoint<[f32; 2]> for P {}
impl<P: Into<[f32; 2]>> sealed::Point<[f32; 2]> for P {
    #[inline]
    fn into_point(self) -> [f32; 3] {
        lift(self)
    }
}

impl<S: Into<Shape>> IntoShape<Shape> for S {}
impl<S: Into<Shape>> sealed::Solid<Shape> for S {
    #[inline]
    fn into_shape(self) -> Shape {
        self.into()
    }
}

impl<P: Into<[f32; 2]>> IntoShape<[f32; 2]> for P {}
impl<P: Into<[f32; 2]>> sealed::Solid<[f32; 2]> for P {
    #[inline]
    fn into_shape(self) -> Shape {
        lift(self).into()
    }
}
