//! Telling the inner edges of a surface from its true ones.
//!
//! Each triangle alone has a rim that a shape can run into. That contact is a *ghost* if another triangle
//! goes on from the same point towards the shape: it *covers* the rim. The rule looks at nothing but where
//! triangles lie, so it holds at T-junctions and between meshes as it does at shared vertices.

use glam::DVec3;

use super::Surface;
use super::walk::{DONE, Lone, SolidProbe};
use crate::shape::float::{ROUNDING, enclosing, magnitude, min, narrow};
use crate::shape::manifold::SLOP;
use crate::shape::{Body, Facet, Meeting, Shape};

/// A shape that is sunk into a floor by up to this share of its size meets nothing that lies under it.
const SUNK: f64 = 1.0 / 8.0;

/// How far two vertices that were meant to be one may be apart, relative to their terms.
pub(super) const GRAIN: f64 = 2.0 * ROUNDING as f64;

/// A contact with one triangle.
pub(super) struct Spot<'a> {
    pub body: &'a Body<'a>,
    /// How far the body has moved.
    pub shift: DVec3,
    pub facet: &'a Facet,
    pub meeting: &'a Meeting,
}

/// A triangle that covers a spot.
#[derive(Clone, Copy)]
pub(super) struct Cover {
    /// On the body's side. Zero if it is degenerate.
    pub normal: DVec3,
    /// Whether all of the spot's triangle is in its plane or behind.
    pub is_above: bool,
}

impl Cover {
    /// Whether it stands at a steep angle to a triangle with that unit `normal`.
    #[inline]
    pub fn is_across(&self, normal: DVec3) -> bool {
        self.normal.dot(normal).abs() < 0.7
    }
}

impl Spot<'_> {
    /// A round shape that faces the inside of a triangle meets no rim.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.body.is_round() & self.meeting.is_face
    }

    /// How far from its point a cover may be, rounding aside.
    fn range(&self) -> f64 {
        let is_sunk = !self.body.is_round() && self.body.size().is_finite();
        if is_sunk { SUNK * self.body.size() } else { 0.0 }
    }

    /// The same with the rounding of such `terms`.
    #[inline]
    pub fn search_range(&self, terms: DVec3) -> f64 {
        self.range() + 2.0 * GRAIN * magnitude(terms)
    }

    /// Whether `other` has the corner that is met, or both ends of the edge.
    #[inline(always)]
    fn shares_point_with(&self, other: &Facet) -> bool {
        let has = |at: DVec3| {
            other.corners.iter().fold(false, |any, corner| any | corner.cmpeq(at).all())
        };
        let corner = |k: usize| self.facet.corners[k % 3];
        self.meeting
            .side
            .is_some_and(|side| has(corner(side.into())) & has(corner(usize::from(side) + 1)))
            | has(self.meeting.point)
    }

    /// Whether `other` goes on towards the body, and is near enough to matter.
    #[inline(always)]
    pub fn is_overlooked_by(&self, other: &Facet, grain: DVec3) -> bool {
        let Meeting { point, normal, .. } = *self.meeting;
        other.reach(point, normal) > grain.dot(normal.abs())
            && (self.shares_point_with(other) || {
                let range = grain.length() + self.range();
                let ([a, b, c], grown) = (other.corners, DVec3::splat(range));
                (a.min(b).min(c) - grown).cmple(point).all()
                    && (a.max(b).max(c) + grown).cmpge(point).all()
                    && other.nearest(point).distance_squared(point) <= range * range
            })
    }

    /// `grain` is how far the two may be off each other by rounding.
    pub fn cover(&self, other: &Facet, grain: DVec3) -> Option<Cover> {
        if !self.is_overlooked_by(other, grain) {
            return None;
        }
        let point = self.meeting.point;
        let normal = other.normal_towards(self.body.center + self.shift);
        // Its plane is the less certain, the farther it is drawn out.
        let is_under = |&corner: &DVec3| {
            let noise = grain.dot(normal.abs());
            let noise =
                min(noise * (1.0 + other.leverage(corner)), noise + self.body.size() / 64.0);
            (corner - other.corners[0]).dot(normal) <= noise
        };
        let is_above = normal != DVec3::ZERO && self.facet.corners.iter().all(is_under);
        let beyond = other.nearest(point).distance(point) - grain.length();
        // A wall that ends at a floor, or the side of a tile, is met with its face and below its rim.
        let is_sunk_in = || {
            let slop = f64::from(SLOP) * self.body.size();
            let depth = self.body.reach(-normal) + normal.dot(other.corners[0] - self.shift);
            let overlaps =
                |own: Meeting| own.normal.dot(normal) > 0.9 && beyond <= slop + (-own.gap).max(0.0);
            // A body that is only near the spot need not touch the cover.
            self.meeting.gap > slop && (beyond - slop..=self.range()).contains(&depth)
                || other
                    .shifted(-self.shift)
                    .meeting(self.body, f64::INFINITY)
                    .is_some_and(overlaps)
        };
        (beyond <= 0.0 && !self.meeting.is_face || is_above && is_sunk_in())
            .then_some(Cover { normal, is_above })
    }
}

