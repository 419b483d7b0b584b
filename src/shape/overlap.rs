//! Whether two solids share a point.

use super::convex::Pair;
use super::float::{SLACK, wide};
use super::frame::Frame;
use super::separation::boxes_within;
use super::{Aabb, Form, Obb, Shape, Sphere};
use crate::mesh::MeshPair;

impl Shape {
    /// [`overlaps`](Self::overlaps): the table of pairs. It is symmetric. Spheres and boxes have
    /// formulas, and all else but meshes goes to the convex core.
    ///
    /// A shape is only hit where its bounds are hit too. That loses no true hit, and it means that
    /// a tree, which sees only bounds, can never prune what this accepts through its slack.
    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        use Form as F;
        let is_valid = || self.is_valid() & other.is_valid();
        match (self.form(), other.form()) {
            (F::Aabb(a), F::Aabb(b)) => is_valid() && a.meets(b),
            (F::Sphere(a), F::Sphere(b)) => is_valid() && spheres(a, b),
            (F::Sphere(a), F::Aabb(b)) | (F::Aabb(b), F::Sphere(a)) => {
                is_valid() && sphere_aabb(a, b)
            }
            (F::Sphere(a), F::Obb(b)) | (F::Obb(b), F::Sphere(a)) => is_valid() && sphere_obb(a, b),
            (F::Obb(_) | F::Aabb(_), F::Obb(_)) | (F::Obb(_), F::Aabb(_)) => boxes(self, other),
            (F::Mesh(_), _) | (_, F::Mesh(_)) => {
                MeshPair::new([self, other]).is_some_and(|pair| pair.is_within(0.0))
            }
            (F::Convex(_), _) | (_, F::Convex(_)) => cores(self, other),
        }
    }
}

/// Whether `distance_squared` is within `radius`. Only where that is too close to call does
/// `bounds_meet` have a say, because a true hit passes it anyway.
#[inline]
fn within(distance_squared: f64, radius: f64, bounds_meet: impl FnOnce() -> bool) -> bool {
    let limit = radius * radius;
    distance_squared <= limit * (1.0 + SLACK)
        && (distance_squared <= limit * (1.0 - SLACK) || bounds_meet())
}

#[inline]
fn spheres(a: &Sphere, b: &Sphere) -> bool {
    let distance_squared = wide(a.center).distance_squared(wide(b.center));
    let radius = f64::from(a.radius) + f64::from(b.radius);
    within(distance_squared, radius, || sphere_aabb(a, &b.bounds()) && sphere_aabb(b, &a.bounds()))
}

#[inline]
fn sphere_aabb(sphere: &Sphere, aabb: &Aabb) -> bool {
    let distance_squared = aabb.offset_of(wide(sphere.center)).length_squared();
    within(distance_squared, sphere.radius.into(), || sphere.bounds().meets(aabb))
}

fn sphere_obb(sphere: &Sphere, obb: &Obb) -> bool {
    sphere_aabb(sphere, &obb.bounds())
        && Frame::of_obb(obb).nearest(wide(sphere.center)).is_within(sphere.radius.into())
}

fn boxes(a: &Shape, b: &Shape) -> bool {
    let (a_box, b_box) = (a.bounds(), b.bounds());
    a_box.is_valid()
        && b_box.is_valid()
        && a_box.meets(&b_box)
        && boxes_within(a.in_order(b).0, 0.0)
}

fn cores(a: &Shape, b: &Shape) -> bool {
    let ([a, b], _) = a.in_order(b);
    let (a_box, b_box) = (a.bounds(), b.bounds());
    // Spheres come first, and a tree tests a sphere itself against the other's bounds.
    let reaches = || if let Shape::Sphere(ball) = a { sphere_aabb(ball, &b_box) } else { true };
    a_box.is_valid()
        && b_box.is_valid()
        && a_box.meets(&b_box)
        && reaches()
        && Pair::new(a, b).is_within(0.0)
}
