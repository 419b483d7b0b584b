//! The points at which two cores touch: one's face, clipped to the other's, and cut down to four.

use glam::DVec3;

use super::{Approach, Bracket, Face, Pair, Search};
use crate::shape::float::{narrow, narrow_finite};
use crate::shape::frame::Frame;
use crate::shape::manifold::{ALIGNED, BIAS, EDGE_FACTOR, SLOP};
use crate::shape::{Contact, Manifold, Shape};

/// A face that is less square to the normal than this cosine touches only with an edge.
const FACES: f64 = 0.5;

/// A feature of one shape, as half of a contact's id. Zero is its face.
type Label = u16;

fn corner_label(face: &Face, corner: usize) -> Label {
    face.number(corner) + 1
}

/// The same from both faces that share the edge after `corner`.
fn edge_label(face: &Face, corner: usize) -> Label {
    let (a, b) = (face.number(corner), face.number(face.next(corner)));
    0x8000 | a.min(b).wrapping_mul(EDGE_FACTOR).wrapping_add(a.max(b))
}

/// A corner of the clipped face.
#[derive(Clone, Copy, Default)]
struct Corner {
    point: DVec3,
    /// Between the cores.
    gap: f64,
    /// Of the reference face, and of the clipped one.
    labels: [Label; 2],
    /// The edge that leaves it: one of the clipped face's, or a side of the reference.
    edge: Label,
    side: Option<u8>,
}

struct Polygon {
    corners: [Corner; 2 * Face::MAX_CORNERS + 1],
    len: usize,
}

impl Polygon {
    fn new() -> Self {
        Self { corners: [Corner::default(); _], len: 0 }
    }

    /// Rounding can bend a polygon so that it gains more corners than a convex one. They add nothing.
    fn push(&mut self, corner: Corner) {
        self.corners[self.len] = corner;
        self.len = (self.len + 1).min(2 * Face::MAX_CORNERS);
    }

    fn corners(&self) -> &[Corner] {
        &self.corners[..self.len]
    }

    /// Puts in `out` the part where `inside` is not negative (Sutherland and Hodgman, 1974). `cut` makes
    /// the corner where the edge from a corner crosses over, and is told whether it leaves.
    fn clip(
        &self,
        inside: impl Fn(DVec3) -> f64,
        cut: impl Fn(&Corner, bool) -> Corner,
        is_closed: bool,
        out: &mut Self,
    ) {
        out.len = 0;
        for (index, from) in self.corners().iter().enumerate() {
            let is_last = index + 1 == self.len;
            let to = &self.corners[if is_last { 0 } else { index + 1 }];
            let (here, there) = (inside(from.point), inside(to.point));
            if here >= 0.0 {
                out.push(*from);
            }
            if (here >= 0.0) != (there >= 0.0) && (is_closed || !is_last) {
                let point = from.point.lerp(to.point, here / (here - there));
                out.push(Corner { point, ..cut(from, here >= 0.0) });
            }
        }
    }
}

impl Manifold {
    /// The search that the manifold of any two shapes starts with, for a `margin` that is finite and not
    /// negative. `None` if a shape is invalid.
    #[inline(always)]
    pub(crate) fn search([a, b]: [&Shape; 2], margin: f32) -> Option<Search<'_>> {
        let pair = (a.is_valid() && b.is_valid()).then(|| Pair::new(a, b))?;
        // Two endless boxes may meet beyond where their cores end.
        let far = if Frame::of_endless([a, b]).is_some() { f64::INFINITY } else { margin.into() };
        Some(pair.search(0.0, (pair.radius + far + 2.0 * pair.doubt()) * (1.0 + 1e-6)))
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

impl Pair<'_> {
    /// An oriented box may be taken to touch what it misses by a few roundings of its size.
    #[inline(always)]
    fn doubt(&self) -> f64 {
        1e-6 * (self.spread + self.cores[0].arm + self.cores[1].arm) + 4.0 * self.slack
    }

