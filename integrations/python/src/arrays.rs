//! NumPy's arrays, read and written in place.

use std::array::from_fn;
use std::borrow::Cow;
use std::ops::Range;

use cullet::SurfaceHit;
use numpy::ndarray::ArrayView2;
use numpy::{PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;

/// A position in the caller's coordinates.
pub type Point = [f64; 3];

/// Where `point` lies from `origin`. Only the difference is rounded.
#[inline]
pub fn local(point: Point, origin: Point) -> [f32; 3] {
    from_fn(|axis| (point[axis] - origin[axis]) as f32)
}

/// The inverse of [`local`].
#[inline]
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

fn packed<'a, T, const N: usize>(view: &ArrayView2<'a, T>) -> Option<&'a [[T; N]]> {
    view.to_slice().filter(|_| view.ncols() == N).map(|all| all.as_chunks().0)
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

    /// [`get`](Self::get) for a run of rows. It is several times as fast if they are packed or
    /// broadcast.
    pub fn part<const N: usize>(&self, rows: Range<usize>) -> Cow<'_, [[f64; N]]> {
        let quickly = match self {
            Self::Double(view) if view.strides()[0] == 0 => {
                Some(vec![self.get(0); rows.len()].into())
            }
            Self::Double(view) => packed(view).map(|all| all[rows.clone()].into()),
            Self::Single(view) => packed::<_, N>(view)
                .map(|all| all[rows.clone()].iter().map(|row| row.map(f64::from)).collect()),
        };
        quickly.unwrap_or_else(|| rows.map(|row| self.get(row)).collect())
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

    #[inline]
    pub fn set(&mut self, row: usize, found: Found) {
        self.t[row] = found.t;
        self.id[row] = found.id;
        self.triangle[row] = found.triangle;
        self.point[row] = found.point;
        self.normal[row] = found.normal;
    }

    pub fn fill(&mut self, hits: &[Option<SurfaceHit>], origin: Point) {
        for (row, hit) in hits.iter().enumerate() {
            let found = hit.as_ref().map(|hit| Found {
                t: hit.t.into(),
                id: hit.id.into(),
                triangle: hit.triangle.map_or(-1, |on| on.index.into()),
                point: world(hit.point, origin),
                normal: hit.normal.map(f64::from),
            });
            self.set(row, found.unwrap_or(Found::NOTHING));
        }
    }
}

/// One row of [`HitArrays`].
pub struct Found {
    pub t: f64,
    pub id: i64,
    pub triangle: i64,
    pub point: Point,
    pub normal: [f64; 3],
}

impl Found {
    pub const NOTHING: Self = Self {
        t: f64::INFINITY,
        id: -1,
        triangle: -1,
        point: [f64::NAN; 3],
        normal: [f64::NAN; 3],
    };
}
