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
#[derive(Clone, Copy, Default)]
pub(super) struct Simplex {
    pub vertices: [Vertex; 4],
    pub len: usize,
    /// From the target to the nearest point.
    pub offset: DVec3,
}

/// The squared sine under which a triangle's normal is less exact than its edges are near: 2⁻⁵².
pub(super) const SLIVER: f64 = f64::EPSILON;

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
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.len]
    }

    /// The point of the second core that the nearest point is made of.
    #[inline]
    pub fn second(&self, target: DVec3) -> DVec3 {
        let [first, rest @ ..] = &self.vertices;
        let (a, edge) = (first.point - target, |index: usize| rest[index].point - first.point);
        let way = |index: usize| rest[index].second - first.second;
        let moved = match self.len {
            2 => way(0) * (-a.dot(edge(0)) / edge(0).length_squared()),
            3 => {
                let normal = edge(0).cross(edge(1) - edge(0));
                let shares = weights([a, rest[0].point - target, rest[1].point - target], normal);
                (way(0) * shares.y + way(1) * shares.z) / shares.element_sum()
            }
            4 => {
                let faces =
                    [edge(1).cross(edge(2)), edge(2).cross(edge(0)), edge(0).cross(edge(1))];
                let sum =
                    way(0) * faces[0].dot(a) + way(1) * faces[1].dot(a) + way(2) * faces[2].dot(a);
                sum / -faces[0].dot(edge(0))
            }
            _ => DVec3::ZERO,
        };
        if moved.is_finite() { first.second + moved } else { first.second }
    }
}
