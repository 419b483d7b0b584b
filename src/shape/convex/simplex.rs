//! Up to four points of the difference of two cores, and the triangles between them.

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
}
