//! Finding the hull of a cloud (Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex
//! Hulls", 1996).
//!
//! Every test of a side is exact, so there is no tolerance, and no cloud is too flat.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use robust::{Coord, Coord3D};

use super::Hull;
use crate::Error;

type Point = [f32; 3];

const TOO_MANY: Error = Error::TooMany { what: "vertices", limit: Hull::MAX_VERTICES };

/// A hull's vertices, and triangles that lie in its faces.
pub(super) struct Wrapped {
    /// In ascending order.
    pub vertices: Vec<Point>,
    /// Anticlockwise from outside. A flat hull has one, and a segment or a point none.
    pub triangles: Vec<[Point; 3]>,
}

/// Positive if `point` is above the anticlockwise triangle, in proportion to its height.
fn height([a, b, c]: [Point; 3], point: Point) -> f64 {
    let [a, b, c, point] = [a, b, c, point].map(|[x, y, z]| Coord3D { x, y, z });
    -robust::orient3d(a, b, c, point)
}

/// Positive if the corners go anticlockwise around `axis`.
pub(super) fn turn(corners: [Point; 3], axis: usize) -> f64 {
    let [a, b, c] =
        corners.map(|point| Coord { x: point[(axis + 1) % 3], y: point[(axis + 2) % 3] });
    robust::orient2d(a, b, c)
}

/// The corners of the polygon around those `members` of `points`, seen along `axis`, in order
/// (Andrew, 1979). There are at least two.
pub(super) fn outline(points: &[Point], mut members: Vec<usize>, axis: usize) -> Vec<usize> {
    let key = |&member: &usize| [1, 2].map(|k| points[member][(axis + k) % 3]);
    members.sort_unstable_by(|a, b| {
        key(a).partial_cmp(&key(b)).expect("they are finite").then(a.cmp(b))
    });
    let mut corners: Vec<usize> = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &next in &members {
            while let [.., a, b] = corners[start..]
                && turn([points[a], points[b], points[next]], axis) <= 0.0
            {
                corners.pop();
            }
            corners.push(next);
        }
        corners.pop();
        members.reverse();
    }
    corners
}

