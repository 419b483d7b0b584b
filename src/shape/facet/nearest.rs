//! The distance between a triangle and a convex shape.

use core::hint::select_unpredictable;

use glam::DVec3;

use super::sides::Sides;
use super::{Facet, SLIVER};
use crate::shape::Body;
use crate::shape::convex::{Pair, Task};
use crate::shape::float::{SLACK, magnitude, max, wide};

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

#[inline(always)]
fn lowered(gap: f64, slack: f64) -> f64 {
    if gap <= slack { 0.0 } else { gap - slack / 4.0 }
}

impl Facet {
    /// Its point that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        self.near_center(point).point
    }

    /// [`near_point`](Self::near_point), out of line.
    #[inline(never)]
    fn near_center(&self, point: DVec3) -> Near {
        self.near_point(point)
    }

    #[inline(always)]
    fn near_point(&self, point: DVec3) -> Near {
        let (area, sides) = (self.area(), Sides::new(self, point));
        if sides.inwardness(DVec3::ZERO, area) > 0.0 {
            self.below(point, area)
        } else {
            sides.near_origin(self)
        }
    }

    /// For a `point` that is straight over its inside.
    #[inline(always)]
    fn below(&self, point: DVec3, area: DVec3) -> Near {
        let offset = area * ((point - self.corners[0]).dot(area) / area.length_squared());
        Near { point: point - offset, offset, side: None }
    }

    #[inline]
    pub(super) fn near_axis(&self, [a, b]: [DVec3; 2]) -> Near {
        if a == b {
            return self.near_center(a);
        }
        let (area, sides) = (self.area(), Sides::new(self, a));
        let (from, to) = ((a - self.corners[0]).dot(area), (b - self.corners[0]).dot(area));
        // The part of the axis that is nearest to the plane.
        let end = select_unpredictable(from.abs() <= to.abs(), 0.0, 1.0);
        let lowest = (b - a) * select_unpredictable(from * to < 0.0, from / (from - to), end);
        if sides.inwardness(lowest, area) > 0.0 {
            self.below(a + lowest, area)
        } else {
            sides.near_axis(self, b - a)
        }
    }

    /// Outweighs the rounding of the formulas for a round `body`, and the width of a sliver.
    #[inline(always)]
    pub(super) fn slack(&self, body: &Body) -> f64 {
        self.slack_with(magnitude(body.center) + magnitude(body.span().0[0]) + body.radius)
    }

    #[inline(always)]
    fn slack_with(&self, lengths: f64) -> f64 {
        let ([a, b, c], size) = (self.corners, self.size());
        let area = magnitude((b - a).cross(c - a));
        let width =
            if area > SLIVER * size * size || size == 0.0 { 0.0 } else { 2.0 * area / size };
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

    /// How far apart they are, so zero or less if they overlap. It is short by a part of the slack,
    /// so that an exact distance stays exact when it is rounded up.
    pub fn distance(&self, body: &Body) -> f64 {
        let Some(axis) = body.axis else {
            let search = Pair::of([body.form, self.form()]).for_distance();
            return search.distance(&search.run());
        };
        lowered(self.near_axis(axis).offset.length() - body.radius, self.slack(body))
    }

    /// The [`distance`](Self::distance) of a point, and its own point that is nearest with the
    /// offset from there.
    #[inline(always)]
    pub fn measure_to(&self, point: DVec3) -> (f64, [DVec3; 2]) {
        let near = self.near_point(point);
        (
            lowered(near.offset.length(), self.slack_with(magnitude(point))),
            [near.point, near.offset],
        )
    }

    /// A point of the body and one of its own, which are the [`distance`](Self::distance) apart.
    pub fn closest(&self, body: &Body) -> [DVec3; 2] {
        let Some(axis) = body.axis else {
            let search = Pair::of([body.form, self.form()]).for_distance();
            let [other, own] = search.points(&search.run()).map(wide);
            return [other, self.nearest(own)];
        };
        let Near { point, offset, .. } = self.near_axis(axis);
        [point + offset * max(1.0 - body.radius / offset.length(), 0.0), point]
    }
}
