//! Up to four points of the difference of two cores, and the point between them that is nearest to a
//! target.

use glam::DVec3;

/// A point of the first core less one of the second.
#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub point: DVec3,
    pub second: DVec3,
}

/// The fewest vertices that hold the nearest point.
#[derive(Clone, Copy)]
pub(super) struct Simplex {
    vertices: [Vertex; 4],
    len: usize,
    /// From the target to the nearest point.
    pub offset: DVec3,
    pub distance_squared: f64,
}

/// The squared sine under which a triangle's normal is less exact than its edges are near: 2⁻⁵².
const SLIVER: f64 = f64::EPSILON;

/// Distances that differ by rounding alone count as equal, and the larger feature then wins: its
/// direction is the better one.
const TIE: f64 = 1.0 + 16.0 * f64::EPSILON;

/// Twice the area of a triangle along its normal, or zero if it is a sliver. The edges that are
/// crossed never meet at its sharpest corner, where they would cancel.
#[inline(always)]
pub(super) fn area([a, b, c]: [DVec3; 3]) -> DVec3 {
    let (ab, ac, bc) = (b - a, c - a, c - b);
    let shorter = if ab.length_squared() < ac.length_squared() { ab } else { ac };
    let normal = shorter.cross(bc);
    let is_sound =
        normal.length_squared() > SLIVER * shorter.length_squared() * bc.length_squared();
    if is_sound { normal } else { DVec3::ZERO }
}

/// The weights of a triangle's corners in the point that is nearest to zero in its plane, times the
/// squared length of its [`area`].
#[inline(always)]
pub(super) fn weights([a, b, c]: [DVec3; 3], area: DVec3) -> DVec3 {
    DVec3::new(b.cross(c - b).dot(area), c.cross(a - c).dot(area), a.cross(b - a).dot(area))
}

impl Simplex {
    pub const EMPTY: Self = Self {
        vertices: [Vertex { point: DVec3::ZERO, second: DVec3::ZERO }; 4],
        len: 0,
        offset: DVec3::ZERO,
        distance_squared: f64::INFINITY,
    };

    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.len]
    }

    /// Readies it for another target, and for `next` to be added even if it has that already.
    pub fn retarget(&mut self, next: &Vertex) {
        if let Some(index) = self.vertices().iter().position(|it| it.point == next.point) {
            self.len -= 1;
            self.vertices[index] = self.vertices[self.len];
        }
        self.distance_squared = f64::INFINITY;
    }

    /// Takes in a vertex, unless that brings it no nearer to `target`. Returns whether it did.
    ///
    /// The new nearest point lies in a feature that has the new vertex. All of those are tried, since
    /// the usual tests of signs that choose one can contradict each other.
    #[inline]
    pub fn add(&mut self, vertex: Vertex, target: DVec3) -> bool {
        let (old, new) = (&self.vertices[..self.len.min(3)], vertex.point);
        if old.iter().any(|it| it.point == new) {
            return false;
        }
        let a = new - target;
        // The old vertices of the best feature, as bits.
        let (mut kept, mut offset, mut least) = (0, a, a.length_squared());
        for (i, b) in old.iter().enumerate() {
            let edge = b.point - new;
            let (along, length) = (-a.dot(edge), edge.length_squared());
            if along > 0.0 && along <= length {
                // This way round it is at right angles to the edge, however short it is.
                let aside = edge.cross(a.cross(edge)) / length;
                if aside.length_squared() <= least * TIE {
                    (kept, offset, least) = (1 << i, aside, aside.length_squared());
                }
            }
        }
        let triangles = [0, 0, 1, 3][old.len()];
        for (i, j) in [(0, 1), (1, 2), (2, 0)].into_iter().take(triangles) {
            let (b, c) = (old[i].point, old[j].point);
            let normal = area([new, b, c]);
            if weights([a, b - target, c - target], normal).min_element() >= 0.0 {
                // It is NaN for a sliver.
                let above = normal * (a.dot(normal) / normal.length_squared());
                if above.length_squared() <= least * TIE {
                    (kept, offset, least) = (1 << i | 1 << j, above, above.length_squared());
                }
            }
        }
        if let [b, c, d] = old
            && inside(a, [b.point - new, c.point - new, d.point - new]).is_some()
        {
            (kept, offset, least) = (0b111, DVec3::ZERO, 0.0);
        }
        if least > self.distance_squared * TIE * TIE * TIE {
            return false;
        }
        self.len = 0;
        for i in 0..3 {
            self.vertices[self.len] = self.vertices[i];
            self.len += kept >> i & 1;
        }
        self.vertices[self.len] = vertex;
        (self.len, self.offset, self.distance_squared) = (self.len + 1, offset, least);
        true
    }

    /// The point of the second core that the nearest point is made of.
    pub fn second(&self, target: DVec3) -> DVec3 {
        let at = |index: usize| self.vertices[index].point - target;
        let [first, b, c, d] = self.vertices.map(|vertex| vertex.second);
        match self.len {
            2 => first.lerp(b, -at(0).dot(at(1) - at(0)) / at(0).distance_squared(at(1))),
            3 => {
                let corners = [at(0), at(1), at(2)];
                let shares = weights(corners, area([0, 1, 2].map(|k| self.vertices[k].point)));
                first + ((b - first) * shares.y + (c - first) * shares.z) / shares.element_sum()
            }
            4 => {
                let edges = [0, 1, 2].map(|k| self.vertices[k].point - self.vertices[3].point);
                let shares = inside(at(3), edges).unwrap_or_default();
                d + (first - d) * shares.x + (b - d) * shares.y + (c - d) * shares.z
            }
            _ => first,
        }
    }
}

/// If zero lies in the tetrahedron with these `edges` from the corner `a`, its share of each edge.
#[inline(always)]
fn inside(a: DVec3, [b, c, d]: [DVec3; 3]) -> Option<DVec3> {
    let faces = [c.cross(d), d.cross(b), b.cross(c)];
    let shares = DVec3::from(faces.map(|face| face.dot(a))) / -faces[0].dot(b);
    // The shares of a flat one are noise, and do not lead to zero.
    let arrives = || {
        let miss = a + b * shares.x + c * shares.y + d * shares.z;
        miss.length_squared() <= SLIVER / 256.0 * a.length_squared()
    };
    (shares.cmpge(DVec3::ZERO).all() && shares.element_sum() <= 1.0 && arrives()).then_some(shares)
}
