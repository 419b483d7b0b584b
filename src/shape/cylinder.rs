//! Cylinders and discs.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Aabb;
use super::convex::{Convex, Core, Face, Facing, Unit, side};
use super::float::{SIXTEENTH, SLACK, enclosing, sqrt, wide};
use crate::error::{self, Error};

/// A solid cylinder with flat ends. With a half height of zero it is a disc.
///
/// ```
/// use cullet::{Cylinder, Shape};
///
/// let barrel = Shape::from(Cylinder::new([0.0; 3], [0.0, 1.0, 0.0], 1.0, 2.0));
/// assert_eq!(barrel.distance([5.0, 5.0, 0.0]), Some(5.0)); // to its rim
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Cylinder {
    /// The middle.
    pub center: [f32; 3],
    /// The direction from one end to the other, of any length but zero.
    pub axis: [f32; 3],
    /// From the middle to either end.
    pub half_height: f32,
    /// The radius.
    pub radius: f32,
}

impl Cylinder {
    /// A cylinder, unchecked: an invalid one is harmless and matches nothing.
    #[inline]
    pub fn new(
        center: impl Into<[f32; 3]>,
        axis: impl Into<[f32; 3]>,
        half_height: f32,
        radius: f32,
    ) -> Self {
        Self { center: center.into(), axis: axis.into(), half_height, radius }
    }

    /// A cylinder.
    ///
    /// # Errors
    ///
    /// If a number is not finite, a length is negative, or the axis is zero.
    pub fn try_new(
        center: impl Into<[f32; 3]>,
        axis: impl Into<[f32; 3]>,
        half_height: f32,
        radius: f32,
    ) -> Result<Self, Error> {
        let cylinder = Self::new(center, axis, half_height, radius);
        error::finite("centre", &cylinder.center)?;
        error::finite("axis", &cylinder.axis)?;
        error::finite_length("half height", half_height)?;
        error::finite_length("radius", radius)?;
        (cylinder.axis != [0.0; 3]).then_some(cylinder).ok_or(Error::Degenerate("the axis is zero"))
    }

    /// Whether [`try_new`](Self::try_new) accepts it.
    pub fn is_valid(&self) -> bool {
        Self::try_new(self.center, self.axis, self.half_height, self.radius).is_ok()
    }

    /// The smallest box that holds it but for rounding, or [`Aabb::EMPTY`] if it is invalid.
    pub fn bounds(&self) -> Aabb {
        let (center, axis) = (wide(self.center), wide(self.axis).normalize());
        let across = (axis.yzx() * axis.yzx() + axis.zxy() * axis.zxy()).map(sqrt);
        let half = axis.abs() * f64::from(self.half_height) + across * f64::from(self.radius);
        let half = half + SLACK * (half + center.abs());
        if self.is_valid() { enclosing(center - half, center + half) } else { Aabb::EMPTY }
    }
}

impl Convex for Cylinder {
    fn is_valid(&self) -> bool {
        self.is_valid()
    }

    fn bounds(&self) -> Aabb {
        self.bounds()
    }

    fn core(&self) -> Core<'_> {
        // The corners of an end jump where the axis passes this line, so it is one that few rest
        // along.
        const SKEW: DVec3 = DVec3::new(0.44, 0.55, 0.71);
        let (axis, radius) = (wide(self.axis).normalize(), f64::from(self.radius));
        let x = axis.cross(if axis.dot(SKEW).abs() < 0.999 { SKEW } else { DVec3::X }).normalize();
        let axes = [x * radius, axis.cross(x) * radius, axis * f64::from(self.half_height)];
        Core::new(&Drum, wide(self.center), axes)
    }
}

/// Its axis is z.
struct Drum;

impl Unit for Drum {
    fn support(&self, x: f64, y: f64, z: f64) -> DVec3 {
        DVec2::new(x, y).normalize_or(DVec2::X).extend(side(z))
    }

    /// An end is a polygon of 16 corners, and the side is a line.
    fn face(&self, facing: &Facing, face: &mut Face) {
        let rim = self.support(facing.direction.x, facing.direction.y, facing.direction.z);
        if facing.cosine(DVec3::Z * rim.z) > 0.7 {
            let corners =
                core::iter::successors(Some(DVec2::X), |corner| Some(corner.rotate(SIXTEENTH)));
            let first = if rim.z > 0.0 { 2 } else { 18 };
            (first..first + 16)
                .zip(corners)
                .for_each(|(number, at)| face.push(at.extend(rim.z), number));
        } else {
            face.push(rim.with_z(-1.0), 0);
            face.push(rim.with_z(1.0), 1);
        }
    }

    fn is_curved(&self) -> bool {
        true
    }
}
