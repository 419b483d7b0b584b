//! Planes.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::Ray;
use super::float::{SLACK, largest_first, magnitude, narrow, wide};
use crate::error::{self, Error};

/// The points `p` with `normal · p = distance`. The normal points to the positive side.
///
/// ```
/// use cullet::{Plane, Side};
///
/// let ground = Plane::new([0.0, 1.0, 0.0], 0.0);
/// assert_eq!(ground.signed_distance([3.0, 5.0, 0.0]), 5.0);
/// assert_eq!(ground.side([3.0, -2.0, 0.0]), Some(Side::Negative));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    /// At right angles to the plane. It need not be of unit length.
    pub normal: [f32; 3],
    /// From the origin to the plane, in multiples of the normal's length.
    pub distance: f32,
}

/// Where a point lies relative to a [`Plane`] or a [`Line`](super::Line).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Side {
    /// On the side that the normal points away from.
    Negative,
    /// On it, to within the rounding of `f64`.
    On,
    /// On the side that the normal points to.
    Positive,
}

const NO_NORMAL: Error = Error::Degenerate("the normal is zero");

impl Plane {
    /// The plane `normal · p = distance`, with the numbers as given. Unchecked: an invalid one has
    /// no sides, no ray hits it, and a frustum refuses it.
    #[inline]
    pub fn new(normal: impl Into<[f32; 3]>, distance: f32) -> Self {
        Self { normal: normal.into(), distance }
    }

    /// The same plane as [`new`](Self::new).
    ///
    /// # Errors
    ///
    /// If a number is not finite, or the normal is zero.
    pub fn try_new(normal: impl Into<[f32; 3]>, distance: f32) -> Result<Self, Error> {
        let normal = normal.into();
        error::finite("normal", &normal)?;
        error::finite("plane's distance", &[distance])?;
        (normal != [0.0; 3]).then_some(Self { normal, distance }).ok_or(NO_NORMAL)
    }

    /// The plane through `point` that faces along `normal`, normalised.
    ///
    /// # Errors
    ///
    /// If a number is not finite, or the normal is zero.
    pub fn from_point_normal(
        point: impl Into<[f32; 3]>,
        normal: impl Into<[f32; 3]>,
    ) -> Result<Self, Error> {
        let (point, normal) = (point.into(), Self::try_new(normal, 0.0)?.normal);
        error::finite("point", &point)?;
        Self::through(wide(point), wide(normal))
    }

    /// The plane through three points, normalised. Seen from the positive side they run
    /// anticlockwise, in right-handed coordinates.
    ///
    /// # Errors
    ///
    /// If a point is not finite, or they lie on one line.
    pub fn from_points(
        a: impl Into<[f32; 3]>,
        b: impl Into<[f32; 3]>,
        c: impl Into<[f32; 3]>,
    ) -> Result<Self, Error> {
        Self::from_polygon([a.into(), b.into(), c.into()])
    }

    /// The plane that best fits a polygon, normalised: it has Newell's normal, the sum of the
    /// edges' cross products, and passes through the mean of the points. The polygon may be
    /// concave or not quite flat. Its winding is that of [`from_points`](Self::from_points).
    ///
    /// # Errors
    ///
    /// If a point is not finite, or the polygon has no area, as with fewer than three points.
    pub fn from_polygon(
        points: impl IntoIterator<Item = impl Into<[f32; 3]>>,
    ) -> Result<Self, Error> {
        // Measuring from the first point keeps a small polygon far from the origin accurate.
        let mut first = None;
        let [mut previous, mut sum, mut normal] = [DVec3::ZERO; 3];
        let (mut count, mut noise) = (0.0, 0.0);
        for point in points {
            let point = point.into();
            error::finite("point", &point)?;
            let offset = wide(point) - *first.get_or_insert(wide(point));
            normal += previous.cross(offset);
            noise += SLACK * magnitude(previous) * magnitude(offset);
            (previous, sum, count) = (offset, sum + offset, count + 1.0);
        }
        match first {
            Some(first) if magnitude(normal) > noise => Self::through(first + sum / count, normal),
            _ => Err(Error::Degenerate("the points enclose no area")),
        }
    }

    fn through(point: DVec3, normal: DVec3) -> Result<Self, Error> {
        let unit = narrow(normal.try_normalize().ok_or(NO_NORMAL)?);
        Self::try_new(unit, wide(unit).dot(point) as f32 + 0.0)
    }

    /// The same plane with a unit normal. `None` if the normal is zero or a number, the new
    /// distance included, is not finite.
    #[must_use]
    pub fn normalized(&self) -> Option<Self> {
        let (normal, distance) = (wide(self.normal), f64::from(self.distance));
        Self::try_new(narrow(normal.try_normalize()?), (distance / normal.length()) as f32).ok()
    }

    /// `normal · point - distance`: the distance from the plane if the normal is of unit length,
    /// and negative behind it.
    pub fn signed_distance(&self, point: impl Into<[f32; 3]>) -> f32 {
        self.height(point.into()).0 as f32 + 0.0
    }

    /// Which side `point` is on. `None` if it is not finite, or the plane is invalid.
    pub fn side(&self, point: impl Into<[f32; 3]>) -> Option<Side> {
        Self::try_new(self.normal, self.distance).ok()?;
        let (height, slack) = self.height(point.into());
        height.is_finite().then_some(match height {
            _ if height > slack => Side::Positive,
            _ if height < -slack => Side::Negative,
            _ => Side::On,
        })
    }

    /// The `t` at which `ray` meets the plane, from either side. A ray that starts on it hits at
    /// zero. `None` on a miss, or if either is invalid.
    pub fn hit(&self, ray: &Ray) -> Option<f32> {
        if self.side(ray.origin).filter(|_| ray.is_valid())? == Side::On {
            return Some(0.0);
        }
        let (height, slack) = self.height(ray.origin);
        let climbs = wide(self.normal) * wide(ray.direction);
        let closing = -signed_sum(climbs) * height.signum();
        let soonest = (height.abs() - slack) / (closing + SLACK * magnitude(climbs));
        (closing > 0.0 && soonest <= ray.t_max.into())
            .then(|| ((height.abs() / closing) as f32).min(ray.t_max).min(f32::MAX))
    }

    /// The signed distance and its slack.
    fn height(&self, point: [f32; 3]) -> (f64, f64) {
        let (terms, distance) = (wide(self.normal) * wide(point), f64::from(self.distance));
        (terms.element_sum() - distance, SLACK * (magnitude(terms) + distance.abs()))
    }
}

/// The sum of the components, with the sign of the exact sum: where the two largest cancel they do
/// so without rounding.
fn signed_sum(terms: DVec3) -> f64 {
    let [a, b, c] = largest_first(terms.to_array(), f64::abs);
    a + b + c
}
