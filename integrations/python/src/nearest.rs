//! Neighbours, closest points, and what lies inside a mesh.

use cullet::{Lists, Queries};
use pyo3::prelude::*;

use crate::arrays::{HitArrays, Out, Table, local, take};
use crate::index::Index;
use crate::refused;
use crate::shapes::Batch;
use crate::threads::{LONGEST_PART, Settings};

#[pyfunction]
pub fn nearest(
    py: Python,
    index: &Index,
    shapes: Batch,
    k: usize,
    within: f32,
    mut out: (Out<f64>, Out<i64>),
    settings: Settings,
) -> PyResult<()> {
    let shapes = shapes.around(index.origin)?;
    let (mut distances, mut ids) = (out.0.as_slice_mut()?, out.1.as_slice_mut()?);
    let claim = |count| (take(&mut distances, count * k), take(&mut ids, count * k));
    settings.share(py, [shapes.len(), (1 << 16) / k.max(1)], claim, |rows, (distances, ids)| {
        let mut lists = Lists::new();
        index.query().nearest_each(&shapes.part(rows), k.min(index.count()), within, &mut lists);
        for (row, hits) in lists.iter().enumerate() {
            let slots = distances[row * k..][..k].iter_mut().zip(&mut ids[row * k..]);
            for (rank, (distance, id)) in slots.enumerate() {
                (*distance, *id) =
                    hits.get(rank).map_or((f64::INFINITY, -1), |hit| (hit.t.into(), hit.id.into()));
            }
        }
        Ok(())
    })
}

#[pyfunction]
pub fn closest(
    py: Python,
    index: &Index,
    shapes: Batch,
    within: f32,
    mut out: HitArrays,
    settings: Settings,
) -> PyResult<()> {
    let (shapes, mut slots) = (shapes.around(index.origin)?, out.slots()?);
    let claim = |count| slots.take(count);
    settings.share(py, [shapes.len(), LONGEST_PART], claim, |rows, mut slots| {
        let mut hits = Vec::new();
        index.query().nearest_surface_each(&shapes.part(rows), within, &mut hits);
        slots.fill(&hits, index.origin);
        Ok(())
    })
}

#[pyfunction]
pub fn contains(
    py: Python,
    index: &Index,
    points: Table,
    mut out: Out<bool>,
    settings: Settings,
) -> PyResult<()> {
    let (mesh, points, mut rest) = (index.mesh()?, points.rows(), out.as_slice_mut()?);
    let claim = |count| take(&mut rest, count);
    settings.share(py, [points.len(), LONGEST_PART], claim, |rows, out| {
        for (row, inside) in rows.zip(out) {
            *inside = mesh.contains(local(points.get(row), index.origin)).map_err(refused)?;
        }
        Ok(())
    })
}

/// The distances are found as a batch, which is faster than `Mesh::signed_distance` in a loop.
#[pyfunction]
pub fn signed_distance(
    py: Python,
    index: &Index,
    points: Table,
    mut out: Out<f64>,
    settings: Settings,
) -> PyResult<()> {
    let (mesh, points, mut rest) = (index.mesh()?, points.rows(), out.as_slice_mut()?);
    let claim = |count| take(&mut rest, count);
    settings.share(py, [points.len(), LONGEST_PART], claim, |rows, out| {
        let points: Vec<_> = rows.map(|row| local(points.get(row), index.origin)).collect();
        let mut hits = Vec::new();
        mesh.nearest_surface_each(&points, f32::INFINITY, &mut hits);
        for ((point, hit), out) in points.into_iter().zip(hits).zip(out) {
            let none = if point.iter().any(|it| it.is_nan()) { f64::NAN } else { f64::INFINITY };
            let distance = hit.map_or(none, |hit| hit.t.into());
            *out = if mesh.contains(point).map_err(refused)? { 0.0 - distance } else { distance };
        }
        Ok(())
    })
}
