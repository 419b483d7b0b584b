//! A box of either kind in `f64`, as it is: sheared, flattened or infinite.

use core::array::from_fn;

use glam::DVec3;

use super::float::{ROUNDING, narrow, term, wide};
use super::{Aabb, Form, Obb, Shape, transform};

/// The points `origin + Σ columns[k] * s[k]` with `min <= s <= max`. All of these are `f32` values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub origin: DVec3,
    pub columns: [DVec3; 3],
    pub min: DVec3,
    pub max: DVec3,
    /// Whether the columns are nearly at right angles, and none is zero.
    pub is_square: bool,
    /// Whether the columns may be a rotation that was rounded.
    pub is_rounded: bool,
}

impl Frame {
    #[inline]
    pub fn of_aabb(aabb: &Aabb) -> Self {
        Self {
            origin: DVec3::ZERO,
            columns: DVec3::AXES,
            min: wide(aabb.min),
            max: wide(aabb.max),
            is_square: true,
            is_rounded: false,
        }
    }

    #[inline]
    pub fn of_point(point: [f32; 3]) -> Self {
        Self { origin: wide(point), ..Self::of_aabb(&Aabb::new([0.0; 3], [0.0; 3])) }
    }

    pub fn of_obb(obb: &Obb) -> Self {
        let [x, y, z, origin] = transform::columns(&obb.transform);
        let (mut columns, mut min, mut max) = ([x, y, z], wide(obb.local.min), wide(obb.local.max));
        let others = |columns: &[DVec3; 3], k: usize| (columns[(k + 1) % 3], columns[(k + 2) % 3]);
        // A scale of zero, as 2D transforms have, becomes an edge of no length, which has faces.
        for k in 0..3 {
            if columns[k] == DVec3::ZERO {
                let (a, b) = others(&columns, k);
                columns[k] = wide(narrow(a.cross(b).normalize_or_zero()));
                (min[k], max[k]) = (0.0, 0.0);
            }
        }
        let is_square = (0..3).all(|k| {
            let (a, b) = others(&columns, k);
            a.dot(b) * a.dot(b) < 1e-10 * a.length_squared() * b.length_squared()
        });
        Self { origin, columns, min, max, is_square, is_rounded: true }
    }

    /// The box, if `shape` is one.
    #[inline]
    pub fn of(shape: &Shape) -> Option<Self> {
        match shape.form() {
            Form::Aabb(aabb) => Some(Self::of_aabb(aabb)),
            Form::Obb(obb) => Some(Self::of_obb(obb)),
            Form::Sphere(_) | Form::Convex(_) | Form::Mesh(_) => None,
        }
    }

    /// The two, if both are boxes without end.
    #[inline]
    pub fn of_endless([a, b]: [&Shape; 2]) -> Option<[Self; 2]> {
        let endless = |shape: &Shape| match shape.form() {
            Form::Aabb(local) | Form::Obb(Obb { local, .. }) => {
                !(wide(local.max) - wide(local.min)).is_finite()
            }
            Form::Sphere(_) | Form::Convex(_) | Form::Mesh(_) => false,
        };
        (endless(a) && endless(b)).then(|| Some([Self::of(a)?, Self::of(b)?]))?
    }

    /// The offset from the origin of the point at `local`.
    #[inline]
    pub fn to_world(self, local: DVec3) -> DVec3 {
        self.columns[0] * local.x + self.columns[1] * local.y + self.columns[2] * local.z
    }

    #[inline]
    pub fn is_point(&self) -> bool {
        self.min == self.max
    }

    /// How far, along each axis of the world, the point at `local` may be from where the rotation
    /// that was meant would put it. It grows with the distance from the frame's origin, and has
    /// nothing to do with how far the box goes on.
    #[inline]
    pub fn doubt(&self, local: DVec3) -> DVec3 {
        let [x, y, z] = from_fn(|k| (self.columns[k] * local[k]).abs());
        (x + y + z) * if self.is_rounded { 2.0 * f64::from(ROUNDING) } else { 0.0 }
    }

    /// The greatest [`doubt`](Self::doubt) of a point that `other` may touch, and how fast that
    /// grows while `other` moves by `velocity`.
    #[inline]
    pub fn doubt_near(&self, other: &Self, velocity: DVec3) -> [DVec3; 2] {
        if !self.is_rounded {
            return [DVec3::ZERO; 2];
        }
        let (middle, half) = other.finite_part();
        let [x, y, z] = other.columns;
        let center = other.origin - self.origin + x * middle.x + y * middle.y + z * middle.z;
        let (mut reach, mut growth) = (self.min.abs().max(self.max.abs()), DVec3::ZERO);
        for (k, column) in self.columns.into_iter().enumerate() {
            let along = |vector: DVec3| column.dot(vector).abs();
            let farthest = along(center) + half.dot(other.columns.map(along).into());
            if farthest < term(reach[k], column.length_squared()) {
                let scale = column.length_squared().recip();
                (reach[k], growth[k]) = (farthest * scale, along(velocity) * scale);
            }
        }
        [self.doubt(reach), self.doubt(growth)]
    }

    /// The middle and the half size of the local box, with each infinite side drawn in.
    #[inline]
    pub fn finite_part(&self) -> (DVec3, DVec3) {
        let or = |ends: DVec3, other| DVec3::select(ends.is_finite_mask(), ends, other);
        let low = or(self.min, or(self.max, DVec3::ZERO));
        let high = or(self.max, low);
        ((low + high) / 2.0, (high - low) / 2.0)
    }
}
