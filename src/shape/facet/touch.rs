//! Where a convex shape touches a triangle.

use glam::DVec3;

use super::Facet;
use super::sides::Sides;
use crate::shape::convex::{Approach, Pair};
use crate::shape::float::{ROUNDING, magnitude, max, min};
use crate::shape::manifold::{ALIGNED, MOST_RIM, SLOP, STEP};
use crate::shape::{Body, Candidate};

/// Where the two are nearest, or the shortest way out if they overlap.
#[derive(Clone, Copy)]
pub(crate) struct Meeting {
    /// On the triangle.
    pub point: DVec3,
    /// Of unit length, towards the body.
    pub normal: DVec3,
    /// Negative if they overlap.
    pub gap: f64,
    /// Whether the normal is the triangle's own, and not that of an edge or a corner.
    pub is_face: bool,
    /// The side that the point is on, by its first corner, if that is known.
    pub side: Option<u8>,
    /// Whether the body is round, and its axis clear of the triangle.
    pub is_round: bool,
    /// Whether the body's axis lies along an edge, so that they touch in more than a point.
    pub is_along: bool,
}

impl Facet {
    /// `None` unless the body is round and its axis clear.
    #[inline]
    pub(super) fn round_meeting(&self, body: &Body) -> Option<Meeting> {
        self.round_meeting_within(body, body.axis?, f64::INFINITY)?
    }

    /// `None` if they are not within `margin`.
    #[inline(always)]
    fn round_meeting_within(
        &self,
        body: &Body,
        axis: [DVec3; 2],
        margin: f64,
    ) -> Option<Option<Meeting>> {
        let near = self.near_axis(axis);
        let apart = near.offset.length();
        if !self.reaches(body, apart, margin) {
            return None;
        }
        let is_along = near.side.is_some_and(|side| {
            let (side, axis) = (self.sides()[usize::from(side)], axis[1] - axis[0]);
            let bar = f64::from(ALIGNED * ALIGNED) * side.length_squared() * axis.length_squared();
            side.cross(axis).length_squared() < bar
        });
        let is_clear = apart > 1e-9 * (self.size() + magnitude(self.terms));
        // What is beside the face by no more than the rounding of its corners is over it.
        let (area, aside) =
            (self.area(), min(2.0 * f64::from(ROUNDING) * magnitude(self.terms), apart / 64.0));
        let is_face =
            near.offset.cross(area).length_squared() < aside * aside * area.length_squared();
        let normal = if is_face {
            area * area.length_recip().copysign(area.dot(near.offset))
        } else {
            near.offset * apart.recip()
        };
        let (point, gap, is_along) = (near.point, apart - body.radius, is_along && !is_face);
        Some(is_clear.then_some(Meeting {
            point,
            normal,
            gap,
            is_face,
            side: near.side,
            is_round: true,
            is_along,
        }))
    }

    pub(super) fn meeting_of(&self, pair: &Pair, approach: &Approach) -> Meeting {
        let (own, &Approach { normal, gap, .. }) = (self.normal(), approach);
        let is_face = own != DVec3::ZERO && own.cross(normal).length() < 1e-7;
        let normal = if is_face { own * own.dot(normal).signum() } else { normal };
        Meeting {
            point: pair.point_of(approach),
            normal,
            gap,
            is_face,
            side: None,
            is_round: false,
            is_along: true,
        }
    }

    /// How `body` touches it, if they are [within](Self::is_within) `margin`.
    #[inline]
    pub fn meeting(&self, body: &Body, margin: f64) -> Option<Meeting> {
        match body.axis {
            Some(axis) => self.round_meeting_within(body, axis, margin)?.or_else(|| {
                self.impaled(body, axis).or_else(|| self.cores_meeting(body, f64::INFINITY))
            }),
            None => self.cores_meeting(body, margin),
        }
    }

    /// For a round body whose axis touches it, if that goes from one side of its plane to the
    /// other. The shortest way out is along its normal, or across the axis and one of its sides.
    #[inline(never)]
    fn impaled(&self, body: &Body, [a, b]: [DVec3; 2]) -> Option<Meeting> {
        let (own, sides) = (self.normal_towards(body.center), self.sides());
        let heights = [a, b].map(|end| (end - self.corners[0]).dot(own));
        if heights[0] * heights[1] >= 0.0
            || (heights[0] - heights[1]).abs() < 1e-6 * magnitude(b - a)
        {
            return None;
        }
        let (end, mut depth) = if heights[0] < 0.0 { (a, -heights[0]) } else { (b, -heights[1]) };
        let (mut point, mut normal, mut is_face) = (end + own * depth, own, true);
        for (k, (side, start)) in sides.into_iter().zip(self.corners).enumerate() {
            let across = side.cross(b - a);
            let out = across * across.length_recip().copysign(across.dot(sides[(k + 2) % 3]));
            let overlap = out.dot(start - a);
            if overlap + f64::from(SLOP) * body.radius < depth {
                let share = (b - a).cross(start - a).dot(across) / across.length_squared();
                let crossing = a + (b - a) * (heights[0] / (heights[0] - heights[1]));
                // The line of a sliver's short side passes the axis too.
                let on_rim = if (0.0..=1.0).contains(&share) {
                    start + side * share
                } else {
                    self.nearest(crossing + out * overlap)
                };
                (point, normal, depth, is_face) = (on_rim, out, overlap, false);
            }
        }
        Some(Meeting {
            point,
            normal,
            gap: -depth - body.radius,
            is_face,
            side: None,
            is_round: false,
            is_along: false,
        })
    }

