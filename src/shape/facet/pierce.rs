//! A ray against a triangle.

use glam::DVec3;

use super::Facet;
use crate::shape::convex::{Pair, Real, Triple};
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

/// What the formula says of a ray in each lane.
pub(crate) struct Piercings<F: Real> {
    /// Of those that hit.
    pub t: F,
    pub hits: F::Mask,
    /// Those that run too nearly in the triangle's plane for the formula to tell.
    pub grazes: F::Mask,
    is_clean: F::Mask,
}

/// The area that a ray sees must be this many times its doubt for the formula to serve: 2²⁴.
const CLARITY: f64 = (1 << 24) as f64;

impl Facet {
    #[inline(always)]
    pub fn pierce(&self, origin: [f32; 3], direction: DVec3, t_max: f64) -> Option<Piercing> {
        let Piercings { t, hits, grazes, is_clean } =
            self.pierce_lanes(Triple(wide(origin).into()), Triple(direction.into()), t_max)?;
        if grazes {
            return self.graze(origin, direction, t_max);
        }
        hits.then_some(Piercing { t, is_glancing: false, is_clean })
    }

    /// A ray passes each edge on the side that a determinant's sign gives. One that is in doubt
    /// counts for a hit, so that no ray passes between two triangles. `None` if all clearly miss.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pierce_lanes<F: Real>(
        &self,
        origin: Triple<F>,
        direction: Triple<F>,
        t_max: F,
    ) -> Option<Piercings<F>> {
        let ([a, b, c], like) = (self.corners, t_max);
        let (area, size, zero) = ((b - a).cross(c - a), like.filled(self.size()), like.filled(0.0));
        let (normal, start) = (Triple::filled(like, area), Triple::filled(like, a) - origin);
        let (seen, turn) = (normal.dot(direction), direction.cross(start));
        let second = -Triple::filled(like, c - a).dot(turn);
        let third = Triple::filled(like, b - a).dot(turn);
        let first = seen - second - third;
        let (least, most) =
            (first.lesser(second).lesser(third), first.greater(second).greater(third));
        let terms = start.magnitude() + size + like.filled(magnitude(self.terms));
        let blur = like.filled(SLACK) * terms * size;
        let doubt = blur * direction.magnitude();
        let is_within = !doubt.lt(most.lesser(-least));
        if !F::any(is_within) {
            return None;
        }
        let (is_flat, share) =
            (seen.abs().le(like.filled(CLARITY) * doubt), like.filled(1.0) / seen);
        let (height, spread) = (start.dot(normal), blur * size * share.abs());
        let is_on_plane = (height.abs() * size).le(blur * like.filled(area.abs().max_element()));
        let t = height * share;
        Some(Piercings {
            t: zero.pick(is_on_plane, t.greater(zero).lesser(t_max)),
            hits: is_within & !is_flat & (-spread).le(t) & t.le(t_max + spread),
            grazes: is_within & is_flat,
            is_clean: doubt.lt(least.greater(-most)),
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
