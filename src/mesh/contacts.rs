//! The manifolds of a convex shape on a mesh: one for each way that the surface faces.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3A};

use super::seams::{Cover, GRAIN, Spot};
use super::surface::Surface;
use super::walk::{Lone, SolidProbe};
use crate::shape::float::{magnitude, three};
use crate::shape::manifold::{ALIGNED, SLOP};
use crate::shape::{Body, Candidate, Facet, Manifold, Meeting, Patch, Shape};
use crate::simd::set_bits;

/// The most manifolds of one shape on one mesh.
const MOST_MANIFOLDS: usize = 16;

/// Triangles look for their covers among this many that were found together, and only then in the
/// tree.
const WINDOW: usize = 128;

/// A triangle near the shape.
struct Near {
    facet: Facet,
    /// Its bounds, grown by its grain.
    low: Vec3A,
    high: Vec3A,
}

/// A plane that a round shape touches. Once there is a contact for each of the shape's ends that is
/// near it, whatever lies behind it can add nothing.
struct Bed {
    /// A point and the unit normal.
    plane: [DVec3; 2],
    /// The ends that have none yet, as bits.
    missing: u8,
}

struct Gathering<'a> {
    surface: &'a Surface<'a>,
    body: &'a Body<'a>,
    margin: f64,
    slop: f64,
    /// How deep the body is sunk into the mesh's faces, at most. It is measured if they are many.
    sunk: f64,
    patches: ArrayVec<Patch, MOST_MANIFOLDS>,
    beds: ArrayVec<Bed, 8>,
    /// The nearest contact that is covered, in case rounding has left no better one.
    spare: Option<(Facet, Meeting)>,
    /// Whether every face pushes the body to the side of its centre, and whether one has been left
    /// out since that is not so.
    trusts_center: bool,
    has_doubted: bool,
    /// Whether another mesh has covered one, and so may have the better.
    has_yielded: bool,
}

impl Surface<'_> {
    /// Calls `found` with the manifolds of a valid `shape` that is no mesh, deepest first. Their
    /// normals point at it. The `margin` is finite and not negative.
    pub fn contacts(&self, shape: &Shape, margin: f32, found: &mut dyn FnMut(Manifold)) {
        let body = &Body::new(shape);
        let gathering = &mut Gathering {
            surface: self,
            body,
            margin: margin.into(),
            slop: f64::from(SLOP)
                * if body.size().is_finite() { body.size() } else { magnitude(self.terms()) },
            sunk: f64::INFINITY,
            patches: ArrayVec::new(),
            beds: ArrayVec::new(),
            spare: None,
            trusts_center: false,
            has_doubted: false,
            has_yielded: false,
        };
        gathering.add_all();
        if gathering.patches.is_empty() && gathering.has_doubted {
            gathering.trusts_center = true;
            gathering.add_all();
        }
        let nearest =
            gathering.patches.iter().fold(f64::INFINITY, |least, patch| least.min(patch.gap));
        if let Some((facet, meeting)) = gathering.spare.take().filter(|_| !gathering.has_yielded)
            && meeting.gap + 2.0 * gathering.slop + GRAIN * magnitude(self.own_terms(&facet))
                < nearest
        {
            gathering.add_own(&facet, &meeting);
        }
        if gathering.patches.len() > 1 && !body.is_round() {
            self.drop_inner(body, &mut gathering.patches);
        }
        gathering.finish(found);
    }
}

