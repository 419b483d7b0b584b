//! NumPy's arrays, read and written in place.

use std::array::from_fn;

use cullet::SurfaceHit;
use numpy::ndarray::ArrayView2;
use numpy::{PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;

/// A position in the caller's coordinates.
pub type Point = [f64; 3];

/// Where `point` lies from `origin`. Only the difference is rounded.
pub fn local(point: Point, origin: Point) -> [f32; 3] {
    from_fn(|axis| (point[axis] - origin[axis]) as f32)
}

/// The inverse of [`local`].
pub fn world(point: [f32; 3], origin: Point) -> Point {
    from_fn(|axis| f64::from(point[axis]) + origin[axis])
}

/// A table of floats with any strides.
pub enum Table<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

impl<'py> FromPyObject<'_, 'py> for Table<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(match array.cast::<numpy::PyArray2<f32>>() {
            Ok(_) => Self::Single(array.extract()?),
            Err(_) => Self::Double(array.extract()?),
        })
    }
}

impl Table<'_> {
    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::Single(array) => Rows::Single(array.as_array()),
            Self::Double(array) => Rows::Double(array.as_array()),
        }
    }
}

/// A [`Table`] that any thread can read.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    Single(ArrayView2<'a, f32>),
    Double(ArrayView2<'a, f64>),
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Single(view) => view.nrows(),
            Self::Double(view) => view.nrows(),
        }
    }

    /// Columns that the table lacks are zero, so a 2D point lies at `z = 0`.
    #[inline]
    pub fn get<const N: usize>(&self, row: usize) -> [f64; N] {
        match self {
            Self::Single(view) => from_fn(|k| view.get([row, k]).map_or(0.0, |&it| it.into())),
            Self::Double(view) => from_fn(|k| view.get([row, k]).map_or(0.0, |&it| it)),
        }
    }

    /// A row that is no position, and so has no origin.
    #[inline]
    pub fn rounded<const N: usize>(&self, row: usize) -> [f32; N] {
        self.get(row).map(|value| value as f32)
    }
}

/// A flat array for results.
pub type Out<'py, T> = PyReadwriteArray1<'py, T>;

/// Splits the first `count` items off `rest`.
pub fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count).expect("the output has room for each query")
}

/// The arrays that a batch of [`SurfaceHit`]s goes to.
#[derive(FromPyObject)]
pub struct HitArrays<'py>(
    Out<'py, f64>,
    Out<'py, i64>,
    Out<'py, i64>,
    Out<'py, f64>,
    Out<'py, f64>,
);

impl HitArrays<'_> {
    pub fn slots(&mut self) -> PyResult<HitSlots<'_>> {
        Ok(HitSlots {
            t: self.0.as_slice_mut()?,
            id: self.1.as_slice_mut()?,
            triangle: self.2.as_slice_mut()?,
            point: self.3.as_slice_mut()?.as_chunks_mut().0,
            normal: self.4.as_slice_mut()?.as_chunks_mut().0,
        })
    }
}

/// A run of rows of [`HitArrays`].
pub struct HitSlots<'a> {
    pub t: &'a mut [f64],
    id: &'a mut [i64],
    triangle: &'a mut [i64],
    point: &'a mut [Point],
    normal: &'a mut [[f64; 3]],
}

impl HitSlots<'_> {
    pub fn take(&mut self, count: usize) -> Self {
        Self {
            t: take(&mut self.t, count),
            id: take(&mut self.id, count),
            triangle: take(&mut self.triangle, count),
            point: take(&mut self.point, count),
            normal: take(&mut self.normal, count),
        }
    }

    pub fn fill(&mut self, hits: &[Option<SurfaceHit>], origin: Point) {
        for (row, hit) in hits.iter().enumerate() {
            self.t[row] = hit.map_or(f64::INFINITY, |hit| hit.t.into());
            self.id[row] = hit.map_or(-1, |hit| hit.id.into());
            self.triangle[row] = hit.and_then(|hit| hit.triangle).map_or(-1, |on| on.index.into());
            self.point[row] = hit.map_or([f64::NAN; 3], |hit| world(hit.point, origin));
            self.normal[row] = hit.map_or([f64::NAN; 3], |hit| hit.normal.map(f64::from));
        }
    }
}
