//! Lines in 2D.

use bytemuck::{Pod, Zeroable};

use super::float::{flatten, lift, wide};
use super::{Plane, Side};
use crate::error::{self, Error};

/// A 2D line in implicit form: the points with `a * x + b * y = d`, where `normal` is `[a, b]`.
///
/// The normal points to the right of the line's direction, and that is the positive side. A line
/// lifts to an upright [`Plane`], so lines can bound a [`Frustum`](super::Frustum).
///
/// ```
/// use cullet::{Line, Side};
///
/// let line = Line::from_points([0.0, 0.0], [10.0, 0.0])?;
/// assert_eq!(line.side([4.0, 3.0]), Some(Side::Negative)); // on the left
/// assert_eq!(line.normalized().unwrap().signed_distance([4.0, 3.0]), -3.0);
/// # Ok::<(), cullet::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    /// `[a, b]`, at right angles to the line. It need not be of unit length.
    pub normal: [f32; 2],
    /// `d`: from the origin to the line, in multiples of the normal's length.
    pub distance: f32,
}

impl Line {
    /// The line `normal · p = distance`, with the numbers as given. Unchecked, like [`Plane::new`].
    pub fn new(normal: impl Into<[f32; 2]>, distance: f32) -> Self {
        Self { normal: normal.into(), distance }
    }

    /// The same line as [`new`](Self::new).
    ///
    /// # Errors
    ///
    /// If a number is not finite, or the normal is zero.
    pub fn try_new(normal: impl Into<[f32; 2]>, distance: f32) -> Result<Self, Error> {
        Plane::try_new(lift(normal), distance).map(Self::flattened)
    }

    /// The line `point + t * direction`: `a = dy`, `b = -dx` and `d = x * dy - y * dx`.
    ///
    /// # Errors
    ///
    /// If a number is not finite, or the direction is zero.
    pub fn from_point_direction(
        point: impl Into<[f32; 2]>,
        direction: impl Into<[f32; 2]>,
    ) -> Result<Self, Error> {
        let (point, [dx, dy]) = (lift(point), direction.into());
        error::finite("point", &point)?;
        error::finite("direction", &[dx, dy])?;
        if [dx, dy] == [0.0; 2] {
            return Err(Error::Degenerate("the line has no direction"));
        }
        let normal = [dy + 0.0, 0.0 - dx];
        Self::try_new(normal, wide(lift(normal)).dot(wide(point)) as f32 + 0.0)
    }

    /// The line that runs from `a` through `b`.
    ///
    /// # Errors
    ///
    /// If a point is not finite, or they are the same.
    pub fn from_points(a: impl Into<[f32; 2]>, b: impl Into<[f32; 2]>) -> Result<Self, Error> {
        let (a, b) = (a.into(), b.into());
        Self::from_point_direction(a, [b[0] - a[0], b[1] - a[1]])
    }

    /// The line `y = slope * x + intercept`, running towards greater `x`.
    ///
    /// # Errors
    ///
    /// If a number is not finite.
    pub fn from_slope_intercept(slope: f32, intercept: f32) -> Result<Self, Error> {
        Self::from_point_direction([0.0, intercept], [1.0, slope])
    }

    /// The parametric form: the line's nearest point to the origin, and its direction. Their sum
    /// is a second point. `None` if the line is invalid.
    pub fn point_direction(&self) -> Option<([f32; 2], [f32; 2])> {
        let (unit, [a, b]) = (self.normalized()?, self.normal);
        Some((unit.normal.map(|v| v * unit.distance + 0.0), [0.0 - b, a]))
    }

    /// The slope, and the `y` at `x = 0`. `None` if the line is vertical or invalid.
    pub fn slope_intercept(&self) -> Option<(f32, f32)> {
        let [a, b] = self.normal;
        let (slope, intercept) = (0.0 - a / b, self.distance / b + 0.0);
        (b.is_finite() && slope.is_finite() && intercept.is_finite()).then_some((slope, intercept))
    }

    /// See [`Plane::normalized`].
    #[must_use]
    pub fn normalized(&self) -> Option<Self> {
        Plane::from(*self).normalized().map(Self::flattened)
    }

    /// `a * x + b * y - d`: the distance from the line if the normal is of unit length, and
    /// negative on the left.
    pub fn signed_distance(&self, point: impl Into<[f32; 2]>) -> f32 {
        Plane::from(*self).signed_distance(lift(point))
    }

    /// Which side `point` is on. `None` if it is not finite, or the line is invalid.
    pub fn side(&self, point: impl Into<[f32; 2]>) -> Option<Side> {
        Plane::from(*self).side(lift(point))
    }

    fn flattened(plane: Plane) -> Self {
        Self { normal: flatten(plane.normal), distance: plane.distance }
    }
}

impl From<Line> for Plane {
    fn from(line: Line) -> Self {
        Self { normal: lift(line.normal), distance: line.distance }
    }
}
