//! Where a block of boxes lies on an occlusion screen, and how deep.
//!
//! Its numbers decide what is hidden, so nothing here is fused, and all levels give the same bits.

use glam::DVec3;

use super::coverage::{HEIGHT, Patch, WIDTH};
use super::{Blocks, Bounds, DOUBT};
use crate::counts::count;
use crate::shape::Lens;
use crate::shape::float::{magnitude, narrow, wide};
use crate::simd::{Floats, Ints, LANES, Simd};

/// A lens in `f32`, for pixels from the middle of the screen.
///
/// Depth is cut into *shells* about as thick as a few pixels are wide. A shell's number is the upper
/// bits of `depth * scale + bias`.
#[derive(Clone, Copy)]
pub(crate) struct Projector {
    origin: [f32; 3],
    /// For x, y and depth: the factors of an offset from the origin, and what is added.
    rows: [[f32; 4]; 3],
    is_parallel: bool,
    /// How far the origin was moved by rounding it.
    shift: f32,
    /// The most that a unit of offset moves a point on the screen, at a depth of one.
    sway: f32,
    scale: f32,
    bias: f32,
    shell_shift: u32,
}

/// A perspective screen has 2⁶ shells to each doubling of depth.
const FINENESS: u32 = 6;

/// The most that is taken for a finite offset, so that no sum of them overflows.
const HUGE: f32 = 1e36;

/// What [`Projector::project`] finds.
pub(crate) struct Footprints {
    /// The two words of each [`Patch`].
    patches: [[u32; LANES]; 2],
    /// A shell that starts before each box does.
    pub near: [u32; LANES],
    /// A shell that starts after each box has ended.
    pub far: [u32; LANES],
}

impl Footprints {
    /// The pixels that a box may touch. A box that is off the screen gets the nearest ones.
    #[inline(always)]
    pub fn patch(&self, lane: usize) -> Patch {
        Patch::from_words([self.patches[0][lane % LANES], self.patches[1][lane % LANES]])
    }
}

impl Projector {
    pub fn new(lens: &Lens) -> Self {
        let origin = narrow(lens.origin);
        let shift = wide(origin) - lens.origin;
        let [x, y] = [lens.rows[0] * (WIDTH / 2) as f64, lens.rows[1] * (HEIGHT / 2) as f64];
        let row = |row: DVec3| row.extend(row.dot(shift)).as_vec4().to_array();
        let pixels_a_unit = x.length().max(y.length()) as f32;
        // Above 2²³ floats are whole numbers, which makes parallel shells one pixel thick.
        let (sway, scale, bias, shell_shift) = match lens.is_parallel {
            true => (pixels_a_unit, pixels_a_unit.clamp(1e-30, 1e30), (3 << 22) as f32, 0),
            false => (pixels_a_unit + (WIDTH / 2) as f32, 1.0, 0.0, 23 - FINENESS),
        };
        Self {
            origin,
            rows: [row(x), row(y), row(lens.rows[2])],
            is_parallel: lens.is_parallel,
            shift: magnitude(shift) as f32 + 1e-30,
            // A screen too large or too small for `f32` has no box on it that can be placed.
            sway: if (1e-30..1e30).contains(&pixels_a_unit) { sway } else { f32::INFINITY },
            scale,
            bias,
            shell_shift,
        }
    }

    /// A depth that is less than that of every box whose near shell is `shell` or later.
    pub fn depth_before(&self, shell: u32) -> f64 {
        let Some(bits) = (shell << self.shell_shift).checked_sub(1) else {
            return if self.is_parallel { f64::NEG_INFINITY } else { 0.0 };
        };
        (f64::from(f32::from_bits(bits)) - f64::from(self.bias)) / f64::from(self.scale)
    }