    fn manifold(&self, approach: &Approach, margin: f64) -> Manifold {
        let (normal, sizes) = (approach.normal, self.cores.map(|core| core.size()));
        let slop = f64::from(SLOP)
            * (sizes[0] + self.cores[0].radius).min(sizes[1] + self.cores[1].radius);
        let (mut polygon, mut spare) = (Polygon::new(), Polygon::new());
        // Which shape has the reference face. The corners lie on the other.
        let mut base = 0;
        let (mut polygon, mut spare) = (&mut polygon, &mut spare);
        if sizes[0] > 0.0 && sizes[1] > 0.0 {
            let mut faces = [self.cores[0].face(-normal), self.cores[1].face(normal)];
            let normals = [faces[0].normal(), faces[1].normal()];
            let mut squareness = normals.map(|it| it.dot(normal).abs());
            let has_face = squareness[0].max(squareness[1]) >= FACES;
            if !has_face {
                faces[0].shrink_to_edge(-normal);
                faces[1].shrink_to_edge(normal);
                let along =
                    |face: &Face| (face.corners()[1] - face.corners()[0]).normalize_or_zero();
                squareness = [0, 1].map(|side| along(&faces[side]).cross(normal).length());
            }
            // The larger shape is preferred, so that the choice does not flicker.
            let larger = usize::from(sizes[1] * f64::from(BIAS) > sizes[0]);
            base = if squareness[1 - larger] > squareness[larger] + 1e-4 {
                1 - larger
            } else {
                larger
            };
            let (reference, other) = (&faces[base], &faces[1 - base]);
            for (index, &point) in other.corners().iter().enumerate() {
                let (labels, edge) = ([0, corner_label(other, index)], edge_label(other, index));
                polygon.push(Corner { point, labels, edge, ..Corner::default() });
            }
            let outwards = if base == 1 { normal } else { -normal };
            if has_face {
                clip_to_face(
                    [&mut polygon, &mut spare],
                    (reference, normals[base]),
                    outwards,
                    slop,
                );
            } else {
                clip_to_edge([polygon, spare], reference, outwards, slop);
            }
        }

        // The corners become contacts, midway between the surfaces.
        let inwards = if base == 1 { -normal } else { normal };
        spare.len = 0;
        for corner in polygon.corners() {
            let gap = (corner.gap - self.radius).max(approach.gap);
            if gap <= margin {
                let point = corner.point + inwards * (self.cores[1 - base].radius + gap / 2.0);
                let [own, other] = corner.labels;
                let labels = if base == 0 { [own, other] } else { [other, own] };
                spare.push(Corner { point, gap, labels, ..*corner });
            }
        }
        if !spare.corners().iter().any(|corner| corner.gap <= approach.gap + slop) {
            let point = approach.point + normal * (approach.gap / 2.0);
            spare.push(Corner { point, gap: approach.gap.min(margin), ..Corner::default() });
        }
        let mut manifold = Manifold::new(narrow(normal));
        for Corner { point, gap, labels: [first, second], .. } in
            widest(spare.corners(), normal, slop)
        {
            let mut id = u32::from(first) << 16 | u32::from(second);
            // Two edges of a large hull can have one label.
            while manifold.points().iter().any(|it| it.id == id) {
                id = id.wrapping_add(1);
            }
            let [depth, ..] = narrow_finite(DVec3::splat(-gap));
            manifold.push(Contact { point: narrow_finite(self.origin + point), depth, id });
        }
        manifold
    }
}

