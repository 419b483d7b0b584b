//! A point against eight boxes or triangles, where the mesh has them: the leanest case of a solid.

use glam::{Vec3A, Vec4};

use super::frame::{DOUBT, Points, cross, dot};
use super::interleaved::Walker;
use super::{Batch, Probe, interleaved};
use crate::mesh::node::{Axis, Boxes, Leaf, Link, Local};
use crate::mesh::tree::Tree;
use crate::mesh::{Geometry, Surface};
use crate::simd::{EIGHT, Octet, OctetMask, Simd, dispatch};

/// Its values are distances, and its floors their squares. A floor is so nearly the value that a
/// walk can tighten its limit by floors alone, and leave the few scalar tests to its end. They show
/// whether that was right.
#[derive(Clone, Copy, Default)]
pub(in crate::mesh) struct PointProbe {
    pub point: [f32; 3],
    /// More than the scalar test allows.
    slack: f32,
    /// The leaves that have passed, with their floors. If there are more, the notes mean nothing.
    notes: [(Link, [f32; EIGHT]); NOTES],
    noted: usize,
}

const NOTES: usize = 16;

impl PointProbe {
    /// Starts afresh. Returns `false` unless the point is near the mesh.
    #[inline(always)]
    pub fn set(&mut self, geometry: &Geometry, point: [f32; 3]) -> bool {
        (self.point, self.slack, self.noted) = (point, geometry.ground.slack, 0);
        geometry.ground.is_near(Vec3A::from(point)).all()
    }

    /// Calls `visit` with each noted triangle whose floor is within `limit`, unless there were too
    /// many.
    #[inline(always)]
    pub fn each_noted(&self, tree: Tree, limit: f32, mut visit: impl FnMut(&Local)) -> Option<()> {
        let (notes, room) = (self.notes.get(..=self.noted)?.split_last()?.1, &mut None);
        let passed = |floors: &[f32; EIGHT]| {
            let halves = [Vec4::from_slice(floors), Vec4::from_slice(&floors[4..])];
            halves[0].cmple(Vec4::splat(limit)).bitmask()
                | halves[1].cmple(Vec4::splat(limit)).bitmask() << 4
        };
        let mut all = (0..)
            .zip(notes)
            .fold(0, |all, (index, note)| all | u128::from(passed(&note.1)) << (EIGHT * index));
        while all != 0 {
            let bit = all.trailing_zeros() as usize;
            visit(&tree.any_leaf(self.notes[bit / EIGHT].0, room).triangle(bit));
            all &= all - 1;
        }
        Some(())
    }

    /// Whether no triangle within `distance` can have been ruled out by a walk that ended with that
    /// `limit`.
    #[inline(always)]
    pub fn has_seen(&self, distance: f32, limit: f32) -> bool {
        self.floor_limit(distance) <= limit
    }

    /// Visits every triangle that each point of a `batch` may want.
    #[inline(never)]
    pub fn walk_all(surface: &Surface, batch: &mut dyn Batch<Self>) {
        dispatch!(surface.level, simd => interleaved::run(simd, surface.geometry.tree(), batch));
    }
}

/// The square of the gap along an `axis` of any length, where the corners' products with it are
/// `least` or more.
#[cfg_attr(not(unoptimised), inline(always))]
fn gap_squared<S: Simd>(least: Octet<S>, axis: &Points<S>, doubt: Octet<S>) -> Octet<S> {
    let gap = doubt.mul_add(axis[0].abs() + axis[1].abs() + axis[2].abs(), least).max(0.0);
    gap * (gap / (dot(axis, axis) + 1e-30))
}

impl Probe for PointProbe {
    #[inline(always)]
    fn floor_limit(&self, distance: f32) -> f32 {
        let distance = distance * (1.0 + DOUBT) + self.slack;
        distance * distance + 1e-36
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn boxes<S: Simd>(&self, simd: S, bounds: &Boxes, limit: f32) -> (Octet<S>, OctetMask<S>) {
        let mut gaps = [Octet::every(simd, 0.0); 3];
        for (k, gap) in gaps.iter_mut().enumerate() {
            let (low, high) = (Octet::of(simd, &bounds[k]), Octet::of(simd, &bounds[k + 3]));
            *gap = low.max(high.min(self.point[k])) - self.point[k];
        }
        // Only the empty box is infinitely far.
        let floors = dot(&gaps, &gaps);
        (floors, floors.lt(limit))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn triangles<S: Simd>(&self, simd: S, leaf: &Leaf, limit: f32) -> (Octet<S>, u32) {
        let floors = self.floors(simd, leaf).0;
        (floors, floors.le(limit).bits() & leaf.lanes)
    }
}

impl Walker for PointProbe {
    const KEEPS_NOTES: bool = true;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn note<S: Simd>(&mut self, simd: S, (link, leaf): (Link, &Leaf), limit: f32) -> f32 {
        let (floors, size) = self.floors(simd, leaf);
        let floors = OctetMask::of_bits(simd, leaf.lanes).select(floors, f32::NAN);
        self.notes[self.noted % NOTES] = (link, floors.values());
        self.noted += usize::from(floors.le(limit).any());
        let doubt = size.mul_add(16.0 * DOUBT, 8.0 * self.slack);
        (floors.sqrt() + doubt).mul_add(doubt, floors).min(limit).least()
    }
}

impl PointProbe {
    /// Also returns the greatest coordinate of each triangle, relative to the point.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn floors<S: Simd>(&self, simd: S, leaf: &Leaf) -> (Octet<S>, Octet<S>) {
        let zero = Octet::every(simd, 0.0);
        let (mut corners, mut size) = ([[zero; 3]; 3], zero);
        for (number, corner) in corners.iter_mut().enumerate() {
            for (k, axis) in [Axis::X, Axis::Y, Axis::Z].into_iter().enumerate() {
                corner[k] = leaf.row(simd, number, axis) - self.point[k];
                size = size.max_magnitude(corner[k].abs());
            }
        }
        let ([a, b, c], doubt) = (&corners, size * -DOUBT);
        let (first, second) = (side(a, b), side(b, c));
        let normal = cross(&first, &second);
        let heights = [dot(a, &normal), dot(b, &normal), dot(c, &normal)];
        let (low, high) = (
            heights[0].min(heights[1]).min(heights[2]),
            heights[0].max(heights[1]).max(heights[2]),
        );
        let floors = gap_squared(low.max(-high), &normal, doubt).max(0.0);
        let way = nearer(nearer(towards(a, &first), towards(b, &second)), towards(c, &side(c, a)));
        let least = dot(a, &way).min(dot(b, &way)).min(dot(c, &way));
        (gap_squared(least, &way, doubt).max(floors), size)
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn side<S: Simd>(from: &Points<S>, to: &Points<S>) -> Points<S> {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

/// The point of a `side` that is nearest to zero.
#[cfg_attr(not(unoptimised), inline(always))]
fn towards<S: Simd>(start: &Points<S>, side: &Points<S>) -> Points<S> {
    let share = -(dot(start, side) / dot(side, side)).min(0.0).max(-1.0);
    [
        share.mul_add(side[0], start[0]),
        share.mul_add(side[1], start[1]),
        share.mul_add(side[2], start[2]),
    ]
}

#[cfg_attr(not(unoptimised), inline(always))]
fn nearer<S: Simd>(a: Points<S>, b: Points<S>) -> Points<S> {
    let is_first = dot(&a, &a).lt(dot(&b, &b));
    [is_first.select(a[0], b[0]), is_first.select(a[1], b[1]), is_first.select(a[2], b[2])]
}
