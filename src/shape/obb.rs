//! Oriented boxes.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

use super::float::{lift, narrow};
use super::{Aabb, Shape, transform};
use crate::error::{self, Error};

/// A solid oriented box: a local box under an affine transform.
///
/// Scale may be negative or zero, and there may be shear. Every query takes the transformed box as
/// it is.
///
/// ```
/// use cullet::{Aabb, Obb};
/// use glam::{Affine3A, Quat, Vec3};
///
/// let turn = Quat::from_rotation_z(45f32.to_radians());
/// let plank = Obb::new(Vec3::ZERO, [4.0, 0.5, 0.5], turn);
/// assert!(plank.contains([2.0, 2.0, 0.0]) && !plank.contains([2.0, -2.0, 0.0]));
///
/// let mesh = Aabb::new(Vec3::ZERO, Vec3::ONE);
/// let placed = Obb::from_local(mesh, &Affine3A::from_quat(turn).to_cols_array());
/// assert!(plank.overlaps(placed));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Obb {
    /// The box before the transform.
    pub local: Aabb,
    /// The columns x, y, z and translation.
    pub transform: [f32; 12],
}

impl Obb {
    /// The box that reaches `half_size` from `center` along rotated axes. `rotation` is a
    /// quaternion in the order x, y, z, w, of any length but zero.
    ///
    /// Unchecked: input that [`try_new`](Self::try_new) refuses gives a box that matches nothing.
    #[inline]
    pub fn new(
        center: impl Into<[f32; 3]>,
        half_size: impl Into<[f32; 3]>,
        rotation: impl Into<[f32; 4]>,
    ) -> Self {
        Self::try_new(center, half_size, rotation).unwrap_or(Self::from(Aabb::EMPTY))
    }

    /// The same box as [`new`](Self::new).
    ///
    /// # Errors
    ///
    /// If the centre or the rotation is not finite, the rotation is zero, or a half size is
    /// negative or NaN.
    #[inline]
    pub fn try_new(
        center: impl Into<[f32; 3]>,
        half_size: impl Into<[f32; 3]>,
        rotation: impl Into<[f32; 4]>,
    ) -> Result<Self, Error> {
        let (center, half, rotation) = (center.into(), half_size.into(), rotation.into());
        error::finite("centre", &center)?;
        error::finite("rotation", &rotation)?;
        for length in half {
            error::length("half size", length)?;
        }
        let unit = DVec4::from_array(rotation.map(f64::from)).try_normalize();
        let unit = unit.ok_or(Error::Degenerate("the rotation is zero"))?;
        let axes = DMat3::from_quat(DQuat::from_vec4(unit));
        let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(narrow);
        Ok(Self {
            local: Aabb::new(half.map(|length| 0.0 - length), half),
            transform: bytemuck::cast([x, y, z, center]),
        })
    }

    /// A rectangle in the plane `z = 0`, turned anticlockwise by `angle` radians. Unchecked, like
    /// [`new`](Self::new).
    pub fn new_2d(center: impl Into<[f32; 2]>, half_size: impl Into<[f32; 2]>, angle: f32) -> Self {
        let (sin, cos) = libm::sincos(f64::from(angle));
        let mut obb = Self::new(lift(center), lift(half_size), [0.0, 0.0, 0.0, 1.0]);
        obb.transform[..5].copy_from_slice(&[cos, sin, 0.0, -sin, cos].map(|v| v as f32 + 0.0));
        if obb.is_valid() { obb } else { Aabb::EMPTY.into() }
    }

    /// `local` under `transform`, given as the columns x, y, z and translation. Unchecked: an
    /// invalid box is harmless and matches nothing.
    ///
    /// From glam's `Mat4`, pass `Affine3A::from_mat4(matrix).to_cols_array()`.
    #[inline]
    pub fn from_local(local: Aabb, transform: &[f32; 12]) -> Self {
        Self { local, transform: *transform }
    }

    /// Whether the local box is valid and the transform is finite.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.local.is_valid() && error::finite("transform", &self.transform).is_ok()
    }

    /// An axis-aligned box that holds this one, or [`Aabb::EMPTY`] if this one is invalid.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.local.transformed(&self.transform)
    }

    /// Whether the local box holds the local origin, as a mesh's nearly always does. No terms of
    /// the [bounds](Self::bounds) then cancel: they add up to at most three times the largest
    /// coordinate, so the bounds are loose by at most 36 of its roundings.
    #[inline(always)]
    pub(crate) fn holds_origin(&self) -> bool {
        self.local.meets(&Aabb::new([0.0; 3], [0.0; 3]))
    }

    /// Which axes were scaled to nothing.
    pub(crate) fn flat_axes(&self) -> [bool; 3] {
        [0, 1, 2].map(|k| self.transform[3 * k..][..3] == [0.0; 3])
    }

    /// The transform, if it can be inverted well. An axis that was scaled to nothing is given a
    /// length of one.
    pub(crate) fn placement(&self) -> Option<DAffine3> {
        let [x, y, z, translation] = transform::columns(&self.transform);
        let mend = |axis: DVec3, a: DVec3, b: DVec3| {
            if axis == DVec3::ZERO { a.cross(b).normalize_or_zero() } else { axis }
        };
        let [x, y, z] = [mend(x, y, z), mend(y, z, x), mend(z, x, y)];
        let (axes, squares) = (DMat3::from_cols(x, y, z), x.dot(x) * y.dot(y) * z.dot(z));
        let is_upright = axes.determinant() * axes.determinant() > 1e-6 * squares;
        (is_upright && translation.is_finite())
            .then(|| DAffine3::from_mat3_translation(axes, translation))
    }

    /// Whether `point` lies in the box or on it.
    #[inline]
    pub fn contains(&self, point: impl Into<[f32; 3]>) -> bool {
        self.overlaps(point.into())
    }

    /// Whether the box shares a point with `other`. Against a box this tests the 15 separating
    /// axes.
    #[inline]
    pub fn overlaps(&self, other: impl Into<Shape>) -> bool {
        Shape::Obb(*self).overlaps(other)
    }
}

impl From<Aabb> for Obb {
    fn from(aabb: Aabb) -> Self {
        Self::from_local(aabb, &transform::IDENTITY)
    }
}
