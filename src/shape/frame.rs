//! A box with right angles in `f64`: the form in which oriented boxes are tested.

use core::array::from_fn;

use glam::DVec3;

use super::float::{ROUNDING, SLACK, magnitude, term, wide};
use super::{Aabb, Obb, transform};

/// The points `origin + Σ axes[k] * s[k]` with `min <= s <= max`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub origin: DVec3,
    /// Orthonormal.
    pub axes: [DVec3; 3],
    pub min: DVec3,
    pub max: DVec3,
    /// How far the box that was meant may stick out of this one.
    pub slack: f64,
}

impl Frame {
    /// A valid axis-aligned box, exactly.
    pub fn of_aabb(aabb: &Aabb) -> Self {
        Self {
            origin: DVec3::ZERO,
            axes: DVec3::AXES,
            min: wide(aabb.min),
            max: wide(aabb.max),
            slack: 0.0,
        }
    }

    /// Encloses a valid oriented box.
    ///
    /// The axes come from the edges, longest first. An edge then reaches only along its own axis
    /// and earlier ones, so a long or infinite edge never thickens a short side.
    pub fn of_obb(obb: &Obb) -> Self {
        let [x, y, z, mut origin] = transform::columns(&obb.transform);
        let mut terms = magnitude(origin);
        let mut edges = [0, 1, 2].map(|k| {
            let (low, high) = (f64::from(obb.local.min[k]), f64::from(obb.local.max[k]));
            let (column, anchor) = ([x, y, z][k], anchor(low, high));
            origin += column * anchor;
            terms += magnitude(column * anchor);
            Edge::new(column, low - anchor, high - anchor)
        });
        for (a, b) in [(0, 1), (1, 2), (0, 1)] {
            if edges[a].length < edges[b].length {
                edges.swap(a, b);
            }
        }
        let axes = axes_along(edges.map(|edge| edge.column));
        let ends: [(f64, f64); 3] = from_fn(|i| {
            edges[i..].iter().fold((0.0, 0.0), |(low, high), edge| {
                let (least, most) = edge.along(axes[i]);
                (low + least, high + most)
            })
        });
        let finite = edges.iter().filter(|edge| edge.length < UNBOUNDED);
        let half_size = finite.map(|edge| edge.length / 2.0).sum::<f64>();
        Self {
            origin,
            axes,
            min: ends.map(|end| end.0).into(),
            max: ends.map(|end| end.1).into(),
            // Rounding a rotation to `f32` moves a corner by up to one step of the half size.
            slack: 2.0 * f64::from(ROUNDING) * half_size + SLACK * terms,
        }
    }

    /// A world direction in the frame's axes.
    pub fn to_local(self, direction: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(direction)).into()
    }

    /// A direction in the frame's axes, in the world's.
    pub fn to_world(self, direction: DVec3) -> DVec3 {
        self.axes[0] * direction.x + self.axes[1] * direction.y + self.axes[2] * direction.z
    }

    /// From the nearest point of the box to `point`, in the frame's axes.
    pub fn offset_of(&self, point: DVec3) -> DVec3 {
        let local = self.to_local(point - self.origin);
        local - local.max(self.min).min(self.max)
    }

    /// The slack of a test that starts at `point`.
    pub fn slack_at(&self, point: DVec3) -> f64 {
        self.slack + SLACK * magnitude(point - self.origin)
    }
}

/// Stands for an infinite end when edges are ranked: longer than any product of two `f32` values.
const UNBOUNDED: f64 = 1e100;

/// The points `column * s` with `low <= s <= high`.
#[derive(Clone, Copy)]
struct Edge {
    column: DVec3,
    low: f64,
    high: f64,
    length: f64,
}

impl Edge {
    fn new(column: DVec3, low: f64, high: f64) -> Self {
        let scale = column.length();
        let reach = |end: f64| term(scale, end.abs()).min(UNBOUNDED);
        let length = reach(low) + reach(high);
        Self { column: if length == 0.0 { DVec3::ZERO } else { column }, low, high, length }
    }

    fn along(&self, axis: DVec3) -> (f64, f64) {
        let scale = axis.dot(self.column);
        let (a, b) = (term(scale, self.low), term(scale, self.high));
        (a.min(b), a.max(b))
    }
}

/// A finite point of the interval, in its middle where it has one.
fn anchor(low: f64, high: f64) -> f64 {
    [(low + high) / 2.0, low, high].into_iter().find(|value| value.is_finite()).unwrap_or(0.0)
}

/// Orthonormal axes with `a` along the first and `b` in the plane of the first two.
fn axes_along([a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
    let Some(first) = a.try_normalize() else {
        return DVec3::AXES;
    };
    // The columns are `f32` values, so these products are exact up to their last subtraction,
    // however nearly parallel the edges are.
    let third = (a.cross(b).try_normalize())
        .or_else(|| a.cross(c).try_normalize())
        // A lone edge in the plane `z = 0` keeps its second axis in that plane.
        .or_else(|| a.cross(DVec3::Z.cross(a)).try_normalize())
        .unwrap_or(DVec3::X);
    [first, third.cross(first), third]
}
