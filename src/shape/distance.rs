//! The distance between two valid solids, and their closest points.

use core::hint::select_unpredictable;

use glam::DVec3;

use super::convex::{Bracket, Pair, Search, Task};
use super::float::{SLACK, round_up, wide};
use super::frame::Frame;
use super::{Aabb, Form, Shape, Sphere};
use crate::mesh::{MeshPair, Party};

/// Lowering by part of the overlap test's slack keeps an exact distance exact when it is rounded
/// up.
const LOWER: f64 = 1.0 - SLACK / 4.0;

/// Where two shapes are nearest to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closest {
    /// Their [distance](Shape::distance), so zero if they overlap.
    pub distance: f32,
    /// A point of the first shape and one of the second, which are that far apart. If the shapes
    /// overlap, they are one point that both hold.
    pub points: [[f32; 3]; 2],
}

impl Shape {
    /// How far it reaches from the origin in a `direction` of any length. `None` if it is invalid,
    /// or that is zero or not finite.
    ///
    /// ```
    /// use cullet::{Capsule, Shape};
    ///
    /// let body = Shape::from(Capsule::new([0.0, 1.0, 0.0], [0.0, 2.0, 0.0], 0.5));
    /// assert_eq!(body.reach([0.0, 9.0, 0.0]), Some(2.5));
    /// assert_eq!(body.reach([0.0, -1.0, 0.0]), Some(-0.5));
    /// ```
    pub fn reach(&self, direction: impl Into<[f32; 3]>) -> Option<f32> {
        let direction = wide(direction.into()).try_normalize().filter(|_| self.is_valid())?;
        let mut most = f64::NEG_INFINITY;
        Party::new(self).any_piece(&mut |body, is_box| {
            let reach = body.reach(direction);
            most = if is_box { most } else { most.max(reach) };
            is_box && reach > most
        });
        Some(most as f32)
    }

    /// The distance between the nearest points of this solid and `other`, which may be a point. It
    /// is zero if they overlap, and `None` if either is invalid.
    ///
    /// From a point it is rounded so that a sphere of that radius around the point overlaps the
    /// shape.
    #[inline]
    pub fn distance(&self, other: impl Into<Shape>) -> Option<f32> {
        let other = other.into();
        (self.is_valid() && other.is_valid()).then(|| self.valid_distance(&other))
    }

    /// The [`distance`](Self::distance), and the points that it lies between.
    ///
    /// ```
    /// use cullet::{Capsule, Shape, Sphere};
    ///
    /// let post = Shape::from(Capsule::new([0.0; 3], [0.0, 4.0, 0.0], 1.0));
    /// let closest = post.closest(Sphere::new([5.0, 2.0, 0.0], 1.0)).unwrap();
    /// assert_eq!((closest.distance, closest.points), (3.0, [[1.0, 2.0, 0.0], [4.0, 2.0, 0.0]]));
    /// ```
    pub fn closest(&self, other: impl Into<Shape>) -> Option<Closest> {
        let shapes = [self, &other.into()];
        match MeshPair::new(shapes) {
            Some(pair) => pair.closest(),
            None => {
                Closest::search(shapes).map(|search| Closest::new(shapes, &search, &search.run()))
            }
        }
    }

    /// The point, if that is all it is.
    #[inline(always)]
    pub(crate) fn as_point(&self) -> Option<[f32; 3]> {
        if let Self::Aabb(aabb) = self { (aabb.min == aabb.max).then_some(aabb.min) } else { None }
    }

    /// [`distance`](Self::distance), for valid shapes.
    #[inline]
    pub(crate) fn valid_distance(&self, other: &Self) -> f32 {
        match (self.as_point(), other.as_point()) {
            (_, Some(point)) => self.distance_from(point),
            (Some(point), None) => other.distance_from(point),
            (None, None) if self.is_mesh() || other.is_mesh() => mesh_distance([self, other]),
            (None, None) => {
                let ([a, b], _) = self.in_order(other);
                settled(between(a, b), [a, b])
            }
        }
    }

    /// The greater of `gap` and what a tree or a kernel takes the distance of two valid shapes to
    /// be at least: that of their bounds, or of a sphere from the other's.
    #[inline]
    pub(crate) fn least_distance(&self, mut gap: f64, other: &Self) -> f32 {
        let bounds = [self.bounds(), other.bounds()];
        for (shape, bounds) in [(self, &bounds[1]), (other, &bounds[0])] {
            if let Self::Sphere(ball) = shape {
                // The rest keeps it below the true one, however that rounds.
                let apart = bounds.offset_of(wide(ball.center)).length() * (1.0 - 1e-9);
                gap = gap.max(apart - f64::from(ball.radius));
            }
        }
        bounds[0].distance_at_least(gap, &bounds[1])
    }

