//! The points at which two cores touch: one's face, clipped to the other's, and cut down to four.

use core::hint::select_unpredictable;

use glam::DVec3;

use super::polygon::{Corner, Label, MOST_CORNERS, Polygon};
use super::{Approach, Bracket, Core, Face, Pair, Search, Task};
use crate::shape::float::{max, min, narrow, narrow_finite};
use crate::shape::frame::Frame;
use crate::shape::manifold::{ALIGNED, BIAS, EDGE_FACTOR, MOST_RIM, MOST_SHORT, SHUN, SLOP, STEP};
use crate::shape::{Contact, Manifold, Shape};

/// A face that is less square to the normal than this cosine touches only with an edge.
const FACES: f64 = 0.5;

fn corner_label(face: &Face, corner: usize) -> Label {
    face.number(corner) + 1
}

/// The same from both faces that share the edge after `corner`.
fn edge_label(face: &Face, corner: usize) -> Label {
    let (a, b) = (face.number(corner), face.number(face.next(corner)));
    0x8000 | a.min(b).wrapping_mul(EDGE_FACTOR).wrapping_add(a.max(b))
}

/// A point that may become a contact.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// Midway between the surfaces.
    pub point: DVec3,
    pub gap: f64,
    /// The first shape's label, and the second's.
    pub labels: [Label; 2],
}

impl Manifold {
    /// The search that the manifold of any two shapes starts with, for a `margin` that is finite
    /// and not negative. `None` if a shape is invalid. Neither is a mesh.
    #[inline(always)]
    pub(crate) fn search([a, b]: [&Shape; 2], margin: f32) -> Option<Search<'_>> {
        let pair = (a.is_valid() && b.is_valid()).then(|| Pair::new(a, b))?;
        // Two endless boxes may meet beyond where their cores end.
        let far = if Frame::of_endless([a, b]).is_some() { f64::INFINITY } else { margin.into() };
        Some(pair.search_within(far))
    }

    /// The manifold, if the shapes are [within](Shape::is_within) `margin`.
    #[inline]
    pub(crate) fn of_cores(
        [a, b]: [&Shape; 2],
        margin: f32,
        search: &Search,
        found: &Bracket,
    ) -> Option<Self> {
        let approach =
            (found.lower <= search.far).then(|| search.pair.approach_from(found, DVec3::Y))?;
        let is_clear = approach.gap + search.pair.doubt() < margin.into();
        (is_clear || a.is_near(b, margin)).then(|| search.pair.manifold(&approach, margin.into()))
    }
}

impl<'a> Pair<'a> {
    /// An oriented box may be taken to touch what it misses by a few roundings of its size.
    #[inline(always)]
    fn doubt(&self) -> f64 {
        1e-6 * (self.spread + self.cores[0].arm + self.cores[1].arm) + 4.0 * self.slack
    }

