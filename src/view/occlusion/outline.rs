//! The lines of sight that an occluder stops, as half-planes on the screen.
//!
//! A *line* is the factors of `a x + b y + c >= 0`, in pixels. "This line of sight crosses one plane
//! before it crosses another" is such a line, for an eye and for parallel light alike. An outline is
//! made of nothing else, so it needs no clipping.

use alloc::vec::Vec;

use glam::{DAffine3, DMat3, DVec3};

use crate::kernel::{HEIGHT, WIDTH};
use crate::shape::float::wide;
use crate::shape::{Aabb, Lens, Obb, Shape, Solid, Sphere, WidePlane, edges, frame};

/// The depth at which lines of sight cross a plane: `rate / line` from an eye, and `-line / rate`
/// if they are parallel.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub line: DVec3,
    pub rate: f64,
}

impl Crossing {
    /// Where this comes no later than `other`.
    #[inline(always)]
    fn before(&self, other: &Self) -> DVec3 {
        self.line * other.rate - other.line * self.rate
    }

    /// Where this comes no later than a depth, given as its [`Sightlines::progress`].
    #[inline(always)]
    pub fn by(&self, progress: f64) -> DVec3 {
        self.line.with_z(self.line.z + self.rate * progress)
    }
}

/// An occluder stops a line of sight that is inside all its `sides`, once that has crossed all its
/// `fronts`.
#[derive(Default)]
pub(super) struct Outline {
    pub sides: Vec<DVec3>,
    pub fronts: Vec<Crossing>,
}

/// The line of sight through each point `p = (x, y, 1)` of the screen.
#[derive(Clone, Copy)]
pub(super) struct Sightlines {
    origin: DVec3,
    /// For each axis, the factors of `p` in a line's step for a unit of depth. If lines are
    /// parallel, in its start's offset from the origin.
    fan: DMat3,
    /// The step of all lines, if they are parallel.
    heading: Option<DVec3>,
}

/// A plane in front of which a camera draws nothing.
#[derive(Clone, Copy)]
pub(super) struct Clip(WidePlane, Crossing);

impl Clip {
    /// Whether any of `bounds` may be in front of it.
    #[inline(always)]
    pub fn cuts(&self, bounds: &Aabb) -> bool {
        self.0.flipped().reaches(&Shape::Aabb(*bounds))
    }
}

impl Sightlines {
    pub fn new(lens: &Lens) -> Self {
        let DMat3 { x_axis: x, y_axis: y, z_axis: ahead } = lens.steps();
        let corner = if lens.is_parallel { -x - y } else { ahead - x - y };
        let fan = DMat3::from_cols(x / (WIDTH / 2) as f64, y / (HEIGHT / 2) as f64, corner);
        Self {
            origin: lens.origin,
            fan: fan.transpose(),
            heading: lens.is_parallel.then_some(ahead),
        }
    }

    /// What rises with `depth` so that [`Crossing::by`] is linear in it.
    pub fn progress(&self, depth: f64) -> f64 {
        if self.heading.is_some() { depth } else { -1.0 / depth }
    }

    /// `plane` as a clip, if lines of sight come in through it.
    pub fn clip(&self, plane: WidePlane) -> Option<Clip> {
        let crossing = self.crossing(plane.normal, plane.distance - plane.normal.dot(self.origin));
        (crossing.rate > 0.0).then_some(Clip(plane, crossing))
    }

    /// The same lines, as seen by something that `placement` has put where it is.
    pub fn inside(&self, placement: &DAffine3) -> Self {
        let back = placement.matrix3.inverse();
        Self {
            origin: back * (self.origin - placement.translation),
            fan: self.fan * back.transpose(),
            heading: self.heading.map(|heading| back * heading),
        }
    }

    /// For the offsets from the origin whose product with `normal` is `gap`.
    #[inline(always)]
    fn crossing(&self, normal: DVec3, gap: f64) -> Crossing {
        self.crossing_of(self.fan * normal, self.heading.map(|heading| heading.dot(normal)), gap)
    }

    #[inline(always)]
    fn crossing_of(&self, line: DVec3, pace: Option<f64>, gap: f64) -> Crossing {
        match pace {
            Some(rate) => Crossing { line: line.with_z(line.z - gap), rate },
            None => Crossing { line, rate: gap },
        }
    }

    /// Appends the outline of a valid `solid`, which the `clips` may cut. Returns whether it has one:
    /// what holds the eye has none.
    #[inline(always)]
    pub fn trace(&self, solid: &Solid, clips: [Option<&Clip>; 2], out: &mut Outline) -> bool {
        let entry = match solid {
            Solid::Shape(Shape::Aabb(aabb)) => self.trace_box(aabb, out),
            Solid::Shape(Shape::Obb(obb)) => self.trace_oriented(obb, out),
            Solid::Shape(Shape::Sphere(sphere)) => self.trace_sphere(sphere, out),
            Solid::Polygon(polygon) => {
                self.trace_polygon(&polygon.corners, polygon.normal, polygon.thickness, out)
            }
        };
        let Some(entry) = entry else { return false };
        out.sides.extend(clips.into_iter().flatten().map(|clip| clip.1.before(&entry)));
        true
    }

