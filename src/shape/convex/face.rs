//! The side of a shape that faces another.

use core::hint::select_unpredictable;

use glam::{DMat3, DVec3};

use super::Core;
use crate::shape::float::max;

/// A corner is on a face if it is within this share of the shape's size of its plane.
const FLUSH: f64 = 1.0 / 8192.0;

/// To find an edge that lies flat, a direction leans away from a face's normal by about this share
/// of their angle.
const LEAN: f64 = 0.25;

/// A direction of the world, as a unit sees it.
pub(crate) struct Facing {
    /// What to take the unit's support along.
    pub direction: DVec3,
    /// Turns a normal of the unit into one of the world.
    normals: DMat3,
    world: DVec3,
    /// Whether the shape is flattened, so that its faces look both ways.
    is_flat: bool,
    /// Zero, or an edge in the world that the face should have. It is so long that it rises from
    /// such a face by less than one.
    edge: DVec3,
}

impl Facing {
    /// The cosine between the direction and a face that has this normal in the unit. It is NaN if
    /// the face has no area in the world.
    #[inline]
    pub fn cosine(&self, normal: DVec3) -> f64 {
        let normal = self.normals * normal;
        let cosine = normal.dot(self.world) / normal.length();
        if self.is_flat { cosine.abs() } else { cosine }
    }

    /// The one of some `faces` at a corner with the greatest [`cosine`](Self::cosine). Those that
    /// have the wanted edge come first.
    #[inline]
    pub fn best(
        &self,
        faces: impl Iterator<Item = usize>,
        normal: impl Fn(usize) -> DVec3,
    ) -> usize {
        let has_edge = |normal: DVec3| {
            self.edge != DVec3::ZERO
                && (self.normals * normal).normalize().dot(self.edge).abs() < 1.0
        };
        let rate =
            |normal| max(self.cosine(normal), -1.0) + if has_edge(normal) { 2.0 } else { 0.0 };
        let rated = faces.map(|face| (face, rate(normal(face))));
        let best = rated.reduce(|best, face| {
            (select_unpredictable(face.1 > best.1, face.0, best.0), max(face.1, best.1))
        });
        best.expect("every corner has a face").0
    }
}

/// A convex polygon, an edge or a point.
pub(crate) struct Face {
    corners: [DVec3; Self::MAX_CORNERS],
    numbers: [u16; Self::MAX_CORNERS],
    len: usize,
}

impl Face {
    /// A face with more gives only some of its corners.
    pub const MAX_CORNERS: usize = 16;

    pub(super) const EMPTY: Self = Self { corners: [DVec3::ZERO; _], numbers: [0; _], len: 0 };

    /// Adds a corner of a unit, with a `number` below 4,096 that no other corner of the unit has.
    #[inline]
    pub fn push(&mut self, corner: DVec3, number: u16) {
        (self.corners[self.len], self.numbers[self.len]) = (corner, number);
        self.len += 1;
    }

    pub(super) fn corners(&self) -> &[DVec3] {
        &self.corners[..self.len]
    }

    pub(super) fn number(&self, corner: usize) -> u16 {
        self.numbers[corner]
    }

    /// The corner after this one.
    #[inline]
    pub(super) fn next(&self, corner: usize) -> usize {
        if corner + 1 < self.len { corner + 1 } else { 0 }
    }

    /// The unit normal that the corners go round anticlockwise. Zero if they enclose no area.
    pub(super) fn normal(&self) -> DVec3 {
        let first = self.corners[0];
        let fan =
            self.corners()[1..].windows(2).map(|edge| (edge[0] - first).cross(edge[1] - first));
        let area: DVec3 = fan.sum();
        let span: f64 = self.corners().iter().map(|corner| corner.distance_squared(first)).sum();
        if area.length() > 1e-9 * span { area.normalize_or_zero() } else { DVec3::ZERO }
    }

    /// Keeps only the edge that lies flattest against a plane across `direction`, among those at
    /// the farthest corner.
    pub(super) fn shrink_to_edge(&mut self, direction: DVec3) {
        let corners = self.corners();
        let height = |corner: usize| corners[corner].dot(direction);
        let top = (1..self.len).fold(0, |top, it| if height(it) > height(top) { it } else { top });
        // An edge of no length has a NaN, and is passed over.
        let slope =
            |corner: usize| (height(top) - height(corner)) / corners[top].distance(corners[corner]);
        let flattest = (0..self.len).filter(|&corner| !slope(corner).is_nan());
        let other = flattest.min_by(|&a, &b| slope(a).total_cmp(&slope(b))).unwrap_or(top);
        let ends = [top.min(other), top.max(other)].map(|end| (corners[end], self.numbers[end]));
        self.len = 0;
        ends.into_iter().for_each(|(corner, number)| self.push(corner, number));
    }
}

impl Core<'_> {
    /// Fills an empty `face` with the one that best meets the unit vector `direction`, before the
    /// radius is added. Returns its [normal](Face::normal).
    ///
    /// A hull may lie on an edge that the squarest face at the farthest corner does not have. The
    /// face would then change with which end is a hair farther, and the other end would be lost.
    /// So a face along such an edge is taken instead.
    pub(super) fn face(&self, direction: DVec3, face: &mut Face) -> DVec3 {
        self.face_along(direction, DVec3::ZERO, face);
        let normal = face.normal();
        if normal == DVec3::ZERO || self.unit.is_curved() {
            return normal;
        }
        let outwards = normal * normal.dot(direction).signum();
        let end = self.support(direction - outwards * LEAN);
        let flush = FLUSH * self.size();
        if outwards.dot(face.corners[0] - end) <= flush {
            return normal;
        }
        face.len = 0;
        self.face_along(direction, (end - self.support(direction)) / flush, face);
        face.normal()
    }

    #[inline(always)]
    fn face_along(&self, direction: DVec3, edge: DVec3, face: &mut Face) {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.axes;
        let (normals, volume) =
            (DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)), self.axes.determinant());
        let facing = Facing {
            direction: self.axes.transpose_mul_vec3(direction),
            normals,
            world: if volume < 0.0 { -direction } else { direction },
            is_flat: volume == 0.0,
            edge,
        };
        self.unit.face(&facing, face);
        for corner in &mut face.corners[..face.len] {
            *corner = self.center + self.axes * *corner;
        }
    }
}
