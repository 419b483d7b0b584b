//! Instances.

use alloc::sync::Arc;
use core::fmt;

use super::geometry::{Geometry, Store};
use super::{HeightField, Mesh, Rules, Side, Surface};
use crate::error::{self, Error};
use crate::shape::{Aabb, IDENTITY};
use crate::simd::SimdLevel;

/// A [`Mesh`] or a [`HeightField`] in the world, made by their `placed`. It shares their triangles.
#[derive(Clone, PartialEq)]
pub struct PlacedMesh {
    pub(super) geometry: Arc<Geometry>,
    transform: [f32; 12],
    bounds: Aabb,
}

impl PlacedMesh {
    pub(super) fn new(geometry: Arc<Geometry>, transform: &[f32; 12]) -> Self {
        let mut placed = Self { geometry, transform: *transform, bounds: Aabb::EMPTY };
        if error::finite("transform", transform).is_ok() && placed.geometry.bounds.is_valid() {
            let root = placed.geometry.tree().owned_node(placed.geometry.tree().root());
            placed.bounds = placed.surface().place_boxes(root.children().map(|(_, aabb)| aabb));
        }
        placed
    }

    /// The same geometry under another transform.
    pub(crate) fn with_transform(&self, transform: &[f32; 12]) -> Self {
        Self::new(self.geometry.clone(), transform)
    }

    /// With all its triangles, and on its own.
    #[inline]
    pub(crate) fn surface(&self) -> Surface<'_> {
        self.seen(SimdLevel::best(), Rules::default(), None)
    }

    /// On its own.
    #[inline(always)]
    pub(crate) fn seen<'a>(
        &'a self,
        level: SimdLevel,
        rules: Rules<'a>,
        id: Option<u32>,
    ) -> Surface<'a> {
        let transform = Some(&self.transform).filter(|&it| *it != IDENTITY);
        Surface {
            geometry: &self.geometry,
            transform,
            level,
            rules,
            id,
            around: None,
            side: Side::EITHER,
        }
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    pub(crate) fn digest(&self) -> u64 {
        self.geometry.digest
    }

    /// The mesh before the transform, if it was placed from one.
    pub fn mesh(&self) -> Option<Mesh> {
        matches!(self.geometry.store, Store::Soup(_)).then(|| Mesh(self.geometry.clone()))
    }

    /// The height field before the transform, if it was placed from one.
    pub fn height_field(&self) -> Option<HeightField> {
        matches!(self.geometry.store, Store::Grid(_)).then(|| HeightField(self.geometry.clone()))
    }

    /// The columns x, y, z and translation.
    pub fn transform(&self) -> &[f32; 12] {
        &self.transform
    }

    /// Whether the transform is finite, and there is a triangle.
    pub fn is_valid(&self) -> bool {
        self.bounds.is_valid()
    }

    /// A box that holds it, or [`Aabb::EMPTY`] if it is invalid.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// [`Mesh::contains`], for a point of the world.
    ///
    /// # Errors
    ///
    /// If it is not closed, as a height field never is, or the transform is not finite.
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> Result<bool, Error> {
        error::finite("transform", &self.transform)?;
        self.surface().contains(point.into())
    }

    /// [`Mesh::signed_distance`], in the world.
    ///
    /// # Errors
    ///
    /// If it is invalid or not closed, or the point is not finite.
    pub fn signed_distance(&self, point: impl Into<[f32; 3]>) -> Result<f32, Error> {
        error::finite("transform", &self.transform)?;
        self.surface().signed_distance(point.into())
    }
}

/// The mesh where its vertices were given.
impl From<&Mesh> for PlacedMesh {
    fn from(mesh: &Mesh) -> Self {
        mesh.placed(&IDENTITY)
    }
}

/// The field with its first sample over the origin.
impl From<&HeightField> for PlacedMesh {
    fn from(field: &HeightField) -> Self {
        field.placed(&IDENTITY)
    }
}

impl fmt::Debug for PlacedMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PlacedMesh");
        self.mesh().inspect(|mesh| _ = fields.field("mesh", mesh));
        self.height_field().inspect(|field| _ = fields.field("height_field", field));
        fields.field("transform", &self.transform).finish()
    }
}
