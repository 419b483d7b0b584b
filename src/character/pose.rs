//! Telling how a platform has moved from its shape alone.

use core::mem::discriminant;

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::wide;
use crate::{Aabb, Obb, Shape};

/// As much of a shape's place as the shape shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Pose {
    Unknown,
    Point([f32; 3]),
    /// A point, and a direction of any length.
    Axis([f32; 3], [f32; 3]),
    Corners([[f32; 3]; 3]),
    Box(Aabb),
    /// The columns of a transform, and a box under it.
    Frame([f32; 12], Aabb),
}

impl Pose {
    pub fn of(shape: &Shape) -> Self {
        let origin = Aabb::new([0.0; 3], [0.0; 3]);
        match shape {
            Shape::Sphere(sphere) => Self::Point(sphere.center),
            Shape::Aabb(aabb) => Self::Box(*aabb),
            Shape::Capsule(it) => Self::Axis(it.a, [0, 1, 2].map(|k| it.b[k] - it.a[k])),
            Shape::Cylinder(cylinder) => Self::Axis(cylinder.center, cylinder.axis),
            Shape::Triangle(triangle) => Self::Corners(triangle.corners),
            Shape::Obb(obb) => Self::Frame(obb.transform, obb.local),
            Shape::Hull(placed) => Self::Frame(*placed.transform(), origin),
            Shape::Mesh(placed) => Self::Frame(*placed.transform(), origin),
            #[cfg(test)]
            #[allow(unreachable_patterns, reason = "a test compiles this outside the crate")]
            _ => Self::Unknown,
        }
    }

    /// Goes along with a shift of the world, and returns how far rounding may have put it off.
    pub fn shift(&mut self, offset: [f32; 3]) -> f32 {
        let points = match self {
            Self::Unknown => &mut [],
            Self::Point(point) | Self::Axis(point, _) => &mut point[..],
            Self::Corners(corners) => corners.as_flattened_mut(),
            Self::Box(aabb) => bytemuck::cast_slice_mut(core::slice::from_mut(aabb)),
            Self::Frame(transform, _) => &mut transform[9..],
        };
        let finite = points.iter_mut().zip(offset.iter().cycle()).filter(|it| it.0.is_finite());
        finite.fold(0.0, |most, (value, by)| {
            let before = core::mem::replace(value, *value + by);
            most.max(f32::EPSILON * (before.abs() + value.abs()))
        })
    }

    /// A box as the oriented box that it may become.
    fn framed(self) -> Self {
        let Self::Box(aabb) = self else { return self };
        Self::Frame(Obb::from(aabb).transform, aabb)
    }

    /// The map that takes a point from where it was on this pose to where it is on a `later` one.
    /// `None` if there is no change, or they are not the same thing.
    pub fn motion_to(&self, later: &Self) -> Option<DAffine3> {
        let (earlier, later) = (&self.framed(), &later.framed());
        if earlier == later || discriminant(earlier) != discriminant(later) {
            return None;
        }
        let ((from, before), (to, after)) = (earlier.frame(), later.frame());
        let turn = match (earlier, later) {
            (Self::Axis(..), _) => {
                let axes = before.x_axis.try_normalize().zip(after.x_axis.try_normalize());
                // Ends that have changed places have not turned.
                let arc = |(a, b)| DMat3::from_quat(DQuat::from_rotation_arc_colinear(a, b));
                axes.map(arc)
            }
            (Self::Frame(_, a), Self::Frame(_, b)) if is_resized(a, b) => return None,
            _ => Some(after * before.inverse()).filter(DMat3::is_finite),
        };
        let turn = turn.unwrap_or(DMat3::IDENTITY);
        Some(DAffine3::from_mat3_translation(turn, to - turn * from)).filter(DAffine3::is_finite)
    }

    /// Its origin and its axes.
    fn frame(&self) -> (DVec3, DMat3) {
        // What is flat gets an axis across it.
        let axes = |[x, y, z]: [DVec3; 3]| {
            let or_across = |own: DVec3, a: DVec3, b: DVec3| {
                if own == DVec3::ZERO { a.cross(b).normalize_or_zero() } else { own }
            };
            DMat3::from_cols(or_across(x, y, z), or_across(y, z, x), or_across(z, x, y))
        };
        match *self {
            Self::Unknown => (DVec3::ZERO, DMat3::IDENTITY),
            Self::Point(point) => (wide(point), DMat3::IDENTITY),
            Self::Axis(point, axis) => (wide(point), DMat3 { x_axis: wide(axis), ..DMat3::ZERO }),
            Self::Corners(corners) => {
                let [a, b, c] = corners.map(wide);
                (a, axes([b - a, c - a, DVec3::ZERO]))
            }
            Self::Box(_) => self.framed().frame(),
            Self::Frame(transform, aabb) => {
                let middle = aabb.center().map(|v| if v.is_finite() { v } else { 0.0 });
                let frame = DAffine3::from_cols_array(&transform.map(f64::from));
                let DMat3 { x_axis, y_axis, z_axis } = frame.matrix3;
                (frame.transform_point3(wide(middle)), axes([x_axis, y_axis, z_axis]))
            }
        }
    }
}

/// Whether the sizes of two boxes differ by more than rounding. What stands on a box that grows
/// stays where it is.
fn is_resized(a: &Aabb, b: &Aabb) -> bool {
    let ends =
        [a.min, a.max, b.min, b.max].iter().fold(DVec3::ZERO, |all, end| all + wide(*end).abs());
    (wide(a.size()) - wide(b.size())).abs().cmpgt(ends * f64::from(f32::EPSILON)).any()
}

/// How far `motion` turns what lies level, anticlockwise about `up`.
pub(super) fn turn_about(motion: &DAffine3, up: DVec3) -> f64 {
    let (x, y) = up.any_orthonormal_pair();
    let (new_x, new_y) = (motion.transform_vector3(x), motion.transform_vector3(y));
    libm::atan2(up.dot(x.cross(new_x) + y.cross(new_y)), x.dot(new_x) + y.dot(new_y))
}
