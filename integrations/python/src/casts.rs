//! Rays and sweeps.

use cullet::{Hit, Lists, Mesh, Queries, Ray, Sweep};
use glam::{DVec3, Vec3};
use pyo3::prelude::*;

use crate::arrays::{Found, HitArrays, HitSlots, Out, Point, Table, take};
use crate::index::{Contents, Index};
use crate::pieces::{Column, Pieces, longest_part};
use crate::rays::{RayTables, Rays};
use crate::shapes::Batch;
use crate::threads::{LONGEST_PART, Settings};

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

/// As `cast_surface_each`, but without the weights of the corners, which makes it faster.
fn cast_on_mesh(mesh: &Mesh, origin: Point, rays: &[Ray], slots: &mut HitSlots) {
    let mut hits = Vec::new();
    mesh.cast_each(rays, &mut hits);
    let hits = hits.iter().enumerate().filter_map(|(row, &hit)| Some((row, hit?)));
    // In a loop of their own, the triangles' cache misses overlap.
    let met: Vec<_> =
        hits.filter_map(|(row, hit)| Some((row, hit, mesh.triangle(hit.id)?))).collect();
    (0..rays.len()).for_each(|row| slots.set(row, Found::NOTHING));
    for (row, Hit { id, t }, triangle) in met {
        let (start, direction) = (wide(rays[row].origin), wide(rays[row].direction));
        let ([a, b, c], t) = (triangle.corners.map(wide), f64::from(t));
        let front = (b - a).cross(c - a).try_normalize();
        let normal = front.unwrap_or_else(|| direction.normalize_or(DVec3::Y));
        let mut point = start + t * direction;
        if let Some(front) = front {
            // `t` is rounded, and the point belongs on the face.
            point -= front * front.dot(point - a);
        }
        let normal = if normal.dot(direction) > 0.0 { -normal } else { normal };
        let (id, point) = (id.into(), (point + DVec3::from(origin)).into());
        slots.set(row, Found { t, id, triangle: id, point, normal: normal.into() });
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
    settings.share(py, [rays.len(), LONGEST_PART], claim, |rows, mut slots| {
        let (rays, skipped) = rays.part(rows);
        match &index.contents {
            Contents::Mesh(mesh) => cast_on_mesh(mesh, index.origin, &rays, &mut slots),
            Contents::Scene(scene) => {
                let mut hits = Vec::new();
                scene.cast_surface_each(&rays, &mut hits);
                slots.fill(&hits, index.origin);
            }
        }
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
    settings.share(py, [rays.len(), LONGEST_PART], claim, |rows, out| {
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
    settings.share(py, [rays.len(), longest_part(index.count())], claim, |rows, counts| {
        let ((rays, skipped), mut lists) = (rays.part(rows.clone()), Lists::new());
        index.query().sorted().crossings().cast_all_each(&rays, &mut lists);
        let mut found = Vec::new();
        for ((hits, skipped), count) in lists.iter().zip(skipped).zip(counts) {
            *count = hits.len() as i64;
            found.extend(hits.iter().map(|hit| (f64::from(hit.t) + skipped, hit.id)));
        }
        pieces.add(rows.start, &found)
    })?;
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
