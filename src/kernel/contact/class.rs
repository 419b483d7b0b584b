//! Which kernel takes a pair, and how the pair goes into its lanes.

use bytemuck::Pod;

use crate::shape::{Aabb, Capsule, Form, Kind, Obb, Shape};
use crate::simd::{LANES, Lanes};

/// The fields of 16 shapes.
pub(super) type Side = [Lanes; 18];

/// The pairs of kinds that have a kernel.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Spheres,
    Capsules,
    SphereAndBox,
    Boxes,
}

impl Class {
    pub(super) const ALL: [Self; 4] =
        [Self::Spheres, Self::Capsules, Self::SphereAndBox, Self::Boxes];

    /// The kernel that takes two blocks of `kind` as they are.
    pub fn of_kind(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Sphere => Some(Self::Spheres),
            Kind::Capsule => Some(Self::Capsules),
            Kind::Obb => Some(Self::Boxes),
            Kind::Aabb => None,
        }
    }

    /// Also returns whether the kernel takes the two the other way round.
    #[inline]
    pub(super) fn of([a, b]: [&Shape; 2]) -> Option<(Self, bool)> {
        let is_round = |shape: &Shape| matches!(shape, Shape::Sphere(_) | Shape::Capsule(_));
        match (a.form(), b.form()) {
            (Form::Sphere(_), Form::Sphere(_)) => Some((Self::Spheres, false)),
            (Form::Sphere(_), Form::Aabb(_) | Form::Obb(_)) => Some((Self::SphereAndBox, false)),
            (Form::Aabb(_) | Form::Obb(_), Form::Sphere(_)) => Some((Self::SphereAndBox, true)),
            (Form::Aabb(_) | Form::Obb(_), Form::Aabb(_) | Form::Obb(_)) => {
                Some((Self::Boxes, false))
            }
            (Form::Convex(_) | Form::Mesh(_), _) | (_, Form::Convex(_) | Form::Mesh(_)) => {
                (is_round(a) && is_round(b)).then_some((Self::Capsules, false))
            }
        }
    }

    /// Writes one shape of a pair of this class into a lane.
    #[inline]
    pub(super) fn pack(self, shape: &Shape, other: &Shape, side: &mut Side, lane: usize) {
        fn put<T: Pod>(shape: &T, side: &mut Side, lane: usize) {
            let values: &[f32] = bytemuck::cast_slice(core::slice::from_ref(shape));
            side.iter_mut().zip(values).for_each(|(field, &value)| field.0[lane % LANES] = value);
        }
        match shape {
            Shape::Sphere(ball) if self == Self::Capsules => {
                put(&Capsule::new(ball.center, ball.center, ball.radius), side, lane)
            }
            Shape::Sphere(sphere) => put(sphere, side, lane),
            Shape::Capsule(capsule) => put(capsule, side, lane),
            Shape::Obb(obb) => put(obb, side, lane),
            Shape::Aabb(aabb) => put(&anchored(aabb, other), side, lane),
            _ => unreachable!("no class has such a shape"),
        }
    }
}

/// `aabb` as an oriented box whose origin is near `other`, so that subtracting comes first.
fn anchored(aabb: &Aabb, other: &Shape) -> Obb {
    let near = match other.form() {
        Form::Sphere(sphere) => sphere.center,
        Form::Obb(obb) => [obb.transform[9], obb.transform[10], obb.transform[11]],
        Form::Aabb(other) => [0, 1, 2].map(|k| {
            let (low, high) = (other.min[k].max(aabb.min[k]), other.max[k].min(aabb.max[k]));
            if low.is_finite() { low } else { high }
        }),
        Form::Convex(_) | Form::Mesh(_) => [0.0; 3],
    };
    let origin = [0, 1, 2].map(|k| near[k].min(aabb.max[k]).max(aabb.min[k]));
    let relative = |end: [f32; 3]| [0, 1, 2].map(|k| end[k] - origin[k]);
    let mut obb = Obb::from(Aabb::new(relative(aabb.min), relative(aabb.max)));
    obb.transform[9..].copy_from_slice(&origin);
    // Rounding must not mend a box that is inside out.
    if aabb.is_valid() { obb } else { Aabb::EMPTY.into() }
}
