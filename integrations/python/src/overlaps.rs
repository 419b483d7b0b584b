//! What touches what: overlaps, culling, pairs and contacts.

use cullet::{
    Error, Frustum, Ids, Lists, Manifold, Manifolds, PairFinder, PairOptions, Plane, Queries,
};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Out, Point, take, world};
use crate::index::Index;
use crate::pieces::{Column, Pieces, longest_part, reserve, too_large};
use crate::refused;
use crate::shapes::Batch;
use crate::threads::{LONGEST_PART, Settings};

#[pyfunction]
pub fn overlap<'py>(
    py: Python<'py>,
    index: &Index,
    shapes: Batch,
    mut counts: Out<i64>,
    settings: Settings,
) -> PyResult<Column<'py, i64>> {
    let (shapes, mut rest) = (shapes.around(index.origin)?, counts.as_slice_mut()?);
    let (pieces, claim) = (Pieces::new(settings, 8), |count| take(&mut rest, count));
    settings.share(py, [shapes.len(), longest_part(index.count())], claim, |rows, counts| {
        let mut lists = Lists::new();
        index.query().sorted().overlap_each(&shapes.part(rows.clone()), &mut lists);
        lists.iter().zip(counts).for_each(|(ids, count)| *count = ids.len() as i64);
        pieces.add(rows.start, lists.as_flattened())
    })?;
    pieces.column(py, |id| [id.into()])
}

/// Each plane has a unit normal, and keeps the side where `normal · p + w` is positive.
#[pyfunction]
pub fn cull<'py>(
    py: Python<'py>,
    index: &Index,
    planes: Vec<[f64; 4]>,
) -> PyResult<Column<'py, i64>> {
    let [x, y, z] = index.origin;
    let plane = |[a, b, c, w]: [f64; 4]| {
        Plane::new([a as f32, b as f32, c as f32], -(a * x + b * y + c * z + w) as f32)
    };
    let planes: Vec<_> = planes.into_iter().map(plane).collect();
    let frustum = Frustum::from_planes(&planes).map_err(refused)?;
    let ids = py.detach(|| {
        let mut ids = Ids::new();
        index.query().sorted().cull(&frustum, &mut ids);
        ids.iter().map(|&id| id.into()).collect()
    });
    Ok(PyArray1::from_vec(py, ids))
}

#[pyfunction]
pub fn pairs<'py>(
    py: Python<'py>,
    index: &Index,
    other: Option<&Index>,
    distance: f32,
    settings: Settings,
) -> PyResult<Column<'py, i64>> {
    /// In the finder, in its threads' lists and in the result.
    const PAIR_BYTES: usize = 8 + 24 + 16;
    let found = py.detach(|| {
        let (scene, schedule) = (index.scene()?, settings.scheduler());
        let options = PairOptions::new()
            .contact_distance(distance)
            .limit(settings.max_bytes / PAIR_BYTES)
            .scheduler(&schedule);
        let mut finder = PairFinder::new();
        let pairs = match other {
            Some(other) => finder.find((scene, &other.scene_around(index.origin)?), &options),
            None => finder.find(scene, &options),
        };
        let pairs = pairs.map_err(|error| match error {
            Error::TooMany { .. } => too_large(settings.max_bytes),
            error => refused(error),
        })?;
        let mut found = reserve(2 * pairs.len())?;
        found.extend(pairs.as_flattened().iter().map(|&id| i64::from(id)));
        PyResult::Ok(found)
    })?;
    Ok(PyArray1::from_vec(py, found))
}

/// One point of a manifold.
#[derive(Clone, Copy)]
struct Touch {
    pair: [i64; 2],
    triangle: Option<u32>,
    point: [f32; 3],
    normal: [f32; 3],
    depth: f32,
}

/// What a [`Touch`] takes in [`Touches`].
const TOUCH_BYTES: usize = 80;

/// A column for each field of [`Touch`].
type Touches<'py> =
    (Column<'py, i64>, Column<'py, i64>, Column<'py, f64>, Column<'py, f64>, Column<'py, f64>);

fn touches(manifold: &Manifold, first: i64) -> impl Iterator<Item = Touch> {
    manifold.points().iter().map(move |contact| Touch {
        pair: [first, manifold.ids[1].into()],
        triangle: manifold.triangle(),
        point: contact.point,
        normal: manifold.normal,
        depth: contact.depth,
    })
}

fn columns<'py>(py: Python<'py>, pieces: &Pieces<Touch>, origin: Point) -> PyResult<Touches<'py>> {
    Ok((
        pieces.column(py, |touch| touch.pair)?,
        pieces.column(py, |touch| [touch.triangle.map_or(-1, i64::from)])?,
        pieces.column(py, |touch| world(touch.point, origin))?,
        pieces.column(py, |touch| touch.normal.map(f64::from))?,
        pieces.column(py, |touch| [touch.depth.into()])?,
    ))
}

#[pyfunction]
pub fn contacts<'py>(
    py: Python<'py>,
    index: &Index,
    shapes: Batch,
    margin: f32,
    settings: Settings,
) -> PyResult<Touches<'py>> {
    let (shapes, pieces) = (shapes.around(index.origin)?, Pieces::new(settings, TOUCH_BYTES));
    settings.share(py, [shapes.len(), LONGEST_PART], drop, |rows, ()| {
        let (mut manifolds, mut found) = (Manifolds::new(), Vec::new());
        for row in rows {
            index.query().sorted().contacts(shapes.get(row), margin, &mut manifolds);
            found.clear();
            found.extend(manifolds.iter().flat_map(|manifold| touches(manifold, row as i64)));
            pieces.add(row, &found)?;
        }
        Ok(())
    })?;
    columns(py, &pieces, index.origin)
}

#[pyfunction]
pub fn contacts_of<'py>(
    py: Python<'py>,
    index: &Index,
    pairs: PyReadonlyArray1<u32>,
    margin: f32,
    settings: Settings,
) -> PyResult<Touches<'py>> {
    let (pairs, pieces) = (pairs.as_slice()?.as_chunks().0, Pieces::new(settings, TOUCH_BYTES));
    settings.share(py, [pairs.len(), LONGEST_PART], drop, |rows, ()| {
        let mut manifolds = Manifolds::new();
        index.query().contacts_of(&pairs[rows.clone()], margin, &mut manifolds);
        let found = manifolds.iter().flat_map(|it| touches(it, it.ids[0].into()));
        pieces.add(rows.start, &found.collect::<Vec<_>>())
    })?;
    columns(py, &pieces, index.origin)
}
