//! Telling the inner edges of a surface from its true ones.
//!
//! Each triangle alone has a rim that a shape can run into. That contact is a *ghost* if another
//! triangle goes on from the same point towards the shape: it *covers* the rim. The rule looks at
//! nothing but where triangles lie, so it holds at T-junctions and between meshes as it does at
//! shared vertices.

use glam::DVec3;

use super::Surface;
use super::walk::{DONE, Lone, SolidProbe};
use crate::shape::float::{ROUNDING, enclosing, magnitude, max, min, narrow};
use crate::shape::manifold::SLOP;
use crate::shape::{Body, Facet, Meeting, Shape};

/// A shape that is sunk into a floor by up to this share of its size meets nothing that lies under
/// it.
const SUNK: f64 = 1.0 / 8.0;

/// It is sunk into a face if its way out has a greater cosine with the face's normal.
const FACING: f64 = 0.9;

/// How far two vertices that were meant to be one may be apart, relative to their terms.
pub(super) const GRAIN: f64 = 2.0 * ROUNDING as f64;

/// A contact with one triangle.
pub(super) struct Spot<'a> {
    pub body: &'a Body<'a>,
    /// How far the body has moved.
    pub shift: DVec3,
    pub facet: &'a Facet,
    pub meeting: &'a Meeting,
    /// If there is one, only what stands [across](Cover::is_across) this normal counts as a cover.
    pub across: Option<DVec3>,
    /// The body is sunk no deeper into the face of any cover.
    pub sunk: f64,
}

/// A triangle that covers a spot.
#[derive(Clone, Copy)]
pub(super) struct Cover<'a> {
    pub facet: &'a Facet,
    /// On the body's side. Zero if it is degenerate.
    pub normal: DVec3,
    /// Whether all of the spot's triangle is in its plane or behind.
    pub is_above: bool,
}

impl Cover<'_> {
    /// Whether it stands at a steep angle to a triangle with that unit `normal`.
    #[inline]
    pub fn is_across(&self, normal: DVec3) -> bool {
        self.normal.dot(normal).abs() < 0.7
    }
}

impl<'a> Spot<'a> {
    #[inline(always)]
    pub fn new(body: &'a Body, shift: DVec3, facet: &'a Facet, meeting: &'a Meeting) -> Self {
        Self { body, shift, facet, meeting, across: None, sunk: f64::INFINITY }
    }

    /// A round shape that faces the inside of a triangle meets no rim.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.body.is_round() & self.meeting.is_face
    }

    /// How far from its point a cover may be, rounding aside.
    fn range(&self) -> f64 {
        if self.body.is_round() {
            return 0.0;
        }
        let most = SUNK * self.body.size();
        // What lies under a face is in the body no deeper than the face is.
        let is_sunk = most.is_finite() && -self.meeting.gap <= most + self.slop();
        // A body that is only near the spot need not touch the cover.
        let most =
            if self.meeting.gap > self.slop() { most } else { min(self.sunk + self.slop(), most) };
        if is_sunk { most + self.meeting.gap.max(0.0) } else { 0.0 }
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

    /// Whether `other` passes through its point and goes on towards the body. `grain` is how far
    /// the two may be off each other by rounding.
    #[inline(always)]
    pub fn is_overlooked_by(&self, other: &Facet, grain: DVec3) -> bool {
        self.is_approached_by(other, grain) && self.is_near(other, grain.length())
    }

    #[inline(always)]
    fn is_approached_by(&self, other: &Facet, grain: DVec3) -> bool {
        let Meeting { point, normal, .. } = *self.meeting;
        other.reach(point, normal) > grain.dot(normal.abs())
    }

    #[inline(always)]
    fn is_near(&self, other: &Facet, range: f64) -> bool {
        let (point, [a, b, c]) = (self.meeting.point, other.corners);
        self.shares_point_with(other)
            || (a.min(b).min(c) - range).cmple(point).all()
                && (a.max(b).max(c) + range).cmpge(point).all()
                && other.nearest(point).distance_squared(point) <= range * range
    }

    /// How far the body reaches behind the plane of `other`, whose `normal` is on its side.
    fn depth_behind(&self, other: &Facet, normal: DVec3) -> f64 {
        self.body.reach(-normal) + normal.dot(other.corners[0] - self.shift)
    }

    fn slop(&self) -> f64 {
        f64::from(SLOP) * self.body.size()
    }

    fn meeting_with(&self, other: &Facet) -> Option<Meeting> {
        other.shifted(-self.shift).meeting(self.body, f64::INFINITY)
    }

    pub fn cover<'f>(&self, other: &'f Facet, grain: DVec3) -> Option<Cover<'f>> {
        let (Meeting { point, gap, .. }, normal) =
            (*self.meeting, other.normal_towards(self.body.center + self.shift));
        let mut cover = Cover { facet: other, normal, is_above: false };
        // The top of a tile speaks for the rim of its side, where rounding has tilted the way to a
        // round body.
        let stands_for = || {
            self.body.is_round()
                && normal.dot(self.meeting.normal) > 1.0 - 1e-5
                && cover.is_across(self.facet.normal())
                && self.is_near(other, grain.length())
        };
        let is_approached = self.is_approached_by(other, grain);
        if self.across.is_some_and(|own| !cover.is_across(own)) || !(is_approached || stands_for())
        {
            return None;
        }
        // Its plane is the less certain, the farther it is drawn out.
        let is_under = |&corner: &DVec3| {
            let (noise, height) =
                (grain.dot(normal.abs()), (corner - other.corners[0]).dot(normal));
            height <= noise
                || height
                    <= min(noise * (1.0 + other.leverage(corner)), noise + self.body.size() / 64.0)
        };
        cover.is_above = normal != DVec3::ZERO && self.facet.corners.iter().all(is_under);
        // Only one that is above covers from afar.
        let range = grain.length() + if cover.is_above { self.range() } else { 0.0 };
        if !self.is_near(other, range) {
            return None;
        }
        let beyond = other.nearest(point).distance(point) - grain.length();
        // A wall that ends at a floor, or the side of a tile, is met with its face and below its
        // rim.
        let is_sunk_in = || {
            let overlaps = |own: Meeting| {
                own.normal.dot(normal) > FACING && beyond <= self.slop() + (-own.gap).max(0.0)
            };
            // No way out is shorter than the shortest, and this one takes no search.
            let may_overlap = || {
                let out = self.meeting.normal;
                let depth = self.body.reach(-out) + other.reach(self.shift, out);
                beyond <= 2.0 * self.slop() + depth.max(0.0)
            };
            let depths = beyond - gap - self.slop()..=SUNK * self.body.size();
            gap > self.slop() && depths.contains(&self.depth_behind(other, normal))
                || may_overlap() && self.meeting_with(other).is_some_and(overlaps)
        };
        (beyond <= 0.0 && !self.meeting.is_face || cover.is_above && is_sunk_in()).then_some(cover)
    }

    /// Whether its triangle lies under a `cover` and across it, as the side of a tile does under
    /// its top. The top lies behind that side too, but a body goes no deeper behind it.
    pub fn is_buried_by(&self, cover: &Cover) -> bool {
        let own = self.facet.normal_towards(self.body.center + self.shift);
        cover.is_above
            && cover.is_across(own)
            && (self.depth_behind(cover.facet, cover.normal) < self.depth_behind(self.facet, own)
                || self.is_borne_by(cover))
    }

    /// Whether a body that has just arrived lies on a `cover`, or in it. The slanted edge of a
    /// shape that meets the nose of a step does neither.
    pub fn is_borne_by(&self, cover: &Cover) -> bool {
        self.body.is_round()
            || self.depth_behind(cover.facet, cover.normal)
                <= self.slop() + GRAIN * magnitude(cover.facet.terms)
            || self.meeting_with(cover.facet).is_some_and(|it| it.gap < -self.slop() / 256.0)
    }
}

