//! The three sides of a triangle at once, one to a lane.

use core::hint::select_unpredictable;

use glam::{DVec3, DVec4};

use super::Facet;
use super::nearest::Near;
use crate::shape::float::{min, three};

/// A vector for each side. The fourth lane repeats the first.
type Vectors = [DVec4; 3];

pub(super) struct Sides {
    /// Relative to some point.
    starts: Vectors,
    steps: Vectors,
}

#[inline(always)]
fn dot(a: Vectors, b: Vectors) -> DVec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: Vectors, b: Vectors) -> Vectors {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
fn moved(starts: Vectors, steps: Vectors, shares: DVec4) -> Vectors {
    three(|k| starts[k] + steps[k] * shares)
}

/// From zero to one. NaN becomes zero.
#[inline(always)]
fn clamped(shares: DVec4) -> DVec4 {
    let shares = DVec4::select(shares.cmpgt(DVec4::ZERO), shares, DVec4::ZERO);
    DVec4::select(shares.cmplt(DVec4::ONE), shares, DVec4::ONE)
}

/// How much of each step leads from its start to the point that is nearest to zero.
#[inline(always)]
fn shares(starts: Vectors, steps: Vectors) -> DVec4 {
    clamped(dot(starts, steps) * (-1.0 / dot(steps, steps)))
}

impl Sides {
    #[inline(always)]
    pub fn new(facet: &Facet, origin: DVec3) -> Self {
        let [a, b, c] = facet.corners;
        let starts = three(|k| DVec4::new(a[k], b[k], c[k], a[k]));
        let steps = three(|k| DVec4::new(b[k], c[k], a[k], b[k]) - starts[k]);
        Self { starts: three(|k| starts[k] - origin[k]), steps }
    }

    /// The least of how far `point` is inside each side, as seen along `area` and in its units.
    #[inline(always)]
    pub fn inwardness(&self, point: DVec3, area: DVec3) -> f64 {
        let starts = three(|k| self.starts[k] - point[k]);
        let all = dot(cross(starts, self.steps), three(|k| DVec4::splat(area[k])));
        min(min(all.x, all.y), all.z)
    }

    /// Where they are nearest to the origin.
    #[inline(always)]
    pub fn near_origin(&self, facet: &Facet) -> Near {
        self.nearest(facet, self.starts)
    }

    /// Where they are nearest to the segment from the origin along `axis`.
    #[inline(always)]
    pub fn near_axis(&self, facet: &Facet, axis: DVec3) -> Near {
        // Cross products keep the digits that a difference of squares would lose.
        let back = three(|k| DVec4::splat(-axis[k]));
        let across = cross(back, self.steps);
        let first = clamped(dot(cross(self.starts, back), across) / dot(across, across));
        let on_axis = shares(moved(self.starts, self.steps, first), back);
        self.nearest(facet, moved(self.starts, back, on_axis))
    }

    /// `starts` are relative to the points that each side is to be near to.
    #[inline(always)]
    fn nearest(&self, facet: &Facet, starts: Vectors) -> Near {
        let shares = shares(starts, self.steps);
        let ways = moved(starts, self.steps, shares);
        let lengths = dot(ways, ways);
        let side = select_unpredictable(
            lengths.z < min(lengths.x, lengths.y),
            2,
            usize::from(lengths.y < lengths.x),
        );
        let lane = |vectors: Vectors| DVec3::from(three(|k| vectors[k].to_array()[side]));
        let point = facet.corners[side] + lane(self.steps) * shares.to_array()[side];
        Near { point, offset: -lane(ways), side: Some(side as u8) }
    }
}
