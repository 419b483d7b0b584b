//! Overlaps and distances with a mesh.

use glam::DVec3;

use super::surface::{Party, Surface};
use super::walk::DONE;
use crate::shape::float::{SLACK, magnitude, narrow_finite, round_up, wide};
use crate::shape::{Facet, Impact, WidePlane};

impl Surface<'_> {
    /// Calls `found` with the triangles that are within `distance` of `party`, until it returns
    /// `true`. Each piece of a mesh may find the same one.
    pub fn any_within(
        &self,
        party: &Party,
        distance: f32,
        found: &mut dyn FnMut(u32) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.search(party, None, distance, &mut |body, facet| {
            is_found = facet.is_within(body, distance.into()) && found(facet.index);
            if is_found { DONE } else { distance }
        });
        is_found
    }

    pub fn is_within(&self, party: &Party, distance: f32) -> bool {
        self.any_within(party, distance, &mut |_| true)
    }

    /// Calls `found` with the index and the distance of each triangle that is no farther than
    /// `most`. It returns the greatest distance that is still wanted. Each piece of a mesh may find
    /// the same one.
    #[inline]
    pub fn distances(&self, party: &Party, mut most: f32, mut found: impl FnMut(u32, f32) -> f32) {
        self.search(party, None, most, &mut |body, facet| {
            let distance = round_up(facet.distance(body));
            if distance <= most {
                most = found(facet.index, distance);
            }
            most
        });
    }

    /// The distance and the index of the nearest triangle that is no farther than `most`.
    pub fn nearest(&self, party: &Party, most: f32) -> Option<(f32, u32)> {
        let mut best = None;
        self.distances(party, most, |index, distance| {
            best.insert(best.filter(|&best| best < (distance, index)).unwrap_or((distance, index)))
                .0
        });
        best
    }

    /// The point of `party` that is nearest to a triangle, and where that is on the triangle. The
    /// latter's `t` is the `distance`.
    #[inline]
    pub fn closest(&self, party: &Party, (distance, index): (f32, u32)) -> ([f32; 3], Impact) {
        let facet = &self.facet(index);
        if let Party::Solid(shape) = party
            && let Some(point) = shape.as_point().filter(|_| distance > 0.0)
        {
            return (point, self.foot(facet, facet.measure_to(wide(point)).1, distance));
        }
        let ([other, point], normal) = nearest_piece(party, facet);
        (narrow_finite(other), self.impact_on(facet, distance, point, normal))
    }

    /// For the `point` of a triangle that is nearest to another, at some `distance` that is not
    /// zero.
    #[inline(always)]
    pub(super) fn foot(&self, facet: &Facet, [point, offset]: [DVec3; 2], distance: f32) -> Impact {
        self.impact_on(facet, distance, point, offset.normalize_or(DVec3::Y))
    }

    /// Whether any of it may lie on `plane` or in front of it.
    pub fn reaches(&self, &WidePlane { normal, distance }: &WidePlane) -> bool {
        let slack = SLACK * (magnitude(normal * self.terms()) + distance.abs());
        self.any_facet(&mut |body, _| body.reach(normal) - distance >= -slack)
    }
}

/// The closest points of `party` and of a triangle, and the normal at the latter.
fn nearest_piece(party: &Party, facet: &Facet) -> ([DVec3; 2], DVec3) {
    let (mut found, mut least) = (([facet.corners[0]; 2], DVec3::Y), f64::INFINITY);
    party.any_piece(&mut |body, is_box| {
        let gap = if matches!(party, Party::Solid(_)) { 0.0 } else { facet.distance(body) };
        if gap < least && !is_box {
            let meeting = facet.meeting(body, f64::INFINITY).expect("there is no limit");
            let apart = [meeting.point + meeting.normal * meeting.gap, meeting.point];
            (found, least) = (
                (if meeting.gap > 0.0 { apart } else { facet.closest(body) }, meeting.normal),
                gap,
            );
        }
        is_box && gap < least
    });
    found
}
