//! Rays and sweeps.

use std::array::from_fn;
use std::ops::Range;

use cullet::{Lists, Queries, Ray, Sweep};
use pyo3::prelude::*;

use crate::arrays::{HitArrays, Out, Point, Rows, Table, local, take};
use crate::index::Index;
use crate::pieces::{Column, Pieces, longest_part};
use crate::shapes::Batch;
use crate::threads::{LONGEST_PART, Settings};

/// Origins, directions and the greatest `t` of each ray.
#[derive(FromPyObject)]
pub struct RayTables<'py>(Table<'py>, Table<'py>, Table<'py>);

struct Rays<'a> {
    starts: Rows<'a>,
    directions: Rows<'a>,
    ends: Rows<'a>,
    origin: Point,
    /// The centre of the contents' bounds, and their diagonal.
    center: Point,
    size: f64,
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl<'a> Rays<'a> {
    fn new(py: Python, tables: &'a RayTables, index: &Index) -> Self {
        let [low, high] = py.detach(|| index.corners()).unwrap_or([[f64::NAN; 3]; 2]);
        let diagonal = from_fn(|axis| high[axis] - low[axis]);
        Self {
            starts: tables.0.rows(),
            directions: tables.1.rows(),
            ends: tables.2.rows(),
            origin: index.origin,
            center: from_fn(|axis| low[axis] + diagonal[axis] / 2.0),
            size: dot(diagonal, diagonal).sqrt(),
        }
    }

    /// A ray, and the `t` that it has skipped. One from afar is first brought near in `f64`, since
    /// rounding its start and its direction would make it pass to the side.
    fn get(&self, row: usize) -> (Ray, f64) {
        let (mut start, direction) = (self.starts.get(row), self.directions.get(row));
        let ahead = dot(from_fn(|axis| self.center[axis] - start[axis]), direction);
        let (square, mut skipped) = (dot(direction, direction), 0.0);
        // This is false if the bounds are empty or without end.
        if ahead > 0.0 && ahead * ahead > 16.0 * self.size * self.size * square && self.size > 0.0 {
            skipped = ahead / square - self.size / square.sqrt();
            start = from_fn(|axis| start[axis] + skipped * direction[axis]);
        }
        let ray = Ray::new(local(start, self.origin), direction.map(|it| it as f32));
        (ray.with_t_max((self.ends.get::<1>(row)[0] - skipped) as f32), skipped)
    }

    fn part(&self, rows: Range<usize>) -> (Vec<Ray>, Vec<f64>) {
        rows.map(|row| self.get(row)).unzip()
    }
}

#[pyfunction]
pub fn cast(
    py: Python,
    index: &Index,
    rays: RayTables,
    mut out: HitArrays,
    settings: Settings,
) -> PyResult<()> {
    let (rays, mut slots) = (Rays::new(py, &rays, index), out.slots()?);
    let claim = |count| slots.take(count);
    settings.share(py, [rays.starts.len(), LONGEST_PART], claim, |rows, mut slots| {
        let ((rays, skipped), mut hits) = (rays.part(rows), Vec::new());
        index.query().cast_surface_each(&rays, &mut hits);
        slots.fill(&hits, index.origin);
        slots.t.iter_mut().zip(skipped).for_each(|(t, skipped)| *t += skipped);
        Ok(())
    })
}

#[pyfunction]
pub fn cast_any(
    py: Python,
    index: &Index,
    rays: RayTables,
    mut out: Out<bool>,
    settings: Settings,
) -> PyResult<()> {
    let (rays, mut rest) = (Rays::new(py, &rays, index), out.as_slice_mut()?);
    let claim = |count| take(&mut rest, count);
    settings.share(py, [rays.starts.len(), LONGEST_PART], claim, |rows, out| {
        let mut blocked = Vec::new();
        index.query().cast_any_each(&rays.part(rows).0, &mut blocked);
        out.copy_from_slice(&blocked);
        Ok(())
    })
}

#[pyfunction]
pub fn cast_all<'py>(
    py: Python<'py>,
    index: &Index,
    rays: RayTables,
    mut counts: Out<i64>,
    settings: Settings,
) -> PyResult<(Column<'py, f64>, Column<'py, i64>)> {
    let (rays, mut rest) = (Rays::new(py, &rays, index), counts.as_slice_mut()?);
    let (pieces, claim) = (Pieces::new(settings, 16), |count| take(&mut rest, count));
    settings.share(
        py,
        [rays.starts.len(), longest_part(index.count())],
        claim,
        |rows, counts| {
            let ((rays, skipped), mut lists) = (rays.part(rows.clone()), Lists::new());
            index.query().sorted().crossings().cast_all_each(&rays, &mut lists);
            let mut found = Vec::new();
            for ((hits, skipped), count) in lists.iter().zip(skipped).zip(counts) {
                *count = hits.len() as i64;
                found.extend(hits.iter().map(|hit| (f64::from(hit.t) + skipped, hit.id)));
            }
            pieces.add(rows.start, &found)
        },
    )?;
    Ok((pieces.column(py, |(t, _)| [t])?, pieces.column(py, |(_, id)| [id.into()])?))
}

#[pyfunction]
pub fn sweep(
    py: Python,
    index: &Index,
    shapes: Batch,
    motions: Table,
    mut out: HitArrays,
    settings: Settings,
) -> PyResult<()> {
    let (shapes, motions, mut slots) = (shapes.around(index.origin)?, motions.rows(), out.slots()?);
    let claim = |count| slots.take(count);
    settings.share(py, [shapes.len(), LONGEST_PART], claim, |rows, mut slots| {
        let sweep = |row| Sweep::new(shapes.get(row), motions.rounded::<3>(row));
        let (sweeps, mut hits): (Vec<_>, _) = (rows.map(sweep).collect(), Vec::new());
        index.query().cast_surface_each(&sweeps, &mut hits);
        slots.fill(&hits, index.origin);
        Ok(())
    })
}
