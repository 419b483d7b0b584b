//! Boxes as cores. One that is huge or infinite is cut down to the part that matters, so that it is
//! as exact as a small one.

use core::array::from_fn;

use glam::{DVec2, DVec3};

use super::{Core, Face, Facing, Unit, side};
use crate::shape::axis::Axis;
use crate::shape::float::{magnitude, term};
use crate::shape::frame::Frame;

struct Cube;

impl Unit for Cube {
    fn support(&self, x: f64, y: f64, z: f64) -> DVec3 {
        DVec3::new(side(x), side(y), side(z))
    }

    fn face(&self, facing: &Facing, face: &mut Face) {
        let corner = facing.direction.map(side);
        let k = facing.best(0..3, |k| DVec3::AXES[k] * corner[k]);
        for [u, v] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
            let mut corner = corner;
            (corner[(k + 1) % 3], corner[(k + 2) % 3]) = (u, v);
            face.push(corner, corner.cmpgt(DVec3::ZERO).bitmask() as u16);
        }
    }
}

/// A box is cut down if it is this many times as large as what it meets.
const DWARFS: f64 = 64.0;

/// What stands for infinity where nothing tells how much matters, relative to the finite lengths.
const FAR: f64 = (1 << 24) as f64;

impl Frame {
    /// The sum of its edges' lengths, roughly. It may be infinite.
    pub(super) fn extent(&self) -> f64 {
        (0..3).map(|k| term(magnitude(self.columns[k]), self.max[k] - self.min[k])).sum()
    }

    /// How far its finite ends reach from its origin, roughly.
    pub(super) fn finite_reach(&self) -> f64 {
        let finite = |ends: DVec3| DVec3::select(ends.is_finite_mask(), ends.abs(), DVec3::ZERO);
        (finite(self.min) + finite(self.max)).dot(self.columns.map(magnitude).into())
    }

    /// Whether [`core_near`](Self::core_near) leaves some of it out, for that `reach`.
    pub(super) fn dwarfs(&self, reach: f64) -> bool {
        self.extent() > DWARFS * reach || self.extent().is_infinite()
    }

    /// All of it that can be nearest to a shape within `reach` of `point`, or that shape's shortest
    /// way out.
    pub(super) fn core_near(&self, point: DVec3, reach: f64) -> Core<'static> {
        if !self.dwarfs(reach) {
            return self.core_between(self.min, self.max);
        }
        let across = |k: usize| Axis::new(self.columns[(k + 1) % 3], self.columns[(k + 2) % 3]);
        let volume = across(0).exact_dot(self.columns[0]);
        if volume == 0.0 || reach.is_infinite() {
            return self.whole_core(point, if reach.is_finite() { reach } else { 0.0 });
        }
        let duals: [DVec3; 3] = from_fn(|k| across(k).normal / volume);
        let (shift, steps) = (point - self.origin, DVec3::from(duals.map(DVec3::length)));
        let local = DVec3::from(duals.map(|dual| dual.dot(shift)));
        let outside = self.to_world(local.clamp(self.min, self.max)).distance(shift);
        let mut exits = (local - self.min).min(self.max - local) / steps;
        // In a 2D world there is no way out along z.
        for k in
            (0..3).filter(|&k| self.min[k] == self.max[k] && duals[k].truncate() == DVec2::ZERO)
        {
            exits[k] =
                if point.z == 0.0 && local[k] == self.min[k] { f64::INFINITY } else { exits[k] };
        }
        let inside = exits.min_element();
        let to_surface = if inside.is_finite() { outside.max(inside) } else { outside };
        // Even around a point on its surface, enough is kept to tell the faces apart.
        let least = magnitude(shift) / 1024.0 + magnitude(point) / 1024.0 + 1e-30;
        let kept = steps * (4.0 * (reach + to_surface) + least);
        let [min, max] = [local - kept, local + kept].map(|end| end.clamp(self.min, self.max));
        self.core_between(min, max)
    }

    /// All of it, with infinite sides ended far beyond what is within `reach` of `point`.
    pub(super) fn whole_core(&self, point: DVec3, reach: f64) -> Core<'static> {
        if self.extent().is_finite() {
            return self.core_between(self.min, self.max);
        }
        let near = self.finite_reach() + reach + magnitude(point - self.origin) + 1e-30;
        let far = FAR * near / DVec3::from(self.columns.map(magnitude));
        self.core_between(self.min.max(-far), self.max.min(far))
    }

    fn core_between(&self, min: DVec3, max: DVec3) -> Core<'static> {
        let (middle, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let arm = middle.abs().dot(self.columns.map(magnitude).into());
        let terms = magnitude(self.origin) + arm;
        let axes = from_fn(|k| self.columns[k] * half[k]);
        Core {
            terms,
            arm: if self.is_rounded { arm } else { 0.0 },
            ..Core::new(&Cube, self.origin + self.to_world(middle), axes)
        }
    }
}
