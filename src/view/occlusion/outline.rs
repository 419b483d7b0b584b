//! The lines of sight that an occluder stops, as half-planes on the screen.
//!
//! A *line* is the factors of `a x + b y + c >= 0`, in pixels. "This line of sight crosses one
//! plane before it crosses another" is such a line, for an eye and for parallel light alike. An
//! outline is made of nothing else, so it needs no clipping.

use alloc::vec::Vec;

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::kernel::{HEIGHT, WIDTH};
use crate::shape::float::{SLACK, magnitude, max, min, wide};
use crate::shape::{Aabb, Convex, Form, Lens, Obb, Shape, Solid, Sphere, WidePlane, edges};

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
    /// A plane that lines cross before they enter it, if its fronts are not such.
    lead: Option<Crossing>,
}

impl Outline {
    /// Opens the sides that face `line`, so that what they then add is all inside that. Where a
    /// side plus a multiple of `line` is not negative, one of the two is not.
    pub fn join(&mut self, line: DVec3) {
        let inwards = line.truncate();
        for side in &mut self.sides {
            let against = -side.truncate().dot(inwards);
            if against > 0.0
                && 2.0 * against * against
                    > side.truncate().length_squared() * inwards.length_squared()
            {
                *side += line * (against / inwards.length_squared());
            }
        }
    }
}

/// The outline of a mesh's triangle. Its sides are moved out, so that what abuts has no gap.
pub(super) struct Face {
    pub sides: [DVec3; 3],
    pub front: Crossing,
}

/// A stretch of one line of sight.
pub(super) struct Sightline {
    /// Its offset from the origin at depth zero.
    pub start: DVec3,
    /// The depth that it takes to go one unit along each axis, which is finite.
    pub pace: DVec3,
    pub depths: [f64; 2],
}

/// The line of sight through each point `p = (x, y, 1)` of the screen.
#[derive(Clone, Copy)]
pub(super) struct Sightlines {
    pub origin: DVec3,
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
    /// Where lines of sight pass it before they come to `entry`.
    #[inline(always)]
    pub fn before(&self, entry: &Crossing) -> DVec3 {
        self.1.before(entry)
    }

