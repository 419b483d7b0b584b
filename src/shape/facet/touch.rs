//! Where a convex shape touches a triangle.

use glam::DVec3;

use super::Facet;
use crate::shape::convex::{Approach, Pair};
use crate::shape::float::{magnitude, max, min, narrow, narrow_finite};
use crate::shape::manifold::{ALIGNED, MOST_RIM, SLOP, STEP};
use crate::shape::{Body, Contact, Manifold};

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
    /// Whether the body is round, and its axis clear of the triangle.
    pub is_round: bool,
    /// Whether the body's axis lies along an edge, so that they touch in more than a point.
    pub(super) is_along: bool,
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
        Some(is_clear.then(|| Meeting {
            point: near.point,
            normal: near.offset * apart.recip(),
            gap: apart - body.radius,
            is_face: near.side.is_none(),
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
            is_round: false,
            is_along: true,
        }
    }

    /// How `body` touches it, if they are [within](Self::is_within) `margin`.
    #[inline]
    pub fn meeting(&self, body: &Body, margin: f64) -> Option<Meeting> {
        match body.axis {
            Some(axis) => self
                .round_meeting_within(body, axis, margin)?
                .or_else(|| self.cores_meeting(body, f64::INFINITY)),
            None => self.cores_meeting(body, margin),
        }
    }

    #[inline(never)]
    fn cores_meeting(&self, body: &Body, margin: f64) -> Option<Meeting> {
        let (pair, side) = (Pair::of([body.form, self.form()]), self.normal_towards(body.center));
        let approach = pair.approach_within(margin, side.normalize_or(DVec3::Y))?;
        Some(self.meeting_of(&pair, &approach))
    }

    /// The manifold of a `meeting` that is within `margin`.
    #[inline]
    pub fn manifold(&self, body: &Body, meeting: &Meeting, margin: f64) -> Manifold {
        let Meeting { point, normal, gap, .. } = *meeting;
        if meeting.is_along {
            return Pair::of([body.form, self.form()]).manifold_at(point, normal, gap, margin);
        }
        let pressed = meeting.is_face.then(|| self.pressed(body, normal, gap, margin)).flatten();
        pressed.unwrap_or_else(|| {
            let mut manifold = Manifold::new(narrow(normal));
            manifold.push(contact(point, normal, min(gap, margin), 0));
            manifold
        })
    }

    /// The manifold of the part of `body` that lies over its face, whose unit `normal` is given, if any is
    /// within `margin`. Points that are clearly nearer than `least` lie behind it, and are left out.
    #[inline]
    pub fn pressed(&self, body: &Body, normal: DVec3, least: f64, margin: f64) -> Option<Manifold> {
        let Some([a, b]) = body.axis else {
            return Pair::of([body.form, self.form()]).pressed(normal, least, margin);
        };
        let slop = f64::from(SLOP) * min(body.size(), self.size());
        let rim = min(slop + f64::from(STEP) * a.abs().max_element(), f64::from(MOST_RIM) * slop);
        let (area, sides) = (self.area(), self.sides());
        let (up, mut ends) = (normal * area.dot(normal).signum(), [(0.0, 1), (1.0, 2)]);
        for (side, (from, to)) in
            (0..3).zip(self.inwardness(a, up).into_iter().zip(self.inwardness(b, up)))
        {
            let is_out = |inwards: f64| {
                inwards < 0.0 && inwards * inwards > rim * rim * sides[side].length_squared()
            };
            let cut = || (min(max(from / (from - to), 0.0), 1.0), 3 + side as u32);
            match (is_out(from), is_out(to)) {
                (true, true) => return None,
                (true, false) if cut().0 > ends[0].0 => ends[0] = cut(),
                (false, true) if cut().0 < ends[1].0 => ends[1] = cut(),
                _ => {}
            }
        }
        let (length, mut manifold) =
            ((ends[1].0 - ends[0].0) * magnitude(b - a), Manifold::new(narrow(normal)));
        for (share, id) in
            ends.into_iter().take(usize::from(length >= -rim) + usize::from(length > 2.0 * slop))
        {
            let end = a + (b - a) * share;
            let height = (end - self.corners[0]).dot(normal);
            if (least - slop..=margin).contains(&(height - body.radius)) {
                manifold.push(contact(end - normal * height, normal, height - body.radius, id));
            }
        }
        (!manifold.points().is_empty()).then_some(manifold)
    }
}

/// For a `point` of the triangle.
#[inline]
fn contact(point: DVec3, normal: DVec3, gap: f64, id: u32) -> Contact {
    let [depth, ..] = narrow_finite(DVec3::splat(-gap));
    Contact { point: narrow_finite(point + normal * (gap / 2.0)), depth, id }
}
