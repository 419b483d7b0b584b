//! The manifolds of a convex shape on a mesh: one for each way that the surface faces.

use glam::{DVec3, Vec3A};

use super::seams::{Cover, GRAIN, Spot};
use super::surface::{Party, Surface};
use crate::shape::float::{magnitude, mix, wide};
use crate::shape::manifold::{ALIGNED, SLOP};
use crate::shape::{Body, Facet, Manifold, Meeting, Shape};
use crate::simd::set_bits;

/// The most manifolds of one shape on one mesh.
const MOST_MANIFOLDS: usize = 16;

/// Triangles look for their covers among this many that were found together, and only then in the tree.
const WINDOW: usize = 64;

/// A triangle stands across one that covers it if their normals have less than this cosine.
const ACROSS: f64 = 0.7;

/// A triangle, and its bounds grown by its grain.
struct Near {
    facet: Facet,
    low: Vec3A,
    high: Vec3A,
}

impl Near {
    #[inline]
    fn new(facet: &Facet) -> Self {
        let ([a, b, c], grain) = (facet.corners, 2.0 * GRAIN * magnitude(facet.terms));
        Self {
            facet: *facet,
            low: (a.min(b).min(c) - grain).as_vec3a(),
            high: (a.max(b).max(c) + grain).as_vec3a(),
        }
    }
}

struct Gathering<'a> {
    surface: &'a Surface<'a>,
    body: &'a Body<'a>,
    margin: f64,
    manifolds: [Option<Manifold>; MOST_MANIFOLDS],
    /// The nearest contact that the mesh's own triangles cover. In exact arithmetic it has a better one.
    spare: Option<(Facet, Meeting)>,
}

impl Surface<'_> {
    /// Calls `found` with the manifolds of a valid `shape` that is no mesh, deepest first. Their normals point
    /// at it. The `margin` is finite and not negative.
    pub fn contacts(&self, shape: &Shape, margin: f32, found: &mut dyn FnMut(Manifold)) {
        let (body, manifolds) = (&Body::new(shape), [const { None }; _]);
        let mut gathering =
            Gathering { surface: self, body, margin: margin.into(), manifolds, spare: None };
        let (window, mut len, mut is_all) = (&mut [const { None }; WINDOW], 0, true);
        self.search(&Party::Solid(shape), None, margin, &mut |_, facet| {
            if len == WINDOW {
                (len, is_all) = (0, false);
                gathering.add_each(window, false);
            }
            (window[len], len) = (Some(Near::new(facet)), len + 1);
            margin
        });
        gathering.add_each(&window[..len], is_all);
        if let (None, Some((facet, meeting))) = (gathering.manifolds[0], gathering.spare) {
            gathering.keep(facet.manifold(body, &meeting, margin.into()), &facet);
        }
        let count = gathering.manifolds.iter().take_while(|it| it.is_some()).count();
        let (manifolds, rank) = (&mut gathering.manifolds[..count], |it: &Option<Manifold>| {
            it.as_ref().map(|it| (-it.depth(), it.triangle()))
        });
        manifolds
            .sort_unstable_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("depths are finite"));
        manifolds.iter().flatten().for_each(|&manifold| found(manifold));
    }
}

impl Gathering<'_> {
    /// Takes in a `window` of triangles, which may be all that are near the body.
    fn add_each(&mut self, window: &[Option<Near>], is_all: bool) {
        window.iter().flatten().for_each(|near| self.add(&near.facet, window, is_all));
    }

    #[inline(always)]
    fn add(&mut self, facet: &Facet, window: &[Option<Near>], is_all: bool) {
        let (body, margin) = (self.body, self.margin);
        let Some(meeting) = &facet.meeting(body, margin) else { return };
        let spot = Spot { body, shift: DVec3::ZERO, facet, meeting };
        if spot.is_plain() {
            return self.keep(facet.manifold(body, meeting, margin), facet);
        }
        let (own, mut is_covered, mut is_buried) = (facet.normal(), false, false);
        // The face of a triangle that lies under a round shape's cover is out of its reach anyway.
        let mut note = |cover: Cover| {
            (is_covered, is_buried) =
                (true, cover.is_above && cover.normal.dot(own).abs() < ACROSS);
            is_buried || meeting.is_round
        };
        let (point, range) = (meeting.point.as_vec3a(), spot.search_range(facet.terms) as f32);
        let may_cover =
            |near: &Near| (near.low.cmple(point + range) & near.high.cmpge(point - range)).all();
        let close = (0..).zip(window).fold(0u64, |all, (index, near)| {
            all | u64::from(near.as_ref().is_some_and(may_cover)) << index
        });
        let is_settled = set_bits(close).filter_map(|index| window[index].as_ref()).any(
            |Near { facet: other, .. }| {
                if meeting.is_round {
                    spot.is_overlooked_by(other)
                } else {
                    spot.cover(other).is_some_and(&mut note)
                }
            },
        ) || !is_all && self.surface.any_own_cover(&spot, &mut note);
        let mut is_foreign = false;
        if !is_settled {
            self.surface.any_foreign_cover(&spot, &mut |cover| {
                is_foreign = true;
                note(cover)
            });
        }
        let facing = own.dot(meeting.normal);
        if !(is_settled || is_covered) {
            self.keep(facet.manifold(body, meeting, margin), facet);
            // A capsule that rests on the rim may be about to lie down on the face.
            if !(meeting.is_round && facing.abs() > 0.5) {
                return;
            }
        } else if !is_foreign && self.spare.is_none_or(|(_, spare)| meeting.gap < spare.gap) {
            self.spare = Some((*facet, *meeting));
        }
        let is_apart = meeting.is_round || meeting.gap > f64::from(SLOP) * body.size();
        let side = if is_apart && facing.abs() > 0.5 {
            facing
        } else {
            own.dot(body.center - facet.corners[0])
        };
        let least = if is_apart { meeting.gap } else { f64::NEG_INFINITY };
        if !is_buried
            && own != DVec3::ZERO
            && let Some(manifold) = facet.pressed(body, own * side.signum(), least, margin)
        {
            self.keep(manifold, facet);
        }
    }

    /// Joins a triangle's manifold to the one that faces the same way. If there is none and no room, the
    /// deeper of it and the most similar one stays.
    fn keep(&mut self, mut new: Manifold, facet: &Facet) {
        new.set_triangle(facet.index, mix(u64::from(facet.index) + 1) as u32);
        let (mut likest, mut cosine, mut count) = (0, f64::NEG_INFINITY, 0);
        for old in self.manifolds.iter().map_while(Option::as_ref) {
            let own = wide(old.normal).dot(wide(new.normal));
            (likest, cosine) = if own > cosine { (count, own) } else { (likest, cosine) };
            count += 1;
        }
        let is_aligned = cosine > 1.0 - f64::from(ALIGNED * ALIGNED) / 2.0;
        match &mut self.manifolds
            [if is_aligned || count == MOST_MANIFOLDS { likest } else { count }]
        {
            Some(old) if is_aligned => {
                let size =
                    if self.body.size().is_finite() { self.body.size() } else { facet.size() };
                old.absorb(&new, f64::from(SLOP) * size)
            }
            Some(old) if old.depth() >= new.depth() => {}
            place => *place = Some(new),
        }
    }
}
