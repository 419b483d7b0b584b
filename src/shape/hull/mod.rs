//! Convex hulls.

mod faces;
mod polytope;
mod saved;
mod wrap;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use glam::DMat3;

use self::polytope::Polytope;
use super::convex::{Convex, Core};
use super::float::magnitude;
use super::{Aabb, IntoPoint, transform};
use crate::error::{self, Error};

/// The smallest convex solid around some points. It may be flat, a segment or a point.
///
/// It is built once, and never changes. Clones share it, and so do all the shapes that are
/// [`placed`](Self::placed) from it.
///
/// ```
/// use cullet::{Hull, Ray};
/// use glam::{Affine3A, Vec3};
///
/// let base = [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0], [-1.0, 0.0, 1.0]];
/// let pyramid = Hull::new(base.into_iter().chain([[0.0, 1.0, 0.0], [0.0, 0.5, 0.0]]))?;
/// assert_eq!(pyramid.vertices().len(), 5);
///
/// let spire = pyramid.placed(&Affine3A::from_scale(Vec3::new(1.0, 8.0, 1.0)).to_cols_array());
/// assert_eq!(Ray::new([0.5, 9.0, 0.0], [0.0, -1.0, 0.0]).hit(spire), Some(5.0));
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone)]
pub struct Hull(Arc<Polytope>);

impl Hull {
    /// The most vertices that a hull has. Points inside it, or on a face or an edge, do not count.
    pub const MAX_VERTICES: usize = 4096;

    /// The hull of any number of `points`, in any order, repeated or not. It is exact: each of them
    /// lies in it or on it. 2D points lie at `z = 0`, and make a polygon.
    ///
    /// Finding its faces takes time that grows with the square of its vertices, so build it once
    /// and [place](Self::placed) it many times.
    ///
    /// # Errors
    ///
    /// If there are no points, one is not finite, or the hull has too many vertices.
    pub fn new<D>(points: impl IntoIterator<Item = impl IntoPoint<D>>) -> Result<Self, Error> {
        Self::of_points(
            points.into_iter().map(|point| point.into_point().map(|v| v + 0.0)).collect(),
        )
    }

    fn of_points(points: Vec<[f32; 3]>) -> Result<Self, Error> {
        error::finite("point", points.as_flattened())?;
        Ok(Self(Arc::new(Polytope::new(wrap::wrap(points)?))))
    }

    /// The points that are its corners, in ascending order.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.0.vertices
    }

    /// The hull under an affine transform, given as the columns x, y, z and translation. Scale may
    /// be uneven, negative or zero, and there may be shear. Unchecked: with a transform that is not
    /// finite it is harmless and matches nothing.
    pub fn placed(&self, transform: &[f32; 12]) -> PlacedHull {
        let mut placed =
            PlacedHull { hull: self.clone(), transform: *transform, bounds: Aabb::EMPTY };
        if error::finite("transform", transform).is_ok() {
            placed.bounds = placed.core().bounds();
        }
        placed
    }
}

/// Compares the vertices.
impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.vertices() == other.vertices()
    }
}

impl fmt::Debug for Hull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Hull").field(&self.vertices()).finish()
    }
}

/// A [`Hull`] in the world, made by [`Hull::placed`].
#[derive(Clone, PartialEq)]
pub struct PlacedHull {
    hull: Hull,
    transform: [f32; 12],
    bounds: Aabb,
}

impl PlacedHull {
    /// The hull before the transform.
    pub fn hull(&self) -> &Hull {
        &self.hull
    }

    /// The columns x, y, z and translation.
    pub fn transform(&self) -> &[f32; 12] {
        &self.transform
    }

    pub(super) fn digest(&self) -> u64 {
        self.hull.0.digest
    }

    /// Whether the transform is finite.
    pub fn is_valid(&self) -> bool {
        self.bounds.is_valid()
    }

    /// The smallest box that holds it but for rounding, or [`Aabb::EMPTY`] if it is invalid.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}

/// The hull where its points were given.
impl From<&Hull> for PlacedHull {
    fn from(hull: &Hull) -> Self {
        hull.placed(&transform::IDENTITY)
    }
}

impl fmt::Debug for PlacedHull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlacedHull")
            .field("hull", &self.hull)
            .field("transform", &self.transform)
            .finish()
    }
}

impl Convex for PlacedHull {
    fn is_valid(&self) -> bool {
        self.is_valid()
    }

    fn bounds(&self) -> Aabb {
        self.bounds
    }

    #[inline(always)]
    fn core(&self) -> Core<'_> {
        let ([x, y, z, shift], unit) = (transform::columns(&self.transform), &*self.hull.0);
        let (linear, half) = (DMat3::from_cols(x, y, z), unit.half_size);
        let terms = magnitude(shift) + magnitude(linear.abs() * unit.middle.abs());
        Core {
            terms,
            cloud: Some(&unit.scaled),
            ..Core::new(unit, shift + linear * unit.middle, [x * half.x, y * half.y, z * half.z])
        }
    }
}
