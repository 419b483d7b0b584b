//! A ray against a triangle.

use glam::DVec3;

use super::Facet;
use crate::shape::convex::Pair;
use crate::shape::float::{SLACK, magnitude, max, min, wide};
use crate::shape::{Aabb, Form};

/// Where a ray meets a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Piercing {
    pub t: f64,
    /// Whether the ray runs in the triangle's plane, or the triangle has none.
    pub is_glancing: bool,
    /// Whether it is certain that the ray passes through the inside, clear of the edges.
    pub is_clean: bool,
}

/// The area that a ray sees must be this many times its doubt for the formula to serve: 2²⁴.
const CLARITY: f64 = (1 << 24) as f64;

impl Facet {
    /// The ray passes each edge on the side that a determinant's sign gives. One that is in doubt
    /// counts for a hit, so that no ray passes between two triangles.
    #[inline(always)]
    pub fn pierce(&self, origin: [f32; 3], direction: DVec3, t_max: f64) -> Option<Piercing> {
        let [a, b, c] = self.corners;
        let (start, sides, size) = (a - wide(origin), [b - a, c - a], self.size());
        let (area, turn) = (sides[0].cross(sides[1]), direction.cross(start));
        let seen = area.dot(direction);
        let [second, third] = [-sides[1].dot(turn), sides[0].dot(turn)];
        let first = seen - second - third;
        let (least, most) = (min(min(first, second), third), max(max(first, second), third));
        let blur = SLACK * (magnitude(start) + size + magnitude(self.terms)) * size;
        let doubt = blur * magnitude(direction);
        if min(most, -least) > doubt {
            return None;
        } else if seen.abs() <= CLARITY * doubt {
            return self.graze(origin, direction, t_max);
        }
        let share = seen.recip();
        let (t, spread) = (start.dot(area) * share, blur * size * share.abs());
        let is_on_plane = start.dot(area).abs() * size <= blur * area.abs().max_element();
        (t >= -spread && t <= t_max + spread).then_some(Piercing {
            t: if is_on_plane { 0.0 } else { min(max(t, 0.0), t_max) },
            is_glancing: false,
            is_clean: max(least, -most) > doubt,
        })
    }

    #[cold]
    fn graze(&self, origin: [f32; 3], direction: DVec3, t_max: f64) -> Option<Piercing> {
        let point = Aabb::new(origin, origin);
        let t = Pair::sweep([Form::Aabb(&point), self.form()], direction, t_max)?.t;
        // The search may stall on a near miss. Like a tree, this drops one that is clear of the
        // bounds.
        let (mut t, mut last) = (t, t_max);
        let blur = 4.0 * SLACK * (magnitude(wide(origin)) + magnitude(self.terms));
        let [a, b, c] = self.corners;
        let [low, high] = [a.min(b).min(c) - blur, a.max(b).max(c) + blur]
            .map(|end| (end - wide(origin)) / direction);
        for k in 0..3 {
            (t, last) = (max(min(low[k], high[k]), t), min(max(low[k], high[k]), last));
        }
        (t <= last && t.is_finite()).then_some(())?;
        let (area, at) = (self.area(), wide(origin) + direction * t);
        let is_glancing = area.dot(direction).abs() <= 1e-9 * area.length() * direction.length();
        let margin = (16.0 * blur + 1e-6 * self.size()) * self.size() * area.length();
        let is_inside = self.inwardness(at, area).iter().all(|&inwards| inwards > margin);
        Some(Piercing { t, is_glancing, is_clean: is_inside && !is_glancing })
    }
}
