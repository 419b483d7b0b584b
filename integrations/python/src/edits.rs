//! Making meshes, and making scenes from scenes.

use cullet::{Mesh, Scene};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Point, Table, local};
use crate::index::{Contents, Index};
use crate::pieces::reserve;
use crate::refused;
use crate::shapes::Batch;
use crate::threads::Settings;

#[pyfunction]
pub fn empty_scene(origin: Point) -> Index {
    Index::of_scene(Scene::new(), origin)
}

#[pyfunction]
pub fn new_mesh(
    py: Python,
    vertices: Table,
    faces: PyReadonlyArray1<u32>,
    origin: Point,
    settings: Settings,
) -> PyResult<Index> {
    let (rows, faces) = (vertices.rows(), faces.as_slice()?.as_chunks().0);
    py.detach(|| {
        let mut vertices = reserve(rows.len())?;
        vertices.extend((0..rows.len()).map(|row| local(rows.get(row), origin)));
        let mesh = Mesh::new_with_scheduler(&vertices, faces, &settings.scheduler());
        Ok(Index { contents: Contents::Mesh(mesh.map_err(refused)?), origin })
    })
}

#[pyfunction]
pub fn with_objects(
    py: Python,
    index: &Index,
    ids: PyReadonlyArray1<u32>,
    shapes: Batch,
    origin: Point,
    settings: Settings,
) -> PyResult<Index> {
    let (ids, shapes) = (ids.as_slice()?, shapes.around(origin)?);
    py.detach(|| {
        let mut scene = index.scene_around(origin)?;
        let room = Scene::MAX_LEN - scene.len();
        if ids.len() > room && ids.iter().filter(|&&id| !scene.contains(id)).count() > room {
            let limit = Scene::MAX_LEN;
            return Err(PyValueError::new_err(format!("a scene holds at most {limit} objects")));
        }
        let objects = ids.iter().enumerate().map(|(row, &id)| (id, shapes.get(row)));
        scene.edit().scheduler(&settings.scheduler()).extend(objects);
        Ok(Index::of_scene(scene, origin))
    })
}

#[pyfunction]
pub fn without_objects(
    py: Python,
    index: &Index,
    ids: PyReadonlyArray1<u32>,
    settings: Settings,
) -> PyResult<Index> {
    let ids = ids.as_slice()?;
    py.detach(|| {
        let mut scene = index.scene()?.clone();
        scene.edit().scheduler(&settings.scheduler()).remove_each(ids.iter().copied());
        Ok(Index::of_scene(scene, index.origin))
    })
}
