//! The one core that all convex shapes stand on.
//!
//! Every shape is a [`Unit`] under an affine map, grown by a radius. A unit knows only its farthest
//! point in a direction, and its faces. Distances, depths, sweeps and manifolds follow from those,
//! in `f64`, for any two shapes.

mod boxes;
mod closing;
mod cloud;
mod depth;
mod difference;
mod face;
mod flight;
mod manifold;
mod pair;
mod patch;
mod polygon;
mod real;
mod search;
mod silhouette;
mod simplex;
mod sweep;
mod turning;

pub(crate) use cloud::{Cloud, Group};
pub(super) use face::{Face, Facing};
pub(crate) use flight::{Flight, Landing};
pub(crate) use manifold::Candidate;
pub(super) use pair::{Approach, Pair};
pub(crate) use patch::Patch;
pub(crate) use real::{MOST_LANES, Real, Triple};
pub(crate) use search::{Bracket, Search, Task};
pub(super) use turning::rotation;

use glam::{DMat3, DVec3};

use super::float::{SLACK, enclosing, largest_first, magnitude, narrow, wide};
use super::{Aabb, Obb, Sphere};

/// A shape without formulas of its own.
pub(crate) trait Convex {
    fn is_valid(&self) -> bool;

    /// A box that holds it, or [`Aabb::EMPTY`] if it is invalid.
    fn bounds(&self) -> Aabb;

    /// It means nothing if the shape is invalid.
    fn core(&self) -> Core<'_>;
}

/// A convex set in the cube from -1 to 1.
pub(crate) trait Unit {
    /// Its farthest point along a direction of any length. Three numbers travel in registers.
    fn support(&self, x: f64, y: f64, z: f64) -> DVec3;

    /// Adds the corners of the face that best meets `facing`, in order around it. An edge or a
    /// point will do where it has no face.
    fn face(&self, facing: &Facing, face: &mut Face);

    /// Whether it has a curved side, which a search can only close in on.
    fn is_curved(&self) -> bool {
        false
    }
}

/// The points within `radius` of `center + axes * unit`.
#[derive(Clone, Copy)]
pub(crate) struct Core<'a> {
    pub center: DVec3,
    pub axes: DMat3,
    pub radius: f64,
    pub unit: &'a dyn Unit,
    /// The unit's vertices, if it has many. A search looks through those with its own registers.
    pub cloud: Option<&'a Cloud>,
    /// The magnitude of the terms that `center` was summed from.
    pub terms: f64,
    /// Of a box, how far `center` is from the origin of its axes, whose rounding it feels.
    pub arm: f64,
}

impl<'a> Core<'a> {
    #[inline]
    pub fn new(unit: &'a dyn Unit, center: DVec3, [x, y, z]: [DVec3; 3]) -> Self {
        Self {
            center,
            axes: DMat3::from_cols(x, y, z),
            radius: 0.0,
            unit,
            cloud: None,
            terms: magnitude(center),
            arm: 0.0,
        }
    }

    #[inline]
    fn of_point(point: DVec3) -> Self {
        Self::new(&Point, point, [DVec3::ZERO; 3])
    }

    #[inline]
    fn of_sphere(sphere: &Sphere) -> Self {
        Self { radius: sphere.radius.into(), ..Self::of_point(wide(sphere.center)) }
    }

    /// The farthest point along `direction`, before the radius is added.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        let DVec3 { x, y, z } = self.axes.transpose_mul_vec3(direction);
        self.center + self.axes * self.unit.support(x, y, z)
    }

    /// How far it reaches from its centre along each axis of the world at most, radius aside.
    #[inline]
    pub fn spread(&self) -> DVec3 {
        self.axes.x_axis.abs() + self.axes.y_axis.abs() + self.axes.z_axis.abs()
    }

    /// How far it reaches from its centre at most, radius aside.
    #[inline]
    pub fn size(&self) -> f64 {
        self.spread().length()
    }

    /// The least box that holds it, but for rounding.
    pub fn bounds(&self) -> Aabb {
        let reach =
            |sign: f64| DVec3::from([0, 1, 2].map(|k| self.support(DVec3::AXES[k] * sign)[k]));
        let slack = self.radius + SLACK * (self.terms + self.radius + self.spread());
        enclosing(reach(-1.0) - slack, reach(1.0) + slack)
    }

    /// An oriented box that holds it, if that is much smaller than its `bounds`.
    pub fn slanted_box(&self, bounds: &Aabb) -> Option<Obb> {
        let DMat3 { x_axis, y_axis, z_axis } = self.axes;
        let edges = largest_first([x_axis, y_axis, z_axis], DVec3::length_squared);
        let x = edges[0].try_normalize()?;
        // Of parallel edges, the cross product is rounding that points anywhere.
        let across = x.cross(edges[1]).reject_from_normalized(x);
        let is_known = across.length() > 1e-9 * edges[1].length();
        let z = if is_known { across.normalize() } else { x.any_orthonormal_vector() };
        let axes = [x, z.cross(x), z];
        // The margin covers rounding the box to `f32`.
        let margin = self.radius + 1e-6 * (self.terms + self.radius + self.size());
        let half =
            DVec3::from(axes.map(|axis| magnitude(self.axes.transpose_mul_vec3(axis)))) + margin;
        let area = |size: DVec3| size.dot(DVec3::new(size.y, size.z, size.x));
        (4.0 * area(2.0 * half) < area(wide(bounds.size()))).then(|| Obb {
            local: enclosing(-half, half),
            transform: bytemuck::cast([axes[0], axes[1], axes[2], self.center].map(narrow)),
        })
    }
}

/// The unit of a sphere.
struct Point;

impl Unit for Point {
    fn support(&self, _: f64, _: f64, _: f64) -> DVec3 {
        DVec3::ZERO
    }

    fn face(&self, _: &Facing, face: &mut Face) {
        face.push(DVec3::ZERO, 0);
    }
}

/// One, with the sign of `value`. A zero counts as positive.
#[inline(always)]
pub(super) fn side(value: f64) -> f64 {
    1f64.copysign(value + 0.0)
}