    // Each of these returns a crossing that comes no later than the line's entry into the occluder.

    /// A line meets a box if it enters each slab before it leaves either of the others.
    #[inline(always)]
    fn trace_box(&self, aabb: &Aabb, out: &mut Outline) -> Option<Crossing> {
        /// Stands in for infinity.
        const FAR: DVec3 = DVec3::splat(1e60);
        let [low, high] =
            [aabb.min, aabb.max].map(|end| (wide(end) - self.origin).clamp(-FAR, FAR));
        let slabs = [0, 1, 2].map(
            #[inline(always)]
            |k| {
                let sign = 1f64.copysign(self.heading.map_or(high[k], |heading| heading[k]));
                let (line, pace) = (self.fan.col(k) * sign, self.heading.map(|step| step[k].abs()));
                let (a, b) = (low[k] * sign, high[k] * sign);
                let gaps = if a < b { [a, b] } else { [b, a] };
                gaps.map(|gap| self.crossing_of(line, pace, gap))
            },
        );
        for (i, j) in [(0, 1), (1, 0), (1, 2), (2, 1), (2, 0), (0, 2)] {
            let ([entry, _], [other_entry, other_exit]) = (&slabs[i], &slabs[j]);
            // An eye inside a slab has its entry behind it, and what counts is not to leave by it.
            if entry.rate > 0.0 || self.heading.is_some() {
                out.sides.push(entry.before(other_exit));
            } else if other_entry.rate > 0.0 {
                out.sides.push(entry.before(other_entry));
            }
        }
        let fronts = slabs.iter().map(|slab| slab[0]).filter(|entry| entry.rate > 0.0);
        out.fronts.extend(fronts.clone());
        let middle = DVec3::new((WIDTH / 2) as f64, (HEIGHT / 2) as f64, 1.0);
        let lateness = |entry: &Crossing| match self.heading {
            Some(_) => -entry.line.dot(middle) / entry.rate,
            None => entry.rate * entry.rate / entry.line.length_squared(),
        };
        fronts.reduce(|a, b| if lateness(&b) > lateness(&a) { b } else { a })
    }

    fn trace_oriented(&self, obb: &Obb, out: &mut Outline) -> Option<Crossing> {
        let mut local = obb.local;
        for k in (0..3).filter(|k| obb.transform[3 * k..][..3] == [0.0; 3]) {
            (local.min[k], local.max[k]) = (0.0, 0.0);
        }
        self.inside(&frame(obb)?).trace_box(&local, out)
    }

    /// A sphere stops what a polygon through its centre does.
    fn trace_sphere(&self, sphere: &Sphere, out: &mut Outline) -> Option<Crossing> {
        const CORNERS: usize = 16;
        /// The cosine and the sine of the angle between two corners, a little short.
        const TURN: [f64; 2] = [0.923_879_532, 0.382_683_432];
        let (center, radius) = (wide(sphere.center), f64::from(sphere.radius));
        let normal = self.heading.unwrap_or(center - self.origin).try_normalize()?;
        let nearest = self.crossing(normal, normal.dot(center - self.origin) - radius);
        if nearest.rate <= 0.0 || radius == f64::INFINITY {
            return None;
        }
        let mut spoke = normal.any_orthonormal_vector() * radius;
        let corners = [(); CORNERS].map(|()| {
            spoke = spoke * TURN[0] + normal.cross(spoke) * TURN[1];
            center + spoke
        });
        self.trace_polygon(&corners, normal, 0.0, out).and(Some(nearest))
    }

    fn trace_polygon(
        &self,
        corners: &[DVec3],
        normal: DVec3,
        thickness: f64,
        out: &mut Outline,
    ) -> Option<Crossing> {
        let offset = corners[0] - self.origin;
        let sign = normal.dot(self.heading.unwrap_or(offset)).signum();
        let [front, back] = [-thickness, thickness]
            .map(|more| self.crossing(normal * sign, normal.dot(offset) * sign + more));
        if front.rate <= 0.0 {
            return None;
        }
        out.sides.extend(edges(corners).map(|[from, to]| {
            let offset = from - self.origin;
            let inwards = self.heading.unwrap_or(offset).cross(to - from) * sign;
            self.crossing(inwards, inwards.dot(offset)).line
        }));
        out.fronts.push(back);
        Some(front)
    }
}
