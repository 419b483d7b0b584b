//! Frusta and picking rays from a view-projection matrix.

use core::array::from_fn;

use glam::{DMat3, DVec3, DVec4, Vec4Swizzles};

use super::float::narrow;
use super::{Frustum, Lens, Ray, WidePlane};
use crate::error::{self, Error};

/// The depths at which a projection puts its near and its far plane.
///
/// A perspective matrix shows by itself whether it is reversed, so for one of those only the range
/// matters. An orthographic matrix does not, and the order here says which plane is the near one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum DepthRange {
    /// Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
    /// OpenGL.
    NegOneToOne,
    /// Reversed depth, as in Bevy and Unreal.
    OneToZero,
    /// Reversed depth in OpenGL's range.
    OneToNegOne,
}

impl DepthRange {
    /// The depths of the near and the far plane.
    pub(crate) fn ends(self) -> [f64; 2] {
        match self {
            Self::ZeroToOne => [0.0, 1.0],
            Self::NegOneToOne => [-1.0, 1.0],
            Self::OneToZero => [1.0, 0.0],
            Self::OneToNegOne => [1.0, -1.0],
        }
    }
}

/// A matrix as half-spaces `v · (p, 1) >= 0` (Gribb and Hartmann, 2001).
#[derive(Clone, Copy)]
struct Clip {
    x: DVec4,
    y: DVec4,
    w: DVec4,
    near: DVec4,
    far: DVec4,
}

const SINGULAR: Error = Error::Degenerate("the matrix flattens the view");

impl Clip {
    fn new(matrix: &[f32; 16], depth: DepthRange) -> Result<Self, Error> {
        use DepthRange::{NegOneToOne, OneToNegOne, OneToZero};
        error::finite("matrix", matrix)?;
        let [x, y, z, w] = from_fn(|row| DVec4::from(from_fn(|j| f64::from(matrix[4 * j + row]))));
        let low = if matches!(depth, NegOneToOne | OneToNegOne) { w + z } else { z };
        let high = w - z;
        let reversed = match meet([x, y, w]) {
            // The eye is behind the near plane and in front of the far one. Far from the origin
            // that difference can round away, and then the near plane still faces forwards.
            Some(eye) if is_clear(z, eye) => z.dot(eye.extend(1.0)) > 0.0,
            Some(_) => high.xyz().dot(w.xyz()) > low.xyz().dot(w.xyz()),
            None => matches!(depth, OneToZero | OneToNegOne),
        };
        let (near, far) = if reversed { (high, low) } else { (low, high) };
        Ok(Self { x, y, w, near, far })
    }

    fn lens(&self) -> Option<Lens> {
        let Self { x, y, w, near, far } = *self;
        if w.xyz() != DVec3::ZERO {
            let rows = [x, y, w].map(|row| row.xyz() / w.xyz().length());
            return Lens::new(meet([x, y, w])?, rows, false);
        }
        let along = x.xyz().cross(y.xyz()).try_normalize().filter(|_| w.w > 0.0)?;
        let climb = (near - far).xyz().dot(along);
        Lens::new(meet([x, y, near])?, [x.xyz() / w.w, y.xyz() / w.w, along * climb.signum()], true)
    }
}

/// Whether the side of `plane` that `point` is on survives the rounding of an `f32` matrix.
fn is_clear(plane: DVec4, point: DVec3) -> bool {
    let terms = plane * point.extend(1.0);
    terms.element_sum().abs() > 1e-6 * terms.abs().element_sum()
}

/// The point on three planes, if there is just one.
fn meet([a, b, c]: [DVec4; 3]) -> Option<DVec3> {
    let rows = DMat3::from_cols(a.xyz(), b.xyz(), c.xyz()).transpose();
    let point = rows.try_inverse()? * -DVec3::new(a.w, b.w, c.w);
    point.is_finite().then_some(point)
}

fn plane(half_space: DVec4) -> Option<WidePlane> {
    WidePlane::new(half_space.xyz(), -half_space.w)
}