/// Keeps the part of the first polygon that lies over `face`, seen along `outwards`, and measures its
/// gaps. The face is grown by `slop`, so that corners on its rim stay what they are.
fn clip_to_face(
    [polygon, spare]: [&mut &mut Polygon; 2],
    (face, normal): (&Face, DVec3),
    outwards: DVec3,
    slop: f64,
) {
    let (corners, is_closed) = (face.corners(), polygon.len > 2);
    let up = outwards * normal.dot(outwards).signum();
    for (side, &start) in corners.iter().enumerate() {
        let inwards = up.cross(corners[face.next(side)] - start).normalize_or_zero();
        let cut = |from: &Corner, leaves: bool| {
            let labels = match from.side.map(usize::from) {
                None => [edge_label(face, side), from.edge],
                Some(other) => {
                    [corner_label(face, if other + 1 == side { side } else { other }), 0]
                }
            };
            Corner {
                labels,
                side: if leaves && is_closed { Some(side as u8) } else { from.side },
                ..*from
            }
        };
        polygon.clip(|point| inwards.dot(point - start) + slop, cut, is_closed, spare);
        core::mem::swap(polygon, spare);
    }
    // Growing would draw a sharp corner out into a long spike.
    for (corner, &before) in
        corners.iter().enumerate().map(|(index, before)| (face.next(index), before))
    {
        let towards =
            |point: DVec3| (point - corners[corner]).reject_from_normalized(up).normalize_or_zero();
        let (back, ahead) = (towards(before), towards(corners[face.next(corner)]));
        if back.dot(ahead) > 0.6 {
            let inside = |point: DVec3| (back + ahead).dot(point - corners[corner]) / 2.0 + slop;
            let cut =
                |from: &Corner, _| Corner { labels: [corner_label(face, corner), 0], ..*from };
            polygon.clip(inside, cut, is_closed, spare);
            core::mem::swap(polygon, spare);
        }
    }
    let slope = normal / normal.dot(outwards);
    polygon.corners[..polygon.len]
        .iter_mut()
        .for_each(|it| it.gap = slope.dot(it.point - corners[0]));
}

/// The same for two edges. Only ends that lie straight over `edge` are kept.
fn clip_to_edge([polygon, spare]: [&mut Polygon; 2], edge: &Face, outwards: DVec3, slop: f64) {
    let [start, end] = [0, 1].map(|corner| edge.corners()[corner]);
    let Some(along) = (end - start).reject_from_normalized(outwards).try_normalize() else {
        polygon.len = 0;
        return;
    };
    let cut = |end: usize| {
        move |from: &Corner, _| Corner { labels: [corner_label(edge, end), 0], ..*from }
    };
    polygon.clip(|point| along.dot(point - start) + slop, cut(0), false, spare);
    spare.clip(|point| along.dot(end - point) + slop, cut(1), false, polygon);
    for corner in &mut polygon.corners[..polygon.len] {
        let under = start.lerp(end, along.dot(corner.point - start) / along.dot(end - start));
        let (offset, gap) = (corner.point - under, outwards.dot(corner.point - under));
        let is_over =
            offset.dot(along.cross(outwards)).abs() <= slop + f64::from(ALIGNED) * gap.abs();
        corner.gap = if is_over { gap } else { f64::INFINITY };
    }
}

/// A deepest corner, and up to three more that span the most area with it. A later one must be
/// clearly better than an earlier one, so that ties fall the same way in every frame.
fn widest(corners: &[Corner], normal: DVec3, slop: f64) -> impl Iterator<Item = Corner> {
    let best = |least: f64, score: &dyn Fn(DVec3) -> f64| {
        let (mut best, mut most) = (None, least);
        for corner in corners {
            if score(corner.point) > most {
                (best, most) = (Some(*corner), score(corner.point) * f64::from(BIAS));
            }
        }
        best
    };
    let least = corners.iter().fold(f64::INFINITY, |least, corner| least.min(corner.gap));
    let first = *corners.iter().find(|corner| corner.gap <= least + slop).unwrap_or(&corners[0]);
    let a = first.point;
    let second = best(4.0 * slop * slop, &|point| (point - a).cross(normal).length_squared());
    let area = |from: DVec3, to: DVec3, point: DVec3| (to - from).cross(point - from).dot(normal);
    let thin = second.map_or(0.0, |b| 2.0 * slop * a.distance(b.point));
    let third = second.and_then(|b| best(thin, &|point| area(a, b.point, point).abs()));
    let fourth =
        second.zip(third).and_then(|(Corner { point: b, .. }, Corner { point: c, .. })| {
            let (b, c) = if area(a, b, c) > 0.0 { (b, c) } else { (c, b) };
            best(thin, &|point| -area(a, b, point).min(area(b, c, point)).min(area(c, a, point)))
        });
    [Some(first), second, third, fourth].into_iter().flatten()
}