    #[inline(never)]
    fn cores_meeting(&self, body: &Body, margin: f64) -> Option<Meeting> {
        let (pair, side) = (Pair::of([body.form, self.form()]), self.normal_towards(body.center));
        let approach = pair.approach_within(margin, side.normalize_or(DVec3::Y))?;
        Some(self.meeting_of(&pair, &approach))
    }

    /// The normal, and a point for each end of a round `body` that lies straight over its inside
    /// within `margin`. `None` if there is none, or the axis crosses its plane.
    #[inline(always)]
    pub fn under_ends(&self, body: &Body, margin: f64) -> Option<(DVec3, [Option<Candidate>; 2])> {
        let ([a, b], area) = (body.axis?, self.area());
        let heights = [(a - self.corners[0]).dot(area), (b - self.corners[0]).dot(area)];
        let sides = Sides::new(self, a);
        let are_over = [
            sides.inwardness(DVec3::ZERO, area) > 0.0,
            (sides.inwardness(b - a, area) > 0.0) & (a != b),
        ];
        if !((are_over[0] | are_over[1]) & (heights[0] * heights[1] > 0.0)) {
            return None;
        }
        let scale = area.length_recip().copysign(heights[0]);
        let point = |end: usize| {
            let point =
                over([a, b][end], area * scale, heights[end] * scale, body, [end as u16 + 1, 0]);
            (are_over[end] & (point.gap <= margin)).then_some(point)
        };
        Some((area * scale, [point(0), point(1)])).filter(|(_, [a, b])| a.is_some() | b.is_some())
    }

    /// Calls `found` with the points of a `meeting` that is within `margin`. There is at least one.
    pub fn touch(
        &self,
        body: &Body,
        meeting: &Meeting,
        margin: f64,
        found: &mut dyn FnMut(Candidate),
    ) {
        let (Meeting { point, normal, gap, .. }, mut has_point) = (*meeting, false);
        if meeting.is_along {
            return Pair::of([body.form, self.form()]).touch((point, normal, gap), margin, found);
        } else if meeting.is_face {
            self.press(body, normal, [gap, margin], &mut |point| {
                has_point = true;
                found(point);
            });
        }
        // An end that has gone through the face may lie beyond its rim.
        if !has_point || !meeting.is_round {
            found(Candidate {
                point: point + normal * (gap / 2.0),
                gap: min(gap, margin),
                labels: [0; 2],
            });
        }
    }

    /// The same for the part of `body` that lies over its face, whose unit `normal` is given, and
    /// whose gap is within `margin`. Points that are clearly nearer than `least` lie behind it, and
    /// are left out.
    pub fn press(
        &self,
        body: &Body,
        normal: DVec3,
        [least, margin]: [f64; 2],
        found: &mut dyn FnMut(Candidate),
    ) {
        let Some([a, b]) = body.axis else {
            return Pair::of([body.form, self.form()]).press(normal, [least, margin], found);
        };
        let slop = f64::from(SLOP) * min(magnitude(b - a) / 2.0 + body.radius, self.size());
        let rim = min(slop + f64::from(STEP) * a.abs().max_element(), f64::from(MOST_RIM) * slop);
        let (sides, mut ends) = (self.sides(), [(0.0, [1, 0]), (1.0, [2, 0])]);
        let up = normal * sides[0].cross(sides[1]).dot(normal).signum();
        let (starts, stops) = (self.inwardness(a, up), self.inwardness(b, up));
        for (side, (from, to)) in starts.into_iter().zip(stops).enumerate() {
            let is_out =
                |inwards: f64| inwards * inwards.abs() < -rim * rim * sides[side].length_squared();
            let cut = || (min(max(from / (from - to), 0.0), 1.0), [0, 1 + side as u16]);
            match (is_out(from), is_out(to)) {
                (true, true) => return,
                (true, false) if cut().0 > ends[0].0 => ends[0] = cut(),
                (false, true) if cut().0 < ends[1].0 => ends[1] = cut(),
                _ => {}
            }
        }
        let length = (ends[1].0 - ends[0].0) * magnitude(b - a);
        for (share, labels) in
            ends.into_iter().take(usize::from(length >= -rim) + usize::from(length > 2.0 * slop))
        {
            let end = a + (b - a) * share;
            let height = (end - self.corners[0]).dot(normal);
            // Beyond a sharp corner, what is within the rim of both sides is a long spike.
            let is_on = |foot: DVec3| {
                let inwards = |k: usize| starts[k] + (stops[k] - starts[k]) * share;
                let outside = (0..3).filter(|&k| {
                    inwards(k) * inwards(k).abs() <= rim * rim * sides[k].length_squared()
                });
                outside.count() < 2 || self.nearest(foot).distance(foot) <= 2.0 * rim
            };
            if (least - slop..=margin).contains(&(height - body.radius))
                && is_on(end - normal * height)
            {
                found(over(end, normal, height, body, labels));
            }
        }
    }
}

/// For a point of a round body's axis that is at some `height` over a face.
#[inline(always)]
fn over(point: DVec3, normal: DVec3, height: f64, body: &Body, labels: [u16; 2]) -> Candidate {
    let gap = height - body.radius;
    Candidate { point: point - normal * (height - gap / 2.0), gap, labels }
}