    /// From a finite point to a valid shape.
    #[inline(always)]
    pub(crate) fn distance_from(&self, point: [f32; 3]) -> f32 {
        match self.form() {
            Form::Aabb(aabb) => at_least(0.0, aabb, point),
            Form::Sphere(sphere) => to_sphere(sphere, point),
            Form::Obb(_) | Form::Convex(_) => self.turned_distance_from(point),
            Form::Mesh(_) => mesh_distance([self, &point.into()]),
        }
    }

    #[inline(never)]
    fn turned_distance_from(&self, point: [f32; 3]) -> f32 {
        let gap = match self {
            Self::Obb(obb) => Frame::of_obb(obb).nearest(wide(point)).offset.length() * LOWER,
            _ => between(&Sphere::new(point, 0.0).into(), self),
        };
        at_least(gap, &self.bounds(), point)
    }
}

impl Closest {
    /// The search that finds it, unless a shape is a mesh. `None` if one is invalid.
    #[inline(always)]
    pub(crate) fn search([first, second]: [&Shape; 2]) -> Option<Search<'_>> {
        let ([a, b], _) = first.in_order(second);
        (a.is_valid() && b.is_valid()).then(|| Pair::new(a, b).for_distance())
    }

    #[inline(always)]
    pub(crate) fn new([first, second]: [&Shape; 2], search: &Search, found: &Bracket) -> Self {
        let (([a, b], is_swapped), [on_a, on_b]) = (first.in_order(second), search.points(found));
        let has_point = a.as_point().or(b.as_point()).is_some();
        Self {
            distance: if has_point {
                first.valid_distance(second)
            } else {
                settled(search.distance(found), [a, b])
            },
            points: select_unpredictable(is_swapped, [on_b, on_a], [on_a, on_b]),
        }
    }
}

#[inline(never)]
fn mesh_distance(shapes: [&Shape; 2]) -> f32 {
    MeshPair::new(shapes).and_then(|pair| pair.distance(f32::INFINITY)).expect("they are valid")
}

/// The distance of two valid shapes, as their cores have it.
fn between(a: &Shape, b: &Shape) -> f64 {
    let search = Pair::new(a, b).for_distance();
    search.distance(&search.run())
}

/// The distance of two shapes whose cores have this `gap`. No shape is nearer than its bounds,
/// which is what lets a tree prune.
#[inline]
fn settled(gap: f64, [a, b]: [&Shape; 2]) -> f32 {
    // Two endless boxes may meet beyond where their cores end.
    let meet = Frame::of_endless([a, b]).is_some() && a.meets(b);
    a.least_distance(if meet { 0.0 } else { gap }, b)
}

impl Aabb {
    /// From a valid box to another, along each axis.
    #[inline(always)]
    pub(super) fn gaps(&self, other: &Self) -> DVec3 {
        (wide(self.min) - wide(other.max)).max(wide(other.min) - wide(self.max)).max(DVec3::ZERO)
    }

    /// The greater of `gap` and the distance between two valid boxes.
    #[inline]
    pub(crate) fn distance_at_least(&self, gap: f64, other: &Self) -> f32 {
        round_up(gap.max(self.gaps(other).length() * LOWER))
    }
}

fn to_sphere(sphere: &Sphere, point: [f32; 3]) -> f32 {
    let gap = wide(point).distance(wide(sphere.center)) * LOWER - f64::from(sphere.radius);
    at_least(gap, &sphere.bounds(), point)
}

/// The greater of `gap` and the distance from `point` to `bounds`.
#[inline(always)]
fn at_least(gap: f64, bounds: &Aabb, point: [f32; 3]) -> f32 {
    let to_bounds = bounds.offset_of(wide(point)).length();
    let distance = round_up(if gap > to_bounds * LOWER { gap } else { to_bounds * LOWER });
    if f64::from(distance) < to_bounds * (1.0 + SLACK) {
        reaching(*bounds, point, distance)
    } else {
        distance
    }
}

/// The overlap test compares bounds exactly, so it sees a shortfall that `f64` cannot.
#[cold]
fn reaching(bounds: Aabb, point: [f32; 3], distance: f32) -> f32 {
    if Sphere::new(point, distance).bounds().meets(&bounds) { distance } else { distance.next_up() }
}
