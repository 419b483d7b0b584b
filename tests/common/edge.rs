//! Placing shapes where an answer is about to change.

use cullet::{Aabb, Containment, Shape};
use glam::Vec3;

use super::{Form, Probe, World};

/// Numbers the floats in ascending order.
fn ordinal(value: f32) -> i64 {
    i64::from(value.abs().to_bits()) * if value < 0.0 { -1 } else { 1 }
}

fn from_ordinal(ordinal: i64) -> f32 {
    f32::from_bits(ordinal.unsigned_abs() as u32).copysign(ordinal as f32)
}

/// The float that is `steps` floats above `value`.
pub fn stepped(value: f32, steps: i64) -> f32 {
    from_ordinal(ordinal(value) + steps)
}

/// Two neighbouring floats between `yes` and `no`, of which `test` holds for the first alone.
/// `None` unless that is so of `yes` and `no`.
pub fn edge(yes: f32, no: f32, test: impl Fn(f32) -> bool) -> Option<[f32; 2]> {
    if !test(yes) || test(no) {
        return None;
    }
    let mut ends = [yes, no].map(ordinal);
    while (ends[0] - ends[1]).abs() > 1 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(!test(from_ordinal(middle)))] = middle;
    }
    Some(ends.map(from_ordinal))
}

/// The centre, or the translation of an oriented box or a hull.
pub fn position(shape: &Shape) -> Vec3 {
    match shape {
        Shape::Sphere(sphere) => sphere.center.into(),
        Shape::Obb(obb) => Vec3::from_slice(&obb.transform[9..]),
        Shape::Hull(placed) => Vec3::from_slice(&placed.transform()[9..]),
        Shape::Triangle(triangle) => {
            triangle.corners.iter().map(|&corner| Vec3::from(corner) / 3.0).sum()
        }
        Shape::Cylinder(cylinder) => cylinder.center.into(),
        _ => shape.bounds().center().into(),
    }
}

/// `shape`, moved to `target`.
pub fn placed(shape: impl Into<Shape>, target: Vec3) -> Shape {
    let mut shape = shape.into();
    let from = position(&shape);
    let moved = |point: [f32; 3]| (Vec3::from(point) - from + target).to_array();
    match &mut shape {
        Shape::Sphere(sphere) => sphere.center = target.into(),
        Shape::Aabb(aabb) => {
            let half = Vec3::from(aabb.size()) / 2.0;
            *aabb = Aabb::new(target - half, target + half);
        }
        Shape::Obb(obb) => target.write_to_slice(&mut obb.transform[9..]),
        Shape::Capsule(capsule) => [capsule.a, capsule.b] = [capsule.a, capsule.b].map(moved),
        Shape::Triangle(triangle) => triangle.corners = triangle.corners.map(moved),
        Shape::Hull(placed) => {
            let mut transform = *placed.transform();
            target.write_to_slice(&mut transform[9..]);
            *placed = placed.hull().placed(&transform);
        }
        Shape::Cylinder(cylinder) => cylinder.center = target.into(),
        Shape::Mesh(_) => return shape.translated(target - from),
        _ => unreachable!("a new kind of shape"),
    }
    shape
}

/// A valid shape that is within two steps of where the answer to `probe` changes, on either side.
/// `None` if a few tries find none.
pub fn grazing(world: &mut World, form: Form, probe: &Probe) -> Option<Shape> {
    let inside = world.rng.one_in(3);
    let matches = |shape: &Shape| match probe {
        Probe::Cull(frustum) if inside => frustum.classify(shape) == Containment::Inside,
        _ => probe.matches(shape),
    };
    (0..8).find_map(|_| {
        let (shape, axis) = (world.shape(form), world.rng.below(3));
        let t = world.rng.range(0.0, 1.0);
        let start = match probe {
            Probe::Overlap(other)
            | Probe::Nearest { from: other, .. }
            | Probe::Contacts { shape: other, .. } => position(other),
            Probe::Ray(ray) => ray.at(t * ray.t_max.min(1.0)).into(),
            Probe::Sweep(sweep) => sweep.path().at(t * sweep.path().t_max.min(1.0)).into(),

            Probe::Cull(_) | Probe::Pairs(_) | Probe::Bodies(_) => world.point(),
        };
        let at = |value: f32| {
            let mut target = start;
            target[axis] = value;
            placed(&shape, target)
        };
        let far = start[axis] + world.scale * world.rng.pick(&[-2.0, 2.0]);
        let [last, _] = edge(start[axis], far, |value| matches(&at(value)))?;
        Some(at(stepped(last, world.rng.pick(&[-2, -1, -1, 0, 0, 1, 1, 2]))))
            .filter(Shape::is_valid)
    })
}