    /// Projects `bounds`, with `margin` times the room that rounding needs. At three times, a box's
    /// footprint holds that of every box inside it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn project<S: Simd>(&self, simd: S, bounds: &Bounds, margin: f32) -> Footprints {
        count!(lanes += LANES);
        let mut ends: [Floats<S>; 6] = bounds.as_slice().fields(simd, 0);
        let mut reach = Floats::splat(simd, self.shift);
        for k in 0..3 {
            (ends[k], ends[k + 3]) = (ends[k] - self.origin[k], ends[k + 3] - self.origin[k]);
            reach = reach + (-ends[k]).max(ends[k + 3]);
        }
        let spread = reach * self.sway;
        let (doubt, is_finite) = (reach * (DOUBT * margin), spread.max(reach).lt(HUGE));
        let [near, far] = range(&ends, &self.rows[2]);
        let near = is_finite.select(near - doubt, f32::NEG_INFINITY);
        let far = is_finite.select(far + doubt, f32::INFINITY);

        let (mut doubt, mut is_placed) = (spread * (DOUBT * margin), is_finite & spread.lt(HUGE));
        let [x, y] = if self.is_parallel {
            [range(&ends, &self.rows[0]), range(&ends, &self.rows[1])]
        } else {
            (doubt, is_placed) = (doubt / near, is_placed & near.gt(1e-30));
            self.in_perspective(&ends)
        };
        let doubt = is_placed.select(doubt + WIDTH as f32 * DOUBT * margin, f32::NAN);
        Footprints {
            patches: [pixels(x, doubt, WIDTH).to_array(), pixels(y, doubt, HEIGHT).to_array()],
            near: (self.shell_bits(near) >> self.shell_shift).to_array(),
            far: (((self.shell_bits(far) + 2) >> self.shell_shift) + 1).to_array(),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn shell_bits<S: Simd>(&self, depth: Floats<S>) -> Ints<S> {
        (depth * self.scale + self.bias).max(0.0).min(f32::MAX).to_bits()
    }

    /// The least and the greatest x and y of the eight corners.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn in_perspective<S: Simd>(&self, ends: &[Floats<S>; 6]) -> [[Floats<S>; 2]; 2] {
        let none = [ends[0].filled(f32::INFINITY), ends[0].filled(f32::NEG_INFINITY)];
        let ([x, y, depth], mut ranges) = (&self.rows, [none; 2]);
        for corner in 0..8 {
            let at = [
                ends[3 * (corner >> 2)],
                ends[1 + 3 * (corner >> 1 & 1)],
                ends[2 + 3 * (corner & 1)],
            ];
            let nearness = at[0].filled(1.0) / apply(depth, at);
            for (range, row) in ranges.iter_mut().zip([x, y]) {
                let value = apply(row, at) * nearness;
                *range = [range[0].min(value), range[1].max(value)];
            }
        }
        ranges
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn apply<S: Simd>(row: &[f32; 4], [x, y, z]: [Floats<S>; 3]) -> Floats<S> {
    x * row[0] + row[3] + y * row[1] + z * row[2]
}

/// The least and the greatest value of a row in each box.
#[cfg_attr(not(unoptimised), inline(always))]
fn range<S: Simd>(ends: &[Floats<S>; 6], row: &[f32; 4]) -> [Floats<S>; 2] {
    let mut range = [ends[0].filled(row[3]); 2];
    for k in 0..3 {
        let (a, b) = (ends[k] * row[k], ends[k + 3] * row[k]);
        range = [range[0] + a.min(b), range[1] + a.max(b)];
    }
    range
}

/// The first and the last pixel of a range, 16 bits each. With a NaN it is the whole side.
#[cfg_attr(not(unoptimised), inline(always))]
fn pixels<S: Simd>([low, high]: [Floats<S>; 2], doubt: Floats<S>, side: usize) -> Ints<S> {
    let (middle, end) = ((side / 2) as f32, (side - 1) as f32);
    let first = (low - doubt + middle).max(0.0).min(end).truncated();
    first | (high + doubt + middle).min(end).max(0.0).truncated() << 16
}