/// The first of `candidates` with the greatest `score`, if that is above zero.
fn farthest(
    candidates: impl Iterator<Item = usize>,
    score: impl Fn(usize) -> f64,
) -> Option<usize> {
    let scored = candidates.map(|candidate| (Some(candidate), score(candidate)));
    scored.fold((None, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// Takes finite points without `-0.0`.
pub(super) fn wrap(mut points: Vec<Point>) -> Result<Wrapped, Error> {
    points.sort_unstable_by(|a, b| a.partial_cmp(b).expect("they are finite"));
    points.dedup();
    let last = points.len().checked_sub(1).ok_or(Error::Degenerate("there are no points"))?;
    let (all, at) = (0..points.len(), |corners: [usize; 3]| corners.map(|corner| points[corner]));
    let areas = |third: usize| [0, 1, 2].map(|axis| turn(at([0, last, third]), axis).abs());
    let (mut corners, triangles) = match farthest(all.clone(), |third| areas(third).iter().sum()) {
        None => (alloc::vec![0, last], Vec::new()),
        Some(third) => {
            let base = [0, last, third];
            match farthest(all.clone(), |apex| height(at(base), points[apex]).abs()) {
                None => {
                    let axis = farthest(0..3, |axis| areas(third)[axis]).expect("it has an area");
                    (outline(&points, all.collect(), axis), alloc::vec![at(base)])
                }
                Some(apex) => Surface::around(&points, base, apex)?.finish(),
            }
        }
    };
    corners.sort_unstable();
    corners.dedup();
    if corners.len() > Hull::MAX_VERTICES {
        return Err(TOO_MANY);
    }
    Ok(Wrapped { vertices: corners.iter().map(|&corner| points[corner]).collect(), triangles })
}

#[derive(Clone, Default)]
struct Facet {
    corners: [usize; 3],
    /// Across the edge from each corner to the next.
    neighbours: [usize; 3],
    /// Points above it, which are listed by no other facet.
    outside: Vec<usize>,
    is_gone: bool,
}

/// A closed, convex surface of triangles.
struct Surface<'a> {
    points: &'a [Point],
    facets: Vec<Facet>,
    /// Facets that have gone, whose places are free.
    free: Vec<usize>,
    /// Facets that may have points above them.
    pending: VecDeque<usize>,
    /// By point, the newest facet whose first corner it is.
    fan: Vec<usize>,
}

impl<'a> Surface<'a> {
    /// Starts from a tetrahedron, and grows until it holds all `points`.
    fn around(points: &'a [Point], [a, b, c]: [usize; 3], d: usize) -> Result<Self, Error> {
        let (b, c) =
            if height([a, b, c].map(|it| points[it]), points[d]) > 0.0 { (c, b) } else { (b, c) };
        let facets = [
            ([a, b, c], [1, 2, 3]),
            ([b, a, d], [0, 3, 2]),
            ([c, b, d], [0, 1, 3]),
            ([a, c, d], [0, 2, 1]),
        ];
        let mut surface = Self {
            points,
            facets: facets
                .map(|(corners, neighbours)| Facet { corners, neighbours, ..Facet::default() })
                .into(),
            free: Vec::new(),
            pending: VecDeque::new(),
            fan: alloc::vec![0; points.len()],
        };
        surface.share_out(0..points.len(), &[0, 1, 2, 3]);
        while let Some(facet) = surface.pending.pop_front() {
            let outside = surface.facets[facet].outside.iter().copied();
            if let Some(apex) = farthest(outside, |point| surface.height(facet, point)) {
                surface.grow(facet, apex);
            }
            // There are two facets to a vertex. Some vertices may yet go, but not half of them.
            if surface.facets.len() - surface.free.len() > 4 * Hull::MAX_VERTICES {
                return Err(TOO_MANY);
            }
        }
        Ok(surface)
    }

    fn height(&self, facet: usize, point: usize) -> f64 {
        height(self.facets[facet].corners.map(|corner| self.points[corner]), self.points[point])
    }

    /// Gives each of `points` to the first of `facets` that it is above.
    fn share_out(&mut self, points: impl Iterator<Item = usize>, facets: &[usize]) {
        for point in points {
            if let Some(&facet) = facets.iter().find(|&&facet| self.height(facet, point) > 0.0) {
                self.facets[facet].outside.push(point);
            }
        }
        self.pending.extend(facets.iter().filter(|&&facet| !self.facets[facet].outside.is_empty()));
    }

    /// Replaces the facets that `apex` is above, of which `first` is one, by a fan.
    fn grow(&mut self, first: usize, apex: usize) {
        let (mut gone, mut rim, mut orphans) = (alloc::vec![first], Vec::new(), Vec::new());
        self.facets[first].is_gone = true;
        let mut next = 0;
        while let Some(&facet) = gone.get(next) {
            next += 1;
            orphans.append(&mut core::mem::take(&mut self.facets[facet].outside));
            let Facet { corners, neighbours, .. } = self.facets[facet];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.facets[neighbour].is_gone {
                    continue;
                } else if self.height(neighbour, apex) > 0.0 {
                    self.facets[neighbour].is_gone = true;
                    gone.push(neighbour);
                } else {
                    rim.push((corners[edge], corners[(edge + 1) % 3], neighbour));
                }
            }
        }
        self.free.append(&mut gone);
        let mut added = Vec::with_capacity(rim.len());
        for (from, to, neighbour) in rim {
            let place = self.free.pop().unwrap_or(self.facets.len());
            self.facets.resize(self.facets.len().max(place + 1), Facet::default());
            self.facets[place] =
                Facet { corners: [from, to, apex], neighbours: [neighbour; 3], ..Facet::default() };
            let edge = self.facets[neighbour].corners.iter().position(|&corner| corner == to);
            self.facets[neighbour].neighbours[edge.expect("they share the edge")] = place;
            self.fan[from] = place;
            added.push(place);
        }
        for &facet in &added {
            let after = self.fan[self.facets[facet].corners[1]];
            (self.facets[facet].neighbours[1], self.facets[after].neighbours[2]) = (after, facet);
        }
        self.share_out(orphans.into_iter(), &added);
    }

    /// The true corners, and the triangles. A corner has at least three edges that are not flat.
    fn finish(self) -> (Vec<usize>, Vec<[Point; 3]>) {
        let (mut creases, mut triangles) = (Vec::new(), Vec::new());
        for (index, facet) in self.facets.iter().enumerate().filter(|(_, facet)| !facet.is_gone) {
            triangles.push(facet.corners.map(|corner| self.points[corner]));
            for (corner, neighbour) in facet.corners.into_iter().zip(facet.neighbours) {
                if self.facets[neighbour]
                    .corners
                    .iter()
                    .any(|&point| self.height(index, point) != 0.0)
                {
                    creases.push(corner);
                }
            }
        }
        creases.sort_unstable();
        let corners = creases.chunk_by(usize::eq).filter(|edges| edges.len() > 2);
        (corners.map(|edges| edges[0]).collect(), triangles)
    }
}
