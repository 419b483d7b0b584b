//! The shortest way out of two cores that overlap (van den Bergen, "Proximity Queries and
//! Penetration Depth Computation on 3D Game Objects", 2001).
//!
//! A polytope grows inside the cores' difference, always through its nearest face. Each step
//! measures the true overlap along that face's normal, and the least of those is the answer. So it
//! is a way out even if the search is cut off.

use core::hint::select_unpredictable;

use glam::DVec3;

use super::simplex::{Vertex, area, weights};
use super::{Bracket, Pair};
use crate::shape::float::min;

/// The most vertices that the polytope gets.
const VERTICES: usize = 64;

#[derive(Clone, Copy)]
struct Facet {
    normal: DVec3,
    /// From zero, which rounding may leave a little outside.
    distance: f64,
}

const FACETS: usize = 2 * VERTICES;

struct Polytope {
    vertices: [Vertex; VERTICES],
    facets: [Facet; FACETS],
    corners: [[u8; 3]; FACETS],
    vertex_count: usize,
    facet_count: usize,
}

impl Pair<'_> {
    /// The normal, the gap between the cores along it, and the point of the second core. The
    /// simplex that was `found` holds zero, or nearly so.
    #[inline(never)]
    pub(super) fn way_out(&self, found: &Bracket, hint: DVec3) -> (DVec3, f64, DVec3) {
        // Two shapes of a 2D world are made into tall prisms, so that they part within their plane.
        let height = if self.is_2d() { 4.0 * self.spread + 1e-30 } else { 0.0 };
        let support = |direction: DVec3| {
            let mut vertex = self.support(direction);
            vertex.point.z += height.copysign(direction.z);
            vertex
        };
        let finish = |outwards: DVec3, depth: f64, second: DVec3| {
            let normal = if height > 0.0 { outwards.with_z(0.0) } else { outwards };
            ((-normal).normalize_or(DVec3::Y), -depth, second)
        };

        let polytope = &mut { Polytope::EMPTY };
        found.simplex.vertices().iter().for_each(|&vertex| polytope.push(vertex));
        let (mut outwards, mut depth) = (-hint, f64::INFINITY);
        // Until it has a volume, it grows at right angles to itself. If it cannot, zero is on the
        // surface.
        while polytope.vertex_count < 4 {
            let direction = polytope.across(if height > 0.0 { hint.with_z(0.0) } else { hint });
            let [ahead, behind] = [direction, -direction].map(support);
            for (direction, vertex) in [(direction, ahead), (-direction, behind)] {
                if direction.dot(vertex.point) < depth && !(height > 0.0 && direction.z.abs() > 0.5)
                {
                    (outwards, depth) = (direction, direction.dot(vertex.point));
                }
                if depth <= 4.0 * self.tolerance {
                    return finish(outwards, depth, found.second);
                }
            }
            polytope.push(ahead);
        }

        polytope.close();
        let fold = 1e-7 * self.spread;
        while let Some(facet) = polytope.nearest() {
            let vertex = support(facet.normal);
            if facet.normal.dot(vertex.point) < depth {
                (outwards, depth) = (facet.normal, facet.normal.dot(vertex.point));
            }
            if depth - facet.distance <= self.tolerance
                || !polytope.grow(vertex, self.slack / 32.0, facet.distance - fold)
            {
                break;
            }
        }
        if depth == f64::INFINITY {
            outwards = outwards.normalize_or(DVec3::Y);
            depth = outwards.dot(support(outwards).point);
        }
        // Where the search was cut off, the polytope falls short of the surface.
        let second = polytope.second(outwards).unwrap_or(found.second);
        let short = outwards.dot(self.cores[1].support(-outwards) - second);
        finish(outwards, depth, second + outwards * short)
    }

    /// Whether both cores lie in the plane `z = 0`.
    fn is_2d(&self) -> bool {
        let level =
            |sign: f64| self.cores.iter().all(|core| core.support(DVec3::Z * sign).z == 0.0);
        self.origin.z == 0.0
            && self.trail.is_none_or(|trail| trail.z == 0.0)
            && level(1.0)
            && level(-1.0)
    }
}

impl Polytope {
    const EMPTY: Self = Self {
        vertices: [Vertex { point: DVec3::ZERO, second: DVec3::ZERO }; _],
        facets: [Facet { normal: DVec3::ZERO, distance: 0.0 }; _],
        corners: [[0; 3]; _],
        vertex_count: 0,
        facet_count: 0,
    };

    fn push(&mut self, vertex: Vertex) {
        self.vertices[self.vertex_count] = vertex;
        self.vertex_count += 1;
    }

    #[inline(always)]
    fn points(&self, corners: [u8; 3]) -> [DVec3; 3] {
        let point = |corner: u8| self.vertices[usize::from(corner) % VERTICES].point;
        [point(corners[0]), point(corners[1]), point(corners[2])]
    }

