//! A scene or a mesh with its origin.

use cullet::{Aabb, Mesh, Queries, Query, Scene};
use numpy::PyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Point, world};
use crate::pieces::Column;
use crate::refused;

pub enum Contents {
    Scene(Box<Scene>),
    Mesh(Mesh),
}

/// It never changes: an edit makes another. So any number of threads can use it without a lock.
#[pyclass(frozen, module = "cullet._native")]
pub struct Index {
    pub contents: Contents,
    /// The caller's coordinates of the contents' zero.
    #[pyo3(get)]
    pub origin: Point,
}

impl Index {
    pub fn of_scene(scene: Scene, origin: Point) -> Self {
        Self { contents: Contents::Scene(Box::new(scene)), origin }
    }

    pub fn query(&self) -> Query<'_> {
        match &self.contents {
            Contents::Scene(scene) => scene.query(),
            Contents::Mesh(mesh) => mesh.query(),
        }
    }

    pub fn scene(&self) -> PyResult<&Scene> {
        match &self.contents {
            Contents::Scene(scene) => Ok(scene),
            Contents::Mesh(_) => Err(PyTypeError::new_err("a Scene is needed, not a Mesh")),
        }
    }

    pub fn mesh(&self) -> PyResult<&Mesh> {
        match &self.contents {
            Contents::Mesh(mesh) => Ok(mesh),
            Contents::Scene(_) => Err(PyTypeError::new_err("a Mesh is needed, not a Scene")),
        }
    }

    /// A copy of the scene, as seen from `origin`.
    pub fn scene_around(&self, origin: Point) -> PyResult<Scene> {
        let mut scene = self.scene()?.clone();
        let mut rest: Point = std::array::from_fn(|axis| self.origin[axis] - origin[axis]);
        // One `f32` cannot hold the offset. The scene remembers what the first shift rounds away.
        for _ in 0..2 {
            let step = rest.map(|it| it as f32);
            if step != [0.0; 3] {
                scene.shift(step).map_err(refused)?;
            }
            rest = world(step.map(|it| -it), rest);
        }
        Ok(scene)
    }

    /// The corners of the box around all that is valid, in the caller's coordinates.
    pub fn corners(&self) -> Option<[Point; 2]> {
        let bounds: Aabb = match &self.contents {
            Contents::Scene(scene) => scene.bounds(),
            Contents::Mesh(mesh) => mesh.bounds(),
        };
        bounds.is_valid().then(|| [bounds.min, bounds.max].map(|it| world(it, self.origin)))
    }
}

#[pymethods]
impl Index {
    pub fn count(&self) -> usize {
        match &self.contents {
            Contents::Scene(scene) => scene.len(),
            Contents::Mesh(mesh) => mesh.len(),
        }
    }

    fn bounds(&self, py: Python) -> Option<[Point; 2]> {
        py.detach(|| self.corners())
    }

    fn has(&self, id: u32) -> PyResult<bool> {
        Ok(self.scene()?.contains(id))
    }

    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        let scene = self.scene()?;
        Ok(PyArray1::from_vec(py, py.detach(|| scene.iter().map(|(id, _)| id.into()).collect())))
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = py.detach(|| match &self.contents {
            Contents::Scene(scene) => scene.to_bytes(),
            Contents::Mesh(mesh) => mesh.to_bytes(),
        });
        // Unlike `new`, this reports a lack of memory as an error.
        PyBytes::new_with(py, bytes.len(), |out| {
            out.copy_from_slice(&bytes);
            Ok(())
        })
    }
}

#[pyfunction]
pub fn load(py: Python, data: &[u8], origin: Point, is_mesh: bool) -> PyResult<Index> {
    let contents = py.detach(|| match is_mesh {
        true => Mesh::from_bytes(data).map(Contents::Mesh),
        false => Scene::from_bytes(data).map(|scene| Contents::Scene(Box::new(scene))),
    });
    Ok(Index { contents: contents.map_err(refused)?, origin })
}
