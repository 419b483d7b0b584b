//! Meshes of any triangles.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::geometry::{Geometry, Store};
use super::soup::Soup;
use super::{PlacedMesh, Surface};
use crate::error::{self, Error};
use crate::shape::float::three;
use crate::shape::{Aabb, Triangle};
use crate::threads::{Jobs, Threads};

/// A surface of triangles, which is met from both sides and has no thickness.
///
/// It is built once. Clones share it, and so do all the shapes that are [`placed`](Self::placed)
/// from it. On its own it has all the [`Queries`](crate::Queries), with the indices of its
/// triangles as ids.
///
/// ```
/// use cullet::{Mesh, Queries, Ray, Scene};
/// use glam::{Affine3A, Vec3};
///
/// let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 4.0], [4.0, 0.0, 0.0]];
/// let floor = Mesh::new(&corners, &[[0u16, 1, 2], [0, 2, 3]])?;
/// let ray = Ray::new([3.0, 9.0, 1.0], [0.0, -1.0, 0.0]);
/// assert_eq!(floor.cast(&ray).map(|hit| (hit.id, hit.t)), Some((1, 9.0)));
///
/// let upstairs = floor.placed(&Affine3A::from_translation(Vec3::Y * 3.0).to_cols_array());
/// let house: Scene = [(7, upstairs)].into_iter().collect();
/// let hit = house.cast_surface(&ray).unwrap();
/// assert_eq!((hit.id, hit.t, hit.triangle.unwrap().index), (7, 6.0, 1));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Mesh(pub(crate) Arc<Geometry>);

impl Mesh {
    /// The most triangles that a mesh has: 2²⁶, or about 67 million.
    pub const MAX_TRIANGLES: usize = 1 << 26;

    /// A mesh of `triangles`, each of which is three `u16` or `u32` indices into `vertices`. Their
    /// corners go anticlockwise as seen from the front. They may be degenerate or repeated, and
    /// need not share vertices. `as_chunks().0` turns a flat list of indices into triangles.
    ///
    /// # Errors
    ///
    /// If a vertex is not finite, an index is out of range, or there are too many triangles.
    pub fn new<V, I>(vertices: &[V], triangles: &[[I; 3]]) -> Result<Self, Error>
    where
        V: Copy + Into<[f32; 3]>,
        I: Copy + Into<u32>,
    {
        Self::build(vertices, triangles, Threads::One)
    }

    /// [`new`](Self::new), on the current rayon pool. The mesh is the same.
    #[cfg(feature = "parallel")]
    pub fn new_parallel<V, I>(vertices: &[V], triangles: &[[I; 3]]) -> Result<Self, Error>
    where
        V: Copy + Into<[f32; 3]>,
        I: Copy + Into<u32>,
    {
        Self::build(vertices, triangles, Threads::Pool)
    }

    /// [`new`](Self::new), with an engine's own scheduler, which is handed [`Jobs`]. The mesh is
    /// the same.
    pub fn new_with_scheduler<V, I>(
        vertices: &[V],
        triangles: &[[I; 3]],
        schedule: &(dyn Fn(Jobs) + Sync),
    ) -> Result<Self, Error>
    where
        V: Copy + Into<[f32; 3]>,
        I: Copy + Into<u32>,
    {
        Self::build(vertices, triangles, Threads::Scheduler(schedule))
    }

    fn build(
        vertices: &[impl Copy + Into<[f32; 3]>],
        triangles: &[[impl Copy + Into<u32>; 3]],
        threads: Threads,
    ) -> Result<Self, Error> {
        if triangles.len() > Self::MAX_TRIANGLES {
            return Err(Error::TooMany { what: "triangles", limit: Self::MAX_TRIANGLES });
        }
        let triangles: Vec<_> =
            triangles.iter().map(|corners| three(|k| corners[k].into())).collect();
        Self::of_arrays(&arrays(vertices), &triangles, threads)
    }

