//! The manifolds of a convex shape on a mesh: one for each way that the surface faces.

use glam::DVec3;

use super::seams::{Cover, Spot};
use super::surface::{Party, Surface};
use crate::shape::float::{mix, wide};
use crate::shape::manifold::{ALIGNED, SLOP};
use crate::shape::{Body, Facet, Manifold, Meeting, Shape};

/// The most manifolds of one shape on one mesh.
const MOST_MANIFOLDS: usize = 16;

/// Up to this many triangles look for their covers among each other, and not in the tree.
const FEW: usize = 32;

/// A triangle stands across one that covers it if their normals have less than this cosine.
const ACROSS: f64 = 0.7;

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
        let (mut near, mut count) = ([const { None }; FEW], 0);
        self.search(&Party::Solid(shape), None, margin, &mut |_, facet| {
            match near.get_mut(count) {
                Some(place) => *place = Some(*facet),
                None => gathering.add(facet, None),
            }
            count += 1;
            margin
        });
        let all = near.get(..count);
        near.iter().map_while(Option::as_ref).for_each(|facet| gathering.add(facet, all));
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
    /// Takes in a triangle. `all` are those near the body, if they are known.
    fn add(&mut self, facet: &Facet, all: Option<&[Option<Facet>]>) {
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
        let is_settled = match all.map(|all| all.iter().flatten()) {
            Some(mut all) if meeting.is_round => all.any(|other| spot.is_overlooked_by(other)),
            Some(all) => all.filter_map(|other| spot.cover(other)).any(&mut note),
            None => self.surface.any_own_cover(&spot, &mut note),
        };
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