impl Surface<'_> {
    /// The terms of one of its triangles, less the translation, which moves them all alike.
    #[inline(always)]
    pub(super) fn own_terms(&self, facet: &Facet) -> DVec3 {
        let shift = self.placement().map_or(DVec3::ZERO, |it| it.translation.abs());
        facet.terms - shift * (1.0 - 1e-6)
    }

    /// Whether `test` accepts a cover of `spot` among its own triangles.
    pub(super) fn any_own_cover(&self, spot: &Spot, test: &mut dyn FnMut(Cover) -> bool) -> bool {
        self.any_cover_by(spot, &|other| self.own_terms(spot.facet) + self.own_terms(other), test)
    }

    /// `terms` gives those of the spot's triangle and of one of its own together.
    fn any_cover_by(
        &self,
        spot: &Spot,
        terms: &dyn Fn(&Facet) -> DVec3,
        test: &mut dyn FnMut(Cover) -> bool,
    ) -> bool {
        let (point, grain) =
            (spot.meeting.point, 2.0 * GRAIN * magnitude(self.terms() + spot.facet.terms));
        let mut any_in = |center: DVec3, radius: f64| {
            let (center, mut is_found) = (Shape::from(narrow(center)), false);
            SolidProbe::new(self, &Body::new(&center), None).walk(
                self,
                radius as f32,
                &mut |local| {
                    let other = self.place(local);
                    is_found = spot.cover(&other, GRAIN * terms(&other)).is_some_and(|cover| {
                        self.admits(&other, cover.normal, None) && test(cover)
                    });
                    if is_found { DONE } else { radius as f32 }
                },
            );
            is_found
        };
        // A cover that does not pass through the point stands out of the face. A ball just over that finds it, and
        // none of the face's neighbours.
        let (out, radius) =
            (spot.facet.normal_towards(spot.body.center + spot.shift), 2.0 * spot.range());
        any_in(point, grain)
            || radius > 0.0 && any_in(point + out * (radius * (1.0 + 1.0 / 128.0)), radius)
    }

    /// The same among those of the other meshes in its world.
    pub(super) fn any_foreign_cover(
        &self,
        spot: &Spot,
        test: &mut dyn FnMut(Cover) -> bool,
    ) -> bool {
        self.around.is_some_and(|around| {
            // The other mesh may be the larger, and have the coarser grain.
            let (point, range) = (spot.meeting.point, spot.search_range(8.0 * self.terms()));
            let near = enclosing(point - range, point + range);
            around.any_mesh(&near, &mut |other| {
                other.id != self.id
                    && other.any_cover_by(spot, &|it| spot.facet.terms + it.terms, test)
            })
        })
    }

    pub(super) fn any_cover(&self, spot: &Spot, test: &mut dyn FnMut(Cover) -> bool) -> bool {
        !spot.is_plain() && (self.any_own_cover(spot, test) || self.any_foreign_cover(spot, test))
    }

    /// The normal of the surface at a spot that is a ghost, for a body that moves at `velocity`.
    pub(super) fn true_normal(&self, spot: &Spot, velocity: DVec3) -> Option<DVec3> {
        let (mut is_covered, mut best) = (false, None);
        // The choice must not depend on the order in which covers are found.
        let rank = |normal: &DVec3| [normal.dot(velocity), normal.x, normal.y, normal.z];
        self.any_cover(spot, &mut |Cover { normal, is_above }| {
            is_covered = true;
            if is_above && best.is_none_or(|best| rank(&normal) < rank(&best)) {
                best = Some(normal);
            }
            false
        });
        let own = spot.facet.normal_towards(spot.body.center + spot.shift);
        best.or((is_covered && own.dot(velocity) < 0.0).then_some(own))
    }
}