    fn of_arrays(
        vertices: &[[f32; 3]],
        triangles: &[[u32; 3]],
        threads: Threads,
    ) -> Result<Self, Error> {
        Ok(Self(Arc::new(Geometry::new(Store::Soup(Soup::new(vertices, triangles, threads)?)))))
    }

    /// Moves the vertices, for a mesh that deforms. That is several times as fast as building it
    /// anew, but queries slow down if triangles that were neighbours drift far apart.
    ///
    /// Clones and placed shapes keep the old mesh, so [`set`](crate::Edit::set) its objects again.
    ///
    /// # Errors
    ///
    /// If a vertex is not finite, or there are not as many as it was built from. It then stays as
    /// it was.
    pub fn refit(&mut self, vertices: &[impl Copy + Into<[f32; 3]>]) -> Result<(), Error> {
        self.refit_to_arrays(&arrays(vertices))
    }

    fn refit_to_arrays(&mut self, vertices: &[[f32; 3]]) -> Result<(), Error> {
        self.soup().check_vertices(vertices)?;
        self.edit(|soup| soup.fit(vertices));
        Ok(())
    }

    /// Gives each triangle a mask of up to 32 layers, for
    /// [`triangle_layers`](crate::Query::triangle_layers). Until then all have mask `1`. Clones and
    /// placed shapes keep the old ones.
    ///
    /// # Errors
    ///
    /// If there is not one mask for each triangle.
    pub fn set_layers(&mut self, layers: &[u32]) -> Result<(), Error> {
        error::length_is("masks", layers.len(), self.len())?;
        self.edit(|soup| soup.layers = layers.to_vec());
        Ok(())
    }

    fn soup(&self) -> &Soup {
        let Store::Soup(soup) = &self.0.store else { unreachable!("it is a mesh") };
        soup
    }

    fn edit(&mut self, change: impl FnOnce(&mut Soup)) {
        Arc::make_mut(&mut self.0).edit(|store| match store {
            Store::Soup(soup) => change(soup),
            Store::Grid(_) => unreachable!("it is a mesh"),
        });
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no triangles. It is then an invalid shape, which matches nothing.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The triangle with that index, if there is one.
    pub fn triangle(&self, index: u32) -> Option<Triangle> {
        self.0.triangle(index)
    }

    /// The smallest box that holds its triangles, or [`Aabb::EMPTY`] if it has none.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    /// The bytes of memory that it and its clones take together.
    pub fn heap_size(&self) -> usize {
        self.0.bytes()
    }

    /// The mesh under an affine transform, given as the columns x, y, z and translation. Scale may
    /// be uneven, negative or zero, and there may be shear. A mirror leaves the fronts of the
    /// triangles on the outside. Unchecked: with a transform that is not finite it is harmless and
    /// matches nothing.
    pub fn placed(&self, transform: &[f32; 12]) -> PlacedMesh {
        PlacedMesh::new(self.0.clone(), transform)
    }

    /// Whether `point` is inside the mesh or on it. One that is not finite is not.
    ///
    /// The first call on a mesh checks that it is closed, which takes about as long as building it.
    /// Closed parts may overlap, and one that faces inwards within another is a hollow.
    ///
    /// # Errors
    ///
    /// If it is not closed: each edge must have an even number of triangles, whose corners are the
    /// same points. Repeated triangles count once.
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> Result<bool, Error> {
        Surface::alone(&self.0).contains(point.into())
    }

    /// The distance from `point` to the nearest triangle, negative if the mesh
    /// [`contains`](Self::contains) it.
    ///
    /// # Errors
    ///
    /// If the mesh is not closed or has no triangles, or the point is not finite.
    pub fn signed_distance(&self, point: impl Into<[f32; 3]>) -> Result<f32, Error> {
        Surface::alone(&self.0).signed_distance(point.into())
    }
}

fn arrays(vertices: &[impl Copy + Into<[f32; 3]>]) -> Vec<[f32; 3]> {
    vertices.iter().map(|&vertex| vertex.into()).collect()
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh")
            .field("triangles", &self.len())
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}
