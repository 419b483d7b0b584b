//! The distance between a triangle and a convex shape.

use core::hint::select_unpredictable;

use glam::DVec3;

use super::Facet;
use crate::shape::Body;
use crate::shape::convex::{Pair, Task};
use crate::shape::float::{SLACK, magnitude, max, min, three, wide};

/// Where a triangle is nearest to a point or a segment.
#[derive(Clone, Copy)]
pub(super) struct Near {
    /// On the triangle.
    pub point: DVec3,
    /// From there to the segment.
    pub offset: DVec3,
    /// The side that the point is on, unless it is inside.
    pub side: Option<u8>,
}

/// How much of `step` leads from `start` to the point that is nearest to zero.
#[inline(always)]
pub(super) fn share(start: DVec3, step: DVec3) -> f64 {
    min(max(-start.dot(step) / step.length_squared(), 0.0), 1.0)
}

impl Facet {
    /// Its point that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        self.near_center(point).point
    }

    #[inline(never)]
    fn near_center(&self, point: DVec3) -> Near {
        self.near_point(point)
    }

    #[inline(always)]
    fn near_point(&self, point: DVec3) -> Near {
        let (area, sides) = (self.area(), self.sides());
        self.below(point, area).unwrap_or_else(|| {
            self.nearest_side(
                #[inline(always)]
                |side| {
                    let start = self.corners[side] - point;
                    let share = share(start, sides[side]);
                    (share, -(start + sides[side] * share))
                },
            )
        })
    }

    /// The point straight below `point`, if that is inside.
    #[inline(always)]
    fn below(&self, point: DVec3, area: DVec3) -> Option<Near> {
        let [a, b, c] = self.inwardness(point, area);
        (min(min(a, b), c) > 0.0).then(|| {
            let offset = area * ((point - self.corners[0]).dot(area) / area.length_squared());
            Near { point: point - offset, offset, side: None }
        })
    }

    /// `measure` gives the share of a side up to its nearest point, and the offset from there.
    #[inline(always)]
    fn nearest_side(&self, measure: impl Fn(usize) -> (f64, DVec3)) -> Near {
        let found = three(measure);
        let [a, b, c] = three(|side| found[side].1.length_squared());
        let side = select_unpredictable(c < min(a, b), 2, usize::from(b < a));
        let ((share, offset), start) = (found[side], self.corners[side]);
        let point = start + (self.corners[[1, 2, 0][side]] - start) * share;
        Near { point, offset, side: Some(side as u8) }
    }

    /// The point straight below the part of an axis that is nearest to its plane, if that is inside.
    #[inline(always)]
    pub(super) fn below_axis(&self, [a, b]: [DVec3; 2]) -> Option<Near> {
        let area = self.area();
        let (from, to) = ((a - self.corners[0]).dot(area), (b - self.corners[0]).dot(area));
        let lowest = select_unpredictable(from.abs() <= to.abs(), a, b);
        self.below(if from * to < 0.0 { a + (b - a) * (from / (from - to)) } else { lowest }, area)
    }

    #[inline]
    pub(super) fn near_axis(&self, [a, b]: [DVec3; 2]) -> Near {
        if a == b {
            return self.near_center(a);
        }
        let (sides, axis) = (self.sides(), b - a);
        self.below_axis([a, b]).unwrap_or_else(|| {
            self.nearest_side(
                #[inline(always)]
                |side| {
                    // Cross products keep the digits that a difference of squares would lose.
                    let (start, step) = (self.corners[side] - a, sides[side]);
                    let across = step.cross(axis);
                    let first =
                        min(max(axis.cross(start).dot(across) / across.length_squared(), 0.0), 1.0);
                    let start = start - axis * share(-(start + step * first), axis);
                    let share = share(start, step);
                    (share, -(start + step * share))
                },
            )
        })
    }

    /// Outweighs the rounding of the formulas for a round `body`, and the width of a sliver.
    #[inline(always)]
    pub(super) fn slack(&self, body: &Body) -> f64 {
        let lengths = magnitude(body.center) + magnitude(body.span().0[0]) + body.radius;
        let ([a, b, c], size) = (self.corners, self.size());
        let is_sliver = self.area() == DVec3::ZERO && size > 0.0;
        let width = if is_sliver { 2.0 * magnitude((b - a).cross(c - a)) / size } else { 0.0 };
        SLACK * (lengths + size + magnitude(self.terms)) + width
    }

    /// Whether the two are no more than `distance` apart.
    pub fn is_within(&self, body: &Body, distance: f64) -> bool {
        match body.axis {
            Some(axis) => self.reaches(body, self.near_axis(axis).offset.length(), distance),
            None => Pair::of([body.form, self.form()]).is_within(distance),
        }
    }

    /// [`is_within`](Self::is_within), for a round body whose axis is that far `apart`.
    #[inline]
    pub(super) fn reaches(&self, body: &Body, apart: f64, distance: f64) -> bool {
        apart - body.radius <= distance
            || apart - body.radius <= distance * (1.0 + SLACK) + self.slack(body)
    }

    /// How far apart they are, so zero or less if they overlap. It is short by a part of the slack, so
    /// that an exact distance stays exact when it is rounded up.
    #[inline(always)]
    pub fn distance(&self, body: &Body) -> f64 {
        let apart = match body.axis {
            Some([a, b]) if a == b => self.near_point(a).offset.length(),
            Some(axis) => self.near_axis(axis).offset.length(),
            None => return self.cores_distance(body),
        };
        let (gap, slack) = (apart - body.radius, self.slack(body));
        if gap <= slack { 0.0 } else { gap - slack / 4.0 }
    }

    #[inline(never)]
    fn cores_distance(&self, body: &Body) -> f64 {
        let search = Pair::of([body.form, self.form()]).for_distance();
        search.distance(&search.run())
    }

    /// A point of the body and one of its own, which are the [`distance`](Self::distance) apart.
    pub fn closest(&self, body: &Body) -> [DVec3; 2] {
        let Some(axis) = body.axis else {
            let search = Pair::of([body.form, self.form()]).for_distance();
            return search.points(&search.run()).map(wide);
        };
        let Near { point, offset, .. } = self.near_axis(axis);
        [point + offset * max(1.0 - body.radius / offset.length(), 0.0), point]
    }
}
