//! A convex shape, prepared for meeting many triangles.

use glam::DVec3;

use super::float::{largest_first, magnitude, max, narrow, term, three, wide};
use super::frame::Frame;
use super::{Aabb, Convex, Facet, Form, Shape};

/// A valid shape that is no mesh.
#[derive(Clone, Copy)]
pub(crate) struct Body<'a> {
    pub(super) form: Form<'a>,
    /// The ends of its axis, if it is a point, a sphere or a capsule. Those have formulas.
    pub(super) axis: Option<[DVec3; 2]>,
    /// It is finite, even if the shape is not.
    pub center: DVec3,
    /// It lies within `radius` of the box that these half edges span around the centre.
    edges: [DVec3; 3],
    pub(super) radius: f64,
}

/// The ends of an axis, and a radius.
pub(crate) type Round = ([[f32; 3]; 2], f32);

impl Shape {
    /// Its axis and its radius, if it is a point, a sphere or a capsule.
    #[inline(always)]
    pub(crate) fn as_round(&self) -> Option<Round> {
        match self {
            Self::Capsule(capsule) => Some(([capsule.a, capsule.b], capsule.radius)),
            Self::Sphere(sphere) => Some(([sphere.center; 2], sphere.radius)),
            _ => self.as_point().map(|point| ([point; 2], 0.0)),
        }
    }
}

impl<'a> Body<'a> {
    #[inline(always)]
    pub fn new(shape: &'a Shape) -> Self {
        let form = shape.form();
        if let Some((ends, radius)) = shape.as_round() {
            let [a, b] = [wide(ends[0]), wide(ends[1])];
            let (center, edges) = ((a + b) / 2.0, [(b - a) / 2.0, DVec3::ZERO, DVec3::ZERO]);
            let axis = radius.is_finite().then_some([a, b]);
            return Self { form, axis, center, edges, radius: radius.into() };
        }
        match form {
            Form::Aabb(aabb) => Self::of_box(form, &Frame::of_aabb(aabb)),
            Form::Obb(obb) => Self::of_box(form, &Frame::of_obb(obb)),
            Form::Convex(convex) => Self::of_core(convex),
            Form::Sphere(_) | Form::Mesh(_) => unreachable!("one is round, and the other no body"),
        }
    }

    pub fn of_facet(facet: &'a Facet) -> Self {
        Self::of_core(facet)
    }

    fn of_core(convex: &'a dyn Convex) -> Self {
        let (core, form) = (convex.core(), Form::Convex(convex));
        let edges =
            largest_first([core.axes.x_axis, core.axes.y_axis, core.axes.z_axis], magnitude);
        Self { form, axis: None, center: core.center, edges, radius: core.radius }
    }

    fn of_box(form: Form<'a>, frame: &Frame) -> Self {
        let (middle, half) = frame.finite_part();
        let center = frame.origin + frame.to_world(middle);
        let (edges, radius) = match (frame.max - frame.min).is_finite() {
            true => (largest_first(three(|k| frame.columns[k] * half[k]), magnitude), 0.0),
            false => ([DVec3::ZERO; 3], f64::INFINITY),
        };
        Self { form, axis: None, center, edges, radius }
    }

    #[inline(always)]
    pub fn as_round(&self) -> Option<Round> {
        self.axis.map(|[a, b]| ([narrow(a), narrow(b)], self.radius as f32))
    }

    #[inline(always)]
    pub fn is_round(&self) -> bool {
        self.axis.is_some()
    }

    /// A round one that is thinner than `radius`, grown to that. It serves only the formulas for
    /// round ones.
    pub fn thickened(&self, radius: f64) -> Option<Self> {
        (self.is_round() && self.radius < radius).then_some(Self { radius, ..*self })
    }

    pub fn bounds(&self) -> Aabb {
        self.form.bounds()
    }

    /// The half edges, longest first, of a box around its centre, and a radius by which that must
    /// grow to hold it.
    #[inline]
    pub fn span(&self) -> ([DVec3; 3], f64) {
        (self.edges, self.radius)
    }

    /// How far it reaches from its centre, roughly. It may be infinite.
    #[inline]
    pub fn size(&self) -> f64 {
        (self.edges[0].abs() + self.edges[1].abs() + self.edges[2].abs()).length() + self.radius
    }

    /// Which ends of a round one are within `margin` of the plane through `point` with that unit
    /// `normal`, or behind it, as bits. A sphere has only the first. One that leans by over 45° has
    /// both, for any part of it may rest on a rim.
    #[inline]
    pub fn ends_near(&self, [point, normal]: [DVec3; 2], margin: f64) -> u8 {
        let Some([a, b]) = self.axis else { return 0b11 };
        let is_near = |end: DVec3| (end - point).dot(normal) - self.radius <= margin;
        let leans = 2.0 * (b - a).dot(normal) * (b - a).dot(normal) < (b - a).length_squared();
        (3 * u8::from(leans)) | u8::from(is_near(a)) | u8::from(is_near(b) & (a != b)) << 1
    }

    /// The greatest product of one of its points with the unit vector `direction`.
    pub fn reach(&self, direction: DVec3) -> f64 {
        let of_box = |frame: Frame| {
            let end = |k: usize| {
                let along = frame.columns[k].dot(direction);
                max(term(along, frame.min[k]), term(along, frame.max[k]))
            };
            frame.origin.dot(direction) + end(0) + end(1) + end(2)
        };
        match (self.axis, self.form) {
            (Some([a, b]), _) => max(a.dot(direction), b.dot(direction)) + self.radius,
            (None, Form::Aabb(aabb)) => of_box(Frame::of_aabb(aabb)),
            (None, Form::Obb(obb)) => of_box(Frame::of_obb(obb)),
            (None, Form::Convex(convex)) => {
                convex.core().support(direction).dot(direction) + self.radius
            }
            (None, Form::Sphere(_) | Form::Mesh(_)) => f64::INFINITY,
        }
    }
}