    /// The search for their approach, which stops once they are clearly beyond `margin`.
    #[inline(always)]
    fn search_within(self, margin: f64) -> Search<'a> {
        self.search(0.0, (self.radius + margin + 2.0 * self.doubt()) * (1.0 + 1e-6))
    }

    /// Their approach, if they are [within](Self::is_within) `margin`.
    pub fn approach_within(&self, margin: f64, hint: DVec3) -> Option<Approach> {
        let search = self.search_within(margin);
        let found = search.run();
        let approach = (found.lower <= search.far).then(|| self.approach_from(&found, hint))?;
        (approach.gap + self.doubt() < margin || self.is_within(margin)).then_some(approach)
    }

    /// Calls `found` with every point, in the world, that the manifold of an approach may have.
    /// That has its own point given in the world too.
    pub fn touch(
        &self,
        (point, normal, gap): (DVec3, DVec3, f64),
        margin: f64,
        found: &mut dyn FnMut(Candidate),
    ) {
        self.candidates(&Approach { normal, gap, point: point - self.origin }, margin, |all, _| {
            all.iter().for_each(|it| found(Candidate { point: self.origin + it.point, ..*it }))
        });
    }

    /// The same for the part of the first shape that lies over the face of the second with that
    /// `normal`, and whose gap is from about `least` to `margin`.
    pub fn press(
        &self,
        normal: DVec3,
        [least, margin]: [f64; 2],
        found: &mut dyn FnMut(Candidate),
    ) {
        let (sizes, slop) = self.sizes();
        self.clip_faces(normal, sizes, slop, |corner, core_gap, base| {
            let candidate = self.candidate(corner, core_gap - self.radius, normal, base);
            if (least - slop..=margin).contains(&candidate.gap) {
                found(Candidate { point: self.origin + candidate.point, ..candidate });
            }
        });
    }

    /// Of the two cores, and the slop that goes with them.
    #[inline(always)]
    fn sizes(&self) -> ([f64; 2], f64) {
        let [a, b] = &self.cores;
        let sizes = [a.size(), b.size()];
        (sizes, f64::from(SLOP) * min(sizes[0] + a.radius, sizes[1] + b.radius))
    }

    #[inline(always)]
    fn candidate(&self, corner: &Corner, gap: f64, normal: DVec3, base: usize) -> Candidate {
        let (inwards, [own, other]) = (if base == 1 { -normal } else { normal }, corner.labels);
        Candidate {
            point: corner.point + inwards * (self.cores[1 - base].radius + gap / 2.0),
            gap,
            labels: if base == 0 { [own, other] } else { [other, own] },
        }
    }

    #[inline(never)]
    fn manifold(&self, approach: &Approach, margin: f64) -> Manifold {
        self.candidates(approach, margin, |all, slop| {
            reduced(all, self.origin, approach.normal, slop)
        })
    }

    /// Calls `work` with at least one candidate, and the slop.
    #[inline(always)]
    fn candidates<T>(
        &self,
        approach: &Approach,
        margin: f64,
        work: impl FnOnce(&[Candidate], f64) -> T,
    ) -> T {
        let (normal, (sizes, slop)) = (approach.normal, self.sizes());
        let point = approach.point + normal * (approach.gap / 2.0);
        let nearest = Candidate { point, gap: min(approach.gap, margin), labels: [0; 2] };
        if sizes[0] == 0.0 || sizes[1] == 0.0 {
            return work(&[nearest], slop);
        }

        // The nearest point stays, unless a corner stands for it.
        let (mut candidates, mut len) = ([nearest; MOST_CORNERS], 1);
        let crossing = self.clip_faces(normal, sizes, slop, |corner, core_gap, base| {
            let gap = max(core_gap - self.radius, approach.gap);
            candidates[len % MOST_CORNERS] = self.candidate(corner, gap, normal, base);
            len += usize::from(gap <= margin);
        });
        candidates[0].labels = crossing;
        let is_covered = candidates[1..len].iter().any(|it| it.gap <= approach.gap + slop);
        work(&candidates[usize::from(is_covered)..len], slop)
    }

    /// Clips one core's face to the other's, which is the *base*. Calls `found` with each corner,
    /// its gap, and the index of the base. Returns the labels of two edges that cross, or else
    /// zeros.
    #[inline(always)]
    fn clip_faces(
        &self,
        normal: DVec3,
        sizes: [f64; 2],
        slop: f64,
        mut found: impl FnMut(&Corner, f64, usize),
    ) -> [Label; 2] {
        let step = f64::from(STEP) * self.origin.abs().max_element();
        let slop = min(slop + step, f64::from(MOST_RIM) * slop);
        let faces = &mut [Face::EMPTY, Face::EMPTY];
        let normals =
            [self.cores[0].face(-normal, &mut faces[0]), self.cores[1].face(normal, &mut faces[1])];
        let mut squareness = [normals[0].dot(normal).abs(), normals[1].dot(normal).abs()];
        let has_face = max(squareness[0], squareness[1]) >= FACES;
        if !has_face {
            faces[0].shrink_to_edge(-normal);
            faces[1].shrink_to_edge(normal);
            let along = |face: &Face| (face.corners()[1] - face.corners()[0]).normalize_or_zero();
            squareness = [0, 1].map(|side| along(&faces[side]).cross(normal).length());
        }
        // The larger shape is preferred, so that the choice does not flicker.
        let larger = usize::from(sizes[1] > sizes[0] * f64::from(BIAS));
        let base =
            if squareness[1 - larger] > squareness[larger] + 1e-4 { 1 - larger } else { larger };
        let (reference, other, polygon) = (&faces[base], &faces[1 - base], &mut { Polygon::EMPTY });
        for (index, &point) in other.corners().iter().enumerate() {
            polygon.push(Corner::new(
                point,
                [0, corner_label(other, index)],
                edge_label(other, index),
            ));
        }
        let (outwards, start) = (if base == 1 { normal } else { -normal }, reference.corners()[0]);
        if has_face {
            let slope = normals[base] * normals[base].dot(outwards).recip();
            clip_to_face(polygon, reference, outwards * normals[base].dot(outwards).signum(), slop);
            polygon.corners().iter().for_each(|it| found(it, slope.dot(it.point - start), base));
            return [0; 2];
        }
        // Of two edges, only ends that lie straight over each other count.
        let end = reference.corners()[1];
        let Some(along) = (end - start).reject_from_normalized(outwards).try_normalize() else {
            return [0; 2];
        };
        polygon.clip(
            |point| along.dot(point - start),
            slop,
            |_| [corner_label(reference, 0), 0],
            None,
        );
        polygon.clip(
            |point| along.dot(end - point),
            slop,
            |_| [corner_label(reference, 1), 0],
            None,
        );
        let curve_of = |it: &Core| if it.unit.is_curved() { it.axes.x_axis.length() } else { 0.0 };
        let (curves, across) = (self.cores.each_ref().map(curve_of), along.cross(outwards));
        let curve = curves[0] + curves[1];
        // A curved side comes over to meet an edge that lies beside its line.
        let share = if curve > 0.0 { curves[1 - base] / curve } else { 0.0 };
        for corner in polygon.corners() {
            let offset = corner.point
                - start.lerp(end, along.dot(corner.point - start) / along.dot(end - start));
            let (gap, aside) = (outwards.dot(offset), offset.dot(across));
            // The sides curve away around their axes, which are this far apart.
            let bend = gap.abs() + curve;
            if aside.abs() <= slop + f64::from(ALIGNED) * bend {
                let corner = Corner { point: corner.point - across * (aside * share), ..*corner };
                found(&corner, gap + aside * aside / (2.0 * bend + 16.0 * slop), base);
            }
        }
        let cross = min(squareness[0], squareness[1]) > 1.0 - 1e-9;
        if cross { [edge_label(&faces[0], 0), edge_label(&faces[1], 0)] } else { [0; 2] }
    }
}