impl Gathering<'_> {
    /// Takes in every triangle that is near the body.
    #[inline(never)]
    fn add_all(&mut self) {
        let (surface, body, window) = (self.surface, self.body, &mut ArrayVec::<_, WINDOW>::new());
        let (margin, mut is_all, mut is_crowded) = (self.margin as f32, true, false);
        SolidProbe::new(surface, body, None).unordered().walk(surface, margin, &mut |local| {
            let facet = surface.place(local);
            // What else the kernel passes depends on the level, and must not decide where a window
            // ends.
            if window.is_full() && !is_crowded {
                is_crowded = true;
                window.retain(|near: &mut Near| near.facet.is_within(body, margin.into()));
            }
            if surface.admits(&facet, body.center - facet.corners[0], None)
                && (!is_crowded || facet.is_within(body, margin.into()))
            {
                if window.is_full() {
                    if core::mem::take(&mut is_all) && !body.is_round() {
                        self.sunk = surface.deepest(body);
                    }
                    self.add_each(window, false);
                    window.clear();
                }
                let [a, b, c] = three(|k| facet.corners[k].as_vec3a());
                let grain = (3.0 * GRAIN * magnitude(facet.terms)) as f32;
                let (low, high) = (a.min(b).min(c) - grain, a.max(b).max(c) + grain);
                self.add_ends(&facet);
                window.push(Near { facet, low, high });
            }
            margin
        });
        self.add_each(window, is_all);
    }

    /// Calls `found` with the manifolds, deepest first.
    fn finish(&mut self, found: &mut dyn FnMut(Manifold)) {
        let mut manifolds = ArrayVec::<_, MOST_MANIFOLDS>::new();
        for patch in &mut self.patches {
            manifolds.push(patch.finish(self.slop));
        }
        let mut left = (1u32 << manifolds.len()) - 1;
        while let Some(deepest) =
            set_bits(left).min_by(|&a, &b| manifolds[b].depth().total_cmp(&manifolds[a].depth()))
        {
            found(manifolds[deepest]);
            left ^= 1 << deepest;
        }
    }

    /// Takes in the ends of a round body that lie over a triangle.
    #[inline(always)]
    fn add_ends(&mut self, facet: &Facet) {
        let Some((normal, points)) = facet.under_ends(self.body, self.margin) else { return };
        points.into_iter().flatten().for_each(|point| self.keep(point, normal, facet));
        let (plane, found) = (
            [facet.corners[0], normal],
            u8::from(points[0].is_some()) | u8::from(points[1].is_some()) << 1,
        );
        let grain = GRAIN * self.surface.own_terms(facet).dot(normal.abs());
        let is_same = |&&mut Bed { plane: [point, other], .. }: &&mut Bed| {
            other.dot(normal) > 1.0 - 1e-9 && other.dot(plane[0] - point).abs() <= grain
        };
        match self.beds.iter_mut().find(is_same) {
            Some(bed) => bed.missing &= !found,
            None => {
                _ = self.beds.try_push(Bed {
                    plane,
                    missing: self.body.ends_near(plane, self.margin) & !found,
                })
            }
        }
    }

    #[inline(always)]
    fn is_behind_bed(&self, facet: &Facet) -> bool {
        self.beds.iter().filter(|bed| bed.missing == 0).any(
            |&Bed { plane: [point, normal], .. }| {
                facet.reach(point, normal)
                    <= GRAIN * self.surface.own_terms(facet).dot(normal.abs())
            },
        )
    }

    /// Takes in a `window` of triangles, nearest first. They may be all that are near the body.
    fn add_each(&mut self, window: &[Near], is_all: bool) {
        let (mut meetings, mut order) =
            (ArrayVec::<_, WINDOW>::new(), ArrayVec::<_, WINDOW>::new());
        for (place, Near { facet, .. }) in window.iter().enumerate() {
            if !self.is_behind_bed(facet)
                && let Some(meeting) = facet.meeting(self.body, self.margin)
            {
                let rank = ((meeting.gap + self.body.span().1).max(0.0) as f32).to_bits();
                order.push(u64::from(rank) << 32 | meetings.len() as u64);
                meetings.push((place, meeting));
            }
        }
        order.sort_unstable();
        let beds = self.beds.len();
        for (place, meeting) in order.iter().map(|&key| &meetings[key as usize % WINDOW]) {
            let facet = &window[*place].facet;
            if self.beds.len() == beds || !self.is_behind_bed(facet) {
                self.add(
                    &Spot::new(self.body, DVec3::ZERO, facet, meeting),
                    (window, *place),
                    is_all,
                );
            }
        }
    }

    /// For the triangle at a `place` in the window.
    fn add(&mut self, spot: &Spot, (window, place): (&[Near], usize), is_all: bool) {
        let (&Spot { body, facet, meeting, .. }, surface) = (spot, self.surface);
        if spot.is_plain() {
            return self.add_own(facet, meeting);
        }
        let any_cover = |spot: &Spot, test: &mut dyn FnMut(Cover) -> bool| {
            self.any_cover_among(spot, (window, place), test)
                || !is_all && surface.any_own_cover(spot, test)
        };
        let (own, mut is_buried) = (facet.normal(), false);
        let near = &Spot { sunk: self.sunk, ..*spot };
        let mut is_covered = any_cover(near, &mut |cover| {
            is_buried = spot.is_buried_by(&cover);
            true
        });
        // The face of a triangle that lies under a round shape's cover is out of its reach anyway.
        if is_covered && !is_buried && !body.is_round() {
            is_buried =
                any_cover(&Spot { across: Some(own), ..*near }, &mut |it| spot.is_buried_by(&it));
        }
        let is_settled = is_buried || is_covered && body.is_round();
        if !is_settled {
            // Each has its say, for their order depends on the scene's tree.
            surface.any_foreign_cover(spot, &mut |cover| {
                (self.has_yielded, is_covered) = (true, true);
                is_buried = spot.is_buried_by(&cover);
                is_buried
            });
        }
        let facing = own.dot(meeting.normal);
        if !is_covered {
            self.add_own(facet, meeting);
            let plane = [meeting.point, meeting.normal];
            if meeting.is_round && body.ends_near(plane, self.margin) != 0b11 {
                _ = self.beds.try_push(Bed { plane, missing: 0 });
                return;
            }
            // A capsule that rests on the rim may be about to lie down on the face.
            if !(meeting.is_round && facing.abs() > 0.5) {
                return;
            }
        } else if self.spare.as_ref().is_none_or(|(_, spare)| meeting.gap < spare.gap) {
            self.spare = Some((*facet, *meeting));
        }
        let is_apart = meeting.is_round || meeting.gap > self.slop;
        let side = if is_apart && facing.abs() > 0.5 {
            facing
        } else {
            own.dot(body.center - facet.corners[0])
        };
        let (normal, least) =
            (own * side.signum(), if is_apart { meeting.gap } else { f64::NEG_INFINITY });
        // The end of a round shape that stands on the face has been taken in already.
        let stands =
            meeting.is_round && body.ends_near([facet.corners[0], normal], self.margin) != 0b11;
        if is_buried || stands || own == DVec3::ZERO {
            return;
        }
        // A wide shape on rough ground has its centre under the plane of a bump's far slope, and
        // would be pushed through the ground. The triangle alone cannot tell that from a plate that
        // is stuck in a floor. So a face that is not the shortest way out needs another's support.
        let is_sure = is_apart || self.trusts_center || normal.dot(meeting.normal) > 0.75;
        if is_sure || self.patches.iter().any(|patch| patch.normal.dot(normal) > 0.95) {
            facet.press(body, normal, [least, self.margin], &mut |point| {
                self.keep(point, normal, facet)
            });
        } else {
            self.has_doubted = true;
        }
    }

    /// Whether `test` accepts a cover in the window, for the triangle at a `place` there. For a
    /// round body any will do, and it is not asked.
    fn any_cover_among(
        &self,
        spot: &Spot,
        (window, place): (&[Near], usize),
        test: &mut dyn FnMut(Cover) -> bool,
    ) -> bool {
        let (&Spot { body, facet, meeting, .. }, surface) = (spot, self.surface);
        let (point, range) = (meeting.point.as_vec3a(), spot.search_range(facet.terms) as f32);
        let may_cover =
            |near: &Near| (near.low.cmple(point + range) & near.high.cmpge(point - range)).all();
        let close = |some: &[Near]| {
            (0..).zip(some).fold(0, |all, (index, near)| all | u32::from(may_cover(near)) << index)
        };
        // A cover has most likely been found at about the same time.
        let (before, after) = window.split_at(place.saturating_sub(8));
        for some in after.chunks(16).chain(before.rchunks(16)) {
            for other in set_bits(close(some)).map(|index| &some[index].facet) {
                let grain = GRAIN * (surface.own_terms(facet) + surface.own_terms(other));
                let is_near = || other.is_within(body, self.margin);
                let covers = match body.is_round() {
                    true => {
                        spot.is_overlooked_by(other, grain)
                            && (meeting.gap + magnitude(grain) < self.margin || is_near())
                    }
                    false => spot.cover(other, grain).filter(|_| is_near()).is_some_and(&mut *test),
                };
                if covers {
                    return true;
                }
            }
        }
        false
    }

    /// Takes in a triangle's contact as it is.
    fn add_own(&mut self, facet: &Facet, meeting: &Meeting) {
        facet.touch(self.body, meeting, self.margin, &mut |point| {
            self.keep(point, meeting.normal, facet)
        });
    }

    /// Adds a point to the patch that faces the same way. If there is none and no room, the deeper
    /// of it and the most similar patch stays.
    fn keep(&mut self, point: Candidate, normal: DVec3, facet: &Facet) {
        let (mut index, mut cosine) = (0, f64::NEG_INFINITY);
        for (place, patch) in self.patches.iter().enumerate() {
            let own = patch.normal.dot(normal);
            (index, cosine) = if own > cosine { (place, own) } else { (index, cosine) };
        }
        if cosine <= 1.0 - f64::from(ALIGNED * ALIGNED) / 2.0 {
            if !self.patches.is_full() {
                index = self.patches.len();
                self.patches.push(Patch::new(normal));
            } else if point.gap < self.patches[index].gap {
                self.patches[index] = Patch::new(normal);
            } else {
                return;
            }
        }
        self.patches[index].add(point, (normal, facet.index), (self.body.center, self.slop));
    }
}
