//! The points at which a shape touches many triangles that face the same way.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::manifold::{Candidate, reduced};
use crate::shape::Manifold;
use crate::shape::float::mix;

/// Outer points are told by this many directions. A right angle holds two of them.
const DIRECTIONS: usize = 8;

/// The side of the cells by which points are named, in slops: about a fourteenth of the shape's
/// reach.
const CELL: f64 = 147.3;

/// A manifold that is still gathering its points, in the world.
pub(crate) struct Patch {
    /// Those of its deepest point.
    pub normal: DVec3,
    pub gap: f64,
    pub triangle: u32,
    points: ArrayVec<Candidate, { 2 * DIRECTIONS }>,
}

impl Candidate {
    /// Whether it is a corner of the first shape, over a face of the second.
    fn is_own_corner(&self) -> bool {
        matches!(self.labels, [1..0x8000, 0])
    }
}

impl Patch {
    #[inline]
    pub fn new(normal: DVec3) -> Self {
        Self { normal, gap: f64::INFINITY, triangle: 0, points: ArrayVec::new() }
    }

    /// Takes in a point on a `triangle`, where the shape has that `center` and `slop`. Of two
    /// points within the slop of each other one stays.
    ///
    /// A corner of the shape keeps its id from one triangle to the next. Any other point is named
    /// by its place on the shape, since rounding decides which of the triangles at a seam gives it.
    #[inline]
    pub fn add(
        &mut self,
        mut point: Candidate,
        (normal, triangle): (DVec3, u32),
        (center, slop): (DVec3, f64),
    ) {
        if point.gap < self.gap {
            (self.normal, self.gap, self.triangle) = (normal, point.gap, triangle);
        }
        if !point.is_own_corner() {
            // The cells are set off so that no round number lies between two.
            let cell = (point.point - center) * (CELL * slop).recip() + 1024.382;
            let name = mix(cell.x as u64 | (cell.y as u64) << 21 | (cell.z as u64) << 42);
            point.labels = [name as u16 | 0x8000, (name >> 16) as u16];
        }
        let rank = |it: &Candidate| (!it.is_own_corner(), it.labels);
        let is_same = |it: &&mut Candidate| {
            it.labels == point.labels && it.is_own_corner()
                || it.point.distance_squared(point.point) <= slop * slop
        };
        if let Some(same) = self.points.iter_mut().find(is_same) {
            let is_better = (rank(&point), point.gap) < (rank(same), same.gap);
            return *same = if is_better { point } else { *same };
        }
        if self.points.is_full() {
            self.thin();
        }
        self.points.push(point);
    }

    /// Where its points are on the surface.
    pub fn feet(&self) -> impl Iterator<Item = DVec3> {
        self.points.iter().map(|it| it.point - self.normal * (it.gap / 2.0))
    }

    /// Keeps the deepest point, the outer ones, and as many of the shape's own corners as leave
    /// some room.
    #[cold]
    fn thin(&mut self) {
        let (x, y) = self.normal.any_orthonormal_pair();
        let (x, y) = (x * 0.96 + y * 0.28, y * 0.96 - x * 0.28);
        let best = |score: &dyn Fn(&Candidate) -> f64| {
            let scores = self.points.iter().map(score).enumerate();
            1u32 << scores.max_by(|a, b| a.1.total_cmp(&b.1)).expect("it is full").0
        };
        let ways: [_; DIRECTIONS] = [x, x + y, y, y - x, -x, -x - y, -y, x - y];
        let mut kept =
            ways.iter().fold(best(&|it| -it.gap), |all, way| all | best(&|it| it.point.dot(*way)));
        let corners = (0..).zip(&self.points).filter(|(_, it)| it.is_own_corner());
        kept = corners.take(4).fold(kept, |all, (index, _)| all | 1 << index);
        self.points.retain(|_| {
            kept = kept.rotate_right(1);
            kept >> 31 == 1
        });
    }

    /// Takes one that has a point. Lengths within `slop` of each other count as equal.
    #[inline]
    pub fn finish(&mut self, slop: f64) -> Manifold {
        // Earlier points win ties, and the first that carries a load stays. So it should be an
        // outer one.
        let rank = |it: &Candidate| {
            (!it.is_own_corner(), it.point.dot(DVec3::new(0.83, 0.47, 0.29)), it.labels)
        };
        if self.points.len() > 1 {
            self.points.sort_unstable_by(|a, b| {
                rank(a).partial_cmp(&rank(b)).unwrap_or(core::cmp::Ordering::Equal)
            });
        }
        Manifold {
            triangle: self.triangle + 1,
            ..reduced(&self.points, DVec3::ZERO, self.normal, slop)
        }
    }
}
