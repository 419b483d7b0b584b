//! A mesh as a solid sees it: along three axes at right angles, from the solid's middle.

use glam::{DMat3, DVec3, Vec3A};

use crate::mesh::Surface;
use crate::shape::float::{ROUNDING, SLACK, magnitude, narrow, three, wide};
use crate::simd::{Floats, Octet, Simd, Width};

pub(super) type Points<S> = [Octet<S>; 3];

/// The relative doubt of a few roundings, and of what the scalar tests allow.
pub(super) const DOUBT: f32 = 16.0 * ROUNDING;

#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// The rows of the transform into it, unless it only shifts.
    rows: Option<[[f32; 3]; 3]>,
    shift: [f32; 3],
    /// How far off a point may come out, beyond the rounding of the result.
    pub pad: f32,
    /// The solid's bounds, padded.
    low: [f32; 3],
    high: [f32; 3],
    /// Of its velocity along each axis.
    inverse: [f32; 3],
}

impl Frame {
    /// `turn` takes the world's axes to its own. `bounds` and `velocity` are in those.
    #[inline(always)]
    pub fn new(
        surface: &Surface,
        (origin, turn): (DVec3, Option<DMat3>),
        [low, high]: [DVec3; 2],
        velocity: DVec3,
    ) -> Self {
        let (bounds, placement) = (&surface.geometry.bounds, surface.placement());
        let reach = wide(bounds.min).abs().max(wide(bounds.max).abs());
        let (rows, shift, pad) = if placement.is_none() && turn.is_none() {
            let rounding = magnitude(wide(narrow(origin)) - origin);
            (None, -origin, rounding + 64.0 * SLACK * (magnitude(reach) + magnitude(origin)))
        } else {
            let (placement, turn) = (placement.unwrap_or_default(), turn.unwrap_or_default());
            let shift = placement.translation - origin;
            let terms = magnitude(placement.matrix3.abs() * reach) + magnitude(shift);
            // An entry of the matrix may underflow.
            let slack =
                64.0 * SLACK * magnitude(origin) + surface.skirt() + 2e-45 * magnitude(reach);
            let rows = (turn * placement.matrix3).transpose();
            let rows = three(|k| narrow(rows.col(k)));
            (Some(rows), turn * shift, f64::from(DOUBT) * terms + slack)
        };
        let pad = pad * (1.0 + f64::from(DOUBT)) + f64::from(f32::MIN_POSITIVE);
        let outwards = |end: DVec3| {
            end.max(end * (1.0 + f64::from(DOUBT))).max(end * (1.0 - f64::from(DOUBT))) + pad
        };
        Self {
            rows,
            shift: narrow(shift),
            pad: pad as f32,
            low: narrow(-outwards(-low)),
            high: narrow(outwards(high)),
            inverse: Vec3A::from(narrow(velocity)).recip().into(),
        }
    }

    /// Along the mesh's own axes, for a solid that reaches so far from `origin`, padding included.
    #[inline(always)]
    pub fn plain(origin: Vec3A, reach: Vec3A, velocity: Vec3A) -> Self {
        let (shift, inverse) = ((-origin).into(), velocity.recip().into());
        Self { rows: None, shift, pad: 0.0, low: (-reach).into(), high: reach.into(), inverse }
    }

    /// Whether its numbers stay finite.
    pub fn is_sound(&self) -> bool {
        let is_small = |values: &[f32]| values.iter().all(|value| value.abs() < 1e30);
        is_small(&[self.pad * 1e6]) && self.rows.is_none_or(|rows| is_small(rows.as_flattened()))
    }

    /// Unless it `may_turn`, it is known only to shift.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn points<S: Simd>(&self, local: Points<S>, may_turn: bool) -> Points<S> {
        let mut points = local;
        for k in 0..3 {
            if may_turn && let Some(rows) = &self.rows {
                points[k] = along(&local, rows[k]);
            }
            points[k] = points[k] + self.shift[k];
        }
        points
    }

    /// The least and the greatest coordinates of some boxes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn boxes<S: Simd>(
        &self,
        [mut low, mut high]: [Points<S>; 2],
        may_turn: bool,
    ) -> [Points<S>; 2] {
        if may_turn && let Some(rows) = &self.rows {
            let (mut middle, mut half) = (low, high);
            for k in 0..3 {
                (middle[k], half[k]) = (high[k] * 0.5 + low[k] * 0.5, high[k] * 0.5 - low[k] * 0.5);
            }
            for k in 0..3 {
                let (middle, half) =
                    (along(&middle, rows[k]), along(&half, three(|j| rows[k][j].abs())));
                (low[k], high[k]) = (middle - half, middle + half);
            }
        }
        for k in 0..3 {
            (low[k], high[k]) = (low[k] + self.shift[k], high[k] + self.shift[k]);
        }
        [low, high]
    }

    /// The squared distances from the solid's bounds to boxes in this frame.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gaps_squared<S: Simd>(&self, [low, high]: &[Points<S>; 2]) -> Octet<S> {
        let mut gaps = *low;
        for k in 0..3 {
            gaps[k] = (low[k] - self.high[k]).max(low[k].filled(self.low[k]) - high[k]).max(0.0);
        }
        dot(&gaps, &gaps)
    }

    /// Narrows `times` to when the solid's bounds overlap boxes in this frame.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn narrow<S: Simd>(&self, [low, high]: &[Points<S>; 2], times: &mut [Octet<S>; 2]) {
        for k in 0..3 {
            let inverse = self.inverse[k];
            between([(low[k] - self.high[k]) * inverse, (high[k] - self.low[k]) * inverse], times);
        }
    }
}

/// Narrows `times` to those between two `ends`. An end is NaN only at the very rim of the padding.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn between<S: Simd>([a, b]: [Octet<S>; 2], times: &mut [Octet<S>; 2]) {
    *times = [a.min(b).max(times[0]), a.max(b).min(times[1])];
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn along<S: Simd>(a: &Points<S>, b: [f32; 3]) -> Octet<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn dot<S: Simd, W: Width<S>>(
    a: &[Floats<S, W>; 3],
    b: &[Floats<S, W>; 3],
) -> Floats<S, W> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn cross<S: Simd, W: Width<S>>(
    u: &[Floats<S, W>; 3],
    v: &[Floats<S, W>; 3],
) -> [Floats<S, W>; 3] {
    [
        u[1].mul_add(v[2], -(u[2] * v[1])),
        u[2].mul_add(v[0], -(u[0] * v[2])),
        u[0].mul_add(v[1], -(u[1] * v[0])),
    ]
}