/// The manifold of at least one candidate, whose points are relative to `origin`.
#[inline]
pub(super) fn reduced(
    candidates: &[Candidate],
    origin: DVec3,
    normal: DVec3,
    slop: f64,
) -> Manifold {
    let mut manifold = Manifold::new(narrow(normal));
    let mut push = |&Candidate { point, gap, labels: [first, second] }: &Candidate| {
        let mut id = u32::from(first) << 16 | u32::from(second);
        // Two edges of a large hull can have one label.
        while manifold.points().iter().any(|it| it.id == id) {
            id = id.wrapping_add(1);
        }
        let [depth, ..] = narrow_finite(DVec3::splat(-gap));
        manifold.push(Contact { point: narrow_finite(origin + point), depth, id });
    };
    match candidates {
        [only] => push(only),
        _ => widest(candidates, normal, slop).for_each(push),
    }
    manifold
}

/// Keeps the part of `polygon` that lies over `face`, whose corners go anticlockwise around `up`.
#[inline]
fn clip_to_face(polygon: &mut Polygon, face: &Face, up: DVec3, slop: f64) {
    let (corners, mut normals) = (face.corners(), [DVec3::ZERO; Face::MAX_CORNERS]);
    for (side, (&start, inwards)) in corners.iter().zip(&mut normals).enumerate() {
        *inwards = up.cross(corners[face.next(side)] - start).normalize_or_zero();
    }
    for (side, (&start, inwards)) in corners.iter().zip(&normals).enumerate() {
        let labels = |from: &Corner| match from.side.map(usize::from) {
            None => [edge_label(face, side), from.edge],
            Some(other) => [corner_label(face, if other + 1 == side { side } else { other }), 0],
        };
        polygon.clip(|point| inwards.dot(point - start), slop, labels, Some(side as u8));
    }
    // Beyond a sharp corner, what is within the slop of both sides is a long spike.
    for (side, corner) in (0..corners.len()).map(|side| (side, face.next(side))) {
        if normals[side].dot(normals[corner]) < -0.8 {
            let inwards = (normals[corner] - normals[side]).cross(up) / 2.0;
            polygon.clip(
                |point| inwards.dot(point - corners[corner]),
                slop,
                |_| [corner_label(face, corner), 0],
                None,
            );
        }
    }
}

