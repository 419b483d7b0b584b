//! Single triangles.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::Aabb;
use super::convex::{Convex, Core, Face, Facing, Unit};
use super::float::{lift, wide};
use crate::error::{self, Error};

/// A triangle of no thickness, which is met from both sides. Its corners may lie on a line, or at
/// one point.
///
/// ```
/// use cullet::{Ray, Triangle};
///
/// let ramp = Triangle::new([0.0, 0.0, 0.0], [4.0, 2.0, 0.0], [0.0, 0.0, 4.0]);
/// assert_eq!(Ray::new([2.0, 5.0, 1.0], [0.0, -1.0, 0.0]).hit(ramp), Some(4.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    /// The corners, either way round.
    pub corners: [[f32; 3]; 3],
}

impl Triangle {
    /// A triangle, unchecked: an invalid one is harmless and matches nothing.
    #[inline]
    pub fn new(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>, c: impl Into<[f32; 3]>) -> Self {
        Self { corners: [a.into(), b.into(), c.into()] }
    }

    /// A triangle.
    ///
    /// # Errors
    ///
    /// If a corner is not finite.
    pub fn try_new(
        a: impl Into<[f32; 3]>,
        b: impl Into<[f32; 3]>,
        c: impl Into<[f32; 3]>,
    ) -> Result<Self, Error> {
        let triangle = Self::new(a, b, c);
        error::finite("corner", triangle.corners.as_flattened())?;
        Ok(triangle)
    }

    /// A triangle in the plane `z = 0`. Unchecked, like [`new`](Self::new).
    pub fn new_2d(a: impl Into<[f32; 2]>, b: impl Into<[f32; 2]>, c: impl Into<[f32; 2]>) -> Self {
        Self::new(lift(a), lift(b), lift(c))
    }

    /// Whether its corners are finite.
    #[inline]
    pub fn is_valid(&self) -> bool {
        error::finite("corner", self.corners.as_flattened()).is_ok()
    }

    /// The smallest box that holds it, or [`Aabb::EMPTY`] if it is invalid.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.corners).unwrap_or(Aabb::EMPTY)
    }
}

impl Convex for Triangle {
    fn is_valid(&self) -> bool {
        self.is_valid()
    }

    fn bounds(&self) -> Aabb {
        self.bounds()
    }

    fn core(&self) -> Core<'_> {
        core(self.corners.map(wide))
    }
}

#[inline]
pub(super) fn core([a, b, c]: [DVec3; 3]) -> Core<'static> {
    let (x, y) = (b - a, c - a);
    Core::new(&Wedge, a + (x + y) / 4.0, [x, y, DVec3::ZERO])
}

/// Half a square, around a point within it.
struct Wedge;

const CORNERS: [DVec3; 3] =
    [DVec3::new(-0.25, -0.25, 0.0), DVec3::new(0.75, -0.25, 0.0), DVec3::new(-0.25, 0.75, 0.0)];

impl Unit for Wedge {
    fn support(&self, x: f64, y: f64, _: f64) -> DVec3 {
        CORNERS[usize::from((x > 0.0) | (y > 0.0)) << usize::from(y > x)]
    }

    fn face(&self, _: &Facing, face: &mut Face) {
        (0..).zip(CORNERS).for_each(|(number, corner)| face.push(corner, number));
    }
}
