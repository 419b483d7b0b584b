//! Batches of shapes, made row by row from tables.

use std::ops::Range;

use cullet::{Aabb, Capsule, Mesh, Obb, Shape, Sphere};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Point, Rows, Table, local};
use crate::index::Index;

/// The name of a kind of shape, its tables, and the mesh if they are instances.
#[derive(FromPyObject)]
pub struct Batch<'py>(String, Vec<Table<'py>>, Option<Bound<'py, Index>>);

impl Batch<'_> {
    /// The shapes as seen from `origin`.
    pub fn around(&self, origin: Point) -> PyResult<Shapes<'_>> {
        let tables: Vec<_> = self.1.iter().map(Table::rows).collect();
        let kind = match (self.0.as_str(), &tables[..], &self.2) {
            ("points", [_], None) => Kind::Points,
            ("spheres", &[_, radii], None) => Kind::Spheres { radii },
            ("boxes", &[_, highs], None) => Kind::Boxes { highs },
            ("capsules", &[_, ends, radii], None) => Kind::Capsules { ends, radii },
            ("oriented boxes", &[_, axes, halves], None) => Kind::OrientedBoxes { axes, halves },
            ("instances", &[_, axes], Some(mesh)) => {
                Kind::Instances { axes, mesh: mesh.get().mesh()? }
            }
            _ => return Err(PyValueError::new_err("unknown kind of shape")),
        };
        Ok(Shapes { positions: tables[0], kind, origin })
    }
}

/// What a shape has besides its position. `axes` are the three columns of a linear map.
enum Kind<'a> {
    Points,
    Spheres { radii: Rows<'a> },
    Boxes { highs: Rows<'a> },
    Capsules { ends: Rows<'a>, radii: Rows<'a> },
    OrientedBoxes { axes: Rows<'a>, halves: Rows<'a> },
    Instances { axes: Rows<'a>, mesh: &'a Mesh },
}

pub struct Shapes<'a> {
    positions: Rows<'a>,
    kind: Kind<'a>,
    origin: Point,
}

impl Shapes<'_> {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Shape {
        let point = |rows: &Rows| local(rows.get(row), self.origin);
        let length = |rows: &Rows| rows.rounded::<1>(row)[0];
        let position = point(&self.positions);
        let transform = |axes: &Rows| {
            let mut columns = axes.rounded::<12>(row);
            columns[9..].copy_from_slice(&position);
            columns
        };
        match &self.kind {
            Kind::Points => position.into(),
            Kind::Spheres { radii } => Sphere::new(position, length(radii)).into(),
            Kind::Boxes { highs } => Aabb::new(position, point(highs)).into(),
            Kind::Capsules { ends, radii } => {
                Capsule::new(position, point(ends), length(radii)).into()
            }
            Kind::OrientedBoxes { axes, halves } => {
                let half = halves.rounded::<3>(row);
                Obb::from_local(Aabb::new(half.map(|it| -it), half), &transform(axes)).into()
            }
            Kind::Instances { axes, mesh } => mesh.placed(&transform(axes)).into(),
        }
    }

    pub fn part(&self, rows: Range<usize>) -> Vec<Shape> {
        rows.map(|row| self.get(row)).collect()
    }
}