    /// A unit vector at right angles to the vertices so far, and against `hint` if that can be.
    fn across(&self, hint: DVec3) -> DVec3 {
        let [a, b, c] = self.points([0, 1, 2]);
        let along = if self.vertex_count > 1 { (b - a).normalize_or_zero() } else { DVec3::ZERO };
        let normal = if self.vertex_count == 3 { area([a, b, c]) } else { DVec3::ZERO };
        let aside =
            |way: DVec3| Some(way - along * way.dot(along)).filter(|it| it.length_squared() > 0.01);
        let aside =
            || [-hint.normalize_or_zero(), -DVec3::Y, -DVec3::X].into_iter().find_map(aside);
        let direction =
            normal.try_normalize().unwrap_or_else(|| aside().unwrap_or(DVec3::Z).normalize());
        if direction.dot(hint) > 0.0 { -direction } else { direction }
    }

    /// Makes the faces of the first four vertices.
    fn close(&mut self) {
        let [a, b, c] = self.points([0, 1, 2]);
        if (b - a).cross(c - a).dot(self.vertices[3].point - a) > 0.0 {
            self.vertices.swap(0, 1);
        }
        [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]]
            .into_iter()
            .for_each(|it| _ = self.add_facet(it));
    }

    /// Returns its distance. A sliver gets no normal: it is never the nearest, and never removed.
    #[inline(always)]
    fn add_facet(&mut self, corners: [u8; 3]) -> f64 {
        let points = self.points(corners);
        let normal = area(points).try_normalize();
        let distance = normal.map_or(f64::INFINITY, |normal| normal.dot(points[0]));
        self.facets[self.facet_count % FACETS] =
            Facet { normal: normal.unwrap_or_default(), distance };
        self.corners[self.facet_count % FACETS] = corners;
        self.facet_count += 1;
        distance
    }

    #[inline(always)]
    fn nearest(&self) -> Option<Facet> {
        let (mut nearest, mut least) = (0, f64::INFINITY);
        for (index, facet) in self.facets[..self.facet_count].iter().enumerate() {
            nearest = select_unpredictable(facet.distance < least, index, nearest);
            least = min(facet.distance, least);
        }
        (least < f64::INFINITY).then(|| self.facets[nearest % FACETS])
    }

    /// Replaces the faces that `vertex` is more than `slack` above by a fan, and returns whether it
    /// did. It does not if there is no room, or if rounding has folded the fan to below the `floor`
    /// that the polytope had reached.
    #[inline(always)]
    fn grow(&mut self, vertex: Vertex, slack: f64, floor: f64) -> bool {
        let (apex, old) = (self.vertex_count, self.facet_count);
        if apex == VERTICES {
            return false;
        }
        let (mut going, mut count) = ([0u8; FACETS], 0);
        for (index, facet) in self.facets[..old].iter().enumerate() {
            going[count % FACETS] = index as u8;
            count += usize::from(facet.normal.dot(vertex.point) - facet.distance > slack);
        }
        // For each vertex, the ends of the edges that leave it along a face that goes, as bits.
        let mut edges = [0u64; VERTICES];
        let going = &going[..count];
        for &index in going {
            let [a, b, c] =
                self.corners[usize::from(index) % FACETS].map(|it| usize::from(it) % VERTICES);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                edges[from] |= 1 << to;
            }
        }
        // An edge between two such faces is there both ways. The others are the rim.
        let (mut rim, mut len) = ([[0u8; 2]; FACETS], 0);
        for &index in going {
            let [a, b, c] = self.corners[usize::from(index) % FACETS];
            for (from, to) in [(a, b), (b, c), (c, a)] {
                rim[len % FACETS] = [from, to];
                len += (!edges[usize::from(to) % VERTICES] >> (from % 64) & 1) as usize;
            }
        }
        // Faces that make one patch have two more edges around them than their number, at most.
        if len > count + 2 || old + len > FACETS {
            return false;
        }
        self.vertices[apex] = vertex;
        let mut least = f64::INFINITY;
        for &[from, to] in &rim[..len] {
            least = min(self.add_facet([from, to, apex as u8]), least);
        }
        if least < floor {
            self.facet_count = old;
            return false;
        }
        for index in going.iter().rev().map(|&index| usize::from(index) % FACETS) {
            self.facet_count -= 1;
            let last = self.facet_count % FACETS;
            (self.facets[index], self.corners[index]) = (self.facets[last], self.corners[last]);
        }
        self.vertex_count += 1;
        true
    }

    /// The point of the second core where the way from zero along `outwards` leaves the polytope.
    /// Several faces may share that plane, and it lies in one of them.
    fn second(&self, outwards: DVec3) -> Option<DVec3> {
        let (mut best, mut most) = (None, f64::NEG_INFINITY);
        for (facet, &corners) in self.facets.iter().zip(&self.corners).take(self.facet_count) {
            if facet.normal.dot(outwards) > 0.9 {
                let shares = weights(self.points(corners), outwards);
                let least = shares.min_element() / shares.element_sum();
                if least > most {
                    (best, most) = (Some((corners, shares.max(DVec3::ZERO))), least);
                }
            }
        }
        let (corners, shares) = best?;
        let [a, b, c] = corners.map(|corner| self.vertices[usize::from(corner)].second);
        Some(a + ((b - a) * shares.y + (c - a) * shares.z) / shares.element_sum())
    }
}
