//! What hides other things.

use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::DVec3;

use super::float::{ROUNDING, magnitude, wide};
use super::{Aabb, Shape};
use crate::error::{self, Error};

/// What cannot be seen through: any [`Shape`], or a convex polygon. It stands in
/// for an object in [occlusion culling](crate::View::with_occlusion), so keep it inside what is
/// drawn. An invalid shape hides nothing. A mesh or a height field hides with all its triangles,
/// from both sides.
///
/// ```
/// use cullet::{Aabb, Occluder, Scene};
///
/// let (mut scene, house) = (Scene::new(), Aabb::new([0.0; 3], [8.0, 9.0, 8.0]));
/// let mut edit = scene.edit();
/// edit.extend([(1, house), (2, house)]);
/// edit.set_occluder(1, Aabb::new([0.5, 0.0, 0.5], [7.5, 6.0, 7.5])); // under the roof
/// edit.set_occluder(2, Occluder::polygon([[0.0, 6.0, 4.0], [8.0, 6.0, 4.0], [4.0, 9.0, 4.0]])?);
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Occluder(pub(crate) Solid);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Solid {
    Shape(Shape),
    Polygon(Arc<Polygon>),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Polygon {
    /// Anticlockwise around the normal.
    pub corners: Vec<DVec3>,
    /// Of unit length.
    pub normal: DVec3,
    /// No corner is farther than this from the plane through the first.
    pub thickness: f64,
    bounds: Aabb,
}

impl Occluder {
    /// The most corners that a polygon has.
    pub const MAX_CORNERS: usize = 64;

    /// A flat, convex polygon, which hides from both sides. Its corners may run either way, and the
    /// last may repeat the first.
    ///
    /// # Errors
    ///
    /// If a corner is not finite, there are too many, or they enclose no area. Also if the polygon
    /// is concave or bent by more than a ten-thousandth of its size, and the rounding of its
    /// corners.
    pub fn polygon(corners: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> Result<Self, Error> {
        let given: Vec<[f32; 3]> =
            corners.into_iter().take(Self::MAX_CORNERS + 1).map(Into::into).collect();
        if given.len() > Self::MAX_CORNERS {
            return Err(Error::TooMany { what: "corners", limit: Self::MAX_CORNERS });
        }
        error::finite("corner", given.as_flattened())?;
        let bounds = given.iter().fold(Aabb::EMPTY, |all, &at| all.union(&Aabb::new(at, at)));
        let mut corners: Vec<DVec3> = given.into_iter().map(wide).collect();
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }

        let first = corners.first().copied().unwrap_or_default();
        let area: DVec3 = edges(&corners).map(|[a, b]| (a - first).cross(b - first)).sum();
        let normal =
            area.try_normalize().ok_or(Error::Degenerate("the corners enclose no area"))?;
        let (low, high) = (wide(bounds.min), wide(bounds.max));
        let rounding = 8.0 * f64::from(ROUNDING) * magnitude(low.abs().max(high.abs()));
        let play = 1e-4 * low.distance(high) + rounding;
        let thickness = corners.iter().map(|&at| normal.dot(at - first).abs()).fold(0.0, f64::max);
        if thickness > play {
            return Err(Error::Degenerate("the polygon is not flat"));
        }
        let bounds_all = |[a, b]: [DVec3; 2]| {
            let inwards = normal.cross(b - a).normalize_or_zero();
            corners.iter().all(|&corner| inwards.dot(corner - a) >= -play)
        };
        if !edges(&corners).all(bounds_all) {
            return Err(Error::Degenerate("the polygon is not convex"));
        }
        Ok(Self(Solid::Polygon(Arc::new(Polygon { corners, normal, thickness, bounds }))))
    }

    /// An axis-aligned box that holds it, or [`Aabb::EMPTY`] if it is invalid.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds()
    }
}

impl Solid {
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Shape(shape) => shape.bounds(),
            Self::Polygon(polygon) => polygon.bounds,
        }
    }
}

/// Each corner, and the next.
pub(crate) fn edges(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

impl From<Shape> for Occluder {
    #[inline]
    fn from(shape: Shape) -> Self {
        Self(Solid::Shape(shape))
    }
}
