//! One triangle of a mesh where it lies in the world, and the scalar tests that define a mesh's
//! answers.
//!
//! A corner is the transformed vertex in `f64`, so triangles that share a vertex share that point,
//! and an instance far from the origin keeps its shape.

mod nearest;
mod pierce;
mod sides;
mod sweep;
mod touch;

pub(crate) use touch::Meeting;

use glam::DVec3;

use super::convex::{Convex, Core};
use super::float::{SLACK, enclosing, magnitude, max, min, three};
use super::{Aabb, Form, triangle};

/// Where on a mesh something was met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OnTriangle {
    /// The triangle's place in the list that the mesh was built from.
    pub index: u32,
    /// Of its three corners, in their order. They give the point, are not negative, and add up to
    /// one.
    pub weights: [f32; 3],
    /// Whether it was met from the side from which its corners go anticlockwise, before any mirror.
    pub is_front: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Facet {
    pub corners: [DVec3; 3],
    /// On each axis, the magnitude of the terms that a corner was summed from.
    pub terms: DVec3,
    pub index: u32,
}

/// A triangle that is narrower than this share of its size has no normal worth the name.
const SLIVER: f64 = 1e-9;

impl Facet {
    /// From each corner to the next.
    #[inline(always)]
    fn sides(&self) -> [DVec3; 3] {
        let [a, b, c] = self.corners;
        [b - a, c - b, a - c]
    }

    /// At least the length of its longest side.
    #[inline(always)]
    pub fn size(&self) -> f64 {
        let [a, b, c] = self.corners;
        magnitude(b - a) + magnitude(c - a)
    }

    /// A normal as long as twice its area, or zero if it is degenerate.
    #[inline(always)]
    pub fn area(&self) -> DVec3 {
        let ([a, b, c], size) = (self.corners, self.size());
        let area = (b - a).cross(c - a);
        if magnitude(area) > SLIVER * size * size { area } else { DVec3::ZERO }
    }

    /// The unit normal that its corners go round anticlockwise, or zero if it is degenerate.
    #[inline]
    pub fn normal(&self) -> DVec3 {
        self.area().normalize_or_zero()
    }

    /// The [`normal`](Self::normal) on the side of `point`.
    #[inline]
    pub fn normal_towards(&self, point: DVec3) -> DVec3 {
        let normal = self.normal();
        if normal.dot(point - self.corners[0]) < 0.0 { -normal } else { normal }
    }

    /// The greatest product of one of its points, less `from`, with `direction`.
    #[inline(always)]
    pub fn reach(&self, from: DVec3, direction: DVec3) -> f64 {
        let [a, b, c] = three(|k| (self.corners[k] - from).dot(direction));
        max(max(a, b), c)
    }

    #[inline]
    pub fn shifted(&self, shift: DVec3) -> Self {
        Self {
            corners: three(|k| self.corners[k] + shift),
            terms: self.terms + shift.abs(),
            ..*self
        }
    }

    /// The edge from its first corner to another, as a degenerate triangle.
    pub fn edge_to(&self, corner: usize) -> Self {
        Self { corners: [0, corner, corner].map(|corner| self.corners[corner]), ..*self }
    }

    /// The weights of its corners in a `point` that lies on it, but for rounding in `f64`.
    pub fn weights(&self, point: DVec3) -> [f32; 3] {
        let (area, sides) = (self.area(), self.sides());
        let mut weights = DVec3::from(self.inwardness(point, area)).max(DVec3::ZERO);
        weights = DVec3::new(weights.y, weights.z, weights.x);
        if area == DVec3::ZERO {
            let side = (0..3).max_by(|&a, &b| magnitude(sides[a]).total_cmp(&magnitude(sides[b])));
            let side = side.expect("there are three");
            let share =
                (point - self.corners[side]).dot(sides[side]) / sides[side].length_squared();
            let share = min(max(share, 0.0), 1.0);
            (weights[side], weights[(side + 1) % 3]) = (1.0 - share, share);
        }
        Some(weights / weights.element_sum())
            .filter(|it| it.is_finite())
            .unwrap_or(DVec3::X)
            .as_vec3()
            .to_array()
    }

    /// How many times as far as its corners its plane may move at `point`. It is NaN if it is
    /// degenerate.
    pub fn leverage(&self, point: DVec3) -> f64 {
        let area = self.area();
        magnitude(self.inwardness(point, area).into()) / area.length_squared()
    }

    /// How far `point` is inside each side, as seen along `area` and in its units.
    #[inline(always)]
    fn inwardness(&self, point: DVec3, area: DVec3) -> [f64; 3] {
        let sides = self.sides();
        three(|k| sides[k].cross(point - self.corners[k]).dot(area))
    }

    #[inline(always)]
    fn form(&self) -> Form<'_> {
        Form::Convex(self)
    }
}

impl Convex for Facet {
    fn is_valid(&self) -> bool {
        true
    }

    fn bounds(&self) -> Aabb {
        let ([a, b, c], slack) = (self.corners, SLACK * self.terms);
        enclosing(a.min(b).min(c) - slack, a.max(b).max(c) + slack)
    }

    fn core(&self) -> Core<'_> {
        Core { terms: magnitude(self.terms), ..triangle::core(self.corners) }
    }
}