impl Frustum {
    /// What a camera sees. `matrix` is its projection times its view, column by column.
    ///
    /// Any projection serves: either hand, perspective or orthographic, reversed, infinite or
    /// oblique. An infinite one has no far plane.
    ///
    /// # Errors
    ///
    /// If the matrix is not finite, or so singular that it bounds no volume.
    pub fn from_view_projection(matrix: &[f32; 16], depth: DepthRange) -> Result<Self, Error> {
        let clip @ Clip { x, y, w, near, far } = Clip::new(matrix, depth)?;
        let side = |half_space| plane(half_space).ok_or(SINGULAR);
        // A depth plane without a normal holds everywhere, or nowhere.
        let end = |half_space: DVec4| match plane(half_space) {
            None if half_space.w < 0.0 => Err(SINGULAR),
            plane => Ok(plane),
        };
        let sides = [side(w + x)?, side(w - x)?, side(w + y)?, side(w - y)?];
        Ok(Self::from_wide(&sides, end(near)?, end(far)?).with_lens(clip.lens()))
    }
}

impl Ray {
    /// The ray under a position on the screen, for picking. It has a unit direction, and is
    /// the part of the line of sight that lies in the frustum: from the near plane, to the far
    /// plane if it meets one.
    ///
    /// `position` counts from the top left corner of a viewport of `size`, in the same unit. The
    /// matrix is as for [`Frustum::from_view_projection`], with clip-space y pointing up; where it
    /// points down, pass `size.y - y`. The position may lie outside the viewport.
    ///
    /// ```
    /// use cullet::{DepthRange, Ray, Sphere};
    /// use glam::camera::rh::proj::directx::perspective;
    ///
    /// let (camera, size) = (perspective(1.0, 4.0 / 3.0, 0.5, 100.0), [800.0, 600.0]);
    /// let under = |pixel| Ray::from_screen(pixel, size, camera.as_ref(), DepthRange::ZeroToOne);
    /// let ball = Sphere::new([0.0, 0.0, -10.0], 1.0);
    /// assert_eq!(under([400.0, 300.0])?.hit(ball), Some(8.5));
    /// assert_eq!(under([400.0, 100.0])?.hit(ball), None);
    /// # Ok::<(), cullet::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a number is not finite, the size is zero, or the matrix is singular. Also if nothing is
    /// seen at that position, as where an oblique near plane cuts the whole line of sight away.
    pub fn from_screen(
        position: impl Into<[f32; 2]>,
        size: impl Into<[f32; 2]>,
        matrix: &[f32; 16],
        depth: DepthRange,
    ) -> Result<Self, Error> {
        let (position, size) = (position.into(), size.into());
        error::finite("position", &position)?;
        error::finite("viewport's size", &size)?;
        if size.contains(&0.0) {
            return Err(Error::Degenerate("the viewport has no area"));
        }
        let Clip { x, y, w, near, far } = Clip::new(matrix, depth)?;
        let [right, down] = from_fn(|k| 2.0 * f64::from(position[k]) / f64::from(size[k]) - 1.0);
        let (column, row) = (x - w * right, y + w * down);
        let along = column.xyz().cross(row.xyz()).try_normalize().ok_or(SINGULAR)?;
        // An orthographic view has no eye to look away from.
        let ahead = if w.xyz() == DVec3::ZERO { near } else { w };
        let direction = along * ahead.xyz().dot(along).signum();

        // Under an oblique projection the line may come in through either depth plane, or never.
        let climb = |plane: DVec4| plane.xyz().dot(direction);
        let enter = |[first, second]: [DVec4; 2]| {
            let origin = meet([column, row, first]).filter(|_| climb(first) > 0.0)?;
            let room = second.dot(origin.extend(1.0));
            let length = if climb(second) < 0.0 { room / -climb(second) } else { f64::INFINITY };
            (room >= 0.0).then_some((origin, length))
        };
        let (origin, length) = (enter([near, far]).or_else(|| enter([far, near])))
            .ok_or(Error::Degenerate("nothing is seen at that position"))?;
        Ok(Self::try_new(narrow(origin), narrow(direction))?.with_t_max(length as f32))
    }
}