    /// Whether any of `bounds` may be in front of it.
    #[inline(always)]
    pub fn cuts(&self, bounds: &Aabb) -> bool {
        let WidePlane { normal, distance } = self.0;
        let least = |k: usize| {
            min(normal[k] * f64::from(bounds.min[k]), normal[k] * f64::from(bounds.max[k]))
        };
        // An infinite box may give NaN.
        (least(0) + least(1) + least(2)).partial_cmp(&distance).is_none_or(|order| order.is_le())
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

    /// The line through `point`, up to the depth of some `progress`.
    #[inline(always)]
    pub fn at(&self, point: DVec2, progress: f64) -> Sightline {
        let offset = self.fan.transpose() * point.extend(1.0);
        let (start, step, depths) = match self.heading {
            Some(heading) => (offset, heading, [f64::MIN, progress]),
            None => (DVec3::ZERO, offset, [0.0, -1.0 / progress]),
        };
        let pace = step.recip().clamp(DVec3::splat(-1e150), DVec3::splat(1e150));
        Sightline { start, pace, depths }
    }

    /// Whether planes have a horizon, as they do from an eye.
    pub fn has_horizons(&self) -> bool {
        self.heading.is_none()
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

    /// Fills an empty outline for a valid `solid`. Returns whether it has one: what holds the eye
    /// has none, and a mesh has only those of its [faces](Self::face).
    pub fn trace(&self, solid: &Solid, out: &mut Outline) -> bool {
        match solid {
            Solid::Shape(Shape::Triangle(triangle)) => {
                let corners @ [a, b, c] = triangle.corners.map(wide);
                let (normal, rounding) =
                    ((b - a).cross(c - a), 1e-9 * a.distance(b) * a.distance(c));
                normal.length() > rounding
                    && self.trace_polygon(&corners, normal.normalize(), 0.0, out)
            }
            Solid::Shape(shape) => match shape.form() {
                Form::Aabb(aabb) => self.trace_box(aabb, out),
                Form::Obb(obb) => self.trace_oriented(obb, out),
                Form::Sphere(sphere) => self.trace_sphere(sphere, out),
                Form::Convex(convex) => self.trace_convex(convex, out),
                Form::Mesh(_) => false,
            },
            Solid::Polygon(polygon) => {
                self.trace_polygon(&polygon.corners, polygon.normal, polygon.thickness, out)
            }
        }
    }

    /// `None` if the triangle is so thin, or so nearly seen from its edge, that rounding could move
    /// its sides by more than a seam may be wide, or its depth by more than an object's is widened.
    #[inline(always)]
    pub fn face(&self, corners @ [a, b, c]: [DVec3; 3]) -> Option<Face> {
        const WIDENING: f64 = 16.0 * SLACK * WIDTH as f64;
        let offsets = corners.map(|corner| corner - self.origin);
        let sights = offsets.map(|offset| self.heading.unwrap_or(offset));
        let (steps, normal) = ([b - a, c - b, a - c], (b - a).cross(c - a));
        let reach = sights.iter().fold(0.0, |most, sight| max(most, sight.length_squared()));
        let thin = 1e-17 * steps[0].length_squared() * steps[2].length_squared();
        let facing = normal.dot(sights[0]);
        (facing * facing > reach * max(thin, 1e-12 * normal.length_squared())).then(|| {
            let sign = facing.signum();
            let through = |normal: DVec3, k: usize| self.crossing(normal, normal.dot(offsets[k]));
            let side = |k: usize| {
                let line = through(sights[k].cross(steps[k]) * sign, k).line;
                line.with_z(line.z + WIDENING * (line.x.abs() + line.y.abs()))
            };
            Face { sides: [side(0), side(1), side(2)], front: through(normal * sign, 0) }
        })
    }

    /// Keeps an outline to the lines that pass `clip` before they enter the occluder. They enter
    /// after all of a box's fronts, so any will do, and the latest loses least.
    pub fn clip_outline(&self, clip: &Clip, outline: &mut Outline) {
        let middle = DVec3::new((WIDTH / 2) as f64, (HEIGHT / 2) as f64, 1.0);
        let lateness = |entry: &Crossing| match self.heading {
            Some(_) => -entry.line.dot(middle) / entry.rate,
            None => entry.rate * entry.rate / entry.line.length_squared(),
        };
        let latest =
            outline.fronts.iter().copied().max_by(|a, b| lateness(a).total_cmp(&lateness(b)));
        outline.sides.extend(outline.lead.or(latest).map(|entry| clip.before(&entry)));
    }

    /// A line meets a box if it enters each slab before it leaves either of the others.
    #[inline(always)]
    pub fn trace_box(&self, aabb: &Aabb, out: &mut Outline) -> bool {
        /// Stands in for infinity.
        const FAR: f64 = 1e60;
        let mut slabs = [[Crossing { line: DVec3::ZERO, rate: 0.0 }; 2]; 3];
        for (k, slab) in slabs.iter_mut().enumerate() {
            let (low, high) =
                (f64::from(aabb.min[k]) - self.origin[k], f64::from(aabb.max[k]) - self.origin[k]);
            let sign = 1f64.copysign(self.heading.map_or(high, |heading| heading[k]));
            let (line, pace) = (self.fan.col(k) * sign, self.heading.map(|step| step[k].abs()));
            let (a, b) = (max(low, -FAR) * sign, min(high, FAR) * sign);
            *slab =
                [self.crossing_of(line, pace, min(a, b)), self.crossing_of(line, pace, max(a, b))];
        }
        let side = |i: usize, j: usize| {
            let ([entry, _], [other_entry, other_exit]) = (slabs[i], slabs[j]);
            if self.heading.is_some() {
                return entry.before(&other_exit);
            }
            // An eye inside a slab has its entry behind it, and what counts is not to leave by
            // that. Inside two, every line passes.
            let rates = [0.0, other_entry.rate, other_exit.rate, other_exit.rate];
            let case = usize::from(other_entry.rate > 0.0) + 2 * usize::from(entry.rate > 0.0);
            (Crossing { rate: [0.0, entry.rate][case.min(1)], ..entry })
                .before(&Crossing { rate: rates[case], ..other_exit })
        };
        out.sides.extend([side(0, 1), side(1, 0), side(1, 2), side(2, 1), side(2, 0), side(0, 2)]);
        let (mut fronts, mut count) = ([slabs[0][0]; 4], 0);
        for [entry, _] in slabs {
            fronts[count % 4] = entry;
            count += usize::from(entry.rate > 0.0);
        }
        out.fronts.extend(fronts);
        out.fronts.truncate(count);
        out.lead = None;
        count > 0
    }

    fn trace_oriented(&self, obb: &Obb, out: &mut Outline) -> bool {
        let mut local = obb.local;
        for k in (0..3).filter(|&k| obb.flat_axes()[k]) {
            (local.min[k], local.max[k]) = (0.0, 0.0);
        }
        obb.placement().is_some_and(|placement| self.inside(&placement).trace_box(&local, out))
    }

    /// A sphere stops what a polygon through its centre does.
    fn trace_sphere(&self, sphere: &Sphere, out: &mut Outline) -> bool {
        const CORNERS: usize = 16;
        /// The cosine and the sine of the angle between two corners, a little short.
        const TURN: [f64; 2] = [0.923_879_532, 0.382_683_432];
        let (center, radius) = (wide(sphere.center), f64::from(sphere.radius));
        let normal = self.heading.unwrap_or(center - self.origin).normalize_or_zero();
        let nearest = self.crossing(normal, normal.dot(center - self.origin) - radius);
        // The corners of a speck would fall together, and sides of no length bound nothing.
        let is_speck = radius <= 1e-9 * magnitude(center);
        if nearest.rate <= 0.0 || is_speck || radius == f64::INFINITY {
            return false;
        }
        let mut spoke = normal.any_orthonormal_vector() * radius;
        let corners = [(); CORNERS].map(|()| {
            spoke = spoke * TURN[0] + normal.cross(spoke) * TURN[1];
            center + spoke
        });
        let has_outline = self.trace_polygon(&corners, normal, 0.0, out);
        out.lead = Some(nearest);
        has_outline
    }

    fn trace_convex(&self, convex: &dyn Convex, out: &mut Outline) -> bool {
        let Some(screen) = convex.core().silhouette(self.origin, self.heading) else {
            return false;
        };
        let has_outline = self.trace_polygon(screen.corners(), screen.normal, 0.0, out);
        out.lead = Some(self.crossing(screen.normal, screen.nearest));
        has_outline
    }

    fn trace_polygon(
        &self,
        corners: &[DVec3],
        normal: DVec3,
        thickness: f64,
        out: &mut Outline,
    ) -> bool {
        let offset = corners[0] - self.origin;
        let sign = normal.dot(self.heading.unwrap_or(offset)).signum();
        let [front, back] = [-thickness, thickness]
            .map(|more| self.crossing(normal * sign, normal.dot(offset) * sign + more));
        if front.rate <= 0.0 {
            return false;
        }
        out.sides.extend(edges(corners).map(|[from, to]| {
            let offset = from - self.origin;
            let inwards = self.heading.unwrap_or(offset).cross(to - from) * sign;
            self.crossing(inwards, inwards.dot(offset)).line
        }));
        out.fronts.push(back);
        out.lead = Some(front);
        true
    }
}