impl Surface<'_> {
    /// The terms of one of its triangles, less the translation, which moves them all alike.
    #[inline(always)]
    pub(super) fn own_terms(&self, facet: &Facet) -> DVec3 {
        let shift = self.placement().map_or(DVec3::ZERO, |it| it.translation.abs());
        (facet.terms - shift * (1.0 - 1e-6)).abs()
    }

    /// How deep a `body` is sunk into its faces, at most.
    #[cold]
    pub(super) fn deepest(&self, body: &Body) -> f64 {
        let mut deepest = 0.0;
        SolidProbe::new(self, body, None).walk(self, 0.0, &mut |local| {
            let facet = self.place(local);
            if let Some(meeting) = facet.meeting(body, f64::INFINITY)
                && meeting.normal.dot(facet.normal_towards(body.center)) > FACING
            {
                deepest = max(-meeting.gap, deepest);
            }
            0.0
        });
        deepest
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
        // A cover that does not pass through the point stands out of the face. A ball just over
        // that finds it, and none of the face's neighbours.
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

    /// The normal of the surface at a spot that is a ghost, for a body that has arrived at
    /// `velocity`.
    pub(super) fn true_normal(&self, spot: &Spot, velocity: DVec3) -> Option<DVec3> {
        let (&Meeting { point, normal: ghost, .. }, mut floor, mut rise) =
            (spot.meeting, None, None::<DVec3>);
        let mut is_borne = false;
        let is_buried = |facet: &Facet, normal: DVec3| {
            let meeting = &Meeting { normal, is_face: false, side: None, ..*spot.meeting };
            self.any_cover(&Spot { facet, meeting, ..*spot }, &mut |it| {
                it.is_above && it.is_across(normal) && it.facet.reach(point, normal) > spot.slop()
            })
        };
        // The choices must not depend on the order in which covers are found.
        let rank =
            |vector: DVec3, towards: DVec3| [vector.dot(towards), vector.x, vector.y, vector.z];
        self.any_cover(spot, &mut |cover| {
            let is_better =
                floor.is_none_or(|best| rank(cover.normal, velocity) < rank(best, velocity));
            let bears = (cover.is_above && is_better || !is_borne) && spot.is_borne_by(&cover);
            is_borne |= bears;
            if bears && cover.is_above && is_better && !is_buried(cover.facet, cover.normal) {
                floor = Some(cover.normal);
            }
            for way in cover.facet.corners.map(|corner| (corner - point).normalize_or_zero()) {
                rise = rise.filter(|&best| rank(best, ghost) > rank(way, ghost)).or(Some(way));
            }
            false
        });
        let (rise, own) = (rise?, spot.facet.normal_towards(spot.body.center + spot.shift));
        // Along an edge that goes on, the normal is square to that edge.
        let square = || ghost.reject_from_normalized(rise).try_normalize();
        floor.or_else(|| {
            if is_borne { Some(own).filter(|own| own.dot(velocity) < 0.0) } else { square() }
        })
    }
}