/// Up to four candidates that span much area, of which one is about the deepest. A later one must
/// be clearly better than an earlier one, so that ties fall the same way in every frame.
///
/// Each choice rests on those before it, and a solver that loses a point shakes the body. So among
/// those that overlap, whose depths change with every load, only their places count.
#[inline]
fn widest(candidates: &[Candidate], normal: DVec3, slop: f64) -> impl Iterator<Item = &Candidate> {
    #[inline(always)]
    fn best(
        [deep, slop]: [f64; 2],
        candidates: &[Candidate],
        mut bar: f64,
        score: impl Fn(DVec3) -> f64,
    ) -> Option<&Candidate> {
        let mut best = None;
        for candidate in candidates {
            let score = score(candidate.point)
                * (slop / (slop + max(candidate.gap - deep, 0.0) * f64::from(SHUN)));
            (best, bar) = select_unpredictable(
                score > bar,
                (Some(candidate), score * f64::from(BIAS)),
                (best, bar),
            );
        }
        best
    }
    let least = candidates.iter().fold(f64::INFINITY, |least, it| min(it.gap, least));
    let depths @ [deep, _] = [max(least, 0.0) + slop, slop];
    let first = candidates.iter().find(|it| it.gap <= deep).unwrap_or(&candidates[0]);
    let a = first.point;
    let second = best(depths, candidates, 4.0 * slop * slop, |point| {
        (point - a).cross(normal).length_squared()
    });
    let area = |from: DVec3, to: DVec3, point: DVec3| (to - from).cross(point - from).dot(normal);
    let thin = second.map_or(0.0, |b| 2.0 * slop * a.distance(b.point));
    let third =
        second.and_then(|b| best(depths, candidates, thin, |point| area(a, b.point, point).abs()));
    let fourth =
        second.zip(third).and_then(|(&Candidate { point: b, .. }, &Candidate { point: c, .. })| {
            let (b, c) = if area(a, b, c) > 0.0 { (b, c) } else { (c, b) };
            best(depths, candidates, thin, |point| {
                -min(min(area(a, b, point), area(b, c, point)), area(c, a, point))
            })
        });
    let mut chosen = [Some(first), second, third, fourth];
    let short = min(max(least / -2.0, slop), f64::from(MOST_SHORT) * slop);
    if !chosen.iter().flatten().any(|it| it.gap <= least + short) {
        let deepest = candidates.iter().find(|it| it.gap <= least + slop / 4.0);
        admit(deepest.unwrap_or(first), &mut chosen, slop);
    }
    chosen.into_iter().flatten()
}

/// Puts `new` in a free place, or in that of the nearest point if there is none or the two are one.
fn admit<'a>(new: &'a Candidate, chosen: &mut [Option<&'a Candidate>; 4], slop: f64) {
    let distance = |it: &Option<&Candidate>| {
        it.map_or(4.0 * slop * slop, |it| it.point.distance_squared(new.point))
    };
    let place = chosen.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    *place.expect("there are four") = Some(new);
}
